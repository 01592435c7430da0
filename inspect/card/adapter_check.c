/* What a well-formed adapter is. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/adapter.h"
#include "inspect/card/policy.h"

static bool is_text(const json_t *value)
{
    return json_is_string(value) && !bytes_contains(doc_bytes(value), BYTES("\0"));
}

bool adapter_is_texts(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_text(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static bool is_file_name(const char *name)
{
    return *name && *name != '.' && !strchr(name, '/');
}

static bool is_names(const json_t *value)
{
    bool ok = adapter_is_texts(value);
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = is_file_name(json_string_value(json_array_get(value, i)));
    return ok;
}

static bool is_inner_paths(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        struct bytes rest = doc_bytes(json_array_get(value, i));
        for (struct bytes part; bytes_split(&rest, '/', &part);)
            if (bytes_is(part, ".."))
                return false;
    }
    return adapter_is_texts(value);
}

static bool is_table(const json_t *table, bool (*is_key)(const char *),
                     bool (*is_value)(const json_t *))
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)table, key, value)
        if (!is_key(key) || !is_value(value))
            return false;
    return json_is_object(table);
}

static bool is_backends(const json_t *value)
{
    return is_table(value, policy_is_host, is_text);
}

static bool is_implies(const json_t *value)
{
    return is_table(value, policy_is_key, adapter_is_texts);
}

static bool is_files(const json_t *value)
{
    return is_table(value, is_file_name, adapter_is_texts);
}

static const struct key {
    const char *name;
    bool (*is_valid)(const json_t *); /* NULL for a template */
    const char *wanted;
    bool required;
} keys[] = {
    {"name", is_text, "a string", .required = true},
    {"description", is_text, "a string"},
    {"match", is_inner_paths, "a list of paths inside the archive"},
    {"backends", is_backends, "an object that gives a name for linux, macos or windows"},
    {"needs", is_names, "a list of program names"},
    {"implies", is_implies, "an object that gives a list of values for policy keys"},
    {"notes", adapter_is_texts, "a list of strings"},
    {"files", is_files, "an object that gives a list of lines for plain file names"},
    {"request"},
    {"discovery"},
    {"validation"},
    {"launch", .required = true},
};

static bool is_adapter_key(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(keys[i].name, name) == 0)
            return true;
    return false;
}

static bool check_keys(const json_t *adapter, struct error *error)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)adapter, name, value)
        if (!is_adapter_key(name))
            return error_set(error, "unknown key \"%s\"", name);
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        value = json_object_get(adapter, key->name);
        if (!value && key->required)
            return error_set(error, "\"%s\" is missing", key->name);
        if (value && key->is_valid && !key->is_valid(value))
            return error_set(error, "%s: expected %s", key->name, key->wanted);
    }
    return true;
}

static bool check_implied(const json_t *adapter, struct error *error)
{
    const char *key;
    json_t *values;
    json_object_foreach (doc_at(adapter, "implies"), key, values)
        for (size_t i = 0; i < json_array_size(values); i++)
            if (!policy_check_pattern(key, json_string_value(json_array_get(values, i)), error))
                return error_prefix(error, "implies");
    return true;
}

bool adapter_check(const json_t *adapter, const json_t *policy, struct error *error)
{
    static const char *const list[] = {"word", NULL};
    static const struct adapter_facts any = {.host = "linux", .system = list, .argv = list};
    json_t *calls = check_keys(adapter, error) && check_implied(adapter, error)
                        ? adapter_calls(adapter, policy, &any, error)
                        : NULL;
    json_decref(calls);
    return calls != NULL;
}
