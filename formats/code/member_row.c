#include "formats/code/member_row.h"

#include "formats/base/memory.h"
#include "formats/base/packed.h"
#include "formats/code/search.h"

enum { LONGEST_NUMBER = 20, COLUMNS = 7 };

void member_row_add_column(struct buffer *out, struct bytes text)
{
    buffer_add_byte(out, '\t');
    size_t start = out->size;
    buffer_add(out, text);
    for (uint8_t *tab; (tab = memchr(out->data + start, '\t', out->size - start));) {
        *tab = ' ';
        start = (size_t)(tab - out->data);
    }
}

static struct bytes decimal(uint8_t digits[LONGEST_NUMBER], uint64_t number)
{
    size_t start = LONGEST_NUMBER;
    for (; number; number /= 10)
        digits[--start] = (uint8_t)('0' + number % 10);
    return bytes_of(digits + start, LONGEST_NUMBER - start);
}

struct bytes member_row_write(struct buffer *scratch, const struct member_row *row)
{
    uint8_t digits[LONGEST_NUMBER];
    const struct bytes columns[COLUMNS] = {row->name,      row->kind, decimal(digits, row->line),
                                           row->signature, row->doc,  row->deprecated,
                                           row->path};
    size_t count = COUNT_OF(columns);
    while (count > 1 && !columns[count - 1].size && !row->values.size)
        count--;
    scratch->size = 0;
    for (size_t i = 0; i < count; i++)
        member_row_add_column(scratch, columns[i]);
    buffer_add(scratch, row->values);
    return bytes_from(buffer_bytes(scratch), 1);
}

struct member_row member_row_read(struct bytes text)
{
    struct member_row row = {.values = text};
    struct bytes line;
    struct bytes *columns[COLUMNS] = {&row.name, &row.kind,       &line,    &row.signature,
                                      &row.doc,  &row.deprecated, &row.path};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct bytes rest = bytes_from(row.values, i > 0);
        *columns[i] = bytes_until(rest, '\t');
        row.values = bytes_from(rest, columns[i]->size);
    }
    if (!bytes_to_number(line, 10, &row.line))
        row.line = 0;
    return row;
}

bool member_row_has_values(struct bytes text)
{
    return search_count(text, '\t') >= COLUMNS;
}

static void pack_values(struct buffer *out, struct bytes rest)
{
    PACK_KEY(out, "values");
    pack_open(out, JSON_ARRAY);
    while (bytes_consume(&rest, BYTES("\t"))) {
        struct bytes value = bytes_until(rest, '\t');
        pack_text(out, value);
        rest = bytes_from(rest, value.size);
    }
    pack_close(out);
}

void member_row_pack(struct buffer *out, const struct member_row *row)
{
    pack_begin(out, JSON_OBJECT);
    PACK_TEXT_AT(out, "name", row->name);
    PACK_TEXT_AT(out, "kind", row->kind);
    PACK_TEXT_AT(out, "signature", row->signature);
    if (row->doc.size)
        PACK_TEXT_AT(out, "doc", row->doc);
    if (bytes_is(row->deprecated, MEMBER_ROW_NO_REASON))
        PACK_AT(out, "deprecated", JSON_TRUE, 0);
    else if (row->deprecated.size)
        PACK_TEXT_AT(out, "deprecated", row->deprecated);
    if (row->path.size)
        PACK_TEXT_AT(out, "path", row->path);
    if (row->line)
        PACK_AT(out, "line", JSON_INTEGER, row->line > INT64_MAX ? INT64_MAX : row->line);
    if (row->values.size)
        pack_values(out, row->values);
}

json_t *member_row_object(const struct member_row *row)
{
    struct buffer out = {0};
    member_row_pack(&out, row);
    json_t *sealed = pack_end(&out);
    json_t *object = packed_unseal(sealed);
    json_decref(sealed);
    buffer_free(&out);
    return object;
}

json_t *member_row_objects(struct arena *arena, const json_t *export)
{
    const json_t *members = json_object_get(export, "members");
    json_t *objects = doc_adopt(arena, json_array());
    for (size_t i = 0; i < json_array_size(members); i++) {
        struct member_row row = member_row_read(doc_bytes(json_array_get(members, i)));
        json_array_append_new(objects, member_row_object(&row));
    }
    return objects;
}
