#include "inspect/trial/linux/pack.h"

#include "formats/base/arena.h"
#include "formats/base/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_SIZE = 65536 };

static bool add_content(struct archive *tar, const char *path)
{
    char piece[COPY_SIZE];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t count;
    while ((count = read(fd, piece, sizeof piece)) > 0 &&
           archive_write_data(tar, piece, (size_t)count) == count)
        continue;
    close(fd);
    return count == 0;
}

static bool add_entry(struct archive *tar, const FTSENT *found, const char *name)
{
    char target[PATH_MAX] = "";
    bool file = found->fts_info == FTS_F;
    if (!file && readlink(found->fts_path, target, sizeof target - 1) < 0)
        return false;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, found->fts_statp->st_mode & (S_IFMT | ACCESSPERMS));
    archive_entry_set_size(entry, file ? found->fts_statp->st_size : 0);
    archive_entry_set_symlink(entry, file ? NULL : target);
    bool ok = archive_write_header(tar, entry) >= ARCHIVE_WARN &&
              (!file || add_content(tar, found->fts_path));
    archive_entry_free(entry);
    return ok;
}

static bool add_tree(struct archive *tar, FTS *tree, size_t root_size, struct error *error)
{
    size_t count = 0;
    for (FTSENT *found; (errno = 0, found = fts_read(tree));) {
        int type = found->fts_info;
        if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS)
            return error_set(error, "%s: %s", found->fts_path, strerror(found->fts_errno));
        if (type != FTS_F && type != FTS_SL)
            continue;
        uint64_t size = (uint64_t)(archive_filter_bytes(tar, 0) + found->fts_statp->st_size);
        if (!limit_allows(LIMIT_MEMBERS, ++count, error) ||
            !limit_allows(LIMIT_DOWNLOAD, size, error))
            return false;
        if (!add_entry(tar, found, found->fts_path + root_size + 1))
            return error_set(error, "%s: %s", found->fts_path,
                             errno ? strerror(errno) : "changed while it was read");
    }
    return (errno == 0 || error_set(error, "%s", strerror(errno))) &&
           (count || error_set(error, "the folder holds no files"));
}

/* The final dot makes anything but a folder an error, and follows a link to one. */
static char *root_of(struct arena *arena, const char *folder)
{
    char *root = arena_printf(arena, "%s/node_modules/.", folder);
    return access(root, F_OK) == 0 ? root : arena_printf(arena, "%s/.", folder);
}

bool pack_has_program(const char *folder, const char *name)
{
    if (!folder)
        return false;
    struct arena arena = {0};
    const char *root = root_of(&arena, folder);
    bool found = access(arena_printf(&arena, "%s/bin/%s", root, name), X_OK) == 0 ||
                 access(arena_printf(&arena, "%s/.bin/%s", root, name), X_OK) == 0;
    arena_free(&arena);
    return found;
}

/* The user named the folder, but whoever filled it chose where such a link leads. */
static bool check_root(struct arena *arena, const char *folder, struct error *error)
{
    struct stat facts;
    const char *path = arena_printf(arena, "%s/node_modules", folder);
    return lstat(path, &facts) != 0 || !S_ISLNK(facts.st_mode) ||
           error_set(error, "--with: %s is a symbolic link; name the folder itself", path);
}

int pack_folder(const char *folder, struct error *error)
{
    struct arena arena = {0};
    if (!check_root(&arena, folder, error)) {
        arena_free(&arena);
        return -1;
    }
    char *root = root_of(&arena, folder);
    int fd = memfd_create("dependencies", MFD_CLOEXEC);
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct archive *tar = archive_write_new();
    bool ok = fd >= 0 && tree && archive_write_set_format_gnutar(tar) == ARCHIVE_OK &&
              archive_write_open_fd(tar, fd) == ARCHIVE_OK;
    error_set(error, "%s", strerror(errno));
    ok = ok && add_tree(tar, tree, strlen(root), error) &&
         (archive_write_close(tar) == ARCHIVE_OK || error_set(error, "%s", strerror(errno)));
    archive_write_free(tar);
    if (tree)
        fts_close(tree);
    arena_free(&arena);
    if (ok)
        return fd;
    error_prefix(error, "--with");
    close(fd);
    return -1;
}
