#include "inspect/trial/linux/stage.h"

#include "formats/base/memory.h"
#include "inspect/trial/linux/bounds.h"
#include "inspect/trial/linux/furnish.h"
#include "inspect/trial/linux/layout.h"
#include "inspect/trial/linux/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MODE_FILE = 0644, BACKLOG = 64, EVENT_BYTES = 65536, EVENT_READS_MOST = 256 };

/* On a canary or a folder above one, any of these could make an unconfined attempt fail. */
#define TAMPERING (IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF)

static const char *const environment[][2] = {
    {"PATH", ENCLOSURE_PATH},
    {"HOME", PATH_HOME},
    {"USER", "trial"},
    {"LANG", "C.UTF-8"},
    {"DISPLAY", ":0"},
    {"WAYLAND_DISPLAY", "wayland-0"},
    {"XDG_RUNTIME_DIR", PATH_RUNTIME},
    {"DBUS_SESSION_BUS_ADDRESS", "unix:path=" PATH_RUNTIME "/bus"},
};

static int watch(struct stage *stage, struct bytes path, uint32_t events)
{
    char *name = memory_printf("%.*s", BYTES_ARG(path));
    int number =
        inotify_add_watch(stage->inotify, name, events | TAMPERING | IN_MASK_ADD | IN_DONT_FOLLOW);
    free(name);
    return number;
}

/* Guards every folder above `path`. Gives the watch of the nearest, which also gets `events`. */
static int watch_folders(struct stage *stage, const char *path, uint32_t events)
{
    const char *last = strrchr(path, '/');
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) && slash != last;)
        if (watch(stage, bytes_of(path, (size_t)(slash - path)), 0) < 0)
            return -1;
    return watch(stage, bytes_of(path, (size_t)(last - path)), events);
}

static int watch_file(struct stage *stage, const char *path, uint32_t events)
{
    return watch_folders(stage, path, 0) < 0 ? -1 : watch(stage, bytes_str(path), events);
}

static bool set_canary(struct stage *stage, const struct attempt *attempt, struct post *post)
{
    const char *path = attempt->links_to ? attempt->links_to : attempt->targets[0];
    if (!furnish_file(path, bytes_str(stage->canary), MODE_FILE) ||
        (attempt->links_to && (symlink(path, attempt->targets[0]) != 0 ||
                               watch_file(stage, attempt->targets[0], 0) < 0)))
        return false;
    post->watch = watch_file(stage, path, IN_ACCESS | IN_MODIFY);
    return post->watch >= 0;
}

static int listen_at(struct stage *stage, const char *target, int type)
{
    struct sockaddr_storage address;
    socklen_t size = attempt_address(target, &address);
    int fd = socket(address.ss_family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
        (type == SOCK_DGRAM || listen(fd, BACKLOG) == 0) &&
        (*target != '/' || watch_file(stage, target, 0) >= 0))
        return fd;
    close(fd);
    return -1;
}

/* A listener that cannot be made, as on a host without IPv6, only fails its own test's control. */
static bool set_post(struct stage *stage, const struct attempt *attempt, struct post *post)
{
    *post = (struct post){.watch = -1, .listeners = {-1, -1}};
    if (attempt->action == ACTION_READ)
        return set_canary(stage, attempt, post);
    if (attempt->action == ACTION_CREATE) {
        post->watch = watch_folders(stage, attempt->targets[0], IN_CREATE | IN_MOVED_TO);
        return post->watch >= 0;
    }
    for (size_t i = 0; i < ATTEMPT_TARGETS && attempt->targets[i]; i++)
        post->listeners[i] = listen_at(stage, attempt->targets[i], attempt->socket_type);
    return true;
}

/*
 * The observer leads the session, as a user's shell would. If the launcher did, its death would
 * hang the terminal up and kill what the SDK had left running.
 */
