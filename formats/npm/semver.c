#include "formats/npm/semver.h"

#include <ctype.h>

/* JavaScript's largest exact integer, and the longest version that npm reads. */
#define LARGEST_NUMBER (((uint64_t)1 << 53) - 1)
enum { LONGEST_VERSION = 256, PARTS = 3 };

/* The orders that satisfy a comparator, as a set. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

struct comparator {
    unsigned accepts;
    struct semver bound;
};

/* All must hold. With none, any release does. */
struct semver_set {
    LIST_OF(struct comparator) all;
};

/* A version whose last numbers may be wildcards or missing, as in "1.x". */
struct partial {
    struct semver version; /* zero from the first wildcard on */
    size_t known;          /* numbers before the first wildcard */
    bool disordered;       /* a number follows a wildcard */
};

static int first_of(struct bytes text)
{
    return text.size ? text.data[0] : 0;
}

static bool is_identifier(int c)
{
    return isalnum(c) || c == '-';
}

static size_t count_digits(struct bytes text)
{
    size_t count = 0;
    while (count < text.size && isdigit(text.data[count]))
        count++;
    return count;
}

/* The length of the identifiers, joined by dots, with which `text` starts. */
static size_t span_identifiers(struct bytes text)
{
    size_t end = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (is_identifier(text.data[at]))
            end = at + 1;
        else if (text.data[at] != '.' || at == 0 || end != at)
            break;
    }
    return end;
}

static bool is_identifiers(struct bytes text)
{
    return text.size && span_identifiers(text) == text.size;
}

static struct bytes skip_prefix(struct bytes text)
{
    while (text.size && (text.data[0] == 'v' || text.data[0] == '=' || isspace(text.data[0])))
        text = bytes_from(text, 1);
    return text;
}

/* What follows the third number. The hyphen is optional: "1.2.3beta". */
static bool parse_prerelease(struct bytes text, struct bytes *prerelease)
{
    bool hyphen = first_of(text) == '-' && is_identifiers(bytes_from(text, 1));
    *prerelease = bytes_from(text, hyphen);
    return !text.size || is_identifiers(*prerelease);
}

static bool take_part(struct bytes *text, size_t index, struct partial *partial)
{
    size_t digits = count_digits(*text);
    /* npm reads "1.2.34.5" as 1.2.3-4.5. */
    if (index == PARTS - 1 && digits > 1 && first_of(bytes_from(*text, digits)) == '.')
        digits--;
    if (!digits)
        return bytes_consume(text, BYTES("x")) || bytes_consume(text, BYTES("X")) ||
               bytes_consume(text, BYTES("*"));
    uint64_t value;
    if (!bytes_to_number(bytes_first(*text, digits), 10, &value) || value > LARGEST_NUMBER)
        value = LARGEST_NUMBER + 1;
    if (partial->known == index)
        partial->version.number[partial->known++] = value;
    else
        partial->disordered = true;
    *text = bytes_from(*text, digits);
    return true;
}

static bool parse_partial(struct bytes text, struct partial *partial)
{
    *partial = (struct partial){0};
    text = skip_prefix(text);
    for (size_t index = 0; index < PARTS; index++) {
        if (index && !bytes_consume(&text, BYTES(".")))
            return !text.size;
        if (!take_part(&text, index, partial))
            return false;
    }
    struct bytes prerelease;
    if (!parse_prerelease(text, &prerelease))
        return false;
    if (partial->known == PARTS)
        partial->version.prerelease = prerelease;
    return true;
}

static bool is_representable(const struct semver *version)
{
    return (version->number[0] | version->number[1] | version->number[2]) <= LARGEST_NUMBER;
}

