#include "inspect/mechanisms/evidence.h"

#include "formats/match/match.h"
#include "inspect/mechanisms/hits.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* What each id in the matcher stands for. */
static struct hit needles[MATCH_MOST];
static struct matcher matcher;
static atomic_bool matcher_ready;

struct facts {
    LIST_OF(struct hit) hits;
    bool seen[MATCH_MOST];
    /* Lines are counted onward from the last hit. */
    size_t counted_to;
    uint64_t line_ends;
};

struct binary_string {
    struct visit *visit;
    uint64_t offset;
};

static void add_needle(const char *text, struct hit meaning)
{
    static uint16_t count;
    if (!matcher_add(&matcher, text, count))
        abort(); /* a mistake in table.c, which any test run shows */
    needles[count++] = meaning;
}

static void build_matcher(void)
{
    for (const struct mechanism *mechanism = mechanism_table; mechanism->name; mechanism++)
        for (const struct sign *sign = mechanism->signs; sign->text; sign++)
            if (sign->source != SIGN_DECLARED)
                add_needle(sign->text, (struct hit){.mechanism = mechanism, .sign = sign});
    for (const struct weakening_string *row = mechanism_weakening_strings; row->text; row++)
        add_needle(row->text, (struct hit){.weakening = row});
    atomic_store_explicit(&matcher_ready, true, memory_order_release);
}

static inline void search(const struct visit *visit, struct bytes text, match_found *found,
                          void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!(visit->scan->request->analyses & ANALYSIS_BIT(ANALYSIS_MECHANISMS)))
        return;
    if (!atomic_load_explicit(&matcher_ready, memory_order_acquire))
        pthread_once(&once, build_matcher);
    matcher_search(&matcher, text, found, context);
}

/* Portable code leaves the names of every system's mechanisms in every system's binary. */
static unsigned hosts_of(enum kind kind)
{
    switch (kind) {
    case KIND_ELF:
        return ON_LINUX;
    case KIND_MACHO:
        return ON_MACOS;
    case KIND_PE:
        return ON_WINDOWS;
    default:
        return ON_ANY;
    }
}

/* NULL if the member has this hit already, or cannot run where the mechanism exists. */
static struct hit *record(struct visit *visit, uint16_t id, const char *type, struct bytes value)
{
    const struct mechanism *mechanism = needles[id].mechanism;
    if (mechanism && !(mechanism->hosts & hosts_of(visit->member->kind)))
        return NULL;
    void **slot = &visit->member->facts[ANALYSIS_MECHANISMS];
    struct facts *facts = *slot = *slot ? *slot : ARENA_NEW(visit->arena, struct facts);
    if (facts->seen[id])
        return NULL;
    facts->seen[id] = true;
    struct hit *hit = LIST_PUSH(visit->arena, &facts->hits);
    *hit = needles[id];
    hit->hosts = hosts_of(visit->member->kind);
    hit->type = type;
    hit->value = arena_string(visit->arena, value);
    return hit;
}

const struct hit *hits_of(const void *facts, size_t *count)
{
    const struct facts *found = facts;
    *count = found ? found->hits.count : 0;
    return found ? found->hits.items : NULL;
}

static uint8_t byte_at(struct bytes text, size_t at)
{
    return at < text.size ? text.data[at] : 0;
}

/* Allows Mach-O's leading underscore, and a library's folder, extension and version. */
static void found_import(void *context, uint16_t id, struct bytes name, size_t at)
{
    const struct sign *sign = needles[id].sign;
    if (!sign || sign->source != SIGN_IMPORT)
        return;
    uint8_t next = byte_at(name, at + strlen(sign->text));
    bool starts = at == 0 || (at == 1 && name.data[0] == '_') || name.data[at - 1] == '/';
    if (starts && (next == 0 || next == '.' || next == '@'))
        record(context, id, "import", name);
}

void evidence_import(struct visit *visit, struct bytes name)
{
    search(visit, name, found_import, visit);
}

/* A literal is not unescaped, so the "n" of "\n" may stand before a word. */
static bool starts_word(struct bytes text, size_t at)
{
    return at == 0 || !isalnum(text.data[at - 1]) || (at >= 2 && text.data[at - 2] == '\\');
}

/* The needle as `text` spells it at `at`; empty if it does not count there. */
static struct bytes spelling(uint16_t id, struct bytes text, size_t at)
{
    const struct sign *sign = needles[id].sign;
    struct bytes needle = bytes_str(sign ? sign->text : needles[id].weakening->text);
    struct bytes found = bytes_first(bytes_from(text, at), needle.size);
    uint8_t next = byte_at(text, at + needle.size);
    bool counts;
    if (!sign) /* "--experimental-modules" is another option than "--experimental" */
        counts = bytes_equal(found, needle) &&
                 (next != '-' || byte_at(text, at + needle.size + 1) == '-');
    else if (sign->source == SIGN_WORD)
        counts = starts_word(text, at) && !isalnum(next);
    else
        counts = sign->source == SIGN_TEXT;
    return counts ? found : BYTES("");
}

static void found_in_binary(void *context, uint16_t id, struct bytes text, size_t at)
{
    const struct binary_string *string = context;
    struct bytes value = spelling(id, text, at);
    struct hit *hit = value.size ? record(string->visit, id, "string", value) : NULL;
    if (hit) {
        hit->unit = "offset";
        hit->place = string->offset + at;
    }
}

void evidence_binary_string(struct visit *visit, struct bytes text, uint64_t offset)
{
    search(visit, text, found_in_binary, &(struct binary_string){visit, offset});
}

static uint64_t line_at(struct facts *facts, struct bytes data, size_t offset)
{
    for (; facts->counted_to < offset; facts->counted_to++)
        facts->line_ends += byte_at(data, facts->counted_to) == '\n';
    while (facts->counted_to > offset)
        facts->line_ends -= byte_at(data, --facts->counted_to) == '\n';
    return facts->line_ends + 1;
}

static void found_in_script(void *context, uint16_t id, struct bytes text, size_t at)
{
    struct visit *visit = context;
    struct bytes value = spelling(id, text, at);
    struct hit *hit = value.size ? record(visit, id, "script", value) : NULL;
    if (hit) {
        hit->unit = "line";
        hit->place = line_at(visit->member->facts[ANALYSIS_MECHANISMS], visit->data,
                             (size_t)(value.data - visit->data.data));
    }
}

void evidence_script_string(struct visit *visit, struct bytes text)
{
    search(visit, text, found_in_script, visit);
}
