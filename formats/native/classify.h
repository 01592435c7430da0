/* The sweep's inner loop: sorts bytes into bit masks, 64 to a block, lowest bit first. */
#pragma once

#include "formats/base/bytes.h"

enum { CLASSIFY_BLOCK = 64, CLASSIFY_PAIRS = 16 };

struct classes {
    uint64_t printable;
    uint64_t wide;   /* printable, and followed by a zero byte */
    uint64_t paired; /* starts one of the pairs */
};

/* Byte pairs to look for. A pair is kept at the index of its first byte's low four bits. */
struct pairs {
    uint8_t first[CLASSIFY_PAIRS], second[CLASSIFY_PAIRS];
};

/* Fills `count` blocks. Whatever lies past the end of `data` counts as the byte 0xff. */
void classify(struct bytes data, const struct pairs *pairs, struct classes *blocks, size_t count);
/* The same without vector instructions. */
void classify_portably(struct bytes data, const struct pairs *pairs, struct classes *blocks,
                       size_t count);
