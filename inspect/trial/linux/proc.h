/* Reading /proc. What cannot be read is empty. Results live in the arena. */
#pragma once

#include "formats/base/arena.h"

#include <jansson.h>
#include <sys/types.h>

/* "/proc/PID/name". */
const char *proc_path(struct arena *arena, pid_t pid, const char *name);
struct bytes proc_read(struct arena *arena, pid_t pid, const char *name);
/* For a file that may be empty. */
bool proc_try_read(struct arena *arena, pid_t pid, const char *name, struct bytes *content);
/* Where a link such as "exe" or "ns/user" points. */
struct bytes proc_link(struct arena *arena, pid_t pid, const char *name);
/* True only if both could be read, and they differ. */
bool proc_links_differ(struct arena *arena, pid_t a, pid_t b, const char *name);
/* The value of a line in a `status` file. */
struct bytes proc_field(struct bytes status, const char *name);

/* A whole regular file, mapped. */
struct bytes proc_map(struct arena *arena, const char *path);
/* A new string with the SHA-256 of a program; JSON null if it is empty. */
json_t *proc_digest(struct bytes program);
