/* Why something failed, in words for the user. The caller owns it, usually on its stack. */
#pragma once

#include <stdbool.h>

struct error {
    char message[1024];
};

/* Both return false, so that a failing function can end in `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "context: " before the message that is there. */
bool error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
