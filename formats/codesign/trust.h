/* Certificates and their chains, for the other files in this folder. */
#pragma once

#include "formats/codesign/codesign.h"
#include "formats/codesign/der.h"

#include <openssl/x509.h>

enum purpose { PURPOSE_CODE, PURPOSE_TIMESTAMP };

/* More than any real signature carries; the rest are not looked at. */
enum { TRUST_MOST_CERTIFICATES = 32 };

/* Lives as long as the arena. NULL if it is malformed. */
X509 *trust_parse(struct arena *arena, struct trust *trust, struct bytes certificate);
/* False if no root could end a chain through these certificates. Parses none of them. */
bool trust_has_root_for(struct trust *trust, struct bytes certificates);
/* NULL if `leaf` was good for the purpose at `when` (0 is now); otherwise the reason. */
const char *trust_judge(struct arena *arena, struct trust *trust, X509 *leaf,
                        struct bytes certificates, enum purpose purpose, time_t when);
