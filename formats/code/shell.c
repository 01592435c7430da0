#include "formats/code/shell.h"

#include "formats/base/buffer.h"

static bool is_among(uint8_t byte, const char *set)
{
    return byte && strchr(set, byte);
}

static void take_word(struct buffer *word, struct bytes *rest)
{
    uint8_t quote = 0;
    for (; rest->size; *rest = bytes_from(*rest, 1)) {
        uint8_t byte = rest->data[0];
        if (!quote && is_among(byte, " \t\r\n;&|()`"))
            return;
        if (quote ? byte == quote : is_among(byte, "\"'")) {
            quote = quote ? 0 : byte;
            continue;
        }
        if (byte == '\\' && quote != '\'' && rest->size > 1 && is_among(rest->data[1], " \"'\\$`"))
            *rest = bytes_from(*rest, 1);
        buffer_add_byte(word, rest->data[0]);
    }
}

bool shell_next_command(struct arena *arena, struct bytes *rest, shell_words *words)
{
    *words = (shell_words){0};
    bool more = rest->size > 0;
    struct buffer word = {0};
    for (bool ended = false; rest->size && !ended; *rest = bytes_from(*rest, 1)) {
        word.size = 0;
        take_word(&word, rest);
        if (word.size)
            *LIST_PUSH(arena, words) = arena_copy(arena, buffer_bytes(&word));
        ended = rest->size && !is_among(rest->data[0], " \t\r");
    }
    buffer_free(&word);
    return more;
}
