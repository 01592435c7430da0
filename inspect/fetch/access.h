/* Which credentials, proxy and trusted certificates go with a URL. */
#pragma once

#include "inspect/fetch/config.h"

/* Strings are NULL where they do not apply. */
struct credentials {
    const char *authorization; /* the header's value */
    const char *certificate_file, *key_file;
    const char *note; /* for a refusal: where they came from, or why there are none; not secret */
    bool withheld;    /* some are configured, and could not be sent */
};

struct route {
    const char *proxy; /* "" for none */
    const char *no_proxy;
    const char *ca_file, *ca_text; /* replace the system's roots */
    const char *extra_ca_file;     /* adds to them */
    bool verify;
};

/*
 * `registry` is the one on whose behalf `url` is fetched, or NULL if the user gave the URL. The
 * result is for the URL's origin alone.
 */
struct credentials access_credentials(const struct config *config, struct arena *arena,
                                      const struct url *url, const struct url *registry);
struct route access_route(const struct config *config, struct arena *arena, const struct url *url);
