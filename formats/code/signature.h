/* Declarations and their comments, made short for a report. Results live in `arena`. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/buffer.h"

enum { SIGNATURE_LONGEST = 400 };

/* `text`, or its start and "…" if it has more than `most` bytes. */
struct bytes signature_clip(struct arena *arena, struct bytes text, size_t most);
/* Code on one line, without comments, and clipped. */
struct bytes signature_of(struct arena *arena, struct bytes code);

struct doc_comment {
    struct bytes summary; /* the first sentence */
    bool deprecated;
    struct bytes deprecation;
};

struct doc_comment signature_doc(struct arena *arena, struct bytes comment);

/*
 * Appends TypeScript source without its indentation, and with each documentation comment cut to
 * what signature_doc takes from it. Tokens keep their lines. Generated SDKs are mostly comments.
 */
void signature_condense(struct buffer *out, struct bytes text);
