/* What confines a process, as the kernel shows it to the observer. */
#pragma once

#include <jansson.h>
#include <sys/types.h>

/* The receipt's `observed`, new. With a `probe` of 0, that of a probe that was never seen. */
json_t *backend_observe(pid_t probe);
/* The part of it that needs no hashing: namespaces and restrictions. */
json_t *backend_glance(pid_t probe);
