/* The whole scan, so the archive readers and every analysis behind them. */
#include "formats/base/limits.h"
#include "inspect/scan/examine.h"
#include "inspect/system/file.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK = 512, CHECKSUM = 148, CHECKSUM_SIZE = 8 };

/* No mutation of a tar header would get past its checksum otherwise. */
static void mend_checksums(uint8_t *data, size_t size)
{
    for (uint8_t *block = data; size >= BLOCK; block += BLOCK, size -= BLOCK) {
        if (memcmp(block + 257, "ustar", 5) != 0 || block[BLOCK - 1])
            continue;
        unsigned sum = 0;
        memset(block + CHECKSUM, ' ', CHECKSUM_SIZE);
        for (size_t i = 0; i < BLOCK; i++)
            sum += block[i];
        snprintf((char *)block + CHECKSUM, CHECKSUM_SIZE, "%06o", sum);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char name[] = "input";
    struct error error;
    struct buffer mended = {0};
    buffer_add(&mended, bytes_of(data, size));
    mend_checksums(mended.data, mended.size);
    struct source source = {name, name, memfd_create(name, 0)};
    if (!file_write_all(source.fd, buffer_bytes(&mended)) || !limit_assign("unpacked=16M", &error))
        abort();

    struct options options = {.jobs = 1, .reading = size % 2 ? READING_NPM : READING_AUTO};
    struct request request = examine_request(&options);
    /* These two need what is prepared before confinement, and have fuzzers of their own. */
    request.analyses &= ~(ANALYSIS_BIT(ANALYSIS_CHECKS) | ANALYSIS_BIT(ANALYSIS_NATIVES));
    scan_free(scan_run(&source, &request));
    close(source.fd);
    buffer_free(&mended);
    return 0;
}
