/* Checksum lists. Both readers take UTF-8, skip what they do not understand, and cannot fail. */
#pragma once

#include "formats/checksums/listing.h"

/*
 * Lines as sha256sum, BSD's sha256 and `openssl dgst` write them, a name followed by its digest,
 * or a digest alone. A digest is hex of either case, "sha256:HEX" or an SRI string.
 */
void checksums_read(struct listing *listing, struct bytes text);
/* A wheel's RECORD: CSV rows of path, "sha256=BASE64" and size. */
void checksums_read_record(struct listing *listing, struct bytes text);

/* One digest as people paste it: hex of either case, perhaps after "sha256:" or the like. */
bool checksums_parse_digest(struct bytes word, struct digest *digest);
