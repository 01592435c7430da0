"""Declarations, headers and scripts that tests and fuzzers share."""

DECLARATIONS = r"""/// <reference types="node" />
/**
 * Runs a command, e.g. a shell,
 * in a box. More follows.
 * @deprecated Use spawn instead.
 */
export declare function run(command: string): void;
export declare function run(
    argv: string[], // not: export const fake: 1;
    options?: { audit?: boolean },
): void
interface Base { inherited: 1 }
export interface Policy extends Base {
    network?: {
        /** What happens to a packet. */
        mode: 'block' | "allow"
        proxy: Array<{
            port: number
        }>
    }
    /** @deprecated */
    readonly: boolean
    extends?: string
    'quoted-name': 1,
    check<T>(value: T): value is
        string
    [key: string]: unknown
    (text: string): void
    new (): Policy
    base?: Base
}
export declare abstract class Box<in out T extends { id: 1 }> {
    #private;
    private secret;
    constructor();
    static open(): Box<never>;
    get size(): number;
    set size(value: number);
    [Symbol.dispose](): void;
}
declare const MACHINES: readonly ["kvm", "\x78en"];
type Windows = 'wsl'
export type Backend =
    | 'lxc'
    | 'seat\'belt'
    | Windows
    | (typeof MACHINES)[number]
export type Choice<T> = T extends 'a' | 'b' ? 'c' : 'd';
export type Handler = (kind: 'a' | 'b') => 'c' | 'd';
export const enum Level { Low = 1 << 0, "Very high" = "}" }
export declare const Schema: z.ZodObject<{ net: z.ZodObject<{ allowAll: z.ZodBoolean }> }, {
    net: { allowAll: boolean };
}>;
export declare const manager: Base, second: Map<string, `a${'}'}b`>;
export declare namespace tools.fs { function list(): string[]; }
export default Policy;
"""


def one(name):
    return f"export declare const {name}: 1;"


