/* CMS SignedData (RFC 5652) with one signer, as both kinds of code signature use it. */
#pragma once

#include "formats/codesign/trust.h"

struct cms_signer {
    struct bytes issuer, serial, key_id; /* either the first two or the last */
    struct bytes digest_algorithm, signature_algorithm, signature;
    struct der attributes; /* the signed ones */
    struct bytes unsigned_attributes;
};

struct cms {
    size_t size; /* of its encoding, which padding may follow */
    struct bytes content_type;
    struct der content; /* none if it is detached */
    struct bytes certificates;
    struct cms_signer signer;
};

bool cms_parse(struct bytes encoded, struct cms *cms);
/* Takes attributes off `rest` up to the next of this type, and gives its values. */
struct bytes cms_next_attribute(struct bytes *rest, struct bytes type);
/* From the content of an AlgorithmIdentifier. */
bool cms_digest_kind(struct bytes algorithm, enum digest_kind *kind);

/*
 * Sets the signature and trust verdicts and the signer, given that `content` is what was signed.
 * The digest verdict and its algorithm must be in `result` already.
 */
void cms_judge(struct arena *arena, struct trust *trust, const struct cms *cms,
               struct bytes content, struct codesign *result);

/* These keep the first problem. */
void codesign_mismatch(struct codesign *result, const char *problem);
void codesign_reject(struct codesign *result, enum seal_signature verdict, const char *problem);
/* A mismatch if code or data that is loaded lies in or after the signature. */
void codesign_check_overlap(const struct native *native, struct codesign *result);

void authenticode_check(struct arena *arena, struct trust *trust, const struct native *native,
                        struct codesign *result);
void apple_check(struct arena *arena, struct trust *trust, const struct native *native,
                 struct codesign *result);
/* Adds what an entitlements blob grants, in its XML or its DER form. */
void entitlements_read(struct arena *arena, struct bytes blob, native_names *granted);
