#include "inspect/card/policy.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"

#include <fnmatch.h>

enum { TIMEOUT_LEAST = 100, TIMEOUT_DEFAULT = 10000, TIMEOUT_MOST = 600000, PATHS_MOST = 64 };

enum type { TYPE_CHOICE, TYPE_TEXT, TYPE_TIMEOUT, TYPE_PATHS };

static const struct setting {
    const char *key;
    const char *title;
    enum type type;
    const char *values[4]; /* the default first */
} settings[] = {
    {"command", "Command", TYPE_TEXT, {POLICY_PROBE}},
    {"containment", "Containment", TYPE_TEXT, {"process"}},
    {"mode", "Mode", TYPE_CHOICE, {"enforce", "record", "permissive"}},
    {"timeout_ms", "Timeout", TYPE_TIMEOUT},
    {"filesystem.readonly", "Read-only paths", TYPE_PATHS},
    {"filesystem.readwrite", "Writable paths", TYPE_PATHS},
    {"filesystem.denied", "Denied paths", TYPE_PATHS},
    {"network.egress", "Outbound traffic", TYPE_CHOICE, {"deny", "allow"}},
    {"network.ingress", "Inbound traffic", TYPE_CHOICE, {"deny", "allow"}},
    {"network.loopback", "The host's loopback", TYPE_CHOICE, {"deny", "allow"}},
    {"network.granted_sockets", "Sockets in granted folders", TYPE_CHOICE, {"allow", "deny"}},
    {"ui.display", "Display and session bus", TYPE_CHOICE, {"deny", "allow"}},
    {"ui.terminal", "Controlling terminal", TYPE_CHOICE, {"deny", "allow"}},
    {"ui.clipboard", "Clipboard", TYPE_CHOICE, {"deny", "allow"}},
    {"ui.injection", "Input injection", TYPE_CHOICE, {"deny", "allow"}},
    {"process.environment", "The caller's environment", TYPE_CHOICE, {"deny", "allow"}},
    {"process.descriptors", "Inherited descriptors", TYPE_CHOICE, {"allow", "deny"}},
    {"process.user_namespaces", "Nested user namespaces", TYPE_CHOICE, {"allow", "deny"}},
};

static const struct {
    const char *word, *means;
} synonyms[] = {{"audit", "permissive"}, {"deny-and-record", "record"}};

const char *policy_key(size_t index)
{
    return index < COUNT_OF(settings) ? settings[index].key : NULL;
}

static const struct setting *setting_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (strcmp(settings[i].key, key) == 0)
            return &settings[i];
    return NULL;
}

bool policy_is_key(const char *key)
{
    return setting_named(key) != NULL;
}

bool policy_check_pattern(const char *key, const char *pattern, struct error *error)
{
    const struct setting *setting = setting_named(key);
    if (!setting || setting->type != TYPE_CHOICE)
        return true;
    for (const char *const *value = setting->values; *value; value++)
        if (fnmatch(pattern, *value, 0) == 0)
            return true;
    return error_set(error, "%s is never \"%s\"; its default is \"%s\"", key, pattern,
                     setting->values[0]);
}

static json_t *read_choice(const struct setting *setting, const json_t *given, struct error *error)
{
    struct bytes word = bytes_trim(doc_bytes(given));
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (bytes_is_nocase(word, synonyms[i].word))
            word = bytes_str(synonyms[i].means);
    const char *const *values = setting->values;
    for (size_t i = 0; values[i]; i++)
        if (bytes_is_nocase(word, values[i]))
            return json_string(values[i]);
    if (values[2])
        error_set(error, "expected \"%s\", \"%s\" or \"%s\"", values[0], values[1], values[2]);
    else
        error_set(error, "expected \"%s\" or \"%s\"", values[0], values[1]);
    return NULL;
}

static bool is_text(const json_t *given)
{
    return bytes_trim(doc_bytes(given)).size && !bytes_contains(doc_bytes(given), BYTES("\0"));
}

static bool is_windows_path(struct bytes path)
{
    return bytes_starts(bytes_from(path, 1), BYTES(":\\")) ||
           bytes_starts(bytes_from(path, 1), BYTES(":/")) || bytes_starts(path, BYTES("\\\\"));
}

