/* Packages of other ecosystems than npm: where each keeps its manifest and its scripts. */
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/package/package.h"
#include "inspect/model/roster.h"
#include "inspect/package/ecosystems.h"

#include <fnmatch.h>

#define IN(container) (1U << CONTAINER_##container)

enum { SCRIPT_SHOWN = 16 * 1024 };

/* The first row that matches exactly one member describes the archive. */
static const struct ecosystem {
    const char *name;
    unsigned containers;
    const char *manifest;
    bool (*read)(json_t *package, struct bytes text, struct error *error);
} ecosystems[] = {
    {"deb", IN(DEB), "DEBIAN/control", package_read_deb},
    {"conda", IN(CONDA) | IN(TAR), "info/index.json", package_read_conda},
    {"nuget", IN(ZIP), "*.nuspec", package_read_nuspec},
    {"wheel", IN(ZIP), "*.dist-info/METADATA", package_read_python},
    {"sdist", IN(TAR) | IN(ZIP), "*/PKG-INFO", package_read_python},
    {"maven", IN(ZIP), "META-INF/maven/*/*/pom.properties", package_read_maven},
};

static struct bytes import_lines(struct arena *arena, struct bytes text);

static const struct hook {
    const char *ecosystem;
    const char *pattern; /* with FNM_EXTMATCH's alternatives */
    const char *name;    /* NULL for the file's own */
    enum package_rule rule;
    struct bytes (*code_in)(struct arena *arena, struct bytes text); /* NULL if all is code */
} hooks[] = {
    {"deb", "DEBIAN/@(preinst|postinst|prerm|postrm|config)", NULL, PACKAGE_INSTALL_SCRIPT},
    {"conda", "@(bin|Scripts)/.*-pre-link.@(sh|bat)", "pre-link", PACKAGE_INSTALL_SCRIPT},
    {"conda", "@(bin|Scripts)/.*-post-link.@(sh|bat)", "post-link", PACKAGE_INSTALL_SCRIPT},
    {"conda", "@(bin|Scripts)/.*-pre-unlink.@(sh|bat)", "pre-unlink", PACKAGE_INSTALL_SCRIPT},
    {"conda", "etc/conda/activate.d/*", "activate", PACKAGE_BUILD_SCRIPT},
    {"conda", "etc/conda/deactivate.d/*", "deactivate", PACKAGE_BUILD_SCRIPT},
    {"conda", "site-packages/*.pth", NULL, PACKAGE_INSTALL_SCRIPT, import_lines},
    {"conda", "lib/site-packages/*.pth", NULL, PACKAGE_INSTALL_SCRIPT, import_lines},
    {"conda", "lib/*/site-packages/*.pth", NULL, PACKAGE_INSTALL_SCRIPT, import_lines},
    {"nuget", "tools/?(chocolatey)@(init|install|uninstall).ps1", NULL, PACKAGE_INSTALL_SCRIPT},
    {"nuget", "tools/*/@(init|install|uninstall).ps1", NULL, PACKAGE_INSTALL_SCRIPT},
    {"nuget", "build?(Transitive|MultiTargeting)/*.@(props|targets)", NULL, PACKAGE_BUILD_SCRIPT},
    {"nuget", "build?(Transitive)/*/*.@(props|targets)", NULL, PACKAGE_BUILD_SCRIPT},
    {"wheel", "*.pth", NULL, PACKAGE_INSTALL_SCRIPT, import_lines},
    {"wheel", "*.data/@(purelib|platlib)/*.pth", NULL, PACKAGE_INSTALL_SCRIPT, import_lines},
    {"wheel", "@(site|user)customize.py", NULL, PACKAGE_INSTALL_SCRIPT},
    {"sdist", "*/setup.py", NULL, PACKAGE_INSTALL_SCRIPT},
};

/* What a visit keeps: a manifest, read, or the start of a script. */
struct kept {
    const struct ecosystem *ecosystem;
    const struct hook *hook; /* NULL for a manifest */
    json_t *value;
    const char *failure;
};

