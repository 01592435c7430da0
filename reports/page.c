#include "reports/page.h"

#include "formats/base/doc.h"
#include "formats/base/text.h"

static const char *keep(struct page *page, struct buffer *text)
{
    const char *kept = arena_string(&page->arena, buffer_bytes(text));
    buffer_free(text);
    return kept;
}

static const char *inert(struct page *page, struct bytes text, bool keep_layout)
{
    struct buffer safe = {0};
    text_inert(&safe, text, keep_layout);
    return keep(page, &safe);
}

const char *page_inert(struct page *page, struct bytes text)
{
    return inert(page, text, false);
}

static struct block *add_block(struct page *page, enum block_type type)
{
    struct block *block = LIST_PUSH(&page->arena, &page->blocks);
    block->type = type;
    return block;
}

static void add_span(struct page *page, enum tone tone, const char *text)
{
    if (!page->blocks.count)
        add_block(page, BLOCK_LINE);
    struct block *block = &page->blocks.items[page->blocks.count - 1];
    *LIST_PUSH(&page->arena, &block->spans) = (struct span){tone, text};
}

__attribute__((format(printf, 3, 0))) static void add_formatted(struct page *page, enum tone tone,
                                                                const char *format, va_list args)
{
    add_span(page, tone, page_inert(page, bytes_str(arena_vprintf(&page->arena, format, args))));
}

/* Ends each function that takes `format, ...`. */
#define ADD_ARGUMENTS(tone)                                                                        \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    add_formatted(page, tone, format, args);                                                       \
    va_end(args)

void page_title(struct page *page, const char *format, ...)
{
    add_block(page, BLOCK_TITLE);
    ADD_ARGUMENTS(TONE_PLAIN);
}

void page_section(struct page *page, const char *format, ...)
{
    add_block(page, BLOCK_SECTION);
    ADD_ARGUMENTS(TONE_PLAIN);
}

void page_field(struct page *page, const char *label, enum tone tone, const char *format, ...)
{
    add_block(page, BLOCK_FIELD)->label = page_inert(page, bytes_str(label));
    ADD_ARGUMENTS(tone);
}

void page_line(struct page *page, enum tone tone, const char *format, ...)
{
    add_block(page, BLOCK_LINE);
    ADD_ARGUMENTS(tone);
}

void page_add(struct page *page, enum tone tone, const char *format, ...)
{
    ADD_ARGUMENTS(tone);
}

void page_column(struct page *page, const char *heading)
{
    add_span(page, TONE_PLAIN, page_inert(page, bytes_str(heading)));
    page->blocks.items[page->blocks.count - 1].columns++;
}

void page_table(struct page *page, const char *heading, ...)
{
    add_block(page, BLOCK_TABLE);
    va_list args;
    va_start(args, heading);
    for (; heading; heading = va_arg(args, const char *))
        page_column(page, heading);
    va_end(args);
}

void page_code(struct page *page, struct bytes text)
{
    add_block(page, BLOCK_CODE);
    add_span(page, TONE_PLAIN, inert(page, text, true));
}

void page_value_field(struct page *page, const char *label, const json_t *object, const char *path)
{
    const char *value = page_value(page, object, path);
    if (*value)
        page_field(page, label, TONE_PLAIN, "%s", value);
}

void page_list_field(struct page *page, const char *label, const json_t *values, size_t most)
{
    if (json_array_size(values) || json_object_size(values))
        page_field(page, label, TONE_PLAIN, "%s", page_join(page, values, most));
}

void page_rows(struct page *page, const char *title, const json_t *rows, const char *const *columns)
{
    if (!json_array_size(rows))
        return;
    page_section(page, "%s", title);
    add_block(page, BLOCK_TABLE);
    for (const char *const *column = columns; *column; column += 2)
        page_column(page, column[0]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (const char *const *column = columns; *column; column += 2) {
            const json_t *value = doc_at(json_array_get(rows, i), column[1]);
            page_add(page, TONE_PLAIN, "%s",
                     json_is_object(value) ? page_join(page, value, 0)
                                           : page_value(page, value, NULL));
        }
    }
}

const char *page_value(struct page *page, const json_t *object, const char *path)
{
    const json_t *value = path ? doc_at(object, path) : object;
    if (!value || json_is_null(value))
        return "";
    return page_inert(page, json_is_string(value) ? doc_bytes(value)
                                                  : bytes_str(doc_dump(&page->arena, value, 0)));
}

const char *page_join(struct page *page, const json_t *values, size_t most)
{
    size_t count = json_array_size(values) + json_object_size(values);
    size_t shown = most && most < count ? most : count;
    struct buffer joined = {0};
    void *at = json_object_iter((json_t *)values);
    for (size_t i = 0; i < shown; i++, at = json_object_iter_next((json_t *)values, at))
        buffer_printf(&joined, "%s%s", i ? ", " : "",
                      at ? page_inert(page, bytes_str(json_object_iter_key(at)))
                         : page_value(page, json_array_get(values, i), NULL));
    if (shown < count)
        buffer_printf(&joined, " and %s", page_count(page, count - shown, "more", "more"));
    return keep(page, &joined);
}

const char *page_place(struct page *page, const json_t *item)
{
    const char *path = page_value(page, item, "path");
    if (doc_at(item, "line"))
        return arena_printf(&page->arena, "%s:%s", path, page_value(page, item, "line"));
    if (doc_at(item, "offset"))
        return arena_printf(&page->arena, "%s%sat 0x%llx", path, *path ? " " : "",
                            (unsigned long long)doc_integer(item, "offset"));
    return path;
}

static void add_grouped(struct buffer *out, size_t number)
{
    if (number >= 1000)
        add_grouped(out, number / 1000);
    buffer_printf(out, number >= 1000 ? ",%03zu" : "%zu", number % 1000);
}

const char *page_count(struct page *page, size_t count, const char *one, const char *many)
{
    struct buffer text = {0};
    const char *noun = count == 1 ? one : many;
    add_grouped(&text, count);
    buffer_printf(&text, "%s%s", *noun ? " " : "", noun);
    return keep(page, &text);
}

const char *page_size(struct page *page, uint64_t size)
{
    const char *unit = "kMGTPE";
    double amount = (double)size / 1000;
    if (size < 1000)
        return arena_printf(&page->arena, "%u B", (unsigned)size);
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    return arena_printf(&page->arena, "%.*f %cB", amount < 99.95 ? 1 : 0, amount, *unit);
}

const char *page_clip(struct page *page, const char *text, size_t most)
{
    struct bytes rest = bytes_str(text);
    for (size_t i = 1; i < most && rest.size; i++)
        text_next(&rest);
    struct bytes kept = bytes_first(bytes_str(text), strlen(text) - rest.size);
    if (rest.size)
        text_next(&rest);
    return rest.size ? arena_printf(&page->arena, "%.*s…", BYTES_ARG(kept)) : text;
}
