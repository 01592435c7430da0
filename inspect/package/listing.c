#include "inspect/package/listing.h"

#include <stdarg.h>
#include <stdio.h>

enum { ITEMS_SHOWN = 5, ITEM_SIZE = 200 };

void listing_add(struct listing *listing, const char *format, ...)
{
    if (++listing->count > ITEMS_SHOWN)
        return;
    char item[ITEM_SIZE];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(item, sizeof item, format, args);
    va_end(args);
    buffer_printf(&listing->text, "%s%s%s", listing->count > 1 ? ", " : "", item,
                  length >= ITEM_SIZE ? "..." : "");
}

json_t *listing_report(struct listing *listing, json_t *report, const struct rule *rule,
                       const char *path, const char *lead)
{
    if (listing->count > ITEMS_SHOWN)
        buffer_printf(&listing->text, " and %zu more", listing->count - ITEMS_SHOWN);
    json_t *finding = NULL;
    if (listing->count)
        finding = report_finding(report, rule, path, "%s: %s", lead, buffer_string(&listing->text));
    buffer_free(&listing->text);
    listing->count = 0;
    return finding;
}
