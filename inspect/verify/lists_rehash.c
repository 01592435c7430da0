/* Members are known by SHA-256, and a list that uses another digest may come after its files. */
#include "inspect/verify/lists.h"

/* Keyed by SHA-256, so that a hard link, which has no visit, gets its target's digests. */
struct wish {
    unsigned kinds;
    struct list_facts *found;
};

static void wish_for(struct lists *lists, struct map *wishes, const struct bundled_list *list,
                     struct bytes base)
{
    struct arena *arena = &lists->scan->arena;
    for (size_t i = 0; i < list->listing.claims.count; i++) {
        const struct claim *claim = &list->listing.claims.items[i];
        if (!claim->hashed || claim->digest.kind == DIGEST_SHA256)
            continue;
        struct member *member = lists_resolve(lists, list, base, claim);
        if (!member || lists_facts(arena, member)->digests[claim->digest.kind])
            continue;
        void **slot = map_slot(arena, wishes, digest_bytes(&member->sha256));
        if (!*slot)
            *slot = ARENA_NEW(arena, struct wish);
        ((struct wish *)*slot)->kinds |= DIGEST_BIT(claim->digest.kind);
    }
}

void lists_hash(struct visit *visit, unsigned kinds)
{
    struct list_facts *facts = lists_facts(visit->arena, visit->member);
    for (enum digest_kind kind = 0; kind < DIGEST_KINDS; kind++) {
        if (kinds & DIGEST_BIT(kind)) {
            facts->digests[kind] = ARENA_NEW(visit->arena, struct digest);
            *facts->digests[kind] = digest_of(kind, visit->data);
        }
    }
}

static void hash_if_wished(struct visit *visit, void *wishes)
{
    const struct wish *wish = map_get(wishes, digest_bytes(&visit->member->sha256));
    if (wish)
        lists_hash(visit, wish->kinds);
}

static void release_scan(void *scan)
{
    scan_free(scan);
}

static void scan_again(struct scan *scan, struct map *wishes)
{
    struct request *request = ARENA_NEW(&scan->arena, struct request);
    *request = (struct request){
        .options = scan->request->options,
        .jobs = scan->request->jobs,
        .reading = scan->container == CONTAINER_NPM ? READING_NPM : scan->request->reading,
        .visitor = hash_if_wished,
        .context = wishes,
    };
    struct scan *again = scan_run(scan->source, request);
    arena_defer(&scan->arena, release_scan, again);
    for (size_t i = 0; i < again->members.count; i++) {
        const struct member *member = again->members.items[i];
        struct wish *wish = map_get(wishes, digest_bytes(&member->sha256));
        if (wish && !wish->found)
            wish->found = member->facts[ANALYSIS_LISTS];
    }
}

void lists_rehash(struct lists *lists)
{
    struct scan *scan = lists->scan;
    struct map wishes = {0};
    for (size_t i = 0; i < lists->all.count; i++) {
        struct bytes bases[LIST_BASES];
        for (size_t count = lists_bases(lists->all.items[i], bases); count--;)
            wish_for(lists, &wishes, lists->all.items[i], bases[count]);
    }
    if (!wishes.count)
        return;
    scan_again(scan, &wishes);
    for (size_t i = 0; i < scan->members.count; i++) {
        struct member *member = scan->members.items[i];
        const struct wish *wish = map_get(&wishes, digest_bytes(&member->sha256));
        for (enum digest_kind kind = 0; wish && wish->found && kind < DIGEST_KINDS; kind++)
            if (wish->found->digests[kind])
                lists_facts(&scan->arena, member)->digests[kind] = wish->found->digests[kind];
    }
}
