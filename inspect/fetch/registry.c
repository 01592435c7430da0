#include "inspect/fetch/registry.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/fetch/progress.h"

#include <stdlib.h>

static const char plain_json[] = "application/json";
static const char abbreviated[] =
    "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

/* A request for a JSON document, which the cache may answer. */
struct document {
    struct request request;
    struct fetcher *fetcher;
    struct arena arena;
    struct url registry;
    const char *key;
    struct record record; /* its body's data is NULL if the cache has none */
    struct buffer received;
    /* Takes the text in. What it refuses is not cached. */
    bool (*read)(struct document *document, struct bytes text, struct error *error);
    /* On failure the request has the error. */
    void (*done)(struct document *document, bool succeeded);
};

static bool restart(struct request *request, struct error *error)
{
    (void)error;
    ((struct document *)request)->received.size = 0;
    return true;
}

static bool write_chunk(struct request *request, struct bytes data, struct error *error)
{
    (void)error;
    buffer_add(&((struct document *)request)->received, data);
    return true;
}

static bool read_text(struct document *document, struct bytes text)
{
    struct request *request = &document->request;
    return document->read(document, text, &request->error) ||
           error_prefix(&request->error, "%s%s", request->url.origin, request->url.path);
}

static void answered(struct request *request)
{
    struct document *document = (struct document *)request;
    struct fetcher *fetcher = document->fetcher;
    bool succeeded = false;
    if (request->status == HTTP_OK) {
        struct record record = {bytes_str(request->etag), buffer_bytes(&document->received)};
        succeeded = read_text(document, record.body);
        if (succeeded)
            cache_note(&fetcher->cache, document->key, record);
    } else if (request->status == HTTP_NOT_MODIFIED && document->record.body.data) {
        succeeded = read_text(document, document->record.body);
    }
    if (succeeded) {
        struct arena *arena = &fetcher->config.arena;
        map_add(arena, &fetcher->fresh, arena_copy(arena, bytes_str(document->key)));
    }
    document->done(document, succeeded);
}

static void document_get(struct document *document)
{
    struct request *request = &document->request;
    struct fetcher *fetcher = document->fetcher;
    document->key = arena_printf(&document->arena, "%s %s",
                                 request->accept == abbreviated ? "abbreviated" : "document",
                                 url_text(&document->arena, &request->url));
    if (!cache_recall(&fetcher->cache, &document->arena, document->key, &document->record)) {
        document->record = (struct record){0};
    } else if (fetcher->options->offline || map_get(&fetcher->fresh, bytes_str(document->key))) {
        document->done(document, read_text(document, document->record.body));
        return;
    }
    snprintf(request->etag, sizeof request->etag, "%.*s", BYTES_ARG(document->record.etag));
    request->registry = &document->registry;
    request->limit = LIMIT_DOCUMENT;
    request->restart = restart;
    request->write = write_chunk;
    request->done = answered;
    http_submit(fetcher->http, request);
}

static void document_clear(struct document *document)
{
    buffer_free(&document->received);
    arena_free(&document->arena);
}

struct packument_job {
    struct document document;
    struct packument packument;
    void (*done)(void *context, struct lookup *lookup);
    void *context;
};

static bool read_packument(struct document *document, struct bytes text, struct error *error)
{
    struct packument_job *job = (struct packument_job *)document;
    return packument_read(&document->arena, text, &job->packument, error);
}

static void packument_done(struct document *document, bool succeeded)
{
    struct packument_job *job = (struct packument_job *)document;
    struct request *request = &document->request;
    /* Some registries know only the full form, and so may the cache. */
    if (!succeeded && request->accept == abbreviated &&
        (request->status == HTTP_NOT_FOUND || document->fetcher->options->offline)) {
        request->accept = plain_json;
        document_get(document);
        return;
    }
    struct lookup lookup = {&document->arena, succeeded ? &job->packument : NULL, request->error};
    job->done(job->context, &lookup);
    document_clear(document);
    free(job);
}

void registry_lookup(struct fetcher *fetcher, const char *name, bool full,
                     void (*done)(void *context, struct lookup *lookup), void *context)
{
    struct packument_job *job = memory_alloc(sizeof *job);
    *job = (struct packument_job){
        .document = {.fetcher = fetcher, .read = read_packument, .done = packument_done},
        .done = done,
        .context = context,
    };
    struct document *document = &job->document;
    struct request *request = &document->request;
    struct arena *arena = &document->arena;
    if (!fetcher_prepare(fetcher, &request->error) ||
        !config_registry(&fetcher->config, arena, name, &document->registry, &request->error)) {
        packument_done(document, false);
        return;
    }
    struct bytes scope = spec_scope(bytes_str(name));
    const char *path =
        scope.size ? arena_printf(arena, "%.*s%%2f%s", BYTES_ARG(scope), name + scope.size + 1)
                   : name;
    request->url = config_place(arena, &document->registry, path);
    request->accept = full ? plain_json : abbreviated;
    request->title = full ? name : NULL;
    document_get(document);
}

json_t *registry_choose(struct lookup *lookup, const struct spec *spec)
{
    if (!lookup->packument)
        return NULL;
    lookup->release = packument_pick(lookup->arena, lookup->packument, spec, &lookup->error);
    return lookup->release ? packument_manifest(lookup->release, &lookup->error) : NULL;
}

struct json_job {
    struct document document;
    json_t *value;
    struct error *error;
};

static bool read_json(struct document *document, struct bytes text, struct error *error)
{
    struct json_job *job = (struct json_job *)document;
    job->value = doc_parse(text, 0, error);
    return job->value || error_prefix(error, "not JSON");
}

static void json_done(struct document *document, bool succeeded)
{
    if (!succeeded)
        *((struct json_job *)document)->error = document->request.error;
}

static bool aim(struct document *document, const char *package, const char *path,
                struct error *error)
{
    struct arena *arena = &document->arena;
    struct url given;
    if (!package)
        return error_set(error, "the package did not come from a registry");
    if (!fetcher_prepare(document->fetcher, error) ||
        !config_registry(&document->fetcher->config, arena, package, &document->registry, error))
        return false;
    if (!url_is_http(bytes_str(path)))
        path = arena_printf(arena, "%s/%s", document->registry.origin, path + (path[0] == '/'));
    if (!url_parse(arena, bytes_str(path), &given))
        return error_set(error, "the registry gives a malformed URL");
    document->request.url = config_place(arena, &document->registry, given.path);
    return true;
}

json_t *fetch_registry_document(struct fetcher *fetcher, const struct source *source,
                                const char *path, struct error *error)
{
    struct json_job job = {
        .document = {{.accept = plain_json, .title = source->label},
                     fetcher,
                     .read = read_json,
                     .done = json_done},
        .error = error,
    };
    if (aim(&job.document, doc_text(source->registry, "name"), path, error)) {
        document_get(&job.document);
        http_wait(fetcher->http, 0);
        progress_clear();
    }
    document_clear(&job.document);
    return job.value;
}
