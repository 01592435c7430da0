#include "inspect/mechanisms/surface.h"

#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "inspect/mechanisms/names.h"

/* In each table the first row that fits decides. */
struct meaning {
    const char *name;
    const char *phrases;
};

static const struct meaning stages[] = {
    {"validation", "validate|^ verify|dry run|preflight|check policy|check config"},
    {NULL, "policy|config|error"},
    {"discovery", "available|availability|supported|support|supports|^ probe|^ detect|^ discover|"
                  "capabilities|^ check"},
    {"execution", "^ run|^ spawn|^ exec|^ execute|^ launch|^ start|^ wrap|^ enter|^ apply|"
                  "^ restrict"},
};

static const struct meaning areas[] = {
    {"timeout", "timeout|deadline|time limit"},
    {"filesystem", "filesystem|file system|^ fs $|paths $|mounts|binds|allow read|allow write|"
                   "deny read|deny write|readonly|read only|writable"},
    {"network", "network|^ net $|egress|ingress|domains|hosts $|loopback|unix sockets|"
                "local binding|outbound"},
    {"ui", "ui|gui|clipboard|input injection|^ injection $|x11|wayland|desktop|apple events"},
};

static const struct meaning reasons[] = {
    {"weaker", "weaker|weak|weaken|weakened|relax|relaxed"},
    {"permissive", "permissive|complain|best effort"},
    {"audit", "audit|capture denials $|log only|report only|monitor only"},
    {"learning", "learning"},
    {"unsafe", "unsafe|insecure|dangerous|dangerously|danger|privileged|bypass|profile override"},
    {"disables", "unsandboxed|unconfined|unrestricted|no sandbox|disable sandbox|sandbox disabled|"
                 "skip sandbox|disable seccomp|ignore violations|allow all|full access"},
    {"experimental", "experimental"},
    {"allows", "^ allow|access $"},
};

/* What an SDK returns or throws is no part of a policy. */
static const char outputs[] =
    "result|results|status|support|facts|error|metadata|event|output|info|"
    "state|telemetry";

struct surface {
    struct arena *arena;
    json_t *out;
    struct map switches;
};

static const char *meaning_of(const struct words *words, const struct meaning *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (words_have(words, table[i].phrases))
            return table[i].name;
    return NULL;
}

#define MEANING_OF(words, table) meaning_of(words, table, COUNT_OF(table))

static void add_switch(struct surface *surface, struct declared declared, struct bytes name,
                       const char *reason)
{
    if (!map_add(surface->arena, &surface->switches, arena_copy(surface->arena, name)))
        return;
    json_t *item = json_object();
    json_object_set_new(item, "name", doc_string(name));
    doc_set_text(item, "reason", reason);
    json_object_update_new(item, names_place(surface->arena, declared));
    json_array_append_new(doc_array(surface->out, "weakening"), item);
}

/* "allow" is a switch only where it is a flag; a list of what is allowed is ordinary policy. */
static const char *reason_of(const struct words *words, bool flag)
{
    const char *reason = MEANING_OF(words, reasons);
    bool asks = words_have(words, "^ get|^ is|^ has|^ can");
    return !reason || asks || (!flag && strcmp(reason, "allows") == 0) ? NULL : reason;
}

static void see_values(struct surface *surface, struct declared declared, struct bytes leaf)
{
    size_t i;
    const json_t *value;
    json_array_foreach (doc_at(declared.item, "values"), i, value) {
        struct words words = words_of(doc_bytes(value));
        const char *reason = reason_of(&words, false);
        if (!reason)
            continue;
        const char *name =
            arena_printf(surface->arena, "%.*s=%.*s", BYTES_ARG(leaf), BYTES_ARG(doc_bytes(value)));
        add_switch(surface, declared, bytes_str(name), reason);
    }
}