/* Python runs these lines of a .pth file each time it starts; the others are only paths. */
static struct bytes import_lines(struct arena *arena, struct bytes text)
{
    struct buffer code = {0};
    while (text.size) {
        size_t size = 0;
        while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
            size++;
        struct bytes line = bytes_first(text, size);
        text = bytes_from(text, size + 1);
        if (bytes_starts(line, BYTES("import ")) || bytes_starts(line, BYTES("import\t"))) {
            buffer_add(&code, line);
            buffer_add_byte(&code, '\n');
        }
    }
    struct bytes lines = arena_copy(arena, buffer_bytes(&code));
    buffer_free(&code);
    return lines;
}

static bool matches(const char *pattern, const char *path)
{
    if (strncmp(path, "./", 2) == 0)
        path += 2;
    return fnmatch(pattern, path, FNM_PATHNAME | FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static const struct hook *hook_at(const struct ecosystem *ecosystem, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (strcmp(hooks[i].ecosystem, ecosystem->name) == 0 && matches(hooks[i].pattern, path))
            return &hooks[i];
    return NULL;
}

static void keep(struct visit *visit, struct kept kept)
{
    doc_adopt(visit->arena, kept.value);
    visit->member->facts[ANALYSIS_PACKAGE] =
        memcpy(ARENA_NEW(visit->arena, struct kept), &kept, sizeof kept);
}

static void keep_manifest(struct visit *visit, const struct ecosystem *ecosystem)
{
    struct error error;
    struct kept kept = {ecosystem, .value = package_new(ecosystem->name)};
    if (!limit_allows(LIMIT_DOCUMENT, visit->data.size, &error) ||
        !ecosystem->read(kept.value, visit->data, &error))
        kept.failure = arena_string(visit->arena, bytes_str(error.message));
    keep(visit, kept);
}

static void keep_script(struct visit *visit, const struct ecosystem *ecosystem,
                        const struct hook *hook)
{
    struct arena scratch = {0};
    struct bytes code = text_decode(&scratch, visit->data);
    if (hook->code_in)
        code = hook->code_in(&scratch, code);
    code = bytes_trim(code);
    if (kind_is_native(visit->member->kind))
        code = BYTES("(a compiled program)");
    struct buffer shown = {0};
    buffer_add(&shown, bytes_first(code, SCRIPT_SHOWN));
    if (code.size > SCRIPT_SHOWN)
        buffer_printf(&shown, "\n(%zu more bytes)", code.size - SCRIPT_SHOWN);
    if (code.size)
        keep(visit, (struct kept){ecosystem, hook, doc_string(buffer_bytes(&shown))});
    buffer_free(&shown);
    arena_free(&scratch);
}

void package_visit_other(struct visit *visit)
{
    const char *path = visit->member->path;
    for (const struct ecosystem *ecosystem = ecosystems;
         ecosystem < ecosystems + COUNT_OF(ecosystems); ecosystem++) {
        if (!(ecosystem->containers & 1U << visit->scan->container))
            continue;
        if (matches(ecosystem->manifest, path))
            keep_manifest(visit, ecosystem);
        const struct hook *hook = hook_at(ecosystem, path);
        if (hook)
            keep_script(visit, ecosystem, hook);
    }
}

/* NULL unless there is exactly one: a JAR with several has absorbed its dependencies. */
static const struct member *find_manifest(struct scan *scan, const struct ecosystem *ecosystem)
{
    const struct member *found = NULL;
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct kept *kept = scan->members.items[i]->facts[ANALYSIS_PACKAGE];
        if (!kept || kept->hook || kept->ecosystem != ecosystem)
            continue;
        if (found) {
            report_not_checked(scan->report, "No %s metadata is shown: several files match %s.",
                               ecosystem->name, ecosystem->manifest);
            return NULL;
        }
        found = scan->members.items[i];
    }
    return found;
}

struct script {
    const char *path;
    const struct hook *hook;
    json_t *text;
};

typedef LIST_OF(struct script) script_list;

/* A link or a very large file has had no visit, and runs all the same. */
static script_list find_scripts(struct scan *scan, const struct ecosystem *ecosystem)
{
    script_list found = {0};
    for (size_t i = 0; i < scan->members.count; i++) {
        const struct member *member = scan->members.items[i];
        const struct kept *kept = member->facts[ANALYSIS_PACKAGE];
        const struct hook *hook = NULL;
        if (kept && kept->hook && kept->ecosystem == ecosystem)
            *LIST_PUSH(&scan->arena, &found) =
                (struct script){member->path, kept->hook, kept->value};
        else if (!member->visited && !member->depth && (hook = hook_at(ecosystem, member->path)))
            *LIST_PUSH(&scan->arena, &found) = (struct script){
                member->path, hook,
                doc_adopt(&scan->arena, json_string("(a hard link, or too large to show)"))};
    }
    for (size_t i = 0; i < scan->links.count; i++) {
        const struct scan_link *link = &scan->links.items[i];
        const struct hook *hook = hook_at(ecosystem, link->path);
        if (hook)
            *LIST_PUSH(&scan->arena, &found) = (struct script){
                link->path, hook,
                doc_adopt(&scan->arena, doc_printf("(a link to %s)", link->target))};
    }
    return found;
}

static void add_scripts(struct scan *scan, json_t *package, script_list found,
                        enum package_rule rule, const char *lead)
{
    struct roster roster = {0};
    json_t *paths = doc_adopt(&scan->arena, json_array());
    json_t *scripts = doc_object(package, "install_scripts");
    for (size_t i = 0; i < found.count; i++) {
        const struct script *script = &found.items[i];
        const char *path = script->path;
        if (script->hook->rule != rule)
            continue;
        const char *name = script->hook->name ? script->hook->name : basename(path);
        if (json_object_get(scripts, name))
            name = arena_printf(&scan->arena, "./%s", path);
        json_object_set(scripts, name, script->text);
        doc_set_text(doc_object(package, "script_files"), name, path);
        json_array_append_new(paths, json_string(path));
        roster_add(&roster, "%s", path);
    }
    json_t *finding = roster_report(&roster, scan->report, &package_rules[rule],
                                    json_string_value(json_array_get(paths, 0)), lead);
    json_object_set(finding, "paths", paths);
}

/* These containers always have a manifest. Without it, their scripts would go unreported. */
static void report_missing(struct scan *scan)
{
    const struct ecosystem *ecosystem = ecosystems;
    while (!(ecosystem->containers & 1U << scan->container))
        ecosystem++;
    if (!json_is_false(doc_at(scan->report, "complete")))
        report_finding(scan->report, &package_rules[PACKAGE_MANIFEST_UNREADABLE],
                       ecosystem->manifest, "it is missing, is a link, or has a namesake");
}

json_t *package_describe_other(struct scan *scan)
{
    for (size_t i = 0; i < COUNT_OF(ecosystems); i++) {
        const struct member *member = find_manifest(scan, &ecosystems[i]);
        if (!member)
            continue;
        const struct kept *kept = member->facts[ANALYSIS_PACKAGE];
        /* Any tarball may have a file of that name that is no manifest. */
        if (kept->failure && scan->container == CONTAINER_TAR) {
            report_not_checked(scan->report, "%s was not read as %s metadata: %s.", member->path,
                               ecosystems[i].name, kept->failure);
            continue;
        }
        if (kept->failure)
            report_finding(scan->report, &package_rules[PACKAGE_MANIFEST_UNREADABLE], member->path,
                           "%s", kept->failure);
        doc_set_text(kept->value, "manifest", member->path);
        script_list found = find_scripts(scan, &ecosystems[i]);
        add_scripts(scan, kept->value, found, PACKAGE_INSTALL_SCRIPT, "runs without being called");
        add_scripts(scan, kept->value, found, PACKAGE_BUILD_SCRIPT,
                    "runs when the package is used");
        return json_incref(kept->value);
    }
    if (scan->container == CONTAINER_DEB || scan->container == CONTAINER_CONDA)
        report_missing(scan);
    return NULL;
}