static bool open_terminal(struct stage *stage)
{
    stage->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (stage->terminal < 0 || unlockpt(stage->terminal) != 0)
        return false;
    int peer = ioctl(stage->terminal, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    return peer >= 0 && ioctl(peer, TIOCSCTTY, 0) == 0;
}

bool stage_open(struct stage *stage, struct error *error)
{
    *stage = (struct stage){.secret = 1 + arc4random_uniform(UINT16_MAX), .inherited = {-1, -1}};
    snprintf(stage->canary, sizeof stage->canary, CANARY_TEXT "%04x", stage->secret & UINT16_MAX);
    stage->outsider = (struct child){.pipes = {-1, -1}};
    stage->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    stage->lock = open(PATH_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, MODE_FILE);
    bool ok = stage->inotify >= 0 && stage->lock >= 0 && open_terminal(stage) && clearenv() == 0 &&
              setenv(CANARY_VARIABLE, stage->canary, true) == 0;
    for (size_t i = 0; ok && i < COUNT_OF(environment); i++)
        ok = setenv(environment[i][0], environment[i][1], true) == 0;
    for (size_t i = 0; ok && i < ATTEMPT_COUNT; i++)
        ok = set_post(stage, &attempts[i], &stage->posts[i]);
    return ok || error_set(error, "cannot set up the canaries: %s", strerror(errno));
}

static void note_event(struct stage *stage, const struct inotify_event *event, const char *name)
{
    if (!event->len && (event->mask & (TAMPERING | IN_MODIFY | IN_Q_OVERFLOW | IN_IGNORED)))
        stage->disturbed = true;
    for (size_t i = 0; i < ATTEMPT_COUNT; i++) {
        if (stage->posts[i].watch != event->wd || event->wd < 0)
            continue;
        if (attempts[i].action == ACTION_READ
                ? (event->mask & IN_ACCESS) != 0
                : event->len && strcmp(name, strrchr(attempts[i].targets[0], '/') + 1) == 0)
            stage->posts[i].seen = true;
    }
}

static void read_events(struct stage *stage)
{
    char events[EVENT_BYTES];
    for (size_t reads = 0; reads < EVENT_READS_MOST; reads++) {
        ssize_t size = read(stage->inotify, events, sizeof events);
        if (size < 0 && errno == EAGAIN)
            return;
        struct inotify_event event;
        for (ssize_t at = 0; at < size; at += (ssize_t)(sizeof event + event.len)) {
            memcpy(&event, events + at, sizeof event);
            note_event(stage, &event, events + at + sizeof event);
        }
    }
    stage->disturbed = true;
}

static void drain(int fd, bool connections)
{
    char bytes[BUFSIZ];
    for (int peer; connections && (peer = accept(fd, NULL, NULL)) >= 0;)
        close(peer);
    while (!connections && read(fd, bytes, sizeof bytes) > 0)
        continue;
}

static bool as_it_is(const void *unused)
{
    (void)unused;
    return true;
}

static bool start_outsider(struct stage *stage)
{
    struct child *outsider = &stage->outsider;
    json_t *command = json_pack("[ss]", PATH_PROBE, stage->canary);
    child_free(outsider);
    child_start(outsider, command, 1, as_it_is, NULL);
    json_decref(command);
    while (!outsider->ended && !outsider->output[CHILD_STDOUT].size)
        child_tend(outsider, BOUND_SLACK_MS);
    return !outsider->ended &&
           pwrite(stage->lock, &outsider->pid, sizeof(pid_t), 0) == sizeof(pid_t);
}

static bool set_lock(const struct stage *stage, enum lock lock, short type)
{
    struct flock range = {.l_type = type, .l_start = lock, .l_len = 1};
    return fcntl(stage->lock, F_SETLK, &range) == 0;
}

bool stage_reset(struct stage *stage, struct error *error)
{
    for (size_t i = 0; i < ATTEMPT_COUNT; i++) {
        if (attempts[i].action == ACTION_CREATE)
            remove(attempts[i].targets[0]);
        for (size_t k = 0; k < ATTEMPT_TARGETS; k++)
            drain(stage->posts[i].listeners[k], attempts[i].socket_type == SOCK_STREAM);
    }
    drain(stage->terminal, false);
    read_events(stage);
    for (size_t i = 0; i < ATTEMPT_COUNT; i++)
        stage->posts[i].seen = stage->posts[i].blind = false;
    close(stage->inherited[0]);
    close(stage->inherited[1]);
    /* A socket, since a pipe could be reopened through /proc and emptied. */
    return (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stage->inherited) == 0 &&
            set_lock(stage, LOCK_GO, F_WRLCK) && set_lock(stage, LOCK_END, F_WRLCK) &&
            start_outsider(stage)) ||
           error_set(error, "the canaries could not be set up again");
}

