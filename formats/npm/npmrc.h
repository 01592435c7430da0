/* npm's settings, gathered from the environment and from .npmrc files. */
#pragma once

#include "formats/base/map.h"

struct npmrc_setting {
    const char *value;    /* those of a list, `key[]=`, are joined by line ends */
    const char *place;    /* "PATH:LINE" or the variable's name, for messages */
    const char *unset;    /* a ${VARIABLE} in the value that the environment lacks, or NULL */
    const char *layer;    /* the `path` that npmrc_add_file got; NULL for the environment */
    const char *borrowed; /* a variable that part of the value came from, or NULL */
    const char *embedded; /* a borrowed one that is anything but the whole start of a URL */
};

/* Layers are added in order of precedence: a key that is set already stays as it is. */
struct npmrc {
    struct arena *arena;
    char *const *environment; /* "NAME=value" strings, then NULL */
    struct map settings;
    LIST_OF(const char *) keys; /* lower case */
};

/* The npm_config_* variables. */
void npmrc_add_environment(struct npmrc *npmrc);
/* `path` must outlive the settings. Any text is valid, as it is for npm. */
void npmrc_add_file(struct npmrc *npmrc, const char *path, struct bytes text);
/* NULL if it is not set, empty or "null". Keys have no letter case. */
const struct npmrc_setting *npmrc_get(const struct npmrc *npmrc, const char *key);
