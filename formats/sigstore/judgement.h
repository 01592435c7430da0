/* The result of a verification made of many steps. A zeroed judgement holds. */
#pragma once

#include "formats/base/error.h"

/* Gravest last. */
enum standing { STANDING_HOLDS, STANDING_UNDECIDED, STANDING_BROKEN };

struct judgement {
    enum standing standing;
    const char *step; /* where it first came to stand as it does */
    struct error reason;
};

/*
 * The evidence is wrong. Both calls return false, and neither replaces a result that is as grave.
 */
bool judgement_break(struct judgement *judgement, const char *step, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The evidence is of a form, or under a key, that is not known. */
bool judgement_doubt(struct judgement *judgement, const char *step, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
