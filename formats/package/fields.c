/* Manifests made of "Name: value" lines: Python's, Debian's and Maven's. */
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/package/package.h"

struct field {
    struct bytes name;
    struct bytes value; /* with its continuation lines */
};

/* False at the blank line that ends the header. */
static bool next_field(struct bytes *rest, struct field *field)
{
    struct bytes start = *rest;
    struct bytes line;
    if (!bytes_line(rest, &line) || !line.size)
        return false;
    while (bytes_starts(*rest, BYTES(" ")) || bytes_starts(*rest, BYTES("\t")))
        bytes_line(rest, &line);
    field->value = bytes_first(start, start.size - rest->size);
    bytes_split(&field->value, ':', &field->name);
    field->value = bytes_trim(field->value);
    return true;
}

struct alias {
    const char *field, *key;
};

/* Copies the first line of a field that `aliases` names, unless its key is already set. */
static void copy_field(json_t *package, struct field field, const struct alias *aliases)
{
    for (; aliases->field; aliases++)
        if (bytes_is_nocase(field.name, aliases->field) && !doc_text(package, aliases->key))
            package_set(package, aliases->key, bytes_until(field.value, '\n'));
}

static struct bytes without_parentheses(struct bytes text)
{
    text = bytes_trim(text);
    if (bytes_ends(text, BYTES(")")) && bytes_consume(&text, BYTES("(")))
        text.size--;
    return text;
}

/* "name[extra] (>=1); marker" or "name @ url". */
static void add_requirement(json_t *package, struct bytes text)
{
    struct bytes requirement;
    bytes_split(&text, ';', &requirement);
    size_t size = 0;
    while (size < requirement.size && !strchr(" \t[(<>=!~@", requirement.data[size]))
        size++;
    struct bytes spec = bytes_trim(bytes_from(requirement, size));
    if (bytes_starts(spec, BYTES("[")))
        spec = bytes_trim(bytes_from(spec, bytes_until(spec, ']').size + 1));
    const char *source = "registry";
    if (bytes_consume(&spec, BYTES("@"))) {
        spec = bytes_trim(spec);
        source = bytes_starts(spec, BYTES("git+"))    ? "git"
                 : bytes_starts(spec, BYTES("file:")) ? "file"
                                                      : "url";
    }
    const char *kind = bytes_contains(text, BYTES("extra")) ? "optional" : "runtime";
    json_t *dependency = package_add_dependency(package, bytes_first(requirement, size),
                                                without_parentheses(spec), kind, source);
    package_set(dependency, "condition", text);
}

static void read_project_url(json_t *package, struct bytes value)
{
    static const struct alias labels[] = {
        {"Source", "repository"}, {"Source Code", "repository"}, {"Repository", "repository"},
        {"Code", "repository"},   {"GitHub", "repository"},      {0},
    };
    struct field link = {.value = value};
    bytes_split(&link.value, ',', &link.name);
    copy_field(package, link, labels);
}

bool package_read_python(json_t *package, struct bytes text, struct error *error)
{
    static const struct alias aliases[] = {
        {"Name", "name"},
        {"Version", "version"},
        {"Summary", "description"},
        {"License", "license"},
        {"License-Expression", "license"},
        {0},
    };
    text = text_without_bom(text);
    for (struct field field; next_field(&text, &field);) {
        copy_field(package, field, aliases);
        if (bytes_is_nocase(field.name, "Requires-Dist"))
            add_requirement(package, field.value);
        else if (bytes_is_nocase(field.name, "Requires-Python"))
            package_set(doc_object(package, "engines"), "python", field.value);
        else if (bytes_is_nocase(field.name, "Project-URL"))
            read_project_url(package, field.value);
    }
    return package_is_named(package, error);
}

/* "a (>= 1), b | c": the first of several alternatives is what apt installs. */
static void add_relations(json_t *package, struct bytes list, const char *kind)
{
    for (struct bytes others; bytes_split(&list, ',', &others);) {
        struct bytes first;
        if (!bytes_split(&others, '|', &first) || !bytes_trim(first).size)
            continue;
        struct bytes name = bytes_until(first, '(');
        json_t *dependency = package_add_dependency(
            package, name, without_parentheses(bytes_from(first, name.size)), kind, "registry");
        package_set(dependency, "alternatives", others);
    }
}

bool package_read_deb(json_t *package, struct bytes text, struct error *error)
{
    static const struct alias aliases[] = {
        {"Package", "name"}, {"Version", "version"}, {"Description", "description"}, {0}};
    static const struct alias relations[] = {{"Pre-Depends", "runtime"},
                                             {"Depends", "runtime"},
                                             {"Recommends", "optional"},
                                             {"Suggests", "suggested"}};
    text = bytes_trim(text_without_bom(text));
    for (struct field field; next_field(&text, &field);) {
        copy_field(package, field, aliases);
        if (bytes_is_nocase(field.name, "Architecture") && !bytes_is(field.value, "all"))
            json_array_append_new(doc_array(doc_object(package, "platforms"), "cpu"),
                                  doc_string(field.value));
        for (size_t i = 0; i < COUNT_OF(relations); i++)
            if (bytes_is_nocase(field.name, relations[i].field))
                add_relations(package, field.value, relations[i].key);
    }
    return package_is_named(package, error);
}

bool package_read_maven(json_t *package, struct bytes text, struct error *error)
{
    struct bytes group = {0};
    struct bytes artifact = {0};
    text = text_without_bom(text);
    for (struct bytes value; bytes_line(&text, &value);) {
        struct bytes key = {0};
        bytes_split(&value, '=', &key);
        key = bytes_trim(key);
        if (bytes_is(key, "groupId"))
            group = bytes_trim(value);
        else if (bytes_is(key, "artifactId"))
            artifact = bytes_trim(value);
        else if (bytes_is(key, "version"))
            package_set(package, "version", value);
    }
    if (artifact.size)
        json_object_set_new(package, "name",
                            doc_printf("%.*s:%.*s", BYTES_ARG(group), BYTES_ARG(artifact)));
    return package_is_named(package, error);
}
