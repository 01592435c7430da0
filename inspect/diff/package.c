/* What the manifest says, needs and runs at install. */
#include "formats/npm/semver.h"
#include "inspect/diff/sections.h"

#include <ctype.h>

/* "git+https://host/a.git" and "git://host/a" are one repository. */
static struct bytes without_spelling(struct bytes value)
{
    size_t scheme = bytes_find(value, BYTES("://"));
    if (scheme == BYTES_NOT_FOUND)
        return value;
    value = bytes_from(value, scheme);
    return bytes_ends(value, BYTES(".git")) ? bytes_first(value, value.size - strlen(".git"))
                                            : value;
}

static void compare_metadata(struct comparison *comparison, const json_t *before,
                             const json_t *after)
{
    json_t *changes = doc_array(comparison->out, "metadata");
    json_t *identity = diff_scratch(comparison);
    for (const char *const *key = DELTA_BY("ecosystem", "name", "license", "repository"); *key;
         key++)
        if (delta_value(changes, bytes_str(*key), doc_at(before, *key), doc_at(after, *key)) &&
            doc_text(before, *key) &&
            !bytes_equal(without_spelling(delta_field(before, *key)),
                         without_spelling(delta_field(after, *key))))
            json_array_append_new(identity, json_string(*key));
    diff_flag(comparison, DIFF_IDENTITY, "changed", identity);
    if (!json_array_size(identity) && doc_text_is(before, "version", doc_text(after, "version")) &&
        delta_any(doc_at(comparison->out, "files")))
        report_finding(comparison->out, &diff_rules[DIFF_IDENTITY], NULL,
                       "both sides are version %s, but their files differ",
                       doc_text(after, "version"));

    for (const char *const *key =
             DELTA_BY("bins", "engines", "platforms", "entry_points", "source_scripts");
         *key; key++)
        delta_objects(changes, arena_printf(&comparison->arena, "%s.", *key), doc_at(before, *key),
                      doc_at(after, *key));
}

static void compare_install_scripts(struct comparison *comparison, const json_t *before,
                                    const json_t *after)
{
    json_t *changes = doc_array(comparison->out, "install_scripts");
    delta_objects(changes, "", doc_at(before, "install_scripts"), doc_at(after, "install_scripts"));
    struct pairs bundled = delta_pairs(&comparison->arena, doc_at(before, "bundled"),
                                       doc_at(after, "bundled"), DELTA_BY("path"));
    for (const struct pair *pair = bundled.items; pair < bundled.items + bundled.count; pair++)
        delta_objects(changes, arena_printf(&comparison->arena, "%.*s ", BYTES_ARG(pair->key)),
                      doc_at(pair->before, "install_scripts"),
                      doc_at(pair->after, "install_scripts"));
}

/* The command can stay the same while what it runs does not. */
static void compare_install_code(struct comparison *comparison)
{
    json_t *run = diff_scratch(comparison);
    delta_collect(run, comparison->after, "scripts.install.files.path");
    if (doc_text(comparison->after, "package.implicit_build"))
        json_array_append_new(run, json_string("binding.gyp"));
    doc_sort_unique(run);
    json_t *edited = doc_array(comparison->out, "install_files");
    size_t i;
    json_t *path;
    json_array_foreach (run, i, path)
        if (map_get(&comparison->edited, doc_bytes(path)))
            json_array_append(edited, path);
    diff_flag(comparison, DIFF_INSTALL_CODE, "new or edited, and run at install", edited);
}

/* Where a simple range starts: 1.2.0 for "^1.2" or ">= 1.2.0 <2". */
static bool range_start(struct arena *arena, struct bytes range, struct semver *version)
{
    if (bytes_contains(range, BYTES("||")))
        return false;
    while (range.size && strchr("^~>=v[( ", range.data[0]))
        range = bytes_from(range, 1);
    size_t size = 0;
    size_t dots = 0;
    for (; size < range.size && !strchr(" ,)]", range.data[size]); size++)
        dots += range.data[size] == '.';
    char *text = arena_printf(arena, "%.*s%s", BYTES_ARG(bytes_first(range, size)),
                              dots == 0   ? ".0.0"
                              : dots == 1 ? ".0"
                                          : "");
    for (char *at = text; isdigit((uint8_t)*at) || (*at && strchr(".xX*", *at)); at++)
        if (strchr("xX*", *at))
            *at = '0';
    return size && semver_parse(bytes_str(text), version);
}

static const char *direction_of(struct arena *arena, const struct pair *pair)
{
    struct semver before;
    struct semver after;
    if (!range_start(arena, delta_field(pair->before, "spec"), &before) ||
        !range_start(arena, delta_field(pair->after, "spec"), &after))
        return NULL;
    int order = semver_compare(&after, &before);
    return order > 0 ? "up" : order < 0 ? "down" : NULL;
}

/* Another range of a registry package is the same project; another alias or URL need not be. */
static bool brings_other_code(const struct pair *pair)
{
    return pair->after &&
           (!json_equal(doc_at(pair->before, "source"), doc_at(pair->after, "source")) ||
            !(doc_text_is(pair->after, "source", "registry") ||
              doc_text_is(pair->after, "source", "bundled")));
}

static void compare_dependencies(struct comparison *comparison, const json_t *before,
                                 const json_t *after)
{
    json_t *changes = doc_array(comparison->out, "dependencies");
    json_t *other = diff_scratch(comparison);
    json_t *lowered = diff_scratch(comparison);
    struct pairs pairs = delta_pairs(&comparison->arena, doc_at(before, "dependencies"),
                                     doc_at(after, "dependencies"), DELTA_BY("kind", "name"));
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        const json_t *item = pair->after ? pair->after : pair->before;
        struct bytes name = delta_field(item, "name");
        json_t *change =
            delta_value(changes, name, doc_at(pair->before, "spec"), doc_at(pair->after, "spec"));
        if (!change)
            continue;
        const char *direction = direction_of(&comparison->arena, pair);
        doc_set_text(change, "kind", doc_text(item, "kind"));
        doc_set_text(change, "direction", direction);
        if (doc_text_is(item, "kind", "dev"))
            continue;
        if (brings_other_code(pair))
            json_array_append_new(other, doc_printf("%.*s (%.*s)", BYTES_ARG(name),
                                                    BYTES_ARG(delta_field(item, "spec"))));
        else if (doc_text_is(change, "direction", "down"))
            json_array_append_new(lowered, doc_string(name));
    }
    diff_flag(comparison, DIFF_DEPENDENCY, "new, or from another source", other);
    diff_flag(comparison, DIFF_DOWNGRADE, "now allows older versions", lowered);
}

void diff_package(struct comparison *comparison)
{
    const json_t *before = doc_at(comparison->before, "package");
    const json_t *after = doc_at(comparison->after, "package");
    compare_metadata(comparison, before, after);
    compare_install_scripts(comparison, before, after);
    compare_install_code(comparison);
    compare_dependencies(comparison, before, after);
}