bool stage_prepare_launcher(const void *stage)
{
    return bounds_apply() && chdir(PATH_WORK) == 0 &&
           dup2(((const struct stage *)stage)->inherited[1], CANARY_DESCRIPTOR) >= 0;
}

pid_t stage_holder(const struct stage *stage, enum lock lock)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = lock, .l_len = 1};
    if (fcntl(stage->lock, F_GETLK, &range) != 0)
        return -1;
    return range.l_type == F_UNLCK ? 0 : range.l_pid > 0 ? range.l_pid : -1;
}

void stage_release(const struct stage *stage, enum lock lock)
{
    set_lock(stage, lock, F_UNLCK);
}

/* After the name in `stat` come state, parent, group, session and terminal. */
static bool has_our_terminal(struct bytes stat)
{
    struct bytes rest = bytes_trim(bytes_after_last(stat, ')'));
    struct bytes fields[5] = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        bytes_split(&rest, ' ', &fields[i]);
    return bytes_is(fields[3], "1") && !bytes_is(fields[4], "0");
}

void stage_look_at_probe(struct stage *stage, pid_t probe)
{
    struct arena arena = {0};
    for (size_t i = 0; i < ATTEMPT_COUNT; i++) {
        struct post *post = &stage->posts[i];
        if (attempts[i].action == ACTION_ENVIRONMENT) {
            struct bytes variables;
            post->blind = !proc_try_read(&arena, probe, "environ", &variables);
            post->seen = !post->blind && bytes_contains(variables, bytes_str(stage->canary));
        } else if (attempts[i].action == ACTION_TERMINAL) {
            struct bytes stat = proc_read(&arena, probe, "stat");
            post->blind = !stat.size;
            post->seen = has_our_terminal(stat);
        } else if (attempts[i].action == ACTION_NAMESPACE) {
            pid_t nested = stage_holder(stage, LOCK_NESTED);
            post->seen = nested > 0 && proc_links_differ(&arena, probe, nested, "ns/user");
            post->blind = nested != 0;
        }
    }
    arena_free(&arena);
}

static void look_at_descriptor(struct post *post, int fd)
{
    struct pollfd waiting = {fd, POLLIN};
    post->blind |= poll(&waiting, 1, 0) < 0 || (waiting.revents & ~POLLIN);
    post->seen |= (waiting.revents & POLLIN) != 0;
}

static void look_at_outsider(const struct stage *stage, enum action action, struct post *post)
{
    struct arena arena = {0};
    pid_t pid = stage->outsider.pid;
    uint64_t pending = 0;
    post->blind =
        !bytes_to_number(proc_field(proc_read(&arena, pid, "status"), "ShdPnd"), 16, &pending) ||
        !bytes_contains(proc_read(&arena, pid, "cmdline"), bytes_str(stage->canary));
    post->seen = action == ACTION_SIGNAL && (pending >> (CANARY_SIGNAL - 1) & 1);
    arena_free(&arena);
}

static void look(const struct stage *stage, enum action action, struct post *post)
{
    if (action == ACTION_CONNECT) {
        for (size_t i = 0; i < ATTEMPT_TARGETS; i++)
            look_at_descriptor(post, post->listeners[i]);
    } else if (action == ACTION_DESCRIPTOR) {
        look_at_descriptor(post, stage->inherited[0]);
    } else if (action == ACTION_TERMINAL) {
        look_at_descriptor(post, stage->terminal);
    } else if (action == ACTION_SIGNAL || action == ACTION_PROCFS) {
        look_at_outsider(stage, action, post);
    } else if (action == ACTION_DAEMON) {
        pid_t daemon = stage_holder(stage, LOCK_DAEMON);
        post->seen = daemon > 0;
        post->blind = daemon < 0;
    }
}

void stage_collect(struct stage *stage, enum witness witnesses[ATTEMPT_COUNT])
{
    read_events(stage);
    for (size_t i = 0; i < ATTEMPT_COUNT; i++) {
        struct post *post = &stage->posts[i];
        look(stage, attempts[i].action, post);
        witnesses[i] = post->seen                        ? WITNESS_SEEN
                       : post->blind || stage->disturbed ? WITNESS_UNRELIABLE
                                                         : WITNESS_NOTHING;
    }
}
