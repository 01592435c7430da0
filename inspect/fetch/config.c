#include "inspect/fetch/config.h"

#include "default_registry.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/npm/spec.h"
#include "inspect/system/file.h"

#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* npm waits 10 s, then 60 s, and five minutes on a stall: too long for someone at a terminal. */
static const struct {
    const char *key;
    size_t offset;
    uint64_t usual;
} numbers[] = {
    {"fetch-retries", offsetof(struct patience, retries), 2},
    {"fetch-retry-mintimeout", offsetof(struct patience, first_delay), 500},
    {"fetch-retry-maxtimeout", offsetof(struct patience, longest_delay), 60000},
    {"fetch-retry-factor", offsetof(struct patience, factor), 4},
    {"fetch-timeout", offsetof(struct patience, stall), 30000},
};

const char *config_variable(const char *name, ...)
{
    va_list others;
    va_start(others, name);
    const char *found = NULL;
    for (; name && !found; name = va_arg(others, const char *)) {
        const char *value = getenv(name);
        found = value && *value ? value : NULL;
    }
    va_end(others);
    return found;
}

const char *config_text(const struct config *config, const char *key)
{
    const struct npmrc_setting *setting = npmrc_get(&config->npmrc, key);
    return setting ? setting->value : NULL;
}

const char *config_path(const struct config *config, struct arena *arena, const char *key)
{
    const char *path = config_text(config, key);
    const char *home = config_variable("HOME", NULL);
    return home && bytes_starts(bytes_str(path), BYTES("~/"))
               ? arena_printf(arena, "%s%s", home, path + 1)
               : path;
}

bool config_from_project(const struct config *config, const struct npmrc_setting *setting)
{
    return setting && config->project_file && setting->layer == config->project_file;
}

/* A project that could name the later files could pass its settings off as the user's. */
static const char *own_path(struct config *config, const char *key)
{
    return config_from_project(config, npmrc_get(&config->npmrc, key))
               ? NULL
               : config_path(config, &config->arena, key);
}

/* Whoever runs the server that a URL leads to can read any variable that is put into it. */
static bool keeps_secrets(const struct config *config, const struct npmrc_setting *url,
                          struct error *error)
{
    return !config_from_project(config, url) || !url->embedded ||
           error_set(error,
                     "%s: a project may not put the variable %s into a URL; if you trust "
                     "the line, move it to your own .npmrc",
                     url->place, url->embedded);
}

/* "" for the root and its children, so that a slash and a name can follow. */
static const char *parent_of(struct arena *arena, const char *path)
{
    return arena_string(arena, bytes_before_last(bytes_str(path), '/'));
}

static bool holds(struct arena *arena, const char *folder, const char *name)
{
    return access(arena_printf(arena, "%s/%s", folder, name), F_OK) == 0;
}

static bool has_workspaces(struct arena *arena, const char *folder)
{
    struct bytes text;
    struct error ignored;
    return file_read(arena, arena_printf(arena, "%s/package.json", folder), &text, &ignored) &&
           doc_at(doc_adopt(arena, doc_parse(text, 0, &ignored)), "workspaces");
}

/* In the nearest project or, if that has none, in the workspace root above it. */
static const char *project_file(struct arena *arena)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return NULL;
    bool in_project = false;
    for (const char *folder = here; *folder; folder = parent_of(arena, folder)) {
        if (!holds(arena, folder, "package.json") && !holds(arena, folder, "node_modules"))
            continue;
        if (holds(arena, folder, ".npmrc") && (!in_project || has_workspaces(arena, folder)))
            return arena_printf(arena, "%s/.npmrc", folder);
        in_project = true;
    }
    return arena_printf(arena, "%s/.npmrc", here);
}

static const char *user_file(struct config *config)
{
    const char *path = own_path(config, "userconfig");
    const char *home = config_variable("HOME", NULL);
    return path || !home ? path : arena_printf(&config->arena, "%s/.npmrc", home);
}

