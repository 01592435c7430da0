/* A document's page, divided into the chapters that the navigation lists. */
#pragma once

#include "formats/base/buffer.h"
#include "reports/page.h"

struct chapter {
    const char *title;
    size_t start, end; /* among the page's blocks */
    /* What follows the blocks, if anything. */
    void (*extra)(struct buffer *out, struct page *page, const json_t *document);
    bool folds; /* if it has many sections, they start closed */
};

struct outline {
    const json_t *document;
    struct page page;       /* its arena holds the whole outline */
    struct chapter answers; /* its title is the page's */
    LIST_OF(struct chapter) chapters;
    bool has_builder;
};

/* Fills an outline that has only its `document`. */
void outline_make(struct outline *outline);
/* Takes the heading at `*at`, if there is one, and the blocks up to the next heading or `end`. */
struct chapter outline_take(const struct page *page, size_t *at, size_t end);