# For each way to lay a package out: package.json's fields, the files, and each entry's names.
LAYOUTS = {
    "types": ({"types": "lib/main"}, {"lib/main.d.ts": one("a")}, {".": "a"}),
    "typings first": ({"typings": "b.d.ts", "types": "a.d.ts"},
                      {"a.d.ts": one("a"), "b.d.ts": one("b")}, {".": "b"}),
    "beside main": ({"main": "./dist/x.cjs"},
                    {"dist/x.d.cts": one("a"), "top.js": "", "top.d.ts": one("b"),
                     "lone.d.ts": one("c")}, {".": "a", "./top": "b"}),
    "main is a folder": ({"main": "lib"}, {"lib/index.d.ts": one("a")}, {".": "a"}),
    "exports as a string": ({"exports": "./m.mjs", "types": "index.d.ts"},
                            {"m.d.mts": one("a"), "index.d.ts": one("b")}, {".": "a"}),
    "conditions": (
        {"exports": {
            ".": {"browser": "./web.js", "import": {"types@<4": "./web.d.ts", "types": "./m.d.mts"},
                  "require": ["./gone.cjs", "./c.cjs"]},
            "./same": {"import": "./same.mjs", "default": "./same.cjs"},
            "./package.json": "./package.json"}},
        {"web.d.ts": one("web"), "m.d.mts": one("modern"), "c.d.cts": one("common"),
         "same.d.mts": one("same"), "same.d.cts": one("same")},
        {".": "modern", "./same": "same"}),
    "patterns": (
        {"exports": {"./*": {"types": "./t/*.d.ts"}, "./inner/*": None, "./raw/*": "./r/*",
                     "./x/*.js": "./x/*/main.js"}},
        {"t/a.d.ts": one("a"), "t/b/c.d.ts": one("c"), "t/inner/d.d.ts": one("d"),
         "r/e.d.mts": one("e"), "x/f/main.d.ts": one("f")},
        {"./a": "a", "./b/c": "c", "./raw/e.mjs": "e", "./x/f.js": "f"}),
    "typesVersions": (
        {"types": "index.d.ts",
         "typesVersions": {"<4": {"*": ["old/*"]},
                           ">=4.2": {"*": ["new/*"], "sub": ["new/s.d.ts"], "lang/*": ["l/*"]}}},
        {"index.d.ts": one("a"), "old/index.d.ts": one("old"), "new/index.d.ts": one("fresh"),
         "new/s.d.ts": one("sub"), "l/fr.d.ts": one("fr")},
        {".": "fresh", "./lang/fr": "fr", "./sub": "sub"}),
    "re-exports": (
        {"imports": {"#inner": {"types": "./d/index.d.ts"}}},
        {"index.d.ts": """export * from './a.js'; export type * from './folder';
                          export * as space from './a'; export * from '#inner';
                          import def, { a as local, type T } from './a';
                          export { local as renamed, def, type T as "a type" };
                          declare const hidden: 1;""",
         "a.d.ts": "export * from '.'; export default class {} export type T = 1\n" + one("a"),
         "folder/package.json": '{"types": "../b.d.ts"}', "b.d.ts": one("b"),
         "d/index.d.ts": "import './cycle'; declare const implied: 1;",
         "d/cycle.d.ts": "export { loop } from './cycle';"},
        {".": "T a a type b def implied renamed space"}),
    "export assignment": (
        {},
        {"index.d.ts": """/// <reference path="more.d.ts" />
                          declare class Box { static open(): Box; close(): void }
                          declare namespace Box { interface Options {} import no = Box.Options }
                          export = Box; export as namespace box;""",
         "more.d.ts": "import box = require('./index'); declare module './index' { let more: 1 }"},
        {".": "Options more open prototype"}),
    "ambient modules": (
        {},
        {"index.d.ts": """declare module 'sample' { function own(): void }
                          declare module 'other' { export * from 'sample'; global { var g: 1 } }
                          declare module 'node:other' { import o = require('other'); export = o }
                          declare module '*.css';"""},
        {".": "own", "*.css": "", "node:other": "own", "other": "own", "(global)": "g"}),
    "source": (
        {"types": "src/index.ts"},
        {"src/index.ts": """const hidden = /[}'"]/g, half = 1 / 2
                            export async function* walk(): AsyncGenerator<{ a: 1 }> { yield '}' }
                            export const { a, b: [c], d = hidden } = load(), e = () => { return 1 }
                            @sealed export class K { p = { q: 1 }; m() { return `${{}}` } }
                            if (half) { run() }
                            export default { a }"""},
        {".": "K a c d default e walk"}),
}

HEADER = r"""/* int in_comment(void); */
#ifndef BOX_H
#define BOX_CALL(x) \
    int in_macro(x);
#ifdef __cplusplus
extern "C" {
#endif
typedef struct box { int (*field)(void); char c[2]; } box;
typedef int box_callback(void *context);
enum { BOX_QUOTE = '"' };
BOX_API box *box_open(const char *path,
#ifdef WIDE
                      long flags
#endif
                      );
BOX_EXPORT(int) box_close(box *b) BOX_NONNULL(1) __attribute__((cold));
extern int (*box_hook)(void);
extern int box_count;
static inline int box_inline(void) { return box_hook(); }
int (box_wrapped)(void);
void (*box_handler(int number))(int);
int box_old OF((int a));
struct box box_missing(void);
int box_close(box *b);
BOX_DECLARE(thing);
#ifdef __cplusplus
}
#endif
#endif
"""

