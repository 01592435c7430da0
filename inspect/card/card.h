/* Test cards: plans for a trial. Nothing here starts a program. docs/trial.md lists the keys. */
#pragma once

#include "formats/base/arena.h"
#include "inspect/cli/options.h"

#include <jansson.h>

/* What the user chose, checked. */
struct card_choices {
    const char *host;
    json_t *adapter; /* a shipped one's name, a definition, or NULL to pick one from the report */
    json_t *policy;
    json_t *tests;
    enum reading reading;
};

/* From --host, --adapter, --policy, --tests and --as. The values live in `arena`. */
bool card_choose(struct arena *arena, const struct options *options, struct card_choices *choices,
                 struct error *error);
/* A new card. */
json_t *card_draft(const json_t *report, const struct card_choices *choices);
/* What a page needs to draft cards by itself: the new object {hosts, tests, settings}. */
json_t *card_templates(const json_t *report);

/*
 * A saved card, checked, with its policy and tests completed, its digest in lower case, and its
 * `adapter` replaced by the definition, or absent. It lives in `arena`. NULL on an error.
 */
json_t *card_load(struct arena *arena, const char *path, struct error *error);
