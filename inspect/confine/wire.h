/*
 * How a worker's result crosses the pipe: JSON values in a binary form that the parent builds while
 * the worker still writes, at a fraction of the cost of text. The reader trusts nothing, and
 * neither does packed.h, which later reads the sealed values among them.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* False if the pipe is closed. */
bool wire_write(int fd, const json_t *value);
/* NULL unless one whole value arrives. */
json_t *wire_read(int fd);
