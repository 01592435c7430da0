/* One JSON document, read as a card's parts and as a receipt. */
#include "formats/base/doc.h"
#include "inspect/card/adapter.h"
#include "inspect/card/policy.h"
#include "inspect/card/tests.h"
#include "inspect/receipt/diff.h"
#include "inspect/receipt/receipt.h"
#include "inspect/receipt/redact.h"
#include "reports/views/views.h"
#include "tests/fuzz/fuzz.h"

static void show(const struct view *view, const json_t *document)
{
    struct page page = {0};
    view->summary(&page, document);
    if (view->detail)
        view->detail(&page, document);
    arena_free(&page.arena);
}

static void read_as_card(const json_t *card)
{
    struct error error;
    json_t *policy = policy_complete(doc_at(card, "policy"), &error);
    if (policy) {
        json_decref(card_tests_check(doc_at(card, "tests"), policy, &error));
        json_decref(card_tests_plan(doc_text(card, "list"), policy, &error));
        adapter_check(doc_at(card, "adapter"), policy, &error);
    }
    json_decref(policy);
    show(&card_view, card);
}

static void read_as_receipt(const json_t *saved)
{
    json_t *judged = json_deep_copy(saved);
    redact_evidence(judged);
    receipt_judge(judged);
    receipt_status(saved);
    json_t *diff = receipt_diff(saved, judged);
    show(&receipt_view, saved);
    show(&receipt_diff_view, diff);
    show(&receipt_diff_view, saved);
    json_decref(diff);
    json_decref(judged);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    json_t *document = doc_parse(bytes_of(data, size), 0, &error);
    if (json_is_object(document)) {
        read_as_card(document);
        read_as_receipt(document);
    }
    json_decref(document);
    return 0;
}
