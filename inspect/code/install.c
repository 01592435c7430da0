/* Which of the package's files an install script runs. */
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/code/module_path.h"
#include "formats/code/shell.h"
#include "formats/code/syntax.h"
#include "inspect/code/code.h"

#define NODES "node nodejs bun deno tsx ts-node"
#define SHELLS "sh bash zsh dash"
#define INTERPRETERS NODES " " SHELLS " python python3 perl ruby pwsh powershell source ."
#define RUNNERS "npm pnpm yarn bun run-s run-p npm-run-all"
#define WRAPPERS "env cross-env exec npx sudo time then else do if ! {"

/* What one hook leads to. */
struct trail {
    struct scan *scan;
    struct arena *arena;
    LIST_OF(const struct member *) files;
    LIST_OF(struct bytes) lines; /* of shell */
    struct map seen_files, seen_scripts;
    struct map given_to_node; /* of the paths in `files` */
    struct buffer folder;     /* after any `cd` in the current line */
    unsigned capabilities;    /* a bit for each */
    const char *networked;    /* the first file that reaches the network */
};

/* As `node` and `require` look for it. */
static const struct member *find_script(const struct scan *scan, struct arena *scratch,
                                        struct bytes path)
{
    static const char *const endings[] = {"", ".js", ".node", "/index.js"};
    if (!path.size)
        module_path_join(scratch, path, doc_bytes(json_object_get(scan->manifest, "main")), &path);
    path = path.size ? path : BYTES("index");
    const struct member *member = NULL;
    for (size_t i = 0; i < COUNT_OF(endings) && !member; i++)
        member = scan_member(
            scan, bytes_str(arena_printf(scratch, "%.*s%s", BYTES_ARG(path), endings[i])));
    return member;
}

static void add_file(struct trail *trail, struct bytes folder, struct bytes name, bool by_node)
{
    struct arena scratch = {0};
    struct bytes path;
    const struct member *member = name.size && module_path_join(&scratch, folder, name, &path)
                                      ? find_script(trail->scan, &scratch, path)
                                      : NULL;
    arena_free(&scratch);
    if (!member || bytes_ends(bytes_str(member->path), BYTES(".json")))
        return;
    if (by_node)
        map_add(trail->arena, &trail->given_to_node, bytes_str(member->path));
    if (map_add(trail->arena, &trail->seen_files, bytes_str(member->path)))
        *LIST_PUSH(trail->arena, &trail->files) = member;
}

static void change_folder(struct trail *trail, struct bytes name)
{
    struct arena scratch = {0};
    struct bytes path;
    if (module_path_join(&scratch, buffer_bytes(&trail->folder), name, &path) &&
        path.size <= limit_of(LIMIT_NAME)) {
        trail->folder.size = 0;
        buffer_add(&trail->folder, path);
    }
    arena_free(&scratch);
}

/* Adds what a script loads, and gives its capabilities. */
static unsigned follow_script(struct trail *trail, const struct script *script, struct bytes folder)
{
    for (struct bytes rest = script->loads, name; bytes_split(&rest, 0, &name);)
        add_file(trail, folder, name, true);
    unsigned capabilities = 0;
    for (size_t i = 0; i < script->sightings.count; i++)
        capabilities |= 1U << script->sightings.items[i].topic;
    trail->capabilities |= capabilities;
    return capabilities;
}

static void follow_inline(struct trail *trail, struct bytes code)
{
    struct script script;
    struct error error;
    if (!script_read(trail->arena, code, &(struct string_listener){0}, &script, &error))
        report_finding(trail->scan->report, &code_rules[CODE_SCRIPT_UNREAD], "package.json", "%s",
                       error.message);
    follow_script(trail, &script, buffer_bytes(&trail->folder));
}

/* `npm run name` also runs "prename" and "postname". */
static void follow_named(struct trail *trail, struct bytes name)
{
    static const char *const prefixes[] = {"pre", "", "post"};
    const json_t *scripts = json_object_get(trail->scan->manifest, "scripts");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *key = arena_printf(trail->arena, "%s%.*s", prefixes[i], BYTES_ARG(name));
        const json_t *line = json_object_get(scripts, key);
        if (line && map_add(trail->arena, &trail->seen_scripts, bytes_str(key)))
            *LIST_PUSH(trail->arena, &trail->lines) = doc_bytes(line);
    }
}

