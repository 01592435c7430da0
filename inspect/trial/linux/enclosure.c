/* The outside half: starts bubblewrap with the observer in it, and takes its evidence. */
#include "formats/base/doc.h"
#include "formats/base/memory.h"
#include "inspect/card/adapter.h"
#include "inspect/system/clock.h"
#include "inspect/system/file.h"
#include "inspect/trial/host.h"
#include "inspect/trial/linux/bounds.h"
#include "inspect/trial/linux/calls.h"
#include "inspect/trial/linux/child.h"
#include "inspect/trial/linux/layout.h"
#include "inspect/trial/linux/pack.h"
#include "inspect/trial/linux/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, TICK_MS = 100, MOST_CALLS = 16, EVIDENCE_MOST = 32 << 20 };

/* Not PATH: a wrapper found there could leave the SDK with no enclosure. */
#define SYSTEM_PATH "/usr/bin:/usr/local/bin:/bin"

/* The observer gives its two capabilities up before it runs anything; see furnish.h. */
static const char walls[] =
    "--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup-try "
    "--uid " ENCLOSURE_ID " --gid " ENCLOSURE_ID " --hostname trial --as-pid-1 --die-with-parent "
    "--cap-add CAP_SYS_ADMIN --cap-add CAP_SETPCAP --proc /proc --dev /dev --chdir / "
    "--ro-bind-try /etc/ld.so.cache /etc/ld.so.cache "
    "--ro-bind-try /etc/alternatives /etc/alternatives";

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t interrupted;

struct enclosure {
    struct arena arena;
    json_t *command;
    LIST_OF(int) descriptors; /* that it inherits; closed at the end */
    int plan;
    pid_t parent;
};

static void add_word(struct enclosure *enclosure, const char *word)
{
    json_array_append_new(enclosure->command, json_string_nocheck(word));
}

static void add_words(struct enclosure *enclosure, const char *line)
{
    struct bytes rest = bytes_str(line);
    for (struct bytes word; bytes_split(&rest, ' ', &word);)
        add_word(enclosure, arena_string(&enclosure->arena, word));
}

static int hand_over(struct enclosure *enclosure, int fd)
{
    if (fd >= 0)
        *LIST_PUSH(&enclosure->arena, &enclosure->descriptors) = fd;
    return fd;
}

static const char *find_program(struct arena *arena, const char *name, const char *search)
{
    struct bytes rest = bytes_str(search);
    for (struct bytes folder; bytes_split(&rest, ':', &folder);) {
        struct stat facts;
        const char *path = arena_printf(arena, "%.*s/%s", BYTES_ARG(folder), name);
        if (bytes_starts(folder, BYTES("/")) && access(path, X_OK) == 0 &&
            stat(path, &facts) == 0 && S_ISREG(facts.st_mode))
            return path;
    }
    return NULL;
}

