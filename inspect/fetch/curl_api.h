/* libcurl, loaded on first use: linking it would cost every run more than a small inspection. */
#pragma once

#include "formats/base/error.h"

/* Its type-checking macros would replace the names of the members below. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#undef curl_easy_setopt
#undef curl_easy_getinfo

/* clang-format off */
#define CURL_FUNCTIONS(X)                                                                          \
    X(global_init) X(easy_init) X(easy_cleanup) X(easy_setopt) X(easy_getinfo) X(easy_strerror)    \
    X(multi_init) X(multi_cleanup) X(multi_add_handle) X(multi_remove_handle) X(multi_perform)     \
    X(multi_poll) X(multi_info_read) X(multi_strerror) X(slist_append) X(slist_free_all)
/* clang-format on */

struct curl_api {
#define X(name) __typeof__(curl_##name) *name; /* NOLINT(bugprone-macro-parentheses): a member */
    CURL_FUNCTIONS(X)
#undef X
};

/* Valid until the program ends. NULL if the library is missing or too old. */
const struct curl_api *curl_api_load(struct error *error);