bool semver_parse(struct bytes text, struct semver *version)
{
    struct bytes trimmed = bytes_trim(text);
    struct bytes core = bytes_until(trimmed, '+');
    struct partial partial;
    if (text.size > LONGEST_VERSION || !parse_partial(core, &partial) ||
        (core.size < trimmed.size && !is_identifiers(bytes_from(trimmed, core.size + 1))))
        return false;
    *version = partial.version;
    return partial.known == PARTS && is_representable(version);
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_identifiers(struct bytes a, struct bytes b)
{
    bool a_numeric = count_digits(a) == a.size;
    bool b_numeric = count_digits(b) == b.size;
    if (a_numeric != b_numeric)
        return a_numeric ? -1 : 1;
    if (a_numeric) {
        while (bytes_consume(&a, BYTES("0")) || bytes_consume(&b, BYTES("0")))
            continue;
        if (a.size != b.size)
            return compare_numbers(a.size, b.size);
    }
    return bytes_compare(a, b);
}

static int compare_releases(const struct semver *a, const struct semver *b)
{
    for (size_t i = 0; i < PARTS; i++)
        if (a->number[i] != b->number[i])
            return compare_numbers(a->number[i], b->number[i]);
    return 0;
}

int semver_compare(const struct semver *a, const struct semver *b)
{
    int order = compare_releases(a, b);
    struct bytes left = a->prerelease;
    struct bytes right = b->prerelease;
    if (order || !left.size || !right.size)
        return order ? order : compare_numbers(right.size, left.size);
    while (left.size && right.size) {
        struct bytes x, y;
        bytes_split(&left, '.', &x);
        bytes_split(&right, '.', &y);
        order = compare_identifiers(x, y);
        if (order)
            return order;
    }
    return compare_numbers(left.size, right.size);
}

struct builder {
    struct arena *arena;
    struct semver_set set;
    bool overflowed;
};

static void require(struct builder *builder, unsigned accepts, struct semver bound)
{
    static const struct semver zero = {0};
    builder->overflowed |= !is_representable(&bound);
    if (accepts != (GREATER | EQUAL) || semver_compare(&bound, &zero) != 0)
        *LIST_PUSH(builder->arena, &builder->set.all) = (struct comparator){accepts, bound};
}

/* Below `bound` and all of its prereleases. */
static void require_below(struct builder *builder, struct semver bound)
{
    bound.prerelease = BYTES("0");
    require(builder, LESS, bound);
}

/* The first release that differs from `version` in its first `kept` numbers. */
static struct semver successor(const struct semver *version, size_t kept)
{
    struct semver next = {0};
    for (size_t i = 0; i < kept; i++)
        next.number[i] = version->number[i] + (i + 1 == kept);
    return next;
}

static void require_same_start(struct builder *builder, const struct partial *from, size_t kept)
{
    if (!from->known)
        return;
    require(builder, GREATER | EQUAL, from->version);
    require_below(builder, successor(&from->version, kept < from->known ? kept : from->known));
}

static void require_relation(struct builder *builder, unsigned accepts, const struct partial *to)
{
    if (to->known == PARTS || accepts == (GREATER | EQUAL))
        require(builder, accepts, to->version);
    else if (accepts == EQUAL)
        require_same_start(builder, to, PARTS);
    else if (accepts == LESS || (accepts == GREATER && !to->known))
        require_below(builder, to->version);
    else if (accepts == GREATER)
        require(builder, GREATER | EQUAL, successor(&to->version, to->known));
    else if (to->known)
        require_below(builder, successor(&to->version, to->known));
}

static unsigned take_relation(struct bytes *word)
{
    unsigned accepts = bytes_consume(word, BYTES("<"))   ? LESS
                       : bytes_consume(word, BYTES(">")) ? GREATER
                                                         : 0;
    return bytes_consume(word, BYTES("=")) || !accepts ? accepts | EQUAL : accepts;
}

static bool add_word(struct builder *builder, struct bytes word)
{
    struct partial partial;
    bool caret = bytes_consume(&word, BYTES("^"));
    if (caret || bytes_consume(&word, BYTES("~>")) || bytes_consume(&word, BYTES("~"))) {
        if (!parse_partial(word, &partial))
            return false;
        const uint64_t *number = partial.version.number;
        require_same_start(builder, &partial, !caret ? 2 : number[0] ? 1 : number[1] ? 2 : 3);
        return true;
    }
    unsigned accepts = take_relation(&word);
    if (!parse_partial(word, &partial) || partial.disordered)
        return false;
    require_relation(builder, accepts, &partial);
    return true;
}

static bool add_hyphen_range(struct builder *builder, struct bytes text)
{
    size_t at = bytes_find(text, BYTES(" - "));
    struct partial from, to;
    if (at == BYTES_NOT_FOUND || !parse_partial(bytes_first(text, at), &from) ||
        !parse_partial(bytes_from(text, at + 3), &to))
        return false;
    require_relation(builder, GREATER | EQUAL, &from);
    require_relation(builder, LESS | EQUAL, &to);
    return true;
}

/* Whether the space between `before` and `after` only parts an operator from its version. */
static bool is_operator_gap(struct bytes before, struct bytes after)
{
    int last = before.data[before.size - 1];
    if (last == '^' || last == '~' || bytes_ends(before, BYTES("~>")))
        return true;
    int next = first_of(skip_prefix(bytes_first(after, LONGEST_VERSION)));
    return (last == '<' || last == '>' || last == '=') &&
           (isdigit(next) || tolower(next) == 'x' || next == '*');
}

/* A copy without build metadata, with single spaces, and none after an operator. */
static struct bytes tidy(struct arena *arena, struct bytes text)
{
    uint8_t *out = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;
    while (text.size) {
        uint8_t c = text.data[0];
        text = bytes_from(text, 1);
        size_t build = c == '+' ? span_identifiers(text) : 0;
        if (build)
            text = bytes_from(text, build);
        else if (!isspace(c))
            out[size++] = c;
        else if (size && out[size - 1] != ' ' && !is_operator_gap(bytes_of(out, size), text))
            out[size++] = ' ';
    }
    return bytes_trim(bytes_of(out, size));
}

static bool parse_set(struct builder *builder, struct bytes text)
{
    if (!text.size || add_hyphen_range(builder, text))
        return true;
    bool understood = false;
    for (struct bytes word; bytes_split(&text, ' ', &word);)
        understood |= add_word(builder, word);
    return understood;
}

bool semver_range_parse(struct arena *arena, struct bytes text, struct semver_range *range)
{
    *range = (struct semver_range){0};
    bool unbounded = false;
    for (size_t end = 0; end != BYTES_NOT_FOUND; text = bytes_from(bytes_from(text, end), 2)) {
        end = bytes_find(text, BYTES("||"));
        struct builder builder = {.arena = arena};
        if (!parse_set(&builder, tidy(arena, bytes_first(text, end))))
            continue;
        if (builder.overflowed)
            return false;
        unbounded |= !builder.set.all.count;
        *LIST_PUSH(arena, &range->alternatives) = builder.set;
    }
    /* For npm, "* || 1.0.0-rc" is just "*", and so excludes the prerelease. */
    if (unbounded) {
        range->alternatives.count = 1;
        range->alternatives.items[0] = (struct semver_set){0};
    }
    return range->alternatives.count > 0;
}

static bool satisfies_set(const struct semver *version, const struct semver_set *set)
{
    /* A prerelease counts only where the range names a prerelease of the same release. */
    bool eligible = !version->prerelease.size;
    for (size_t i = 0; i < set->all.count; i++) {
        const struct comparator *comparator = &set->all.items[i];
        int order = semver_compare(version, &comparator->bound);
        if (!(comparator->accepts & (order < 0 ? LESS : order > 0 ? GREATER : EQUAL)))
            return false;
        eligible |=
            comparator->bound.prerelease.size && !compare_releases(version, &comparator->bound);
    }
    return eligible;
}

bool semver_satisfies(const struct semver *version, const struct semver_range *range)
{
    for (size_t i = 0; i < range->alternatives.count; i++)
        if (satisfies_set(version, &range->alternatives.items[i]))
            return true;
    return false;
}
