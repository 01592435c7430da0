#include "inspect/verify/assets.h"

#include "formats/base/embed.h"

EMBED(builtin_sigstore_root, "inspect/verify/keys/trusted_root.json")
EMBED(builtin_registry_keys, "inspect/verify/keys/npm_keys.json")
