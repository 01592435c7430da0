/* Declares NAME_suite() for each tests/unit/NAME_test.c. */
#pragma once

#include <check.h>

#define SUITE(name) Suite *name##_suite(void);
#include "suites.h"
#undef SUITE

/* A suite of one case. The list of tests ends with NULL. */
Suite *suite_of(const char *name, const TTest *const *tests);
#define SUITE_OF(name, ...) suite_of(name, (const TTest *const[]){__VA_ARGS__, NULL})
