/* Paths in archives: where they lead, and which of them some system takes for the same file. */
#pragma once

#include "formats/base/buffer.h"

/* Appends `path` without empty and "." parts. ".." parts stay, and a leading slash goes. */
void path_tidy(struct buffer *out, struct bytes path);
/* True if a part is "..", with either kind of slash as the separator. */
bool path_climbs(struct bytes path);
/* Without what Windows or Unix reads as a root: slashes, drives and network shares. */
struct bytes path_without_root(struct bytes path);
/* True if `target`, followed from the folder that holds `path`, leaves the tree. */
bool path_link_leaves(struct bytes path, struct bytes target);
/* Appends a key that is equal for two paths if Windows or macOS can take them for one. */
void path_fold(struct buffer *out, struct bytes path);
/* True if a part is named as folders of tests and examples are. */
bool path_is_test_data(struct bytes folder);
