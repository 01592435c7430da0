/* What the parts of a scan share. */
#pragma once

#include "formats/archive/entry.h"
#include "formats/archive/npm_traits.h"
#include "inspect/scan/budget.h"
#include "inspect/scan/contents.h"
#include "inspect/scan/digests.h"

#include <sys/stat.h>

struct scan_state {
    struct scan *scan;
    struct stat opened; /* the source, before anything was read */
    struct input input;
    struct backlog backlog;
    struct digests digests;
    struct budget budget;
    struct contents *contents; /* NULL if nothing was unpacked */
    bool as_npm;               /* how the target is being read */
    struct npm_traits traits;
    struct map *facts_by_digest[ANALYSIS_COUNT]; /* each made when first needed */
};

/* Sorts `members`, and fills `noted`. */
void scan_sort_members(struct scan *scan);

/* Fills one archive's contents. A nested archive's members are visited at once, on its thread. */
struct reader {
    struct scan_state *state;
    struct contents *contents;
    bool refused;
};

/*
 * False, and reported, if what the archive declares is past a limit. That stops this archive only.
 */
bool reader_expect(struct reader *reader, const char *path, uint64_t entries, uint64_t size);
bool reader_has_stopped(const struct reader *reader);
/* Sets the container, which visits can see for the target itself. */
void reader_identify(struct reader *reader, enum container container, const char *format);
/* Reports damage, unless a limit is the cause. */
void reader_damage(struct reader *reader, const char *path, const char *message);

/* Reports an entry that lies behind a tar's end marker. */
void reader_hidden_entry(struct reader *reader, const struct entry *entry);

/* Any archive, compressed file or lone file. `name` is its file name. */
void read_archive(struct reader *reader, const struct input *input, struct bytes name);
void read_npm(struct reader *reader, struct stream *tar);
void read_directory(struct reader *reader, int fd);
