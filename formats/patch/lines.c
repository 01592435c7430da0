/*
 * Lines that occur once in each text anchor the comparison, as in patience diff. Between anchors
 * runs Myers's greedy search, which settles for its furthest point after HORIZON edits and goes on
 * from there. That bounds the work for each line.
 */
#include "formats/patch/lines.h"

#include "formats/base/map.h"

enum { OLD, NEW, SIDES, HORIZON = 256 };
/* Past this, comparing would take gigabytes, and no line is kept. */
enum { MOST_LINES = 1 << 23 };
#define NONE UINT32_MAX

/* All lines with the same bytes. */
struct wording {
    uint32_t count[SIDES];
    uint32_t place; /* of its last occurrence among the after candidates */
};

/* The lines of one text that the other has too. */
struct candidates {
    struct wording **wordings;
    uint32_t *lines;
    uint32_t count;
    bool *kept;
};

struct comparison {
    struct candidates side[SIDES];
    /* For d edits, i of them deletions: how many old lines can be passed. Row d has d + 1 items. */
    uint32_t *reach;
};

struct range {
    uint32_t from[SIDES];
    uint32_t size[SIDES];
};

struct lines lines_split(struct arena *arena, struct bytes text)
{
    struct lines lines = {.text = text};
    struct bytes line;
    for (struct bytes rest = text; bytes_split(&rest, '\n', &line);)
        lines.count++;
    lines.starts = arena_alloc(arena, lines.count + (size_t)1, sizeof *lines.starts);
    lines.kept = arena_alloc(arena, lines.count, sizeof *lines.kept);
    uint32_t index = 0;
    for (struct bytes rest = text; bytes_split(&rest, '\n', &line);)
        lines.starts[++index] = (uint32_t)(text.size - rest.size);
    return lines;
}

struct bytes lines_at(const struct lines *lines, uint32_t index)
{
    return bytes_from(bytes_first(lines->text, lines->starts[index + 1]), lines->starts[index]);
}

static void keep(struct comparison *comparison, uint32_t before, uint32_t after)
{
    comparison->side[OLD].kept[comparison->side[OLD].lines[before]] = true;
    comparison->side[NEW].kept[comparison->side[NEW].lines[after]] = true;
}

static uint32_t *reach_row(const struct comparison *comparison, uint32_t edits)
{
    return comparison->reach + edits * (edits + 1) / 2;
}

/* The new position that goes with an old one, after those edits. */
static uint32_t across(uint32_t before, uint32_t edits, uint32_t deletions)
{
    return before + (edits - deletions) - deletions;
}

/* The old position right after the last of these edits, or NONE if that leaves the range. */
static uint32_t after_edit(const struct comparison *comparison, const struct range *range,
                           uint32_t edits, uint32_t deletions, bool *deleted)
{
    *deleted = false;
    if (edits == 0)
        return 0;
    const uint32_t *row = reach_row(comparison, edits - 1);
    uint32_t by_insertion = deletions < edits ? row[deletions] : NONE;
    if (by_insertion != NONE && across(by_insertion, edits, deletions) > range->size[NEW])
        by_insertion = NONE;
    uint32_t before = deletions > 0 ? row[deletions - 1] : NONE;
    *deleted = before < range->size[OLD] && (by_insertion == NONE || before >= by_insertion);
    return *deleted ? before + 1 : by_insertion;
}

/* Fills one row, and gives the number of deletions that gets furthest. */
static uint32_t extend(struct comparison *comparison, const struct range *range, uint32_t edits)
{
    struct wording **before = comparison->side[OLD].wordings + range->from[OLD];
    struct wording **after = comparison->side[NEW].wordings + range->from[NEW];
    uint32_t *row = reach_row(comparison, edits);
    uint32_t best = 0;
    uint64_t furthest = 0;
    for (uint32_t deletions = 0; deletions <= edits; deletions++) {
        bool deleted;
        uint32_t x = row[deletions] = after_edit(comparison, range, edits, deletions, &deleted);
        if (x == NONE)
            continue;
        uint32_t y = across(x, edits, deletions);
        for (; x < range->size[OLD] && y < range->size[NEW] && before[x] == after[y]; y++)
            x++;
        row[deletions] = x;
        if ((uint64_t)x + y >= furthest) {
            furthest = (uint64_t)x + y;
            best = deletions;
        }
    }
    return best;
}

