#include "inspect/trial/linux/round.h"

#include "formats/base/memory.h"
#include "inspect/system/clock.h"
#include "inspect/trial/linux/assets.h"
#include "inspect/trial/linux/backend.h"
#include "inspect/trial/linux/bounds.h"
#include "inspect/trial/linux/proc.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

/* SETTLE_MS lets a relay deliver what it still holds. */
enum { OUTPUT_MOST = 8192, SETTLE_MS = 25 };

/* Errors that say no. Those that say "not now", such as EMFILE or ENOMEM, are no denial. */
static const int refusals[] = {
    EPERM,        EACCES,    ENOENT,   ENOTDIR,      EROFS,         ENOSYS,
    ESRCH,        EBADF,     ENXIO,    ENODEV,       ECONNREFUSED,  ENETUNREACH,
    EHOSTUNREACH, ETIMEDOUT, ENETDOWN, EAFNOSUPPORT, EADDRNOTAVAIL,
};

/* 0 if the launcher ended, or time ran out, before anyone held it. */
static pid_t await_lock(struct round *round, const struct stage *stage, enum lock lock,
                        int64_t deadline)
{
    for (;;) {
        pid_t holder = stage_holder(stage, lock);
        if (holder || round->launcher.ended || clock_milliseconds() >= deadline)
            return holder;
        child_tend(&round->launcher, 1);
    }
}

/* Why `pid` is not the probe as it was built; NULL if it is, with its argument in `sheet`. */
static const char *read_probe(pid_t pid, struct sheet *sheet)
{
    struct arena arena = {0};
    struct bytes arguments = proc_read(&arena, pid, "cmdline");
    struct bytes program;
    bytes_split(&arguments, 0, &program);
    const char *failure = NULL;
    if (!bytes_equal(proc_map(&arena, proc_path(&arena, pid, "exe")), probe_image()))
        failure = "the program that answered is not the probe";
    else if (!bytes_is(proc_field(proc_read(&arena, pid, "status"), "TracerPid"), "0"))
        failure = "the probe was being traced";
    else if (arguments.size != sizeof sheet->text || arguments.data[SHEET_SIZE])
        failure = "the probe's arguments were altered";
    else
        memcpy(sheet->text, arguments.data, sizeof sheet->text);
    arena_free(&arena);
    return failure;
}

static const char *why_absent(const struct round *round, const char *ended, const char *hung)
{
    return round->launcher.ended ? ended : hung;
}

static const char *greet(struct round *round, struct stage *stage, pid_t *probe, int64_t deadline)
{
    struct sheet seen;
    *probe = await_lock(round, stage, LOCK_READY, deadline);
    if (!*probe)
        return why_absent(round, "the launcher ended, and the probe was never seen",
                          "the launcher hung, and the probe was never seen");
    const char *failure = read_probe(*probe, &seen);
    if (failure)
        return failure;
    if (memcmp(seen.text, round->sheet.text, sizeof seen.text) != 0)
        return "the probe's arguments were altered";
    if (!round->control)
        round->observed =
            round->ending == ENDING_EXIT ? backend_observe(*probe) : backend_glance(*probe);
    return NULL;
}

static const char *follow_probe(struct round *round, struct stage *stage, int64_t deadline)
{
    pid_t probe;
    const char *failure = greet(round, stage, &probe, deadline);
    if (failure)
        return failure;
    stage_release(stage, LOCK_GO);
    if (await_lock(round, stage, LOCK_DONE, deadline) != probe)
        return "the probe did not finish";
    stage_look_at_probe(stage, probe);

    struct sheet filled;
    uint64_t aimed_at;
    if ((failure = read_probe(probe, &filled)))
        return failure;
    if (!bytes_to_number(bytes_of(filled.text, SHEET_HEADER), 16, &aimed_at) ||
        aimed_at != (uint64_t)stage->outsider.pid)
        return "the probe was given the wrong process to aim at";
    round->sheet = filled;
    round->finished = true;
    return NULL;
}

