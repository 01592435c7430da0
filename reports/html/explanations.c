#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "inspect/model/rule.h"
#include "reports/html/markup.h"
#include "reports/html/parts.h"

void html_rules(struct buffer *out, struct page *page, const json_t *document)
{
    struct map seen = {0};
    size_t i;
    const json_t *finding;
    buffer_add_text(out,
                    "<details class=\"rules\"><summary>What these findings mean</summary><dl>");
    json_array_foreach (doc_at(document, "findings"), i, finding) {
        const struct rule *rule = rule_named(page_value(page, finding, "rule"));
        if (rule && map_add(&page->arena, &seen, bytes_str(rule->id)))
            markup_fill(out, "<div><dt class=\"code\">$</dt><dd><b>$.</b> $</dd></div>\n", rule->id,
                        rule->title, rule->explanation);
    }
    buffer_add_text(out, "</dl></details>\n");
}