static void keep_path(struct comparison *comparison, const struct range *range, uint32_t edits,
                      uint32_t deletions)
{
    do {
        bool deleted;
        uint32_t end = reach_row(comparison, edits)[deletions];
        for (uint32_t x = after_edit(comparison, range, edits, deletions, &deleted); x < end; x++)
            keep(comparison, range->from[OLD] + x, range->from[NEW] + across(x, edits, deletions));
        deletions -= deleted;
    } while (edits-- > 0);
}

static void compare_range(struct comparison *comparison, struct range range)
{
    while (range.size[OLD] && range.size[NEW]) {
        for (uint32_t edits = 0;; edits++) {
            uint32_t deletions = extend(comparison, &range, edits);
            uint32_t x = reach_row(comparison, edits)[deletions];
            uint32_t y = across(x, edits, deletions);
            if (edits == HORIZON || (x == range.size[OLD] && y == range.size[NEW])) {
                keep_path(comparison, &range, edits, deletions);
                range = (struct range){{range.from[OLD] + x, range.from[NEW] + y},
                                       {range.size[OLD] - x, range.size[NEW] - y}};
                break;
            }
        }
    }
}

/*
 * The longest run of old candidates that are unique on both sides and in the same order on both.
 * Gives the last; `earlier` leads from each to the one before.
 */
static uint32_t find_anchors(struct arena *arena, const struct candidates *before,
                             uint32_t *earlier)
{
    uint32_t *tops = arena_alloc(arena, before->count, sizeof *tops);
    uint32_t piles = 0;
    for (uint32_t i = 0; i < before->count; i++) {
        const struct wording *wording = before->wordings[i];
        if (wording->count[OLD] != 1 || wording->count[NEW] != 1)
            continue;
        uint32_t low = 0;
        for (uint32_t high = piles; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (before->wordings[tops[middle]]->place < wording->place)
                low = middle + 1;
            else
                high = middle;
        }
        earlier[i] = low ? tops[low - 1] : NONE;
        tops[low] = i;
        piles += low == piles;
    }
    return piles ? tops[piles - 1] : NONE;
}

static struct candidates classify(struct arena *arena, struct map *wordings, struct lines *lines,
                                  int side)
{
    struct candidates all = {
        .wordings = arena_alloc(arena, lines->count, sizeof(struct wording *)),
        .lines = arena_alloc(arena, lines->count, sizeof(uint32_t)),
        .count = lines->count,
        .kept = lines->kept,
    };
    for (uint32_t i = 0; i < lines->count; i++) {
        void **slot = map_slot(arena, wordings, lines_at(lines, i));
        if (!*slot)
            *slot = ARENA_NEW(arena, struct wording);
        all.wordings[i] = *slot;
        all.wordings[i]->count[side]++;
    }
    return all;
}

static void drop_unshared(struct candidates *candidates)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        struct wording *wording = candidates->wordings[i];
        if (!wording->count[OLD] || !wording->count[NEW])
            continue;
        wording->place = count;
        candidates->wordings[count] = wording;
        candidates->lines[count++] = i;
    }
    candidates->count = count;
}

void lines_compare(struct arena *arena, struct lines *before, struct lines *after)
{
    if (!before->count || !after->count || before->count > MOST_LINES || after->count > MOST_LINES)
        return;
    struct map wordings = {0};
    struct comparison comparison;
    comparison.side[OLD] = classify(arena, &wordings, before, OLD);
    comparison.side[NEW] = classify(arena, &wordings, after, NEW);
    /* In this order, so that `place` ends up as the new side's. */
    drop_unshared(&comparison.side[OLD]);
    drop_unshared(&comparison.side[NEW]);

    uint32_t end[SIDES] = {comparison.side[OLD].count, comparison.side[NEW].count};
    size_t rows = (size_t)end[OLD] + end[NEW] < HORIZON ? end[OLD] + end[NEW] + 1 : HORIZON + 1;
    comparison.reach = arena_alloc(arena, rows * (rows + 1) / 2, sizeof *comparison.reach);
    uint32_t *earlier = arena_alloc(arena, end[OLD], sizeof *earlier);
    for (uint32_t x = find_anchors(arena, &comparison.side[OLD], earlier); x != NONE;
         x = earlier[x]) {
        uint32_t y = comparison.side[OLD].wordings[x]->place;
        keep(&comparison, x, y);
        compare_range(&comparison,
                      (struct range){{x + 1, y + 1}, {end[OLD] - x - 1, end[NEW] - y - 1}});
        end[OLD] = x;
        end[NEW] = y;
    }
    compare_range(&comparison, (struct range){{0, 0}, {end[OLD], end[NEW]}});
}
