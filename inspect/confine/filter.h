/* The system calls that a worker keeps. */
#pragma once

#include "formats/base/error.h"

struct confinement {
    int result_fd; /* the only descriptor that may be written */
    bool may_read_files;
};

/* Irreversible, and inherited by threads started later. False if the kernel is not enforcing it. */
bool filter_enter(const struct confinement *confinement, struct error *error);
