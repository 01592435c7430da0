/* A program that was started, and what it printed. */
#pragma once

#include "formats/base/buffer.h"

#include <jansson.h>
#include <sys/types.h>

enum { CHILD_STDOUT, CHILD_STDERR, CHILD_STREAMS };

struct child {
    pid_t pid;
    bool ended;
    int status;       /* wait's, once it has ended */
    size_t keep_most; /* of each stream; the rest is read and dropped */
    int pipes[CHILD_STREAMS];
    struct buffer output[CHILD_STREAMS];
};

/*
 * Starts `command`, an array of strings, with default signals, no input and no other descriptors.
 * `prepare` runs last before exec and may change that; if it returns false, with errno set, nothing
 * is run. A program that cannot be started ends with status 127 and a message.
 */
void child_start(struct child *child, const json_t *command, size_t keep_most,
                 bool (*prepare)(const void *context), const void *context);
/* Waits at most this long for output, and reaps every child of this process that has ended. */
void child_tend(struct child *child, int milliseconds);
/* Tends it until it ends; false if `deadline`, in clock_milliseconds, comes first. */
bool child_wait(struct child *child, int64_t deadline);
void child_free(struct child *child);

/* For the observer only: kills and reaps every other process in the enclosure. */
void child_sweep(void);
