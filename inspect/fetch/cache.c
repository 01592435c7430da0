#include "inspect/fetch/cache.h"

#include "formats/base/sri.h"
#include "inspect/cli/program.h"
#include "inspect/fetch/progress.h"
#include "inspect/fetch/spool.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A release that changes the layout takes a new name, and goes on reading this one. */
#define LAYOUT "v1"

enum { CHUNK_SIZE = 128 * 1024 };

struct cache cache_locate(struct config *config)
{
    struct arena *arena = &config->arena;
    const char *home = config_variable("HOME", NULL);
    const char *shared = config_variable("XDG_CACHE_HOME", NULL);
    struct cache cache = {.named = config->options->cache != NULL};
    if (cache.named) {
        cache.root = arena_printf(arena, "%s/" LAYOUT, config->options->cache);
    } else if (shared && shared[0] == '/') {
        cache.root = arena_printf(arena, "%s/assay/" LAYOUT, shared);
    } else if (home) {
        cache.root = arena_printf(arena, "%s/.cache/assay/" LAYOUT, home);
        cache.given = strlen(home);
    }
    const char *npm = config_path(config, arena, "cache");
    if (npm || home)
        cache.npm_root = arena_printf(arena, "%s%s/_cacache", npm ? npm : home, npm ? "" : "/.npm");
    return cache;
}

static char *content_path(const struct cache *cache, struct arena *arena,
                          const struct digest *digest)
{
    return arena_printf(arena, "%s/content/%s/%s", cache->root, digest_name(digest->kind),
                        digest_to_hex(digest).text);
}

static char *npm_path(const struct cache *cache, struct arena *arena, const struct digest *digest)
{
    struct digest_hex hex = digest_to_hex(digest);
    return arena_printf(arena, "%s/content-v2/%s/%.2s/%.2s/%s", cache->npm_root,
                        digest_name(digest->kind), hex.text, hex.text + 2, hex.text + 4);
}

/* Keys are hashed: they hold URLs, whose queries may be secret. */
static char *record_path(const struct cache *cache, struct arena *arena, const char *key)
{
    struct digest digest = digest_of(DIGEST_SHA256, bytes_str(key));
    return arena_printf(arena, "%s/records/%s", cache->root, digest_to_hex(&digest).text);
}

bool cache_hash_file(int fd, enum digest_kind kind, struct digest *digest)
{
    uint8_t chunk[CHUNK_SIZE];
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct hasher *hasher = hasher_new(kind);
    ssize_t size = 0;
    for (off_t at = 0; at < status.st_size && (size = pread(fd, chunk, sizeof chunk, at)) > 0;
         at += size)
        hasher_add(hasher, bytes_of(chunk, (size_t)size));
    *digest = hasher_finish(hasher);
    return size >= 0;
}

static bool has_digest(int fd, const struct digest *expected)
{
    struct digest actual;
    return cache_hash_file(fd, expected->kind, &actual) && digest_equal(&actual, expected);
}

static int open_checked(const char *path, const struct digest *digest)
{
    int fd = file_open_regular(path, &(struct error){0});
    if (fd < 0 || has_digest(fd, digest))
        return fd;
    close(fd);
    return -1;
}

int cache_find(const struct cache *cache, struct bytes integrity, bool in_npm_too,
               struct digest *digest)
{
    struct arena arena = {0};
    enum digest_kind strongest;
    int fd = -1;
    sri_strongest(integrity, &strongest);
    while (fd < 0 && sri_next(&integrity, digest)) {
        if (digest->kind == strongest && cache->root)
            fd = open_checked(content_path(cache, &arena, digest), digest);
        if (digest->kind == strongest && fd < 0 && in_npm_too && cache->npm_root)
            fd = open_checked(npm_path(cache, &arena, digest), digest);
    }
    arena_free(&arena);
    return fd;
}

/* Private, since packages may be. A failure shows when the folder is used. */
static void make_parents(const struct cache *cache, char *path)
{
    for (char *slash = path + cache->given; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static int open_unnamed(const struct cache *cache)
{
    int flags = O_TMPFILE | O_RDWR | O_CLOEXEC;
    int fd = open(cache->root, flags, 0644);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    struct arena arena = {0};
    make_parents(cache, arena_printf(&arena, "%s/", cache->root));
    arena_free(&arena);
    return open(cache->root, flags, 0644);
}

int cache_spool(struct cache *cache, struct error *error)
{
    int fd = cache->root ? open_unnamed(cache) : -1;
    return fd >= 0 ? fd : spool_open(error);
}

static void store(struct cache *cache, char *path, struct bytes content)
{
    struct error error;
    struct stat old;
    make_parents(cache, path);
    /* Otherwise a link or a pipe of this name would be written through. */
    if (lstat(path, &old) == 0 && !S_ISREG(old.st_mode))
        unlink(path);
    if (file_replace(path, content, &error) || !cache->named)
        return;
    cache->named = false;
    progress_clear();
    program_fail(STATUS_OK, "warning: going on without the cache: %s", error.message);
}

static bool link_spool(int fd, const char *path)
{
    return linkat(AT_FDCWD, spool_path(fd).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* For a name that a damaged entry has, or a spool on another file system. */
static void store_copy(struct cache *cache, char *path, int fd)
{
    off_t size = lseek(fd, 0, SEEK_END);
    void *content = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    if (content == MAP_FAILED)
        return;
    store(cache, path, bytes_of(content, (size_t)size));
    munmap(content, (size_t)size);
}

static bool is_kept(const char *path, const struct digest *digest)
{
    int fd = open_checked(path, digest);
    return fd >= 0 && close(fd) == 0;
}

void cache_keep(struct cache *cache, int fd, const struct digest *digest)
{
    if (!cache->root)
        return;
    struct arena arena = {0};
    char *path = content_path(cache, &arena, digest);
    if (!link_spool(fd, path) && !is_kept(path, digest)) {
        make_parents(cache, path);
        if (!link_spool(fd, path))
            store_copy(cache, path, fd);
    }
    arena_free(&arena);
}

/* A record is a line with the SHA-256 of the rest, a line with the ETag, and the body. */
bool cache_recall(const struct cache *cache, struct arena *arena, const char *key,
                  struct record *record)
{
    struct error ignored;
    int fd = cache->root ? file_open_regular(record_path(cache, arena, key), &ignored) : -1;
    if (fd < 0)
        return false;
    struct bytes rest, line;
    struct digest expected;
    bool readable = file_read_fd(arena, fd, &rest, &ignored);
    close(fd);
    if (!readable || !bytes_split(&rest, '\n', &line) || !digest_from_hex(line, &expected))
        return false;
    struct digest actual = digest_of(DIGEST_SHA256, rest);
    if (!digest_equal(&actual, &expected) || !bytes_split(&rest, '\n', &record->etag))
        return false;
    record->body = rest;
    return true;
}

void cache_note(struct cache *cache, const char *key, struct record record)
{
    if (!cache->root)
        return;
    struct arena arena = {0};
    struct buffer file = {0};
    int width = (int)digest_size(DIGEST_SHA256) * 2;
    buffer_printf(&file, "%*s\n%.*s\n", width, "", BYTES_ARG(record.etag));
    buffer_add(&file, record.body);
    struct digest digest =
        digest_of(DIGEST_SHA256, bytes_from(buffer_bytes(&file), (size_t)width + 1));
    memcpy(file.data, digest_to_hex(&digest).text, (size_t)width);
    store(cache, record_path(cache, &arena, key), buffer_bytes(&file));
    buffer_free(&file);
    arena_free(&arena);
}
