#include "inspect/fetch/source.h"

#include <stdlib.h>
#include <unistd.h>

void source_close(struct source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    free(source->label);
    free(source->name);
    json_decref(source->registry);
    *source = (struct source){.fd = -1};
}
