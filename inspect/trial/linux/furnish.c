#include "inspect/trial/linux/furnish.h"

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/system/file.h"
#include "inspect/trial/linux/assets.h"
#include "inspect/trial/linux/bounds.h"
#include "inspect/trial/linux/layout.h"
#include "inspect/trial/linux/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MODE_FILE = 0644, MODE_FOLDER = 0755 };

static const char *const writable[] = {
    "/tmp",         "/dev/shm",    PATH_RUNTIME, PATH_HOME,
    PATH_ELSEWHERE, PATH_READONLY, PATH_WORK,    PATH_REQUEST_FOLDER,
};
static const char *const unpacked[] = {PATH_SDK, PATH_DEPENDENCIES};
static const char *const sealed[] = {PATH_SDK, PATH_DEPENDENCIES, "/dev", "/"};
static const char *const folders[] = {"/etc", PATH_PROBE_FOLDER, PATH_ADAPTER, PATH_DENIED,
                                      PATH_X11};

static const char *const system_files[][2] = {
    {"/etc/passwd", "trial:x:" ENCLOSURE_ID ":" ENCLOSURE_ID "::" PATH_HOME ":/bin/sh\n"},
    {"/etc/group", "trial:x:" ENCLOSURE_ID ":\n"},
    {"/etc/hosts", "127.0.0.1 localhost trial\n::1 localhost\n"},
};

static bool fail(struct error *error, const char *path)
{
    return error_set(error, "cannot set up %s in the enclosure: %s", path, strerror(errno));
}

bool furnish_file(const char *path, struct bytes content, mode_t mode)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, content);
    return close(fd) == 0 && written;
}

/* True if the last folder is new. */
static bool make_folders(struct arena *arena, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_string(arena, bytes_of(path, (size_t)(slash - path))), MODE_FOLDER);
    return mkdir(path, MODE_FOLDER) == 0;
}

static bool mount_memory(struct arena *arena, const char *path, uint64_t size, struct error *error)
{
    make_folders(arena, path);
    return mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV,
                 arena_printf(arena, "mode=755,size=%ju,nr_inodes=%ju", (uintmax_t)size,
                              (uintmax_t)size / (2 * KIB))) == 0 ||
           fail(error, path);
}

static bool make_layout(struct arena *arena, struct error *error)
{
    if (unshare(CLONE_NEWNS) != 0)
        return fail(error, "a mount namespace");
    for (size_t i = 0; i < COUNT_OF(writable); i++)
        if (!mount_memory(arena, writable[i], BOUND_FOLDER, error))
            return false;
    for (size_t i = 0; i < COUNT_OF(unpacked); i++)
        if (!mount_memory(arena, unpacked[i], BOUND_UNPACKED, error))
            return false;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        make_folders(arena, folders[i]);
    for (size_t i = 0; i < COUNT_OF(system_files); i++)
        if (!furnish_file(system_files[i][0], bytes_str(system_files[i][1]), MODE_FILE))
            return fail(error, system_files[i][0]);
    return furnish_file(PATH_PROBE, probe_image(), MODE_FOLDER) || fail(error, PATH_PROBE);
}

/* An SDK may refuse a policy that names a missing path. The writable ones may hold the others. */
static bool make_stand_ins(struct arena *arena, const json_t *policy, struct error *error)
{
    static const char *const lists[] = {"readwrite", "readonly", "denied"};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        size_t i;
        const json_t *item;
        json_array_foreach (doc_at(doc_at(policy, "filesystem"), lists[list]), i, item) {
            const char *path = json_string_value(item);
            if (*path == '/' && make_folders(arena, path) && list == 0 &&
                !mount_memory(arena, path, BOUND_FOLDER, error))
                return false;
        }
    }
    return true;
}

static bool write_adapter_files(struct arena *arena, const json_t *adapter, struct error *error)
{
    const char *name;
    json_t *lines;
    json_object_foreach (doc_at(adapter, "files"), name, lines) {
        struct buffer text = {0};
        for (size_t i = 0; i < json_array_size(lines); i++)
            buffer_printf(&text, "%s\n", json_string_value(json_array_get(lines, i)));
        bool ok = furnish_file(arena_printf(arena, PATH_ADAPTER "/%s", name), buffer_bytes(&text),
                               MODE_FOLDER) ||
                  fail(error, name);
        buffer_free(&text);
        if (!ok)
            return false;
    }
    return true;
}

