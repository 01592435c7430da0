/* What a member is, judged by its content. */
#pragma once

#include "formats/base/bytes.h"

enum kind {
    KIND_EMPTY,
    KIND_TEXT,
    KIND_SCRIPT, /* text that starts with "#!" */
    KIND_DATA,
    KIND_IMAGE,
    KIND_CLASS,
    /* native code */
    KIND_ELF,
    KIND_PE,
    KIND_MACHO,
    KIND_WASM,
    KIND_AR,
    /* archives and compressed files */
    KIND_TAR,
    KIND_ZIP,
    KIND_7Z,
    KIND_DEB,
    KIND_RPM,
    KIND_GZIP,
    KIND_XZ,
    KIND_BZIP2,
    KIND_ZSTD,
    /* archives that assay cannot open, such as MSI, CAB and RAR */
    KIND_OPAQUE,
};

enum { KIND_HEAD_SIZE = 8192 };

/* `head` is the whole member, or at least its first KIND_HEAD_SIZE bytes. */
enum kind kind_of(struct bytes head);
/* As in the report: "elf", "text", ... */
const char *kind_name(enum kind kind);

static inline bool kind_is_text(enum kind kind)
{
    return kind == KIND_TEXT || kind == KIND_SCRIPT;
}

static inline bool kind_is_native(enum kind kind)
{
    return kind >= KIND_ELF && kind <= KIND_AR;
}

static inline bool kind_is_archive(enum kind kind)
{
    return kind >= KIND_TAR && kind <= KIND_ZSTD;
}
