/* Shared by the summary and the detail of native code. */
#pragma once

#include "reports/views/views.h"

/* A key in the report and its words for people. A table ends in a NULL key. */
struct label {
    const char *key, *text;
};

extern const struct label natives_capability_labels[], natives_protection_labels[];

/* The key itself if the table lacks it. */
const char *natives_label(const struct label *labels, const char *key);

/* The three verdicts on a signature, taken together. */
enum standing {
    STANDING_UNSIGNED,
    STANDING_AD_HOC,
    STANDING_BROKEN,
    STANDING_UNCHECKED,
    STANDING_CLAIMED,
    STANDING_TRUSTED,
    STANDING_COUNT
};

enum standing natives_standing(const json_t *native);

void natives_detail(struct page *page, const json_t *report);
