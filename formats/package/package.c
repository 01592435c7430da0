#include "formats/package/package.h"

json_t *package_new(const char *ecosystem)
{
    return json_pack("{ss sn sn sn sn sn s{} s[]}", "ecosystem", ecosystem, "name", "version",
                     "description", "license", "repository", "install_scripts", "dependencies");
}

void package_set(json_t *package, const char *key, struct bytes text)
{
    text = bytes_trim(text);
    if (text.size)
        json_object_set_new(package, key, doc_string(text));
}

json_t *package_add_dependency(json_t *package, struct bytes name, struct bytes spec,
                               const char *kind, const char *source)
{
    json_t *dependency = json_pack("{so so ss ss}", "name", doc_string(bytes_trim(name)), "spec",
                                   doc_string(bytes_trim(spec)), "kind", kind, "source", source);
    json_array_append_new(doc_array(package, "dependencies"), dependency);
    return dependency;
}

bool package_is_named(const json_t *package, struct error *error)
{
    return json_is_string(json_object_get(package, "name")) ||
           error_set(error, "it does not name the package");
}
