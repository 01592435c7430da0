/*
 * One pass over a binary, a few kilobytes at a time. Bit masks give the runs of text, and the
 * places where a marker may stand. An embedded executable is swept as itself, and skipped here.
 */
#include "formats/base/buffer.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "formats/native/classify.h"
#include "formats/native/contents.h"

enum { BLOCKS = 128, STRIDE = BLOCKS * CLASSIFY_BLOCK };

/* Instructions are full of short printable runs, and hardly ever make a long one. */
enum { SHORTEST_TEXT = 5, SHORTEST_IN_CODE = 16, SHORTEST_WIDE = 2 * SHORTEST_TEXT };

/* What trying to read an executable costs beyond its tables. */
enum { WORK_PER_ATTEMPT = 256 };

static void note_url(struct reader *reader, size_t at);

/*
 * The two bytes at `pair_at` are what the inner loop looks for. Choose a rare pair whose first byte
 * differs in its low four bits from that of every other pair.
 */
static const struct marker {
    const char *text;
    size_t size, pair_at;
    enum kind format; /* of the executable that starts here, if `note` is NULL */
    void (*note)(struct reader *reader, size_t at);
} markers[] = {
    {"://", 3, 1, .note = note_url},
    {"registry", 8, 2, .note = cargo_note_path},
    {"/rustc", 6, 4, .note = cargo_note_compiler},
    {"\xff Go buildinf:", 14, 12, .note = go_read_build_info},
    {"\177ELF", 4, 2, KIND_ELF},
    {"MZ", 2, 0, KIND_PE},
    {"\xcf\xfa\xed\xfe", 4, 1, KIND_MACHO},
    {"\xce\xfa\xed\xfe", 4, 1, KIND_MACHO},
    {"\xfe\xed\xfa", 3, 0, KIND_MACHO},
    {"\0asm", 4, 2, KIND_WASM},
};

struct sweep {
    struct reader *reader;
    const struct native_listener *listener;
    struct pairs pairs;
    size_t next_code;     /* the first of the reader's code extents that has not ended */
    uint64_t resumed;     /* the end of the last embedded executable */
    uint64_t text_start;  /* of the run that reaches the current block */
    uint64_t wide_start;  /* the same for UTF-16 */
    uint64_t wide_carry;  /* 1 if the previous block ended in half a character */
    struct buffer narrow; /* UTF-16 text as ASCII */
    struct classes blocks[BLOCKS];
};

/* A signature's certificates hold names and URLs, but none that the program uses. */
static bool in_signature(const struct reader *reader, uint64_t at)
{
    const struct native_seal *seal = &reader->native->seal;
    return at - seal->offset < seal->size && seal->offset >= seal->content_end;
}

static void note_url(struct reader *reader, size_t at)
{
    if (!in_signature(reader, at))
        url_note(reader, reader->data, at);
}

/* Code for a GPU comes in thousands of small ELF files, and a library's objects are its own. */
static bool is_executable(const struct native *host, const struct reader *guest)
{
    const struct native *native = guest->native;
    if (native->error || !native->arch || bytes_is(bytes_str(native->os), "none"))
        return false;
    if (native->kind == NATIVE_OBJECT)
        return host->format != KIND_AR && guest->code.count;
    return native->kind != NATIVE_OTHER && native->kind != NATIVE_DEBUG_INFO &&
           (guest->code.count || guest->mappings.count > (native->format == KIND_PE));
}

