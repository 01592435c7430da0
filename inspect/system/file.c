#include "inspect/system/file.h"

#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 256 * 1024 };

bool file_read_fd(struct arena *arena, int fd, struct bytes *content, struct error *error)
{
    struct buffer all = {0};
    bool ok = true;
    for (ssize_t count = 1; ok && count > 0;) {
        count = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(&all, READ_SIZE), READ_SIZE));
        all.size += count > 0 ? (size_t)count : 0;
        ok = count < 0 ? error_set(error, "%s", strerror(errno))
                       : limit_allows(LIMIT_DOCUMENT, all.size, error);
    }
    *content = bytes_of(buffer_string(&all), all.size);
    arena_defer(arena, free, all.data);
    return ok;
}

bool file_read(struct arena *arena, const char *path, struct bytes *content, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    bool ok = file_read_fd(arena, fd, content, error) || error_prefix(error, "%s", path);
    close(fd);
    return ok;
}

bool file_read_text(struct arena *arena, const char *path, struct bytes *text, struct error *error)
{
    if (!file_read(arena, path, text, error))
        return false;
    *text = text_decode(arena, *text);
    return true;
}

json_t *file_read_json(struct arena *arena, const char *path, size_t flags, struct error *error)
{
    struct bytes text = {0};
    if (!file_read_text(arena, path, &text, error))
        return NULL;
    json_t *value = doc_adopt(arena, doc_parse(text, flags, error));
    if (!value)
        error_prefix(error, "%s", path);
    return value;
}

int file_open_regular(const char *path, struct error *error)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        return fd;
    error_set(error, "%s: %s", path, fd < 0 ? strerror(errno) : "not a regular file");
    if (fd >= 0)
        close(fd);
    return -1;
}

ssize_t file_read_at(int fd, uint64_t offset, void *room, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(fd, (char *)room + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return -1;
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return (ssize_t)done;
}

bool file_write_all(int fd, struct bytes data)
{
    while (data.size) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, data.data, data.size));
        if (count < 0)
            return false;
        data = bytes_from(data, (size_t)count);
    }
    return true;
}

static bool write_and_close(int fd, struct bytes content, bool durable)
{
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, content) && (!durable || fdatasync(fd) == 0);
    int cause = errno;
    if (close(fd) != 0)
        return false;
    errno = cause;
    return written;
}

static bool write_and_rename(const char *path, struct bytes content, const struct stat *old)
{
    struct bytes folder = bytes_str(path);
    folder.size -= bytes_after_last(folder, '/').size;
    char *draft = memory_printf("%.*s.assay-%08x", BYTES_ARG(folder), arc4random());
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    bool ok = write_and_close(fd, content, old != NULL) &&
              (!old || chmod(draft, old->st_mode & 0777) == 0) && rename(draft, path) == 0;
    int cause = errno;
    if (!ok && fd >= 0)
        unlink(draft);
    free(draft);
    errno = cause;
    return ok;
}

bool file_replace(const char *path, struct bytes content, struct error *error)
{
    struct stat old;
    bool ok;
    if (stat(path, &old) != 0) {
        ok = write_and_rename(path, content, NULL);
    } else if (!S_ISREG(old.st_mode)) {
        ok = write_and_close(open(path, O_WRONLY | O_CLOEXEC), content, false);
    } else {
        /* A symbolic link stays one. */
        char real[PATH_MAX];
        ok = realpath(path, real) && write_and_rename(real, content, &old);
    }
    return ok || error_set(error, "%s: %s", path, strerror(errno));
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool file_is_unchanged(int fd, const struct stat *before)
{
    struct stat now;
    /* Unlinking changes ctime but not the bytes, and a parallel run replaces cache entries so. */
    return fstat(fd, &now) == 0 && now.st_size == before->st_size &&
           same_time(now.st_mtim, before->st_mtim) &&
           (same_time(now.st_ctim, before->st_ctim) || now.st_nlink == 0);
}
