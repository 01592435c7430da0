/*
 * One pass over a source, inside the confined worker. Each member's bytes are shown once to every
 * analysis, on some thread and in any order (`visit`). Then, on one thread, each analysis turns
 * what it kept into its part of the report (`finish`). analyses.h lists them.
 */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/digest.h"
#include "formats/kind.h"
#include "inspect/cli/options.h"
#include "inspect/fetch/source.h"
#include "inspect/model/report.h"
#include "inspect/scan/pool.h"

/* In the order in which they visit and finish. */
enum analysis {
    ANALYSIS_PACKAGE,    /* package */
    ANALYSIS_FILES,      /* files, skipped, links, nested; gives npm's bins their run bits */
    ANALYSIS_NATIVES,    /* natives, platforms */
    ANALYSIS_API,        /* api, headers */
    ANALYSIS_SCRIPTS,    /* scripts */
    ANALYSIS_MECHANISMS, /* mechanisms, sandbox_api */
    ANALYSIS_LISTS,      /* SBOMs and checksum lists in the archive; vouched_by */
    ANALYSIS_CHECKS,     /* digests, signatures and provenance of the archive as a whole */
    ANALYSIS_COUNT
};

#define ANALYSIS_BIT(analysis) (1U << (analysis))
#define ANALYSES_ALL (ANALYSIS_BIT(ANALYSIS_COUNT) - 1)
#define DIGEST_BIT(kind) (1U << (kind))

enum container {
    CONTAINER_NPM, /* a tarball, read as npm reads it */
    CONTAINER_DIRECTORY,
    CONTAINER_FILE, /* no archive: the source, perhaps decompressed, is the only member */
    CONTAINER_TAR,
    CONTAINER_ZIP,
    CONTAINER_7Z,
    CONTAINER_DEB,
    CONTAINER_RPM,
    CONTAINER_CONDA,
};

/*
 * A regular file. The layers of a deb or .conda are opened as if they were one archive: the payload
 * keeps its own paths, a deb's control files are under "DEBIAN/", and conda's under "info/".
 * A member has had no visit, and so has no facts, if it is a hard link, is past LIMIT_MEMBER, or is
 * tens of megabytes of KIND_DATA or KIND_IMAGE that only a request's visitor could want.
 */
struct member {
    const char *path; /* valid UTF-8, as in the report: "a/b", or "outer.jar!/inner" */
    uint64_t size;
    unsigned mode;
    bool mode_known; /* false where the archive stores no Unix modes */
    unsigned depth;  /* how many nested archives it is in; only depth 0 is in `files` */
    enum kind kind;
    bool visited;
    /* Each analysis's own, in the visit's arena. The last is for the request's visitor. */
    void *facts[ANALYSIS_COUNT + 1];
    struct digest sha256; /* of the visits, only the request's visitor may use it */
    json_t *notes;        /* see visit_report */
};

struct visit {
    const struct scan *scan; /* only its request, source and container are settled yet */
    struct member *member;
    struct bytes data;   /* gone when the visit returns */
    struct arena *arena; /* this thread's; lives as long as the scan */
};

/* Where a visit puts findings and notes. They count only if the member is not overwritten later. */
json_t *visit_report(struct visit *visit);

struct request {
    const struct options *options;
    unsigned analyses; /* ANALYSIS_BITs. With only ANALYSIS_CHECKS and no visitor, nothing is
                          unpacked. */
    unsigned digests;  /* DIGEST_BITs to compute of the source itself */
    unsigned jobs;     /* 1 starts no thread */
    enum reading reading;
    bool shallow; /* leaves nested archives closed */
    bool sealed;  /* examine.h gives the report with its bulky parts as packed.h left them */
    /* What was loaded for an analysis before confinement; see examine.h. */
    const void *prepared[ANALYSIS_COUNT];
    /* Optional: sees each member after the analyses, and may use facts[ANALYSIS_COUNT]. */
    void (*visitor)(struct visit *visit, void *context);
    void *context;
};

typedef LIST_OF(struct member *) member_list;

struct scan {
    const struct request *request;
    const struct source *source;
    enum container container;
    struct arena arena;
    /* What stays on disk, nested members included, sorted by path. */
    member_list members;
    /* Of those, the ones for which an analysis kept facts, and the ones that had no visit. */
    member_list noted[ANALYSIS_COUNT];
    /* Symbolic links that stay on disk. A hard link is a member like its target. */
    LIST_OF(struct scan_link) links;
    /* The root package.json, parsed by ANALYSIS_PACKAGE's finish; otherwise NULL. */
    json_t *manifest;
    json_t *report;
    struct pool *pool; /* a finish may give it work */
    struct scan_state *state;
};

struct scan_link {
    const char *path;
    const char *target;
};

/*
 * Never fails: what goes wrong is in `report`, with `complete: false`. A finish may scan its
 * source again with a visitor, for something that it could not know it needed.
 */
struct scan *scan_run(const struct source *source, const struct request *request);
void scan_free(struct scan *scan);

/* NULL if there is no such member. */
struct member *scan_member(const struct scan *scan, struct bytes path);
/*
 * For a finish: what `analysis` kept of the member, or NULL. A hard link has had no visit, so it
 * gets the facts of a member that has the same bytes.
 */
void *scan_facts(struct scan *scan, const struct member *member, enum analysis analysis);
/* A digest of the source, computed now unless the request named it. NULL for a directory. */
const struct digest *scan_digest(struct scan *scan, enum digest_kind kind);
