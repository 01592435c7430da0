/* The names that a report's `api` declares, and the words that they are made of. */
#pragma once

#include "formats/base/arena.h"

#include <jansson.h>

/* An export, or one of its members. */
struct declared {
    const json_t *export;
    const json_t *item; /* the member, or the export again */
};

/* With the second, what has no `values` and is no enum may be left out. */
enum names_wanted { NAMES_ALL, NAMES_WITH_VALUES };

/* What `see` gets lasts only for the call, unless it takes references. */
void names_each(const json_t *report, enum names_wanted wanted,
                void (*see)(void *context, struct declared declared), void *context);
struct bytes names_own(const json_t *item);
/* "Export" or "Export.member". */
struct bytes names_full(struct arena *arena, struct declared declared);
/* A new {path, type, line, in}. */
json_t *names_place(struct arena *arena, struct declared declared);

/* " ^ allow all unix sockets $ " for allowAllUnixSockets or ALLOW_ALL_UNIX_SOCKETS. */
struct words {
    char text[256];
};

struct words words_of(struct bytes name);
/* `phrases` is like "audit|allow all|^ run": whole words, and ^ and $ for the two ends. */
bool words_have(const struct words *words, const char *phrases);
