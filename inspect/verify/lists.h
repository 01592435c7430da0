/* SBOMs and checksum lists inside the archive: the parts of lists_analysis. */
#pragma once

#include "formats/base/map.h"
#include "formats/checksums/listing.h"
#include "inspect/scan/scan.h"

enum voucher { VOUCHER_SBOM, VOUCHER_CHECKSUM, VOUCHERS };

struct bundled_list {
    const struct member *member;
    struct listing listing;
    enum voucher voucher;
    /* The folder that the format's paths start from, or else the list's own: "" or "a/b/". */
    struct bytes base;
    bool base_is_fixed;
    bool exhaustive; /* it must name every file in its archive */
    bool secondhand; /* it is test data, or describes somebody else's files */
};

/* A member's facts[ANALYSIS_LISTS]; NULL for most. */
struct list_facts {
    struct bundled_list *list;
    struct digest *digests[DIGEST_KINDS];    /* other than SHA-256 */
    unsigned vouchers;                       /* bits of enum voucher */
    const struct bundled_list *last_against; /* the latest list that gave another digest */
    bool contradicted;                       /* by one of the publisher's own lists */
    bool recorded;                           /* an exhaustive list names it */
};

struct lists {
    struct scan *scan;
    LIST_OF(struct bundled_list *) all;
    struct map links;   /* path to struct scan_link */
    struct map natives; /* SHA-256 to a member that is native code */
    struct buffer path; /* scratch */
};

/* Made if the member has none yet. */
struct list_facts *lists_facts(struct arena *arena, struct member *member);

const char *lists_voucher_name(enum voucher voucher);
/* One finding for all of `paths`, if there are any. */
void lists_finding(json_t *report, int rule, json_t *paths, const char *what);

/* Recognises and parses a list. */
void lists_visit(struct visit *visit);
bool lists_ignores_text(const struct visit *head);
/* Adds digests of the visited member, given as DIGEST_BITs, to its facts. */
void lists_hash(struct visit *visit, unsigned kinds);

/* The folder that holds a file or folder, with its final slash. */
struct bytes lists_parent(struct bytes path);
/* Whether a folder is the top of the archive, or of a nested one. */
bool lists_is_top(struct bytes folder);
/* The folders that a list's paths may start from, likeliest first. Returns how many. */
enum { LIST_BASES = 6 };
size_t lists_bases(const struct bundled_list *list, struct bytes bases[LIST_BASES]);
/* The member that a claim is about, or NULL. */
struct member *lists_resolve(struct lists *lists, const struct bundled_list *list,
                             struct bytes base, const struct claim *claim);

/* Computes the digests other than SHA-256 that the lists call for, in a second pass if need be. */
void lists_rehash(struct lists *lists);
/* Compares one list with the members, and adds it to the report. */
void lists_compare(struct lists *lists, struct bundled_list *list);
/* Fills `vouched_by` and `vouching`. */
void lists_vouch(struct lists *lists);
