/* What the views of cards and receipts share. */
#pragma once

#include "reports/page.h"

/* "name@version", or else the artifact's source. */
const char *card_part_subject(struct page *page, const json_t *document);
/* A program and its arguments on one line. */
const char *card_part_command(struct page *page, const json_t *words);
/* The field "Policy", on several lines. */
void card_part_policy(struct page *page, const json_t *policy);
/* A section that shows a value as indented JSON; nothing if it is absent or null. */
void card_part_json(struct page *page, const char *title, const json_t *value);
