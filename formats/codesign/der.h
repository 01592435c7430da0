/*
 * Just enough ASN.1 to cut a signature into its parts. OpenSSL's own CMS parser decodes every
 * certificate's key, which costs more than hashing a small binary.
 */
#pragma once

#include "formats/base/bytes.h"

enum der_tag {
    DER_BOOLEAN = 0x01,
    DER_INTEGER = 0x02,
    DER_OCTETS = 0x04,
    DER_OID = 0x06,
    DER_UTF8 = 0x0c,
    DER_TIME = 0x18,
    DER_CONSTRUCTED = 0x20,
    DER_SEQUENCE = 0x30,
    DER_SET = 0x31,
    DER_PRIMITIVE_0 = 0x80,
    DER_CONTEXT_0 = 0xa0,
    DER_CONTEXT_1 = 0xa1,
};

/* Zeroed, it is no element. */
struct der {
    uint8_t tag;
    struct bytes whole, content;
};

/* Takes one element off `rest`, or none if it is malformed. BER's open lengths are accepted. */
struct der der_next(struct bytes *rest);
/* The same, but takes nothing unless the element has this tag. */
struct der der_take(struct bytes *rest, enum der_tag tag);
/* The content of the first element of `data`, if that has this tag. */
struct bytes der_inside(struct bytes data, enum der_tag tag);

/* The fields by which a certificate is found. Names keep their header. */
struct der_certificate {
    struct bytes whole, serial, issuer, subject;
};

/* Takes the next certificate off a list, passing over whatever else is in it. */
bool der_next_certificate(struct bytes *rest, struct der_certificate *certificate);
