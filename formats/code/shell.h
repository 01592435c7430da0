/* The simple commands of a shell line, as far as they can be told without running it. */
#pragma once

#include "formats/base/arena.h"

typedef LIST_OF(struct bytes) shell_words;

/* Takes the next command off `rest`, with its quotes undone. False once `rest` is empty. */
bool shell_next_command(struct arena *arena, struct bytes *rest, shell_words *words);
