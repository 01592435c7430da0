/* Two receipts compared, across releases or hosts. */
#pragma once

#include "inspect/model/report.h"

/* A new SCHEMA_RECEIPT_DIFF document, closed, that report_status understands. Takes any JSON. */
json_t *receipt_diff(const json_t *old, const json_t *new);
