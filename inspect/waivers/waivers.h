/* Findings that a reviewer has accepted. docs/waivers.md describes the file. */
#pragma once

#include "formats/base/error.h"

#include <jansson.h>

/* An array of checked waivers. NULL if the file is unreadable or wrong. */
json_t *waivers_load(const char *path, struct error *error);
/*
 * Gives each accepted finding of a report or diff a `waiver`, and takes away every other. With NULL
 * `waivers`, those that a saved document holds are judged again, as if read from a file today.
 */
void waivers_apply(const json_t *waivers, json_t *document);
