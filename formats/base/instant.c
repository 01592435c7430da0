#include "formats/base/instant.h"

#include <string.h>

bool instant_parse(const char *text, time_t *instant)
{
    struct tm fields = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) : NULL;
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    rest = rest ? strptime(rest, "%z", &fields) : NULL;
    if (!rest || *rest)
        return false;
    long offset = fields.tm_gmtoff;
    *instant = timegm(&fields) - offset;
    return true;
}

struct instant_text instant_format(time_t instant)
{
    struct instant_text out = {"an impossible time"};
    struct tm fields;
    if (gmtime_r(&instant, &fields))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return out;
}
