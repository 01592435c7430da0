/* From what a trial saw to what it proves. Nothing here knows a host or starts a program. */
#pragma once

#include "inspect/model/report.h"

/*
 * Gives each of the receipt's `tests` its outcome, from its `control`, `probe` and `witness`, and
 * then adds `differences`, `cleanup.status`, `not_tested`, `verdict` and `reason`.
 */
void receipt_judge(json_t *receipt);

/* The exit status. A saved receipt gets 0 only if its tests bear its verdict out. */
enum status receipt_status(const json_t *receipt);

/* The entry with this id in a card's or receipt's `tests`; NULL if there is none. Borrowed. */
json_t *receipt_test(const json_t *tests, const char *id);
