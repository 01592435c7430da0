#include "inspect/trial/linux/proc.h"

#include "formats/base/digest.h"
#include "formats/base/limits.h"
#include "inspect/system/file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *proc_path(struct arena *arena, pid_t pid, const char *name)
{
    return arena_printf(arena, "/proc/%d/%s", pid, name);
}

bool proc_try_read(struct arena *arena, pid_t pid, const char *name, struct bytes *content)
{
    struct error unused;
    return file_read(arena, proc_path(arena, pid, name), content, &unused);
}

struct bytes proc_read(struct arena *arena, pid_t pid, const char *name)
{
    struct bytes content;
    return proc_try_read(arena, pid, name, &content) ? content : BYTES("");
}

struct bytes proc_link(struct arena *arena, pid_t pid, const char *name)
{
    char target[PATH_MAX];
    ssize_t size = readlink(proc_path(arena, pid, name), target, sizeof target);
    return arena_copy(arena, bytes_of(target, size > 0 ? (size_t)size : 0));
}

bool proc_links_differ(struct arena *arena, pid_t a, pid_t b, const char *name)
{
    struct bytes first = proc_link(arena, a, name);
    struct bytes second = proc_link(arena, b, name);
    return first.size && second.size && !bytes_equal(first, second);
}

struct bytes proc_field(struct bytes status, const char *name)
{
    for (struct bytes line; bytes_line(&status, &line);)
        if (bytes_consume(&line, bytes_str(name)) && bytes_consume(&line, BYTES(":")))
            return bytes_trim(line);
    return BYTES("");
}

static void unmap(void *mapping)
{
    const struct bytes *view = mapping;
    munmap((void *)view->data, view->size);
}

struct bytes proc_map(struct arena *arena, const char *path)
{
    struct stat facts;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return BYTES("");
    bool fits = fstat(fd, &facts) == 0 && S_ISREG(facts.st_mode) &&
                (uint64_t)facts.st_size <= limit_of(LIMIT_MEMBER);
    void *data =
        fits ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (data == MAP_FAILED)
        return BYTES("");
    struct bytes *view = ARENA_NEW(arena, struct bytes);
    *view = bytes_of(data, (size_t)facts.st_size);
    arena_defer(arena, unmap, view);
    return *view;
}

json_t *proc_digest(struct bytes program)
{
    struct digest digest = digest_of(DIGEST_SHA256, program);
    return program.size ? digest_to_json(&digest) : json_null();
}
