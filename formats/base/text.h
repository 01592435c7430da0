/* UTF-8 as strangers write it. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/buffer.h"

#include <locale.h>

#define TEXT_INVALID UINT32_MAX

/*
 * C.UTF-8, or C where that is not installed. The first call reads files: make it before
 * confinement.
 */
locale_t text_locale(void);

/* Takes one character off non-empty `rest`; TEXT_INVALID for each maximal ill-formed piece. */
uint32_t text_next(struct bytes *rest);
void text_add_character(struct buffer *out, uint32_t character);
bool text_is_valid(struct bytes text);
/* Appends `text` with U+FFFD for what is ill-formed, exactly as Node.js decodes it. */
void text_repair(struct buffer *out, struct bytes text);
/* Appends UTF-16 as UTF-8. */
void text_from_utf16(struct buffer *out, struct bytes text, bool big_endian);
struct bytes text_without_bom(struct bytes text);
/* A file that a person saved, as UTF-8: a byte order mark is dropped, and names UTF-16 if it is. */
struct bytes text_decode(struct arena *arena, struct bytes saved);
/* A copy with its ASCII letters in lower case, followed by a NUL. */
char *text_lower_case(struct arena *arena, struct bytes text);

/* True for a control, invisible or bidirectional character. */
bool text_is_unsafe(uint32_t character);
/*
 * Appends `text` so that it cannot steer a terminal or reorder what is around it: controls,
 * invisible and bidirectional characters, and ill-formed bytes become visible escapes. With
 * `keep_layout`, tabs and line ends stay.
 */
void text_inert(struct buffer *out, struct bytes text, bool keep_layout);
