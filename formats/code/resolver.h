/* Finds a package's entry points, and the file that an import means, as TypeScript does. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/base/doc.h"
#include "formats/base/map.h"

/* The caller fills in all down to `context`, and calls resolver_free. */
struct resolver {
    struct arena *arena;
    json_t *manifest;
    LIST_OF(const char *) paths; /* of every TypeScript file and inner package.json, sorted */
    /* The lasting path of the file, or NULL if the package has none such. */
    const char *(*find)(void *context, struct bytes path);
    /* The text of an inner package.json, which lasts as long as the arena. */
    struct bytes (*read)(void *context, const char *path);
    void *context;

    struct buffer name;
    struct map manifests; /* of inner folders */
    uint64_t steps;       /* patterns tried */
};

struct entry_point {
    struct bytes subpath;     /* "." or "./sub" */
    const char *path;         /* NULL for a script without declarations */
    const char *require_path; /* if `require` leads to another file */
};

typedef LIST_OF(struct entry_point) entry_points;

void resolver_free(struct resolver *resolver);

/* Sorted by subpath. */
entry_points resolver_entries(struct resolver *resolver);
/* The file that `specifier` means in the file `importer`; NULL if it is not in this package. */
const char *resolver_import(struct resolver *resolver, const char *importer,
                            struct bytes specifier);
/* The same for `/// <reference path>`. */
const char *resolver_reference(struct resolver *resolver, const char *importer, struct bytes path);
/* False if so many patterns had to be tried that some were left out. */
bool resolver_is_whole(const struct resolver *resolver, struct error *error);

/* For entries.c. */

/* Counts a pattern or target tried, of `size` bytes. False past the limit. */
bool resolver_step(struct resolver *resolver, size_t size);
/* Whether `text` fits a pattern with one "*", and what that stands for. */
bool resolver_match(struct bytes pattern, struct bytes text, struct bytes *star);
struct bytes resolver_fill(struct resolver *resolver, struct bytes pattern, struct bytes star);
/* `mode` is "import" or "require". */
const char *resolver_subpath(struct resolver *resolver, struct bytes subpath, const char *mode);
/* The paths of `typesVersions` that apply, or NULL. */
json_t *resolver_versioned_paths(struct resolver *resolver);
/* The name of the script that a declaration file describes; empty for any other file. */
struct bytes resolver_script_name(struct resolver *resolver, struct bytes path);
