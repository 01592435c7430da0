/* Weighs what the visits found and what the API declares, and writes the two report sections. */
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "inspect/mechanisms/backends.h"
#include "inspect/mechanisms/hits.h"
#include "inspect/mechanisms/surface.h"
#include "inspect/model/roster.h"
#include "inspect/scan/analyses.h"

enum { MOST_EVIDENCE = 100 };

/* Strongest first, which is the order of `evidence`. */
enum level { DECLARED, IMPORTED, STRONG_STRING, WEAK_STRING, LEVELS };

struct sighting {
    const char *path;
    const struct hit *hit;
};

struct gathered {
    LIST_OF(struct sighting) sightings;
    struct backends backends;
    bool decisive;
};

/* One item of `mechanisms` in the making. */
struct account {
    json_t *evidence;
    unsigned hosts[LEVELS]; /* for which there is evidence of each level */
    size_t total;
};

static bool is_decisive(const struct hit *hit)
{
    return hit->sign && hit->sign->weight == WEIGHT_DECISIVE;
}

static bool has_decisive(const struct hit *hits, size_t count, const struct mechanism *mechanism)
{
    for (size_t i = 0; i < count; i++)
        if (hits[i].mechanism == mechanism && is_decisive(&hits[i]))
            return true;
    return false;
}

static void gather(struct scan *scan, const struct member *member, struct gathered *gathered)
{
    size_t count;
    const struct hit *hits = hits_of(member->facts[ANALYSIS_MECHANISMS], &count);
    for (size_t i = 0; i < count; i++) {
        if (hits[i].sign && hits[i].sign->weight == WEIGHT_BENEATH &&
            !has_decisive(hits, count, hits[i].mechanism))
            continue;
        *LIST_PUSH(&scan->arena, &gathered->sightings) = (struct sighting){member->path, &hits[i]};
        gathered->decisive |= is_decisive(&hits[i]);
    }
}

static json_t *place_of(const struct sighting *sighting)
{
    json_t *place = json_object();
    doc_set_text(place, "path", sighting->path);
    doc_set_text(place, "type", sighting->hit->type);
    if (sighting->hit->unit)
        doc_set_integer(place, sighting->hit->unit, sighting->hit->place);
    return place;
}

static enum level level_of(const struct hit *hit)
{
    if (hit->sign->source == SIGN_IMPORT)
        return IMPORTED;
    return hit->sign->weight == WEIGHT_SUPPORTING ? WEAK_STRING : STRONG_STRING;
}

/* False once the list is full. */
static bool count_evidence(struct account *account, enum level level, unsigned hosts)
{
    account->hosts[level] |= hosts;
    return ++account->total <= MOST_EVIDENCE;
}

static void add_evidence(struct account *account, json_t *place, struct bytes value)
{
    json_object_set_new(place, "value", doc_string(value));
    json_array_append_new(account->evidence, place);
}

static struct account account_for(struct arena *arena, const struct mechanism *mechanism,
                                  const struct gathered *gathered)
{
    struct account account = {doc_adopt(arena, json_array())};
    for (size_t i = 0; i < gathered->backends.all.count; i++) {
        const struct backend *backend = &gathered->backends.all.items[i];
        if (backend->mechanism == mechanism && count_evidence(&account, DECLARED, ON_ANY))
            add_evidence(&account, names_place(arena, backend->declared), backend->value);
    }
    for (enum level level = IMPORTED; level < LEVELS; level++) {
        for (size_t i = 0; i < gathered->sightings.count; i++) {
            const struct sighting *sighting = &gathered->sightings.items[i];
            if (sighting->hit->mechanism == mechanism && level_of(sighting->hit) == level &&
                count_evidence(&account, level, sighting->hit->hosts))
                add_evidence(&account, place_of(sighting), bytes_str(sighting->hit->value));
        }
    }
    return account;
}

