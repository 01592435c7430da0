/* The tests that a card can ask for. How one is carried out is each host's own matter. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

struct card_test {
    const char *id; /* "area.what" */
    const char *title;
    const char *setting;   /* the policy key that decides what is expected; NULL for always deny */
    const char *opened_by; /* the policy's path list in which "/" permits the access */
    bool grant;            /* must be allowed, and is on every card */
};

/* Ends in a row whose id is NULL. */
extern const struct card_test card_tests[];

const struct card_test *card_test_named(const char *id);
/* "deny" or "allow", under a completed policy. */
const char *card_test_expected(const struct card_test *test, const json_t *policy);
/* A card's `tests`. `list` holds ids and areas, separated by commas; NULL means all. */
json_t *card_tests_plan(const char *list, const json_t *policy, struct error *error);
/* Checks the `tests` of a card that may have been edited, and gives them in the table's order. */
json_t *card_tests_check(const json_t *tests, const json_t *policy, struct error *error);
/* The table as JSON. */
json_t *card_tests_describe(void);
