/* Package URLs: "pkg:cargo/ring@0.17.14". */
#pragma once

#include "formats/base/arena.h"

struct purl {
    struct bytes type, name, version; /* the name includes its namespace */
};

/* With percent escapes undone. It is `text` itself, or lives in `arena`. */
struct bytes purl_decode(struct arena *arena, struct bytes text);
/* All empty if `text` is no package URL. */
struct purl purl_parse(struct arena *arena, struct bytes text);
