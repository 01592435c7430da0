#include "formats/base/doc.h"
#include "inspect/system/file.h"
#include "inspect/waivers/entry.h"
#include "inspect/waivers/waivers.h"

/* The list is the whole file, or its only key. */
static json_t *list_in(json_t *file, struct error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (file, key, value) {
        if (strcmp(key, "waivers") != 0) {
            error_set(error, "unknown key '%s'; the file holds {\"waivers\": [...]}", key);
            return NULL;
        }
    }
    json_t *list = json_is_object(file) ? json_object_get(file, "waivers") : file;
    if (json_is_array(list))
        return list;
    error_set(error, "'waivers' must be a list");
    return NULL;
}

static bool check_all(const json_t *list, struct error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!waiver_check(json_array_get(list, i), error))
            return error_prefix(error, "waiver %zu", i + 1);
    return true;
}

json_t *waivers_load(const char *path, struct error *error)
{
    struct arena arena = {0};
    json_t *file = file_read_json(&arena, path, JSON_REJECT_DUPLICATES, error);
    json_t *list = file ? list_in(file, error) : NULL;
    json_t *waivers = list && check_all(list, error) ? json_incref(list) : NULL;
    if (file && !waivers)
        error_prefix(error, "%s", path);
    arena_free(&arena);
    return waivers;
}
