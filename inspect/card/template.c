#include "inspect/card/template.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "inspect/card/policy.h"

#include <fnmatch.h>
#include <stdio.h>

enum { NAME_MOST = 63, OUTPUT_MOST = 1 << 20 };

struct expansion {
    const struct template_scope *scope;
    const json_t *item; /* inside $each */
    size_t depth;
    size_t output; /* values and bytes so far: nested $each would multiply them */
};

static json_t *expand(struct expansion *run, const json_t *template);

static bool spend(struct expansion *run, size_t amount)
{
    run->output += amount;
    return run->output <= OUTPUT_MOST || error_set(run->scope->error, "expands to more than 1 MiB");
}

static const json_t *look_up(struct expansion *run, const char *name)
{
    const json_t *value = name ? doc_at(run->scope->values, name) : NULL;
    if (name && strcmp(name, "item") == 0)
        value = run->item;
    if (value && !json_is_object(value))
        return spend(run, json_dumpb(value, NULL, 0, JSON_ENCODE_ANY)) ? value : NULL;
    error_set(run->scope->error, "there is no value named \"%s\"", name ? name : "");
    return NULL;
}

static void mark_used(struct expansion *run, const char *name)
{
    json_object_set_new(run->scope->used, name, json_true());
}

/* The size of the "{name}" that starts `text`, or 0. */
static size_t placeholder_at(const char *text, char name[NAME_MOST + 1])
{
    size_t length = *text == '{' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz_.") : 0;
    if (length < 2 || length > NAME_MOST || text[1] == '.' || text[length + 1] != '}')
        return 0;
    snprintf(name, NAME_MOST + 1, "%.*s", (int)length, text + 1);
    return length + 2;
}

static bool add_value(struct expansion *run, struct buffer *out, const char *name)
{
    const json_t *value = look_up(run, name);
    if (!value)
        return false;
    if (json_is_array(value))
        return error_set(run->scope->error, "{%s} is a list: let it stand alone, or use $each",
                         name);
    mark_used(run, name);
    if (json_is_integer(value))
        buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        buffer_add(out, doc_bytes(value));
    return true;
}

static json_t *expand_string(struct expansion *run, const json_t *template)
{
    const char *text = json_string_value(template);
    size_t size = json_string_length(template);
    char name[NAME_MOST + 1];
    if (size && placeholder_at(text, name) == size) {
        mark_used(run, name);
        return json_deep_copy(look_up(run, name));
    }
    struct buffer out = {0};
    bool ok = spend(run, size);
    for (size_t at = 0; ok && at < size;) {
        /* "${name}" is the shell's. */
        size_t taken = at && text[at - 1] == '$' ? 0 : placeholder_at(text + at, name);
        if (taken)
            ok = add_value(run, &out, name);
        else
            buffer_add_byte(&out, (uint8_t)text[at]);
        at += taken ? taken : 1;
    }
    json_t *string = ok ? doc_string(buffer_bytes(&out)) : NULL;
    buffer_free(&out);
    return string;
}

/* Takes `value`. */
static void append(json_t *array, json_t *value, bool splice)
{
    if (splice && json_is_array(value))
        json_array_extend(array, value);
    else if (!json_is_null(value))
        json_array_append(array, value);
    json_decref(value);
}

static json_t *abandon(json_t *unfinished)
{
    json_decref(unfinished);
    return NULL;
}

static json_t *expand_array(struct expansion *run, const json_t *template)
{
    json_t *array = json_array();
    for (size_t i = 0; i < json_array_size(template); i++) {
        const json_t *element = json_array_get(template, i);
        json_t *value = expand(run, element);
        if (!value)
            return abandon(array);
        append(array, value, !json_is_array(element));
    }
    return array;
}

static json_t *expand_each(struct expansion *run, const json_t *template)
{
    const char *name = doc_text(template, "$each");
    const json_t *body = json_object_get(template, "$do");
    const json_t *list = look_up(run, name);
    if (!list)
        return NULL;
    if (!json_is_array(list) || !body || json_object_size(template) != 2) {
        error_set(run->scope->error, "$each needs the name of a list, $do, and nothing else");
        return NULL;
    }
    mark_used(run, name);
    const json_t *outer = run->item;
    json_t *array = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        run->item = json_array_get(list, i);
        json_t *value = expand(run, body);
        if (!value)
            return abandon(array);
        append(array, value, true);
    }
    run->item = outer;
    return array;
}

static json_t *expand_switch(struct expansion *run, const json_t *template)
{
    const char *name = doc_text(template, "$switch");
    const json_t *value = look_up(run, name);
    if (!value)
        return NULL;
    if (!json_is_string(value)) {
        error_set(run->scope->error, "$switch needs a word, and \"%s\" is none", name);
        return NULL;
    }
    const char *pattern;
    json_t *branch;
    /* A misspelt pattern would drop a restriction, and the SDK would be blamed for the leak. */
    json_object_foreach ((json_t *)template, pattern, branch)
        if (strcmp(pattern, "$switch") != 0 &&
            !policy_check_pattern(name, pattern, run->scope->error))
            return NULL;
    json_object_foreach ((json_t *)template, pattern, branch) {
        if (strcmp(pattern, "$switch") != 0 && fnmatch(pattern, json_string_value(value), 0) == 0) {
            mark_used(run, name);
            return expand(run, branch);
        }
    }
    return json_null();
}

static json_t *expand_object(struct expansion *run, const json_t *template)
{
    if (json_object_get(template, "$switch"))
        return expand_switch(run, template);
    if (json_object_get(template, "$each"))
        return expand_each(run, template);
    json_t *object = json_object();
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)template, key, member) {
        json_t *value = spend(run, strlen(key)) ? expand(run, member) : NULL;
        if (!value) {
            error_prefix(run->scope->error, "%s", key);
            return abandon(object);
        }
        if (!json_is_null(value))
            json_object_set_new(object, key, value);
    }
    return object;
}

static json_t *expand(struct expansion *run, const json_t *template)
{
    if (!limit_allows(LIMIT_DEPTH, ++run->depth, run->scope->error) || !spend(run, 1))
        return NULL;
    json_t *value = json_is_string(template)   ? expand_string(run, template)
                    : json_is_array(template)  ? expand_array(run, template)
                    : json_is_object(template) ? expand_object(run, template)
                    : template                 ? json_deep_copy(template)
                                               : json_null();
    run->depth--;
    return value;
}

json_t *template_expand(const json_t *template, const struct template_scope *scope)
{
    return expand(&(struct expansion){scope}, template);
}
