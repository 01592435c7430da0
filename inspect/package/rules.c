#include "inspect/package/ecosystems.h"

const struct rule package_rules[PACKAGE_RULE_COUNT + 1] = {
    [PACKAGE_MANIFEST_MISSING] = {"package.manifest-missing", SEVERITY_HIGH,
                                  "The npm package has no package.json",
                                  "npm refuses to install this tarball. If it is not meant for "
                                  "npm, read it with --as archive."},
    [PACKAGE_MANIFEST_UNREADABLE] =
        {"package.manifest-unreadable", SEVERITY_HIGH, "A package manifest cannot be read",
         "Its scripts and dependencies are unknown. An installer either refuses it too, or acts on "
         "something that this report does not show.",
         .incomplete = true},
    [PACKAGE_INSTALL_SCRIPT] =
        {"package.install-script", SEVERITY_MEDIUM, "Code runs without being called",
         "Installing the package runs this code with the installer's rights, or arranges for it to "
         "run. Read it, or install with scripts disabled."},
    [PACKAGE_BUILD_SCRIPT] =
        {"package.build-script", SEVERITY_LOW, "The package joins the build or the shell",
         "MSBuild imports these files into each project that uses the package, or conda runs them "
         "when its environment is activated. They can run any command."},
    [PACKAGE_GYP_DISABLED] =
        {"package.gyp-disabled", SEVERITY_LOW, "A binding.gyp is built only from a lockfile",
         "\"gypfile\": false stops npm from running node-gyp, but an install from a lockfile "
         "ignores the setting. A gyp file can run any command."},
    [PACKAGE_UNREGISTERED_DEPENDENCY] =
        {"package.unregistered-dependency", SEVERITY_MEDIUM,
         "A dependency does not come from the registry",
         "What a git reference, a URL or a path holds can change after review, and no registry "
         "vouches for it. npm also runs a git dependency's prepare script."},
    [PACKAGE_BUNDLED] = {"package.bundled", SEVERITY_LOW,
                         "Other packages are shipped inside this one",
                         "These copies come from this tarball, and need not equal the published "
                         "packages of the same name and version."},
    [PACKAGE_SHRINKWRAP] =
        {"package.shrinkwrap", SEVERITY_LOW, "The package pins its own dependency tree",
         "npm installs what npm-shrinkwrap.json lists, from the addresses in it, whatever "
         "package.json says. Save it with `assay show` and inspect it as a lockfile."},
    [PACKAGE_REGISTRY_IDENTITY] =
        {"package.registry-identity", SEVERITY_HIGH,
         "The tarball holds another package than the registry says",
         "npm installs it without complaint, and tools that read package.json then see another "
         "name or version than the one requested."},
    [PACKAGE_REGISTRY_SCRIPTS] =
        {"package.registry-scripts", SEVERITY_HIGH,
         "The registry and the tarball give different install scripts",
         "Which one runs depends on the package manager and on whether it installs from a "
         "lockfile, so a review of either alone misses the other."},
    [PACKAGE_REGISTRY_MANIFEST] = {"package.registry-manifest", SEVERITY_MEDIUM,
                                   "The registry's manifest differs from the tarball's",
                                   "npm takes dependencies and commands from the registry's "
                                   "manifest, not from package.json. Review both."},
};
