/* Paths inside a package, as modules name them. */
#pragma once

#include "formats/base/arena.h"

/* "./a", "../a", "." or "..". */
bool module_path_is_relative(struct bytes specifier);
/* Without "." and ".." parts. False if it leaves the package or passes LIMIT_NAME. */
bool module_path_join(struct arena *arena, struct bytes folder, struct bytes relative,
                      struct bytes *path);

/* ".d.ts" and its relatives. */
bool module_path_is_declaration(struct bytes path);
/* A declaration file or a TypeScript source. */
bool module_path_is_typescript(struct bytes path);