/* Copied by descriptor, since `nobody` may not be able to reach the path. */
static bool add_program(struct enclosure *enclosure, const char *path, const char *inside,
                        struct error *error)
{
    int fd = hand_over(enclosure, open(path, O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    add_words(enclosure, arena_printf(&enclosure->arena, "--perms 0555 --file %d", fd));
    add_word(enclosure, inside);
    return true;
}

static bool add_needed(struct enclosure *enclosure, const char *name, struct error *error)
{
    char real[PATH_MAX];
    const char *path = find_program(&enclosure->arena, name, SYSTEM_PATH);
    if (path && realpath(path, real) && bytes_starts(bytes_str(real), BYTES("/usr/")))
        return true;
    /* A stranger's card must not be able to pick one of the user's own programs to be read. */
    if (!adapter_shipped_needs(name))
        return error_set(error,
                         "the adapter needs %s, which is not installed under /usr; or put it in "
                         "DIR/bin and add --with DIR",
                         name);
    path = path ? path : find_program(&enclosure->arena, name, getenv("PATH"));
    if (!path)
        return error_set(error, "the adapter needs %s, which is not installed", name);
    return add_program(enclosure, path, arena_printf(&enclosure->arena, PATH_PROGRAMS "/%s", name),
                       error);
}

static void add_system(struct enclosure *enclosure)
{
    for (const char *const *folder = calls_system_folders; *folder; folder++) {
        char target[PATH_MAX] = "";
        bool link = readlink(*folder, target, sizeof target - 1) > 0;
        add_word(enclosure, link ? "--symlink" : "--ro-bind-try");
        add_word(enclosure, link ? target : *folder);
        add_word(enclosure, *folder);
    }
}

static bool write_command(struct enclosure *enclosure, const json_t *card, const char *dependencies,
                          struct error *error)
{
    const char *bwrap = find_program(&enclosure->arena, "bwrap", SYSTEM_PATH);
    if (!bwrap)
        return error_set(error, "a trial needs bwrap for its enclosure: install bubblewrap");
    add_word(enclosure, bwrap);
    add_words(enclosure, walls);
    add_system(enclosure);
    size_t i;
    const json_t *name;
    json_array_foreach (doc_at(card, "adapter.needs"), i, name)
        if (!pack_has_program(dependencies, json_string_value(name)) &&
            !add_needed(enclosure, json_string_value(name), error))
            return false;
    if (!add_program(enclosure, "/proc/self/exe", PATH_OBSERVER, error))
        return false;
    add_words(enclosure, "-- " PATH_OBSERVER " " ENCLOSURE_FLAG);
    add_word(enclosure, doc_text(card, "artifact.sha256"));
    return true;
}

static bool write_plan(struct enclosure *enclosure, const json_t *card, int artifact,
                       const char *dependencies, struct error *error)
{
    int packed = dependencies ? hand_over(enclosure, pack_folder(dependencies, error)) : -1;
    if (dependencies && packed < 0)
        return false;
    artifact = hand_over(enclosure, fcntl(artifact, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    json_t *plan = doc_adopt(&enclosure->arena, json_pack("{sOsisi}", "card", card, "artifact",
                                                          artifact, "dependencies", packed));
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        json_array_append_new(doc_array(plan, "limits"),
                              doc_printf("%s=%ju", limit_name(limit), (uintmax_t)limit_of(limit)));
    enclosure->plan = hand_over(enclosure, memfd_create("plan", MFD_CLOEXEC));
    return (artifact >= 0 && json_dumpfd(plan, enclosure->plan, JSON_COMPACT) == 0 &&
            lseek(enclosure->plan, 0, SEEK_SET) == 0) ||
           error_set(error, "cannot write the plan: %s", strerror(errno));
}

static bool leave_root(void)
{
    if (geteuid() != 0 || (setgroups(0, NULL) == 0 && setresgid(NOBODY, NOBODY, NOBODY) == 0 &&
                           setresuid(NOBODY, NOBODY, NOBODY) == 0))
        return true;
    file_write_all(STDERR_FILENO, BYTES("root cannot become nobody here, so "));
    return false;
}

/* Leaves behind the user's terminal, keyring, environment and, for root, identity. */
static bool prepare(const void *context)
{
    const struct enclosure *enclosure = context;
    for (size_t i = 0; i < enclosure->descriptors.count; i++)
        if (fcntl(enclosure->descriptors.items[i], F_SETFD, 0) != 0)
            return false;
    if (setsid() < 0 || clearenv() != 0 || dup2(enclosure->plan, STDIN_FILENO) < 0 ||
        chdir("/") != 0 || !leave_root())
        return false;
    /* Where the call is missing or filtered, the SDK cannot reach the old keyring either. */
    if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) < 0 && errno != ENOSYS &&
        errno != EPERM)
        return false;
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == enclosure->parent;
}

static void note_interrupt(int number)
{
    interrupted = number;
}

/* As a subreaper, this process can wait until the enclosure's last process is really gone. */
static void supervise(struct enclosure *enclosure, struct child *bwrap, int64_t deadline)
{
    struct sigaction before[COUNT_OF(interrupts)];
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        if (sigaction(interrupts[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(interrupts[i], &(struct sigaction){.sa_handler = note_interrupt}, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    enclosure->parent = getpid();
    child_start(bwrap, enclosure->command, EVIDENCE_MOST, prepare, enclosure);
    while (!bwrap->ended && !interrupted && clock_milliseconds() < deadline)
        child_tend(bwrap, TICK_MS);
    if (!bwrap->ended) {
        kill(bwrap->pid, SIGKILL);
        kill(-bwrap->pid, SIGKILL);
    }
    /* The observer holds these pipes to its end, and is reaped only after all that it enclosed. */
    while (bwrap->pipes[CHILD_STDOUT] >= 0 || bwrap->pipes[CHILD_STDERR] >= 0)
        child_tend(bwrap, TICK_MS);
    while (TEMP_FAILURE_RETRY(wait(NULL)) > 0)
        continue;
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaction(interrupts[i], &before[i], NULL);
    if (interrupted)
        raise(interrupted);
}

static void explain_failure(const struct child *bwrap, struct error *error)
{
    struct bytes said = bytes_trim(buffer_bytes(&bwrap->output[CHILD_STDERR]));
    if (bytes_starts(said, BYTES("bwrap:")) ||
        bytes_starts(said, BYTES("cannot set up a mount namespace")))
        error_set(error,
                  "the enclosure did not start: %.*s. A trial needs unprivileged user namespaces. "
                  "As root, turn them on with `sysctl user.max_user_namespaces=15000`, on Debian "
                  "also `kernel.unprivileged_userns_clone=1`, and on Ubuntu "
                  "`kernel.apparmor_restrict_unprivileged_userns=0`. A container must allow them "
                  "too, and must not mask /proc",
                  BYTES_ARG(bytes_until(said, '\n')));
    else if (said.size)
        error_set(error, "%.*s", BYTES_ARG(said));
    else
        error_set(error, "the enclosure ended, or ran out of time, with no result");
}

static json_t *run_enclosure(struct enclosure *enclosure, const json_t *card, struct error *error)
{
    int64_t call_ms = doc_integer(card, "policy.timeout_ms") + BOUND_SLACK_MS + BOUND_GRACE_MS;
    uint64_t unpack_s = limit_of(LIMIT_SECONDS) < INT_MAX ? limit_of(LIMIT_SECONDS) : INT_MAX;
    struct child bwrap;
    supervise(enclosure, &bwrap,
              clock_milliseconds() + MOST_CALLS * call_ms + (int64_t)unpack_s * 1000);
    json_t *evidence = bwrap.ended && bwrap.status == 0
                           ? doc_parse(buffer_bytes(&bwrap.output[CHILD_STDOUT]), 0, error)
                           : NULL;
    if (!evidence)
        explain_failure(&bwrap, error);
    child_free(&bwrap);
    return evidence;
}

json_t *host_run(const json_t *card, int artifact, const char *dependencies, struct error *error)
{
    struct enclosure enclosure = {0};
    enclosure.command = doc_adopt(&enclosure.arena, json_array());
    json_t *evidence = write_command(&enclosure, card, dependencies, error) &&
                               write_plan(&enclosure, card, artifact, dependencies, error)
                           ? run_enclosure(&enclosure, card, error)
                           : NULL;
    if (evidence) {
        const char *bwrap = json_string_value(json_array_get(enclosure.command, 0));
        json_object_set_new(evidence, "enclosure",
                            json_pack("{sssoso}", "program", bwrap, "sha256",
                                      proc_digest(proc_map(&enclosure.arena, bwrap)), "limits",
                                      bounds_describe()));
        if (dependencies)
            doc_set_text(doc_at(evidence, "dependencies"), "source", dependencies);
    }
    for (size_t i = 0; i < enclosure.descriptors.count; i++)
        close(enclosure.descriptors.items[i]);
    arena_free(&enclosure.arena);
    return evidence;
}