/* Spellings are refused, not tidied, so that comparing two paths as text is enough. */
static bool check_path(const json_t *given, struct error *error)
{
    struct bytes path = doc_bytes(given);
    struct bytes rest = path;
    if (!is_text(given) || !(is_windows_path(path) || bytes_consume(&rest, BYTES("/"))))
        return error_set(error, "\"%.*s\" is not an absolute path", BYTES_ARG(path));
    if (bytes_is(path, POLICY_TRIAL_ROOT) || bytes_starts(path, BYTES(POLICY_TRIAL_ROOT "/")))
        return error_set(error, POLICY_TRIAL_ROOT " is the trial's own folder");
    for (struct bytes part; bytes_split(&rest, '/', &part);)
        if (!part.size || bytes_is(part, ".") || bytes_is(part, ".."))
            return error_set(error, "write \"%.*s\" without \"//\", \".\" or \"..\"",
                             BYTES_ARG(path));
    return true;
}

static bool check_paths(const json_t *given, struct error *error)
{
    if (!json_is_array(given) || json_array_size(given) > PATHS_MOST)
        return error_set(error, "expected a list of at most %d paths", PATHS_MOST);
    for (size_t i = 0; i < json_array_size(given); i++)
        if (!check_path(json_array_get(given, i), error))
            return false;
    return true;
}

static bool check_value(enum type type, const json_t *given, struct error *error)
{
    json_int_t number = json_integer_value(given);
    if (type == TYPE_PATHS)
        return check_paths(given, error);
    if (type == TYPE_TIMEOUT)
        return (number >= TIMEOUT_LEAST && number <= TIMEOUT_MOST) ||
               error_set(error, "expected a whole number from %d to %d", TIMEOUT_LEAST,
                         TIMEOUT_MOST);
    return is_text(given) || error_set(error, "expected a string that is not empty");
}

static json_t *read_value(const struct setting *setting, const json_t *given, struct error *error)
{
    if (!given)
        return setting->type == TYPE_PATHS     ? json_array()
               : setting->type == TYPE_TIMEOUT ? json_integer(TIMEOUT_DEFAULT)
                                               : json_string(setting->values[0]);
    if (setting->type == TYPE_CHOICE)
        return read_choice(setting, given, error);
    return check_value(setting->type, given, error) ? json_deep_copy(given) : NULL;
}

static void put(json_t *policy, const char *key, json_t *value)
{
    const char *dot = strchr(key, '.');
    if (dot) {
        size_t length = (size_t)(dot - key);
        if (!json_object_getn(policy, key, length))
            json_object_setn_new(policy, key, length, json_object());
        policy = json_object_getn(policy, key, length);
    }
    json_object_set_new(policy, dot ? dot + 1 : key, value);
}

/* A misspelt key must not leave its default in force without a word. */
static bool check_keys(const json_t *given, const json_t *known, struct error *error)
{
    if (!json_is_object(given))
        return error_set(error, "expected an object");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)given, key, value) {
        const json_t *model = json_object_get(known, key);
        if (!model)
            return error_set(error, "unknown key \"%s\"", key);
        if (json_is_object(model) && !check_keys(value, model, error))
            return error_prefix(error, "%s", key);
    }
    return true;
}

static bool fill(json_t *policy, const json_t *given, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        json_t *value = read_value(&settings[i], doc_at(given, settings[i].key), error);
        if (!value)
            return error_prefix(error, "%s", settings[i].key);
        put(policy, settings[i].key, value);
    }
    return !given || check_keys(given, policy, error);
}

json_t *policy_complete(const json_t *given, struct error *error)
{
    json_t *policy = json_object();
    if (fill(policy, given, error))
        return policy;
    json_decref(policy);
    return NULL;
}

json_t *policy_describe(void)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct setting *row = &settings[i];
        if (row->type == TYPE_CHOICE)
            json_array_append_new(rows, json_pack("{sssss[sss*]}", "key", row->key, "title",
                                                  row->title, "choices", row->values[0],
                                                  row->values[1], row->values[2]));
    }
    return rows;
}

bool policy_tolerates(const json_t *policy, const char *key)
{
    const struct setting *setting = setting_named(key);
    return setting && bytes_is(bytes_str(setting->values[0]), "allow") &&
           doc_text_is(policy, key, "allow");
}

const char *const policy_hosts[] = {"linux", "macos", "windows", NULL};

bool policy_is_host(const char *name)
{
    for (const char *const *host = policy_hosts; name && *host; host++)
        if (strcmp(*host, name) == 0)
            return true;
    return false;
}
