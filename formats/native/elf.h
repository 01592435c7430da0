/* Shared by the two halves of the ELF reader. Constants come from the C library's <elf.h>. */
#pragma once

#include "formats/native/reader.h"

#include <elf.h>

struct elf {
    struct reader *reader;
    unsigned word; /* bytes in an address */
    unsigned type, machine;

    /* From the program headers. */
    struct bytes dynamic;
    bool relro, stack_marked, stack_executable;
    uint32_t features; /* GNU_PROPERTY_*_FEATURE_1_AND */

    /* From the section headers, which a loader ignores and a file may lack. */
    struct bytes dynamic_symbols;
    bool hollow; /* .text has no bytes */
    uint64_t text_address;

    /* From the dynamic section. */
    bool bind_now, marked_pie, debug_slot;
};

static inline struct cursor elf_cursor(const struct elf *elf, struct bytes data, uint64_t offset)
{
    return cursor_at(data, offset, elf->reader->native->big_endian);
}

void elf_read_dynamic(struct elf *elf);
/* Sorts global symbols into imports and exports. */
void elf_read_symbols(struct elf *elf, struct bytes symbols, struct bytes strings);
