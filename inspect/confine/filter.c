#include "inspect/confine/filter.h"

#include "formats/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef ASSAY_SANITIZED
enum { SANITIZED = true };
#else
enum { SANITIZED = false };
#endif

/* Reading what is already open, memory, threads and time. Anything else fails with EPERM. */
static const int harmless[] = {
    SCMP_SYS(read),
    SCMP_SYS(pread64),
    SCMP_SYS(lseek),
    SCMP_SYS(fstat),
    SCMP_SYS(newfstatat),
    SCMP_SYS(close),
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(madvise),
    SCMP_SYS(futex),
    SCMP_SYS(set_robust_list),
    SCMP_SYS(rseq),
    SCMP_SYS(sched_yield),
    SCMP_SYS(sched_getaffinity),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(getrandom),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
    SCMP_SYS(sysinfo), /* glibc's qsort asks, and does not look whether it got an answer */
};

static const int directory_reading[] = {SCMP_SYS(getdents64), SCMP_SYS(readlinkat)};

static const int sanitizing[] = {SCMP_SYS(sigaltstack), SCMP_SYS(readlink), SCMP_SYS(nanosleep),
                                 SCMP_SYS(rt_sigaction), SCMP_SYS(prlimit64)};

static int allow_each(scmp_filter_ctx filter, const int *calls, size_t count)
{
    int failure = 0;
    for (size_t i = 0; i < count && !failure; i++)
        failure = seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0);
    return failure;
}

static struct scmp_arg_cmp without(unsigned argument, uint64_t bits)
{
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, bits, 0);
}

static struct scmp_arg_cmp equal(unsigned argument, int value)
{
    return SCMP_CMP(argument, SCMP_CMP_EQ, (scmp_datum_t)value, 0);
}

static int allow_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1, condition);
}

static bool add_rules(scmp_filter_ctx filter, const struct confinement *confinement)
{
    int failure = allow_each(filter, harmless, COUNT_OF(harmless));
    failure |= allow_if(filter, SCMP_SYS(write), equal(0, confinement->result_fd));
    /* A shared mapping could write to a file, and an executable one would run new code. */
    failure |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 2, without(2, PROT_EXEC),
                                without(3, MAP_SHARED));
    failure |= allow_if(filter, SCMP_SYS(mprotect), without(2, PROT_EXEC));
    /* Threads but no processes. A filter cannot see clone3's flags; glibc then uses clone. */
    failure |= allow_if(filter, SCMP_SYS(clone),
                        SCMP_CMP(0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD));
    failure |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    /* For abort(). */
    failure |= allow_if(filter, SCMP_SYS(tgkill), equal(0, getpid()));

    if (confinement->may_read_files || SANITIZED) {
        uint64_t writing = O_ACCMODE | O_CREAT | O_TRUNC | (O_TMPFILE & ~O_DIRECTORY);
        failure |= allow_each(filter, directory_reading, COUNT_OF(directory_reading));
        failure |= allow_if(filter, SCMP_SYS(openat), without(2, writing));
        failure |= allow_if(filter, SCMP_SYS(fcntl), equal(1, F_GETFL));
        failure |= allow_if(filter, SCMP_SYS(fcntl), equal(1, F_SETFD));
    }
    if (SANITIZED) {
        failure |= allow_each(filter, sanitizing, COUNT_OF(sanitizing));
        failure |= allow_if(filter, SCMP_SYS(write), equal(0, STDERR_FILENO));
    }
    return !failure;
}

bool filter_enter(const struct confinement *confinement, struct error *error)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter || seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1) != 0 ||
        !add_rules(filter, confinement)) {
        seccomp_release(filter);
        return error_set(error, "libseccomp could not build the filter");
    }
    int failure = seccomp_load(filter);
    seccomp_release(filter);
    if (failure)
        return error_set(error, "the kernel refused the seccomp filter: %s", strerror(-failure));
    /*
     * An emulator may accept a filter and enforce nothing. This call is always allowed without one.
     */
    if (prctl(PR_GET_DUMPABLE) >= 0)
        return error_set(error, "the kernel accepted the seccomp filter but does not enforce it");
    return true;
}
