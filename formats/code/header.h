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

/*
 * The result lives in `arena` and borrows nothing. False at a limit. Of a C++ header, only what is
 * `extern "C"` is listed.
 */
bool header_read(struct arena *arena, struct bytes text, bool is_cpp, struct header *header,
                 struct error *error);
