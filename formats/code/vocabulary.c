#include "formats/code/vocabulary.h"

#include "formats/base/map.h"
#include "formats/base/memory.h"

#include <pthread.h>

static const struct known_module modules[] = {
    {"child_process", TOPIC_CHILD_PROCESS, FAMILY_CHILD_PROCESS},
    {"cluster", TOPIC_CHILD_PROCESS},
    {"cross-spawn", TOPIC_CHILD_PROCESS},
    {"execa", TOPIC_CHILD_PROCESS},
    {"node-pty", TOPIC_CHILD_PROCESS},
    {"shelljs", TOPIC_CHILD_PROCESS},
    {"tinyexec", TOPIC_CHILD_PROCESS},
    {"zx", TOPIC_CHILD_PROCESS},

    {"dgram", TOPIC_NETWORK},
    {"dns", TOPIC_NETWORK},
    {"dns/promises", TOPIC_NETWORK},
    {"http", TOPIC_NETWORK},
    {"http2", TOPIC_NETWORK},
    {"https", TOPIC_NETWORK},
    {"net", TOPIC_NETWORK},
    {"tls", TOPIC_NETWORK},
    {"axios", TOPIC_NETWORK},
    {"cross-fetch", TOPIC_NETWORK},
    {"follow-redirects", TOPIC_NETWORK},
    {"got", TOPIC_NETWORK},
    {"make-fetch-happen", TOPIC_NETWORK},
    {"node-fetch", TOPIC_NETWORK},
    {"request", TOPIC_NETWORK},
    {"superagent", TOPIC_NETWORK},
    {"undici", TOPIC_NETWORK},
    {"ws", TOPIC_NETWORK},

    {"fs", TOPIC_NONE, FAMILY_FS},
    {"fs/promises", TOPIC_NONE, FAMILY_FS},
    {"fs-extra", TOPIC_NONE, FAMILY_FS},
    {"graceful-fs", TOPIC_NONE, FAMILY_FS},
    {"mkdirp", TOPIC_FILE_WRITE},
    {"rimraf", TOPIC_FILE_WRITE},
    {"write-file-atomic", TOPIC_FILE_WRITE},

    {"vm", TOPIC_EVAL},
    {"process", TOPIC_NONE, FAMILY_PROCESS},

    {"@mapbox/node-pre-gyp", TOPIC_NATIVE_ADDON},
    {"bindings", TOPIC_NATIVE_ADDON},
    {"bun:ffi", TOPIC_NATIVE_ADDON},
    {"ffi-napi", TOPIC_NATIVE_ADDON},
    {"ffi-rs", TOPIC_NATIVE_ADDON},
    {"koffi", TOPIC_NATIVE_ADDON},
    {"node-gyp-build", TOPIC_NATIVE_ADDON},
    {"node-gyp-build-optional-packages", TOPIC_NATIVE_ADDON},
    {"node-pre-gyp", TOPIC_NATIVE_ADDON},
};

#define SPAWNS(word, role)                                                                         \
    word, role, TOPIC_CHILD_PROCESS, "child_process." word, FAMILY_CHILD_PROCESS
#define WRITES(word, role) word, role, TOPIC_FILE_WRITE, "fs." word, FAMILY_FS

