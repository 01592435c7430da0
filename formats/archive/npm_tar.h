/*
 * A tar stream as npm's node-tar splits it into entries. Bytes are pushed in, so that libarchive
 * can pull the same bytes in the same pass.
 */
#pragma once

#include "formats/archive/entry.h"
#include "formats/archive/npm_header.h"

enum npm_event {
    NPM_NEEDS_MORE,
    NPM_ENTRY,     /* `entry` is set */
    NPM_BODY,      /* `body` is the next part of the entry's content */
    NPM_ENTRY_END, /* follows each NPM_ENTRY, unless the stream is truncated */
    NPM_INVALID,   /* npm passes over the block before `offset`; `header.fault` says why */
};

/* Zeroed, it is ready. */
struct npm_tar {
    struct entry entry;
    struct bytes body;
    struct npm_header header;
    uint64_t offset;
    bool saw_null_block;
    bool ended; /* npm has stopped, at two null blocks; events go on, for what hides behind them */

    enum { NPM_AT_HEADER, NPM_IN_ENTRY, NPM_IN_RECORDS, NPM_IN_IGNORED } state;
    uint64_t content_left, padded_left;
    struct npm_overrides next, all;
    struct buffer partial, records;
};

/* Takes bytes off `input` until there is something to tell. */
enum npm_event npm_tar_next(struct npm_tar *tar, struct bytes *input);
/* True if the stream may end here: not inside an entry or a header. */
bool npm_tar_is_whole(const struct npm_tar *tar);
void npm_tar_free(struct npm_tar *tar);
