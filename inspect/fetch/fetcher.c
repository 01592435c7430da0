#include "inspect/fetch/fetcher.h"

#include "formats/base/memory.h"

#include <stdlib.h>

struct fetcher *fetcher_new(const struct options *options)
{
    struct fetcher *fetcher = memory_zeroed(1, sizeof *fetcher);
    fetcher->options = options;
    fetcher->http = http_new(&fetcher->config);
    return fetcher;
}

void fetcher_free(struct fetcher *fetcher)
{
    if (!fetcher)
        return;
    http_free(fetcher->http);
    config_free(&fetcher->config);
    free(fetcher);
}

bool fetcher_prepare(struct fetcher *fetcher, struct error *error)
{
    if (!fetcher->prepared) {
        fetcher->prepared = true;
        fetcher->usable = config_load(&fetcher->config, fetcher->options, &fetcher->problem);
        fetcher->cache = cache_locate(&fetcher->config);
    }
    if (!fetcher->usable)
        *error = fetcher->problem;
    return fetcher->usable;
}