/* An interpreter runs its first operand, and whatever an option before it holds or names. */
static void follow_interpreter(struct trail *trail, struct bytes program, const struct bytes *words,
                               size_t count)
{
    bool by_node = syntax_is_one_of(program, NODES);
    for (size_t i = 0; i < count; i++) {
        struct bytes value = i + 1 < count ? words[i + 1] : BYTES("");
        if (by_node && syntax_is_one_of(words[i], "-e -p --eval --print")) {
            follow_inline(trail, value);
            return;
        }
        if (syntax_is_one_of(program, SHELLS) && bytes_is(words[i], "-c")) {
            *LIST_PUSH(trail->arena, &trail->lines) = value;
            return;
        }
        if (syntax_is_one_of(words[i], "-r --require --import --loader")) {
            add_file(trail, buffer_bytes(&trail->folder), value, by_node);
            i++;
        } else if (words[i].data[0] != '-' && !bytes_is(words[i], "run")) {
            add_file(trail, buffer_bytes(&trail->folder), words[i], by_node);
            return;
        }
    }
}

static void follow_command(struct trail *trail, const struct bytes *words, size_t count)
{
    for (; count && (syntax_is_one_of(*words, WRAPPERS) || bytes_contains(*words, BYTES("=")));
         count--)
        words++;
    if (!count)
        return;
    struct bytes program = bytes_after_last(*words, '/');
    if (program.size < words->size)
        add_file(trail, buffer_bytes(&trail->folder), *words, false);
    if (bytes_is(program, "cd") && count > 1)
        change_folder(trail, words[1]);
    if (syntax_is_one_of(program, "node-gyp node-gyp-build node-pre-gyp"))
        add_file(trail, buffer_bytes(&trail->folder), BYTES("binding.gyp"), false);
    if (syntax_is_one_of(program, "curl wget"))
        trail->capabilities |= 1U << TOPIC_NETWORK;
    if (syntax_is_one_of(program, INTERPRETERS))
        follow_interpreter(trail, program, words + 1, count - 1);
    for (size_t i = 1; syntax_is_one_of(program, RUNNERS) && i < count; i++)
        if (!syntax_is_one_of(words[i], "run run-script install"))
            follow_named(trail, words[i]);
}

static void follow_lines(struct trail *trail)
{
    for (size_t i = 0; i < trail->lines.count; i++) {
        struct bytes rest = trail->lines.items[i];
        for (shell_words words; shell_next_command(trail->arena, &rest, &words);)
            follow_command(trail, words.items, words.count);
        buffer_free(&trail->folder);
    }
}

static json_t *capability_names(unsigned capabilities)
{
    json_t *names = json_array();
    for (enum topic topic = 0; topic < CAPABILITY_COUNT; topic++)
        if (capabilities >> topic & 1)
            json_array_append_new(names, json_string(topic_name(topic)));
    return names;
}

/* NULL if the file was not read as a script. Node.js runs a file of any name as one. */
static const struct script *script_of(struct trail *trail, const struct member *member)
{
    struct script_facts *facts = scan_facts(trail->scan, member, ANALYSIS_SCRIPTS);
    bool by_node = map_get(&trail->given_to_node, bytes_str(member->path));
    if (facts && by_node)
        facts->tentative = false;
    if (!facts && by_node && !bytes_ends(bytes_str(member->path), BYTES(".node")))
        report_finding(trail->scan->report, &code_rules[CODE_SCRIPT_UNREAD], member->path,
                       "an install runs it as JavaScript, but it is not named as a script");
    return facts && !facts->tentative ? &facts->script : NULL;
}

static json_t *follow_files(struct trail *trail)
{
    json_t *files = json_array();
    for (size_t i = 0; i < trail->files.count; i++) {
        const struct member *member = trail->files.items[i];
        const struct script *script = script_of(trail, member);
        struct bytes path = bytes_str(member->path);
        unsigned capabilities =
            script ? follow_script(trail, script, bytes_before_last(path, '/')) : 0;
        if (capabilities >> TOPIC_NETWORK & 1 && !trail->networked)
            trail->networked = member->path;
        json_array_append_new(files, json_pack("{sosbso}", "path", doc_string(path), "scanned",
                                               script != NULL, "capabilities",
                                               capability_names(capabilities)));
    }
    return files;
}

json_t *install_describe(struct scan *scan)
{
    json_t *install = json_array();
    json_t *hooks = scan->manifest ? doc_at(scan->report, "package.install_scripts") : NULL;
    const char *hook;
    json_t *command;
    json_object_foreach (hooks, hook, command) {
        struct arena arena = {0};
        struct trail trail = {scan, &arena};
        *LIST_PUSH(&arena, &trail.lines) = doc_bytes(command);
        follow_lines(&trail);
        json_t *files = follow_files(&trail);
        json_array_append_new(
            install, json_pack("{sssOsoso}", "hook", hook, "command", command, "capabilities",
                               capability_names(trail.capabilities), "files", files));
        if (trail.capabilities >> TOPIC_NETWORK & 1)
            report_finding(scan->report, &code_rules[CODE_INSTALL_NETWORK],
                           trail.networked ? trail.networked : "package.json",
                           "%s runs code that can reach the network", hook);
        arena_free(&arena);
    }
    return install;
}
