#include "inspect/fetch/access.h"

#include "formats/base/digest.h"
#include "formats/base/memory.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

/* The keys, after a "//host/path:" prefix, that give a secret; each may need a second key. */
enum login_kind { LOGIN_TOKEN, LOGIN_ENCODED, LOGIN_PASSWORD, LOGIN_CERTIFICATE, LOGIN_KINDS };
static const struct {
    const char *secret, *partner;
} logins[LOGIN_KINDS] = {
    [LOGIN_TOKEN] = {"_authToken", "_authToken"},
    [LOGIN_ENCODED] = {"_auth", "_auth"},
    [LOGIN_PASSWORD] = {"_password", "username"},
    [LOGIN_CERTIFICATE] = {"keyfile", "certfile"},
};

static const struct npmrc_setting *scoped(const struct config *config, struct arena *arena,
                                          const char *prefix, const char *key)
{
    return npmrc_get(&config->npmrc, arena_printf(arena, "%s:%s", prefix, key));
}

/* The first kind that is complete under `prefix`, or LOGIN_KINDS. */
static enum login_kind login_under(const struct config *config, struct arena *arena,
                                   const char *prefix)
{
    enum login_kind kind = 0;
    while (kind < LOGIN_KINDS && !(scoped(config, arena, prefix, logins[kind].secret) &&
                                   scoped(config, arena, prefix, logins[kind].partner)))
        kind++;
    return kind;
}

/* The longest "//host/path" that has a login and leads `url`, ending at a slash; or NULL. */
static const char *login_prefix(const struct config *config, struct arena *arena,
                                const struct url *url)
{
    const char *place = arena_printf(arena, "//%s%s/", url->authority, url->path);
    const char *best = NULL;
    size_t longest = strlen("//");
    for (size_t i = 0; i < config->npmrc.keys.count; i++) {
        const char *key = config->npmrc.keys.items[i];
        const char *colon = strrchr(key, ':');
        size_t size = colon ? (size_t)(colon - key) : 0;
        if (size <= longest || strncasecmp(key, place, size) != 0 ||
            (place[size - 1] != '/' && place[size] != '/'))
            continue;
        const char *prefix = arena_string(arena, bytes_of(key, size));
        if (login_under(config, arena, prefix) < LOGIN_KINDS) {
            best = prefix;
            longest = size;
        }
    }
    return best;
}

static const struct npmrc_setting *proxy_setting(const struct config *config)
{
    static const char *const keys[] = {"https-proxy", "proxy"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct npmrc_setting *setting = npmrc_get(&config->npmrc, keys[i]);
        if (setting && strcmp(setting->value, "false") != 0)
            return setting;
    }
    return NULL;
}

/* The project under review could name a proxy of its own, and have its certificate accepted. */
static bool project_can_listen(const struct config *config, const struct url *url)
{
    return config_from_project(config, proxy_setting(config)) &&
           (!url->secure || config_from_project(config, npmrc_get(&config->npmrc, "strict-ssl")) ||
            config_from_project(config, npmrc_get(&config->npmrc, "cafile")) ||
            config_from_project(config, npmrc_get(&config->npmrc, "ca")));
}

static const char *basic(struct arena *arena, struct bytes login)
{
    struct buffer header = {0};
    buffer_add_text(&header, "Basic ");
    base64_encode(&header, login);
    const char *text = arena_string(arena, buffer_bytes(&header));
    buffer_free(&header);
    return text;
}

/* NULL if the password is not base64. */
static const char *with_password(struct arena *arena, const char *user, const char *password)
{
    struct buffer login = {0};
    buffer_printf(&login, "%s:", user);
    const char *header =
        base64_decode(&login, bytes_str(password)) ? basic(arena, buffer_bytes(&login)) : NULL;
    buffer_free(&login);
    return header;
}

static bool has_control(const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            return true;
    return false;
}

static struct credentials withheld(struct arena *arena, const struct npmrc_setting *secret,
                                   const char *reason)
{
    return (struct credentials){
        .note =
            arena_printf(arena, "the credentials in %s were not sent: %s", secret->place, reason),
        .withheld = true,
    };
}

