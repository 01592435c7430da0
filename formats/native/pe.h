/* Shared by the parts of the PE and COFF readers. */
#pragma once

#include "formats/native/reader.h"

enum pe_directory {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_RESOURCES = 2,
    PE_CERTIFICATES = 4,
    PE_DEBUG = 6,
    PE_LOAD_CONFIG = 10,
    PE_DELAY_IMPORTS = 13,
    PE_CLR = 14,
    PE_DIRECTORIES = 16
};

struct pe {
    struct reader *reader;
    unsigned word; /* bytes in an address */
    uint64_t image_base;
    uint16_t machine, characteristics, dll_characteristics, subsystem;
    bool shadow_stack;
    struct {
        uint32_t address, size;
    } directories[PE_DIRECTORIES];
};

/* From the directory's start to the end of its section; empty if the file has none. */
struct bytes pe_directory(struct pe *pe, enum pe_directory which, const char *what);
/* NULL for a machine that is not known. */
const char *pe_machine_name(uint16_t machine);

void pe_read_symbols(struct pe *pe);
void pe_read_version(struct pe *pe);
