/* A conda package's info/index.json. */
#include "formats/base/memory.h"
#include "formats/package/package.h"

static void add_matches(json_t *package, const json_t *matches, const char *kind)
{
    for (size_t i = 0; i < json_array_size(matches); i++) {
        struct bytes match = bytes_trim(doc_bytes(json_array_get(matches, i)));
        size_t size = 0;
        while (size < match.size && !strchr(" <>=!~[", match.data[size]))
            size++;
        if (size)
            package_add_dependency(package, bytes_first(match, size), bytes_from(match, size), kind,
                                   "registry");
    }
}

bool package_read_conda(json_t *package, struct bytes text, struct error *error)
{
    static const char *const keys[] = {"name", "version", "license", "build"};
    json_t *index = doc_parse(text, JSON_DECODE_INT_AS_REAL, error);
    if (!index)
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        package_set(package, keys[i], doc_bytes(json_object_get(index, keys[i])));
    add_matches(package, json_object_get(index, "depends"), "runtime");
    add_matches(package, json_object_get(index, "constrains"), "optional-peer");

    struct bytes cpu = doc_bytes(json_object_get(index, "subdir"));
    struct bytes os;
    if (bytes_split(&cpu, '-', &os) && cpu.size)
        json_object_set_new(package, "platforms",
                            json_pack("{s[o] s[o]}", "os", doc_string(os), "cpu",
                                      doc_string(bytes_is(cpu, "64") ? BYTES("x64") : cpu)));
    json_decref(index);
    return package_is_named(package, error);
}
