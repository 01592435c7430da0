/* yarn.lock: Yarn 1's own syntax, and the YAML of later versions ("Berry"). */
#include "formats/base/limits.h"
#include "formats/base/sri.h"
#include "formats/lockfile/reader.h"
#include "formats/npm/url.h"

#include <ctype.h>

enum { FIELD_INDENT = 2, GROUP_INDENT = 4 };

/* One entry: a line of patterns, then its fields. */
struct block {
    size_t line;
    struct bytes patterns;
    struct bytes version, resolved, integrity;
    bool in_group, in_dependencies;
    bool wanted; /* some pattern admits its version */
    struct wants *wants;
    struct map renamed; /* NAME to the bytes of OTHER, for each pattern NAME@npm:OTHER */
};

/* The patterns that have an entry, and those that entries depend on. */
struct wants {
    struct map locked;
    LIST_OF(struct bytes) needed;
};

static bool at_line_end(struct bytes rest)
{
    rest = bytes_trim(rest);
    return !rest.size || rest.data[0] == '#';
}

/* Takes a bare word or a JSON string off a line. */
static bool take_word(struct lock *lock, struct bytes *rest, struct bytes *word)
{
    *rest = bytes_trim(*rest);
    bool quoted = bytes_starts(*rest, BYTES("\""));
    size_t size = quoted;
    if (quoted) {
        for (; size < rest->size && rest->data[size] != '"'; size++)
            size += rest->data[size] == '\\';
        if (size++ >= rest->size)
            return error_set(lock->error, "a string is not closed");
    } else if (rest->size && (isalnum(rest->data[0]) || strchr("/.-", rest->data[0]))) {
        while (size < rest->size && !strchr(" \t:,", rest->data[size]))
            size++;
    }
    *word = bytes_first(*rest, size);
    *rest = bytes_trim(bytes_from(*rest, size));
    if (quoted && bytes_contains(*word, BYTES("\\"))) {
        const json_t *string =
            doc_adopt(&lock->arena, doc_parse(*word, JSON_DECODE_ANY, lock->error));
        *word = doc_bytes(string);
        return string || error_set(lock->error, "a string has a wrong escape");
    }
    if (quoted)
        bytes_slice(*word, 1, size - 2, word);
    return size || error_set(lock->error, "a name or value is missing");
}

/* Older entries have only a SHA-1, after the URL. */
static struct bytes integrity_of(struct lock *lock, const struct block *block)
{
    struct digest digest;
    if (block->integrity.size || !digest_from_hex(bytes_after_last(block->resolved, '#'), &digest))
        return block->integrity;
    struct buffer sri = {0};
    sri_format(&sri, &digest);
    struct bytes integrity = arena_copy(&lock->arena, buffer_bytes(&sri));
    buffer_free(&sri);
    return integrity;
}

static bool admits(struct bytes pattern, struct bytes version)
{
    struct arena arena = {0};
    struct spec spec = spec_parse(&arena, pattern);
    struct semver parsed;
    bool fits = (spec.kind != SPEC_VERSION && spec.kind != SPEC_RANGE) ||
                strcmp(spec.wanted, "*") == 0 || !semver_parse(version, &parsed) ||
                semver_satisfies(&parsed, &spec.range);
    arena_free(&arena);
    return fits;
}

static bool add_pattern(struct lock *lock, struct block *block, struct bytes pattern)
{
    map_add(&lock->arena, &block->wants->locked, pattern);
    if (!limit_allows(LIMIT_NAME, pattern.size, lock->error))
        return false;
    block->wanted |= admits(pattern, block->version);
    struct lock_entry entry = {.name = spec_take_name(&pattern)};
    const struct bytes *other = map_get(&block->renamed, entry.name);
    if (bytes_consume(&pattern, BYTES("npm:"))) {
        entry.name = spec_take_name(&pattern);
    } else if (other && !bytes_equal(*other, entry.name)) {
        entry.alias = entry.name;
        entry.name = *other;
    }
    lock_pin(&entry, pattern);
    bool from_registry = !entry.source;
    entry.version = block->version;
    /* A repository on a well-known host is resolved to the URL of an archive of it. */
    bool git = bytes_is(bytes_str(entry.source), "git") ||
               (url_is_http(pattern) && bytes_ends(bytes_until(pattern, '#'), BYTES(".git")));
    lock_resolve_tarball(&entry, block->resolved);
    if (git || (entry.source && strcmp(entry.source, "git") == 0))
        entry.source = "git";
    else if (block->resolved.size) /* without it, Yarn takes nothing from the entry */
        entry.integrity = integrity_of(lock, block);
    if (from_registry)
        lock_check_redirection(&entry);
    return lock_add(lock, &entry);
}

