/* The modules that a script loads, and the local names that it gives them. */
#pragma once

#include "formats/code/site.h"

bool loads_is_bound(const struct site *site, struct bytes name, enum family family);
void loads_bind_result(struct scanner *scanner, size_t before, enum family family);
void loads_read_require(const struct site *site);
void loads_read_import(const struct site *site);
void loads_read_from(const struct site *site);
/* `require` goes by many names. Some specifiers are loaded by whatever is called with them. */
void loads_read_argument(struct scanner *scanner, size_t start, size_t end);
