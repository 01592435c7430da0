/* Takes secrets out of what an SDK said or was seen to pass on. */
#pragma once

#include <jansson.h>

/* In place: every `arguments` list and every `stdout` and `stderr`, at any depth. */
void redact_evidence(json_t *evidence);
