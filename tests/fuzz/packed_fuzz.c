/* The input is a sealed value, as a worker that has been taken over could send it. */
#include "formats/base/packed.h"
#include "reports/json.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *outer = json_array();
    json_t *sealed = json_stringn_nocheck(size ? (const char *)data : "", size);
    json_array_append_new(outer, sealed);
    packed_field(sealed, "kind");

    struct buffer text = {0};
    json_render(&text, outer, LAYOUT_IN_HTML);
    for (size_t i = 0; i + 1 < text.size; i++)
        if (text.data[i] < ' ' || text.data[i] == '<')
            abort();
    packed_unseal_all(outer);
    json_render(&text, outer, LAYOUT_COMPACT);
    buffer_free(&text);
    json_decref(outer);
    return 0;
}
