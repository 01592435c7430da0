/* The built-in adapters, and which of them suits an archive. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "formats/base/packed.h"
#include "inspect/card/adapter.h"
#include "inspect/card/assets.h"

static const struct {
    const char *name;
    struct bytes (*text)(void);
} shipped[] = {
    {"mxc", card_asset_mxc},
    {"mxc-node", card_asset_mxc_node},
    {"srt", card_asset_srt},
    {"bubblewrap", card_asset_bubblewrap},
};

json_t *adapter_shipped(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        struct bytes text = shipped[i].text();
        if (bytes_is_nocase(bytes_str(name), shipped[i].name))
            return json_loadb((const char *)text.data, text.size, 0, NULL);
    }
    return NULL;
}

bool adapter_shipped_needs(const char *program)
{
    bool needed = false;
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        json_t *adapter = adapter_shipped(shipped[i].name);
        needed |= doc_has_text(doc_at(adapter, "needs"), program);
        json_decref(adapter);
    }
    return needed;
}

/* `files` is sorted by path. */
static bool has_file(const json_t *files, struct bytes path)
{
    size_t low = 0;
    for (size_t high = json_array_size(files); low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = bytes_compare(packed_field(json_array_get(files, middle), "path").text, path);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool matches(const json_t *adapter, const json_t *files)
{
    size_t i;
    const json_t *path;
    json_array_foreach (doc_at(adapter, "match"), i, path)
        if (has_file(files, doc_bytes(path)))
            return true;
    return false;
}

json_t *adapter_for_report(const json_t *report)
{
    json_t *found = json_array();
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        json_t *adapter = adapter_shipped(shipped[i].name);
        if (matches(adapter, doc_at(report, "files")))
            json_array_append(found, adapter);
        json_decref(adapter);
    }
    json_t *only = json_array_size(found) == 1 ? json_incref(json_array_get(found, 0)) : NULL;
    json_decref(found);
    return only;
}
