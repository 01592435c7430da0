#include "inspect/fetch/curl_api.h"

#include "formats/base/memory.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {
#define X(name) {"curl_" #name, offsetof(struct curl_api, name)},
    CURL_FUNCTIONS(X)
#undef X
};

static bool load(struct curl_api *api, struct error *error)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address)
            return error_set(error, "downloading needs libcurl: %s", dlerror());
        memcpy((char *)api + symbols[i].offset, &address, sizeof address);
    }
    CURLcode code = api->global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK || error_set(error, "libcurl: %s", api->easy_strerror(code));
}

const struct curl_api *curl_api_load(struct error *error)
{
    static struct curl_api api;
    static bool loaded;
    loaded = loaded || load(&api, error);
    return loaded ? &api : NULL;
}
