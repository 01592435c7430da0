/* One waiver, as it stands in the file and in a finding. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/error.h"

#include <jansson.h>

/* False unless every key is known and well-formed, and the rule can be waived. */
bool waiver_check(const json_t *waiver, struct error *error);
/* For a checked waiver: whether its last day has passed, in UTC. */
bool waiver_has_expired(const json_t *waiver);
