#include "inspect/fetch/attempt.h"

#include "formats/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* An error page is read, up to this size, only so that its connection can be used again. */
enum { LONGEST_ERROR_PAGE = 64 * 1024, RECEIVE_BUFFER = 256 * 1024, HTTP_PORT = 80 };

static const struct {
    long status;
    const char *meaning;
    bool transient;
} statuses[] = {
    {400, "bad request"},
    {401, "unauthorized"},
    {403, "forbidden"},
    {404, "not found"},
    {407, "the proxy needs a login"},
    {408, "request timeout", true},
    {420, "too many requests", true},
    {429, "too many requests", true},
};

static const CURLcode transient_codes[] = {
    CURLE_COULDNT_CONNECT, CURLE_OPERATION_TIMEDOUT, CURLE_PARTIAL_FILE,
    CURLE_GOT_NOTHING,     CURLE_SEND_ERROR,         CURLE_RECV_ERROR,
    CURLE_HTTP2,           CURLE_HTTP2_STREAM,       CURLE_SSL_CONNECT_ERROR,
};

static long number_of(const struct attempt *attempt, CURLINFO which)
{
    long value = 0;
    attempt->curl->easy_getinfo(attempt->handle, which, &value);
    return value;
}

static bool start_body(struct attempt *attempt)
{
    struct request *request = attempt->request;
    if (attempt->has_body)
        return true;
    attempt->has_body = true;
    attempt->curl->easy_getinfo(attempt->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T,
                                &attempt->expected);
    return (attempt->expected < 0 ||
            limit_allows(request->limit, (uint64_t)attempt->expected, &request->error)) &&
           request->restart(request, &request->error);
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    struct attempt *attempt = context;
    struct request *request = attempt->request;
    size *= one;
    attempt->received += size;
    if (number_of(attempt, CURLINFO_RESPONSE_CODE) != HTTP_OK)
        return attempt->received <= LONGEST_ERROR_PAGE ? size : 0;
    attempt->refused = !start_body(attempt) ||
                       !limit_allows(request->limit, attempt->received, &request->error) ||
                       !request->write(request, bytes_of(data, size), &request->error);
    return attempt->refused ? 0 : size;
}

static size_t on_header(char *data, size_t one, size_t size, void *context)
{
    struct attempt *attempt = context;
    struct bytes value = bytes_of(data, one * size);
    struct bytes name;
    bytes_split(&value, ':', &name);
    value = bytes_trim(value);
    if (bytes_is_nocase(name, "etag") && value.size < sizeof attempt->etag &&
        !bytes_contains(value, BYTES("\r")))
        snprintf(attempt->etag, sizeof attempt->etag, "%.*s", BYTES_ARG(value));
    return one * size;
}

static void add_header(struct attempt *attempt, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    char *line = memory_printf("%s: %s", name, value);
    attempt->headers = attempt->curl->slist_append(attempt->headers, line);
    free(line);
    if (!attempt->headers)
        memory_exhausted();
}

