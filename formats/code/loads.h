/* The modules that a script loads, and the local names that it gives them. */
#pragma once

#include "formats/code/site.h"

/* Whether `name` stands for a module of `family`, or for a member of one, at this site. */
bool loads_is_bound(const struct site *site, struct bytes name, enum family family);
/* Binds the name or pattern that is assigned the expression after `before`. */
void loads_bind_result(struct scanner *scanner, size_t before, enum family family);

/* Each reads on from its keyword, and notes what is loaded. */
void loads_read_require(const struct site *site);
void loads_read_import(const struct site *site);
void loads_read_from(const struct site *site);
/* `require` goes by many names. Some specifiers are loaded by whatever is called with them. */
void loads_read_argument(struct scanner *scanner, size_t start, size_t end);
