/*
 * http and https URLs, read strictly and rebuilt from their parts, so that the HTTP library cannot
 * see another host than the one for which credentials were chosen.
 */
#pragma once

#include "formats/base/arena.h"

struct url {
    bool secure;
    const char *host;      /* lower case; IPv6 in brackets */
    const char *authority; /* the host, and the port unless it is the scheme's own */
    const char *origin;    /* scheme://authority */
    const char *path;      /* starts with a slash; unsafe bytes are escaped */
    const char *query;     /* with its question mark, or empty */
    struct bytes login;    /* "user:password", unescaped; or empty */
};

/* Whether `text` starts with http:// or https://, valid or not. */
bool url_is_http(struct bytes text);
/* The parts live in `arena`. */
bool url_parse(struct arena *arena, struct bytes text, struct url *url);
bool url_same_origin(const struct url *a, const struct url *b);
/* What to request: everything but the login. */
const char *url_text(struct arena *arena, const struct url *url);
/* Undoes %XX escapes, except of NUL. */
struct bytes url_decode(struct arena *arena, struct bytes text);
/* The last part of the path, unescaped. */
const char *url_file_name(struct arena *arena, const struct url *url);
/*
 * Text that may be a URL of any scheme, without the parts in which secrets travel: login, query
 * and, for http and https, the fragment.
 */
const char *url_redact(struct arena *arena, struct bytes text);
