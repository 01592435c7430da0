/* All that a trial needs of an operating system. linux/ implements it; a port adds a folder. */
#pragma once

#include "formats/base/digest.h"
#include "formats/base/error.h"

/* As on a card. */
const char *host_class(void);
/* The receipt's `host`, new. */
json_t *host_describe(void);

/* adapter_calls for the main launch of a loaded card. Starts nothing. */
json_t *host_calls(const json_t *card, struct error *error);

/*
 * A private copy of a file that nobody can change any more, and the copy's digest. -1 on failure.
 */
int host_seal(int fd, struct digest *sha256, struct error *error);

/*
 * Runs a loaded card on a sealed artifact, in an enclosure that is gone when this returns.
 * `dependencies` is a folder or NULL. Gives the evidence, unjudged: a new object with the receipt's
 * keys enclosure, dependencies, discovery, validation, launch, workload, observed, tests, disturbed
 * and cleanup. NULL if the trial could not be held.
 */
json_t *host_run(const json_t *card, int artifact, const char *dependencies, struct error *error);

/* If this process is the half of assay-trial that host_run started, does that work and exits. */
void host_serve(int argc, char **argv);
