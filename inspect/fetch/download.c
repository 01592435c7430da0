#include "inspect/fetch/download.h"

#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "inspect/fetch/spool.h"
#include "inspect/system/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void discard(struct download *download)
{
    if (download->hasher)
        hasher_finish(download->hasher);
    if (download->result.source.fd >= 0)
        close(download->result.source.fd);
    download->hasher = NULL;
    download->result.source.fd = -1;
    download->written = 0;
}

static bool restart(struct request *request, struct error *error)
{
    struct download *download = (struct download *)request;
    enum digest_kind kind;
    discard(download);
    download->result.checked = sri_strongest(bytes_str(download->integrity), &kind);
    download->hasher = hasher_new(download->result.checked ? kind : DIGEST_SHA512);
    download->result.source.fd = cache_spool(&download->fetcher->cache, error);
    return download->result.source.fd >= 0;
}

/* When the cache's disk fills up, the download goes on in the temporary folder. */
static bool move_spool(struct download *download, struct error *error)
{
    int *fd = &download->result.source.fd;
    if (ftruncate(*fd, (off_t)download->written) != 0 || lseek(*fd, 0, SEEK_SET) != 0)
        return false;
    int moved = spool_copy(*fd, error);
    if (moved < 0)
        return false;
    close(*fd);
    *fd = moved;
    return true;
}

static bool write_chunk(struct request *request, struct bytes data, struct error *error)
{
    struct download *download = (struct download *)request;
    if (!file_write_all(download->result.source.fd, data)) {
        int cause = errno;
        if (!move_spool(download, error) || !file_write_all(download->result.source.fd, data))
            return error_set(error, "cannot save the download: %s", strerror(cause));
    }
    hasher_add(download->hasher, data);
    download->written += data.size;
    return true;
}

/* Without an integrity, only a record can lead from the URL to the content. */
static const char *record_key(struct arena *arena, const struct download *download)
{
    return arena_printf(arena, "archive %s", url_text(arena, &download->request.url));
}

static enum fetched accept_content(struct download *download, struct arena *arena,
                                   struct bytes actual)
{
    struct delivery *result = &download->result;
    const struct url *url = &download->request.url;
    if (result->checked && !sri_matches(bytes_str(download->integrity), &result->digest)) {
        error_set(&result->error, "integrity mismatch: %s%.400s gave %.*s, not the promised %s",
                  url->origin, url->path, BYTES_ARG(actual), download->integrity);
        return FETCHED_MISMATCH;
    }
    cache_keep(&download->fetcher->cache, result->source.fd, &result->digest);
    if (!result->checked)
        cache_note(&download->fetcher->cache, record_key(arena, download),
                   (struct record){.body = actual});
    result->source.fd = spool_seal(result->source.fd);
    return FETCHED_OK;
}

static void finished(struct request *request)
{
    struct download *download = (struct download *)request;
    struct delivery *result = &download->result;
    if (request->status == HTTP_OK) {
        struct arena arena = {0};
        struct buffer actual = {0};
        result->digest = hasher_finish(download->hasher);
        download->hasher = NULL;
        sri_format(&actual, &result->digest);
        result->outcome = accept_content(download, &arena, buffer_bytes(&actual));
        buffer_free(&actual);
        arena_free(&arena);
    } else {
        result->outcome = FETCHED_FAILED;
        result->error = request->error;
    }
    if (result->outcome != FETCHED_OK) {
        discard(download);
        result->checked = false;
    }
    download->done(download);
}

static bool take_cached(struct download *download, struct bytes integrity, bool in_npm_too)
{
    struct delivery *result = &download->result;
    result->source.fd =
        cache_find(&download->fetcher->cache, integrity, in_npm_too, &result->digest);
    result->outcome = result->source.fd >= 0 ? FETCHED_OK : FETCHED_FAILED;
    return result->outcome == FETCHED_OK;
}

bool download_from_cache(struct download *download, bool in_npm_too)
{
    download->result.checked = take_cached(download, bytes_str(download->integrity), in_npm_too);
    return download->result.checked;
}

static bool take_last_seen(struct download *download)
{
    struct arena arena = {0};
    struct record record;
    enum digest_kind kind;
    bool found =
        !sri_strongest(bytes_str(download->integrity), &kind) &&
        cache_recall(&download->fetcher->cache, &arena, record_key(&arena, download), &record) &&
        take_cached(download, record.body, false);
    arena_free(&arena);
    return found;
}

void download_start(struct download *download)
{
    struct request *request = &download->request;
    download->result.source.fd = -1;
    if (download->fetcher->options->offline && take_last_seen(download)) {
        download->done(download);
        return;
    }
    request->limit = LIMIT_DOWNLOAD;
    request->restart = restart;
    request->write = write_chunk;
    request->done = finished;
    http_submit(download->fetcher->http, request);
}

bool download_aim(struct download *download, struct arena *arena, const char *package,
                  const char *tarball, struct error *error)
{
    struct url *url = &download->request.url;
    if (!url_parse(arena, bytes_str(tarball), url))
        return error_set(error, "the registry gives no http(s) URL for the tarball");
    return config_relocate(&download->fetcher->config, arena, package, url, error);
}

void download_label(struct source *source, const char *name, const char *version)
{
    free(source->label);
    free(source->name);
    source->label = version ? memory_printf("%s@%s", name, version) : memory_strdup(name);
    source->name = memory_printf("%s%s%s.tgz", name + (name[0] == '@'), version ? "-" : "",
                                 version ? version : "");
    for (char *slash = source->name; (slash = strchr(slash, '/'));)
        *slash = '-';
}
