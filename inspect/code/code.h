/* What the analyses of declarations, headers and scripts share. */
#pragma once

#include "formats/base/map.h"
#include "formats/code/script.h"
#include "inspect/scan/scan.h"

/* The rows of code_rules. */
enum { CODE_DECLARATIONS_UNREAD, CODE_SCRIPT_UNREAD, CODE_INSTALL_NETWORK, CODE_RULE_COUNT };

/* In the pool's terms: what parsing a byte of declarations costs. */
enum { CODE_BYTE_WEIGHT = 4 };

/* What ANALYSIS_API keeps of a member: one of the two. */
struct api_facts {
    struct kept_text *text;
    struct header *header;
};

/* Sets text aside until a finish. Beyond some megabytes in all, it is kept compressed. */
struct kept_text *kept_text_new(struct arena *arena, struct bytes text);
size_t kept_text_size(const struct kept_text *kept);
struct bytes kept_text_read(struct arena *arena, const struct kept_text *kept);

bool headers_is_header(const char *path);
void headers_visit(struct visit *visit, struct api_facts *facts);
/* Adds `headers` to the report. */
void headers_finish(struct scan *scan);

/* What ANALYSIS_SCRIPTS keeps of a member. */
struct script_facts {
    struct script script;
    const char *problem; /* why it was not read to the end, or NULL */
    bool tentative;      /* its name has no extension, and nothing has named it as a script yet */
};

/* A new `install` list. What it finds to be run by Node.js is no longer tentative. */
json_t *install_describe(struct scan *scan);
