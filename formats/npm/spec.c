#include "formats/npm/spec.h"

#include "formats/base/limits.h"
#include "formats/base/memory.h"

#include <ctype.h>

static const struct {
    const char *name;
    enum spec_kind kind;
} schemes[] = {
    {"file", SPEC_FILE},   {"http", SPEC_URL},      {"https", SPEC_URL},     {"git", SPEC_GIT},
    {"git+ssh", SPEC_GIT}, {"git+http", SPEC_GIT},  {"git+https", SPEC_GIT}, {"git+file", SPEC_GIT},
    {"git+ftp", SPEC_GIT}, {"git+rsync", SPEC_GIT}, {"github", SPEC_GIT},    {"gitlab", SPEC_GIT},
    {"gist", SPEC_GIT},    {"bitbucket", SPEC_GIT}, {"sourcehut", SPEC_GIT}, {"ssh", SPEC_GIT},
};

/* Whether encodeURIComponent would leave `text` alone, which is npm's test of names and tags. */
static bool is_url_safe(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!isalnum(text.data[i]) &&
            !bytes_contains(BYTES("-_.!~*'()"), bytes_of(text.data + i, 1)))
            return false;
    return text.size > 0;
}

struct bytes spec_scope(struct bytes name)
{
    return bytes_starts(name, BYTES("@")) ? bytes_until(name, '/') : BYTES("");
}

bool spec_is_name(struct bytes name)
{
    struct bytes scope = spec_scope(name);
    struct bytes base = scope.size ? bytes_from(name, scope.size + 1) : name;
    return name.size <= limit_of(LIMIT_NAME) && is_url_safe(base) && base.data[0] != '.' &&
           (scope.size ? is_url_safe(bytes_from(scope, 1)) : base.data[0] != '_');
}

bool spec_is_registry(const struct spec *spec)
{
    return spec->kind == SPEC_VERSION || spec->kind == SPEC_RANGE || spec->kind == SPEC_TAG;
}

bool spec_names_tarball(struct bytes path)
{
    return bytes_ends(path, BYTES(".tgz")) || bytes_ends(path, BYTES(".tar.gz")) ||
           bytes_ends(path, BYTES(".tar"));
}

static bool has_one_slash(struct bytes path)
{
    return bytes_until(path, '/').size + 1 + bytes_after_last(path, '/').size == path.size;
}

/* npm clones a repository's front page on these hosts, and downloads any other URL. */
static bool is_hosted_repository(struct bytes url)
{
    static const char *const hosts[] = {"github.com", "gitlab.com", "bitbucket.org", "git.sr.ht"};
    struct bytes path = bytes_from(url, bytes_until(url, ':').size + 3);
    struct bytes host = {0};
    bytes_split(&path, '/', &host);
    host = bytes_after_last(host, '@');
    bytes_consume(&host, BYTES("www."));
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (bytes_is_nocase(host, hosts[i]))
            return has_one_slash(path) && !spec_names_tarball(path);
    return false;
}

/* False if `wanted` names no place of its own, and so is meant for a registry. */
static bool names_source(struct bytes wanted, enum spec_kind *kind)
{
    struct bytes place = bytes_until(wanted, '#');
    struct bytes scheme = bytes_until(place, ':');
    if (bytes_starts(wanted, BYTES(".")) || bytes_starts(wanted, BYTES("/")) ||
        bytes_starts(wanted, BYTES("~/"))) {
        *kind = SPEC_FILE;
    } else if (scheme.size < place.size) {
        *kind = bytes_contains(scheme, BYTES("@")) ? SPEC_GIT : SPEC_INVALID;
        for (size_t i = 0; i < COUNT_OF(schemes); i++)
            if (bytes_is_nocase(scheme, schemes[i].name))
                *kind = schemes[i].kind;
        if (*kind == SPEC_URL && is_hosted_repository(place))
            *kind = SPEC_GIT;
    } else if (bytes_contains(place, BYTES("/"))) {
        /* "owner/repository" is short for GitHub. */
        *kind = has_one_slash(place) ? SPEC_GIT : SPEC_FILE;
    } else {
        *kind = SPEC_FILE;
        return spec_names_tarball(wanted);
    }
    return true;
}

static struct spec classify(struct arena *arena, struct bytes name, struct bytes wanted)
{
    wanted = bytes_trim(wanted);
    wanted = arena_copy(arena, wanted.size ? wanted : BYTES("*"));
    struct spec spec = {.name = arena_string(arena, name), .wanted = (const char *)wanted.data};
    if (!spec_is_name(name) || wanted.size > limit_of(LIMIT_NAME) ||
        names_source(wanted, &spec.kind))
        return spec;
    if (semver_range_parse(arena, wanted, &spec.range))
        spec.kind = semver_parse(wanted, &spec.version) ? SPEC_VERSION : SPEC_RANGE;
    else
        spec.kind = is_url_safe(wanted) ? SPEC_TAG : SPEC_INVALID;
    return spec;
}

struct bytes spec_take_name(struct bytes *text)
{
    struct bytes name = bytes_first(*text, 1 + bytes_until(bytes_from(*text, 1), '@').size);
    *text = bytes_from(*text, name.size + 1);
    return name;
}

struct spec spec_of_dependency(struct arena *arena, struct bytes name, struct bytes wanted)
{
    if (!bytes_starts_nocase(wanted, "npm:"))
        return classify(arena, name, wanted);
    wanted = bytes_from(wanted, 4);
    struct bytes real = spec_take_name(&wanted);
    struct spec spec = classify(arena, real, wanted);
    if (!spec_is_registry(&spec))
        spec.kind = SPEC_INVALID;
    return spec;
}

struct spec spec_parse(struct arena *arena, struct bytes text)
{
    struct bytes name = spec_take_name(&text);
    return spec_of_dependency(arena, name, text);
}
