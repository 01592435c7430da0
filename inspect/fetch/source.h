/* A target, opened: all that the confined worker gets. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct source {
    char *label; /* what the report calls it; never holds credentials */
    char *name;  /* its file name, as a checksum list would give it */
    int fd;      /* a seekable file or a directory; -1 if there is none */
    bool directory;
    /*
     * NULL unless it came from a registry. Otherwise {url, name, version, manifest, time}: the
     * registry without credentials, what was resolved, that version's entry in the full packument,
     * and its publish time or null.
     */
    json_t *registry;
};

void source_close(struct source *source);