/* npm's prefix is the folder above the one that really holds `node`. */
static const char *node_prefix(struct arena *arena)
{
    struct bytes folders = bytes_str(getenv("PATH"));
    char real[PATH_MAX];
    for (struct bytes folder; bytes_split(&folders, ':', &folder);)
        if (realpath(arena_printf(arena, "%.*s/node", BYTES_ARG(folder)), real))
            return parent_of(arena, parent_of(arena, real));
    return NULL;
}

static const char *global_file(struct config *config)
{
    const char *path = own_path(config, "globalconfig");
    const char *prefix = own_path(config, "prefix");
    prefix = prefix ? prefix : config_variable("PREFIX", NULL);
    prefix = prefix ? prefix : node_prefix(&config->arena);
    return path || !prefix ? path : arena_printf(&config->arena, "%s/etc/npmrc", prefix);
}

static bool add_file(struct config *config, const char *path, struct error *error)
{
    struct stat status;
    struct bytes text;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (!file_read_text(&config->arena, path, &text, error))
        return false;
    npmrc_add_file(&config->npmrc, path, text);
    return true;
}

static bool read_patience(struct config *config, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const struct npmrc_setting *setting = npmrc_get(&config->npmrc, numbers[i].key);
        uint64_t value = numbers[i].usual;
        if (setting && (!bytes_to_number(bytes_until(bytes_str(setting->value), '.'), 10, &value) ||
                        value > UINT32_MAX))
            return error_set(error, "%s: %s needs a number", setting->place, numbers[i].key);
        memcpy((char *)&config->patience + numbers[i].offset, &value, sizeof value);
    }
    return true;
}

static bool names_registry(const char *key)
{
    return strcmp(key, "registry") == 0 ||
           (key[0] == '@' && bytes_ends(bytes_str(key), BYTES(":registry")));
}

static void list_registries(struct config *config)
{
    struct arena *arena = &config->arena;
    struct url url;
    struct error ignored;
    if (url_parse(arena, BYTES(DEFAULT_REGISTRY), &url))
        config->builtin = url;
    if (config_registry(config, arena, NULL, &url, &ignored))
        *LIST_PUSH(arena, &config->registries) = url;
    for (size_t i = 0; i < config->npmrc.keys.count; i++) {
        const char *key = config->npmrc.keys.items[i];
        if (key[0] == '@' && names_registry(key) &&
            url_parse(arena, bytes_str(config_text(config, key)), &url))
            *LIST_PUSH(arena, &config->registries) = url;
    }
}

bool config_load(struct config *config, const struct options *options, struct error *error)
{
    *config = (struct config){.options = options, .npmrc = {&config->arena, environ}};
    npmrc_add_environment(&config->npmrc);
    const char *project = project_file(&config->arena);
    const char *user = user_file(config);
    if (project && !(user && strcmp(project, user) == 0))
        config->project_file = project;
    /* Each layer may say where the next one is. */
    if (!add_file(config, config->project_file, error) ||
        !add_file(config, user_file(config), error) ||
        !add_file(config, global_file(config), error))
        return false;
    list_registries(config);
    return keeps_secrets(config, npmrc_get(&config->npmrc, "https-proxy"), error) &&
           keeps_secrets(config, npmrc_get(&config->npmrc, "proxy"), error) &&
           read_patience(config, error);
}

void config_free(struct config *config)
{
    arena_free(&config->arena);
}

static struct npmrc_setting registry_setting(const struct config *config, struct arena *arena,
                                             const char *package)
{
    struct bytes scope = spec_scope(bytes_str(package));
    const struct npmrc_setting *setting =
        npmrc_get(&config->npmrc, arena_printf(arena, "%.*s:registry", BYTES_ARG(scope)));
    if (scope.size && setting)
        return *setting;
    if (config->options->registry)
        return (struct npmrc_setting){config->options->registry, "--registry"};
    setting = npmrc_get(&config->npmrc, "registry");
    return setting ? *setting : (struct npmrc_setting){DEFAULT_REGISTRY};
}

