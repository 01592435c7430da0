#include "inspect/trial/linux/child.h"

#include "formats/base/memory.h"
#include "inspect/system/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127, READ_SIZE = 65536 };

static bool start_afresh(int out, int err)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    return dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
           dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
           close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0 &&
           sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static char **argv_of(const json_t *command)
{
    char **argv = memory_zeroed(json_array_size(command) + 1, sizeof *argv);
    for (size_t i = 0; i < json_array_size(command); i++)
        argv[i] = (char *)json_string_value(json_array_get(command, i));
    return argv;
}

void child_start(struct child *child, const json_t *command, size_t keep_most,
                 bool (*prepare)(const void *context), const void *context)
{
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    char **argv = argv_of(command);
    pid_t pid = pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        if (start_afresh(out[1], err[1]) && prepare(context) && argv[0])
            execvp(argv[0], argv);
        dprintf(STDERR_FILENO, "cannot start %s: %s\n", argv[0], strerror(errno));
        _exit(CANNOT_START);
    }
    *child = (struct child){.pid = pid, .keep_most = keep_most, .pipes = {out[0], err[0]}};
    if (pid < 0) {
        buffer_printf(&child->output[CHILD_STDERR], "cannot start a process: %s", strerror(errno));
        child->ended = true;
        child->status = W_EXITCODE(CANNOT_START, 0);
    }
    close(out[1]);
    close(err[1]);
    free(argv);
}

static void read_stream(struct child *child, size_t stream)
{
    struct buffer *output = &child->output[stream];
    ssize_t count = read(child->pipes[stream], buffer_reserve(output, READ_SIZE), READ_SIZE);
    if (count > 0) {
        size_t size = output->size + (size_t)count;
        output->size = size < child->keep_most ? size : child->keep_most;
    } else if (count == 0 || errno != EAGAIN) {
        close(child->pipes[stream]);
        child->pipes[stream] = -1;
    }
}

static void read_streams(struct child *child, int milliseconds)
{
    struct pollfd waiting[CHILD_STREAMS] = {{child->pipes[0], POLLIN}, {child->pipes[1], POLLIN}};
    /* With both pipes closed, nothing would end the wait when the child does. */
    bool silent = child->pipes[0] < 0 && child->pipes[1] < 0;
    if (poll(waiting, CHILD_STREAMS, silent && milliseconds ? 1 : milliseconds) <= 0)
        return;
    for (size_t stream = 0; stream < CHILD_STREAMS; stream++)
        /* The child can reopen its pipe and take the bytes first. */
        if (waiting[stream].revents && fcntl(child->pipes[stream], F_SETFL, O_NONBLOCK) == 0)
            read_stream(child, stream);
}

void child_tend(struct child *child, int milliseconds)
{
    read_streams(child, milliseconds);
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == child->pid && !child->ended) {
            child->ended = true;
            child->status = status;
            read_streams(child, 0);
            return;
        }
    }
}

bool child_wait(struct child *child, int64_t deadline)
{
    while (!child->ended && clock_milliseconds() < deadline)
        child_tend(child, 1);
    return child->ended;
}

void child_free(struct child *child)
{
    for (size_t stream = 0; stream < CHILD_STREAMS; stream++) {
        if (child->pipes[stream] >= 0)
            close(child->pipes[stream]);
        buffer_free(&child->output[stream]);
    }
}

void child_sweep(void)
{
    /* Anywhere but at the top of its own PID namespace, this would hit the user's processes. */
    if (getpid() != 1)
        abort();
    do
        kill(-1, SIGKILL);
    while (waitpid(-1, NULL, __WALL) > 0);
}