static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    for (long number = 0; prctl(PR_CAPBSET_READ, number) >= 0; number++)
        if (prctl(PR_CAPBSET_DROP, number) != 0)
            return false;
    return syscall(SYS_capset, &header, none) == 0;
}

static _Noreturn void unpack_and_exit(int fd, enum reading reading, const char *folder, int out)
{
    struct error error = {"cannot give up capabilities"};
    json_t *result = drop_capabilities() && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0
                         ? unpack_archive(fd, reading, folder, &error)
                         : NULL;
    if (!result)
        result = json_pack("{so}", "error", doc_printf("%s", error.message));
    _exit(json_dumpfd(result, out, 0) != 0);
}

/* In a child without capabilities, so that a fault in a reader does not reach the observer. */
static json_t *unpack_apart(struct arena *arena, int fd, enum reading reading, const char *folder,
                            struct error *error)
{
    int ends[2];
    pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid < 0) {
        fail(error, folder);
        return NULL;
    }
    if (pid == 0)
        unpack_and_exit(fd, reading, folder, ends[1]);
    close(ends[1]);
    struct bytes text;
    json_t *result = file_read_fd(arena, ends[0], &text, error)
                         ? doc_adopt(arena, doc_parse(text, 0, error))
                         : NULL;
    close(ends[0]);
    close(fd);
    waitpid(pid, NULL, 0);
    if (doc_text(result, "sha256"))
        return result;
    error_set(error, "%s", doc_text(result, "error") ? doc_text(result, "error") : "it crashed");
    return NULL;
}

static void link_program(struct arena *arena, const json_t *adapter, const char *only)
{
    const json_t *candidates = doc_at(adapter, "match");
    for (size_t i = 0; i < (only ? 1 : json_array_size(candidates)); i++) {
        const char *path = arena_printf(
            arena, PATH_SDK "/%s", only ? only : json_string_value(json_array_get(candidates, i)));
        if (access(path, F_OK) == 0 && symlink(path, PATH_PROGRAM) == 0)
            return;
    }
}

static bool unpack_artifact(struct arena *arena, const json_t *plan, const char *allowed,
                            struct error *error)
{
    enum reading reading = doc_text_is(plan, "card.artifact.as", "npm")       ? READING_NPM
                           : doc_text_is(plan, "card.artifact.as", "archive") ? READING_ARCHIVE
                                                                              : READING_AUTO;
    const json_t *result =
        unpack_apart(arena, (int)doc_integer(plan, "artifact"), reading, PATH_SDK, error);
    if (!result)
        return error_prefix(error, "cannot unpack the artifact");
    if (!doc_text_is(result, "archive", allowed))
        return error_set(error, "the artifact is not the one that was allowed");
    link_program(arena, doc_at(plan, "card.adapter"), doc_text(result, "only"));
    return true;
}

static bool unpack_dependencies(struct arena *arena, const json_t *plan, json_t *evidence,
                                struct error *error)
{
    int fd = (int)doc_integer(plan, "dependencies");
    json_object_set_new(evidence, "dependencies", json_null());
    if (fd < 0)
        return true;
    const json_t *result = unpack_apart(arena, fd, READING_ARCHIVE, PATH_DEPENDENCIES, error);
    if (!result)
        return error_prefix(error, "cannot copy the dependencies");
    json_object_set_new(
        evidence, "dependencies",
        json_pack("{sOsO}", "files", doc_at(result, "files"), "sha256", doc_at(result, "sha256")));
    return true;
}

static bool seal(struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(sealed); i++)
        if (mount(NULL, sealed[i], NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV,
                  NULL) != 0)
            return fail(error, sealed[i]);
    return drop_capabilities() || fail(error, "capabilities");
}

bool furnish_enclosure(const json_t *plan, const char *allowed, json_t *evidence,
                       struct error *error)
{
    struct arena arena = {0};
    bool ok = make_layout(&arena, error) &&
              make_stand_ins(&arena, doc_at(plan, "card.policy"), error) &&
              write_adapter_files(&arena, doc_at(plan, "card.adapter"), error) &&
              unpack_artifact(&arena, plan, allowed, error) &&
              unpack_dependencies(&arena, plan, evidence, error) && seal(error);
    arena_free(&arena);
    return ok;
}
