/* What a checksum list or an SBOM says about files and components, whatever its format. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/digest.h"
#include "formats/base/error.h"

enum claim_subject {
    CLAIM_FILE,
    CLAIM_COMPONENT, /* a library or program, whose name may or may not be a file's */
    CLAIM_PACKAGE,   /* the digest is probably that of the archive it was published in */
};

/* "This file has this digest." */
struct claim {
    struct bytes path; /* as written; empty for a bare digest */
    struct digest digest;
    bool hashed; /* false if the file is named with no digest of a known kind */
    enum claim_subject about;
    size_t line; /* 0 where the format has no lines */
};

struct listed_component {
    struct bytes name, version, purl;
};

/* A zeroed listing with an arena is empty. All that it holds is copied into the arena. */
struct listing {
    struct arena *arena;
    const char *format; /* NULL until a reader has recognised the text */
    LIST_OF(struct claim) claims;
    LIST_OF(struct listed_component) components;
    size_t odd_line; /* the first line that was not understood, or 0 */
    bool overflowed; /* there were more entries than LIMIT_MEMBERS */
};

/*
 * Offers one of a file's digests. The claim keeps SHA-256, which is known for every member, and
 * otherwise the strongest. The zeros that some generators write for "unknown" are dropped.
 */
void claim_offer(struct claim *claim, const struct digest *digest);
/* The same, if `algorithm` is a known one and `hex` has its length. */
void claim_offer_hex(struct claim *claim, struct bytes algorithm, struct bytes hex);
/* Sets the digest, if `base64` holds one of this kind. */
void claim_set_base64(struct claim *claim, enum digest_kind kind, struct bytes base64);

void listing_add_claim(struct listing *listing, const struct claim *claim);
void listing_add_component(struct listing *listing, const struct listed_component *component);
/* False, naming the limit, if entries were dropped. */
bool listing_is_whole(const struct listing *listing, struct error *error);