#define SET(option, value)                                                                         \
    (attempt->curl->easy_setopt(attempt->handle, CURLOPT_##option, value) == CURLE_OK)

/* npm's settings hold for an https proxy too, for which libcurl has options of its own. */
#define SET_BOTH(option, value) (SET(option, value) && SET(PROXY_##option, value))

static bool set_trust(struct attempt *attempt, const struct route *route)
{
    if (!route->verify)
        return SET_BOTH(SSL_VERIFYPEER, 0L) && SET_BOTH(SSL_VERIFYHOST, 0L);
    if (!route->ca_file && !route->ca_text)
        return !route->extra_ca_file || SET_BOTH(CAINFO, route->extra_ca_file);
    /* libcurl copies the text, and does not write to it. */
    struct curl_blob text = {(void *)route->ca_text, bytes_str(route->ca_text).size,
                             CURL_BLOB_COPY};
    return SET_BOTH(CAPATH, NULL) && SET_BOTH(CAINFO, route->ca_file) &&
           (route->ca_file || SET_BOTH(CAINFO_BLOB, &text));
}

static bool set_route(struct attempt *attempt, const struct route *route)
{
    /* For a URL without a port, libcurl would try 1080. */
    bool plain = bytes_is_nocase(bytes_until(bytes_str(route->proxy), ':'), "http");
    return SET(PROXY, route->proxy) && (!plain || SET(PROXYPORT, (long)HTTP_PORT)) &&
           SET(NOPROXY, route->no_proxy) && set_trust(attempt, route);
}

static bool set_secure(struct attempt *attempt, const struct credentials *credentials)
{
    /* Waiting lets requests share one HTTP/2 connection. */
    return SET(PIPEWAIT, 1L) &&
           (!credentials->certificate_file || !credentials->key_file ||
            (SET(SSLCERT, credentials->certificate_file) && SET(SSLKEY, credentials->key_file)));
}

bool attempt_open(struct attempt *attempt, const char *url, const struct route *route,
                  const struct credentials *credentials)
{
    struct request *request = attempt->request;
    attempt->handle = attempt->curl->easy_init();
    if (!attempt->handle)
        memory_exhausted();
    add_header(attempt, "Accept", request->accept);
    add_header(attempt, "If-None-Match", request->etag);
    add_header(attempt, "Authorization", credentials->authorization);
    bool ready =
        SET(URL, url) && SET(HTTPHEADER, attempt->headers) &&
        SET(USERAGENT, "assay/" ASSAY_VERSION) && SET(NOSIGNAL, 1L) && set_route(attempt, route) &&
        SET(SUPPRESS_CONNECT_HEADERS, 1L) && SET(ERRORBUFFER, attempt->detail) &&
        SET(BUFFERSIZE, (long)RECEIVE_BUFFER) && SET(WRITEFUNCTION, on_body) &&
        SET(WRITEDATA, attempt) && SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, attempt) &&
        (!request->accept || SET(ACCEPT_ENCODING, "")) &&
        (!bytes_starts(bytes_str(url), BYTES("https:")) || set_secure(attempt, credentials));
    return ready || error_set(&request->error, "this libcurl lacks an option that is needed");
}

void attempt_close(struct attempt *attempt)
{
    attempt->curl->easy_cleanup(attempt->handle);
    attempt->curl->slist_free_all(attempt->headers);
    attempt->handle = NULL;
    attempt->headers = NULL;
}

/* libcurl's detailed message can quote a proxy's URL with its password, so few codes use it. */
static struct answer broken(struct attempt *attempt, CURLcode code, long status)
{
    struct error *error = &attempt->request->error;
    int cause = (int)number_of(attempt, CURLINFO_OS_ERRNO);
    long tunnel = number_of(attempt, CURLINFO_HTTP_CONNECTCODE);
    if (tunnel >= 300) {
        error_set(error, "the proxy refused the connection with HTTP %ld", tunnel);
        return (struct answer){.transient = tunnel >= 500};
    }
    if (code == CURLE_PARTIAL_FILE)
        error_set(error, "the answer was cut off after %llu bytes",
                  (unsigned long long)attempt->received);
    else if (code == CURLE_COULDNT_CONNECT && cause)
        error_set(error, "cannot connect: %s", strerror(cause));
    else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        error_set(error, "%s (cafile in .npmrc names the certificates to trust)", attempt->detail);
    else
        error_set(error, "%s", attempt->curl->easy_strerror(code));

    struct answer answer = {.unreachable = !status};
    for (size_t i = 0; i < COUNT_OF(transient_codes); i++)
        answer.transient |= code == transient_codes[i];
    return answer;
}

static struct answer declined(struct attempt *attempt, long status)
{
    struct answer answer = {status, .transient = status >= 500};
    const char *meaning = answer.transient ? "server error" : "unexpected";
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (statuses[i].status == status) {
            meaning = statuses[i].meaning;
            answer.transient = statuses[i].transient;
        }
    }
    error_set(&attempt->request->error, "HTTP %ld, %s", status, meaning);

    curl_off_t seconds = 0;
    attempt->curl->easy_getinfo(attempt->handle, CURLINFO_RETRY_AFTER, &seconds);
    answer.retry_after = seconds > 0 && seconds < INT32_MAX ? (uint64_t)seconds * 1000 : 0;
    if (status != HTTP_NOT_MODIFIED)
        attempt->curl->easy_getinfo(attempt->handle, CURLINFO_REDIRECT_URL, &answer.location);
    return answer;
}

struct answer attempt_finish(struct attempt *attempt, CURLcode code)
{
    long status = number_of(attempt, CURLINFO_RESPONSE_CODE);
    if (attempt->refused)
        return (struct answer){0};
    if (status > HTTP_OK)
        return declined(attempt, status);
    if (code != CURLE_OK || status != HTTP_OK)
        return broken(attempt, code, status);
    memcpy(attempt->request->etag, attempt->etag, sizeof attempt->etag);
    return (struct answer){start_body(attempt) ? HTTP_OK : 0};
}
