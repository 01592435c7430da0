#include "inspect/fetch/batch.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "inspect/fetch/download.h"
#include "inspect/fetch/progress.h"
#include "inspect/fetch/registry.h"

#include <stdlib.h>

struct batch {
    struct fetcher *fetcher;
    size_t count, delivered;
    void (*deliver)(void *context, struct delivery *delivery);
    void *context;
};

struct item {
    struct download download;
    struct batch *batch;
    const struct package_ref *package;
    struct arena arena;
    struct url registry;
    struct spec spec;    /* set if the registry is asked by name and version */
    const char *foreign; /* the host that was not contacted, or NULL */
    bool guessed;        /* the URL is the customary one, and the packument may know better */
};

/* A record under this key says that the registry gave these bytes for this name and version. */
static const char *release_key(struct item *item)
{
    const struct package_ref *package = item->package;
    return arena_printf(&item->arena, "release %s%s%s@%s %s", item->registry.origin,
                        item->registry.path, package->name, package->version, package->integrity);
}

/* The caches alone cannot tell, since they hold bytes from any source. */
static bool known_on_registry(struct item *item)
{
    struct record record;
    return cache_recall(&item->batch->fetcher->cache, &item->arena, release_key(item), &record);
}

static void hand_over(struct item *item)
{
    struct batch *batch = item->batch;
    struct delivery *result = &item->download.result;
    if (item->foreign && result->outcome != FETCHED_OK) {
        /* Other bytes on the registry say nothing about those on the foreign host. */
        if (result->outcome == FETCHED_MISMATCH)
            error_set(&result->error, "the registry's package of this name and version differs");
        result->outcome = FETCHED_FAILED;
        error_prefix(&result->error,
                     "%s is not a configured registry and was not contacted (--allow-host %s)",
                     item->foreign, item->foreign);
    }
    download_label(&result->source, item->package->name, item->package->version);
    progress_show("Packages: %zu of %zu", ++batch->delivered, batch->count);
    batch->deliver(batch->context, result);
    arena_free(&item->arena);
    free(item);
}

static void conclude(struct item *item)
{
    struct delivery *result = &item->download.result;
    enum fetched outcome = result->outcome;
    result->on_registry = item->foreign && outcome == FETCHED_OK;
    if (result->on_registry)
        cache_note(&item->batch->fetcher->cache, release_key(item),
                   (struct record){.body = bytes_str(item->package->integrity)});
    else if (item->foreign && !download_from_cache(&item->download, true))
        result->outcome = outcome;
    hand_over(item);
}

static void looked_up(void *context, struct lookup *lookup)
{
    struct item *item = context;
    json_t *manifest = doc_adopt(lookup->arena, registry_choose(lookup, &item->spec));
    if (manifest && download_aim(&item->download, &item->arena, item->package->name,
                                 doc_text(manifest, "dist.tarball"), &lookup->error)) {
        download_start(&item->download);
        return;
    }
    item->download.result.error = lookup->error;
    conclude(item);
}

static void downloaded(struct download *download)
{
    struct item *item = (struct item *)download;
    if (item->guessed && download->request.status == HTTP_NOT_FOUND) {
        item->guessed = false;
        registry_lookup(download->fetcher, item->package->name, false, looked_up, item);
    } else {
        conclude(item);
    }
}

/* Nearly every registry keeps tarballs at one path, which saves fetching the packument. */
static bool aim_by_name(struct item *item, struct error *error)
{
    const struct package_ref *package = item->package;
    struct arena *arena = &item->arena;
    item->spec = spec_of_dependency(arena, bytes_str(package->name), bytes_str(package->version));
    if (item->spec.kind != SPEC_VERSION || strcmp(item->spec.name, package->name) != 0)
        return error_set(error, "no package name and exact version to ask the registry for");
    item->guessed = true;
    const char *url = arena_printf(
        arena, "%s%s%s/-/%.*s-%s.tgz", item->registry.origin, item->registry.path, package->name,
        BYTES_ARG(bytes_after_last(bytes_str(package->name), '/')), item->spec.wanted);
    return url_parse(arena, bytes_str(url), &item->download.request.url);
}

static bool aim(struct item *item, struct error *error)
{
    const struct package_ref *package = item->package;
    const struct config *config = &item->batch->fetcher->config;
    struct url *url = &item->download.request.url;
    enum digest_kind kind;
    if (!config_registry(config, &item->arena, package->name, &item->registry, error))
        return false;
    if (!package->url)
        return aim_by_name(item, error);
    if (package->from_registry)
        return download_aim(&item->download, &item->arena, package->name, package->url, error);
    if (!url_parse(&item->arena, bytes_str(package->url), url))
        return error_set(error, "its source is not a valid http(s) URL");
    if (!config_relocate(config, &item->arena, NULL, url, error))
        return false;
    if (!config_is_foreign(config, url) || config_is_allowed(config, url))
        return true;
    item->foreign = url->authority;
    return sri_strongest(bytes_str(package->integrity), &kind)
               ? aim_by_name(item, error)
               : error_set(error, "without an integrity, no other copy can stand in");
}

static void start(struct batch *batch, const struct package_ref *package, size_t index)
{
    struct item *item = memory_alloc(sizeof *item);
    *item = (struct item){
        .download = {{.registry = &item->registry},
                     batch->fetcher,
                     package->integrity,
                     downloaded,
                     .result = {index, FETCHED_FAILED, .source.fd = -1}},
        .batch = batch,
        .package = package,
    };
    struct delivery *result = &item->download.result;
    if (!fetcher_prepare(batch->fetcher, &result->error)) {
        hand_over(item);
        return;
    }
    bool aimed = aim(item, &result->error);
    bool stands_in = aimed && item->foreign;
    result->on_registry = stands_in && known_on_registry(item);
    bool cached = (!stands_in || result->on_registry) && download_from_cache(&item->download, true);
    if (aimed && !cached)
        download_start(&item->download);
    else
        hand_over(item);
}

void batch_fetch(struct fetcher *fetcher, const struct package_ref *packages, size_t count,
                 void (*deliver)(void *context, struct delivery *delivery), void *context)
{
    struct batch batch = {fetcher, count, 0, deliver, context};
    for (size_t i = 0; i < count; i++) {
        http_wait(fetcher->http, HTTP_PARALLEL - 1);
        start(&batch, &packages[i], i);
    }
    http_wait(fetcher->http, 0);
    progress_clear();
}

bool batch_is_foreign(struct fetcher *fetcher, const char *url)
{
    struct arena arena = {0};
    struct url parsed;
    struct error ignored;
    bool foreign = !fetcher_prepare(fetcher, &ignored) ||
                   !url_parse(&arena, bytes_str(url), &parsed) ||
                   config_is_foreign(&fetcher->config, &parsed);
    arena_free(&arena);
    return foreign;
}
