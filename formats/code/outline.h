/* The statements of one TypeScript file, with types and bodies left unread. It borrows the text. */
#pragma once

#include "formats/base/error.h"
#include "formats/base/map.h"

/* Values first: of merged declarations, the earliest kind here names the whole. */
enum declared {
    DECLARED_CLASS,
    DECLARED_FUNCTION,
    DECLARED_ENUM,
    DECLARED_CONST,
    DECLARED_VARIABLE,
    DECLARED_INTERFACE,
    DECLARED_TYPE,
    DECLARED_NAMESPACE,
    DECLARED_ALIAS,   /* an import, or `import a = b.c` */
    DECLARED_REEXPORT /* `export {a as b}`, `export default a`, `export = a`: no local name */
};

#define OUTLINE_ASSIGNED "export="

struct declaration {
    enum declared kind;
    bool exported, is_default;
    uint32_t line;
    struct bytes name;
    struct bytes text; /* without `export` and `declare`; a variable's starts at its name */
    struct bytes head; /* the part of `text` before any body */
    struct bytes doc;
    struct scope *scope; /* that it stands in */
    struct scope *body;  /* of a namespace */
    /* What an alias or re-export stands for: `target` in `module`, all of it, or a dotted name. */
    struct bytes module, target;
};

/* A file, namespace or `declare module` block. */
struct scope {
    struct outline *outline;
    struct scope *parent;
    struct bytes name; /* of a module; empty for `global` */
    uint32_t line;
    LIST_OF(struct declaration *) declarations;
    LIST_OF(struct bytes) stars; /* the modules of `export * from` */
    bool exports_all;            /* as a declaration file does until it has an export statement */
    /* Left for the program. */
    struct map locals;
    struct symbol *owner;
};

struct outline {
    const char *path;
    struct scope top;
    bool is_module;                   /* it imports or exports; otherwise `top` is global */
    LIST_OF(struct scope *) ambients; /* `declare module "name"` and `declare global` */
    LIST_OF(struct bytes) imports;    /* every module that a statement or `reference types` names */
    LIST_OF(struct bytes) references; /* `/// <reference path>` */
};

/* False if a part could not be read; `outline`, which must not move, then has the rest. */
bool outline_read(struct arena *arena, const char *path, struct bytes text, struct outline *outline,
                  struct error *error);
