/* Collects one member's bytes, and has them hashed and visited. */
#pragma once

#include "formats/archive/entry.h"
#include "inspect/scan/state.h"

struct intake {
    struct reader *reader;
    struct item *item;
    uint64_t declared, received;
    struct buffer growing; /* for a member that has no place yet */
    struct hasher *hasher; /* for one that is only hashed as it passes */
    struct trail *trail;   /* for one that other threads hash as it comes */
    bool judged;
};

/* `size` may be ENTRY_SIZE_UNKNOWN. After true, call intake_end or intake_abandon. */
bool intake_begin(struct intake *intake, struct reader *reader, struct item *item, uint64_t size);
/* False if the member outgrows its declared size or the budget. */
bool intake_add(struct intake *intake, struct bytes chunk);
/* The caller then places the item, if it stays on disk. */
void intake_end(struct intake *intake);
void intake_abandon(struct intake *intake);

/* All of the above for a member that comes as a stream. False, and reported, if it is damaged. */
bool intake_stream(struct reader *reader, struct item *item, uint64_t size, struct stream *body);

/* The backlog's `visit`. */
void intake_visit(struct load *load, struct arena *arena);
