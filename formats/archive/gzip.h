/* gzip and deflate, inflated by ISA-L. */
#pragma once

#include "formats/archive/stream.h"

/* As Node.js reads it: several members are one stream, and only zeros may follow the last. */
struct stream *gzip_stream(struct stream *packed);
/* A zip's member: bare deflate data that must fill `packed` exactly, and have this CRC-32. */
struct stream *gzip_bare_stream(struct stream *packed, uint32_t crc);
