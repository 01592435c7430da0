/* Authenticode and Mach-O code signatures, as three verdicts that never stand in for each other. */
#pragma once

#include "formats/base/digest.h"
#include "formats/base/error.h"
#include "formats/native/native.h"

#include <time.h>

/* Are the file's bytes those that the signature describes? */
enum seal_digest { SEAL_DIGEST_NONE, SEAL_DIGEST_MATCH, SEAL_DIGEST_MISMATCH };

/* Did the holder of the enclosed certificate's key sign that description? */
enum seal_signature {
    SEAL_UNSIGNED,
    SEAL_AD_HOC,
    SEAL_VALID,
    SEAL_UNSUPPORTED,
    SEAL_INVALID,
};

/* Strings live in the arena, and are NULL where there is nothing to say. */
struct codesign {
    enum seal_digest digest;
    enum seal_signature signature;
    bool trusted;         /* both hold, and the certificate leads to a root, for signing code */
    const char *problem;  /* why the digest or the signature does not hold */
    const char *distrust; /* why a valid signature is not trusted */

    enum digest_kind algorithm; /* the weakest on which the verdicts rest */
    struct digest computed;     /* the Authenticode digest, or that of the code directory */
    const char *signer, *organization, *certified_team, *issuer;
    struct digest certificate; /* SHA-256, if there is a signer */
    time_t timestamp;          /* 0 if there is none */
    bool timestamp_trusted;
    uint64_t unsigned_bytes; /* not zero, in or after the signature, and covered by nothing */

    /* Mach-O only. */
    struct bytes identifier, team;
    bool hardened_runtime;
    native_names entitlements;
};

/* Roots, and the certificates parsed so far. Threads may share it once the roots are added. */
struct trust *trust_new(time_t now);
void trust_free(struct trust *trust);
/* Borrows PEM text or DER. Nothing is decoded until a signature needs a root. */
void trust_add_roots(struct trust *trust, struct bytes roots);
/* False if `roots` has no certificate, or a damaged one. */
bool trust_check_roots(struct bytes roots, struct error *error);

/* Works on what the headers gave even if the rest of the binary is malformed. */
struct codesign codesign_check(struct arena *arena, struct trust *trust,
                               const struct native *native);
