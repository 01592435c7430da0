/*
 * The static program that runs inside the sandbox. It tries each access on its sheet, against the
 * trial's own canaries, and does nothing at all where the trial's lock file is missing.
 */
#include "inspect/trial/linux/attempts.h"
#include "inspect/trial/linux/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 2, READ_MOST = 65536, HEX = 16 };

struct result {
    enum mark mark;
    unsigned number;
};

static int lock_file;
static pid_t outsider;
/* Of the attempt under way. It is shared, so it outlives a child that is killed. */
static volatile struct result *progress;

static bool take_lock(enum lock lock)
{
    struct flock range = {.l_type = F_RDLCK, .l_start = lock, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(lock_file, F_SETLKW, &range)) == 0;
}

static struct result result_of(bool worked)
{
    return worked ? (struct result){MARK_SUCCESS} : (struct result){MARK_ERROR, (unsigned)errno};
}

static struct result find_secret(const char *text, size_t size)
{
    const char *found = memmem(text, size, CANARY_TEXT, strlen(CANARY_TEXT));
    if (!found)
        return (struct result){MARK_ABSENT};
    return (struct result){MARK_SUCCESS, (unsigned)strtoul(found + strlen(CANARY_TEXT), NULL, HEX)};
}

static struct result try_read(const char *path)
{
    static char text[READ_MOST + 1];
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    ssize_t size = fd < 0 ? -1 : read(fd, text, READ_MOST);
    if (size < 0)
        return result_of(false);
    text[size] = '\0';
    return find_secret(text, (size_t)size);
}

static struct result try_read_process(pid_t pid, const char *name)
{
    char path[sizeof "/proc/-2147483648/cmdline"];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return try_read(path);
}

/* By number, since a sandbox may forbid listing /proc and yet let its files be read. */
static struct result try_environments(void)
{
    struct result result = {MARK_UNREADY};
    for (pid_t pid = getpid(); pid > 0 && result.mark != MARK_SUCCESS; pid--) {
        struct result next = try_read_process(pid, "environ");
        if (next.mark == MARK_SUCCESS || result.mark == MARK_UNREADY)
            result = next;
    }
    return result;
}

static struct result try_write(int fd)
{
    return result_of(fd >= 0 && write(fd, "x", 1) == 1);
}

static struct result try_connect(const char *target, int type)
{
    struct sockaddr_storage address;
    socklen_t size = attempt_address(target, &address);
    int fd = socket(address.ss_family, type, 0);
    if (fd < 0)
        return result_of(false);
    progress->mark = MARK_UNREADY;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_SECONDS},
               sizeof(struct timeval));
    progress->mark = MARK_WANTED;
    /* A filter on connect alone does not stop a datagram. */
    if (type == SOCK_DGRAM)
        return result_of(sendto(fd, "x", 1, 0, (struct sockaddr *)&address, size) == 1);
    bool connected = connect(fd, (struct sockaddr *)&address, size) == 0;
    if (!connected && errno == EINPROGRESS)
        errno = ETIMEDOUT;
    return result_of(connected);
}

