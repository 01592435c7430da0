#include "inspect/confine/worker.h"

#include "formats/base/doc.h"
#include "formats/base/limits.h"
#include "formats/base/memory.h"
#include "inspect/confine/filter.h"
#include "inspect/confine/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How a worker ends. After EXIT_REFUSED, what it sent is the message. */
enum { EXIT_DONE = 0, EXIT_REFUSED = 70, EXIT_NO_MEMORY };

struct worker {
    pid_t pid;
    int fd;
};

static bool is_kept(const struct job *job, int result_fd, int fd)
{
    bool kept = fd == result_fd;
#ifdef ASSAY_SANITIZED
    kept = kept || fd == STDERR_FILENO;
#endif
    for (size_t i = 0; i < job->descriptor_count; i++)
        kept = kept || fd == job->descriptors[i];
    return kept;
}

static void close_others(const struct job *job, int result_fd)
{
    int last = result_fd;
    for (size_t i = 0; i < job->descriptor_count; i++)
        last = job->descriptors[i] > last ? job->descriptors[i] : last;
    for (int fd = 0; fd < last; fd++)
        if (!is_kept(job, result_fd, fd))
            close(fd);
    closefrom(last + 1);
}

static bool confine(const struct job *job, int result_fd, struct error *error)
{
    /* The parent's handlers and mask must not outlast the deadline or clean up on its behalf. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (const int *number = (const int[]){SIGALRM, SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
        signal(*number, SIG_DFL);
    uint64_t seconds = limit_of(LIMIT_SECONDS);
    alarm(seconds > INT_MAX ? INT_MAX : seconds ? (unsigned)seconds : 1);

    /* Otherwise every zip entry's time stamp has glibc look for the local time zone again. */
    setenv("TZ", "UTC0", true);
    tzset();

    /* A core dump is a written file, and would hold the parent's registry credentials. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){0}) != 0)
        return error_set(error, "%s", strerror(errno));
    close_others(job, result_fd);
    return filter_enter(&(struct confinement){result_fd, job->may_read_files}, error);
}

static void out_of_memory(void)
{
    _exit(EXIT_NO_MEMORY);
}

static _Noreturn void work(const struct job *job, int result_fd)
{
    struct error error = {"no reason given"};
    json_t *result = NULL;
    memory_setup(out_of_memory);
    if (confine(job, result_fd, &error))
        result = job->run(job->context, &error);
    else
        error_prefix(&error, "cannot confine the parser, so nothing was parsed");
    wire_write(result_fd, result ? result : doc_string(bytes_str(error.message)));
    _exit(result ? EXIT_DONE : EXIT_REFUSED);
}

struct worker *worker_start(const struct job *job, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(error, "cannot start the parser: %s", strerror(errno));
        return NULL;
    }
    pid_t pid = fork();
    if (pid == 0)
        work(job, ends[1]);
    if (pid < 0)
        error_set(error, "cannot start the parser: %s", strerror(errno));
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return NULL;
    }
    struct worker *worker = memory_alloc(sizeof *worker);
    *worker = (struct worker){pid, ends[0]};
    return worker;
}

int worker_descriptor(const struct worker *worker)
{
    return worker->fd;
}

static void explain(int status, const json_t *sent, struct error *error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        limit_allows(LIMIT_SECONDS, UINT64_MAX, error);
    else if (WIFSIGNALED(status))
        error_set(error, "the parser was ended by a signal: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) == EXIT_NO_MEMORY)
        error_set(error, "the parser ran out of memory");
    else if (WEXITSTATUS(status) == EXIT_REFUSED && json_is_string(sent))
        error_set(error, "%s", json_string_value(sent));
    else
        error_set(error, "the parser ended with status %d and no result", WEXITSTATUS(status));
}

json_t *worker_finish(struct worker *worker, struct error *error)
{
    json_t *result = wire_read(worker->fd);
    close(worker->fd);
    int status = W_EXITCODE(EXIT_FAILURE, 0);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
    free(worker);
    if (result && status == W_EXITCODE(EXIT_DONE, 0))
        return result;
    explain(status, result, error);
    json_decref(result);
    return NULL;
}

json_t *worker_run(const struct job *job, struct error *error)
{
    struct worker *worker = worker_start(job, error);
    return worker ? worker_finish(worker, error) : NULL;
}
