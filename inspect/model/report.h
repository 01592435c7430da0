/*
 * The model of results is the JSON document itself, as docs/json.md describes it, so a saved report
 * and a fresh one are the same thing. These calls fill the parts that reports and diffs share.
 */
#pragma once

#include "inspect/model/rule.h"

#include <jansson.h>

#define SCHEMA_REPORT "assay.report/1"
#define SCHEMA_DIFF "assay.diff/1"
#define SCHEMA_CARD "assay.card/1"
#define SCHEMA_RECEIPT "assay.receipt/1"
#define SCHEMA_RECEIPT_DIFF "assay.receipt-diff/1"

/* Exit statuses. */
enum status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_UNFINISHED };

enum check { CHECK_VERIFIED, CHECK_MISMATCH, CHECK_UNAVAILABLE };

/* A complete report on `source` that holds nothing yet. */
json_t *report_new(const char *source);

/* `path` may be NULL. The finding is borrowed; callers add its `line` or `offset`. */
json_t *report_finding(json_t *report, const struct rule *rule, const char *path,
                       const char *format, ...) __attribute__((format(printf, 4, 5)));
/* A mismatch exits 1. So that an unavailable check exits 3, say that the user `requested` it. */
json_t *report_check(json_t *report, const char *id, enum check status, bool requested,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));
/* Adds a sentence to `not_checked`: something left out on purpose, which leaves `complete` true. */
void report_not_checked(json_t *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Moves what the three calls above put in `part` into `report`. */
void report_merge(json_t *report, const json_t *part);
/* Sorts the findings, gravest first, and applies their limit. Call it last. */
void report_close(json_t *report);

/* What is no known severity counts as high. */
enum severity finding_severity(const json_t *finding);
bool finding_is_waived(const json_t *finding);
/* From `complete`, `checks`, and the `findings` that have no `waiver`. */
enum status report_status(const json_t *report, enum severity fail_on);
enum status status_worst(enum status a, enum status b);
