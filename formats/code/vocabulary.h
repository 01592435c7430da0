/* The modules and words that the script scanner knows. */
#pragma once

#include "formats/code/script.h"
#include "formats/code/sieve.h"

/* Modules whose members are looked for. A member counts only in a file that loads its module. */
enum family {
    FAMILY_NONE,
    FAMILY_CHILD_PROCESS,
    FAMILY_FS,
    FAMILY_PROCESS,
    FAMILY_REQUIRE /* what createRequire gives */
};

struct known_module {
    const char *name; /* without "node:" */
    enum topic topic; /* what loading it shows */
    enum family family;
};

enum role {
    ROLE_REQUIRE,     /* loads the module that its argument names */
    ROLE_IMPORT,      /* the keyword */
    ROLE_FROM,        /* the keyword */
    ROLE_PROCESS,     /* the global object, which may be given another name */
    ROLE_ENV,         /* the property of `process` */
    ROLE_CALL,        /* a function of a global object */
    ROLE_CONSTRUCTOR, /* counts only after `new` */
    ROLE_MEMBER,      /* a function of a family, with a name that little else has */
    ROLE_COMMON,      /* the same, but the name alone says nothing: `exec`, `rename` */
    ROLE_OPEN,        /* a common member that counts only with flags for writing */
};

struct known_word {
    const char *word;
    enum role role;
    enum topic topic;
    const char *name; /* in the report */
    enum family family;
    const char *owners; /* objects on which it counts; NULL for the global ones, "*" for any */
};

/* Finds the known words. The first call sets up the two look-ups below. */
const struct sieve *vocabulary_sieve(void);
/* NULL if unknown. */
const struct known_module *vocabulary_module(struct bytes name);
const struct known_word *vocabulary_word(struct bytes word);
/* A name without the number that a bundler gave it: "process" for "process$1". */
struct bytes vocabulary_unnumbered(struct bytes name);