/* The size of the executable at `at`, which is then read and listed; 0 if there is none. */
static uint64_t read_embedded(struct reader *host, enum kind format, uint64_t at)
{
    struct bytes rest = bytes_from(host->data, at);
    if (!at || (format == KIND_PE && !pe_starts(rest)) || !reader_spend(host, WORK_PER_ATTEMPT))
        return 0;
    struct native native;
    struct reader guest = reader_within(host, &native, format, rest);
    guest.embedded = true;
    guest.depth++;
    native_read_tables(&guest);
    if (host->allowance->spent)
        return reader_fail(host, "in an embedded executable, %s", native.error);
    if (!is_executable(host->native, &guest) || !reader_count_executable(host))
        return 0;

    struct error error;
    if (!limit_allows(LIMIT_NESTING, guest.depth, &error))
        return reader_fail(host, "embedded executables: %s", error.message);
    native.data = guest.data = bytes_first(rest, guest.end);
    native_read_contents(&guest, NULL);
    if (native.error)
        reader_fail(host, "in an embedded executable, %s", native.error);
    *LIST_PUSH(host->arena, &host->native->embedded) = native;
    return guest.end;
}

/* Acts on the marker whose pair is at `pair`. True if it began the executable in `found`. */
static bool try_markers(struct sweep *sweep, uint64_t pair, struct extent *found)
{
    struct reader *reader = sweep->reader;
    uint8_t first = reader->data.data[pair];
    for (const struct marker *marker = markers; marker < markers + COUNT_OF(markers); marker++) {
        uint64_t at = pair - marker->pair_at;
        if ((uint8_t)marker->text[marker->pair_at] != first ||
            pair < sweep->resumed + marker->pair_at ||
            !bytes_starts(bytes_from(reader->data, at), bytes_of(marker->text, marker->size)))
            continue;
        if (marker->note) {
            marker->note(reader, at);
            return false;
        }
        *found = (struct extent){at, at + read_embedded(reader, marker->format, at)};
        return found->end > at;
    }
    return false;
}

static bool find_markers(struct sweep *sweep, uint64_t start, size_t count, struct extent *found)
{
    for (size_t i = 0; i < count; i++)
        for (uint64_t bits = sweep->blocks[i].paired; bits; bits &= bits - 1)
            if (try_markers(sweep, start + i * CLASSIFY_BLOCK + (unsigned)__builtin_ctzll(bits),
                            found))
                return true;
    return false;
}

static void tell(const struct sweep *sweep, struct bytes text, uint64_t at)
{
    if (sweep->listener)
        sweep->listener->text(sweep->listener->context, text, sweep->reader->native->offset + at);
}

static void found_text(struct sweep *sweep, uint64_t start, uint64_t end)
{
    if (!in_signature(sweep->reader, start))
        tell(sweep, bytes_of(sweep->reader->data.data + start, end - start), start);
}

static void found_wide(struct sweep *sweep, uint64_t start, uint64_t end)
{
    struct reader *reader = sweep->reader;
    const uint8_t *data = reader->data.data;
    if (in_signature(reader, start))
        return;
    /* The last letter and the NUL of an ASCII string just before look like one more character. */
    if (start && data[start - 1] >= ' ' && data[start - 1] <= '~')
        start += 2;
    uint8_t *letters = buffer_reserve(&sweep->narrow, (end - start) / 2);
    struct bytes text = bytes_of(letters, (end - start) / 2);
    for (size_t i = 0; i < text.size; i++)
        letters[i] = data[start + 2 * i];
    tell(sweep, text, start);

    size_t at = bytes_find(text, BYTES("://"));
    if (at == BYTES_NOT_FOUND)
        return;
    for (text = arena_copy(reader->arena, text); at < text.size; at++)
        if (bytes_starts(bytes_from(text, at), BYTES("://")))
            url_note(reader, text, at);
}

/* The bits that end a stretch of at least `length` set bits, for a length from 4 to 16. */
static inline uint64_t stretches(uint64_t bits, unsigned length)
{
    uint64_t two = bits & bits << 1;
    uint64_t four = two & two << 2;
    uint64_t eight = four & four << 4;
    return length <= 8 ? four & four << (length - 4) : eight & eight << (length - 8);
}

