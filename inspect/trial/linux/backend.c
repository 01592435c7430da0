#include "inspect/trial/linux/backend.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/trial/linux/proc.h"

#include <unistd.h>

enum { ANCESTORS_MOST = 32, MOUNTS_MOST = 512, ARGUMENT_BYTES_MOST = 65536, TEXT_MOST = 4096 };

static const struct {
    const char *name;
    const char *installed;
    const char *mark; /* a message that only this program holds, in any version */
} backends[] = {
    {"bubblewrap", "/usr/bin/bwrap", "Unexpected capabilities but not setuid, old file caps"},
    {"firejail", "/usr/bin/firejail"},
    {"lxc", "/usr/bin/lxc-start"},
    {"minijail", "/usr/bin/minijail0"},
    {"nsjail", "/usr/bin/nsjail"},
};

static json_t *namespaces_of(struct arena *arena, pid_t probe)
{
    static const char *const names[] = {"cgroup", "ipc",  "mnt",  "net",
                                        "pid",    "time", "user", "uts"};
    json_t *differing = json_array();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (proc_links_differ(arena, probe, getpid(), arena_printf(arena, "ns/%s", names[i])))
            json_array_append_new(differing, json_string(names[i]));
    return differing;
}

static void add_restrictions(struct arena *arena, json_t *observed, pid_t probe)
{
    struct bytes theirs = proc_read(arena, probe, "status");
    struct bytes ours = proc_read(arena, getpid(), "status");
    /* A container around the whole trial may have its own filter. */
    bool filtered =
        !bytes_equal(proc_field(theirs, "Seccomp"), proc_field(ours, "Seccomp")) ||
        !bytes_equal(proc_field(theirs, "Seccomp_filters"), proc_field(ours, "Seccomp_filters"));
    json_object_set_new(observed, "seccomp", json_boolean(theirs.size && ours.size && filtered));
    json_object_set_new(observed, "no_new_privs",
                        json_boolean(bytes_is(proc_field(theirs, "NoNewPrivs"), "1")));
    json_object_set_new(observed, "capabilities",
                        json_pack("{soso}", "effective", doc_string(proc_field(theirs, "CapEff")),
                                  "bounding", doc_string(proc_field(theirs, "CapBnd"))));

    json_t *inherited = doc_array(observed, "inherited");
    if (bytes_is(proc_field(ours, "NoNewPrivs"), "1"))
        json_array_append_new(inherited, json_string("no_new_privs"));
    /* A new user namespace starts with every capability again. */
    if (!doc_has_text(doc_at(observed, "namespaces"), "user"))
        json_array_append_new(inherited, json_string("capabilities"));

    struct bytes rest = proc_read(arena, probe, "uid_map");
    for (struct bytes line; bytes_line(&rest, &line);)
        json_array_append_new(doc_array(observed, "uid_map"), doc_string(bytes_trim(line)));
}

static struct bytes word_at(struct bytes line, size_t index)
{
    struct bytes word = {0};
    for (size_t i = 0; i <= index; i++)
        if (!bytes_split(&line, ' ', &word))
            return BYTES("");
    return bytes_first(word, TEXT_MOST);
}

static void add_mounts(struct arena *arena, json_t *observed, pid_t probe)
{
    json_t *mounts = doc_array(observed, "mounts");
    struct bytes rest = proc_read(arena, probe, "mounts");
    for (struct bytes line; json_array_size(mounts) < MOUNTS_MOST && bytes_line(&rest, &line);)
        json_array_append_new(mounts, json_pack("{sososb}", "path", doc_string(word_at(line, 1)),
                                                "type", doc_string(word_at(line, 2)), "writable",
                                                bytes_starts(word_at(line, 3), BYTES("rw"))));
    if (rest.size)
        json_object_set_new(observed, "truncated", json_true());
}

static json_t *arguments_of(struct arena *arena, json_t *observed, pid_t pid)
{
    json_t *arguments = json_array();
    struct bytes all = proc_read(arena, pid, "cmdline");
    struct bytes rest = bytes_first(all, ARGUMENT_BYTES_MOST);
    if (rest.size < all.size)
        json_object_set_new(observed, "truncated", json_true());
    for (struct bytes word; bytes_split(&rest, 0, &word);)
        json_array_append_new(arguments, doc_string(word));
    return arguments;
}

static void name_backend(struct arena *arena, json_t *observed, struct bytes program,
                         json_t *arguments)
{
    json_object_set_new(observed, "arguments", json_deep_copy(arguments));
    for (size_t i = 0; program.size && i < COUNT_OF(backends); i++) {
        bool same = bytes_equal(program, proc_map(arena, backends[i].installed));
        if (same || (backends[i].mark && bytes_contains(program, bytes_str(backends[i].mark)))) {
            doc_set_text(observed, "backend", backends[i].name);
            doc_set_text(observed, "basis", same ? "digest" : "content");
            return;
        }
    }
}

static pid_t parent_of(struct arena *arena, pid_t pid)
{
    uint64_t parent = 0;
    bytes_to_number(proc_field(proc_read(arena, pid, "status"), "PPid"), 10, &parent);
    return (pid_t)parent;
}

/* The backend is the nearest ancestor that still stands in the enclosure's own mount namespace. */
static void add_ancestry(struct arena *arena, json_t *observed, pid_t pid)
{
    json_t *ancestry = doc_array(observed, "ancestry");
    struct bytes ours = proc_link(arena, getpid(), "ns/mnt");
    bool inside = doc_has_text(doc_at(observed, "namespaces"), "mnt");
    for (; pid > 1 && json_array_size(ancestry) < ANCESTORS_MOST; pid = parent_of(arena, pid)) {
        struct bytes program = proc_map(arena, proc_path(arena, pid, "exe"));
        json_t *arguments = arguments_of(arena, observed, pid);
        if (inside && bytes_equal(proc_link(arena, pid, "ns/mnt"), ours)) {
            name_backend(arena, observed, program, arguments);
            inside = false;
        }
        json_array_append_new(
            ancestry, json_pack("{sososo}", "program", doc_string(proc_link(arena, pid, "exe")),
                                "sha256", proc_digest(program), "arguments", arguments));
    }
    if (pid > 1)
        json_object_set_new(observed, "truncated", json_true());
}

json_t *backend_glance(pid_t probe)
{
    struct arena arena = {0};
    json_t *observed = json_pack("{so}", "namespaces", namespaces_of(&arena, probe));
    add_restrictions(&arena, observed, probe);
    arena_free(&arena);
    return observed;
}

json_t *backend_observe(pid_t probe)
{
    json_t *observed = json_pack("{sssns[]}", "backend", "unknown", "basis", "namespaces");
    if (!probe)
        return observed;
    struct arena arena = {0};
    json_object_update_new(observed, backend_glance(probe));
    add_mounts(&arena, observed, probe);
    add_ancestry(&arena, observed, probe);
    if (!json_array_size(doc_at(observed, "namespaces")) &&
        !json_is_true(doc_at(observed, "seccomp")))
        doc_set_text(observed, "backend", "none");
    arena_free(&arena);
    return observed;
}
