/* Whole files, in and out. Errors name the path. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/error.h"

#include <jansson.h>
#include <sys/stat.h>
#include <sys/types.h>

/* The exact bytes, up to LIMIT_DOCUMENT. */
bool file_read(struct arena *arena, const char *path, struct bytes *content, struct error *error);
/* A file that a person saved, through text_decode. */
bool file_read_text(struct arena *arena, const char *path, struct bytes *text, struct error *error);
/* Such a file as JSON, by jansson's `flags`. The value belongs to the arena; NULL on failure. */
json_t *file_read_json(struct arena *arena, const char *path, size_t flags, struct error *error);
/* Reads from the descriptor's current position to its end, up to LIMIT_DOCUMENT. */
bool file_read_fd(struct arena *arena, int fd, struct bytes *content, struct error *error);
/* For reading. Anything but a regular file is refused, and never waited for. -1 on failure. */
int file_open_regular(const char *path, struct error *error);
/* Fills `room` unless the file ends first. The count, or -1 with errno set. */
ssize_t file_read_at(int fd, uint64_t offset, void *room, size_t size);
/* False with errno set. */
bool file_write_all(int fd, struct bytes data);
/* Readers see the old content or the new, never a part. A device or pipe is simply written to. */
bool file_replace(const char *path, struct bytes content, struct error *error);

/* True if nothing that shows in the times or the size has changed since `before`. */
bool file_is_unchanged(int fd, const struct stat *before);