/* A bare "disabled" is named after the area that it turns off. */
static void see_off_switch(struct surface *surface, struct declared declared)
{
    struct words words = words_of(names_full(surface->arena, declared));
    const char *area = MEANING_OF(&words, areas);
    if (!area && words_have(&words, "sandbox disabled|sandbox config disabled"))
        area = "sandbox";
    /* Disabling the network or the UI takes it away, unless it is the checks that are disabled. */
    if (area && (strcmp(area, "filesystem") == 0 || strcmp(area, "sandbox") == 0))
        add_switch(surface, declared, bytes_str(arena_printf(surface->arena, "%s.disabled", area)),
                   "disables");
}

static void see_property(struct surface *surface, struct declared declared, struct bytes leaf,
                         const struct words *words)
{
    const char *area = MEANING_OF(words, areas);
    if (area)
        json_array_append_new(doc_array(doc_object(surface->out, "policy"), area),
                              doc_string(leaf));
    struct bytes signature = doc_bytes(doc_at(declared.item, "signature"));
    bool flag =
        bytes_contains(signature, BYTES("oolean")) && !bytes_contains(signature, BYTES("{"));
    const char *reason = reason_of(words, flag);
    if (reason)
        add_switch(surface, declared, leaf, reason);
    else if (bytes_is(leaf, "disabled"))
        see_off_switch(surface, declared);
    if (words_have(words, "^ dry run $"))
        json_array_append_new(doc_array(surface->out, "validation"),
                              doc_string(names_full(surface->arena, declared)));
}

static void see_call(struct surface *surface, struct declared declared, struct bytes leaf,
                     const struct words *words)
{
    const char *stage = MEANING_OF(words, stages);
    if (stage)
        json_array_append_new(doc_array(surface->out, stage),
                              doc_string(names_full(surface->arena, declared)));
    const char *reason = reason_of(words, false);
    if (reason)
        add_switch(surface, declared, leaf, reason);
}

static bool is_output(const json_t *export)
{
    if (doc_text_is(export, "kind", "function"))
        return false;
    struct words words = words_of(names_own(export));
    return words_have(&words, outputs);
}

static void see(void *context, struct declared declared)
{
    struct surface *surface = context;
    if (is_output(declared.export))
        return;
    struct bytes leaf = bytes_after_last(names_own(declared.item), '.');
    struct words words = words_of(leaf);
    struct bytes kind = doc_bytes(doc_at(declared.item, "kind"));
    bool arrow = bytes_contains(doc_bytes(doc_at(declared.item, "signature")), BYTES(": ("));
    if (bytes_is(kind, "function") || bytes_is(kind, "method") ||
        (bytes_is(kind, "const") && arrow))
        see_call(surface, declared, leaf, &words);
    else if (bytes_is(kind, "property") || bytes_is(kind, "member"))
        see_property(surface, declared, leaf, &words);
    if (!words_have(&words, "capability|capabilities"))
        see_values(surface, declared, leaf);
}

void surface_describe(struct arena *arena, const json_t *report, json_t *sandbox_api)
{
    static const char *const calls[] = {"discovery", "validation", "execution"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        doc_array(sandbox_api, calls[i]);
    json_t *policy = doc_object(sandbox_api, "policy");
    doc_array(sandbox_api, "weakening");

    names_each(report, NAMES_ALL, see, &(struct surface){arena, sandbox_api});

    for (size_t i = 0; i < COUNT_OF(calls); i++)
        doc_sort_unique(doc_at(sandbox_api, calls[i]));
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        if (doc_at(policy, areas[i].name))
            doc_sort_unique(doc_at(policy, areas[i].name));
}

static int rank_of(const json_t *item)
{
    size_t rank = 0;
    while (rank < COUNT_OF(reasons) && !doc_text_is(item, "reason", reasons[rank].name))
        rank++;
    return (int)rank;
}

static int compare_switches(const json_t *a, const json_t *b)
{
    return rank_of(a) - rank_of(b);
}

void surface_sort_switches(json_t *weakening)
{
    doc_sort(weakening, compare_switches);
}
