/* Adapters: data that turns the neutral policy into an SDK's calls. See docs/adapters.md. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

/* For messages. */
#define ADAPTER_NAMES "mxc, mxc-node, srt and bubblewrap"

/* A new copy of a shipped adapter; NULL if there is none of that name. */
json_t *adapter_shipped(const char *name);
/* Whether a shipped adapter lists `program` in its `needs`. */
bool adapter_shipped_needs(const char *program);
/* The one shipped adapter that matches a report's files, new; NULL if none or several do. */
json_t *adapter_for_report(const json_t *report);
/* Checks its keys, and that it expands under a completed policy. */
bool adapter_check(const json_t *adapter, const json_t *policy, struct error *error);
/* True for an array of strings that hold no NUL. */
bool adapter_is_texts(const json_t *value);

/* What a template can name besides the policy's keys. */
struct adapter_facts {
    const char *host, *arch, *version;
    const char *sdk, *program, *files, *request, *home, *work;
    const char *const *system; /* the folders that programs load from; ends with NULL */
    const char *const *argv;   /* the workload; ends with NULL */
};

/*
 * The new object {request, discovery, validation, launch, unexpressed, uses_artifact, permissive}.
 * A call is an array of strings, or absent if the SDK has none. NULL on an error.
 */
json_t *adapter_calls(const json_t *adapter, const json_t *policy,
                      const struct adapter_facts *facts, struct error *error);
