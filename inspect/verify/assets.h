/* The public keys that are built in. */
#pragma once

#include "formats/base/bytes.h"

struct bytes builtin_sigstore_root(void);
struct bytes builtin_registry_keys(void);
