#include "formats/base/limits.h"

#include <ctype.h>
#include <inttypes.h>

static struct {
    const char *name;
    uint64_t value;
    const char *subject;
} limits[LIMIT_COUNT] = {
#define X(id, name, value, what) [id] = {name, value, what},
    LIMITS(X)
#undef X
};

uint64_t limit_of(enum limit limit)
{
    return limits[limit].value;
}

const char *limit_name(enum limit limit)
{
    return limits[limit].name;
}

const char *limit_subject(enum limit limit)
{
    return limits[limit].subject;
}

bool limit_allows(enum limit limit, uint64_t amount, struct error *error)
{
    return amount <= limits[limit].value ||
           error_set(error, "more than %" PRIu64 " %s; raise it with --limit %s=N",
                     limits[limit].value, limits[limit].subject, limits[limit].name);
}

static bool parse_amount(struct bytes text, uint64_t *amount)
{
    int suffix = text.size ? toupper(text.data[text.size - 1]) : 0;
    uint64_t unit = suffix == 'K' ? KIB : suffix == 'M' ? MIB : suffix == 'G' ? GIB : 1;
    if (unit > 1)
        text.size--;
    return bytes_to_number(text, 10, amount) && !__builtin_mul_overflow(*amount, unit, amount) &&
           *amount <= INT64_MAX;
}

bool limit_assign(const char *assignment, struct error *error)
{
    struct bytes value = bytes_str(assignment);
    struct bytes name;
    bytes_split(&value, '=', &name);
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
        if (!bytes_is(name, limits[limit].name))
            continue;
        uint64_t amount;
        if (!parse_amount(value, &amount))
            return error_set(error, "--limit %s needs a number, as in %s=100 or %s=2G", assignment,
                             limits[limit].name, limits[limit].name);
        limits[limit].value = amount;
        return true;
    }
    return error_set(error, "no limit is named '%.*s'; --help lists them", BYTES_ARG(name));
}
