/* A card's calls, with this host's paths filled in. */
#pragma once

#include "formats/base/error.h"
#include "inspect/trial/linux/attempts.h"

#include <jansson.h>

/* The probe's argument; see attempts.h. */
struct sheet {
    char text[SHEET_SIZE + 1];
};

/* The folders that programs load from. Ends with NULL. */
extern const char *const calls_system_folders[];

/* A blank sheet with those of the card's tests that belong to a launch with this ending. */
struct sheet calls_sheet(const json_t *card, enum ending ending);
/* adapter_calls for this workload, with the trial's own folders added to the policy. */
json_t *calls_for(const json_t *card, const char *const *argv, json_int_t timeout_ms,
                  struct error *error);
