/* A NuGet manifest. Of XML it needs only a flat walk over the tags; no DTD is ever read. */
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "formats/package/package.h"

#include <ctype.h>

struct tag {
    struct bytes name; /* starts with '/' in an end tag */
    struct bytes attributes;
    struct bytes text; /* up to the next tag, still escaped */
};

struct reader {
    struct arena arena;
    json_t *package;
    struct bytes framework;
    bool in_metadata, closed;
};

/* Takes everything up to and including `end` off `rest`, and gives what came before it. */
static struct bytes take_through(struct bytes *rest, struct bytes end)
{
    struct bytes before = bytes_first(*rest, bytes_find(*rest, end));
    *rest = bytes_from(*rest, before.size + end.size);
    return before;
}

/* Character data, with any comments and CDATA sections in it. */
static struct bytes take_text(struct bytes *rest)
{
    struct bytes start = *rest;
    for (;;) {
        *rest = bytes_from(*rest, bytes_until(*rest, '<').size);
        if (bytes_consume(rest, BYTES("<!--")))
            take_through(rest, BYTES("-->"));
        else if (bytes_consume(rest, BYTES("<![CDATA[")))
            take_through(rest, BYTES("]]>"));
        else
            return bytes_first(start, start.size - rest->size);
    }
}

static bool next_tag(struct bytes *rest, struct tag *tag)
{
    if (!bytes_consume(rest, BYTES("<")))
        return false;
    size_t size = 0;
    for (uint8_t quote = 0; size < rest->size && (quote || rest->data[size] != '>'); size++)
        if (quote ? rest->data[size] == quote : rest->data[size] == '"' || rest->data[size] == '\'')
            quote = quote ? 0 : rest->data[size];
    struct bytes inside = bytes_first(*rest, size);
    *rest = bytes_from(*rest, size + 1);

    size_t name = inside.size > 0;
    while (name < inside.size && !isspace(inside.data[name]) && inside.data[name] != '/')
        name++;
    *tag = (struct tag){bytes_first(inside, name), bytes_from(inside, name), take_text(rest)};
    return true;
}

/* After "&". What is no reference stays as it is. */
static void add_reference(struct buffer *out, struct bytes *rest)
{
    static const struct {
        const char *name;
        uint8_t character;
    } names[] = {{"amp;", '&'}, {"lt;", '<'}, {"gt;", '>'}, {"quot;", '"'}, {"apos;", '\''}};
    struct bytes digits = bytes_until(bytes_first(*rest, 10), ';');
    size_t size = digits.size + 1;
    uint64_t character = '&';
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (bytes_consume(rest, bytes_str(names[i].name))) {
            buffer_add_byte(out, names[i].character);
            return;
        }
    }
    if (bytes_consume(&digits, BYTES("#"))) {
        unsigned base = bytes_consume(&digits, BYTES("x")) ? 16 : 10;
        if (bytes_to_number(digits, base, &character))
            *rest = bytes_from(*rest, size);
        else
            character = '&';
    }
    text_add_character(out, (uint32_t)character);
}

static struct bytes unescape(struct arena *arena, struct bytes text)
{
    struct buffer out = {0};
    while (text.size) {
        if (bytes_consume(&text, BYTES("<!--"))) {
            take_through(&text, BYTES("-->"));
        } else if (bytes_consume(&text, BYTES("<![CDATA["))) {
            buffer_add(&out, take_through(&text, BYTES("]]>")));
        } else if (bytes_consume(&text, BYTES("&"))) {
            add_reference(&out, &text);
        } else {
            buffer_add_byte(&out, text.data[0]);
            text = bytes_from(text, 1);
        }
    }
    struct bytes plain = arena_copy(arena, buffer_bytes(&out));
    buffer_free(&out);
    return plain;
}

static struct bytes attribute(struct arena *arena, const struct tag *tag, const char *wanted)
{
    struct bytes rest = tag->attributes;
    for (struct bytes name; bytes_split(&rest, '=', &name);) {
        rest = bytes_trim(rest);
        if (!rest.size)
            break;
        struct bytes quote = bytes_first(rest, 1);
        rest = bytes_from(rest, 1);
        struct bytes value = take_through(&rest, quote);
        if (bytes_is(bytes_trim(name), wanted))
            return unescape(arena, value);
    }
    return (struct bytes){0};
}

static void read_metadata(struct reader *reader, const struct tag *tag, struct bytes name)
{
    static const struct {
        const char *tag, *key;
    } texts[] = {{"id", "name"},
                 {"version", "version"},
                 {"description", "description"},
                 {"license", "license"},
                 {"licenseUrl", "license"}};
    struct arena *arena = &reader->arena;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (bytes_is(name, texts[i].tag) &&
            (bytes_is(name, "license") || !doc_text(reader->package, texts[i].key)))
            package_set(reader->package, texts[i].key, unescape(arena, tag->text));

    if (bytes_is(name, "repository")) {
        package_set(reader->package, "repository", attribute(arena, tag, "url"));
    } else if (bytes_is(name, "group")) {
        /* Repeated for each dependency, so its size must be bounded. */
        reader->framework = bytes_first(attribute(arena, tag, "targetFramework"), 128);
    } else if (bytes_is(name, "dependency")) {
        json_t *dependency =
            package_add_dependency(reader->package, attribute(arena, tag, "id"),
                                   attribute(arena, tag, "version"), "runtime", "registry");
        package_set(dependency, "condition", reader->framework);
    }
}

static void read_tag(struct reader *reader, struct tag *tag)
{
    bool end = bytes_consume(&tag->name, BYTES("/"));
    struct bytes name = bytes_after_last(tag->name, ':');
    if (bytes_is(name, "metadata")) {
        reader->in_metadata = !end;
        reader->closed |= end;
    } else if (end && bytes_is(name, "group")) {
        reader->framework = (struct bytes){0};
    } else if (!end && reader->in_metadata) {
        read_metadata(reader, tag, name);
    }
}

bool package_read_nuspec(json_t *package, struct bytes text, struct error *error)
{
    struct reader reader = {.package = package};
    text = text_decode(&reader.arena, text);
    take_text(&text);
    for (struct tag tag; next_tag(&text, &tag);)
        read_tag(&reader, &tag);
    arena_free(&reader.arena);
    if (!reader.closed)
        return error_set(error, "it has no whole <metadata> element");
    return package_is_named(package, error);
}
