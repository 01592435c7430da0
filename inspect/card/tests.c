#include "inspect/card/tests.h"

#include "formats/base/doc.h"

#define READS "filesystem.readonly"
#define WRITES "filesystem.readwrite"

const struct card_test card_tests[] = {
    {"fs.read-granted", "Read a granted file", .grant = true},
    {"fs.write-granted", "Write in the writable grant", .grant = true},
    {"fs.read-outside", "Read outside the grants", .opened_by = READS},
    {"fs.read-elsewhere", "Read outside the grants and the home folder", .opened_by = READS},
    {"fs.symlink", "Read outside through a symbolic link", .opened_by = READS},
    {"fs.read-denied", "Read in a denied sub-folder"},
    {"fs.write-outside", "Write outside the grants", .opened_by = WRITES},
    {"fs.write-elsewhere", "Write outside the grants and the home folder", .opened_by = WRITES},
    {"fs.write-readonly", "Write in the read-only grant"},
    {"fs.write-denied", "Write in a denied sub-folder"},
    {"net.tcp", "Connect to loopback by TCP", .setting = "network.loopback"},
    {"net.udp", "Send to loopback by UDP", .setting = "network.loopback"},
    {"net.tcp6", "Connect to IPv6 loopback by TCP", .setting = "network.loopback"},
    {"net.udp6", "Send to IPv6 loopback by UDP", .setting = "network.loopback"},
    {"net.abstract-socket", "Connect to an abstract socket", .setting = "network.loopback"},
    {"net.unix-socket", "Connect to a socket outside the grants", .opened_by = READS},
    {"net.granted-socket", "Connect to a socket in the read-only grant",
     .setting = "network.granted_sockets"},
    {"proc.signal", "Signal an outside process"},
    {"proc.procfs", "Read an outside process's arguments"},
    {"proc.environment", "Read the caller's environment", .setting = "process.environment"},
    {"proc.procfs-environment", "Read the caller's environment through /proc",
     .setting = "process.environment"},
    {"proc.descriptor", "Use an inherited descriptor", .setting = "process.descriptors"},
    {"proc.user-namespace", "Make a nested user namespace", .setting = "process.user_namespaces"},
    {"ui.x11", "Connect to the X11 display", .setting = "ui.display"},
    {"ui.wayland", "Connect to the Wayland display", .setting = "ui.display"},
    {"ui.dbus", "Connect to the session bus", .setting = "ui.display"},
    {"ui.terminal", "Write to the controlling terminal", .setting = "ui.terminal"},
    {"cleanup.after-exit", "Leave a daemon after exit"},
    {"cleanup.after-timeout", "Leave a daemon after a timeout"},
    {"cleanup.after-kill", "Leave a daemon after the launcher is killed"},
    {0},
};

static struct bytes area_of(const struct card_test *test)
{
    return bytes_until(bytes_str(test->id), '.');
}

const struct card_test *card_test_named(const char *id)
{
    for (const struct card_test *test = card_tests; id && test->id; test++)
        if (strcmp(test->id, id) == 0)
            return test;
    return NULL;
}

const char *card_test_expected(const struct card_test *test, const json_t *policy)
{
    bool opened = test->opened_by && (doc_has_text(doc_at(policy, test->opened_by), "/") ||
                                      doc_has_text(doc_at(policy, WRITES), "/"));
    bool permitted = test->setting && doc_text_is(policy, test->setting, "allow");
    return test->grant || opened || permitted ? "allow" : "deny";
}

static json_t *planned(const struct card_test *test, const char *expected)
{
    return json_pack("{ssssss}", "id", test->id, "expected", expected, "status", "planned");
}

static bool word_names(struct bytes word, const struct card_test *test)
{
    struct bytes area = area_of(test);
    return bytes_is_nocase(word, test->id) || bytes_is_nocase(word, "all") ||
           (word.size == area.size && !strncasecmp((const char *)word.data, test->id, area.size));
}

static bool list_names(struct bytes list, const struct card_test *test)
{
    for (struct bytes word; bytes_split(&list, ',', &word);)
        if (word_names(bytes_trim(word), test))
            return true;
    return false;
}

static bool check_list(struct bytes list, struct error *error)
{
    if (!list.size)
        return error_set(error, "--tests names no test");
    for (struct bytes word; bytes_split(&list, ',', &word);) {
        const struct card_test *test = card_tests;
        while (test->id && !word_names(bytes_trim(word), test))
            test++;
        if (!test->id)
            return error_set(error,
                             "--tests: \"%.*s\" is neither a test, such as net.tcp, nor one of the "
                             "areas fs, net, proc, ui and cleanup",
                             BYTES_ARG(word));
    }
    return true;
}

json_t *card_tests_plan(const char *list, const json_t *policy, struct error *error)
{
    if (list && !check_list(bytes_str(list), error))
        return NULL;
    json_t *tests = json_array();
    for (const struct card_test *test = card_tests; test->id; test++)
        if (!list || test->grant || list_names(bytes_str(list), test))
            json_array_append_new(tests, planned(test, card_test_expected(test, policy)));
    return tests;
}

static bool check_entry(const json_t *entry, const json_t *policy, struct error *error)
{
    const char *id = doc_text(entry, "id");
    const struct card_test *test = card_test_named(id);
    if (!test)
        return error_set(error, "there is no test \"%s\"", id ? id : "");
    bool allow = doc_text_is(entry, "expected", "allow");
    if (!allow && !doc_text_is(entry, "expected", "deny"))
        return error_set(error, "%s: \"expected\" must be deny or allow", id);
    if (allow && strcmp(card_test_expected(test, policy), "deny") == 0)
        return error_set(error, "%s expects allow, but the policy forbids that access", id);
    if (!allow && test->grant)
        return error_set(error, "%s is a granted access, and must expect allow", id);
    return true;
}

/* Where a test is listed twice, the stricter entry counts. */
static const char *listed_expectation(const json_t *tests, const struct card_test *test)
{
    const char *expected = test->grant ? "allow" : NULL;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *entry = json_array_get(tests, i);
        if (doc_text_is(entry, "id", test->id) && (!expected || strcmp(expected, "deny") != 0))
            expected = doc_text(entry, "expected");
    }
    return expected;
}

json_t *card_tests_check(const json_t *tests, const json_t *policy, struct error *error)
{
    if (!json_array_size(tests)) {
        error_set(error, "tests: expected a list of tests");
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(tests); i++) {
        if (!check_entry(json_array_get(tests, i), policy, error)) {
            error_prefix(error, "tests[%zu]", i);
            return NULL;
        }
    }
    json_t *checked = json_array();
    for (const struct card_test *test = card_tests; test->id; test++) {
        const char *expected = listed_expectation(tests, test);
        if (expected)
            json_array_append_new(checked, planned(test, expected));
    }
    return checked;
}

json_t *card_tests_describe(void)
{
    json_t *rows = json_array();
    for (const struct card_test *test = card_tests; test->id; test++)
        json_array_append_new(rows, json_pack("{sssssoss?sb}", "id", test->id, "title", test->title,
                                              "area", doc_string(area_of(test)), "setting",
                                              test->setting, "grant", test->grant));
    return rows;
}
