/* The input is two texts, parted by a form feed. The first byte chooses their names and modes. */
#include "formats/match/match.h"
#include "formats/patch/lines.h"
#include "formats/patch/unified.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void add_kept(struct buffer *out, const struct lines *lines)
{
    for (uint32_t i = 0; i < lines->count; i++)
        if (lines->kept[i])
            buffer_add(out, lines_at(lines, i));
}

static void compare(struct bytes before, struct bytes after)
{
    struct arena arena = {0};
    struct lines lines[] = {lines_split(&arena, before), lines_split(&arena, after)};
    struct buffer kept[2] = {0};
    lines_compare(&arena, &lines[0], &lines[1]);
    add_kept(&kept[0], &lines[0]);
    add_kept(&kept[1], &lines[1]);
    if (!bytes_equal(buffer_bytes(&kept[0]), buffer_bytes(&kept[1])))
        abort();
    buffer_free(&kept[0]);
    buffer_free(&kept[1]);
    arena_free(&arena);
}

static void note(void *context, uint16_t id, struct bytes text, size_t at)
{
    (void)id;
    *(bool *)context |= bytes_starts(bytes_from(text, at), BYTES("--12345"));
}

static void search(struct bytes text)
{
    static struct matcher matcher;
    if (!matcher.anchor_count)
        matcher_add(&matcher, "--12345", 0);
    bool found = false;
    matcher_search(&matcher, text, note, &found);
    if (found != bytes_contains(text, BYTES("--12345")))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"plain", "odd \"name\"\n", "other", NULL};
    struct bytes input = bytes_of(data, size);
    search(input);
    struct bytes after = bytes_from(input, 1);
    struct bytes before;
    if (!bytes_split(&after, '\f', &before))
        return 0;
    compare(before, after);

    struct unified_file files[] = {{names[data[0] & 3], data[0] & 16, before},
                                   {names[data[0] >> 2 & 3], data[0] & 32, after}};
    struct buffer out = {0};
    if (files[0].path || files[1].path)
        unified_write(&out, &files[0], &files[1]);
    buffer_free(&out);
    return 0;
}
