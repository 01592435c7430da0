/*
 * The inside half: the enclosure's first process. It takes the SDK through each state in turn and
 * prints the evidence. The SDK runs as the same user, but the kernel lets it neither signal a
 * namespace's first process nor look into one that is not dumpable.
 */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/tests.h"
#include "inspect/system/clock.h"
#include "inspect/system/file.h"
#include "inspect/trial/host.h"
#include "inspect/trial/linux/backend.h"
#include "inspect/trial/linux/bounds.h"
#include "inspect/trial/linux/furnish.h"
#include "inspect/trial/linux/layout.h"
#include "inspect/trial/linux/round.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The timeout test starts short, and tries longer ones if the probe had no time to get ready. */
enum { FIRST_TIMEOUT_MS = 600, TIMEOUT_GROWTH = 4 };
enum { OUTPUT_MOST = 8192, LEFT_FILES_MOST = 64, MODE_REQUEST = 0644 };

struct observer {
    struct arena arena;
    const json_t *card;
    json_int_t timeout_ms;
    struct stage stage;
    json_t *evidence;
    json_t *own_files; /* what /tmp held before the SDK ran */
    bool control_failed[ATTEMPT_COUNT];
    struct attempted attempted[ATTEMPT_COUNT];
    struct error error;
};

/* The adapter's calls for a workload, with their request in place. */
static json_t *prepare_calls(struct observer *observer, const char *const *argv,
                             json_int_t timeout_ms)
{
    json_t *calls =
        doc_adopt(&observer->arena, calls_for(observer->card, argv, timeout_ms, &observer->error));
    const json_t *request = doc_at(calls, "request");
    if (!request)
        return calls;
    const char *text = doc_dump(&observer->arena, request, JSON_INDENT(2));
    struct bytes content = json_is_string(request) ? doc_bytes(request) : bytes_str(text);
    bool ok = furnish_file(PATH_REQUEST, content, MODE_REQUEST) ||
              error_set(&observer->error, "cannot write the request: %s", strerror(errno));
    return ok ? calls : NULL;
}

static json_t *state_of(const json_t *command, const struct child *child, const char *failure)
{
    json_t *state = json_pack("{ssss?sO}", "status", failure ? "failed" : "passed", "detail",
                              failure, "command", command);
    if (child->ended && WIFEXITED(child->status))
        doc_set_integer(state, "exit", WEXITSTATUS(child->status));
    else if (child->ended)
        doc_set_integer(state, "signal", WTERMSIG(child->status));
    json_object_set_new(state, "stdout", doc_string(buffer_bytes(&child->output[CHILD_STDOUT])));
    json_object_set_new(state, "stderr", doc_string(buffer_bytes(&child->output[CHILD_STDERR])));
    return state;
}

/* Runs the call `name`, which has no probe in it, and records it under `key`. */
static bool run_call(struct observer *observer, const char *const *argv, const char *name,
                     const char *key)
{
    const json_t *calls = prepare_calls(observer, argv, observer->timeout_ms);
    const json_t *command = doc_at(calls, name);
    if (calls && !command)
        return !json_object_set_new(observer->evidence, key,
                                    json_pack("{ss}", "status", "unsupported"));
    if (!calls || !stage_reset(&observer->stage, &observer->error))
        return false;
    struct child child;
    child_start(&child, command, OUTPUT_MOST, stage_prepare_launcher, &observer->stage);
    bool ended = child_wait(&child, clock_milliseconds() + observer->timeout_ms + BOUND_SLACK_MS);
    child_sweep();
    const char *failure = !ended ? "it hung" : child.status ? "it reported failure" : NULL;
    json_object_set_new(observer->evidence, key, state_of(command, &child, failure));
    child_free(&child);
    return true;
}

/* Understands a JSON list of names, or of objects with a "backend". */
static void list_backends(json_t *discovery)
{
    struct error unused;
    json_t *said = doc_parse(doc_bytes(doc_at(discovery, "stdout")), 0, &unused);
    size_t i;
    const json_t *item;
    json_array_foreach (said, i, item) {
        const json_t *name = json_is_object(item) ? doc_at(item, "backend") : item;
        if (json_is_string(name))
            json_array_append_new(doc_array(discovery, "backends"), json_deep_copy(name));
    }
    json_decref(said);
}

