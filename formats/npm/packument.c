#include "formats/npm/packument.h"

#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/sri.h"
#include "formats/base/text.h"

/* Walks the members of one JSON object. Nested values are only checked for balance. */
struct members {
    struct bytes rest;
    bool started, failed;
};

/* The offset just past the string that opens at `at`; past the end if it does not close. */
static size_t skip_string(struct bytes text, size_t at)
{
    for (at++; at < text.size && text.data[at] != '"'; at++)
        at += text.data[at] == '\\';
    return at + 1;
}

/* Up to the comma, colon or bracket that ends the value; empty if none does. */
static struct bytes take_value(struct bytes *rest)
{
    size_t depth = 0;
    for (size_t at = 0; at < rest->size;) {
        uint8_t c = rest->data[at];
        bool closes = c == '}' || c == ']';
        if (!depth && (closes || c == ',' || c == ':')) {
            struct bytes value = bytes_trim(bytes_first(*rest, at));
            *rest = bytes_from(*rest, at);
            return value;
        }
        depth += c == '{' || c == '[';
        depth -= closes;
        at = c == '"' ? skip_string(*rest, at) : at + 1;
    }
    return BYTES("");
}

/* The text of a JSON string; empty for any other value. */
static struct bytes unquote(struct arena *arena, struct bytes value)
{
    if (!bytes_starts(value, BYTES("\"")) || skip_string(value, 0) != value.size)
        return BYTES("");
    if (!bytes_contains(value, BYTES("\\")))
        return bytes_from(bytes_first(value, value.size - 1), 1);
    struct error ignored;
    return doc_bytes(doc_adopt(arena, doc_parse(value, JSON_DECODE_ANY, &ignored)));
}

static bool next_member(struct arena *arena, struct members *members, struct bytes *key,
                        struct bytes *value)
{
    struct bytes *rest = &members->rest;
    bool first = !members->started;
    members->started = true;
    if (!first && bytes_is(*rest, "}"))
        return false;
    bool continues = bytes_consume(rest, first ? BYTES("{") : BYTES(","));
    struct bytes quoted = take_value(rest);
    if (continues && first && !quoted.size && bytes_is(*rest, "}"))
        return false;
    continues &= bytes_starts(quoted, BYTES("\"")) && bytes_consume(rest, BYTES(":"));
    *key = unquote(arena, quoted);
    *value = take_value(rest);
    members->failed = !continues || !value->size;
    return !members->failed;
}

/* The last duplicate wins, as in JavaScript. Empty if there is none. */
static struct bytes member_named(struct arena *arena, struct bytes object, const char *name)
{
    struct members members = {object};
    struct bytes found = {0};
    for (struct bytes key, value; next_member(arena, &members, &key, &value);)
        if (bytes_is(key, name))
            found = value;
    return found;
}

static int highest_first(const void *left, const void *right)
{
    const struct packument_release *a = left;
    const struct packument_release *b = right;
    int order = semver_compare(&b->version, &a->version);
    return order ? order : strcmp(a->name, b->name);
}

static bool read_releases(struct arena *arena, struct bytes versions, struct packument *packument)
{
    struct members members = {versions};
    struct map positions = {0};
    for (struct bytes key, value; next_member(arena, &members, &key, &value);) {
        struct packument_release release = {.entry = value};
        if (!semver_parse(key, &release.version))
            continue;
        release.name = arena_string(arena, key);
        size_t *position = map_get(&positions, key);
        if (!position) {
            position = *map_slot(arena, &positions, key) = ARENA_NEW(arena, size_t);
            *position = packument->releases.count;
            (void)LIST_PUSH(arena, &packument->releases);
        }
        packument->releases.items[*position] = release;
    }
    LIST_SORT(&packument->releases, highest_first);
    return !members.failed;
}

bool packument_read(struct arena *arena, struct bytes text, struct packument *packument,
                    struct error *error)
{
    *packument = (struct packument){0};
    struct members members = {bytes_trim(text_without_bom(text))};
    struct bytes versions = BYTES("{}");
    for (struct bytes key, value; next_member(arena, &members, &key, &value);) {
        if (bytes_is(key, "versions"))
            versions = value;
        else if (bytes_is(key, "dist-tags"))
            packument->tags = value;
        else if (bytes_is(key, "time"))
            packument->times = value;
    }
    return (!members.failed && read_releases(arena, versions, packument)) ||
           error_set(error, "the registry's answer is not a JSON package document");
}

