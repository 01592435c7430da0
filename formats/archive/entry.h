/* One entry of an archive, as a reader sees it. Its views last until the reader's next entry. */
#pragma once

#include "formats/base/bytes.h"

enum entry_type {
    ENTRY_FILE,
    ENTRY_DIRECTORY,
    ENTRY_SYMLINK,
    ENTRY_HARDLINK,
    ENTRY_SPECIAL, /* a device, FIFO or socket */
    ENTRY_UNKNOWN,
};

#define ENTRY_SIZE_UNKNOWN UINT64_MAX

struct entry {
    enum entry_type type;
    struct bytes path;
    struct bytes link;
    uint64_t size;
    uint64_t offset; /* of the body, in a tar stream */
    unsigned mode;
    bool mode_known;
};
