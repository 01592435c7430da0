/*
 * Keys, certificates and validity periods as Sigstore's JSON holds them. What is returned belongs
 * to the arena. Anything absent or ill-formed is empty or NULL, and verifies nothing.
 */
#pragma once

#include "formats/base/doc.h"

#include <openssl/x509.h>
#include <time.h>

/* The bytes that base64 text stands for. */
struct bytes material_decode(struct arena *arena, struct bytes base64);
/* The same for the string at a doc_at path. */
struct bytes material_bytes(struct arena *arena, const json_t *object, const char *path);
/* A whole number that is not negative, which protobuf's JSON writes as a string and omits if 0. */
bool material_number(const json_t *object, const char *path, int64_t *number);

struct bytes material_string(const ASN1_STRING *string);
bool material_time(const ASN1_TIME *time, time_t *instant);

/* From a DER SubjectPublicKeyInfo. */
EVP_PKEY *material_key(struct arena *arena, struct bytes der);
X509 *material_certificate(struct arena *arena, struct bytes der);
/* The certificates of an authority in a trusted root, its anchor last. */
STACK_OF(X509) * material_chain(struct arena *arena, const json_t *authority);
/* Trusts only the anchor of `chain`, and judges validity at `when`. */
X509_STORE *material_store(struct arena *arena, STACK_OF(X509) * chain, time_t when);

/* The log with this id, from an array of them in a trusted root. */
const json_t *material_log(struct arena *arena, const json_t *logs, struct bytes id);
bool material_log_signed(struct arena *arena, const json_t *log, struct bytes message,
                         struct bytes signature);
/* Whether `when` lies in {start, end}. A bound that is absent is open. */
bool material_covers(const json_t *period, time_t when);

/* ECDSA with the hash that suits the curve, RSA PKCS #1 with SHA-256, or Ed25519. */
bool material_signed(EVP_PKEY *key, struct bytes message, struct bytes signature);
