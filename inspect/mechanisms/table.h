/*
 * What is known about sandbox mechanisms. Teaching assay a new sign of one is one row in table.c.
 */
#pragma once

#include "formats/base/bytes.h"

enum { ON_LINUX = 1, ON_MACOS = 2, ON_WINDOWS = 4, ON_ANY = 7 };

/* What the sign has to be. */
enum sign_source {
    SIGN_IMPORT,  /* a symbol or library, by its whole name */
    SIGN_TEXT,    /* any part of a string */
    SIGN_WORD,    /* a part of a string with no letter or digit beside it */
    SIGN_DECLARED /* a whole literal in a declared type, whatever its case, '-' and '_' */
};

enum sign_weight {
    /* Hardly any program has this unless it uses the mechanism. */
    WEIGHT_DECISIVE,
    /* Ordinary programs have this too. It counts only in a package that has decisive evidence. */
    WEIGHT_SUPPORTING,
    /* The mechanism is built on this. It counts only in a file with decisive evidence of it. */
    WEIGHT_BENEATH,
};

struct sign {
    enum sign_source source;
    enum sign_weight weight;
    const char *text; /* at least EVIDENCE_SHORTEST long, unless it is SIGN_DECLARED */
};

struct mechanism {
    const char *name;
    const char *title;
    unsigned hosts;
    const struct sign *signs; /* ends in a row without text */
};

/* In the order of the report; ends in a row without a name. */
extern const struct mechanism mechanism_table[];

/* Strings in programs that turn enforcement down. */
struct weakening_string {
    const char *text;
    const char *reason;
};

/* Ends in a row without text. */
extern const struct weakening_string mechanism_weakening_strings[];
