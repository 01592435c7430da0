/*
 * What one archive leaves on disk: which entry has which path in the end, and which ones lost it.
 */
#pragma once

#include "formats/base/map.h"
#include "inspect/scan/backlog.h"
#include "inspect/scan/budget.h"
#include "inspect/scan/scan.h"

/* A member, and what only the scan knows about it. */
struct item {
    struct load load;
    struct member member;
    struct scan_state *state;
    struct contents *nested; /* if it is an archive */
    struct item *same_as;    /* a hard link's content */
    struct item *beaten_by;  /* it does not stay on disk, because this one does */
    const char *link;        /* a symbolic link's target; then it is no member */
    bool renamed;            /* by npm, so that clashing with it is no fault of the archive's */
    bool only_hashed;        /* too large to be held for a visit */
};

struct skip {
    const char *path;
    const char *reason;
};

struct contents {
    struct arena *arena;
    struct arena *names; /* the paths alone, so that they are close together in any order */
    struct item *outer;  /* NULL for the target itself */
    enum container container;
    const char *format; /* "tar+gzip", "zip", ... */
    struct budget *budget;
    LIST_OF(struct item *) items;
    LIST_OF(struct skip) skipped;
    LIST_OF(struct item *) manifest_rivals;
    struct map by_path, folders;
    json_t *notes;
};

struct contents *contents_new(struct arena *arena, struct item *outer, struct budget *budget);
/* A path as the report shows it: valid UTF-8, and behind the outer archive's. */
const char *contents_path(struct contents *contents, struct bytes path);
/* An item that is not placed yet. */
struct item *contents_item(struct contents *contents, struct bytes path);
/* What has this path of the report's now; NULL for a folder or nothing. */
struct item *contents_find(const struct contents *contents, const char *path);
bool contents_has_folder(const struct contents *contents, const char *path);

/* A later item replaces an earlier one of its path; between a file and a folder the first stays. */
void contents_place(struct contents *contents, struct item *item);
void contents_skip(struct contents *contents, const char *path, const char *reason);
/* A finding by a row of archive_rules. A NULL path means the archive as a whole. */
void contents_finding(struct contents *contents, int rule, const char *path, const char *format,
                      ...) __attribute__((format(printf, 4, 5)));

/*
 * Once all items are visited: judges the clashes, and adds members and links to the scan. The
 * caller merges `notes` into the report.
 */
void contents_settle(struct contents *contents, struct scan *scan);
/* Notes names that only a file system like Linux's tells apart. */
void contents_check_collisions(struct contents *contents);
