/* From finished documents to bytes. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/error.h"

#include <jansson.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_SARIF,
    FORMAT_CYCLONEDX,
    FORMAT_COUNT
};

struct rendering {
    enum format format;
    bool verbose;
    bool colour;
    unsigned columns; /* where text wraps; 0 for nowhere */
    /* Optional. May be called to send what has been written so far on its way, and empty `out`. */
    void (*drain)(struct buffer *out);
};

bool format_named(const char *name, enum format *format);
/* The format that a file name's extension implies; false if none does. */
bool format_of_file(const char *path, enum format *format);

/* False if the format does not suit `count` documents of this schema: a usage error. */
bool render_suits(enum format format, const char *schema, size_t count, struct error *error);
/* Whether it can write a report whose bulky parts are still sealed; see packed.h. */
bool render_takes_sealed(enum format format, bool verbose);
/* Appends an array of documents, which render_suits has accepted, to `out`. */
void render_documents(struct buffer *out, const json_t *documents, const struct rendering *how);
