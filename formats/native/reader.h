/* What the readers in this folder share. */
#pragma once

#include "formats/base/cursor.h"
#include "formats/base/map.h"
#include "formats/native/names.h"

/* Bytes of the file that appear at `address` once it is loaded. */
struct mapping {
    uint64_t address;
    struct bytes content;
};

struct extent {
    uint64_t start, end;
};

/*
 * Tables can point at one long string, or at each other, any number of times. All work on one
 * member is therefore paid for from one allowance, in proportion to its size.
 */
struct allowance {
    uint64_t work;
    uint64_t symbols, executables; /* counted so far */
    bool spent;
};

struct reader {
    struct arena *arena;
    struct allowance *allowance;
    struct native *native;
    struct bytes data;
    bool embedded; /* `data` runs on to the end of the host */
    bool go_info_read;
    unsigned depth;
    uint64_t end; /* of the last thing that the headers describe */
    LIST_OF(struct mapping) mappings;
    LIST_OF(struct extent) code;
    struct bytes auditable; /* cargo-auditable's section */
    struct map noted;       /* URLs and crate folders, which a binary repeats many times */
};

/* A row of a table that ends in a NULL name. */
struct numbered {
    uint32_t number;
    const char *name;
};

const char *numbered_name(const struct numbered *table, uint64_t number);

/* Keeps the first error, and returns false. */
bool reader_fail(struct reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* These fail the reader themselves when they return false or an empty view. */
bool reader_spend(struct reader *reader, uint64_t work);
bool reader_count_executable(struct reader *reader);
/* A part of the file, which extends `end`. */
bool reader_claim(struct reader *reader, uint64_t offset, uint64_t size, const char *what,
                  struct bytes *part);
/* From a loaded address to the end of its mapping. With a NULL `what`, a miss is no error. */
struct bytes reader_at(struct reader *reader, uint64_t address, const char *what);
struct bytes reader_string(struct reader *reader, struct bytes table, uint64_t offset);

void reader_map(struct reader *reader, uint64_t address, struct bytes content);
void reader_mark_code(struct reader *reader, struct bytes content);
/* Ignores an empty name. False once a limit is reached. */
bool reader_add(struct reader *reader, native_names *names, struct bytes name);
void reader_add_tool(struct reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void reader_set_build_id(struct reader *reader, struct bytes id);
void reader_protect(struct reader *reader, const char *name, enum answer answer);
/* A reader like `parent` for a part of its data, filling `native`. */
struct reader reader_within(const struct reader *parent, struct native *native, enum kind format,
                            struct bytes part);

static inline enum answer answer_of(bool yes)
{
    return yes ? ANSWER_YES : ANSWER_NO;
}

/* Orders views of one buffer by where they start, then by size. */
int native_compare_places(const void *left, const void *right);

/* The formats. Each fills what it can of `reader->native`. */
void elf_read(struct reader *reader);
void pe_read(struct reader *reader);
void macho_read(struct reader *reader);
void wasm_read(struct reader *reader);
void ar_read(struct reader *reader);
/* True if `data` starts with a DOS header that leads to a PE signature. */
bool pe_starts(struct bytes data);
/* An object or import stub in a Windows library. False if the data is neither. */
bool coff_read(struct reader *reader);
/* The slices of a universal Mach-O file, in the file's order. False if it is a thin one. */
bool universal_read(struct reader *reader, native_names *slices);

/* Headers and tables only, by `reader->native->format`. */
void native_read_tables(struct reader *reader);
/* What follows them: the sweep, and what is concluded from both. */
void native_read_contents(struct reader *reader, const struct native_listener *listener);
