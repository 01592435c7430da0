/* The parts of an SDK's API that drive its sandbox, inferred from their names. */
#pragma once

#include "formats/base/arena.h"

#include <jansson.h>

/* Adds the calls, `policy` and `weakening` of the report's `api` to `sandbox_api`. */
void surface_describe(struct arena *arena, const json_t *report, json_t *sandbox_api);
/* Puts `weakening` in order, gravest reason first. */
void surface_sort_switches(json_t *weakening);