/* `resolutions` puts the alias that it asks for beside the patterns that it overrides. */
static void note_alias(struct lock *lock, struct block *block, struct bytes pattern)
{
    struct bytes name = spec_take_name(&pattern);
    if (!bytes_consume(&pattern, BYTES("npm:")))
        return;
    struct bytes *other = ARENA_NEW(&lock->arena, struct bytes);
    *other = spec_take_name(&pattern);
    *map_slot(&lock->arena, &block->renamed, name) = other;
}

/* Each pattern counts: one that was slipped onto another package's entry gets that tarball. */
static bool add_block(struct lock *lock, struct block *block)
{
    struct bytes rest = block->patterns;
    if (!rest.size)
        return true;
    bool ok;
    struct bytes pattern = {0};
    LIST_OF(struct bytes) patterns = {0};
    do {
        ok = take_word(lock, &rest, &pattern);
        note_alias(lock, block, pattern);
        *LIST_PUSH(&lock->arena, &patterns) = pattern;
    } while (ok && bytes_consume(&rest, BYTES(",")));
    for (size_t i = 0; ok && i < patterns.count; i++)
        ok = add_pattern(lock, block, patterns.items[i]);
    if (ok && !(bytes_consume(&rest, BYTES(":")) && at_line_end(rest)))
        ok = error_set(lock->error, "expected a line such as `name@^1.0.0:`");
    if (ok && !block->version.size)
        ok = error_set(lock->error, "the entry has no version");
    /* Yarn drops an entry that is out of range. `resolutions` adds a pattern that is in range. */
    if (ok && !block->wanted)
        ok = lock_add_unlocked(lock, spec_take_name(&pattern));
    return ok || error_prefix(lock->error, "line %zu", block->line);
}

static bool read_field(struct lock *lock, struct block *block, struct bytes rest, size_t indent)
{
    if (!block->patterns.size ||
        (indent != FIELD_INDENT && !(indent == GROUP_INDENT && block->in_group)))
        return error_set(lock->error, "the indentation is wrong");
    struct bytes key, value = {0};
    if (!take_word(lock, &rest, &key))
        return false;
    bool opens = bytes_consume(&rest, BYTES(":")) && at_line_end(rest);
    if (!opens && !take_word(lock, &rest, &value))
        return false;
    if (!at_line_end(rest))
        return error_set(lock->error, "expected one name and one value");
    if (indent == GROUP_INDENT) {
        if (block->in_dependencies)
            *LIST_PUSH(&lock->arena, &block->wants->needed) = bytes_str(
                arena_printf(&lock->arena, "%.*s@%.*s", BYTES_ARG(key), BYTES_ARG(value)));
        return true;
    }
    block->in_group = opens;
    block->in_dependencies = bytes_is(key, "dependencies") || bytes_is(key, "optionalDependencies");
    if (bytes_is(key, "version"))
        block->version = value;
    else if (bytes_is(key, "resolved"))
        block->resolved = value;
    else if (bytes_is(key, "integrity"))
        block->integrity = value;
    return true;
}

/* Yarn resolves afresh a dependency whose entry was deleted. */
static bool add_unlocked(struct lock *lock, const struct wants *wants)
{
    for (size_t i = 0; i < wants->needed.count; i++) {
        struct bytes pattern = wants->needed.items[i];
        if (!map_get(&wants->locked, pattern) && !lock_add_unlocked(lock, spec_take_name(&pattern)))
            return false;
    }
    return true;
}

