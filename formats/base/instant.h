/* Times as RFC 3339 writes them, to the second. */
#pragma once

#include <stdbool.h>
#include <time.h>

struct instant_text {
    char text[40];
};

/* False for NULL. */
bool instant_parse(const char *text, time_t *instant);
struct instant_text instant_format(time_t instant);
