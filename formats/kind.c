#include "formats/kind.h"

#include "formats/base/cursor.h"
#include "formats/base/memory.h"

/* The count of slices in a universal Mach-O file stands where a class file has its version. */
enum { OLDEST_CLASS_VERSION = 45, TAR_BLOCK = 512, TEXT_SAMPLE = 1024 };

#define MAGIC(kind, literal)                                                                       \
    {                                                                                              \
        kind,                                                                                      \
        {                                                                                          \
            (const uint8_t *)(literal), sizeof(literal) - 1                                        \
        }                                                                                          \
    }

/* The first match wins. */
static const struct {
    enum kind kind;
    struct bytes magic;
} magics[] = {
    MAGIC(KIND_ELF, "\177ELF"),
    MAGIC(KIND_MACHO, "\xcf\xfa\xed\xfe"),
    MAGIC(KIND_MACHO, "\xce\xfa\xed\xfe"),
    MAGIC(KIND_MACHO, "\xfe\xed\xfa\xce"),
    MAGIC(KIND_MACHO, "\xfe\xed\xfa\xcf"),
    MAGIC(KIND_MACHO, "\xca\xfe\xba\xbf"),
    MAGIC(KIND_WASM, "\0asm"),
    MAGIC(KIND_DEB, "!<arch>\ndebian-binary"),
    MAGIC(KIND_AR, "!<arch>\n"),
    MAGIC(KIND_ZIP, "PK\3\4"),
    MAGIC(KIND_ZIP, "PK\5\6"),
    MAGIC(KIND_ZIP, "JM\1\0PK\3\4"), /* a Java module */
    MAGIC(KIND_7Z, "7z\xbc\xaf\x27\x1c"),
    MAGIC(KIND_RPM, "\xed\xab\xee\xdb"),
    MAGIC(KIND_GZIP, "\x1f\x8b\x08"),
    MAGIC(KIND_XZ, "\3757zXZ\0"),
    MAGIC(KIND_ZSTD, "\x28\xb5\x2f\xfd"),
    MAGIC(KIND_OPAQUE, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    MAGIC(KIND_OPAQUE, "MSCF\0\0\0\0"),
    MAGIC(KIND_OPAQUE, "Rar!\x1a\x07"),
    MAGIC(KIND_OPAQUE, "xar!\0"),
    MAGIC(KIND_OPAQUE, "\x04\x22\x4d\x18"),
    MAGIC(KIND_OPAQUE, "LZIP\1"),
    MAGIC(KIND_IMAGE, "\x89PNG"),
    MAGIC(KIND_IMAGE, "\xff\xd8\xff"),
    MAGIC(KIND_IMAGE, "GIF87a"),
    MAGIC(KIND_IMAGE, "GIF89a"),
};

static const char *const names[] = {
    [KIND_EMPTY] = "empty", [KIND_TEXT] = "text",   [KIND_SCRIPT] = "script",
    [KIND_DATA] = "data",   [KIND_IMAGE] = "image", [KIND_CLASS] = "class",
    [KIND_ELF] = "elf",     [KIND_PE] = "pe",       [KIND_MACHO] = "macho",
    [KIND_WASM] = "wasm",   [KIND_AR] = "ar",       [KIND_TAR] = "tar",
    [KIND_ZIP] = "zip",     [KIND_7Z] = "7z",       [KIND_DEB] = "deb",
    [KIND_RPM] = "rpm",     [KIND_GZIP] = "gzip",   [KIND_XZ] = "xz",
    [KIND_BZIP2] = "bzip2", [KIND_ZSTD] = "zstd",   [KIND_OPAQUE] = "other-archive",
};

const char *kind_name(enum kind kind)
{
    return names[kind];
}

static bool is_pe(struct bytes head)
{
    struct cursor cursor = cursor_at(head, 0x3c, false);
    uint32_t header = cursor_u32(&cursor);
    return bytes_starts(head, BYTES("MZ")) && !cursor.failed &&
           bytes_starts(bytes_from(head, header), BYTES("PE\0\0"));
}

static bool is_bzip2(struct bytes head)
{
    return bytes_starts(head, BYTES("BZh")) &&
           (bytes_starts(bytes_from(head, 4), BYTES("1AY&SY")) ||
            bytes_starts(bytes_from(head, 4), BYTES("\x17\x72\x45\x38\x50\x90")));
}

static bool has_tar_checksum(struct bytes head)
{
    struct bytes field;
    uint64_t claimed;
    if (head.size < TAR_BLOCK || !bytes_slice(head, 148, 8, &field) ||
        !bytes_to_number(bytes_trim(bytes_until(field, 0)), 8, &claimed))
        return false;
    uint64_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += i >= 148 && i < 156 ? ' ' : head.data[i];
    return sum == claimed;
}

static bool is_text(struct bytes head)
{
    if (bytes_starts(head, BYTES("\xff\xfe")) || bytes_starts(head, BYTES("\xfe\xff")))
        return true;
    struct bytes sample = bytes_first(head, TEXT_SAMPLE);
    unsigned controls = 0;
    for (size_t i = 0; i < sample.size; i++)
        controls += (unsigned)(sample.data[i] < '\b') | ((uint8_t)(sample.data[i] - 0x0e) < 0x0d);
    return controls * 32 <= sample.size &&
           !bytes_contains(bytes_first(head, KIND_HEAD_SIZE), BYTES("\0"));
}

/* KIND_DATA if there is none. */
static enum kind kind_by_magic(struct bytes head)
{
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (head.data[0] == magics[i].magic.data[0] && bytes_starts(head, magics[i].magic))
            return magics[i].kind;
    if (bytes_starts(head, BYTES("\xca\xfe\xba\xbe"))) {
        struct cursor cursor = cursor_at(head, 4, true);
        return cursor_u32(&cursor) < OLDEST_CLASS_VERSION ? KIND_MACHO : KIND_CLASS;
    }
    return is_pe(head) ? KIND_PE : is_bzip2(head) ? KIND_BZIP2 : KIND_DATA;
}

enum kind kind_of(struct bytes head)
{
    if (!head.size)
        return KIND_EMPTY;
    /*
     * A tar starts with a file's name, which can spell any magic. What a loader or a decompressor
     * would accept comes first all the same: a tar header behind its magic must not disguise it.
     */
    enum kind by_magic = kind_by_magic(head);
    if (kind_is_native(by_magic) || kind_is_archive(by_magic))
        return by_magic;
    if (bytes_starts(bytes_from(head, 257), BYTES("ustar")) && has_tar_checksum(head))
        return KIND_TAR;
    if (by_magic != KIND_DATA)
        return by_magic;
    if (is_text(head))
        return bytes_starts(head, BYTES("#!")) ? KIND_SCRIPT : KIND_TEXT;
    /* An old header has no mark, and a damaged one no right checksum. */
    bool marked = bytes_starts(bytes_from(head, 257), BYTES("ustar\00000"));
    return marked || has_tar_checksum(head) ? KIND_TAR : KIND_DATA;
}
