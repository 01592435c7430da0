/* Text that a visit sets aside for the finish. */
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "inspect/code/code.h"

#include <isa-l/igzip_lib.h>
#include <stdatomic.h>
#include <stdlib.h>

#define PLAIN_BUDGET (48 * MIB)
/* Below this, setting up the codes takes longer than the bytes are worth. */
#define WORTH_DEFLATING (4 * KIB)

struct kept_text {
    struct bytes stored;
    size_t size; /* of the text; if `stored` is smaller, it is deflated */
};

/* Of the whole process. Which texts it covers depends on timing, but no result does. */
static atomic_size_t plain_bytes;

static void release_plain(void *kept)
{
    plain_bytes -= ((struct kept_text *)kept)->size;
}

/* Gives `text` itself unless deflating makes it smaller. */
static struct bytes deflated_copy(struct arena *arena, struct bytes text)
{
    struct isal_zstream *stream = memory_alloc(sizeof *stream);
    uint8_t *out = memory_alloc(text.size);
    isal_deflate_stateless_init(stream);
    stream->next_in = (uint8_t *)text.data;
    stream->next_out = out;
    stream->avail_in = stream->avail_out = (uint32_t)text.size;
    stream->end_of_stream = 1;
    if (isal_deflate_stateless(stream) == COMP_OK && stream->total_out < text.size)
        text = bytes_of(out, stream->total_out);
    text = arena_copy(arena, text);
    free(out);
    free(stream);
    return text;
}

struct kept_text *kept_text_new(struct arena *arena, struct bytes text)
{
    struct kept_text *kept = ARENA_NEW(arena, struct kept_text);
    kept->size = text.size;
    if (plain_bytes + text.size > PLAIN_BUDGET && text.size >= WORTH_DEFLATING &&
        text.size <= UINT32_MAX) {
        kept->stored = deflated_copy(arena, text);
        return kept;
    }
    plain_bytes += text.size;
    arena_defer(arena, release_plain, kept);
    kept->stored = arena_copy(arena, text);
    return kept;
}

size_t kept_text_size(const struct kept_text *kept)
{
    return kept->size;
}

struct bytes kept_text_read(struct arena *arena, const struct kept_text *kept)
{
    if (kept->stored.size == kept->size)
        return kept->stored;
    struct inflate_state *state = memory_alloc(sizeof *state);
    uint8_t *text = memory_alloc(kept->size);
    arena_defer(arena, free, text);
    isal_inflate_init(state);
    state->next_in = (uint8_t *)kept->stored.data;
    state->avail_in = (uint32_t)kept->stored.size;
    state->next_out = text;
    state->avail_out = (uint32_t)kept->size;
    if (isal_inflate_stateless(state) != ISAL_DECOMP_OK)
        abort(); /* it is what kept_text_new wrote */
    free(state);
    return bytes_of(text, kept->size);
}
