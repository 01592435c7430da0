#include "inspect/verify/rules.h"

#include "inspect/model/rule.h"

const struct rule verify_rules[] = {
    [VERIFY_DIGEST] = {"verify.digest", SEVERITY_HIGH, "The archive has another digest",
                       "These are not the bytes that the digest was made from. Do not use them; "
                       "fetch the archive and its digest again from the publisher.",
                       .unwaivable = true},
    [VERIFY_WEAK_DIGEST] = {"verify.weak-digest", SEVERITY_LOW,
                            "Only SHA-1 vouches for the archive",
                            "A publisher can make two archives that have one SHA-1. Record the "
                            "SHA-256 from this review, and check that from now on."},
    [VERIFY_SIGNATURE] = {"verify.registry-signature", SEVERITY_HIGH,
                          "The registry's signature does not hold",
                          "The name, version or digest is not what the registry signed, or its key "
                          "had expired. Suspect a mirror or proxy between you and the registry.",
                          .unwaivable = true},
    [VERIFY_PROVENANCE] = {"verify.provenance", SEVERITY_HIGH, "An attestation does not hold",
                           "It is forged, damaged, about other bytes, or from another repository "
                           "than the one demanded. Believe nothing that it says.",
                           .unwaivable = true},
    [VERIFY_OTHER_REPOSITORY] =
        {"verify.other-repository", SEVERITY_MEDIUM,
         "The package was built from another repository than it names",
         "The source that package.json points to is not what was built. A repository that moved "
         "explains it; so does a fork that passes for the original. Review the signed one."},
    [LIST_MISMATCH] = {"list.mismatch", SEVERITY_HIGH,
                       "A file differs from the bundled SBOM or checksum list",
                       "The file was changed after the list was made. Ask the publisher what "
                       "touched it between the build and the release.",
                       .unwaivable = true},
    [LIST_SECONDHAND] =
        {"list.secondhand-mismatch", SEVERITY_LOW,
         "A list that is not about this release does not match",
         "It is test data, came with a vendored copy, or describes another project. That "
         "matters only if you rely on those files being unchanged."},
    [LIST_UNREADABLE] = {"list.unreadable", SEVERITY_MEDIUM,
                         "A bundled SBOM or checksum list could not be checked",
                         "What it lists was not compared with the shipped files. The message gives "
                         "the place and cause.",
                         .incomplete = true},
    [LIST_ABSENT] =
        {"list.absent", SEVERITY_INFO, "Listed files are not shipped",
         "Lists often cover a whole build, with its debug symbols and other platforms."},
    [LIST_UNLISTED] = {"list.unlisted", SEVERITY_MEDIUM,
                       "A wheel holds files that its RECORD omits",
                       "RECORD must name every file, so these were added after the wheel was "
                       "built. Read them first."},
    [LIST_UNVOUCHED] = {"list.unvouched", SEVERITY_LOW,
                        "Nothing vouches for some binaries, though it does for others",
                        "They have no code signature and are in no bundled list, so they may have "
                        "come by another route than the rest. Ask the publisher which."},
    [LIST_OMITS_COMPONENTS] = {"list.omits-components", SEVERITY_LOW,
                               "The SBOM omits components that are in the binaries",
                               "A vulnerability scan of the SBOM will miss them. Scan the "
                               "components that this report lists as well."},
    {0},
};
