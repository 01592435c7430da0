#include "inspect/trial/host.h"

#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { COPY_SIZE = 65536 };

const char *host_class(void)
{
    return "linux";
}

static json_t *distribution(void)
{
    struct arena arena = {0};
    struct error unused;
    struct bytes rest = {0};
    json_t *name = NULL;
    file_read(&arena, "/etc/os-release", &rest, &unused);
    for (struct bytes line; !name && bytes_line(&rest, &line);)
        if (bytes_consume(&line, BYTES("PRETTY_NAME=\"")))
            name = doc_string(bytes_until(line, '"'));
    arena_free(&arena);
    return name;
}

json_t *host_describe(void)
{
    struct utsname names = {0};
    uname(&names);
    return json_pack("{sssososo?ss}", "os", host_class(), "kernel", doc_printf("%s", names.release),
                     "arch", doc_printf("%s", names.machine), "distribution", distribution(),
                     "user", geteuid() ? "ordinary" : "root");
}

/* Gives each piece of `from` to the descriptor or the hasher. */
static bool pour(int from, int to, struct hasher *hasher, struct error *error)
{
    uint8_t piece[COPY_SIZE];
    for (uint64_t offset = 0; limit_allows(LIMIT_DOWNLOAD, offset, error);) {
        ssize_t count = file_read_at(from, offset, piece, sizeof piece);
        if (count == 0)
            return true;
        if (count < 0 || (!hasher && !file_write_all(to, bytes_of(piece, (size_t)count))))
            return error_set(error, "%s", strerror(errno));
        if (hasher)
            hasher_add(hasher, bytes_of(piece, (size_t)count));
        offset += (size_t)count;
    }
    return false;
}

int host_seal(int fd, struct digest *sha256, struct error *error)
{
    const int seals = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL;
    struct hasher *hasher = hasher_new(DIGEST_SHA256);
    int copy = memfd_create("artifact", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Hashed only once it is sealed, so that the digest is of what will be unpacked. */
    bool ok = (copy >= 0 || error_set(error, "%s", strerror(errno))) &&
              pour(fd, copy, NULL, error) &&
              (fcntl(copy, F_ADD_SEALS, seals) == 0 || error_set(error, "%s", strerror(errno))) &&
              pour(copy, -1, hasher, error);
    *sha256 = hasher_finish(hasher);
    if (ok)
        return copy;
    error_prefix(error, "cannot copy the artifact");
    if (copy >= 0)
        close(copy);
    return -1;
}
