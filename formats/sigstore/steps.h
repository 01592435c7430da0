/* The steps of bundle_verify. Each records what is wrong in the judgement. */
#pragma once

#include "formats/sigstore/bundle.h"
#include "formats/sigstore/material.h"

struct verification {
    struct arena *arena;
    const struct bundle_policy *policy;
    struct attestation *result;
    struct judgement *judgement;
    const json_t *material; /* the bundle's verificationMaterial */
    bool needs_proof;       /* from v0.2 on; v0.1 needs the log's promise instead */

    struct bytes payload, signature;
    struct digest payload_hash, signed_hash; /* SHA-256 of the payload, and of DSSE's encoding */
    struct bytes verifier;                   /* the certificate or public key, in DER */
    X509 *certificate;                       /* NULL if a key signed */
    LIST_OF(time_t) times;                   /* when a trusted party saw the signature */
};

/* The statement is about the artifact. */
void statement_verify(struct verification *verification);
/* Adds the times of RFC 3161 timestamps. Returns how many are from unknown authorities. */
size_t timestamps_verify(struct verification *verification);
/* A trusted log holds the signature. Adds the times that it signed; run it after timestamps. */
void rekor_verify(struct verification *verification);
/* One entry's body is about this envelope. */
void rekor_verify_body(struct verification *verification, const json_t *entry, struct bytes text);
/* One entry's inclusion proof, and the checkpoint under which it stands. */
void merkle_verify(struct verification *verification, const json_t *log, const json_t *proof,
                   struct bytes body);
/* The certificate was good at every trusted time, and was itself logged. */
void fulcio_verify(struct verification *verification);
struct signer fulcio_signer(struct arena *arena, const X509 *certificate);
