#include "inspect/scan/rules.h"

#include "inspect/model/rule.h"

const struct rule archive_rules[] = {
    [ARCHIVE_UNAVAILABLE] = {"source.unavailable", SEVERITY_MEDIUM,
                             "The target could not be opened or fetched",
                             "Nothing was inspected. The message gives the cause.",
                             .incomplete = true, .unwaivable = true},
    [ARCHIVE_UNREADABLE] =
        {"archive.unreadable", SEVERITY_MEDIUM,
         "An archive is damaged, encrypted or of an unknown kind",
         "The report covers only what came before the place that the message names. Fetch the "
         "archive again, or open it with another tool and inspect the directory.",
         .incomplete = true},
    [ARCHIVE_LIMIT] =
        {"archive.limit", SEVERITY_MEDIUM, "A limit was reached",
         "What lies past the limit was not read. If the input is honestly that large, raise the "
         "limit with the option that the message names.",
         .incomplete = true, .unwaivable = true},
    [ARCHIVE_PARSER_FAILED] =
        {"archive.parser-failed", SEVERITY_MEDIUM, "The parsing process did not finish",
         "It could not be confined, crashed, or ran out of time or memory, so nothing is known "
         "about "
         "the target. A crash is a fault in assay that the input may have aimed at.",
         .incomplete = true, .unwaivable = true},
    [ARCHIVE_CHANGED] =
        {"archive.changed", SEVERITY_MEDIUM, "A file changed while it was read",
         "Its digests and its contents may come from different bytes. Inspect a copy that nothing "
         "writes to.",
         .incomplete = true, .unwaivable = true},
    [ARCHIVE_READERS_DIFFER] =
        {"archive.readers-differ", SEVERITY_HIGH, "Two readers see different content",
         "npm and libarchive, or a zip's index and its entries, disagree on what the archive "
         "holds, "
         "so what was reviewed with one tool need not be what another installs. Ordinary packing "
         "tools do not write such archives."},
    [ARCHIVE_HIDDEN_ENTRIES] =
        {"archive.hidden-entries", SEVERITY_HIGH, "Entries follow the end of the archive",
         "Most readers stop at a tar file's end marker, but some go on and would unpack these "
         "entries. They were not inspected."},
    [ARCHIVE_PATH_ESCAPES] =
        {"archive.path-escapes", SEVERITY_HIGH, "A path leads out of the archive's folder",
         "The entry is absolute, climbs with '..', or is written through a link. npm drops or "
         "rewrites it, but another tool may overwrite a file elsewhere."},
    [ARCHIVE_LINK_OUTSIDE] = {"archive.link-outside", SEVERITY_LOW,
                              "A symbolic link points outside the archive",
                              "What it names depends on the machine, and was not inspected. System "
                              "packages and sysroots "
                              "often hold such links."},
    [ARCHIVE_OVERWRITTEN] =
        {"archive.overwritten", SEVERITY_HIGH, "Entries with different content claim one path",
         "Only one of them ends up on disk, and a viewer may show the other. The report describes "
         "the one that an install keeps."},
    [ARCHIVE_MANIFEST_COLLISION] =
        {"archive.manifest-collision", SEVERITY_HIGH,
         "Another entry is package.json on Windows or macOS",
         "Those systems ignore letter case, and Windows also reads backslashes and short names. "
         "There the package can have other install scripts than the ones reported."},
    [ARCHIVE_NAME_COLLISION] =
        {"archive.name-collision", SEVERITY_LOW, "Two names are one file on Windows or macOS",
         "There one of the files replaces the other, so the installed content differs by system."},
    [ARCHIVE_UNSAFE_FIXTURE] =
        {"archive.unsafe-fixture", SEVERITY_MEDIUM,
         "An archive among the test data is unsafe to unpack",
         "Libraries that read archives ship such files to test themselves, and no install unpacks "
         "them. It matters only if the package's own code does."},
    [ARCHIVE_SPECIAL_MODE] =
        {"archive.setuid", SEVERITY_MEDIUM, "A file is set-user-ID or set-group-ID",
         "Unpacked by root, it runs with its owner's rights whoever starts it."},
    [ARCHIVE_SPECIAL_FILE] =
        {"archive.special-file", SEVERITY_LOW, "The archive holds a device or a FIFO",
         "An SDK has no use for one. npm drops it; tar run as root creates it."},
    {0},
};
