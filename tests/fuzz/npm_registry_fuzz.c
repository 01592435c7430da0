/* The first line is read as a spec and as a URL, the rest as a packument and as an .npmrc. */
#include "formats/base/doc.h"
#include "formats/npm/npmrc.h"
#include "formats/npm/packument.h"
#include "formats/npm/url.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void read_url(struct arena *arena, struct bytes text)
{
    struct url url, again;
    url_redact(arena, text);
    if (!url_parse(arena, text, &url))
        return;
    url_file_name(arena, &url);
    /* What is requested must name the origin that was judged, and carry no login. */
    if (!url_parse(arena, bytes_str(url_text(arena, &url)), &again) ||
        !url_same_origin(&url, &again) || again.login.size)
        abort();
}

static void read_packument(struct arena *arena, struct bytes wanted, struct bytes text)
{
    struct spec spec = spec_parse(arena, wanted);
    struct packument packument;
    struct error error;
    if (!packument_read(arena, text, &packument, &error) || !spec_is_registry(&spec))
        return;
    const struct packument_release *release = packument_pick(arena, &packument, &spec, &error);
    if (!release)
        return;
    packument_time(arena, &packument, release);
    packument_integrity(arena, doc_adopt(arena, packument_manifest(release, &error)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct bytes rest = bytes_of(data, size);
    struct bytes line = {0};
    bytes_line(&rest, &line);
    read_url(&arena, line);
    read_packument(&arena, line, rest);

    struct npmrc npmrc = {&arena, (char *[]){arena_string(&arena, line), NULL}};
    npmrc_add_environment(&npmrc);
    npmrc_add_file(&npmrc, "npmrc", rest);
    npmrc_get(&npmrc, "registry");
    arena_free(&arena);
    return 0;
}
