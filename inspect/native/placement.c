/* Is each binary for the platform that its folder and package.json say? */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/native/natives.h"

#include <ctype.h>

/* The report's name, and the words for it in folders and in package.json. */
struct alias {
    const char *name, *words;
};

static const struct alias systems[] = {
    {"linux", "linux manylinux manylinux1 manylinux2010 manylinux2014 musllinux linuxmusl alpine"},
    {"macos", "darwin macos macosx osx mac"},
    {"windows", "windows win win32 win64 win10 mingw mingw32 mingw64"},
    {"android", "android androideabi"},
    {"ios", "ios iphoneos"},
    {"freebsd", "freebsd"},
    {"openbsd", "openbsd"},
    {"netbsd", "netbsd"},
    {"solaris", "sunos solaris"},
    {0},
};

static const struct alias processors[] = {
    {"x86_64", "x64 x86_64 x86-64 amd64"},
    {"x86", "x86 ia32 i386 i486 i586 i686"},
    {"aarch64", "arm64 aarch64 arm64e"},
    {"arm", "arm armhf armel armv6 armv7 armv6l armv7l armv7a armeabi"},
    {"riscv64", "riscv64 riscv64d riscv64gc"},
    {"ppc64", "ppc64 ppc64le ppc64el powerpc64 powerpc64le"},
    {"s390x", "s390x"},
    {"loongarch64", "loong64 loongarch64"},
    {"mips64", "mips64 mips64el mips64le"},
    {0},
};

static const struct alias libcs[] = {
    {"musl", "musl musleabihf musllinux linuxmusl alpine"},
    {"glibc", "glibc manylinux manylinux1 manylinux2010 manylinux2014"},
    {0},
};

static const struct aspect {
    const char *key, *field; /* in a native, and in package.json */
    const struct alias *aliases;
} aspects[] = {{"os", "os", systems}, {"arch", "cpu", processors}, {"libc", "libc", libcs}};

/* The longest word that `text` starts with, so that x86_64 is not read as x86. */
static const struct alias *leading_word(const struct alias *aliases, struct bytes text,
                                        size_t *size)
{
    const struct alias *found = NULL;
    *size = 0;
    for (const struct alias *alias = aliases; alias->name; alias++) {
        struct bytes words = bytes_str(alias->words);
        for (struct bytes word; bytes_split(&words, ' ', &word);) {
            if (word.size > *size && word.size <= text.size &&
                !strncasecmp((const char *)word.data, (const char *)text.data, word.size) &&
                (word.size == text.size || !isalnum(text.data[word.size]))) {
                found = alias;
                *size = word.size;
            }
        }
    }
    return found;
}

/* Sets of names are bits, by their place in the table. */
static unsigned named_in(const struct alias *aliases, struct bytes text)
{
    unsigned named = 0;
    for (size_t at = 0, size; at < text.size; at++) {
        if (at && isalnum(text.data[at - 1]))
            continue;
        const struct alias *alias = leading_word(aliases, bytes_from(text, at), &size);
        named |= alias ? 1U << (alias - aliases) : 0;
        at += size;
    }
    return named;
}

/* 0 for what no folder is named after, such as WebAssembly or portable .NET code. */
static unsigned bit_of(const struct alias *aliases, const char *name)
{
    for (const struct alias *alias = aliases; name && alias->name; alias++)
        if (strcmp(alias->name, name) == 0)
            return 1U << (alias - aliases);
    return 0;
}

struct declared {
    unsigned allowed, refused;
    bool restricts; /* it lists what is allowed */
};

static struct declared declared_for(const struct scan *scan, const struct aspect *aspect)
{
    struct declared declared = {0};
    const json_t *list = json_object_get(scan->manifest, aspect->field);
    for (size_t i = 0; i < (json_is_string(list) ? 1 : json_array_size(list)); i++) {
        struct bytes word = doc_bytes(json_is_string(list) ? list : json_array_get(list, i));
        if (bytes_consume(&word, BYTES("!"))) {
            declared.refused |= named_in(aspect->aliases, word);
        } else if (!bytes_is(word, "any")) {
            declared.allowed |= named_in(aspect->aliases, word);
            declared.restricts = true;
        }
    }
    return declared;
}

