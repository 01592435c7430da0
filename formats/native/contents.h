/* What is found in a binary's bytes rather than in its tables. `at` is an offset in its data. */
#pragma once

#include "formats/native/reader.h"

/* One pass that finds text, URLs, crates, Go's build info and embedded executables. */
void sweep_contents(struct reader *reader, const struct native_listener *listener);

/* `at` is where "://" stands in `text`, which must outlive the result. */
void url_note(struct reader *reader, struct bytes text, size_t at);

/* At "registry", which may begin the path of a crate's source file. */
void cargo_note_path(struct reader *reader, size_t at);
/* At "/rustc", which may begin a path in Rust's standard library. */
void cargo_note_compiler(struct reader *reader, size_t at);
void cargo_read_auditable(struct reader *reader);
/* At the magic of Go's build info. */
void go_read_build_info(struct reader *reader, size_t at);

/* Also drops repeats, keeping the better source. */
void components_sort(struct native *native);

/* What needs both tables and contents: Node addons, stack canaries and fortified calls. */
void traits_conclude(struct reader *reader);
