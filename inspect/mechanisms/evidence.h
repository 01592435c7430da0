/*
 * How the other analyses hand text to the table of sandbox mechanisms, during their visit, so that
 * no member is read twice. Each call matches at once, keeps only hits, and does nothing unless
 * ANALYSIS_MECHANISMS was requested.
 */
#pragma once

#include "inspect/scan/scan.h"

/* A symbol or library that the member itself imports. */
void evidence_import(struct visit *visit, struct bytes name);
/* Printable text in a binary, outside any executable embedded in it, at `offset` in the member. */
void evidence_binary_string(struct visit *visit, struct bytes text, uint64_t offset);
/* The content of a string or template literal; `text` must be a view into visit->data. */
void evidence_script_string(struct visit *visit, struct bytes text);

/* The two string calls ignore anything shorter, so callers may too. */
enum { EVIDENCE_SHORTEST = 5 };
