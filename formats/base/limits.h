/* Every limit on input. Each can be changed with `--limit NAME=VALUE`, before any thread starts. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/error.h"

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

/* Identifier, name, default, and what is counted. */
#define LIMITS(X)                                                                                  \
    X(LIMIT_DOWNLOAD, "download", 8 * GIB, "bytes in one download or on standard input")           \
    X(LIMIT_UNPACKED, "unpacked", 32 * GIB, "unpacked bytes in one target")                        \
    X(LIMIT_RATIO, "ratio", 100, "unpacked bytes for each packed byte, beyond the first GiB")      \
    X(LIMIT_MEMBER, "member", GIB, "bytes in one member that is parsed")                           \
    X(LIMIT_MEMBERS, "members", 1000000, "entries in one target")                                  \
    X(LIMIT_NESTING, "nesting", 4, "levels of archives or executables inside others")              \
    X(LIMIT_NAME, "name", 4096, "bytes in one path")                                               \
    X(LIMIT_PATHS, "paths", 128 * MIB, "bytes in all paths, folders and link targets together")    \
    X(LIMIT_DOCUMENT, "document", 256 * MIB, "bytes in one manifest, list, lockfile or report")    \
    X(LIMIT_DEPTH, "depth", 256, "levels of nesting in declarations, scripts and data")            \
    X(LIMIT_EXPORTS, "exports", 2000000, "declared names, counted again for each re-export")       \
    X(LIMIT_SIGHTINGS, "sightings", 500000, "distinct calls, variables and hosts in scripts")      \
    X(LIMIT_SYMBOLS, "symbols", 4000000, "symbols in one binary")                                  \
    X(LIMIT_EMBEDDED, "embedded", 1024, "executables or slices in one binary")                     \
    X(LIMIT_PACKAGES, "packages", 100000, "packages in one lockfile or dependency tree")           \
    X(LIMIT_PATCH, "patch", GIB, "bytes of changed text that --patch compares")                    \
    X(LIMIT_FINDINGS, "findings", 10000, "findings in one report")                                 \
    X(LIMIT_SECONDS, "seconds", 600, "seconds to parse one target")

enum limit {
#define X(id, name, value, what) id,
    LIMITS(X)
#undef X
        LIMIT_COUNT
};

uint64_t limit_of(enum limit limit);
const char *limit_name(enum limit limit);
/* What the limit counts, in words. */
const char *limit_subject(enum limit limit);
/* False if `amount` is past the limit, with a message that names the limit and its option. */
bool limit_allows(enum limit limit, uint64_t amount, struct error *error);
/* Takes "NAME=VALUE"; the value may end in K, M or G. */
bool limit_assign(const char *assignment, struct error *error);
