/* Sigstore bundles v0.1 to v0.3 that hold an in-toto statement, verified offline. */
#pragma once

#include "formats/base/digest.h"
#include "formats/sigstore/keyring.h"

/* What the bundle must be about, and whom to believe. */
struct bundle_policy {
    const json_t *root; /* a trusted_root.json */
    const struct keyring *keyring;
    const char *purl;   /* "pkg:npm/@scope/name@1.0.0", not percent-encoded; NULL if unknown */
    bool purl_required; /* otherwise a subject may instead have a plain file name */
    /* Gives a digest of the artifact, so that only the kinds that are needed get computed. */
    const struct digest *(*digest)(void *context, enum digest_kind kind);
    void *context;
};

/* From the signing certificate. What it does not say is NULL. */
struct signer {
    const char *identity, *issuer, *repository, *commit, *ref, *workflow, *run, *runner;
};

/* Apart from `judgement` and `keyed`, to be believed only if the judgement holds. */
struct attestation {
    struct judgement judgement;
    bool keyed;                     /* it names a registry's key instead of a certificate */
    const struct registry_key *key; /* if keyed */
    struct signer signer;           /* if not */
    const char *version;            /* of the bundle: "0.1" and so on */
    const char *predicate, *subject;
    time_t signed_at;
    int64_t log_index;
};

/* The result's strings live in `arena`. */
struct attestation bundle_verify(struct arena *arena, const json_t *bundle,
                                 const struct bundle_policy *policy);

/*
 * Appends to the array `bundles` those in a registry's {attestations: [{bundle}]}, in a bare
 * bundle, or in an array of either.
 */
void bundle_collect(json_t *bundles, json_t *document);
/* The same from text, which may also hold one document a line. */
bool bundle_collect_text(json_t *bundles, struct bytes text, struct error *error);
