#include "inspect/tree/survey.h"

const struct rule tree_rules[TREE_RULE_COUNT + 1] = {
    [TREE_UNREADABLE] = {"tree.unreadable", SEVERITY_MEDIUM,
                         "A lockfile or a dependency tree could not be read",
                         "Packages that were not reached were neither verified nor inspected. The "
                         "message gives the place and the cause.",
                         .incomplete = true, .unwaivable = true},
    [TREE_INTEGRITY_MISMATCH] = {"tree.integrity-mismatch", SEVERITY_HIGH,
                                 "A tarball does not have its recorded integrity",
                                 "These are not the bytes that were locked or published. Find out "
                                 "whether the lockfile or the server changed before installing.",
                                 .unwaivable = true},
    [TREE_WRONG_PACKAGE] =
        {"tree.wrong-package", SEVERITY_HIGH, "An entry leads to another package or version",
         "Package managers install whatever the URL and integrity lead to, under the entry's name. "
         "A lockfile edited in this way smuggles code past a review.",
         .unwaivable = true},
    [TREE_UNAVAILABLE] = {"tree.unavailable", SEVERITY_MEDIUM,
                          "A package could not be resolved, fetched or read",
                          "Nothing is known about what it holds or runs.", .incomplete = true,
                          .unwaivable = true},
    [TREE_NO_INTEGRITY] = {"tree.no-integrity", SEVERITY_MEDIUM, "Nothing pins a package's bytes",
                           "An install accepts whatever the server sends. Write the lockfile again "
                           "with a current package manager."},
    [TREE_WEAK_INTEGRITY] = {"tree.weak-integrity", SEVERITY_LOW,
                             "A package is pinned by SHA-1 only",
                             "Its publisher could prepare two tarballs with that digest. Old "
                             "packages often have no stronger one."},
    [TREE_FOREIGN_HOST] =
        {"tree.foreign-host", SEVERITY_MEDIUM,
         "A package comes from a host that is no configured registry",
         "An install would download from that host. Unless --allow-host names it, assay only looks "
         "for the same bytes in the caches and on the configured registry."},
    [TREE_MIRROR_HOST] =
        {"tree.mirror-host", SEVERITY_LOW,
         "A package comes from another host, pinned to the registry's bytes",
         "Its integrity admits only what the configured registry has under that name and version. "
         "The host can see or stop an install, but not change it."},
    [TREE_SHADOWED] = {"tree.shadowed", SEVERITY_MEDIUM, "npm does not use this lockfile",
                       "An npm-shrinkwrap.json takes the place of the package-lock.json beside it. "
                       "Verify that one.",
                       .incomplete = true},
    [TREE_GIT_SOURCE] =
        {"tree.git-source", SEVERITY_MEDIUM, "A package comes from git",
         "It is built at install time, which runs its prepare script, so there are no published "
         "bytes to verify. Review a checkout with `assay inspect DIRECTORY`.",
         .incomplete = true},
    [TREE_OUTSIDE_LINK] =
        {"tree.outside-link", SEVERITY_MEDIUM, "A package is a folder outside the project",
         "Whatever is at that path at install time is used, and its install scripts run."},
    [TREE_UNDECLARED_ALIAS] =
        {"tree.undeclared-alias", SEVERITY_MEDIUM, "A package stands in for another",
         "Code that imports one name gets a different package. An `overrides` entry in "
         "package.json explains that; otherwise the lockfile was edited."},
    [TREE_ANNOUNCED_SCRIPT] = {"tree.announced-script", SEVERITY_LOW,
                               "A package's install script is not in its tarball",
                               "It may be only in the registry's manifest, from which npm can run "
                               "it. `assay NAME@VERSION` compares the two."},
    [TREE_INSTALLED_CHANGED] = {"installed.changed", SEVERITY_HIGH,
                                "Installed files differ from the verified tarball",
                                "Something edited them after npm unpacked them: an install script, "
                                "a patch tool or an intruder.",
                                .unwaivable = true},
    [TREE_INSTALLED_MISSING] = {"installed.missing", SEVERITY_HIGH,
                                "Files of a verified tarball are not installed",
                                "The install is partial or was edited. Node.js may load another "
                                "file in place of a missing one.",
                                .unwaivable = true},
    [TREE_INSTALLED_EXTRA] =
        {"installed.extra", SEVERITY_HIGH, "Installed files are in no tarball",
         "Node.js may load an added file in place of a verified one. Install scripts and build "
         "tools add files too; compare an install made with --ignore-scripts.",
         .unwaivable = true},
};