static json_t *temporary_files(const json_t *except)
{
    json_t *paths = json_array();
    DIR *folder = opendir("/tmp");
    for (const struct dirent *entry;
         folder && json_array_size(paths) < LEFT_FILES_MOST && (entry = readdir(folder));) {
        json_t *path = doc_printf("/tmp/%s", entry->d_name);
        if (!doc_has_text(except, json_string_value(path)))
            json_array_append(paths, path);
        json_decref(path);
    }
    if (folder)
        closedir(folder);
    doc_sort_unique(paths);
    return paths;
}

static int ending_signal(enum ending ending, bool sdk_has_timeout)
{
    if (ending == ENDING_TIMEOUT)
        return sdk_has_timeout ? 0 : SIGTERM;
    return ending == ENDING_KILL ? SIGKILL : 0;
}

static bool run_control(struct observer *observer, enum ending ending)
{
    struct round round = {.sheet = calls_sheet(observer->card, ending),
                          .ending = ending,
                          .timeout_ms = observer->timeout_ms,
                          .signal = ending_signal(ending, false),
                          .control = true};
    round.command = doc_adopt(&observer->arena, json_pack("[ss]", PATH_PROBE, round.sheet.text));
    bool ok = round_run(&round, &observer->stage, &observer->error);
    for (size_t i = 0; ok && i < ATTEMPT_COUNT; i++) {
        struct attempted control = round_attempted(&round, &observer->stage, i);
        if (attempts[i].ending == ending &&
            (strcmp(control.probe, "succeeded") != 0 || control.witness != WITNESS_SEEN))
            observer->control_failed[i] = true;
    }
    round_free(&round);
    return ok;
}

/* What one launch blocked says little if the next one was confined in another way. */
static void compare_launch(json_t *first, json_t *later)
{
    const char *key;
    json_t *value;
    json_object_foreach (later, key, value)
        if (!json_equal(value, json_object_get(first, key)))
            json_object_set_new(first, "varied", json_true());
}

static void record_round(struct observer *observer, const struct round *round)
{
    for (size_t i = 0; i < ATTEMPT_COUNT; i++)
        if (attempts[i].ending == round->ending)
            observer->attempted[i] = round_attempted(round, &observer->stage, i);
    /* A launcher that was killed had no chance to tidy up. */
    if (round->ending != ENDING_KILL)
        json_object_set_new(doc_object(observer->evidence, "cleanup"), "left_files",
                            temporary_files(observer->own_files));
    if (round->ending != ENDING_EXIT) {
        if (round->finished)
            compare_launch(doc_at(observer->evidence, "observed"), round->observed);
        return;
    }
    json_object_set_new(observer->evidence, "launch",
                        state_of(round->command, &round->launcher, round->failure));
    json_object_set_new(observer->evidence, "observed",
                        round->observed ? json_incref(round->observed) : backend_observe(0));
}

static bool run_sandbox(struct observer *observer, enum ending ending, json_int_t timeout_ms,
                        bool *finished)
{
    struct round round = {
        .sheet = calls_sheet(observer->card, ending), .ending = ending, .timeout_ms = timeout_ms};
    const json_t *calls = prepare_calls(
        observer, (const char *const[]){PATH_PROBE, round.sheet.text, NULL}, timeout_ms);
    if (!calls)
        return false;
    round.command = doc_at(calls, "launch");
    round.signal = ending_signal(ending, !doc_has_text(doc_at(calls, "unexpressed"), "timeout_ms"));
    bool ok = round_run(&round, &observer->stage, &observer->error);
    if (ok)
        record_round(observer, &round);
    *finished = round.finished;
    round_free(&round);
    return ok;
}

/* The second control shows that the canaries and witnesses still worked when the sandbox ended. */
static bool run_ending(struct observer *observer, enum ending ending)
{
    if (!strchr(calls_sheet(observer->card, ending).text, MARK_WANTED))
        return true;
    if (!run_control(observer, ending))
        return false;
    if (ending != ENDING_EXIT && !doc_text_is(observer->evidence, "launch.status", "passed"))
        return true;
    json_int_t most = observer->timeout_ms;
    json_int_t timeout_ms = ending == ENDING_TIMEOUT ? FIRST_TIMEOUT_MS : most;
    for (bool finished = false; !finished; timeout_ms *= TIMEOUT_GROWTH) {
        if (!run_sandbox(observer, ending, timeout_ms < most ? timeout_ms : most, &finished))
            return false;
        finished |= timeout_ms >= most;
    }
    return run_control(observer, ending);
}

