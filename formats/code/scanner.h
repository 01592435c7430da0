/* The state of script_read, which script.c moves through the text and reach.c interprets. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/map.h"
#include "formats/code/syntax.h"
#include "formats/code/vocabulary.h"

struct candidate {
    struct sighting sighting;
    size_t offset;
    enum family needs; /* dropped unless the file turns out to load it */
    bool imported;     /* only named by an import: dropped if a use was seen too */
};

struct scanner {
    struct syntax syntax;
    struct arena scratch;
    LIST_OF(struct candidate *) candidates;
    struct map seen; /* of candidates */
    struct buffer key;
    struct buffer loads;
    bool rereading; /* what is noted now may be noted again, so it is not counted */

    unsigned families;   /* a bit for each that the file loads */
    struct map bindings; /* local names of modules and of their members */
    size_t import_end;   /* after the `import` whose `from` is still to come, or 0 */
    size_t load_end;     /* after the latest call that loaded a family */
    enum family load_family;
    bool holds_env; /* the environment as a whole was taken, so `env` may be it */
};

/* Counts a candidate. Its name and detail must last as long as `scratch`. */
void scanner_note(struct scanner *scanner, struct candidate candidate);

/* Each looks at the code around a known word or a string, from `start` to `end`. */
void reach_word(struct scanner *scanner, const struct known_word *word, size_t start, size_t end);
void reach_string(struct scanner *scanner, size_t start, size_t end);
void reach_template_end(struct scanner *scanner, size_t start, size_t end);