static struct credentials configured(const struct config *config, struct arena *arena,
                                     const char *prefix, enum login_kind kind,
                                     const struct npmrc_setting *secret)
{
    struct credentials credentials = {
        .note = arena_printf(arena, "the credentials in %s were sent", secret->place)};
    if (kind == LOGIN_PASSWORD) {
        const char *user = scoped(config, arena, prefix, "username")->value;
        credentials.authorization = with_password(arena, user, secret->value);
        if (!credentials.authorization)
            return withheld(arena, secret, "_password must be in base64");
    } else if (kind != LOGIN_CERTIFICATE) {
        credentials.authorization =
            arena_printf(arena, "%s %s", kind == LOGIN_TOKEN ? "Bearer" : "Basic", secret->value);
    }
    credentials.certificate_file =
        config_path(config, arena, arena_printf(arena, "%s:certfile", prefix));
    credentials.key_file = config_path(config, arena, arena_printf(arena, "%s:keyfile", prefix));
    return credentials;
}

/* Why the project's .npmrc may not have this part of a login sent to `url`; or NULL. */
static const char *objection(const struct config *config, struct arena *arena,
                             const struct npmrc_setting *part, const struct url *url)
{
    bool projects = config_from_project(config, part);
    if ((!projects || part->borrowed) && project_can_listen(config, url))
        return "the project's .npmrc names a proxy that could read them";
    if (projects && part->borrowed && !config_user_chose(config, arena, url))
        return arena_printf(arena,
                            "only the project names this host, and asks for your variable "
                            "%s (--allow-host %s)",
                            part->borrowed, url->authority);
    return NULL;
}

struct credentials access_credentials(const struct config *config, struct arena *arena,
                                      const struct url *url, const struct url *registry)
{
    bool on_registry = registry && url_same_origin(url, registry);
    struct bytes login = url->login.size || !on_registry ? url->login : registry->login;
    if (login.size)
        return (struct credentials){basic(arena, login), .note = "the login in the URL was sent"};

    const char *prefix = login_prefix(config, arena, url);
    if (!prefix && on_registry)
        prefix = login_prefix(config, arena, registry);
    enum login_kind kind = prefix ? login_under(config, arena, prefix) : LOGIN_KINDS;
    if (kind == LOGIN_KINDS)
        return (struct credentials){
            .note = arena_printf(arena, "no .npmrc has credentials for //%s/", url->authority)};

    const struct npmrc_setting *secret = scoped(config, arena, prefix, logins[kind].secret);
    if (secret->unset)
        return withheld(arena, secret, arena_printf(arena, "%s is not set", secret->unset));
    if (kind != LOGIN_PASSWORD && has_control(secret->value))
        return withheld(arena, secret, "they hold a control character");
    /* Keys name no scheme, so a document could otherwise have a token sent in the clear. */
    if (!url->secure && registry && !config_is_registry(config, url))
        return withheld(arena, secret, "the URL is plain http and no configured registry");
    const char *reason = objection(config, arena, secret, url);
    if (!reason)
        reason = objection(config, arena, scoped(config, arena, prefix, logins[kind].partner), url);
    return reason ? withheld(arena, secret, reason)
                  : configured(config, arena, prefix, kind, secret);
}

static const char *proxy_for(const struct config *config, const struct url *url)
{
    const struct npmrc_setting *setting = proxy_setting(config);
    const char *proxy =
        setting ? setting->value : config_variable("https_proxy", "HTTPS_PROXY", NULL);
    if (!proxy && !url->secure)
        proxy = config_variable("http_proxy", "HTTP_PROXY", NULL);
    return proxy ? proxy : "";
}

static const char *proxy_exceptions(const struct config *config, struct arena *arena)
{
    const char *hosts = config_text(config, "noproxy");
    char *list = arena_string(
        arena, bytes_str(hosts ? hosts : config_variable("no_proxy", "NO_PROXY", NULL)));
    for (char *end = list; (end = strchr(end, '\n'));)
        *end = ',';
    return list;
}

struct route access_route(const struct config *config, struct arena *arena, const struct url *url)
{
    /* Node.js goes on without a file that is missing, so stale settings are common. */
    const char *extra = config_variable("NODE_EXTRA_CA_CERTS", NULL);
    return (struct route){
        .proxy = proxy_for(config, url),
        .no_proxy = proxy_exceptions(config, arena),
        .ca_file = config_path(config, arena, "cafile"),
        .ca_text = config_text(config, "ca"),
        .extra_ca_file = extra && access(extra, R_OK) == 0 ? extra : NULL,
        .verify = !bytes_is(bytes_str(config_text(config, "strict-ssl")), "false"),
    };
}