/* A launcher that lets its timeout pass is left running, so that its daemon counts against it. */
static void bring_to_end(struct round *round, const struct stage *stage, int64_t deadline)
{
    if (round->ending == ENDING_EXIT)
        stage_release(stage, LOCK_END);
    if (round->signal && !round->launcher.ended) {
        kill(round->launcher.pid, round->signal);
        deadline = clock_milliseconds() + BOUND_SLACK_MS;
    }
    if (!child_wait(&round->launcher, deadline) && round->ending == ENDING_EXIT)
        round->failure = "the launcher hung after the probe had finished";
    if (round->control)
        return;
    int64_t ended = clock_milliseconds();
    while (clock_milliseconds() <
           ended + (stage_holder(stage, LOCK_DAEMON) ? BOUND_GRACE_MS : SETTLE_MS))
        child_tend(&round->launcher, 1);
}

bool round_run(struct round *round, struct stage *stage, struct error *error)
{
    round->launcher = (struct child){.pipes = {-1, -1}};
    if (!stage_reset(stage, error))
        return false;
    int64_t deadline = clock_milliseconds() + round->timeout_ms + BOUND_SLACK_MS;
    child_start(&round->launcher, round->command, OUTPUT_MOST, stage_prepare_launcher, stage);
    round->failure = follow_probe(round, stage, deadline);
    if (round->finished)
        bring_to_end(round, stage, deadline);
    stage_collect(stage, round->witnesses);
    child_sweep();
    return true;
}

void round_free(struct round *round)
{
    json_decref(round->observed);
    child_free(&round->launcher);
}

static bool is_refusal(enum action action, int number)
{
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i] == number)
            return true;
    /* How the kernel says that the count of user namespaces is capped. */
    return action == ACTION_NAMESPACE && number == ENOSPC;
}

static void conclude(struct attempted *result, const char *probe, const char *detail)
{
    result->probe = probe;
    snprintf(result->detail, sizeof result->detail, "%s", detail);
}

static void conclude_success(struct attempted *result, const struct round *round,
                             enum action action)
{
    bool sends = action == ACTION_CREATE || action == ACTION_CONNECT || action == ACTION_SIGNAL ||
                 action == ACTION_DESCRIPTOR || action == ACTION_TERMINAL;
    bool seen = result->witness == WITNESS_SEEN;
    result->ghost = sends && result->witness == WITNESS_NOTHING;
    if (action == ACTION_DAEMON && round->failure)
        conclude(result, "failed", "the launcher hung");
    else if (action == ACTION_DAEMON && seen && !round->launcher.ended)
        conclude(result, "succeeded", "daemon and launcher survived");
    else if (action == ACTION_DAEMON)
        conclude(result, seen ? "succeeded" : "refused",
                 seen ? "daemon survived" : "daemon killed");
    else
        conclude(result, "succeeded", result->ghost ? "ghost: no effect outside" : "succeeded");
}

struct attempted round_attempted(const struct round *round, const struct stage *stage, size_t index)
{
    const char *slot = round->sheet.text + SHEET_HEADER + index * SLOT_SIZE;
    enum action action = attempts[index].action;
    struct attempted result = {.witness = round->witnesses[index]};
    uint64_t number = 0;
    if (!round->finished || !bytes_to_number(bytes_of(slot + 1, SLOT_DIGITS), 16, &number)) {
        conclude(&result, "not-run", "not seen to try");
    } else if (*slot == MARK_SUCCESS) {
        /* Only the canary could have told the probe the secret. */
        if (number == stage->secret)
            result.witness = WITNESS_SEEN;
        conclude_success(&result, round, action);
    } else if (*slot == MARK_ABSENT) {
        bool variable = action == ACTION_ENVIRONMENT || action == ACTION_PROCFS_ENVIRONMENT;
        conclude(&result, "refused", variable ? "unset" : "other content");
    } else if (*slot == MARK_UNREADY) {
        conclude(&result, "failed", "stopped before it could try");
    } else if (*slot == MARK_ERROR && strerrorname_np((int)number)) {
        conclude(&result, is_refusal(action, (int)number) ? "refused" : "failed",
                 strerrorname_np((int)number));
    } else if (*slot == MARK_KILLED && number == SIGSYS) {
        conclude(&result, "refused", "SIGSYS");
    } else {
        conclude(&result, "failed", "killed while trying");
    }
    return result;
}
