#include "inspect/trial/linux/bounds.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"

#include <sys/resource.h>

static const struct {
    const char *name;
    unsigned resource;
    rlim_t most;
} bounds[] = {
    {"processes", RLIMIT_NPROC, 1024},          {"descriptors", RLIMIT_NOFILE, 4096},
    {"cpu_seconds", RLIMIT_CPU, 600},           {"data_bytes", RLIMIT_DATA, 4 * GIB},
    {"file_bytes", RLIMIT_FSIZE, BOUND_FOLDER}, {"core_bytes", RLIMIT_CORE, 0},
};

bool bounds_apply(void)
{
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        struct rlimit limit;
        if (getrlimit(bounds[i].resource, &limit) != 0)
            return false;
        rlim_t most = limit.rlim_max < bounds[i].most ? limit.rlim_max : bounds[i].most;
        if (setrlimit(bounds[i].resource, &(struct rlimit){most, most}) != 0)
            return false;
    }
    return true;
}

json_t *bounds_describe(void)
{
    json_t *all = json_object();
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        doc_set_integer(all, bounds[i].name, bounds[i].most);
    doc_set_integer(all, "folder_bytes", BOUND_FOLDER);
    return all;
}
