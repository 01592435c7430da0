/* JSON documents: what jansson lacks. Every getter accepts NULL and values of the wrong type. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/error.h"

#include <jansson.h>

/*
 * Parses as npm does: a BOM is dropped, ill-formed UTF-8 and lone surrogates become U+FFFD, and the
 * last duplicate key wins. `flags` are jansson's. NULL on failure, with the line and column.
 */
json_t *doc_parse(struct bytes text, size_t flags, struct error *error);
/* The value as text, by jansson's `flags`. Use this, not json_dumps, whose result is a slab. */
const char *doc_dump(struct arena *arena, const json_t *value, size_t flags);
/* For a document that the process needs until it exits, where walking it to free it is waste. */
void doc_abandon(json_t *value);
/* Gives the reference to the arena, and returns `value`. */
json_t *doc_adopt(struct arena *arena, json_t *value);

/* Follows keys separated by dots, as in "package.name". Borrowed; NULL if absent. */
json_t *doc_at(const json_t *object, const char *path);
/*
 * The string at `path`. NULL if it is none or holds a NUL, so that a prefix never compares equal.
 */
const char *doc_text(const json_t *object, const char *path);
bool doc_text_is(const json_t *object, const char *path, const char *text);
/* The number at `path`, or 0. */
json_int_t doc_integer(const json_t *object, const char *path);
/* A string's bytes, NULs included; empty for anything else. */
struct bytes doc_bytes(const json_t *string);
bool doc_has_text(const json_t *array, const char *text);

/* New strings from any bytes: what is ill-formed becomes U+FFFD. Use these for package text. */
json_t *doc_string(struct bytes text);
json_t *doc_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_t *doc_vprintf(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
/* NULL sets null. */
void doc_set_text(json_t *object, const char *key, const char *text);
void doc_set_integer(json_t *object, const char *key, uint64_t value);

/* The container under `key`, made if it is not there. Borrowed. */
json_t *doc_array(json_t *object, const char *key);
json_t *doc_object(json_t *object, const char *key);

/* A stable sort in place. */
void doc_sort(json_t *array, int (*compare)(const json_t *, const json_t *));
/* Sorts an array of strings by bytes and drops repeats. */
void doc_sort_unique(json_t *strings);
