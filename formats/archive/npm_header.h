/* A tar header and its pax records as node-tar decodes them, JavaScript's habits included. */
#pragma once

#include "formats/base/buffer.h"

enum { TAR_BLOCK_SIZE = 512 };

/*
 * What pax records and GNU long names say about the next entry, or about all. Zeroed, it is empty.
 */
struct npm_overrides {
    struct buffer path, link;
    double size;
    unsigned given; /* NPM_GIVEN bits */
};

enum {
    NPM_GIVEN_PATH = 1,
    NPM_GIVEN_LINK = 2,
    NPM_GIVEN_SIZE = 4,
    NPM_GIVEN_UID = 8,
    NPM_GIVEN_GID = 16,
    NPM_GIVEN_MTIME = 32,
    NPM_GIVEN_ATIME = 64,
    NPM_GIVEN_CTIME = 128,
};

void npm_overrides_add_pax(struct npm_overrides *overrides, struct bytes records);
/* `which` is NPM_GIVEN_PATH or NPM_GIVEN_LINK. */
void npm_overrides_add_name(struct npm_overrides *overrides, unsigned which, struct bytes name);
void npm_overrides_free(struct npm_overrides *overrides);

enum npm_block {
    NPM_BLOCK_HEADER,
    NPM_BLOCK_NULL,
    NPM_BLOCK_INVALID,
    NPM_BLOCK_UNDECODABLE, /* invalid too, but does not part two null blocks */
};

/* Zeroed once, then reused for each block. */
struct npm_header {
    uint8_t type; /* the type flag; '5' also for a file whose name ends in a slash */
    struct buffer path, link;
    double size; /* pax can make it a fraction */
    unsigned mode;
    const char *fault; /* why the block is not a header */
};

enum npm_block npm_header_decode(struct npm_header *header, const uint8_t block[TAR_BLOCK_SIZE],
                                 const struct npm_overrides *next, const struct npm_overrides *all);
void npm_header_free(struct npm_header *header);
