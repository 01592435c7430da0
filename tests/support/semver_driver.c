/*
 * Reads a line of versions, separated by tabs, and then one range a line. Prints for each range
 * "invalid", or a 0 or 1 for each version.
 */
#include "formats/npm/semver.h"

#include <stdio.h>
#include <stdlib.h>

static void judge(struct bytes versions, struct bytes text)
{
    struct arena arena = {0};
    struct semver_range range;
    struct semver version;
    if (semver_range_parse(&arena, text, &range))
        for (struct bytes each; bytes_split(&versions, '\t', &each);)
            putchar(semver_parse(each, &version) && semver_satisfies(&version, &range) ? '1' : '0');
    else
        fputs("invalid", stdout);
    putchar('\n');
    arena_free(&arena);
}

int main(void)
{
    char *versions = NULL, *range = NULL;
    size_t versions_size = 0, range_size = 0;
    if (getline(&versions, &versions_size, stdin) > 0)
        while (getline(&range, &range_size, stdin) > 0)
            judge(bytes_str(versions), bytes_str(range));
    free(versions);
    free(range);
    return 0;
}
