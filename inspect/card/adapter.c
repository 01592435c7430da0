#include "inspect/card/adapter.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/assets.h"
#include "inspect/card/policy.h"
#include "inspect/card/template.h"

#include <ctype.h>
#include <stdlib.h>

enum { MILLISECONDS = 1000 };

static const struct {
    const char *name;
    struct bytes (*text)(void);
} shipped[] = {
    {"mxc", card_asset_mxc},
    {"mxc-node", card_asset_mxc_node},
    {"srt", card_asset_srt},
    {"bubblewrap", card_asset_bubblewrap},
};

/* What switches enforcement off, as words in a row. */
static const char *const permissive_marks[] = {
    " --audit ",
    " permissivelearningmode ",
    " capturedenials mode allow ",
};

json_t *adapter_shipped(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        struct bytes text = shipped[i].text();
        if (bytes_is_nocase(bytes_str(name), shipped[i].name))
            return json_loadb((const char *)text.data, text.size, 0, NULL);
    }
    return NULL;
}

bool adapter_shipped_needs(const char *program)
{
    bool needed = false;
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        json_t *adapter = adapter_shipped(shipped[i].name);
        needed |= doc_has_text(doc_at(adapter, "needs"), program);
        json_decref(adapter);
    }
    return needed;
}

/* `files` is sorted by path. */
static bool has_file(const json_t *files, struct bytes path)
{
    size_t low = 0;
    for (size_t high = json_array_size(files); low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = bytes_compare(doc_bytes(doc_at(json_array_get(files, middle), "path")), path);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool matches(const json_t *adapter, const json_t *files)
{
    size_t i;
    const json_t *path;
    json_array_foreach (doc_at(adapter, "match"), i, path)
        if (has_file(files, doc_bytes(path)))
            return true;
    return false;
}

json_t *adapter_for_report(const json_t *report)
{
    json_t *found = json_array();
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        json_t *adapter = adapter_shipped(shipped[i].name);
        if (matches(adapter, doc_at(report, "files")))
            json_array_append(found, adapter);
        json_decref(adapter);
    }
    json_t *only = json_array_size(found) == 1 ? json_incref(json_array_get(found, 0)) : NULL;
    json_decref(found);
    return only;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && !bytes_contains(doc_bytes(value), BYTES("\0"));
}

static bool is_texts(const json_t *value)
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
    bool ok = is_texts(value);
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
    return is_texts(value);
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
    return is_table(value, policy_is_key, is_texts);
}

static bool is_files(const json_t *value)
{
    return is_table(value, is_file_name, is_texts);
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
    {"notes", is_texts, "a list of strings"},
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

static json_t *list_of(const char *const *words)
{
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, doc_string(bytes_str(*words)));
    return list;
}

static json_t *shell_line(const char *const *words)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    struct buffer line = {0};
    for (; *words; words++) {
        const char *quote = **words && !(*words)[strspn(*words, plain)] ? "" : "'";
        buffer_printf(&line, "%s%s", line.size ? " " : "", quote);
        for (const char *at = *words; *at; at++)
            buffer_add(&line, *at == '\'' ? BYTES("'\\''") : bytes_of(at, 1));
        buffer_add_text(&line, quote);
    }
    json_t *string = doc_string(buffer_bytes(&line));
    buffer_free(&line);
    return string;
}

static json_t *values_of(const json_t *policy, const struct adapter_facts *facts)
{
    const char *const words[][2] = {
        {"host", facts->host},       {"arch", facts->arch},       {"version", facts->version},
        {"sdk", facts->sdk},         {"program", facts->program}, {"files", facts->files},
        {"request", facts->request}, {"home", facts->home},       {"work", facts->work},
    };
    json_t *values = json_deep_copy(policy);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        json_object_set_new(values, words[i][0], doc_string(bytes_str(words[i][1])));
    json_object_set_new(values, "system", list_of(facts->system));
    json_object_set_new(values, "argv", list_of(facts->argv));
    json_object_set_new(values, "command", shell_line(facts->argv));
    json_int_t timeout = doc_integer(policy, "timeout_ms");
    json_object_set_new(values, "timeout_s", json_integer((timeout - 1) / MILLISECONDS + 1));
    return values;
}

