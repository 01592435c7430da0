#include "reports/views/views.h"

#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/model/report.h"

/* NULL for an unknown schema. */
static const struct view *view_of(const json_t *document)
{
    static const struct {
        const char *schema;
        const struct view *view;
    } views[] = {
        {SCHEMA_REPORT, &report_view},
        {SCHEMA_DIFF, &diff_view},
        {SCHEMA_CARD, &card_view},
        {SCHEMA_RECEIPT, &receipt_view},
        {SCHEMA_RECEIPT_DIFF, &receipt_diff_view},
    };
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (doc_text_is(document, "schema", views[i].schema))
            return views[i].view;
    return NULL;
}

void view_document(struct page *page, const json_t *document, bool detail)
{
    const struct view *view = view_of(document);
    if (view && view->summary)
        view->summary(page, document);
    (detail ? findings_view.detail : findings_view.summary)(page, document);
    if (detail && view && view->detail)
        view->detail(page, document);
    (detail ? omissions_view.detail : omissions_view.summary)(page, document);
}
