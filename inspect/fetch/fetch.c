#include "inspect/fetch/fetch.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/fetch/download.h"
#include "inspect/fetch/progress.h"
#include "inspect/fetch/registry.h"
#include "inspect/fetch/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A mistyped file name must not become a request: anyone can publish a package of that name. */
static const char *const file_extensions[] = {
    "7z",  "a",   "aar",  "apk",  "bin",  "bz2",   "conda", "crate", "deb",  "dll", "dylib", "exe",
    "gz",  "jar", "json", "lib",  "lock", "lockb", "node",  "nupkg", "rpm",  "so",  "tar",   "tbz2",
    "tgz", "txt", "txz",  "vsix", "war",  "wasm",  "whl",   "xz",    "yaml", "yml", "zip",   "zst",
};

static bool looks_like_path(struct bytes target)
{
    struct bytes extension = bytes_after_last(target, '.');
    for (size_t i = 0; i < COUNT_OF(file_extensions); i++)
        if (extension.size < target.size && bytes_is_nocase(extension, file_extensions[i]))
            return true;
    struct bytes scope = spec_scope(target);
    struct bytes name = bytes_until(bytes_from(target, scope.size ? scope.size + 1 : 0), '@');
    return !target.size || strchr("./~", target.data[0]) || bytes_contains(name, BYTES("/")) ||
           bytes_contains(name, BYTES("\\")) || bytes_contains(name, BYTES(".so."));
}

/* Takes `fd`. Only what can be read again from its start is used in place. */
static bool adopt(int fd, struct source *source, struct error *error)
{
    struct stat status;
    source->fd = fd;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    source->directory = S_ISDIR(status.st_mode);
    if (source->directory || (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0))
        return true;
    int spool = spool_copy(fd, error);
    close(fd);
    source->fd = spool < 0 ? -1 : spool_seal(spool);
    return spool >= 0;
}

static bool open_local(struct arena *arena, const char *target, struct source *source,
                       struct error *error)
{
    struct bytes path = bytes_str(target);
    while (path.size > 1 && bytes_ends(path, BYTES("/")))
        path.size--;
    source->name = memory_strdup(arena_string(arena, bytes_after_last(path, '/')));
    bool piped = strcmp(target, "-") == 0;
    int fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                   : open(target, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 && errno == ENOENT && spec_parse(arena, path).kind != SPEC_INVALID &&
        !bytes_contains(path, BYTES("/")))
        return error_set(error, "%s (for a package of that name, write npm:%s)", strerror(ENOENT),
                         target);
    return adopt(fd, source, error);
}

static void ignore(struct download *download)
{
    (void)download;
}

static enum fetched complete(struct download *download, struct source *source, struct error *error)
{
    download->request.title = source->label;
    download->done = ignore;
    if (!download_from_cache(download, false)) {
        download_start(download);
        http_wait(download->fetcher->http, 0);
    }
    source->fd = download->result.source.fd;
    if (download->result.outcome != FETCHED_OK)
        *error = download->result.error;
    return download->result.outcome;
}

static enum fetched fetch_url(struct fetcher *fetcher, struct arena *arena, const char *target,
                              struct source *source, struct error *error)
{
    struct download download = {.fetcher = fetcher};
    if (!url_parse(arena, bytes_str(target), &download.request.url)) {
        error_set(error, "not a valid URL");
        return FETCHED_FAILED;
    }
    source->name = memory_strdup(url_file_name(arena, &download.request.url));
    return fetcher_prepare(fetcher, error) ? complete(&download, source, error) : FETCHED_FAILED;
}

struct choice {
    const struct spec *spec;
    json_t *chosen; /* becomes the source's `registry` */
    struct error *error;
};

static void choose(void *context, struct lookup *lookup)
{
    struct choice *choice = context;
    json_t *manifest = registry_choose(lookup, choice->spec);
    if (!manifest) {
        *choice->error = lookup->error;
        return;
    }
    choice->chosen = json_object();
    doc_set_text(choice->chosen, "name", choice->spec->name);
    doc_set_text(choice->chosen, "version", lookup->release->name);
    json_object_set_new(choice->chosen, "manifest", manifest);
    doc_set_text(choice->chosen, "time",
                 packument_time(lookup->arena, lookup->packument, lookup->release));
}

static enum fetched fetch_package(struct fetcher *fetcher, struct arena *arena,
                                  const struct spec *spec, struct source *source,
                                  struct error *error)
{
    struct choice choice = {spec, .error = error};
    struct url registry;
    registry_lookup(fetcher, spec->name, true, choose, &choice);
    http_wait(fetcher->http, 0);
    source->registry = choice.chosen;
    if (!choice.chosen || !config_registry(&fetcher->config, arena, spec->name, &registry, error))
        return FETCHED_FAILED;
    doc_set_text(choice.chosen, "url", arena_printf(arena, "%s%s", registry.origin, registry.path));
    download_label(source, spec->name, doc_text(choice.chosen, "version"));

    json_t *manifest = doc_at(choice.chosen, "manifest");
    const char *tarball = doc_text(manifest, "dist.tarball");
    struct download download = {
        {.registry = &registry}, fetcher, packument_integrity(arena, manifest)};
    if (!download_aim(&download, arena, spec->name, tarball, error))
        return FETCHED_FAILED;
    doc_set_text(doc_at(manifest, "dist"), "tarball", url_redact(arena, bytes_str(tarball)));
    return complete(&download, source, error);
}

static enum fetched fetch_spec(struct fetcher *fetcher, struct arena *arena, struct bytes text,
                               struct source *source, struct error *error)
{
    struct spec spec = spec_parse(arena, text);
    if (spec_is_registry(&spec))
        return fetch_package(fetcher, arena, &spec, source, error);
    error_set(error, spec.kind == SPEC_INVALID
                         ? "neither an existing file nor an npm name, version, range or tag"
                         : "git, URL and file specs are not followed; give the archive itself");
    return FETCHED_FAILED;
}

static enum fetched dispatch(struct fetcher *fetcher, struct arena *arena, const char *target,
                             struct source *source, struct error *error)
{
    struct bytes text = bytes_str(target);
    struct stat status;
    if (url_is_http(text))
        return fetch_url(fetcher, arena, target, source, error);
    if (bytes_consume(&text, BYTES("npm:")))
        return fetch_spec(fetcher, arena, text, source, error);
    bool local = bytes_is(text, "-") || lstat(target, &status) == 0;
    if (!local && bytes_contains(text, BYTES("://"))) {
        error_set(error, "only http and https URLs can be fetched");
        return FETCHED_FAILED;
    }
    if (local || looks_like_path(text))
        return open_local(arena, target, source, error) ? FETCHED_OK : FETCHED_FAILED;
    return fetch_spec(fetcher, arena, text, source, error);
}

enum fetched fetch_target(struct fetcher *fetcher, const char *target, struct source *source,
                          struct error *error)
{
    struct arena arena = {0};
    *source = (struct source){memory_strdup(url_redact(&arena, bytes_str(target))), .fd = -1};
    enum fetched outcome = dispatch(fetcher, &arena, target, source, error);
    if (!source->name)
        source->name = memory_strdup("");
    progress_clear();
    arena_free(&arena);
    return outcome;
}
