/* Lists of symbol names, of which one library can have hundreds of thousands. */
#pragma once

#include "formats/native/native.h"

/* Sorts by bytes and drops repeats, in time linear in the names' total length. */
void names_sort(native_names *names);
/* The first name that does not sort before `key`, and so the first to start with it. Or empty. */
struct bytes names_from(const native_names *sorted, struct bytes key);
bool names_have(const native_names *sorted, struct bytes name);
