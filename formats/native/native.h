/* What an executable, library or object file says about itself. */
#pragma once

#include "formats/base/arena.h"
#include "formats/kind.h"

typedef LIST_OF(struct bytes) native_names;

enum native_kind {
    NATIVE_OTHER,
    NATIVE_PROGRAM,
    NATIVE_LIBRARY,
    NATIVE_OBJECT,
    NATIVE_STATIC_LIBRARY,
    NATIVE_IMPORT_LIBRARY,
    NATIVE_DRIVER,
    NATIVE_MODULE,
    NATIVE_DEBUG_INFO,
};

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_PARTIAL, ANSWER_UNKNOWN, ANSWER_NOT_APPLICABLE };

struct native_protection {
    const char *name;
    enum answer answer;
};

struct native_property {
    struct bytes name, value;
};

struct native_component {
    const char *ecosystem, *source;
    struct bytes name, version;
};

/* Where the headers put a code signature. Nothing here has been checked against the file. */
struct native_seal {
    uint64_t offset, size;
    uint64_t checksum_at, entry_at; /* PE: the two header fields that the digest leaves out */
    uint64_t content_end;           /* of the headers and the last section or segment of content */
};

/* Views point into the input or the arena. */
struct native {
    enum kind format;
    enum native_kind kind;
    struct bytes data;
    uint64_t offset; /* of `data` in the member */
    bool is_slice;
    const char *error; /* the first thing that could not be read; the rest is what could */

    const char *os, *arch; /* NULL if unknown */
    unsigned bits;
    bool big_endian, is_static, dotnet, node_addon, go, rust;
    const char *libc, *glibc_min, *os_min, *build_id;
    struct bytes interpreter, name, debug_file, rust_commit;
    size_t objects; /* in a static library */

    native_names libraries, delayed, search_paths, toolchain;    /* in the file's order */
    native_names imports, exports, ordinal_imports, urls, hosts; /* sorted */
    LIST_OF(struct native_protection) hardening;
    LIST_OF(struct native_property) version_info, build_settings;
    LIST_OF(struct native_component) components;
    LIST_OF(struct native) embedded;

    struct native_seal seal;
    uint64_t stray_bytes; /* first slice: data in a universal file that belongs to no slice */
};

typedef LIST_OF(struct native) native_list;

/* Hears the printable text that lies outside embedded executables. UTF-16 arrives as ASCII. */
struct native_listener {
    void (*text)(void *context, struct bytes text, uint64_t offset);
    void *context;
};

/* One item a slice, and always at least one. `listener` may be NULL. */
native_list native_read(struct arena *arena, struct bytes data, enum kind format,
                        const struct native_listener *listener);

/* A program or library for AIX, which native_read does not read. */
bool native_is_xcoff(struct bytes data);

const char *native_kind_name(enum native_kind kind);
/* Compares dotted numbers, so that "2.4" comes before "2.34". */
int native_compare_versions(struct bytes a, struct bytes b);
/* Tells padding from data. */
uint64_t native_count_nonzero(struct bytes data);
/* The same for what lies in none of `parts`, which are views of `data`. Sorts them. */
uint64_t native_count_outside(struct bytes data, struct bytes *parts, size_t count);
