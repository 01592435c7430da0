#include "inspect/waivers/entry.h"

#include "formats/base/digest.h"
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/npm/spec.h"
#include "inspect/model/rule.h"

#include <time.h>

struct day {
    char text[sizeof "YYYY-MM-DD"];
};

/* Such dates sort as text. */
static struct day day_of(time_t moment)
{
    struct day day;
    struct tm parts;
    if (!gmtime_r(&moment, &parts) || !strftime(day.text, sizeof day.text, "%F", &parts))
        return (struct day){"9999-99-99"};
    return day;
}

bool waiver_has_expired(const json_t *waiver)
{
    const char *last = doc_text(waiver, "expires");
    return last && strcmp(day_of(time(NULL)).text, last) > 0;
}

static bool check_rule(const char *id, struct error *error)
{
    const struct rule *rule = rule_named(id);
    if (!rule)
        return error_set(error, "no rule is named '%s'; `assay rules` lists them", id);
    return !rule->unwaivable || error_set(error, "rule '%s' cannot be waived", id);
}

static bool check_package(const char *spec, struct error *error)
{
    struct bytes version = bytes_str(spec);
    struct bytes name = spec_take_name(&version);
    return (!strpbrk(spec, " *^<>|") && !bytes_starts(version, BYTES("~")) &&
            (version.size || !spec[name.size])) ||
           error_set(error,
                     "package '%s' is neither a name nor name@version with one exact version",
                     spec);
}

static bool check_path(const char *path, struct error *error)
{
    return !strstr(path, "**") ||
           error_set(error, "path '%s' has '**'; end it in '/' for all that is under a folder",
                     path);
}

static bool check_sha256(const char *hex, struct error *error)
{
    struct digest digest;
    return (digest_from_hex(bytes_str(hex), &digest) && digest.kind == DIGEST_SHA256) ||
           error_set(error, "sha256 '%s' is not 64 hexadecimal digits", hex);
}

static bool check_expires(const char *date, struct error *error)
{
    /* strptime takes 30 February and one-digit months; neither survives the way back. */
    struct tm parts = {0};
    return (strlen(date) == sizeof(struct day) - 1 && strptime(date, "%F", &parts) &&
            strcmp(day_of(timegm(&parts)).text, date) == 0) ||
           error_set(error, "expires '%s' is not a date written as YYYY-MM-DD", date);
}

static const struct {
    const char *name;
    bool required;
    bool scope; /* at least one of these is required */
    bool (*check)(const char *value, struct error *error);
} keys[] = {
    {"rule", .required = true, .check = check_rule},
    {"package", .scope = true, .check = check_package},
    {"path", .scope = true, .check = check_path},
    {"sha256", .scope = true, .check = check_sha256},
    {"reason", .required = true},
    {"expires", .check = check_expires},
};

static bool check_key(const json_t *waiver, const char *key, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(key, keys[i].name) != 0)
            continue;
        const char *value = doc_text(waiver, key);
        if (!bytes_trim(bytes_str(value)).size)
            return error_set(error, "'%s' must be a string that is not empty", key);
        return !keys[i].check || keys[i].check(value, error);
    }
    return error_set(
        error, "unknown key '%s'; the keys are rule, package, path, sha256, reason and expires",
        key);
}

bool waiver_check(const json_t *waiver, struct error *error)
{
    if (!json_is_object(waiver))
        return error_set(error, "it must be an object");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)waiver, key, value)
        if (!check_key(waiver, key, error))
            return false;

    bool scoped = false;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        bool present = json_object_get(waiver, keys[i].name) != NULL;
        if (keys[i].required && !present)
            return error_set(error, "'%s' is missing", keys[i].name);
        scoped |= keys[i].scope && present;
    }
    return scoped || error_set(error, "it needs a 'package', a 'path' or a 'sha256' to apply to");
}
