/* Expands an adapter under a policy, and notes what was lost or switched off on the way. */
#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/adapter.h"
#include "inspect/card/policy.h"
#include "inspect/card/template.h"

#include <ctype.h>

enum { MILLISECONDS = 1000 };

/* What switches enforcement off, as words in a row. */
static const char *const permissive_marks[] = {
    " --audit ",
    " permissivelearningmode ",
    " capturedenials mode allow ",
};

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
    return (adapter_is_texts(call) && json_array_size(call)) ||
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
