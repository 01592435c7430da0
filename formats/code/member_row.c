#include "formats/code/member_row.h"

#include "formats/base/memory.h"

enum { LONGEST_NUMBER = 20, USUAL_ROW = 512 };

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

json_t *member_row_write(const struct member_row *row)
{
    uint8_t digits[LONGEST_NUMBER];
    const struct bytes columns[] = {row->name,      row->kind, decimal(digits, row->line),
                                    row->signature, row->doc,  row->deprecated,
                                    row->path};
    size_t count = COUNT_OF(columns);
    while (count > 1 && !columns[count - 1].size && !row->values.size)
        count--;
    struct buffer out = {0};
    buffer_reserve(&out, USUAL_ROW);
    for (size_t i = 0; i < count; i++)
        member_row_add_column(&out, columns[i]);
    buffer_add(&out, row->values);
    json_t *string = doc_string(bytes_from(buffer_bytes(&out), 1));
    buffer_free(&out);
    return string;
}

struct member_row member_row_read(const json_t *string)
{
    struct member_row row = {.values = doc_bytes(string)};
    struct bytes line;
    struct bytes *columns[] = {&row.name, &row.kind,       &line,    &row.signature,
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

static void set_text(json_t *object, const char *key, struct bytes text)
{
    json_object_set_new_nocheck(object, key, doc_string(text));
}

void member_row_annotate(const struct member_row *row, json_t *object)
{
    if (row->doc.size)
        set_text(object, "doc", row->doc);
    if (bytes_is(row->deprecated, MEMBER_ROW_NO_REASON))
        json_object_set_new_nocheck(object, "deprecated", json_true());
    else if (row->deprecated.size)
        set_text(object, "deprecated", row->deprecated);
}

json_t *member_row_object(const struct member_row *row)
{
    json_t *object = json_object();
    set_text(object, "name", row->name);
    set_text(object, "kind", row->kind);
    set_text(object, "signature", row->signature);
    member_row_annotate(row, object);
    if (row->path.size)
        set_text(object, "path", row->path);
    if (row->line)
        doc_set_integer(object, "line", row->line);
    for (struct bytes rest = row->values; bytes_consume(&rest, BYTES("\t"));) {
        struct bytes value = bytes_until(rest, '\t');
        json_array_append_new(doc_array(object, "values"), doc_string(value));
        rest = bytes_from(rest, value.size);
    }
    return object;
}

json_t *member_row_objects(struct arena *arena, const json_t *export)
{
    const json_t *members = json_object_get(export, "members");
    json_t *objects = doc_adopt(arena, json_array());
    for (size_t i = 0; i < json_array_size(members); i++) {
        struct member_row row = member_row_read(json_array_get(members, i));
        json_array_append_new(objects, member_row_object(&row));
    }
    return objects;
}
