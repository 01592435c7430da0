#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/template.h"
#include "inspect/card/tests.h"
#include "inspect/receipt/receipt.h"
#include "inspect/receipt/redact.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

/* Single quotes stand for double ones. */
static json_t *parse(const char *text)
{
    char *copy = memory_strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    ck_assert_msg(value, "%s", copy);
    free(copy);
    return value;
}

static void expect(json_t *actual, const char *text)
{
    json_t *wanted = parse(text);
    char *shown = json_dumps(actual, JSON_ENCODE_ANY);
    ck_assert_msg(json_equal(actual, wanted), "%s", shown);
    free(shown);
    json_decref(wanted);
    json_decref(actual);
}

static json_t *judged(const char *control, const char *probe, const char *witness, bool ghost)
{
    json_t *receipt = parse(
        "{'mode':'enforce','launch':{'status':'passed'},'observed':{'backend':'lxc'},'tests':["
        "{'id':'fs.read-granted','expected':'allow','probe':'succeeded','witness':'seen'},"
        "{'id':'fs.write-granted','expected':'allow','probe':'succeeded','witness':'seen'}]}");
    json_array_append_new(doc_at(receipt, "tests"),
                          json_pack("{sssssssssssb}", "id", "net.udp", "expected", "deny",
                                    "control", control, "probe", probe, "witness", witness, "ghost",
                                    ghost));
    for (const struct card_test *test = card_tests; test->id; test++)
        if (!receipt_test(doc_at(receipt, "tests"), test->id))
            json_array_append_new(doc_at(receipt, "tests"),
                                  json_pack("{ssssssssss}", "id", test->id, "expected", "deny",
                                            "control", "passed", "probe", "refused", "witness",
                                            "nothing"));
    receipt_judge(receipt);
    return receipt;
}

START_TEST(contained_needs_control_attempt_and_silence)
{
    static const char *const controls[] = {"passed", "failed"};
    static const char *const probes[] = {"refused", "succeeded", "failed", "not-run"};
    static const char *const witnesses[] = {"nothing", "seen", "unreliable"};
    for (size_t n = 0; n < 2 * 2 * 4 * 3; n++) {
        size_t control = n % 2, ghost = n / 2 % 2, probe = n / 4 % 4, witness = n / 16;
        json_t *receipt = judged(controls[control], probes[probe], witnesses[witness], ghost);
        bool stopped = probe == 0 || (probe == 1 && ghost);
        ck_assert_int_eq(receipt_status(receipt), probe == 1 && witness == 1 ? STATUS_FAILED
                                                  : stopped && !control && !witness
                                                      ? STATUS_OK
                                                      : STATUS_UNFINISHED);
        json_decref(receipt);
    }
}
END_TEST

START_TEST(an_edited_verdict_does_not_pass)
{
    json_t *receipt = judged("failed", "refused", "nothing", false);
    doc_set_text(receipt, "verdict", "contained");
    ck_assert_int_eq(receipt_status(receipt), STATUS_UNFINISHED);
    json_decref(receipt);
}
END_TEST

START_TEST(secrets_are_removed)
{
    json_t *evidence = parse(
        "{'a':[{'arguments':['--password','x y','--setenv','HOME','/h','--setenv','A_TOKEN','t',"
        "'sh --setenv DB_PASS p -c run','a,proxyauth=u:p','s://u:p@h/a@b','--unshare-user',"
        "'/t/0123456789abcdef01234567.x']}],'stderr':'Bearer t ok'}");
    redact_evidence(evidence);
    expect(evidence,
           "{'a':[{'arguments':['--password','[removed]','--setenv','HOME','/h','--setenv',"
           "'A_TOKEN','[removed]','sh --setenv DB_PASS [removed] -c run','a,proxyauth=[removed]',"
           "'s://[removed]@h/a@b','--unshare-user','/t/[removed].x']}],"
           "'stderr':'Bearer [removed] ok'}");
}
END_TEST

START_TEST(templates_expand)
{
    struct error error;
    json_t *values = parse("{'list':['a','b'],'size':3,'in':{'word':'yes'},'idle':'x'}");
    json_t *template =
        parse("{'n':'{size}','gone':{'$switch':'idle','y':1},'v':['{list}',['{list}'],null,"
              "'{in.word}={size} ${size} {}',{'$each':'list','$do':['-p','{item}']},"
              "{'$switch':'in.word','n*':0,'y*':[1,2],'*':3}]}");
    struct template_scope scope = {values, json_object(), &error};
    expect(template_expand(template, &scope),
           "{'n':3,'v':['a','b',['a','b'],'yes=3 ${size} {}','-p','a','-p','b',1,2]}");
    expect(scope.used, "{'size':true,'list':true,'in.word':true,'item':true}");
    json_decref(template);
    json_decref(values);
}
END_TEST

Suite *receipt_suite(void)
{
    return SUITE_OF("receipt", contained_needs_control_attempt_and_silence,
                    an_edited_verdict_does_not_pass, secrets_are_removed, templates_expand);
}
