/* Findings that a reviewer has accepted. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

/* NULL if the file is unreadable or wrong. */
json_t *waivers_load(const char *path, struct error *error);
/* Gives each accepted finding of a report or diff a `waiver`. */
void waivers_apply(const json_t *waivers, json_t *document);
