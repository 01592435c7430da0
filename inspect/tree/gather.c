/* Gets every tarball of a tree, and keeps --jobs workers reading them while more arrive. */
#include "formats/base/memory.h"
#include "formats/base/sri.h"
#include "inspect/fetch/cache.h"
#include "inspect/tree/survey.h"
#include "inspect/tree/tarball.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* More would gain nothing, and each holds a descriptor. */
enum { MOST_WORKERS = 64 };

struct gathering {
    struct survey *survey;
    LIST_OF(struct package_ref) wanted;
    LIST_OF(struct node *) wanted_by;
    struct {
        struct worker *worker;
        struct node *node;
    } busy[MOST_WORKERS];
    size_t busy_count;
};

static void set_problem(struct survey *survey, struct node *node, const struct error *error)
{
    node->problem = arena_string(&survey->arena, bytes_str(error->message));
}

/* Waits for whichever worker is done first. */
static void finish_one(struct gathering *gathering)
{
    struct pollfd ready[MOST_WORKERS];
    for (size_t i = 0; i < gathering->busy_count; i++)
        ready[i] = (struct pollfd){worker_descriptor(gathering->busy[i].worker), POLLIN};
    TEMP_FAILURE_RETRY(poll(ready, gathering->busy_count, -1));
    size_t first = 0;
    while (first + 1 < gathering->busy_count && !ready[first].revents)
        first++;

    struct error error;
    struct node *node = gathering->busy[first].node;
    node->contents =
        doc_adopt(&gathering->survey->arena, worker_finish(gathering->busy[first].worker, &error));
    if (!node->contents)
        set_problem(gathering->survey, node, &error);
    gathering->busy[first] = gathering->busy[--gathering->busy_count];
}

static void receive(struct gathering *gathering, struct node *node, struct delivery *delivery)
{
    const struct options *options = gathering->survey->options;
    struct worker *worker = NULL;
    node->outcome = delivery->outcome;
    if (delivery->outcome == FETCHED_OK) {
        node->checked = delivery->checked;
        node->on_registry = delivery->on_registry;
        node->weak = delivery->checked && delivery->digest.kind == DIGEST_SHA1;
        /* One more than --jobs, so that no core waits for the next fork. */
        if (gathering->busy_count == MOST_WORKERS ||
            gathering->busy_count > options->jobs - (options->jobs == 1))
            finish_one(gathering);
        worker = tarball_start(&delivery->source, options, &delivery->error);
    }
    if (worker) {
        gathering->busy[gathering->busy_count].worker = worker;
        gathering->busy[gathering->busy_count++].node = node;
    } else {
        set_problem(gathering->survey, node, &delivery->error);
    }
    source_close(&delivery->source);
}

static void deliver(void *context, struct delivery *delivery)
{
    struct gathering *gathering = context;
    receive(gathering, gathering->wanted_by.items[delivery->index], delivery);
}

/* A "file:" tarball, whose path is relative to the lockfile. */
static enum fetched open_local(struct survey *survey, const struct node *node,
                               struct delivery *delivery)
{
    const char *path = doc_text(node->package, "url");
    struct error *error = &delivery->error;
    if (!path || !survey->folder) {
        error_set(error, "a path means nothing unless the lockfile is a local file");
        return FETCHED_FAILED;
    }
    if (path[0] != '/')
        path = arena_printf(&survey->arena, "%s/%s", survey->folder, path);
    struct bytes integrity = doc_bytes(doc_at(node->package, "integrity"));
    enum digest_kind kind;
    delivery->checked = sri_strongest(integrity, &kind);
    delivery->source.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (delivery->source.fd < 0 || !cache_hash_file(delivery->source.fd, kind, &delivery->digest)) {
        error_set(error, "%s: %s", path,
                  delivery->source.fd < 0 ? strerror(errno) : "it is not a readable, regular file");
        return FETCHED_FAILED;
    }
    if (!delivery->checked || sri_matches(integrity, &delivery->digest))
        return FETCHED_OK;
    error_set(error, "%s does not have the integrity %.*s", path, BYTES_ARG(integrity));
    return FETCHED_MISMATCH;
}

static void read_local(struct gathering *gathering, struct node *node)
{
    struct delivery delivery = {
        .source = {memory_strdup(node->id), memory_strdup("package.tgz"), .fd = -1}};
    delivery.outcome = open_local(gathering->survey, node, &delivery);
    receive(gathering, node, &delivery);
}

static void want(struct gathering *gathering, struct node *node)
{
    struct survey *survey = gathering->survey;
    *LIST_PUSH(&survey->arena, &gathering->wanted_by) = node;
    *LIST_PUSH(&survey->arena, &gathering->wanted) = (struct package_ref){
        .name = doc_text(node->package, "name"),
        .version = doc_text(node->package, "version"),
        .url = doc_text(node->package, "url"),
        .integrity = doc_text(node->package, "integrity"),
        .from_registry = !survey->format,
    };
}

void survey_gather(struct survey *survey)
{
    struct gathering gathering = {survey};
    for (size_t i = 0; i < survey->nodes.count; i++) {
        struct node *node = &survey->nodes.items[i];
        if (json_object_get(node->package, "status"))
            continue;
        if (doc_text_is(node->package, "source", "file"))
            read_local(&gathering, node);
        else if (doc_text_is(node->package, "source", "registry") ||
                 doc_text_is(node->package, "source", "url"))
            want(&gathering, node);
    }
    batch_fetch(survey->fetcher, gathering.wanted.items, gathering.wanted.count, deliver,
                &gathering);
    while (gathering.busy_count)
        finish_one(&gathering);
}
