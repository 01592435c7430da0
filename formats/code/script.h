/* What a JavaScript file reaches for. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/error.h"

enum topic {
    TOPIC_CHILD_PROCESS,
    TOPIC_NETWORK,
    TOPIC_FILE_WRITE,
    TOPIC_EVAL,
    TOPIC_DYNAMIC_LOAD,
    TOPIC_NATIVE_ADDON,
    CAPABILITY_COUNT, /* the topics above are capabilities */
    TOPIC_ENV = CAPABILITY_COUNT,
    TOPIC_HOST,
    TOPIC_COUNT,
    TOPIC_NONE = TOPIC_COUNT,
};

/* As in the report: "child_process", ... */
const char *topic_name(enum topic topic);

/* One thing seen in a file, however often. */
struct sighting {
    enum topic topic;
    struct bytes name;
    struct bytes detail; /* a literal first argument, or empty */
    size_t line;         /* of the first time */
    size_t count;
};

struct script {
    LIST_OF(struct sighting) sightings; /* by line */
    struct bytes loads;                 /* the relative paths that it loads, each ending in NUL */
    bool irregular;                     /* a string or substitution had no end */
};

/*
 * Is shown the content of each string, and each piece of a template, as a view into the text. If it
 * is zeroed, hosts are not looked for either.
 */
struct string_listener {
    void (*hear)(void *context, struct bytes content);
    void *context;
    size_t shortest;
};

/*
 * The result lives in `arena`. False at a limit, or if a template or comment has no end; `script`
 * then has what was seen.
 */
bool script_read(struct arena *arena, struct bytes text, const struct string_listener *listener,
                 struct script *script, struct error *error);

/* Whether a file is JavaScript or TypeScript source, by its name or its "#!" line. */
bool script_is_javascript(struct bytes path, struct bytes text);
