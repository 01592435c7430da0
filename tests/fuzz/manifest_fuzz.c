/* Package manifests and lockfiles. The first byte chooses the reader. */
#include "formats/base/memory.h"
#include "formats/lockfile/lockfile.h"
#include "formats/package/package.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void read_npm(struct bytes text, struct error *error)
{
    json_t *manifest = package_parse_npm(text, error);
    json_t *package = package_from_npm(manifest);
    const char *name;
    json_t *path;
    json_object_foreach (doc_at(package, "bins"), name, path)
        if (strchr(name, '/') || json_string_value(path)[0] == '/' ||
            strstr(json_string_value(path), "/../"))
            abort();
    struct bytes version = doc_bytes(doc_at(package, "version"));
    if (!package_same_version(version, version))
        abort();
    json_decref(package);
    json_decref(manifest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool (*const readers[])(json_t *, struct bytes, struct error *) = {
        package_read_nuspec, package_read_python, package_read_deb, package_read_conda,
        package_read_maven};
    static const char *const names[] = {"", "package-lock.json", "yarn.lock", "pnpm-lock.yaml",
                                        "bun.lock"};
    size_t choice = size ? data[0] : 0;
    struct bytes text = bytes_from(bytes_of(data, size), 1);
    struct error error;
    if (choice < COUNT_OF(readers)) {
        json_t *package = package_new("any");
        readers[choice](package, text, &error);
        json_decref(package);
    } else if (choice == COUNT_OF(readers)) {
        read_npm(text, &error);
    } else {
        struct bytes name = bytes_str(names[choice % COUNT_OF(names)]);
        lockfile_recognise(name, text);
        json_decref(lockfile_read(name, text, &error));
    }
    return 0;
}
