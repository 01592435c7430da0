#include "inspect/fetch/http.h"

#include "formats/base/memory.h"
#include "inspect/fetch/attempt.h"
#include "inspect/fetch/progress.h"
#include "inspect/system/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_REDIRECTS = 20,
    LEAST_PROGRESS = 1024, /* bytes in one stall time; a slower trickle is a stall too */
    LONGEST_SLEEP_MS = 100,
    /* Requests in a row that an origin never answered, after which it is not tried again. */
    MOST_SILENCES = HTTP_PARALLEL,
};

struct transfer {
    struct transfer *next;
    struct request *request;
    struct arena arena;
    struct url url; /* where redirects have led */
    struct credentials credentials;
    struct attempt attempt; /* without a handle, it waits for `deadline` */
    uint64_t retries, redirects;
    uint64_t delay;
    uint64_t deadline;
    uint64_t counted; /* bytes that had come when the deadline was last moved */
};

struct http {
    const struct config *config;
    const struct curl_api *curl;
    CURLM *multi;
    struct transfer *transfers;
    size_t open;
    /* Runs only while the network is served, so that a slow callback is not taken for a stall. */
    uint64_t clock;
    struct arena arena;
    struct map silences;
};

struct http *http_new(const struct config *config)
{
    struct http *http = memory_zeroed(1, sizeof *http);
    http->config = config;
    return http;
}

void http_free(struct http *http)
{
    if (http->multi)
        http->curl->multi_cleanup(http->multi);
    arena_free(&http->arena);
    free(http);
}

static unsigned *silences_of(struct http *http, const struct url *url)
{
    unsigned *count = map_get(&http->silences, bytes_str(url->origin));
    if (!count) {
        struct bytes origin = arena_copy(&http->arena, bytes_str(url->origin));
        count = *map_slot(&http->arena, &http->silences, origin) =
            ARENA_NEW(&http->arena, unsigned);
    }
    return count;
}

static void hang_up(struct http *http, struct transfer *transfer)
{
    if (!transfer->attempt.handle)
        return;
    http->curl->multi_remove_handle(http->multi, transfer->attempt.handle);
    attempt_close(&transfer->attempt);
}

static void explain(struct transfer *transfer, long status)
{
    struct error *error = &transfer->request->error;
    struct error cause = *error;
    struct arena *arena = &transfer->arena;
    const char *remark = "";
    if (status == 401 || status == 403 ||
        (status == HTTP_NOT_FOUND && transfer->credentials.withheld))
        remark = arena_printf(arena, "; %s", transfer->credentials.note);
    else if (transfer->retries)
        remark = arena_printf(arena, " (%" PRIu64 " attempts)", transfer->retries + 1);
    const struct url *first = &transfer->request->url;
    error_set(error, "%s%.400s%s%s: %s%s", first->origin, first->path,
              transfer->redirects ? ", redirected to " : "",
              transfer->redirects ? transfer->url.origin : "", cause.message, remark);
}

static void finish(struct http *http, struct transfer *transfer, long status)
{
    struct request *request = transfer->request;
    hang_up(http, transfer);
    request->status = status;
    if (status != HTTP_OK)
        explain(transfer, status);

    struct transfer **link = &http->transfers;
    while (*link != transfer)
        link = &(*link)->next;
    *link = transfer->next;
    http->open--;
    arena_free(&transfer->arena);
    free(transfer);
    request->done(request);
}

static bool prepare(struct http *http, struct error *error)
{
    if (http->multi)
        return true;
    http->curl = curl_api_load(error);
    if (!http->curl)
        return false;
    http->multi = http->curl->multi_init();
    if (!http->multi)
        memory_exhausted();
    return true;
}

static bool open_attempt(struct http *http, struct transfer *transfer)
{
    struct error *error = &transfer->request->error;
    if (http->config->options->offline)
        return error_set(error, "not in the cache, and --offline forbids fetching it");
    if (*silences_of(http, &transfer->url) >= MOST_SILENCES)
        return error_set(error, "not tried, as the server left %d requests in a row unanswered",
                         MOST_SILENCES);
    if (!prepare(http, error))
        return false;
    struct route route = access_route(http->config, &transfer->arena, &transfer->url);
    transfer->attempt = (struct attempt){http->curl, transfer->request};
    transfer->counted = 0;
    transfer->deadline = http->clock + http->config->patience.stall;
    if (!attempt_open(&transfer->attempt, url_text(&transfer->arena, &transfer->url), &route,
                      &transfer->credentials))
        return false;
    CURLMcode code = http->curl->multi_add_handle(http->multi, transfer->attempt.handle);
    return code == CURLM_OK || error_set(error, "%s", http->curl->multi_strerror(code));
}

static void begin(struct http *http, struct transfer *transfer)
{
    hang_up(http, transfer);
    if (!open_attempt(http, transfer))
        finish(http, transfer, 0);
}

void http_submit(struct http *http, struct request *request)
{
    struct transfer *transfer = memory_alloc(sizeof *transfer);
    *transfer = (struct transfer){http->transfers, request, .url = request->url,
                                  .delay = http->config->patience.first_delay};
    transfer->credentials =
        access_credentials(http->config, &transfer->arena, &request->url, request->registry);
    http->transfers = transfer;
    http->open++;
    begin(http, transfer);
}

