#include "reports/exchange.h"

#include <ctype.h>

void exchange_percent_encode(struct buffer *out, struct bytes text, const char *kept)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        if (byte && byte < 0x80 && (isalnum(byte) || strchr("-._~", byte) || strchr(kept, byte)))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}