/* In the order of the alphabet, which suits the sieve. */
static const struct known_word words[] = {
    {"EventSource", ROLE_CONSTRUCTOR, TOPIC_NETWORK, "EventSource"},
    {"Function", ROLE_CALL, TOPIC_EVAL, "Function"},
    {"WebSocket", ROLE_CONSTRUCTOR, TOPIC_NETWORK, "WebSocket"},
    {"Worker", ROLE_CONSTRUCTOR, TOPIC_DYNAMIC_LOAD, "Worker", .owners = "*"},
    {"XMLHttpRequest", ROLE_CONSTRUCTOR, TOPIC_NETWORK, "XMLHttpRequest"},
    {"__non_webpack_require__", ROLE_REQUIRE, TOPIC_DYNAMIC_LOAD, "require"},
    {"__require", ROLE_REQUIRE, TOPIC_DYNAMIC_LOAD, "require"},
    {"_linkedBinding", ROLE_CALL, TOPIC_DYNAMIC_LOAD, "process.binding", .owners = "process"},
    {WRITES("appendFile", ROLE_MEMBER)},
    {WRITES("appendFileSync", ROLE_MEMBER)},
    {"binding", ROLE_CALL, TOPIC_DYNAMIC_LOAD, "process.binding", .owners = "process"},
    {WRITES("chmod", ROLE_MEMBER)},
    {WRITES("chmodSync", ROLE_MEMBER)},
    {WRITES("chown", ROLE_MEMBER)},
    {WRITES("chownSync", ROLE_MEMBER)},
    {WRITES("copyFile", ROLE_MEMBER)},
    {WRITES("copyFileSync", ROLE_MEMBER)},
    {WRITES("cp", ROLE_COMMON)},
    {WRITES("cpSync", ROLE_MEMBER)},
    {"createRequire", ROLE_CALL, TOPIC_DYNAMIC_LOAD, "createRequire", .owners = "*"},
    {WRITES("createWriteStream", ROLE_MEMBER)},
    {"dlopen", ROLE_CALL, TOPIC_NATIVE_ADDON, "process.dlopen", .owners = "process Deno"},
    {"env", ROLE_ENV, TOPIC_ENV, .owners = "process _process process_ node_process_ Bun"},
    {"eval", ROLE_CALL, TOPIC_EVAL, "eval"},
    {SPAWNS("exec", ROLE_COMMON)},
    {SPAWNS("execFile", ROLE_MEMBER)},
    {SPAWNS("execFileSync", ROLE_MEMBER)},
    {SPAWNS("execSync", ROLE_MEMBER)},
    {"fetch", ROLE_CALL, TOPIC_NETWORK, "fetch"},
    {SPAWNS("fork", ROLE_COMMON)},
    {"from", ROLE_FROM},
    {"getBuiltinModule", ROLE_REQUIRE, TOPIC_DYNAMIC_LOAD, "getBuiltinModule", .owners = "*"},
    {"import", ROLE_IMPORT, TOPIC_DYNAMIC_LOAD, "import"},
    {"importScripts", ROLE_CALL, TOPIC_DYNAMIC_LOAD, "importScripts"},
    {WRITES("link", ROLE_COMMON)},
    {WRITES("linkSync", ROLE_MEMBER)},
    {WRITES("mkdir", ROLE_MEMBER)},
    {WRITES("mkdirSync", ROLE_MEMBER)},
    {WRITES("mkdtemp", ROLE_MEMBER)},
    {WRITES("mkdtempSync", ROLE_MEMBER)},
    {WRITES("open", ROLE_OPEN)},
    {WRITES("openSync", ROLE_OPEN)},
    {"process", ROLE_PROCESS},
    {WRITES("rename", ROLE_COMMON)},
    {WRITES("renameSync", ROLE_MEMBER)},
    {"require", ROLE_REQUIRE, TOPIC_DYNAMIC_LOAD, "require"},
    {WRITES("rm", ROLE_COMMON)},
    {WRITES("rmSync", ROLE_MEMBER)},
    {WRITES("rmdir", ROLE_MEMBER)},
    {WRITES("rmdirSync", ROLE_MEMBER)},
    {"sendBeacon", ROLE_CALL, TOPIC_NETWORK, "sendBeacon", .owners = "*"},
    {SPAWNS("spawn", ROLE_MEMBER)},
    {SPAWNS("spawnSync", ROLE_MEMBER)},
    {WRITES("symlink", ROLE_MEMBER)},
    {WRITES("symlinkSync", ROLE_MEMBER)},
    {WRITES("truncate", ROLE_COMMON)},
    {WRITES("truncateSync", ROLE_MEMBER)},
    {WRITES("unlink", ROLE_COMMON)},
    {WRITES("unlinkSync", ROLE_MEMBER)},
    {WRITES("writeFile", ROLE_MEMBER)},
    {WRITES("writeFileSync", ROLE_MEMBER)},
};

const char *topic_name(enum topic topic)
{
    static const char *const names[TOPIC_COUNT] = {
        [TOPIC_CHILD_PROCESS] = "child_process",
        [TOPIC_NETWORK] = "network",
        [TOPIC_FILE_WRITE] = "file_write",
        [TOPIC_EVAL] = "eval",
        [TOPIC_DYNAMIC_LOAD] = "dynamic_load",
        [TOPIC_NATIVE_ADDON] = "native_addon",
        [TOPIC_ENV] = "env",
        [TOPIC_HOST] = "hosts",
    };
    return names[topic];
}

static struct {
    struct arena arena;
    struct map modules, words;
    struct sieve sieve;
} known;

static void learn(void)
{
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        *map_slot(&known.arena, &known.modules, bytes_str(modules[i].name)) = (void *)&modules[i];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *map_slot(&known.arena, &known.words, bytes_str(words[i].word)) = (void *)&words[i];
        sieve_add(&known.sieve, bytes_str(words[i].word));
    }
}

const struct sieve *vocabulary_sieve(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn);
    return &known.sieve;
}

const struct known_module *vocabulary_module(struct bytes name)
{
    return map_get(&known.modules, name);
}

const struct known_word *vocabulary_word(struct bytes word)
{
    return map_get(&known.words, vocabulary_unnumbered(word));
}

static bool is_numbering(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || byte == '$';
}

struct bytes vocabulary_unnumbered(struct bytes name)
{
    while (name.size && is_numbering(name.data[name.size - 1]))
        name.size--;
    return name;
}
