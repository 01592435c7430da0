/* Each binary is read, checked and described in its visit; `finish` only compares and lists. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/base/text.h"
#include "inspect/mechanisms/evidence.h"
#include "inspect/native/natives.h"
#include "inspect/scan/analyses.h"
#include "inspect/system/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A member's facts are an array of its slices, or this. */
#define UNREAD json_null()

/* Debian and Alpine, Fedora, SUSE, and others. SSL_CERT_FILE replaces them all. */
static const char *const system_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
};

static void release_trust(void *trust)
{
    trust_free(trust);
}

static void release_mapping(void *mapping)
{
    const struct bytes *content = mapping;
    munmap((void *)content->data, content->size);
}

/* Mapped rather than read: most targets have no signature, and never touch it. */
static bool add_bundle(struct arena *arena, struct trust *trust, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (start == MAP_FAILED)
        return false;
    struct bytes *content = ARENA_NEW(arena, struct bytes);
    *content = bytes_of(start, size);
    arena_defer(arena, release_mapping, content);
    trust_add_roots(trust, *content);
    return true;
}

static void add_system_roots(struct arena *arena, struct trust *trust)
{
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen) {
        add_bundle(arena, trust, chosen);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(system_bundles); i++)
        if (add_bundle(arena, trust, system_bundles[i]))
            return;
}

static bool prepare(const struct preparation *preparation, const void **prepared,
                    struct error *error)
{
    struct trust *trust = trust_new(time(NULL));
    arena_defer(preparation->arena, release_trust, trust);
    *prepared = trust;
    add_system_roots(preparation->arena, trust);

    const char *path = preparation->options->trust;
    struct bytes roots;
    if (!path)
        return true;
    if (!file_read(preparation->arena, path, &roots, error))
        return error_prefix(error, "--trust");
    if (!bytes_starts(roots, BYTES("\x30\x82")))
        roots = text_decode(preparation->arena, roots);
    trust_add_roots(trust, roots);
    return trust_check_roots(roots, error) || error_prefix(error, "--trust %s", path);
}

static void pass_text(void *visit, struct bytes text, uint64_t offset)
{
    evidence_binary_string(visit, text, offset);
}

static void pass_imports(struct visit *visit, const native_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        evidence_import(visit, names->items[i]);
}

/* The store locks what it changes, so the request can share it as if it were constant. */
static struct trust *trust_of(const struct visit *visit, struct arena *scratch)
{
    struct trust *trust = (struct trust *)visit->scan->request->prepared[ANALYSIS_NATIVES];
    if (!trust) {
        trust = trust_new(time(NULL));
        arena_defer(scratch, release_trust, trust);
    }
    return trust;
}

static void visit_member(struct visit *visit)
{
    if (visit->member->kind == KIND_DATA && native_is_xcoff(visit->data))
        visit->member->facts[ANALYSIS_NATIVES] = UNREAD;
    if (!kind_is_native(visit->member->kind))
        return;
    struct arena scratch = {0};
    struct trust *trust = trust_of(visit, &scratch);
    struct native_listener listener = {pass_text, visit};
    native_list natives = native_read(&scratch, visit->data, visit->member->kind, &listener);
    json_t *described = doc_adopt(visit->arena, json_array());
    for (size_t i = 0; i < natives.count; i++) {
        const struct native *native = &natives.items[i];
        pass_imports(visit, &native->libraries);
        pass_imports(visit, &native->imports);
        json_array_append_new(described, natives_describe(&scratch, trust, native));
    }
    visit->member->facts[ANALYSIS_NATIVES] = described;
    arena_free(&scratch);
}

/* Copies of a file share their facts, so each gets an item, and a `vouched_by`, of its own. */
static json_t *item_for(const struct member *member, json_t *described)
{
    json_t *item = json_object();
    doc_set_text(item, "path", member->path);
    doc_set_integer(item, "size", member->size);
    json_object_set_new(item, "sha256", digest_to_json(&member->sha256));
    json_object_update(item, described);
    json_t *vouchers = doc_array(item, "vouched_by");
    if (doc_text_is(item, "signature.digest", "match") &&
        doc_text_is(item, "signature.signature", "valid"))
        json_array_append_new(vouchers, json_string("signature"));
    return item;
}

static void finish(struct scan *scan)
{
    json_t *natives = doc_array(scan->report, "natives");
    json_t *unread = json_array();
    for (size_t i = 0; i < scan->noted[ANALYSIS_NATIVES].count; i++) {
        const struct member *member = scan->noted[ANALYSIS_NATIVES].items[i];
        if (member->facts[ANALYSIS_NATIVES] == UNREAD)
            json_array_append_new(unread, doc_string(bytes_str(member->path)));
        const json_t *slices =
            kind_is_native(member->kind) ? scan_facts(scan, member, ANALYSIS_NATIVES) : NULL;
        for (size_t j = 0; j < json_array_size(slices); j++)
            json_array_append_new(natives, item_for(member, json_array_get(slices, j)));
    }
    json_object_set_new(scan->report, "platforms", natives_platform_table(scan, natives));
    natives_report_unread(scan, unread);
    natives_judge(scan, natives);
    natives_judge_platforms(scan, natives);
}

/* A PE file's own header may lie beyond the head. */
static bool ignores_text(const struct visit *head)
{
    return !bytes_starts(head->data, BYTES("MZ"));
}

const struct analysis_steps natives_analysis = {prepare, visit_member, finish, ignores_text};
