/* Findings on binaries. What is wrong is told for each file; what is common, once for all. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/native/natives.h"

/* A finding that stands for every binary for which `applies` holds. */
struct survey {
    enum native_rule rule;
    const char *message; /* follows "3 binaries: " */
    bool (*applies)(const json_t *native, const char *argument);
    const char *argument;
};

static const char *const weakening_entitlements[] = {
    "com.apple.security.get-task-allow",
    "com.apple.security.cs.debugger",
    "com.apple.security.cs.disable-library-validation",
    "com.apple.security.cs.disable-executable-page-protection",
    "com.apple.security.cs.allow-dyld-environment-variables",
    "com.apple.security.cs.allow-unsigned-executable-memory",
};

static const char *const shared_folders[] = {
    "/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/Users/Shared",
};

/* Where an installed library belongs; any other absolute path came from the build machine. */
static const char *const system_folders[] = {
    "/usr", "/lib", "/lib32", "/lib64", "/opt", "/System", "/Library", "/Applications", "/nix",
};

static const char *const anchors[] = {
    "$ORIGIN", "${ORIGIN}", "@loader_path", "@executable_path", "@rpath",
};

static bool is_under(struct bytes path, const char *const *folders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct bytes rest = path;
        if (bytes_consume(&rest, bytes_str(folders[i])) && (!rest.size || rest.data[0] == '/'))
            return true;
    }
    return false;
}

static const char *why_unsafe(struct bytes path)
{
    if (is_under(path, shared_folders, COUNT_OF(shared_folders)))
        return "where any user can write";
    if (!bytes_starts(path, BYTES("/")) && !is_under(path, anchors, COUNT_OF(anchors)))
        return "which depends on the working directory";
    return NULL;
}

static bool is_loadable(const json_t *native)
{
    return doc_text_is(native, "kind", "program") || doc_text_is(native, "kind", "library") ||
           doc_text_is(native, "kind", "driver");
}

static bool lacks(const json_t *native, const char *protection)
{
    return doc_text_is(doc_at(native, "hardening"), protection, "no");
}

static bool has_no_signer(const json_t *native, const char *os)
{
    return is_loadable(native) && !doc_at(native, "error") && doc_text_is(native, "os", os) &&
           doc_text_is(native, "signature.trust", "none");
}

static bool rests_on(const json_t *native, const char *algorithm)
{
    return doc_text_is(native, "signature.signature", "valid") &&
           doc_text_is(native, "signature.algorithm", algorithm);
}

static bool has_build_path(const json_t *native, const char *key)
{
    const json_t *paths = doc_at(native, key);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct bytes path = doc_bytes(json_array_get(paths, i));
        if (bytes_starts(path, BYTES("/")) && !why_unsafe(path) &&
            !is_under(path, system_folders, COUNT_OF(system_folders)))
            return true;
    }
    return false;
}

static const struct survey surveys[] = {
    {NATIVE_RULE_UNSIGNED, "no Authenticode signature", has_no_signer, "windows"},
    {NATIVE_RULE_UNSIGNED, "no macOS signature, or only an ad hoc one", has_no_signer, "macos"},
    {NATIVE_RULE_SIGNATURE_WEAK, "signed only with SHA-1", rests_on, "sha1"},
    {NATIVE_RULE_BUILD_PATH, "a search path of the build machine", has_build_path, "search_paths"},
    {NATIVE_RULE_HARDENING, "executable stack or data (no NX)", lacks, "nx"},
    {NATIVE_RULE_HARDENING, "a fixed load address (no PIE)", lacks, "pie"},
    {NATIVE_RULE_HARDENING, "a fixed load address (no ASLR)", lacks, "aslr"},
    {NATIVE_RULE_HARDENING, "writable relocations (no RELRO)", lacks, "relro"},
    {NATIVE_RULE_HARDENING, "no Control Flow Guard (CFG)", lacks, "cfg"},
};

/* One finding for all of `paths`, if there are any. Takes the array. */
static void find_once(struct scan *scan, enum native_rule which, json_t *paths, const char *message)
{
    doc_sort_unique(paths);
    size_t count = json_array_size(paths);
    const char *first = json_string_value(json_array_get(paths, 0));
    const struct rule *rule = &native_rules[which];
    if (count == 1)
        report_finding(scan->report, rule, first, "%s", message);
    else if (count)
        json_object_set(report_finding(scan->report, rule, first, "%s, here and in %zu more",
                                       message, count - 1),
                        "paths", paths);
    json_decref(paths);
}

static void run_survey(struct scan *scan, const json_t *natives, const struct survey *survey)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < json_array_size(natives); i++)
        if (survey->applies(json_array_get(natives, i), survey->argument))
            json_array_append(paths, doc_at(json_array_get(natives, i), "path"));
    find_once(scan, survey->rule, paths, survey->message);
}

/* Says which slice is meant, where a file has several. */
static json_t *find(struct scan *scan, enum native_rule rule, const json_t *native,
                    const char *message)
{
    bool slice = doc_at(native, "slice");
    return report_finding(scan->report, &native_rules[rule], doc_text(native, "path"), "%s%s%s",
                          slice ? doc_text(native, "arch") : "", slice ? " slice: " : "", message);
}

static void judge_signature(struct scan *scan, const json_t *native)
{
    const char *problem = doc_text(native, "signature.problem");
    if (doc_text_is(native, "signature.digest", "mismatch"))
        find(scan, NATIVE_RULE_DIGEST_MISMATCH, native, problem);
    else if (doc_text_is(native, "signature.signature", "invalid"))
        find(scan, NATIVE_RULE_SIGNATURE_INVALID, native, problem);
    else if (doc_text_is(native, "signature.signature", "unsupported"))
        find(scan, NATIVE_RULE_SIGNATURE_UNSUPPORTED, native, problem);
}

