/* The functions that a C header declares, found without preprocessing it. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/error.h"

struct header_function {
    struct bytes name, signature;
    size_t line;
};

struct header {
    LIST_OF(struct header_function) functions; /* each name once, in order */
};

/* The result lives in `arena` and borrows nothing. False at a limit. */
bool header_read(struct arena *arena, struct bytes text, struct header *header,
                 struct error *error);
