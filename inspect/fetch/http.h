/* GET requests, several at a time on one thread, with retries and redirects. */
#pragma once

#include "formats/base/limits.h"
#include "inspect/fetch/config.h"

enum { HTTP_PARALLEL = 16, HTTP_ETAG_SIZE = 256 };
enum { HTTP_OK = 200, HTTP_NOT_MODIFIED = 304, HTTP_NOT_FOUND = 404 };

/* Embedded, as the first member, in its owner, which keeps it alive until `done`. */
struct request {
    struct url url;
    const struct url *registry; /* on whose behalf; NULL for a URL that the user gave */
    const char *accept;         /* for a document, which may also be compressed; or NULL */
    const char *title;          /* for the progress line, or NULL */
    enum limit limit;           /* on the body */
    char etag[HTTP_ETAG_SIZE];  /* to revalidate, or empty; replaced by the answer's */

    /* A 200's body. `restart` comes before each attempt at one, and discards the last. */
    bool (*restart)(struct request *request, struct error *error);
    bool (*write)(struct request *request, struct bytes data, struct error *error);
    /* Called once. It may free the request and submit another, but not wait. */
    void (*done)(struct request *request);

    /* For `done`: HTTP_OK only for a whole body, and 0 without a usable answer. */
    long status;
    struct error error; /* for any other status; it names the URL, and no secret */
};

/* Loads nothing yet. http_free expects that no request is open. */
struct http *http_new(const struct config *config);
void http_free(struct http *http);

/* `done` may be called before this returns. */
void http_submit(struct http *http, struct request *request);
/* Works until at most `open` requests are unfinished. */
void http_wait(struct http *http, size_t open);