static bool redirect(struct transfer *transfer, const char *location)
{
    struct error *error = &transfer->request->error;
    struct url next;
    if (transfer->redirects == MOST_REDIRECTS)
        return error_set(error, "more than %d redirects", MOST_REDIRECTS);
    if (!url_parse(&transfer->arena, bytes_str(location), &next))
        return error_set(error, "refused a redirect to something other than an http(s) URL");
    if (transfer->url.secure && !next.secure)
        return error_set(error, "refused a redirect from https to %s", next.origin);
    /* They stay behind for good, even if a later redirect leads back. */
    if (!url_same_origin(&transfer->url, &next))
        transfer->credentials =
            (struct credentials){.note = "credentials do not follow a redirect to another origin"};
    transfer->url = next;
    transfer->redirects++;
    return true;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void retry_later(struct http *http, struct transfer *transfer, uint64_t asked)
{
    const struct patience *patience = &http->config->patience;
    uint64_t delay =
        smaller(asked > transfer->delay ? asked : transfer->delay, patience->longest_delay);
    hang_up(http, transfer);
    transfer->retries++;
    transfer->deadline = http->clock + delay;
    transfer->delay = smaller(transfer->delay, patience->longest_delay) * patience->factor;
}

static void conclude(struct http *http, struct transfer *transfer, struct answer answer)
{
    unsigned *silences = silences_of(http, &transfer->url);
    if (!answer.unreachable)
        *silences = 0;
    if (answer.location && redirect(transfer, answer.location)) {
        begin(http, transfer);
    } else if (answer.transient && transfer->retries < http->config->patience.retries) {
        retry_later(http, transfer, answer.retry_after);
    } else {
        *silences += answer.unreachable;
        finish(http, transfer, answer.status);
    }
}

static void collect_answers(struct http *http)
{
    int left;
    for (CURLMsg *message; (message = http->curl->multi_info_read(http->multi, &left));) {
        struct transfer *transfer = http->transfers;
        while (transfer && transfer->attempt.handle != message->easy_handle)
            transfer = transfer->next;
        if (transfer && message->msg == CURLMSG_DONE)
            conclude(http, transfer, attempt_finish(&transfer->attempt, message->data.result));
    }
}

static void show_progress(const struct transfer *transfer)
{
    const struct attempt *attempt = &transfer->attempt;
    const char *title = transfer->request->title;
    double received = (double)attempt->received / 1e6;
    if (!attempt->handle)
        progress_show("Fetching %s: %s; will try again", title, transfer->request->error.message);
    else if (attempt->expected > 0 && (uint64_t)attempt->expected >= attempt->received)
        progress_show("Fetching %s: %.1f of %.1f MB", title, received,
                      (double)attempt->expected / 1e6);
    else
        progress_show("Fetching %s: %.1f MB", title, received);
}

static bool has_deadline(const struct http *http, const struct transfer *transfer)
{
    return !transfer->attempt.handle || http->config->patience.stall;
}

/* May free `transfer`, and no other. */
static void watch(struct http *http, struct transfer *transfer)
{
    const struct attempt *attempt = &transfer->attempt;
    uint64_t stall = http->config->patience.stall;
    if (transfer->request->title)
        show_progress(transfer);
    if (attempt->handle && attempt->received - transfer->counted >= LEAST_PROGRESS) {
        transfer->counted = attempt->received;
        transfer->deadline = http->clock + stall;
    }
    if (!has_deadline(http, transfer) || http->clock < transfer->deadline)
        return;
    if (!attempt->handle) {
        begin(http, transfer);
        return;
    }
    error_set(&transfer->request->error, "timed out: stalled for %g s (fetch-timeout in .npmrc)",
              (double)stall / 1000);
    conclude(http, transfer, (struct answer){.transient = true, .unreachable = !attempt->received});
}

static int time_to_sleep(const struct http *http)
{
    uint64_t until = http->clock + LONGEST_SLEEP_MS;
    for (const struct transfer *each = http->transfers; each; each = each->next)
        if (has_deadline(http, each))
            until = smaller(until, each->deadline);
    return until > http->clock ? (int)(until - http->clock) : 0;
}

static void step(struct http *http, int sleep)
{
    int running;
    int64_t start = clock_milliseconds();
    CURLMcode code = http->curl->multi_poll(http->multi, NULL, 0, sleep, NULL);
    if (code == CURLM_OK)
        code = http->curl->multi_perform(http->multi, &running);
    http->clock += (uint64_t)(clock_milliseconds() - start);
    if (code != CURLM_OK) {
        error_set(&http->transfers->request->error, "%s", http->curl->multi_strerror(code));
        finish(http, http->transfers, 0);
    }
    collect_answers(http);
    for (struct transfer *each = http->transfers, *next; each; each = next) {
        next = each->next;
        watch(http, each);
    }
}

void http_wait(struct http *http, size_t open)
{
    while (http->open > open)
        step(http, time_to_sleep(http));
}
