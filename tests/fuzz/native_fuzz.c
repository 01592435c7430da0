/* Every binary reader, the sweep and both kinds of signature. Roots follow the binary, as PEM. */
#include "inspect/native/natives.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void check_text(void *size, struct bytes text, uint64_t offset)
{
    if (!text.size || offset + text.size > *(size_t *)size || text.data[0] < ' ' ||
        text.data[text.size - 1] < ' ')
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = bytes_of(data, size);
    size_t roots_at = bytes_find(input, BYTES("-----BEGIN"));
    struct bytes binary = bytes_first(input, roots_at);
    enum kind kind = kind_of(binary);
    if (!kind_is_native(kind))
        return 0;

    struct arena arena = {0};
    struct error error;
    struct trust *trust = trust_new(time(NULL));
    if (trust_check_roots(bytes_from(input, roots_at), &error))
        trust_add_roots(trust, bytes_from(input, roots_at));
    native_list natives =
        native_read(&arena, binary, kind, &(struct native_listener){check_text, &binary.size});
    for (size_t i = 0; i < natives.count; i++)
        json_decref(natives_describe(&arena, trust, &natives.items[i]));
    arena_free(&arena);
    trust_free(trust);
    return 0;
}