static bool allows(struct declared declared, unsigned real)
{
    return real & ~declared.refused & (declared.restricts ? declared.allowed : ~0U);
}

static const struct aspect *aspect_for(const char *field)
{
    const struct aspect *aspect = aspects;
    while (strcmp(aspect->field, field) != 0)
        aspect++;
    return aspect;
}

bool natives_manifest_allows(const struct scan *scan, const char *field, const char *name)
{
    const struct aspect *aspect = aspect_for(field);
    return allows(declared_for(scan, aspect), bit_of(aspect->aliases, name));
}

bool natives_manifest_names(const struct scan *scan, const char *field, const char *name)
{
    const struct aspect *aspect = aspect_for(field);
    return declared_for(scan, aspect).allowed & bit_of(aspect->aliases, name);
}

/*
 * The part of the path nearest to the file that names any of these. A file's own name counts only
 * for an addon: a tool such as aarch64-linux-gcc is named after what it makes.
 */
static unsigned claimed_by(const struct alias *aliases, struct bytes path, struct bytes *part)
{
    bool counts = bytes_ends(path, BYTES(".node"));
    for (; path.size; counts = true) {
        *part = bytes_after_last(path, '/');
        unsigned named = counts ? named_in(aliases, *part) : 0;
        if (named)
            return named;
        path.size -= part->size + (part->size < path.size);
    }
    return 0;
}

/* Many ELF files for other systems do not say so, and are reported as Linux for want of better. */
static unsigned real_set(const struct aspect *aspect, const json_t *native)
{
    unsigned real = bit_of(aspect->aliases, doc_text(native, aspect->key));
    if (aspect->aliases == systems && doc_text_is(native, "os", "linux") &&
        !doc_text(native, "libc"))
        return ~(bit_of(systems, "macos") | bit_of(systems, "ios") | bit_of(systems, "windows"));
    /* Portable .NET code runs on every system. */
    return doc_text_is(native, "arch", "any") ? 0 : real;
}

static void report_claim(struct scan *scan, const json_t *native, const char *claim)
{
    const char *libc = doc_text(native, "libc");
    report_finding(scan->report, &native_rules[NATIVE_RULE_WRONG_PLATFORM],
                   doc_text(native, "path"), "built for %s %s%s%s, which contradicts %s",
                   doc_text(native, "os"), doc_text(native, "arch"), libc ? " with " : "",
                   libc ? libc : "", claim);
}

/* One slice that fits is enough. */
static void judge_file(struct scan *scan, const json_t *natives, size_t first, size_t end,
                       const struct declared *declared)
{
    const json_t *native = json_array_get(natives, first);
    struct bytes path = doc_bytes(doc_at(native, "path"));
    /* package.json does not speak for its bundled dependencies or the archives that it holds. */
    bool own = !bytes_contains(path, BYTES("node_modules/")) && !bytes_contains(path, BYTES("!/"));
    for (size_t i = 0; i < COUNT_OF(aspects); i++) {
        unsigned real = 0;
        for (size_t slice = first; slice < end; slice++)
            real |= real_set(&aspects[i], json_array_get(natives, slice));
        struct bytes part = {0};
        unsigned claimed = real ? claimed_by(aspects[i].aliases, path, &part) : 0;
        if (claimed && !(claimed & real)) {
            report_claim(scan, native,
                         arena_printf(&scan->arena, "'%.*s' in its path", BYTES_ARG(part)));
            return;
        }
        if (real && own && !allows(declared[i], real)) {
            report_claim(scan, native,
                         arena_printf(&scan->arena, "\"%s\" in package.json", aspects[i].field));
            return;
        }
    }
}

void natives_judge_platforms(struct scan *scan, const json_t *natives)
{
    struct declared declared[COUNT_OF(aspects)];
    for (size_t i = 0; i < COUNT_OF(aspects); i++)
        declared[i] = declared_for(scan, &aspects[i]);
    for (size_t first = 0, end = 0; first < json_array_size(natives); first = end) {
        const char *path = doc_text(json_array_get(natives, first), "path");
        do
            end++;
        while (doc_text_is(json_array_get(natives, end), "path", path));
        judge_file(scan, natives, first, end, declared);
    }
}
