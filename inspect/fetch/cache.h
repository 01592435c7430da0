/*
 * What was downloaded, by digest, and what was last seen at a URL. Everything is checked when it is
 * read and appears whole or not at all, so runs share a cache without locks. Failing to store is
 * never an error. docs/fetching.md has the layout, which later releases must keep reading.
 */
#pragma once

#include "formats/base/digest.h"
#include "inspect/fetch/config.h"

struct cache {
    const char *root;     /* NULL without one */
    const char *npm_root; /* likewise */
    size_t given;         /* how much of `root` must exist already */
    bool named;           /* by the user, who is then told once if it cannot be written */
};

/* Touches no file. The result lives as long as `config`. */
struct cache cache_locate(struct config *config);

/* Content that satisfies `integrity`, open at offset 0, with its digest; or -1. */
int cache_find(const struct cache *cache, struct bytes integrity, bool in_npm_too,
               struct digest *digest);
/* A spool for content that may be kept. -1 on failure. */
int cache_spool(struct cache *cache, struct error *error);
/* Gives the spool a name. `fd` stays open. */
void cache_keep(struct cache *cache, int fd, const struct digest *digest);

/* A record is small enough for memory, and replaces the last one under its key. */
struct record {
    struct bytes etag, body;
};

bool cache_recall(const struct cache *cache, struct arena *arena, const char *key,
                  struct record *record);
void cache_note(struct cache *cache, const char *key, struct record record);

/* Leaves the offset alone. False unless `fd` is a regular file that can be read. */
bool cache_hash_file(int fd, enum digest_kind kind, struct digest *digest);
