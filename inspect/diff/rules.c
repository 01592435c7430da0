#include "inspect/diff/sections.h"

const struct rule diff_rules[] = {
    [DIFF_INCOMPLETE] =
        {"diff.incomplete", SEVERITY_MEDIUM, "One side was not read in full",
         "What was not read could not be compared, so changes may be missing and things may "
         "wrongly appear as added or removed. Inspect that side to see why.",
         .incomplete = true, .unwaivable = true},
    [DIFF_NOT_COMPARED] =
        {"diff.not-compared", SEVERITY_LOW, "A part was not compared",
         "One side's report lacks a section, as that of `assay verify` does, or the patch could "
         "not be made. Compare the archives, or reports from `assay inspect`.",
         .incomplete = true, .unwaivable = true},
    [DIFF_INSTALL_CODE] =
        {"diff.install-code", SEVERITY_MEDIUM, "Code that runs at install changed",
         "A file that an install script runs is new or was edited, even if the command is the "
         "same. Read it with --patch before installing."},
    [DIFF_CAPABILITY] =
        {"diff.capability", SEVERITY_MEDIUM, "The package has a new capability",
         "No script or binary of the old release reached for this. Check that the release notes "
         "explain it."},
    [DIFF_HOST] =
        {"diff.host", SEVERITY_LOW, "The package names a new host",
         "A URL in a script or binary has a host that the old release did not name. It may only "
         "be a link in a message; see where it is used."},
    [DIFF_DEPENDENCY] =
        {"diff.dependency", SEVERITY_MEDIUM, "An install brings in other code",
         "A dependency is new, or now comes from another place or under an alias. Its code is "
         "not part of this comparison; inspect it too."},
    [DIFF_DOWNGRADE] =
        {"diff.downgrade", SEVERITY_LOW, "A dependency's range went down",
         "The range starts at an older version than before, which may bring back faults that "
         "were fixed."},
    [DIFF_IDENTITY] =
        {"diff.identity", SEVERITY_LOW, "The package's identity changed",
         "The name, licence or repository differs, or the same version has other files. Make sure "
         "that this is the same project, on the same terms."},
    [DIFF_CHECK_LOST] =
        {"diff.check-lost", SEVERITY_MEDIUM, "A proof of origin is gone",
         "The old release had a verified registry signature or provenance, and the new one has "
         "not. A release made with a stolen token looks like this, and so does a mirror that "
         "drops them."},
    [DIFF_BINARY] =
        {"diff.binary", SEVERITY_LOW, "The package has new native code",
         "A binary has no counterpart in the old release, or holds more executables than it did."},
    [DIFF_SIGNER] =
        {"diff.signer", SEVERITY_MEDIUM, "A binary's signer changed",
         "A binary that was signed is now unsigned, signed under another name, or no longer "
         "chains to a trusted root. Ask the publisher why."},
    [DIFF_HARDENING] =
        {"diff.hardening", SEVERITY_MEDIUM, "A binary lost hardening",
         "A protection that the old binary had is off, which often means that it was built in "
         "another way or place."},
    [DIFF_MECHANISM_REMOVED] =
        {"diff.mechanism-removed", SEVERITY_MEDIUM, "A sandbox mechanism is no longer seen",
         "The old release showed evidence of it, and the new one shows none. That proves nothing "
         "by itself; run a trial on the hosts that relied on it."},
    [DIFF_WEAKENING] =
        {"diff.weakening-switch", SEVERITY_MEDIUM, "The sandbox has a new weakening switch",
         "An option whose name suggests weaker enforcement is new. Read what it does and what "
         "its default is."},
    [DIFF_API_REMOVED] =
        {"diff.api-removed", SEVERITY_LOW, "Exports were removed",
         "Code that uses these names will break, unless it takes them from another entry point."},
    {0},
};
