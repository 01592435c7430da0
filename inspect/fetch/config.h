/* npm's configuration on this machine: which registry serves what, and how patient to be. */
#pragma once

#include "formats/npm/npmrc.h"
#include "formats/npm/url.h"
#include "inspect/cli/options.h"

/* Times are in milliseconds. */
struct patience {
    uint64_t retries, first_delay, longest_delay, factor;
    uint64_t stall; /* 0 for no limit */
};

struct config {
    struct arena arena;
    const struct options *options;
    struct npmrc npmrc;
    const char *project_file; /* the layer that a stranger's repository may have supplied */
    struct patience patience;
    LIST_OF(struct url) registries; /* the valid ones, general and scoped */
    struct url builtin;             /* the default registry; `host` is NULL without one */
};

/* Fails on a file that exists and cannot be read, or a number that is none. Free it either way. */
bool config_load(struct config *config, const struct options *options, struct error *error);
void config_free(struct config *config);

/* NULL when not set. config_path expands a leading "~/". */
const char *config_text(const struct config *config, const char *key);
const char *config_path(const struct config *config, struct arena *arena, const char *key);
/* The first of these variables that is not empty, or NULL. The list ends with NULL. */
const char *config_variable(const char *name, ...) __attribute__((sentinel));

/* The registry for a package, or with NULL the general one. Its path ends in a slash. */
bool config_registry(const struct config *config, struct arena *arena, const char *package,
                     struct url *registry, struct error *error);
/* Whether `url` has the origin of a registry in use. */
bool config_is_registry(const struct config *config, const struct url *url);
/* Neither that, nor on the default registry's host. */
bool config_is_foreign(const struct config *config, const struct url *url);
/* Whether --allow-host covers it. */
bool config_is_allowed(const struct config *config, const struct url *url);
/* Whether its origin is in use on someone's word other than the project's. */
bool config_user_chose(const struct config *config, struct arena *arena, const struct url *url);
/* False for NULL. */
bool config_from_project(const struct config *config, const struct npmrc_setting *setting);
/* Applies replace-registry-host: may move `url` to the registry for `package`. */
bool config_relocate(const struct config *config, struct arena *arena, const char *package,
                     struct url *url, struct error *error);
/* `path` on `registry`, under the registry's own path unless it starts with that already. */
struct url config_place(struct arena *arena, const struct url *registry, const char *path);
