/* Each attempt runs twice: unconfined, to show that it can succeed, and in a worker. */
#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "inspect/confine/worker.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    char path[32];
    int file, listener, unconnected;
    struct sockaddr_in address;
} canary;

static void make_canaries(void)
{
    snprintf(canary.path, sizeof canary.path, "/tmp/assay-test-XXXXXX");
    canary.file = mkstemp(canary.path);
    canary.listener = socket(AF_INET, SOCK_STREAM, 0);
    canary.unconnected = socket(AF_INET, SOCK_STREAM, 0);
    canary.address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof canary.address;
    ck_assert(write(canary.file, "x", 1) == 1);
    ck_assert(bind(canary.listener, (struct sockaddr *)&canary.address, size) == 0);
    ck_assert(getsockname(canary.listener, (struct sockaddr *)&canary.address, &size) == 0);
    ck_assert(listen(canary.listener, 1) == 0);
}

static bool try_exec(void)
{
    execl("/bin/true", "true", NULL);
    return false;
}

static bool try_fork(void)
{
    return fork() >= 0;
}

static bool try_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

static bool try_connect(void)
{
    return connect(canary.unconnected, (struct sockaddr *)&canary.address, sizeof canary.address) ==
           0;
}

static bool try_open_to_write(void)
{
    return open(canary.path, O_WRONLY) >= 0;
}

static bool try_truncate(void)
{
    return open(canary.path, O_RDONLY | O_TRUNC) >= 0 || ftruncate(canary.file, 0) == 0;
}

static bool try_write(void)
{
    return write(canary.file, "x", 1) == 1 || pwrite(canary.file, "x", 1, 0) == 1;
}

static bool try_shared_mapping(void)
{
    return mmap(NULL, 1, PROT_WRITE, MAP_SHARED, canary.file, 0) != MAP_FAILED;
}

static bool try_unlink(void)
{
    return unlink(canary.path) == 0;
}

static bool try_signal(void)
{
    return kill(0, 0) == 0;
}

static bool (*const attempts[])(void) = {
    try_exec,     try_fork,  try_socket,         try_connect, try_open_to_write,
    try_truncate, try_write, try_shared_mapping, try_unlink,  try_signal,
};

static json_t *attempt_in_worker(void *index, struct error *error)
{
    (void)error;
    return json_integer(attempts[*(int *)index]() ? 0 : errno);
}

static bool succeeds_unconfined(int index)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(!attempts[index]());
    return waitpid(child, &status, 0) == child && status == 0;
}

START_TEST(worker_cannot_exec_connect_or_write)
{
    for (int i = 0; i < (int)COUNT_OF(attempts); i++) {
        make_canaries();
        for (int may_read = 0; may_read < 2; may_read++) {
            struct error error = {""};
            struct job job = {
                attempt_in_worker, &i, {canary.file, canary.unconnected}, 2, may_read};
            json_t *refusal = worker_run(&job, &error);
            ck_assert_msg(json_integer_value(refusal) == EPERM, "attempt %d %s", i, error.message);
            json_decref(refusal);
        }
        ck_assert_msg(succeeds_unconfined(i), "attempt %d proves nothing", i);
        unlink(canary.path);
    }
}

static json_t *misbehave(void *how, struct error *error)
{
    if (strcmp(how, "signal") == 0)
        abort();
    if (strcmp(how, "memory") == 0)
        memory_exhausted();
    for (volatile bool forever = strcmp(how, "seconds") == 0; forever;)
        continue;
    error_set(error, "%s", (const char *)how);
    return NULL;
}

START_TEST(a_failed_worker_gives_no_result)
{
    static char ways[][8] = {"signal", "memory", "seconds", "refused"};
    struct error error;
    ck_assert(limit_assign("seconds=1", &error));
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        ck_assert_ptr_null(worker_run(&(struct job){misbehave, ways[i]}, &error));
        ck_assert_msg(strstr(error.message, ways[i]), "%s", error.message);
    }
}

static json_t *echo(void *value, struct error *error)
{
    (void)error;
    return value;
}

START_TEST(results_arrive_whole)
{
    struct error error;
    char *large = memory_printf("%0100000d", 1);
    json_t *value =
        json_pack("{s:[i,f,b,b,n,s#,{}], s:s}", "a", -1, 0.5, true, false, "x\0y", 3, large, large);
    json_t *copy = worker_run(&(struct job){echo, value}, &error);
    ck_assert(json_equal(value, copy));
    json_decref(value);
    json_decref(copy);
    free(large);
}

START_TEST(nothing_runs_without_confinement)
{
    scmp_filter_ctx outer = seccomp_init(SCMP_ACT_ALLOW);
    ck_assert(seccomp_api_get() > 0);
    ck_assert(seccomp_rule_add(outer, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(seccomp), 0) == 0);
    ck_assert(seccomp_load(outer) == 0);
    seccomp_release(outer);
    struct error error;
    ck_assert_ptr_null(worker_run(&(struct job){echo, json_true()}, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "cannot confine"));
}

Suite *confine_suite(void)
{
    return SUITE_OF("confine", worker_cannot_exec_connect_or_write, a_failed_worker_gives_no_result,
                    results_arrive_whole, nothing_runs_without_confinement);
}