/* At anything more between two lines of an entry, Yarn silently stops reading the file. */
static bool is_one_line_end(const uint8_t *start, const uint8_t *end)
{
    struct bytes gap = bytes_of(start, (size_t)(end - start));
    return bytes_is(gap, "\n") || bytes_is(gap, "\r\n") || bytes_is(gap, "\n\n");
}

bool lock_read_yarn(struct lock *lock, struct bytes text)
{
    lock->format = "yarn-lock";
    if (!bytes_trim(text).size)
        return error_set(lock->error, "it is empty");
    struct wants wants = {0};
    struct block block = {.wants = &wants};
    size_t number = 1;
    const uint8_t *last_end = text.data;
    for (struct bytes line; bytes_line(&text, &line); number++) {
        /* A lone CR ends a line for Yarn. */
        if (bytes_contains(line, BYTES("\r")))
            return error_set(lock->error, "line %zu: a carriage return is inside the line", number);
        if (at_line_end(line))
            continue;
        size_t indent = 0;
        while (line.data[indent] == ' ')
            indent++;
        if (isspace(line.data[indent]))
            return error_set(lock->error, "line %zu: Yarn indents with spaces only", number);
        if (indent && block.patterns.size && !is_one_line_end(last_end, line.data))
            return error_set(lock->error,
                             "line %zu: blank lines or comments before it, inside an entry, can "
                             "make Yarn ignore the rest of the file",
                             number);
        last_end = line.data + line.size;
        if (indent && !read_field(lock, &block, line, indent))
            return error_prefix(lock->error, "line %zu", number);
        if (indent)
            continue;
        if (!add_block(lock, &block))
            return false;
        block = (struct block){number, line, .wants = &wants};
    }
    return add_block(lock, &block) && add_unlocked(lock, &wants);
}

/* "VERSION::NAME=VALUE&...", where a parameter may lead away from the registry. */
static void read_berry_release(struct lock *lock, struct lock_entry *entry, struct bytes release)
{
    entry->version = bytes_first(release, bytes_find(release, BYTES("::")));
    struct bytes parameters = bytes_from(release, entry->version.size + strlen("::"));
    for (struct bytes value, name; bytes_split(&parameters, '&', &value);) {
        bytes_split(&value, '=', &name);
        if (bytes_is(url_decode(&lock->arena, name), "__archiveUrl"))
            lock_resolve_tarball(entry, url_decode(&lock->arena, value));
    }
}

static bool read_berry_entry(struct lock *lock, const json_t *item)
{
    struct bytes resolution;
    struct lock_entry entry = {0};
    if (!lock_text(lock, item, "resolution", &resolution) ||
        !lock_text(lock, item, "version", &entry.version))
        return false;
    entry.name = spec_take_name(&resolution);
    if (bytes_starts(resolution, BYTES("patch:")))
        entry.source = "unknown";
    else if (bytes_contains(resolution, BYTES("#commit=")))
        entry = (struct lock_entry){entry.name, entry.version, "git", resolution};
    else if (bytes_consume(&resolution, BYTES("npm:")))
        read_berry_release(lock, &entry, resolution);
    else
        lock_locate(&entry, bytes_first(resolution, bytes_find(resolution, BYTES("::"))));
    return lock_add(lock, &entry);
}

bool lock_read_berry(struct lock *lock, struct bytes text)
{
    lock->format = "yarn-berry-lock";
    json_t *documents = lock_parse_yaml(lock, text);
    if (!documents)
        return false;
    if (json_array_size(documents) != 1 || !doc_at(json_array_get(documents, 0), "__metadata"))
        return error_set(lock->error, "it is not one YAML document with __metadata");
    const char *key;
    json_t *item;
    json_object_foreach (json_array_get(documents, 0), key, item)
        if (strcmp(key, "__metadata") != 0 && !read_berry_entry(lock, item))
            return error_prefix(lock->error, "%.*s", BYTES_ARG(bytes_until(bytes_str(key), ':')));
    return true;
}