/* Reports the runs that end in the block at `base`. `*start` is where the open run began. */
static inline __attribute__((always_inline)) void
find_runs(struct sweep *sweep, uint64_t bits, uint64_t base, unsigned shortest, uint64_t *start,
          void (*found)(struct sweep *, uint64_t, uint64_t))
{
    uint64_t breaks = ~bits;
    if (!breaks)
        return;
    uint64_t end = base + (unsigned)__builtin_ctzll(breaks);
    if (end - *start >= shortest)
        found(sweep, *start, end);
    for (uint64_t ends = breaks & (breaks - 1) & stretches(bits, shortest) << 1; ends;
         ends &= ends - 1) {
        uint64_t earlier = breaks & ((ends & -ends) - 1);
        found(sweep, base + CLASSIFY_BLOCK - (unsigned)__builtin_clzll(earlier),
              base + (unsigned)__builtin_ctzll(ends));
    }
    *start = base + CLASSIFY_BLOCK - (unsigned)__builtin_clzll(breaks);
}

static bool is_code(struct sweep *sweep, uint64_t start, uint64_t end)
{
    const struct reader *reader = sweep->reader;
    for (; sweep->next_code < reader->code.count; sweep->next_code++) {
        struct extent code = reader->code.items[sweep->next_code];
        if (code.end >= end)
            return code.start <= start;
    }
    return false;
}

/* Looks at the classified bytes from `start` to `end`. If `last`, open runs end there too. */
static void find_text(struct sweep *sweep, uint64_t start, uint64_t end, bool last)
{
    bool windows = sweep->reader->native->format == KIND_PE;
    bool code = is_code(sweep, start, end);
    struct classes *block = sweep->blocks;
    for (uint64_t base = start; base < end; base += CLASSIFY_BLOCK, block++) {
        uint64_t inside = end - base < CLASSIFY_BLOCK ? ((uint64_t)1 << (end - base)) - 1 : ~0ULL;
        uint64_t text = block->printable & inside;
        if (code)
            find_runs(sweep, text, base, SHORTEST_IN_CODE, &sweep->text_start, found_text);
        else
            find_runs(sweep, text, base, SHORTEST_TEXT, &sweep->text_start, found_text);
        if (!windows)
            continue;
        uint64_t wide = (block->wide | block->wide << 1 | sweep->wide_carry) & inside;
        sweep->wide_carry = block->wide >> 63;
        find_runs(sweep, wide, base, SHORTEST_WIDE, &sweep->wide_start, found_wide);
    }
    if (last && sweep->text_start + SHORTEST_TEXT <= end)
        found_text(sweep, sweep->text_start, end);
    if (last && windows && sweep->wide_start + SHORTEST_WIDE <= end)
        found_wide(sweep, sweep->wide_start, end);
}

static struct pairs marker_pairs(void)
{
    struct pairs pairs = {0};
    /* No byte can match an entry whose low bits differ from its index. */
    for (unsigned i = 0; i < CLASSIFY_PAIRS; i++)
        pairs.first[i] = (uint8_t)(i ^ 1);
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const uint8_t *pair = (const uint8_t *)markers[i].text + markers[i].pair_at;
        pairs.first[pair[0] & 15] = pair[0];
        pairs.second[pair[0] & 15] = pair[1];
    }
    return pairs;
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent *a = left;
    const struct extent *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

void sweep_contents(struct reader *reader, const struct native_listener *listener)
{
    struct sweep sweep = {reader, listener, marker_pairs()};
    uint64_t size = reader->data.size;
    LIST_SORT(&reader->code, compare_extents);
    for (uint64_t at = 0; at < size;) {
        uint64_t end = size - at < STRIDE ? size : at + STRIDE;
        size_t count = (end - at + CLASSIFY_BLOCK - 1) / CLASSIFY_BLOCK;
        classify(bytes_from(reader->data, at), &sweep.pairs, sweep.blocks, count);
        struct extent guest;
        if (find_markers(&sweep, at, count, &guest)) {
            find_text(&sweep, at, guest.start, true);
            at = sweep.resumed = sweep.text_start = sweep.wide_start = guest.end;
            sweep.wide_carry = 0;
        } else {
            find_text(&sweep, at, end, end == size);
            at = end;
        }
    }
    buffer_free(&sweep.narrow);
}
