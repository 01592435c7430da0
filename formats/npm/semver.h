/* Versions and ranges, read as loosely as npm reads them. */
#pragma once

#include "formats/base/arena.h"

struct semver {
    uint64_t number[3];
    struct bytes prerelease; /* borrowed from the text; empty for a release */
};

struct semver_range {
    LIST_OF(struct semver_set) alternatives;
};

bool semver_parse(struct bytes text, struct semver *version);
/* Negative, zero or positive. Build metadata does not count. */
int semver_compare(const struct semver *a, const struct semver *b);

/* Like npm, drops the words that it cannot read, and fails only if none is left. */
bool semver_range_parse(struct arena *arena, struct bytes text, struct semver_range *range);
bool semver_satisfies(const struct semver *version, const struct semver_range *range);
