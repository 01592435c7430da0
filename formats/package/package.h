/*
 * Package manifests of every ecosystem, read into one shape: the report's `package`, which
 * docs/packages.md describes. What depends on the other files of an archive is added by the caller.
 */
#pragma once

#include "formats/base/doc.h"

/* Has every key that all ecosystems share, null or empty. */
json_t *package_new(const char *ecosystem);
/* Trims `text`; if nothing is left, the key keeps its value. */
void package_set(json_t *package, const char *key, struct bytes text);
/* The new item is borrowed. */
json_t *package_add_dependency(json_t *package, struct bytes name, struct bytes spec,
                               const char *kind, const char *source);
/* False unless a reader found the package's name. */
bool package_is_named(const json_t *package, struct error *error);

/* Each fills a package from package_new, as far as it can even when it fails. */
bool package_read_nuspec(json_t *package, struct bytes text, struct error *error);
/* A wheel's METADATA or a source distribution's PKG-INFO. */
bool package_read_python(json_t *package, struct bytes text, struct error *error);
bool package_read_deb(json_t *package, struct bytes text, struct error *error);
bool package_read_conda(json_t *package, struct bytes text, struct error *error);
/* A JAR's pom.properties. */
bool package_read_maven(json_t *package, struct bytes text, struct error *error);

/* A package.json. NULL unless it is a JSON object. */
json_t *package_parse_npm(struct bytes text, struct error *error);
/* A parsed package.json, or a version in a registry's packument. */
json_t *package_from_npm(const json_t *manifest);
/* Adds a command as npm links it: a bare name, and a path that stays inside the package. */
void package_add_bin(json_t *package, struct bytes name, struct bytes target);
/* Sets `bins` from the manifest's `bin`, in any of its forms. */
void package_read_bins(json_t *package, const json_t *manifest);
/* `path` as npm confines it to the package: no ".", ".." or backslash, and no slash at an end. */
const char *package_inner_path(struct arena *arena, struct bytes path);
/* Where a spec leads: "registry", "alias", "git", "url", "file", "workspace" or "unknown". */
const char *package_spec_source(struct bytes spec);
/* Whether two npm versions are one, allowing for what publishing rewrites, as in "v1.0.0beta+1". */
bool package_same_version(struct bytes a, struct bytes b);
