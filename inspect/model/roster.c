#include "inspect/model/roster.h"

#include <stdarg.h>
#include <stdio.h>

enum { ITEMS_SHOWN = 5, ITEM_SIZE = 200 };

void roster_add(struct roster *roster, const char *format, ...)
{
    if (++roster->count > ITEMS_SHOWN)
        return;
    char item[ITEM_SIZE];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(item, sizeof item, format, args);
    va_end(args);
    buffer_printf(&roster->text, "%s%s%s", roster->count > 1 ? ", " : "", item,
                  length >= ITEM_SIZE ? "..." : "");
}

json_t *roster_report(struct roster *roster, json_t *report, const struct rule *rule,
                      const char *path, const char *lead)
{
    if (roster->count > ITEMS_SHOWN)
        buffer_printf(&roster->text, " and %zu more", roster->count - ITEMS_SHOWN);
    json_t *finding = NULL;
    if (roster->count)
        finding = report_finding(report, rule, path, "%s: %s", lead, buffer_string(&roster->text));
    buffer_free(&roster->text);
    roster->count = 0;
    return finding;
}