static void judge_uncovered(struct scan *scan, const json_t *native)
{
    long long near_signature = doc_integer(native, "signature.unsigned_bytes");
    long long stray = doc_integer(native, "stray_bytes");
    bool apple = doc_text_is(native, "format", "macho");
    if (near_signature)
        find(scan, apple ? NATIVE_RULE_SIGNATURE_SLACK : NATIVE_RULE_UNSIGNED_DATA, native,
             arena_printf(&scan->arena, "%lld bytes lie beside the signature", near_signature));
    if (stray)
        report_finding(scan->report, &native_rules[NATIVE_RULE_UNSIGNED_DATA],
                       doc_text(native, "path"), "%lld bytes belong to no slice", stray);
}

static void judge_entitlements(struct scan *scan, const json_t *native)
{
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(weakening_entitlements); i++)
        if (doc_has_text(doc_at(native, "entitlements"), weakening_entitlements[i]))
            buffer_printf(&names, "%s%s", names.size ? ", " : "has ", weakening_entitlements[i]);
    if (names.size)
        find(scan, NATIVE_RULE_ENTITLEMENTS, native, buffer_string(&names));
    buffer_free(&names);
}

/* One finding a list is enough to send a reviewer to it. A bare library name is no path. */
static void judge_paths(struct scan *scan, const json_t *native, const char *key, bool libraries)
{
    const json_t *paths = doc_at(native, key);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        struct bytes path = doc_bytes(json_array_get(paths, i));
        const char *reason = why_unsafe(path);
        if (reason && (!libraries || bytes_contains(path, BYTES("/")))) {
            find(scan, NATIVE_RULE_SEARCH_PATH, native,
                 arena_printf(&scan->arena, "%s '%.*s', %s", libraries ? "loads" : "searches",
                              BYTES_ARG(bytes_first(path, 200)), reason));
            return;
        }
    }
}

/* The first at any depth, which the `nesting` limit bounds. */
static const json_t *broken_guest(const json_t *host)
{
    const json_t *all = doc_at(host, "embedded");
    const json_t *broken = NULL;
    for (size_t i = 0; i < json_array_size(all) && !broken; i++) {
        const json_t *guest = json_array_get(all, i);
        broken = doc_text(guest, "signature.problem") ? guest : broken_guest(guest);
    }
    return broken;
}

static void judge_embedded_signatures(struct scan *scan, const json_t *native)
{
    const json_t *guest = broken_guest(native);
    if (!guest)
        return;
    json_t *finding = find(scan, NATIVE_RULE_EMBEDDED_BROKEN, native,
                           arena_printf(&scan->arena, "in an embedded executable, %s",
                                        doc_text(guest, "signature.problem")));
    json_object_set(finding, "offset", doc_at(guest, "offset"));
}

static void judge_embedded(struct scan *scan, const json_t *native)
{
    const json_t *all = doc_at(native, "embedded");
    const json_t *first = json_array_get(all, 0);
    if (!first)
        return;
    size_t more = json_array_size(all) - 1;
    json_t *finding = find(
        scan, NATIVE_RULE_EMBEDDED, native,
        arena_printf(&scan->arena, "holds an executable (%s %s, %lld bytes)%s",
                     doc_text(first, "format"), doc_text(first, "arch"), doc_integer(first, "size"),
                     more ? arena_printf(&scan->arena, ", and %zu more", more) : ""));
    json_object_set(finding, "offset", doc_at(first, "offset"));
}

/* The files that npm's `bin` names have their run bit by now. */
static bool lacks_run_bit(struct scan *scan, const json_t *native)
{
    struct bytes path = doc_bytes(doc_at(native, "path"));
    const struct member *member = scan_member(scan, path);
    bool for_unix = member && (member->kind == KIND_ELF || member->kind == KIND_MACHO);
    /* A lone file's mode tells how it was downloaded, not how it was shipped. */
    bool shipped = for_unix && (scan->container != CONTAINER_FILE || member->depth);
    return shipped && member->mode_known && !(member->mode & 0111) &&
           doc_text_is(native, "kind", "program") && !doc_text_is(native, "os", "none");
}

void natives_report_unread(struct scan *scan, json_t *paths)
{
    if (json_array_size(paths))
        report_not_checked(scan->report, "AIX (XCOFF) binaries were not analysed.");
    find_once(scan, NATIVE_RULE_UNREAD_FORMAT, paths, "an AIX (XCOFF) binary");
}

void natives_judge(struct scan *scan, const json_t *natives)
{
    bool any_trusted = false;
    json_t *not_executable = json_array();
    for (size_t i = 0; i < json_array_size(natives); i++) {
        const json_t *native = json_array_get(natives, i);
        if (doc_text(native, "error"))
            find(scan, NATIVE_RULE_MALFORMED, native, doc_text(native, "error"));
        judge_signature(scan, native);
        judge_uncovered(scan, native);
        judge_entitlements(scan, native);
        judge_embedded(scan, native);
        judge_embedded_signatures(scan, native);
        judge_paths(scan, native, "search_paths", false);
        if (!doc_text_is(native, "format", "wasm"))
            judge_paths(scan, native, "libraries", true);
        if (lacks_run_bit(scan, native))
            json_array_append(not_executable, doc_at(native, "path"));
        any_trusted |= doc_text_is(native, "signature.trust", "trusted");
    }
    find_once(scan, NATIVE_RULE_NOT_EXECUTABLE, not_executable, "a program without a run bit");
    for (size_t i = 0; i < COUNT_OF(surveys); i++)
        run_survey(scan, natives, &surveys[i]);
    if (any_trusted)
        report_not_checked(scan->report, "Whether a code-signing certificate was revoked.");
}
