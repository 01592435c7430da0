/* One exchange with one server, as a libcurl handle. For http.c. */
#pragma once

#include "inspect/fetch/access.h"
#include "inspect/fetch/curl_api.h"
#include "inspect/fetch/http.h"

struct attempt {
    const struct curl_api *curl;
    struct request *request;
    CURL *handle;
    struct curl_slist *headers;
    uint64_t received;
    curl_off_t expected; /* negative or 0 if the server did not say */
    bool has_body;       /* the request's `restart` has been called */
    bool refused;        /* by the limit or the request's `write`; the request has the reason */
    char etag[HTTP_ETAG_SIZE];
    char detail[CURL_ERROR_SIZE];
};

struct answer {
    long status;          /* 0 if the exchange broke */
    bool transient;       /* worth another attempt */
    bool unreachable;     /* it broke before any status came */
    const char *location; /* absolute; valid until attempt_close */
    uint64_t retry_after; /* milliseconds */
};

/* `attempt` must not move until attempt_close, which is needed whatever the result. */
bool attempt_open(struct attempt *attempt, const char *url, const struct route *route,
                  const struct credentials *credentials);
/* Unless it has a whole 200, it puts the cause in the request's error. */
struct answer attempt_finish(struct attempt *attempt, CURLcode code);
void attempt_close(struct attempt *attempt);