static json_t *levels_on(const struct account *account, unsigned hosts)
{
    json_t *levels = json_array();
    if (account->hosts[DECLARED] & hosts)
        json_array_append_new(levels, json_string("declared"));
    if (account->hosts[IMPORTED] & hosts)
        json_array_append_new(levels, json_string("imported"));
    if (!json_array_size(levels) &&
        (account->hosts[STRONG_STRING] | account->hosts[WEAK_STRING]) & hosts)
        json_array_append_new(levels, json_string("mentioned"));
    return levels;
}

static json_t *describe(const struct mechanism *mechanism, const struct account *account)
{
    static const struct {
        unsigned bit;
        const char *name;
    } hosts[] = {{ON_LINUX, "linux"}, {ON_MACOS, "macos"}, {ON_WINDOWS, "windows"}};
    json_t *item = json_pack("{s:s, s:s, s:[], s:o}", "name", mechanism->name, "title",
                             mechanism->title, "hosts", "levels", levels_on(account, ON_ANY));
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        json_t *levels = levels_on(account, mechanism->hosts & hosts[i].bit);
        if (json_array_size(levels)) {
            json_array_append_new(doc_array(item, "hosts"), json_string(hosts[i].name));
            json_object_set(doc_object(item, "by_host"), hosts[i].name, levels);
        }
        json_decref(levels);
    }
    json_object_set(item, "evidence", account->evidence);
    if (account->total > MOST_EVIDENCE)
        doc_set_integer(item, "more_evidence", account->total - MOST_EVIDENCE);
    return item;
}

static void add_weakening_strings(struct arena *arena, const struct gathered *gathered,
                                  json_t *weakening)
{
    struct map seen = {0};
    for (size_t i = 0; i < gathered->sightings.count; i++) {
        const struct sighting *sighting = &gathered->sightings.items[i];
        const struct weakening_string *row = sighting->hit->weakening;
        if (!row || !map_add(arena, &seen, bytes_str(row->text)))
            continue;
        json_t *item = json_pack("{s:s, s:s}", "name", row->text, "reason", row->reason);
        json_object_update_new(item, place_of(sighting));
        json_array_append_new(weakening, item);
    }
}

static void report_switches(json_t *report, const json_t *weakening)
{
    struct roster roster = {0};
    for (size_t i = 0; i < json_array_size(weakening); i++)
        roster_add(&roster, "%.*s", BYTES_ARG(names_own(json_array_get(weakening, i))));
    roster_report(&roster, report, &mechanism_rules[0], NULL, "may weaken the sandbox");
}

static void describe_api(struct scan *scan, const struct gathered *gathered)
{
    json_t *api = doc_object(scan->report, "sandbox_api");
    doc_set_text(api, "inferred_from", "names");
    json_array_extend(doc_array(api, "backends"), gathered->backends.widest);
    surface_describe(&scan->arena, scan->report, api);
    json_t *weakening = doc_array(api, "weakening");
    add_weakening_strings(&scan->arena, gathered, weakening);
    surface_sort_switches(weakening);
    report_switches(scan->report, weakening);
}

static void finish(struct scan *scan)
{
    json_t *mechanisms = doc_array(scan->report, "mechanisms");
    struct gathered gathered = {.backends = backends_find(&scan->arena, scan->report)};
    for (size_t i = 0; i < scan->noted[ANALYSIS_MECHANISMS].count; i++)
        gather(scan, scan->noted[ANALYSIS_MECHANISMS].items[i], &gathered);
    if (!gathered.decisive && !gathered.backends.all.count)
        return;
    for (const struct mechanism *mechanism = mechanism_table; mechanism->name; mechanism++) {
        struct account account = account_for(&scan->arena, mechanism, &gathered);
        if (account.total)
            json_array_append_new(mechanisms, describe(mechanism, &account));
    }
    describe_api(scan, &gathered);
}

const struct analysis_steps mechanisms_analysis = {.finish = finish};