static const struct packument_release *tagged(struct arena *arena,
                                              const struct packument *packument, const char *tag)
{
    struct bytes name = unquote(arena, member_named(arena, packument->tags, tag));
    for (size_t i = 0; i < packument->releases.count; i++)
        if (bytes_is(name, packument->releases.items[i].name))
            return &packument->releases.items[i];
    return NULL;
}

static bool is_deprecated(struct arena *arena, const struct packument_release *release)
{
    struct bytes value = member_named(arena, release->entry, "deprecated");
    return value.size && !bytes_is(value, "false") && !bytes_is(value, "null") &&
           !bytes_is(value, "\"\"") && !bytes_is(value, "0");
}

static const struct packument_release *
best_in_range(struct arena *arena, const struct packument *packument, const struct spec *spec)
{
    const struct packument_release *latest = tagged(arena, packument, "latest");
    if (latest && !is_deprecated(arena, latest) &&
        (strcmp(spec->wanted, "*") == 0 || semver_satisfies(&latest->version, &spec->range)))
        return latest;
    const struct packument_release *highest = NULL;
    for (size_t i = 0; i < packument->releases.count; i++) {
        const struct packument_release *release = &packument->releases.items[i];
        if (!semver_satisfies(&release->version, &spec->range))
            continue;
        if (!is_deprecated(arena, release))
            return release;
        highest = highest ? highest : release;
    }
    return highest;
}

static const struct packument_release *exactly(const struct packument *packument,
                                               const struct spec *spec)
{
    /* "v1.0.0" finds 1.0.0, but a version that is spelled as it was asked for comes first. */
    const struct packument_release *found = NULL;
    for (size_t i = 0; i < packument->releases.count; i++) {
        const struct packument_release *release = &packument->releases.items[i];
        if (semver_compare(&release->version, &spec->version) == 0 &&
            (!found || strcmp(release->name, spec->wanted) == 0))
            found = release;
    }
    return found;
}

const struct packument_release *packument_pick(struct arena *arena,
                                               const struct packument *packument,
                                               const struct spec *spec, struct error *error)
{
    const struct packument_release *release =
        spec->kind == SPEC_TAG       ? tagged(arena, packument, spec->wanted)
        : spec->kind == SPEC_VERSION ? exactly(packument, spec)
                                     : best_in_range(arena, packument, spec);
    if (release)
        return release;
    if (!packument->releases.items)
        error_set(error, "the registry has no version of %s", spec->name);
    else
        error_set(error, "no version of %s %s %s; the highest is %s", spec->name,
                  spec->kind == SPEC_TAG ? "has the tag" : "matches", spec->wanted,
                  packument->releases.items[0].name);
    return NULL;
}

json_t *packument_manifest(const struct packument_release *release, struct error *error)
{
    json_t *manifest = doc_parse(release->entry, JSON_DECODE_INT_AS_REAL, error);
    if (json_is_object(manifest))
        return manifest;
    if (manifest)
        error_set(error, "not an object");
    error_prefix(error, "the registry's entry for version %s", release->name);
    json_decref(manifest);
    return NULL;
}

const char *packument_time(struct arena *arena, const struct packument *packument,
                           const struct packument_release *release)
{
    struct bytes time = unquote(arena, member_named(arena, packument->times, release->name));
    return time.size ? arena_string(arena, time) : NULL;
}

const char *packument_integrity(struct arena *arena, const json_t *manifest)
{
    const char *integrity = doc_text(manifest, "dist.integrity");
    if (integrity && *integrity)
        return arena_string(arena, bytes_str(integrity));
    struct digest shasum;
    if (!digest_from_hex(doc_bytes(doc_at(manifest, "dist.shasum")), &shasum) ||
        shasum.kind != DIGEST_SHA1)
        return NULL;
    struct buffer text = {0};
    sri_format(&text, &shasum);
    integrity = arena_string(arena, buffer_bytes(&text));
    buffer_free(&text);
    return integrity;
}
