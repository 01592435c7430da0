#include "inspect/scan/budget.h"

#include "formats/base/limits.h"

static bool allows(struct budget *budget, enum limit limit, uint64_t amount)
{
    struct error why;
    if (!limit_allows(limit, amount, &why) && !atomic_exchange(&budget->spent, true))
        budget->why = why;
    return !budget->spent;
}

static bool allows_size(struct budget *budget, uint64_t total)
{
    return allows(budget, LIMIT_UNPACKED, total) &&
           (total <= GIB || allows(budget, LIMIT_RATIO, (total - GIB) / (budget->packed + 1)));
}

bool budget_add_entry(struct budget *budget, struct bytes path)
{
    return allows(budget, LIMIT_MEMBERS, atomic_fetch_add(&budget->entries, 1) + 1) &&
           allows(budget, LIMIT_NAME, path.size);
}

bool budget_add_content(struct budget *budget, uint64_t size)
{
    return allows(budget, LIMIT_UNPACKED, size) &&
           allows_size(budget, atomic_fetch_add(&budget->content, size) + size);
}

bool budget_expect(struct budget *budget, uint64_t entries, uint64_t size)
{
    return allows(budget, LIMIT_MEMBERS, budget->entries + entries) &&
           allows(budget, LIMIT_UNPACKED, size) && allows_size(budget, budget->content + size);
}

bool budget_watch(void *budget, struct bytes chunk, struct error *error)
{
    struct budget *self = budget;
    return allows_size(self, atomic_fetch_add(&self->decompressed, chunk.size) + chunk.size) ||
           error_set(error, "a limit was reached");
}
