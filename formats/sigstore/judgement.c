#include "formats/sigstore/judgement.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 4, 0))) static void worsen(struct judgement *judgement,
                                                         enum standing standing, const char *step,
                                                         const char *format, va_list args)
{
    if (standing <= judgement->standing)
        return;
    judgement->standing = standing;
    judgement->step = step;
    vsnprintf(judgement->reason.message, sizeof judgement->reason.message, format, args);
}

bool judgement_break(struct judgement *judgement, const char *step, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    worsen(judgement, STANDING_BROKEN, step, format, args);
    va_end(args);
    return false;
}

bool judgement_doubt(struct judgement *judgement, const char *step, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    worsen(judgement, STANDING_UNDECIDED, step, format, args);
    va_end(args);
    return false;
}
