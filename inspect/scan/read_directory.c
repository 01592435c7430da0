/* A directory as if it were an archive. No link is followed. */
#include "inspect/scan/read_entries.h"
#include "inspect/scan/rules.h"
#include "inspect/system/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC };

struct descent {
    struct walk walk;
    struct buffer path;
};

static void descend(struct descent *descent, int parent, const char *name);

static const char *current_path(struct descent *descent)
{
    return descent->path.size
               ? contents_path(descent->walk.reader->contents, buffer_bytes(&descent->path))
               : NULL;
}

static void report_errno(struct descent *descent)
{
    const char *cause = strerror(errno);
    reader_damage(descent->walk.reader, current_path(descent), cause);
}

static void read_file(struct descent *descent, int parent, const char *name, struct entry *entry)
{
    struct reader *reader = descent->walk.reader;
    struct stat opened;
    int fd = openat(parent, name, OPEN_FLAGS);
    if (fd < 0 || fstat(fd, &opened) != 0) {
        report_errno(descent);
    } else {
        struct input input = {(uint64_t)opened.st_size, .read_at = file_read_at, .handle = fd};
        struct stream *body = stream_of_input(&input);
        reader->state->budget.packed += input.size;
        entry->size = input.size;
        walk_entry(&descent->walk, entry, body);
        stream_free(body);
        if (!file_is_unchanged(fd, &opened))
            contents_finding(reader->contents, ARCHIVE_CHANGED, current_path(descent),
                             "changed while it was read");
    }
    if (fd >= 0)
        close(fd);
}

static void read_child(struct descent *descent, int parent, const char *name)
{
    struct stat info;
    char target[PATH_MAX];
    ssize_t size = 0;
    if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
        (S_ISLNK(info.st_mode) && (size = readlinkat(parent, name, target, sizeof target)) < 0)) {
        report_errno(descent);
        return;
    }
    struct entry entry = {
        .type = S_ISREG(info.st_mode)   ? ENTRY_FILE
                : S_ISDIR(info.st_mode) ? ENTRY_DIRECTORY
                : S_ISLNK(info.st_mode) ? ENTRY_SYMLINK
                                        : ENTRY_SPECIAL,
        .path = buffer_bytes(&descent->path),
        .link = bytes_of(target, (size_t)size),
        .mode = info.st_mode & 07777,
        .mode_known = true,
    };
    if (entry.type == ENTRY_FILE)
        read_file(descent, parent, name, &entry);
    else if (walk_entry(&descent->walk, &entry, NULL) && entry.type == ENTRY_DIRECTORY)
        descend(descent, parent, name);
}

static int is_child(const struct dirent *child)
{
    return strcmp(child->d_name, ".") != 0 && strcmp(child->d_name, "..") != 0;
}

/* In sorted order, so that the report does not depend on the file system. */
static void descend(struct descent *descent, int parent, const char *name)
{
    struct dirent **children = NULL;
    int fd = openat(parent, name, OPEN_FLAGS | O_DIRECTORY);
    int count = fd < 0 ? -1 : scandirat(fd, ".", &children, is_child, alphasort);
    if (count < 0)
        report_errno(descent);
    size_t folder_size = descent->path.size;
    for (int i = 0; i < count; i++) {
        buffer_printf(&descent->path, "%s%s", folder_size ? "/" : "", children[i]->d_name);
        if (!reader_has_stopped(descent->walk.reader))
            read_child(descent, fd, children[i]->d_name);
        descent->path.size = folder_size;
        free(children[i]);
    }
    free(children);
    if (fd >= 0)
        close(fd);
}

void read_directory(struct reader *reader, int fd)
{
    struct descent descent = {{reader}};
    reader_identify(reader, CONTAINER_DIRECTORY, "directory");
    descend(&descent, fd, ".");
    buffer_free(&descent.path);
}
