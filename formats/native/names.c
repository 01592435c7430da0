/*
 * A radix sort. Mangled names share long prefixes, which a sort by comparisons would read again in
 * every comparison.
 */
#include "formats/native/names.h"

#include "formats/base/memory.h"

#include <stdlib.h>

/* A digit is 0 past the end of a name, and otherwise one more than the byte. */
enum { DIGITS = 257, FEW_NAMES = 8 };

/* Names that agree in their first `depth` bytes. */
struct group {
    struct bytes *names;
    size_t count, depth;
};

struct sorter {
    struct bytes *spare;
    struct group *waiting;
    size_t waiting_count;
    size_t tally[DIGITS]; /* all zero between groups */
};

static unsigned digit_of(struct bytes name, size_t depth)
{
    return depth < name.size ? name.data[depth] + 1U : 0;
}

static bool precedes(struct bytes a, struct bytes b, size_t depth)
{
    unsigned left = digit_of(a, depth);
    unsigned right = digit_of(b, depth);
    return left != right ? left < right
                         : bytes_compare(bytes_from(a, depth), bytes_from(b, depth)) < 0;
}

static void sort_by_insertion(struct group group)
{
    for (size_t i = 1; i < group.count; i++) {
        struct bytes name = group.names[i];
        size_t at = i;
        for (; at && precedes(name, group.names[at - 1], group.depth); at--)
            group.names[at] = group.names[at - 1];
        group.names[at] = name;
    }
}

static bool share_next_word(struct group group)
{
    for (size_t i = 0; i < group.count; i++)
        if (group.names[i].size - group.depth < sizeof(uint64_t) ||
            memcmp(group.names[i].data + group.depth, group.names[0].data + group.depth,
                   sizeof(uint64_t)) != 0)
            return false;
    return true;
}

static void schedule(struct sorter *sorter, struct group group)
{
    if (group.count > FEW_NAMES)
        sorter->waiting[sorter->waiting_count++] = group;
    else
        sort_by_insertion(group);
}

/* Orders the group by its next digit, and schedules the groups that this makes. */
static void split(struct sorter *sorter, struct group group)
{
    size_t *tally = sorter->tally;
    unsigned lowest = DIGITS;
    unsigned highest = 0;
    for (size_t i = 0; i < group.count; i++) {
        unsigned digit = digit_of(group.names[i], group.depth);
        tally[digit]++;
        lowest = digit < lowest ? digit : lowest;
        highest = digit > highest ? digit : highest;
    }
    if (lowest < highest) {
        for (size_t digit = lowest, start = 0; digit <= highest; digit++) {
            size_t count = tally[digit];
            tally[digit] = start;
            start += count;
        }
        for (size_t i = 0; i < group.count; i++)
            sorter->spare[tally[digit_of(group.names[i], group.depth)]++] = group.names[i];
        memcpy(group.names, sorter->spare, group.count * sizeof *group.names);
    }
    /* Each tally is now where its digit's names end. */
    for (size_t digit = lowest, start = 0; digit <= highest; digit++) {
        size_t end = tally[digit];
        if (digit && end - start > 1)
            schedule(sorter, (struct group){group.names + start, end - start, group.depth + 1});
        start = end;
        tally[digit] = 0;
    }
}

void names_sort(native_names *names)
{
    if (names->count < 2)
        return;
    /* Waiting groups do not overlap, and each has more than a few names. */
    struct sorter sorter = {memory_resize(NULL, names->count, sizeof *sorter.spare),
                            memory_resize(NULL, names->count / FEW_NAMES, sizeof *sorter.waiting)};
    schedule(&sorter, (struct group){names->items, names->count, 0});
    while (sorter.waiting_count) {
        struct group group = sorter.waiting[--sorter.waiting_count];
        while (share_next_word(group))
            group.depth += sizeof(uint64_t);
        split(&sorter, group);
    }
    free(sorter.spare);
    free(sorter.waiting);

    size_t kept = 1;
    for (size_t i = 1; i < names->count; i++)
        if (!bytes_equal(names->items[kept - 1], names->items[i]))
            names->items[kept++] = names->items[i];
    names->count = kept;
}

struct bytes names_from(const native_names *sorted, struct bytes key)
{
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (precedes(sorted->items[middle], key, 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low < sorted->count ? sorted->items[low] : (struct bytes){0};
}

bool names_have(const native_names *sorted, struct bytes name)
{
    return name.size && bytes_equal(names_from(sorted, name), name);
}
