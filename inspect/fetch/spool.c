#include "inspect/fetch/spool.h"

#include "formats/base/limits.h"
#include "inspect/fetch/config.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 * 1024 };

int spool_open(struct error *error)
{
    const char *folder = config_variable("TMPDIR", NULL);
    int fd = open(folder ? folder : "/tmp", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        fd = memfd_create("assay", MFD_CLOEXEC);
    if (fd < 0)
        error_set(error, "cannot make a temporary file: %s", strerror(errno));
    return fd;
}

static bool copy(int from, int to, struct error *error)
{
    uint8_t chunk[CHUNK_SIZE];
    for (uint64_t total = 0;;) {
        ssize_t size = read(from, chunk, sizeof chunk);
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) {
            /* Node.js hands its children pipes that do not block. */
            poll(&(struct pollfd){from, POLLIN}, 1, -1);
            continue;
        }
        if (size <= 0)
            return size == 0 || error_set(error, "cannot read: %s", strerror(errno));
        total += (uint64_t)size;
        if (!limit_allows(LIMIT_DOWNLOAD, total, error))
            return false;
        if (!file_write_all(to, bytes_of(chunk, (size_t)size)))
            return error_set(error, "cannot write a temporary file: %s", strerror(errno));
    }
}

int spool_copy(int fd, struct error *error)
{
    int spool = spool_open(error);
    if (spool < 0 || copy(fd, spool, error))
        return spool;
    close(spool);
    return -1;
}

struct spool_path spool_path(int fd)
{
    struct spool_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

int spool_seal(int fd)
{
    int reader = open(spool_path(fd).text, O_RDONLY | O_CLOEXEC);
    if (reader < 0) {
        lseek(fd, 0, SEEK_SET);
        return fd;
    }
    close(fd);
    return reader;
}
