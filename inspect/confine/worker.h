/*
 * Runs a job in a child process that the kernel forbids to exec, open sockets or write files. The
 * job sees a copy of the caller's memory and only the descriptors that it names; it cannot open
 * files unless `may_read_files`. Its result is all that comes back.
 */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

enum { JOB_DESCRIPTORS = 2 };

struct job {
    /* Returns the result, whose strings may hold any bytes, or NULL with `error` set. */
    json_t *(*run)(void *context, struct error *error);
    void *context;
    int descriptors[JOB_DESCRIPTORS];
    size_t descriptor_count;
    bool may_read_files;
};

/* NULL if the job failed, could not be confined, crashed or ran out of time or memory. */
json_t *worker_run(const struct job *job, struct error *error);

/* The same in two halves, to have several at work. worker_start gives NULL on failure. */
struct worker *worker_start(const struct job *job, struct error *error);
/* Becomes readable when worker_finish has little left to wait for. */
int worker_descriptor(const struct worker *worker);
/* Frees the worker. */
json_t *worker_finish(struct worker *worker, struct error *error);
