/* The two halves of the package analysis, and the rules that they raise. */
#pragma once

#include "inspect/scan/scan.h"

enum package_rule {
    PACKAGE_MANIFEST_MISSING,
    PACKAGE_MANIFEST_UNREADABLE,
    PACKAGE_INSTALL_SCRIPT,
    PACKAGE_BUILD_SCRIPT,
    PACKAGE_GYP_DISABLED,
    PACKAGE_UNREGISTERED_DEPENDENCY,
    PACKAGE_BUNDLED,
    PACKAGE_SHRINKWRAP,
    PACKAGE_REGISTRY_IDENTITY,
    PACKAGE_REGISTRY_SCRIPTS,
    PACKAGE_REGISTRY_MANIFEST,
    PACKAGE_RULE_COUNT
};

/* Each `describe` gives a new package, or NULL if the archive is none of its kind. */
void package_visit_npm(struct visit *visit);
json_t *package_describe_npm(struct scan *scan);
void package_visit_other(struct visit *visit);
json_t *package_describe_other(struct scan *scan);

/* Adds `registry_differences` and their findings, for a package that came from a registry. */
void package_compare_registry(struct scan *scan, json_t *package);

/* What npm runs for a binding.gyp when no script says otherwise. */
#define PACKAGE_GYP_COMMAND "node-gyp rebuild"