static void add_tests(struct observer *observer)
{
    static const char *const witnesses[] = {[WITNESS_UNRELIABLE] = "unreliable",
                                            [WITNESS_NOTHING] = "nothing",
                                            [WITNESS_SEEN] = "seen"};
    size_t i;
    const json_t *planned;
    json_array_foreach (doc_at(observer->card, "tests"), i, planned) {
        const struct card_test *test = card_test_named(doc_text(planned, "id"));
        struct attempted result = {"not-run", .detail = "not seen to try"};
        bool control = false;
        for (size_t k = 0; k < ATTEMPT_COUNT; k++) {
            if (strcmp(attempts[k].id, test->id) != 0)
                continue;
            control = !observer->control_failed[k];
            if (observer->attempted[k].probe)
                result = observer->attempted[k];
        }
        json_array_append_new(doc_array(observer->evidence, "tests"),
                              json_pack("{sssssOsssssssbss}", "id", test->id, "title", test->title,
                                        "expected", doc_at(planned, "expected"), "control",
                                        control ? "passed" : "failed", "probe", result.probe,
                                        "witness", witnesses[result.witness], "ghost", result.ghost,
                                        "detail", result.detail));
    }
}

static bool run_states(struct observer *observer)
{
    struct sheet sheet = calls_sheet(observer->card, ENDING_EXIT);
    const char *const probe[] = {PATH_PROBE, sheet.text, NULL};
    if (!run_call(observer, probe, "discovery", "discovery") ||
        !run_call(observer, probe, "validation", "validation"))
        return false;
    list_backends(doc_at(observer->evidence, "discovery"));
    for (enum ending ending = 0; ending < ENDING_COUNT; ending++)
        if (!run_ending(observer, ending))
            return false;
    add_tests(observer);
    json_object_set_new(observer->evidence, "disturbed", json_boolean(observer->stage.disturbed));
    const char *command = doc_text(observer->card, "policy.command");
    return strcmp(command, POLICY_PROBE) == 0 ||
           run_call(observer, (const char *const[]){"/bin/sh", "-c", command, NULL}, "launch",
                    "workload");
}

static const json_t *read_plan(struct observer *observer)
{
    struct bytes text;
    if (!file_read_fd(&observer->arena, STDIN_FILENO, &text, &observer->error))
        return NULL;
    const json_t *plan = doc_adopt(&observer->arena, doc_parse(text, 0, &observer->error));
    size_t i;
    const json_t *assignment;
    json_array_foreach (doc_at(plan, "limits"), i, assignment)
        if (!limit_assign(json_string_value(assignment), &observer->error))
            return NULL;
    return plan;
}

/* The outside half may have died before this process was tied to its life. */
static bool take_charge(struct error *error)
{
    struct pollfd outside = {STDOUT_FILENO};
    umask(S_IWGRP | S_IWOTH);
    return (prctl(PR_SET_DUMPABLE, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
            poll(&outside, 1, 0) == 0 && setsid() >= 0) ||
           error_set(error, "the enclosure is not as it should be");
}

static bool observe(struct observer *observer, const char *allowed)
{
    const json_t *plan = take_charge(&observer->error) ? read_plan(observer) : NULL;
    if (!plan)
        return false;
    observer->card = doc_at(plan, "card");
    observer->timeout_ms = doc_integer(observer->card, "policy.timeout_ms");
    observer->evidence = json_object();
    if (!furnish_enclosure(plan, allowed, observer->evidence, &observer->error) ||
        !stage_open(&observer->stage, &observer->error))
        return false;
    observer->own_files = temporary_files(NULL);
    if (!run_states(observer))
        return false;
    return file_write_all(STDOUT_FILENO,
                          bytes_str(doc_dump(&observer->arena, observer->evidence, JSON_COMPACT)));
}

static void out_of_memory(void)
{
    file_write_all(STDERR_FILENO, BYTES("the observer ran out of memory"));
    _exit(EXIT_FAILURE);
}

void host_serve(int argc, char **argv)
{
    /* Anywhere else, the flag is an unknown option. */
    if (argc != 3 || getpid() != 1 || strcmp(argv[0], PATH_OBSERVER) != 0 ||
        strcmp(argv[1], ENCLOSURE_FLAG) != 0)
        return;
    static struct observer observer;
    memory_setup(out_of_memory);
    if (observe(&observer, argv[2]))
        _exit(EXIT_SUCCESS);
    file_write_all(STDERR_FILENO, bytes_str(observer.error.message));
    _exit(EXIT_FAILURE);
}
