/* The backend-neutral policy. docs/trial.md lists its keys. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

/* The `command` that asks for nothing but the probe. */
#define POLICY_PROBE "{probe}"
/* Where a trial keeps its own files; a policy cannot name anything in it. */
#define POLICY_TRIAL_ROOT "/trial"

/* A new policy with every key: what `given` says, or the default. NULL `given` is all defaults. */
json_t *policy_complete(const json_t *given, struct error *error);
/* Each key in turn, as a doc_at path; NULL past the last. */
const char *policy_key(size_t index);
bool policy_is_key(const char *key);
/* Fails if `key` has a fixed set of values and the shell pattern matches none of them. */
bool policy_check_pattern(const char *key, const char *pattern, struct error *error);
/* The keys that have a fixed set of values: [{key, title, choices}]. */
json_t *policy_describe(void);
/* True if the key allows something by default, and the policy leaves it so: it asks for nothing. */
bool policy_tolerates(const json_t *policy, const char *key);

/* The host classes that a policy can be planned for. Ends with NULL. */
extern const char *const policy_hosts[];
bool policy_is_host(const char *name);
