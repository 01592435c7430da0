#include "inspect/model/saved.h"

#include "formats/base/doc.h"
#include "formats/base/text.h"
#include "formats/kind.h"
#include "inspect/model/report.h"
#include "inspect/system/file.h"

#include <unistd.h>

static bool starts_an_object(struct arena *arena, int fd)
{
    uint8_t head[KIND_HEAD_SIZE];
    ssize_t size = file_read_at(fd, 0, head, sizeof head);
    return size > 0 &&
           bytes_starts(bytes_trim(text_decode(arena, bytes_of(head, (size_t)size))), BYTES("{"));
}

static bool read_text(struct arena *arena, int fd, struct bytes *text, struct error *error)
{
    lseek(fd, 0, SEEK_SET);
    if (!file_read_fd(arena, fd, text, error))
        return false;
    *text = bytes_trim(text_decode(arena, *text));
    return true;
}

bool saved_is_document(const struct source *source)
{
    struct arena arena = {0};
    struct bytes text;
    struct error error;
    /* The whole text, since a tool that sorts keys moves the schema to the end. */
    bool found =
        starts_an_object(&arena, source->fd) && read_text(&arena, source->fd, &text, &error) &&
        bytes_contains(text, BYTES("\"schema\"")) && bytes_contains(text, BYTES("\"assay."));
    arena_free(&arena);
    return found;
}

static bool has_known_schema(const json_t *document, struct error *error)
{
    static const char *const known[] = {SCHEMA_REPORT,  SCHEMA_DIFF,         SCHEMA_CARD,
                                        SCHEMA_RECEIPT, SCHEMA_RECEIPT_DIFF, NULL};
    for (const char *const *schema = known; *schema; schema++)
        if (doc_text_is(document, "schema", *schema))
            return true;
    const char *schema = doc_text(document, "schema");
    return schema ? error_set(error, "this version of assay does not know the schema '%s'", schema)
                  : error_set(error, "not a document that assay wrote: it has no \"schema\"");
}

static bool parse_all(struct bytes text, json_t *documents, struct error *error)
{
    do {
        json_error_t cause;
        json_t *document = json_loadb((const char *)text.data, text.size,
                                      JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, &cause);
        if (!document)
            return error_set(error, "document %zu, line %d, column %d: %s",
                             json_array_size(documents) + 1, cause.line, cause.column, cause.text);
        json_array_append_new(documents, document);
        if (!has_known_schema(document, error))
            return false;
        text = bytes_trim(bytes_from(text, (size_t)cause.position));
    } while (text.size);
    return true;
}

json_t *saved_load(const struct source *source, struct error *error)
{
    struct arena arena = {0};
    struct bytes text;
    json_t *documents = json_array();
    if (!read_text(&arena, source->fd, &text, error) || !parse_all(text, documents, error)) {
        json_decref(documents);
        documents = NULL;
    }
    arena_free(&arena);
    return documents;
}