static bool make_arguments(json_t *call, struct error *error)
{
    size_t i;
    json_t *word;
    json_array_foreach (call, i, word)
        if (json_is_integer(word))
            json_array_set_new(call, i,
                               doc_printf("%" JSON_INTEGER_FORMAT, json_integer_value(word)));
    return (is_texts(call) && json_array_size(call)) ||
           error_set(error, "expected a program and its arguments, as a list of strings");
}

static bool add_part(json_t *calls, const json_t *adapter, const char *name,
                     const struct template_scope *scope)
{
    json_t *part = template_expand(json_object_get(adapter, name), scope);
    if (!part)
        return error_prefix(scope->error, "%s", name);
    if (json_is_null(part) && strcmp(name, "launch") != 0)
        return true;
    json_object_set_new(calls, name, part);
    return strcmp(name, "request") == 0 || make_arguments(part, scope->error) ||
           error_prefix(scope->error, "%s", name);
}

static json_t *unexpressed_of(const json_t *adapter, const json_t *policy, const json_t *used)
{
    json_t *missing = json_array();
    const char *key;
    for (size_t i = 0; (key = policy_key(i)); i++) {
        const char *value = doc_text(policy, key);
        const json_t *implied = json_object_get(doc_at(adapter, "implies"), key);
        bool passed = json_object_get(used, key) ||
                      (strcmp(key, "command") == 0 && json_object_get(used, "argv")) ||
                      (strcmp(key, "timeout_ms") == 0 && json_object_get(used, "timeout_s"));
        if (!passed && !(value && doc_has_text(implied, value)) && !policy_tolerates(policy, key))
            json_array_append_new(missing, json_string(key));
    }
    return missing;
}

/* By words alone, since a mark may stand in a script, or in JSON inside a string. */
static bool has_permissive_mark(const char *json)
{
    struct buffer words = {0};
    bool in_word = true;
    for (const unsigned char *at = (const unsigned char *)json; *at; at++) {
        bool letter = isalnum(*at) || *at == '-';
        if (letter || in_word)
            buffer_add_byte(&words, letter ? (uint8_t)tolower(*at) : ' ');
        in_word = letter;
        at += *at == '\\';
    }
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(permissive_marks); i++)
        found |= bytes_contains(buffer_bytes(&words), bytes_str(permissive_marks[i]));
    buffer_free(&words);
    return found;
}

/* An adapter must not be able to make an audit run under a policy that says "enforce". */
static bool is_permissive(const json_t *adapter, const json_t *policy, json_t *calls)
{
    const json_t *implied = json_object_get(doc_at(adapter, "implies"), "mode");
    if (doc_text_is(policy, "mode", "permissive") || doc_has_text(implied, "permissive"))
        return true;
    struct arena arena = {0};
    json_t *all = doc_adopt(&arena, json_pack("[OO*]", calls, doc_at(adapter, "files")));
    bool found = has_permissive_mark(doc_dump(&arena, all, JSON_COMPACT)) ||
                 doc_text_is(calls, "request.processContainer.captureDenials.mode", "allow");
    arena_free(&arena);
    return found;
}

json_t *adapter_calls(const json_t *adapter, const json_t *policy,
                      const struct adapter_facts *facts, struct error *error)
{
    struct arena arena = {0};
    const json_t *values = doc_adopt(&arena, values_of(policy, facts));
    /* A value that only discovery or validation gets does not reach the sandbox. */
    struct template_scope sent = {values, doc_adopt(&arena, json_object()), error};
    struct template_scope asked = {values, doc_adopt(&arena, json_object()), error};
    json_t *calls = doc_adopt(&arena, json_object());
    bool ok = add_part(calls, adapter, "request", &sent) &&
              add_part(calls, adapter, "discovery", &asked) &&
              add_part(calls, adapter, "validation", &asked) &&
              add_part(calls, adapter, "launch", &sent);
    if (ok) {
        bool permissive = is_permissive(adapter, policy, calls);
        json_object_set_new(calls, "uses_artifact",
                            json_boolean(doc_at(sent.used, "sdk") || doc_at(sent.used, "program")));
        json_object_set_new(calls, "unexpressed", unexpressed_of(adapter, policy, sent.used));
        json_object_set_new(calls, "permissive", json_boolean(permissive));
        json_incref(calls);
    }
    arena_free(&arena);
    return ok ? calls : NULL;
}
