/* gzip, inflated by ISA-L. */
#pragma once

#include "formats/archive/stream.h"

/* As Node.js reads it: several members are one stream, and only zeros may follow the last. */
struct stream *gzip_stream(struct stream *packed);
