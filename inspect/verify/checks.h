/* The checks on an archive as a whole: the parts of checks_analysis. */
#pragma once

#include "formats/sigstore/keyring.h"
#include "inspect/scan/analyses.h"

/* What was gathered before confinement. */
struct demands {
    struct digest sha256;      /* if the option was given */
    struct bytes checksums;    /* the text of the option's file */
    struct bytes attestations; /* likewise */
    /* Where the archive and --checksums are: as typed, then with symbolic links followed. */
    struct way {
        const char *source_folder, *list_folder;
    } ways[2];
    json_t *root; /* from --sigstore-root, or NULL */
    struct keyring keyring;
    json_t *served;       /* the bundles that the registry gave, or NULL */
    const char *unserved; /* why it gave none of those that it announces, or NULL */
};

bool demands_prepare(const struct preparation *preparation, const void **prepared,
                     struct error *error);

void checks_digests(struct scan *scan, const struct demands *demands);
void checks_checksum_file(struct scan *scan, const struct demands *demands);
void checks_registry_signature(struct scan *scan, const struct demands *demands);
void checks_provenance(struct scan *scan, const struct demands *demands);

/* How one digest of the archive compared with what somebody gave for it. */
struct comparison {
    const char *id;
    const char *giver; /* "--sha256", "the registry" */
    bool requested;
    enum digest_kind kind;
    bool equal;
    const char *expected;
};

/* Adds the check, and a finding for a mismatch. */
void checks_add_comparison(struct scan *scan, const struct comparison *comparison);
/* Adds the check for a judgement that does not hold, and a finding under `rule` if it is broken. */
json_t *checks_add_failure(struct scan *scan, const char *id, bool requested, int rule,
                           const struct judgement *judgement);

/* Whether an option names a digest or an attestation for the target. */
bool checks_are_named(const struct options *options);
