/* Subresource Integrity strings, as npm reads them. */
#pragma once

#include "formats/base/digest.h"

/* The strongest algorithm that has a well-formed digest in `sri`. False if there is none. */
bool sri_strongest(struct bytes sri, enum digest_kind *kind);
/* Takes the next well-formed digest off `rest`. */
bool sri_next(struct bytes *rest, struct digest *digest);
/* True if `actual` is of the strongest algorithm and equals one of its digests. */
bool sri_matches(struct bytes sri, const struct digest *actual);
/* Appends "sha512-...". */
void sri_format(struct buffer *out, const struct digest *digest);
