/* Any JSON as a saved document, or as waivers: every format must give inert text. */
#include "formats/base/doc.h"
#include "formats/base/text.h"
#include "inspect/waivers/waivers.h"
#include "reports/render.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void demand_inert(struct bytes text)
{
    while (text.size) {
        uint32_t character = text_next(&text);
        bool layout = character == '\n' || character == '\t' ||
                      (character == '\r' && bytes_starts(text, BYTES("\n")));
        if (character == TEXT_INVALID || (text_is_unsafe(character) && !layout))
            abort();
    }
}

static void render(const json_t *documents, struct rendering how)
{
    const json_t *document = json_array_get(documents, 0);
    struct error error;
    if (!render_suits(how.format, doc_text(document, "schema"), 1, &error))
        return;
    struct buffer out = {0};
    render_documents(&out, documents, &how);
    demand_inert(buffer_bytes(&out));
    if (how.format == FORMAT_JSON) {
        json_t *again = json_loadb((const char *)out.data, out.size, JSON_ALLOW_NUL, NULL);
        if (!json_equal(again, document))
            abort();
        json_decref(again);
    }
    buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *document = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
    if (!document)
        return 0;
    json_t *documents = json_pack("[o]", document);
    waivers_apply(doc_at(document, "waivers"), document);
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        render(documents, (struct rendering){format, .verbose = size % 2, .columns = size % 100});
    json_decref(documents);
    return 0;
}
