#include "formats/npm/npmrc.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/text.h"

#define VARIABLE_PREFIX "npm_config_"

/* A key as one file has given it so far. */
struct entry {
    struct npmrc_setting setting; /* first, so that the map gives either */
    struct buffer value;
};

static const char *variable(const struct npmrc *npmrc, struct bytes name)
{
    for (char *const *entry = npmrc->environment; *entry; entry++)
        if (bytes_equal(bytes_until(bytes_str(*entry), '='), name) && (*entry)[name.size])
            return *entry + name.size + 1;
    return NULL;
}

/* The length of the "${NAME}" or "${NAME?}" with which `text` starts, or 0. */
static size_t span_reference(struct bytes text, struct bytes *name)
{
    if (!bytes_consume(&text, BYTES("${")))
        return 0;
    size_t size = 0;
    while (size < text.size && !strchr("${}?", text.data[size]))
        size++;
    *name = bytes_first(text, size);
    text = bytes_from(text, size);
    bool optional = bytes_consume(&text, BYTES("?"));
    return size && bytes_starts(text, BYTES("}")) ? size + optional + 3 : 0;
}

static void note_variable(struct arena *arena, struct bytes name, bool starts_url,
                          struct npmrc_setting *setting)
{
    setting->borrowed = arena_string(arena, name);
    if (!starts_url)
        setting->embedded = setting->borrowed;
}

/* Appends `text` with its variables replaced, and notes them in `setting`. */
static void expand(const struct npmrc *npmrc, struct bytes text, struct buffer *out,
                   struct npmrc_setting *setting)
{
    size_t backslashes = 0;
    while (text.size) {
        struct bytes first = bytes_first(text, 1);
        struct bytes name;
        struct bytes piece = bytes_first(text, span_reference(text, &name));
        if (!piece.size) {
            backslashes = bytes_is(first, "\\") ? backslashes + 1 : 0;
            buffer_add(out, first);
            text = bytes_from(text, 1);
            continue;
        }
        /* Backslashes before a reference escape each other, and an odd one escapes it. */
        out->size -= (backslashes + 1) / 2;
        const char *value = variable(npmrc, name);
        bool literal = backslashes % 2;
        if (!literal && !value && !bytes_ends(piece, BYTES("?}"))) {
            setting->unset = arena_string(npmrc->arena, name);
            literal = true;
        }
        text = bytes_from(text, piece.size);
        if (!literal && value)
            note_variable(npmrc->arena, name, !out->size && !bytes_until(text, '/').size, setting);
        buffer_add(out, literal ? piece : bytes_str(value));
        backslashes = 0;
    }
}

static void release_value(void *entry)
{
    buffer_free(&((struct entry *)entry)->value);
}

static void set(struct npmrc *npmrc, const char *key, struct bytes value, bool append,
                struct npmrc_setting origin)
{
    void **slot = map_slot(npmrc->arena, &npmrc->settings, bytes_str(key));
    struct entry *entry = *slot;
    if (!entry) {
        entry = *slot = ARENA_NEW(npmrc->arena, struct entry);
        arena_defer(npmrc->arena, release_value, entry);
        *LIST_PUSH(npmrc->arena, &npmrc->keys) = key;
    } else if (entry->setting.layer != origin.layer) {
        return;
    } else if (append) {
        buffer_add_byte(&entry->value, '\n');
        origin = entry->setting;
    } else {
        entry->value.size = 0;
    }
    entry->setting = origin;
    expand(npmrc, bytes_trim(value), &entry->value, &entry->setting);
    entry->setting.value = buffer_string(&entry->value);
}

void npmrc_add_environment(struct npmrc *npmrc)
{
    static const char prefix[] = VARIABLE_PREFIX;
    for (char *const *entry = npmrc->environment; *entry; entry++) {
        struct bytes value = bytes_str(*entry);
        struct bytes name;
        bytes_split(&value, '=', &name);
        if (!value.size || !bytes_starts_nocase(name, prefix))
            continue;
        char *key = text_lower_case(npmrc->arena, bytes_from(name, sizeof prefix - 1));
        for (size_t i = 0; key[0] != '/' && key[i]; i++)
            if (i && key[i] == '_')
                key[i] = '-';
        set(npmrc, key, value, false,
            (struct npmrc_setting){.place = arena_string(npmrc->arena, name)});
    }
}

static bool is_quoted(struct bytes text)
{
    return text.size > 1 && (text.data[0] == '"' || text.data[0] == '\'') &&
           text.data[text.size - 1] == text.data[0];
}

/* A key or a value without its quotes or its comment. */
static struct bytes decode(struct arena *arena, struct bytes text)
{
    text = bytes_trim(text);
    if (is_quoted(text)) {
        struct error ignored;
        json_t *string = doc_adopt(arena, doc_parse(text, JSON_DECODE_ANY, &ignored));
        return string ? doc_bytes(string) : bytes_from(bytes_first(text, text.size - 1), 1);
    }
    uint8_t *out = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size && text.data[at] != ';' && text.data[at] != '#'; at++) {
        if (text.data[at] == '\\' && at + 1 < text.size && strchr("\\;#", text.data[at + 1]))
            at++;
        out[size++] = text.data[at];
    }
    return bytes_trim(bytes_of(out, size));
}

static void add_line(struct npmrc *npmrc, struct bytes line, const char *path, size_t number)
{
    struct bytes written = bytes_until(line, '=');
    struct bytes key = decode(npmrc->arena, written);
    if (!key.size || line.data[0] == ';' || line.data[0] == '#')
        return;
    struct bytes value = written.size == line.size
                             ? BYTES("true")
                             : decode(npmrc->arena, bytes_from(line, written.size + 1));
    bool list = bytes_ends(key, BYTES("[]"));
    struct buffer expanded = {0};
    expand(npmrc, bytes_first(key, key.size - (list ? 2 : 0)), &expanded,
           &(struct npmrc_setting){0});
    set(npmrc, text_lower_case(npmrc->arena, buffer_bytes(&expanded)), value, list,
        (struct npmrc_setting){.place = arena_printf(npmrc->arena, "%s:%zu", path, number),
                               .layer = path});
    buffer_free(&expanded);
}

void npmrc_add_file(struct npmrc *npmrc, const char *path, struct bytes text)
{
    size_t number = 1;
    for (struct bytes lines; bytes_line(&text, &lines); number++) {
        for (struct bytes line; bytes_split(&lines, '\r', &line);) {
            line = bytes_trim(line);
            /* What follows a section's heading belongs to the section, not to npm. */
            if (bytes_starts(line, BYTES("[")) && bytes_ends(line, BYTES("]")))
                return;
            add_line(npmrc, line, path, number);
        }
    }
}

const struct npmrc_setting *npmrc_get(const struct npmrc *npmrc, const char *key)
{
    struct arena scratch = {0};
    const struct npmrc_setting *setting =
        map_get(&npmrc->settings, bytes_str(text_lower_case(&scratch, bytes_str(key))));
    arena_free(&scratch);
    return setting && *setting->value && strcmp(setting->value, "null") != 0 ? setting : NULL;
}