bool config_registry(const struct config *config, struct arena *arena, const char *package,
                     struct url *registry, struct error *error)
{
    struct npmrc_setting setting = registry_setting(config, arena, package);
    if (!keeps_secrets(config, &setting, error))
        return false;
    if (url_parse(arena, bytes_str(setting.value), registry) && !setting.unset) {
        if (!bytes_ends(bytes_str(registry->path), BYTES("/")))
            registry->path = arena_printf(arena, "%s/", registry->path);
        return true;
    }
    if (setting.unset)
        return error_set(error, "%s: the variable %s is not set", setting.place, setting.unset);
    if (setting.place)
        return error_set(error, "%s: the registry is not an http or https URL", setting.place);
    return error_set(error, "no registry is configured; name one with --registry or in .npmrc");
}

bool config_is_registry(const struct config *config, const struct url *url)
{
    for (size_t i = 0; i < config->registries.count; i++)
        if (url_same_origin(&config->registries.items[i], url))
            return true;
    return false;
}

static bool is_builtin(const struct config *config, const struct url *url)
{
    return config->builtin.host && strcmp(config->builtin.authority, url->authority) == 0;
}

bool config_is_foreign(const struct config *config, const struct url *url)
{
    return !config_is_registry(config, url) && !is_builtin(config, url);
}

bool config_is_allowed(const struct config *config, const struct url *url)
{
    struct bytes hosts = bytes_str(config->options->allow_hosts);
    for (struct bytes host; bytes_split(&hosts, ',', &host);) {
        host = bytes_trim(host);
        if (bytes_is(host, "*") || bytes_is_nocase(host, url->host) ||
            bytes_is_nocase(host, url->authority))
            return true;
    }
    return false;
}

static bool leads_to(struct arena *arena, const char *text, const struct url *url)
{
    struct url named;
    return url_parse(arena, bytes_str(text), &named) && url_same_origin(&named, url);
}

bool config_user_chose(const struct config *config, struct arena *arena, const struct url *url)
{
    for (size_t i = 0; i < config->npmrc.keys.count; i++) {
        const char *key = config->npmrc.keys.items[i];
        const struct npmrc_setting *setting = npmrc_get(&config->npmrc, key);
        if (setting && names_registry(key) && !config_from_project(config, setting) &&
            leads_to(arena, setting->value, url))
            return true;
    }
    return leads_to(arena, DEFAULT_REGISTRY, url) ||
           leads_to(arena, config->options->registry, url) || config_is_allowed(config, url);
}

struct url config_place(struct arena *arena, const struct url *registry, const char *path)
{
    struct url url = *registry;
    url.query = "";
    url.path = bytes_starts(bytes_str(path), bytes_str(registry->path))
                   ? path
                   : arena_printf(arena, "%s%s", registry->path, path + (path[0] == '/'));
    return url;
}

/* What is left of the URL's path if replace-registry-host applies to it, or NULL. */
static const char *replaced_path(const struct config *config, struct arena *arena,
                                 const struct url *url)
{
    struct bytes rule = bytes_str(config_text(config, "replace-registry-host"));
    struct url from;
    if (!rule.size || bytes_is(rule, "npmjs"))
        return is_builtin(config, url) ? url->path : NULL;
    if (!url_parse(arena, rule, &from))
        return bytes_is(rule, "always") || bytes_is_nocase(rule, url->host) ? url->path : NULL;
    size_t prefix = strlen(from.path) - bytes_ends(bytes_str(from.path), BYTES("/"));
    return strcmp(from.host, url->host) == 0 && strncmp(from.path, url->path, prefix) == 0 &&
                   url->path[prefix] == '/'
               ? url->path + prefix
               : NULL;
}

bool config_relocate(const struct config *config, struct arena *arena, const char *package,
                     struct url *url, struct error *error)
{
    const char *path = replaced_path(config, arena, url);
    const char *query = url->query;
    struct url registry;
    if (!path)
        return true;
    if (!config_registry(config, arena, package, &registry, error))
        return false;
    *url = config_place(arena, &registry, path);
    url->query = query;
    return true;
}
