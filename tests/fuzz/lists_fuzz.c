/* Checksum lists, SBOMs and package URLs. Whatever jansson accepts, the pull reader must too. */
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/checksums/checksums.h"
#include "formats/sbom/pull.h"
#include "formats/sbom/purl.h"
#include "formats/sbom/sbom.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void compare_with_jansson(struct arena *arena, struct bytes text)
{
    struct error error;
    struct pull pull = {.rest = text, .arena = arena};
    pull_skip(&pull);
    bool refused = pull.depth <= limit_of(LIMIT_DEPTH) && !pull_finish(&pull, text, &error);
    /* jansson overlooks a NUL after a number. */
    if (refused && !bytes_contains(text, BYTES("\0")) &&
        doc_adopt(arena, json_loadb((const char *)text.data, text.size, JSON_DECODE_ANY, NULL)))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct listing listing = {.arena = &arena};
    struct bytes text = bytes_of(data, size);
    struct error error;
    checksums_read(&listing, text);
    checksums_read_record(&listing, text);
    sbom_announced(text);
    sbom_read(&listing, text, &error);
    sbom_read_conda(&listing, text, &error);
    listing_is_whole(&listing, &error);
    for (size_t i = 0; i < listing.components.count; i++)
        purl_parse(&arena, listing.components.items[i].purl);
    compare_with_jansson(&arena, text);
    arena_free(&arena);
    return 0;
}