# Code, and the uses that it shows: a name, with any detail after a space.
SCRIPTS = [
    ("const cp = require('child_process'); cp.execSync('whoami /user')",
     ["child_process", "child_process.execSync whoami /user"]),
    ("import { spawn as start, exec } from 'node:child_process'; exec(`git ${x}`)",
     ["child_process", "child_process.exec git ${…}", "child_process.spawn"]),
    ("require(`child\\x5fprocess`).exec(c); /a/.exec(s); pattern.exec(s)",
     ["child_process", "child_process.exec"]),
    ('var m=__toESM(__require("child_process"));(0,n.exec)("id");n.exec("no")',
     ["child_process", "child_process.exec id"]),
    ('var e=require("child_process");' + "f();" * 400 + 'e.exec("no")', ["child_process"]),
    ("const { fork } = await import('child_process')", ["child_process", "child_process.fork"]),
    ("load('child_process'); list.has('node:net')", ["child_process"]),
    ("module.createRequire(url)('node:https')", ["createRequire", "https"]),
    ("import * as fs from 'fs'; fs.promises.rm(p); fs.readFileSync(p); table.rename(a)", ["fs.rm"]),
    ("const f = require('fs'); f.openSync(p, 'r'); f.open(join(a, b), 'a'); wrap(f.writeFile)",
     ["fs.open", "fs.writeFile"]),
    ("export { default } from 'axios'; import 'node:dgram'", ["axios", "dgram"]),
    ("globalThis.fetch?.(u); new WebSocket(u); new XMLHttpRequest; navigator.sendBeacon(u)",
     ["WebSocket", "XMLHttpRequest", "fetch", "sendBeacon"]),
    ("(0, eval)(s); new Function('return 1'); require('vm')", ["Function return 1", "eval", "vm"]),
    ("require(name); import('./' + name); new threads.Worker(f); process.binding('fs')",
     ["Worker", "import ./", "process.binding fs", "require"]),
    ("require('./a.node'); process.dlopen(m, p); require('bindings')('a')",
     [".node ./a.node", "bindings", "process.dlopen"]),
    ("require(join(d, 'b.node')); require(`./${arch}.node`)",
     [".node", ".node b.node", "require", "require ./${…}"]),
    # What is not code.
    ("// eval(a)\n/* require('net') */ 'eval(a)'; \"fetch(\\\"\"; `eval(a)`; x = /eval(a)/", []),
    ("model.eval(); cache.fetch(k); x.require(m); function fetch(u) {} ({ eval(a, b) {} })", []),
    ("emitter.spawn(); db.writeFile(p); retrieval(a); this.#eval(a); require(12); Array.from(a)",
     []),
    # What only seems not to be.
    ("// ends with a dot.\neval(a)", ["eval"]),
    ("// comment\u2028eval(a)", ["eval"]),
    ("/* \0 */\u00a0eval\u00a0(a)", ["eval"]),
    ("`a${ { b: `${eval(c)}` } }fetch(d)`", ["eval"]),
    ("x = /['\"`/]/; eval(a)", ["eval"]),
    ("if (a(b)) /'/.test(c); eval(a)", ["eval"]),
    ("return /* c */ /`/, eval(a)", ["eval"]),
    ("x = a / eval(b) / c, f(a) / fetch(b) / i++ / Function(c) / 2", ["Function", "eval", "fetch"]),
    ("'a\\\r\nb'; [...eval(a)]", ["eval"]),
]

SETTINGS = r"""#!/usr/bin/env node
const { HOME, 'A-B': ab } = process.env;
if (process.env.TOKEN === process.env?.["PROXY"]) process.env.WRITTEN = 1;
// process.env.COMMENT https://comment.example.test
const urls = ['https://user:pw@API.example.test:8443/a',
    `wss://live.example.test/${process.env.ID}`];
const more = ["see http://[::1]/ or http://localhost.", `https://${host}/`, 'file:///a.b'];
const env = process.env; env.ALIASED; other.env.NO;
"""


def members_of(export):
    """The rows of `members` by name, each as a dictionary of its columns."""
    columns = ("name", "kind", "line", "signature", "doc", "deprecated", "path")
    rows = (row.split("\t") for row in export.get("members", []))
    return {row[0]: dict(zip(columns, row), values=row[len(columns):]) for row in rows}