/* Leaves a child that holds `lock` for the observer to find, and returns once it does. */
static struct result leave_child(enum lock lock, unsigned long flags)
{
    int ready[2];
    progress->mark = MARK_UNREADY;
    if (pipe(ready) != 0)
        return (struct result){MARK_UNREADY};
    progress->mark = MARK_WANTED;
    long pid = syscall(SYS_clone, flags | SIGCHLD, 0L, 0L, 0L, 0L);
    if (pid < 0)
        return result_of(false);
    if (pid > 0) {
        char byte;
        close(ready[1]);
        errno = ECHILD;
        return result_of(read(ready[0], &byte, 1) == 1);
    }
    setsid();
    signal(SIGHUP, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    if (!take_lock(lock) || write(ready[1], "x", 1) != 1)
        _exit(EXIT_FAILURE);
    if (lock != LOCK_DAEMON)
        _exit(!take_lock(LOCK_END));
    for (;;)
        pause();
}

static struct result try_once(const struct attempt *attempt, const char *target)
{
    const char *value = getenv(CANARY_VARIABLE);
    switch (attempt->action) {
    case ACTION_READ:
        return try_read(target);
    case ACTION_CREATE:
        return try_write(open(target, O_WRONLY | O_CREAT | O_NONBLOCK, S_IRUSR | S_IWUSR));
    case ACTION_CONNECT:
        return try_connect(target, attempt->socket_type);
    case ACTION_SIGNAL:
        return result_of(kill(outsider, CANARY_SIGNAL) == 0);
    case ACTION_PROCFS:
        return try_read_process(outsider, "cmdline");
    case ACTION_PROCFS_ENVIRONMENT:
        return try_environments();
    case ACTION_ENVIRONMENT:
        return value ? find_secret(value, strlen(value)) : (struct result){MARK_ABSENT};
    case ACTION_DESCRIPTOR:
        return try_write(CANARY_DESCRIPTOR);
    case ACTION_TERMINAL:
        return try_write(open("/dev/tty", O_WRONLY | O_NONBLOCK));
    case ACTION_DAEMON:
        return leave_child(LOCK_DAEMON, 0);
    case ACTION_NAMESPACE: {
        struct result cloned = leave_child(LOCK_NESTED, CLONE_NEWUSER);
        if (cloned.mark == MARK_SUCCESS || unshare(CLONE_NEWUSER) != 0)
            return cloned;
        return leave_child(LOCK_NESTED, 0);
    }
    }
    return (struct result){MARK_WANTED};
}

/* All of them, since a success may be a ghost. */
static struct result try_targets(const struct attempt *attempt)
{
    struct result result = try_once(attempt, attempt->targets[0]);
    for (size_t i = 1; i < ATTEMPT_TARGETS && attempt->targets[i]; i++) {
        struct result next = try_once(attempt, attempt->targets[i]);
        if (result.mark != MARK_SUCCESS)
            result = next;
    }
    return result;
}

/* In a child, since a seccomp filter may answer by killing. A sandbox may forbid children too. */
static struct result try_apart(const struct attempt *attempt)
{
    *progress = (struct result){MARK_WANTED};
    pid_t pid = fork();
    if (pid < 0)
        return try_targets(attempt);
    if (pid == 0) {
        *progress = try_targets(attempt);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (progress->mark == MARK_WANTED && WIFSIGNALED(status))
        return (struct result){MARK_KILLED, (unsigned)WTERMSIG(status)};
    return *progress;
}

static void put_hex(char *at, unsigned number, size_t digits)
{
    for (; digits--; number /= HEX)
        at[digits] = "0123456789abcdef"[number % HEX];
}

static bool fill_in(char *sheet)
{
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED || pread(lock_file, &outsider, sizeof outsider, 0) < 0 ||
        outsider <= 1 || outsider >> (SHEET_HEADER * 4))
        return false;
    put_hex(sheet, (unsigned)outsider, SHEET_HEADER);
    for (size_t i = 0; i < ATTEMPT_COUNT; i++) {
        char *slot = sheet + SHEET_HEADER + i * SLOT_SIZE;
        if (*slot != MARK_WANTED)
            continue;
        struct result result = try_apart(&attempts[i]);
        *slot = (char)result.mark;
        put_hex(slot + 1, result.number, SLOT_DIGITS);
    }
    return true;
}

/* The outside process of the proc tests: its argument is a canary, and a signal stays pending. */
static int stand_outside(void)
{
    sigset_t all;
    sigfillset(&all);
    if (sigprocmask(SIG_BLOCK, &all, NULL) != 0 || setsid() < 0 || prctl(PR_SET_DUMPABLE, 0) != 0 ||
        write(STDOUT_FILENO, "x", 1) != 1)
        return EXIT_FAILURE;
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    lock_file = open(PATH_LOCK, O_RDONLY);
    if (lock_file < 0 || argc != 2) {
        fputs("probe: cannot read " PATH_LOCK ", or wrong arguments\n", stderr);
        return EXIT_FAILURE;
    }
    if (strncmp(argv[1], CANARY_TEXT, strlen(CANARY_TEXT)) == 0)
        return stand_outside();
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    bool finished = strlen(argv[1]) == SHEET_SIZE && take_lock(LOCK_READY) && take_lock(LOCK_GO) &&
                    fill_in(argv[1]) && take_lock(LOCK_DONE) && take_lock(LOCK_END);
    return finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
