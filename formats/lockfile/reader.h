/* What the readers of each lockfile format share. */
#pragma once

#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/npm/spec.h"

struct lock {
    struct arena arena;
    const char *format;
    json_t *packages;
    struct map seen;
    size_t entry_count;
    struct error *error;
};

/* Empty means that the lockfile does not say. */
struct lock_entry {
    struct bytes name; /* the real one, not an alias */
    struct bytes version;
    const char *source; /* as in the report; NULL for "registry" */
    struct bytes url;
    struct bytes integrity;
    struct bytes location; /* where npm installs it */
    struct bytes alias;    /* a name that it is installed under, although nothing asks for that */
    bool dev, optional, peer, has_install_script;
    bool dev_optional;    /* it may go with the dev group, but may also stay without it */
    const json_t *folder; /* for a link, the lockfile's copy of its manifest, or NULL */
    bool copied;          /* a folder that npm packs and installs, where it usually links to it */
};

/* False at a limit, or if the entry is not usable. */
bool lock_add(struct lock *lock, const struct lock_entry *entry);
/* For a dependency that an install would resolve afresh. */
bool lock_add_unlocked(struct lock *lock, struct bytes name);
/* Sets `url` to a git reference, URL or path, and `source` to match. */
void lock_locate(struct lock_entry *entry, struct bytes place);
/* The same for a package that is known by its version, which an http(s) URL leaves a registry's. */
void lock_resolve(struct lock_entry *entry, struct bytes resolved);
/* The same where a path can only be a tarball's, whatever it ends in. */
void lock_resolve_tarball(struct lock_entry *entry, struct bytes resolved);
/* Sets `version` if that is what `text` is; otherwise does as lock_locate. */
void lock_pin(struct lock_entry *entry, struct bytes text);
/* The string at `key`. False, with an error, if something else than a string or null is there. */
bool lock_text(struct lock *lock, const json_t *object, const char *key, struct bytes *text);
/* Likewise for an object; NULL if absent. */
bool lock_object(struct lock *lock, const json_t *object, const char *key, json_t **found);

/* Notes each name that a dependent binds to something else than the package of that name. */
void lock_note_aliases(struct lock *lock, const json_t *item, struct map *declared);
/* Sets `alias` if no dependent asks for this entry under the name `folder`. */
void lock_check_alias(struct lock *lock, const struct map *declared, struct bytes folder,
                      struct lock_entry *entry);
/* Sets `alias` if what was asked of a registry comes from a file, which may hold any name. */
void lock_check_redirection(struct lock_entry *entry);
/* Where Node.js would find `name` from `folder`: a key of the form FOLDER/ INFIX NAME, or NULL. */
const char *lock_find_dependency(const json_t *packages, struct bytes folder, const char *infix,
                                 const char *name);
/* A location's name to code that imports it, after the last "node_modules/". Empty without one. */
struct bytes lock_folder_name(struct bytes location);
/* The locations in a package-lock that only dev dependencies lead to, whatever their flags say. */
struct map lock_find_dev_only(struct lock *lock, json_t *packages);

/* Each sets `format` and adds the entries. */
bool lock_read_npm(struct lock *lock, struct bytes text);
bool lock_read_yarn(struct lock *lock, struct bytes text);
bool lock_read_berry(struct lock *lock, struct bytes text);
bool lock_read_pnpm(struct lock *lock, struct bytes text);
bool lock_read_bun(struct lock *lock, struct bytes text);

/* An array of the documents in YAML text, in the lock's arena. Every scalar is a string. */
json_t *lock_parse_yaml(struct lock *lock, struct bytes text);
