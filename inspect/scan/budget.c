#include "inspect/scan/budget.h"

#include "formats/base/limits.h"

static bool allows_size(const struct budget *budget, uint64_t total, struct error *why)
{
    return limit_allows(LIMIT_UNPACKED, total, why) &&
           (total <= GIB || limit_allows(LIMIT_RATIO, (total - GIB) / (budget->packed + 1), why));
}

static bool settle(struct budget *budget, bool allowed, const struct error *why)
{
    if (!allowed && !atomic_exchange(&budget->spent, true))
        budget->why = *why;
    return !budget->spent;
}

bool budget_add_entry(struct budget *budget, struct bytes path)
{
    struct error why;
    uint64_t total = atomic_fetch_add(&budget->entries, 1) + 1;
    return settle(budget,
                  limit_allows(LIMIT_MEMBERS, total, &why) &&
                      limit_allows(LIMIT_NAME, path.size, &why),
                  &why);
}

bool budget_add_path(struct budget *budget, size_t size)
{
    struct error why;
    uint64_t total = atomic_fetch_add(&budget->path_bytes, size) + size;
    return settle(budget, limit_allows(LIMIT_PATHS, total, &why), &why);
}

static bool add_size(struct budget *budget, atomic_uint_least64_t *counter, uint64_t size)
{
    struct error why;
    return settle(budget,
                  allows_size(budget, size, &why) &&
                      allows_size(budget, atomic_fetch_add(counter, size) + size, &why),
                  &why);
}

bool budget_add_content(struct budget *budget, uint64_t size)
{
    return add_size(budget, &budget->content, size);
}

bool budget_has_room(const struct budget *budget, uint64_t entries, uint64_t size,
                     struct error *why)
{
    return limit_allows(LIMIT_MEMBERS, budget->entries + entries, why) &&
           allows_size(budget, size, why) && allows_size(budget, budget->content + size, why);
}

bool budget_watch(void *budget, struct bytes chunk, struct error *error)
{
    return add_size(budget, &((struct budget *)budget)->decompressed, chunk.size) ||
           error_set(error, "a limit was reached");
}
