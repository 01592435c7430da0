/* What follows from a binary's symbols once its language is known. */
#include "formats/base/memory.h"
#include "formats/native/contents.h"

static const char *const canary_symbols[] = {
    "__stack_chk_fail",
    "__stack_chk_guard",
    "__stack_smash_handler",
};

/* Calls that _FORTIFY_SOURCE can replace. A binary with none of them shows nothing either way. */
static const char *const fortifiable[] = {
    "fgets",  "fprintf", "fread",   "getcwd",   "memcpy",    "memmove",  "memset",
    "printf", "read",    "recv",    "realpath", "snprintf",  "sprintf",  "strcat",
    "strcpy", "strncat", "strncpy", "vfprintf", "vsnprintf", "vsprintf",
};

/* How Node.js finds an addon's entry, and how older addons announce themselves. */
static const char *const addon_exports[] = {
    "napi_register_module_v",
    "node_register_module_v",
    "napi_register_wasm_v",
};
static const char *const addon_imports[] = {"napi_module_register", "node_module_register"};

static struct bytes c_name(const struct native *native, struct bytes symbol)
{
    if (native->format == KIND_MACHO)
        bytes_consume(&symbol, BYTES("_"));
    return symbol;
}

static bool has_any(const struct reader *reader, const native_names *sorted,
                    const char *const *names, size_t count, bool as_prefix)
{
    for (size_t i = 0; i < count; i++) {
        struct bytes wanted = bytes_str(reader->native->format == KIND_MACHO
                                            ? arena_printf(reader->arena, "_%s", names[i])
                                            : names[i]);
        struct bytes found = names_from(sorted, wanted);
        if (as_prefix ? bytes_starts(found, wanted) : bytes_equal(found, wanted))
            return true;
    }
    return false;
}

static bool imports_checked_call(const struct native *native)
{
    for (size_t i = 0; i < native->imports.count; i++) {
        struct bytes name = c_name(native, native->imports.items[i]);
        if (bytes_starts(name, BYTES("__")) && bytes_ends(name, BYTES("_chk")))
            return true;
    }
    return false;
}

/* Both defences belong to C, and show only as imports, which a static program does not have. */
static enum answer judge_c_defence(const struct native *native, bool seen, bool would_show)
{
    if (seen)
        return ANSWER_YES;
    if (native->go || native->rust)
        return ANSWER_NOT_APPLICABLE;
    return would_show && !native->is_static && !native->error ? ANSWER_NO : ANSWER_UNKNOWN;
}

static void judge_c_defences(struct reader *reader)
{
    const struct native *native = reader->native;
    const native_names *imports = &native->imports;
    bool canary = has_any(reader, imports, canary_symbols, COUNT_OF(canary_symbols), false);
    /* OpenBSD guards return addresses by other means, which need no import. */
    bool would_import = imports->count && !bytes_is(bytes_str(native->os), "openbsd");
    reader_protect(reader, "canary", judge_c_defence(native, canary, would_import));

    /* Other C libraries fortify inline, if at all. */
    bool has_checked_calls = native->format == KIND_MACHO ||
                             bytes_is(bytes_str(native->libc), "glibc") ||
                             bytes_is(bytes_str(native->libc), "bionic");
    bool would_show =
        has_checked_calls && has_any(reader, imports, fortifiable, COUNT_OF(fortifiable), false);
    reader_protect(reader, "fortify",
                   judge_c_defence(native, imports_checked_call(native), would_show));
}

/* Go's compiler offers none of these, and its runtime checks bounds and stacks itself. */
static void excuse_go(struct native *native)
{
    static const char *const absent[] = {"canary", "cfg", "cet", "bti", "pac", "safeseh"};
    for (size_t i = 0; i < native->hardening.count; i++) {
        struct native_protection *protection = &native->hardening.items[i];
        bool excused = native->is_static && strcmp(protection->name, "relro") == 0;
        for (size_t j = 0; j < COUNT_OF(absent); j++)
            excused |= strcmp(protection->name, absent[j]) == 0;
        if (excused && protection->answer != ANSWER_YES)
            protection->answer = ANSWER_NOT_APPLICABLE;
    }
}

/* Where the compiler left no version, the paths in its standard library name its commit. */
static void name_rust_compiler(struct reader *reader)
{
    struct native *native = reader->native;
    for (size_t i = 0; i < native->toolchain.count; i++) {
        if (bytes_starts(native->toolchain.items[i], BYTES("rustc"))) {
            native->rust = true;
            return;
        }
    }
    if (native->rust_commit.size)
        reader_add_tool(reader, "rustc (%.*s)", BYTES_ARG(native->rust_commit));
}

void traits_conclude(struct reader *reader)
{
    struct native *native = reader->native;
    name_rust_compiler(reader);
    native->node_addon =
        (native->kind == NATIVE_LIBRARY || native->kind == NATIVE_MODULE) &&
        (has_any(reader, &native->exports, addon_exports, COUNT_OF(addon_exports), true) ||
         has_any(reader, &native->imports, addon_imports, COUNT_OF(addon_imports), false));
    if (native->hardening.count && native->format != KIND_PE)
        judge_c_defences(reader);
    if (native->go)
        excuse_go(native);
}
