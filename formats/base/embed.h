/*
 * Builds a source file into the program. EMBED(logo, "reports/logo.svg") defines
 * `struct bytes logo(void)`. Use it only in files named assets.c, which the Makefile rebuilds when
 * an embedded file changes.
 */
#pragma once

#include "formats/base/bytes.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata." #name ",\"a\"\n"                                               \
            ".globl " #name "_start, " #name "_end\n"                                              \
            ".hidden " #name "_start, " #name "_end\n" #name "_start: .incbin \"" path             \
            "\"\n" #name "_end: .byte 0\n.popsection");                                            \
    extern const uint8_t name##_start[], name##_end[];                                             \
    struct bytes name(void)                                                                        \
    {                                                                                              \
        return bytes_of(name##_start, (uintptr_t)name##_end - (uintptr_t)name##_start);            \
    }
