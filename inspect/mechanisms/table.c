#include "inspect/mechanisms/table.h"

// clang-format off
#define IMPORT(weight, text) {SIGN_IMPORT, WEIGHT_##weight, text}
#define TEXT(weight, text) {SIGN_TEXT, WEIGHT_##weight, text}
#define WORD(weight, text) {SIGN_WORD, WEIGHT_##weight, text}
#define DECLARED(weight, text) {SIGN_DECLARED, WEIGHT_##weight, text}
#define SIGNS(...) (const struct sign[]){__VA_ARGS__, {0}}

const struct mechanism mechanism_table[] = {
    {"bubblewrap", "Bubblewrap", ON_LINUX, SIGNS(
        DECLARED(DECISIVE, "bubblewrap"), DECLARED(DECISIVE, "bwrap"),
        WORD(DECISIVE, "bwrap"),
        TEXT(DECISIVE, "--unshare-pid"), TEXT(DECISIVE, "--unshare-net"),
        TEXT(DECISIVE, "--unshare-user"), TEXT(DECISIVE, "--unshare-all"),
        TEXT(DECISIVE, "--die-with-parent"), TEXT(DECISIVE, "--ro-bind"),
        WORD(SUPPORTING, "bubblewrap"))},
    {"namespaces", "namespaces", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "namespaces"), DECLARED(SUPPORTING, "unshare"),
        DECLARED(DECISIVE, "nsjail"), DECLARED(DECISIVE, "firejail"),
        IMPORT(DECISIVE, "unshare"), IMPORT(DECISIVE, "setns"), IMPORT(DECISIVE, "pivot_root"),
        TEXT(DECISIVE, "--map-root-user"), WORD(DECISIVE, "nsjail"), WORD(DECISIVE, "firejail"),
        /* Tables of constants and system calls hold these, and so does Go's runtime. */
        TEXT(SUPPORTING, "CLONE_NEWUSER"), TEXT(SUPPORTING, "CLONE_NEWNS"),
        TEXT(SUPPORTING, "CLONE_NEWPID"), TEXT(SUPPORTING, "CLONE_NEWNET"),
        TEXT(SUPPORTING, "/proc/self/uid_map"), TEXT(SUPPORTING, "/proc/self/ns/"),
        WORD(SUPPORTING, "pivot_root"))},
    {"seccomp", "seccomp", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "seccomp"), DECLARED(DECISIVE, "seccompbpf"),
        IMPORT(DECISIVE, "libseccomp"), IMPORT(DECISIVE, "seccomp_init"),
        IMPORT(DECISIVE, "seccomp_load"), IMPORT(DECISIVE, "seccomp_rule_add"),
        TEXT(DECISIVE, "prctl(PR_SET_SECCOMP"), TEXT(DECISIVE, "seccomp(SECCOMP_SET_MODE"),
        TEXT(DECISIVE, "seccompiler"), TEXT(DECISIVE, "libseccomp"),
        TEXT(SUPPORTING, "SECCOMP_SET_MODE_FILTER"), TEXT(SUPPORTING, "SCMP_ACT_"),
        WORD(SUPPORTING, "seccomp"))},
    {"landlock", "Landlock", ON_LINUX, SIGNS(
        DECLARED(DECISIVE, "landlock"),
        IMPORT(DECISIVE, "landlock_create_ruleset"), IMPORT(DECISIVE, "landlock_restrict_self"),
        TEXT(DECISIVE, "/landlock-0."), TEXT(DECISIVE, "go-landlock"),
        TEXT(DECISIVE, "Landlock ruleset"), TEXT(DECISIVE, "LANDLOCK_ACCESS_"),
        TEXT(DECISIVE, "landlock_restrict_self"), TEXT(SUPPORTING, "landlock_create_ruleset"),
        WORD(SUPPORTING, "landlock"))},
    {"lxc", "LXC", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "lxc"), DECLARED(SUPPORTING, "lxd"),
        IMPORT(DECISIVE, "liblxc"), IMPORT(DECISIVE, "lxc_container_new"),
        TEXT(DECISIVE, "lxc-start"), TEXT(DECISIVE, "lxc-create"), TEXT(DECISIVE, "lxc-attach"),
        TEXT(DECISIVE, "lxc.mount.entry"))},
    {"gvisor", "gVisor", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "gvisor"), DECLARED(DECISIVE, "runsc"),
        /* Many programs borrow only its network stack. */
        WORD(DECISIVE, "runsc"), TEXT(DECISIVE, "gvisor/pkg/sentry"), WORD(SUPPORTING, "gVisor"))},
    {"firecracker", "Firecracker", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "firecracker"),
        TEXT(DECISIVE, "firecracker.sock"), TEXT(DECISIVE, "firecracker-go-sdk"),
        TEXT(DECISIVE, "bin/firecracker"), WORD(SUPPORTING, "firecracker"),
        TEXT(BENEATH, "/dev/kvm"))},
    {"kvm", "KVM", ON_LINUX, SIGNS(
        DECLARED(SUPPORTING, "kvm"),
        IMPORT(DECISIVE, "libkrun"),
        TEXT(DECISIVE, "/dev/kvm"), TEXT(DECISIVE, "kvm-ioctls"),
        TEXT(SUPPORTING, "KVM_CREATE_VM"))},

    {"seatbelt", "Seatbelt", ON_MACOS, SIGNS(
        DECLARED(SUPPORTING, "seatbelt"), DECLARED(DECISIVE, "sandboxexec"),
        DECLARED(DECISIVE, "macossandbox"),
        IMPORT(DECISIVE, "sandbox_init"), IMPORT(DECISIVE, "sandbox_init_with_parameters"),
        IMPORT(DECISIVE, "sandbox_apply"), IMPORT(DECISIVE, "sandbox_compile_string"),
        WORD(DECISIVE, "sandbox-exec"), TEXT(DECISIVE, "(deny default"),
        TEXT(DECISIVE, "(allow file-read"), WORD(SUPPORTING, "seatbelt"))},
    {"apple-hypervisor", "Apple Hypervisor", ON_MACOS, SIGNS(
        IMPORT(DECISIVE, "hv_vm_create"), IMPORT(DECISIVE, "OBJC_CLASS_$_VZVirtualMachine"),
        TEXT(SUPPORTING, "com.apple.security.hypervisor"),
        TEXT(SUPPORTING, "com.apple.security.virtualization"))},

    {"processcontainer", "ProcessContainer", ON_WINDOWS, SIGNS(
        DECLARED(DECISIVE, "processcontainer"),
        IMPORT(DECISIVE, "processmodel"),
        TEXT(DECISIVE, "processmodel.dll"), TEXT(DECISIVE, "CreateProcessInSandbox"),
        WORD(SUPPORTING, "processcontainer"))},
    {"appcontainer", "AppContainer", ON_WINDOWS, SIGNS(
        DECLARED(DECISIVE, "appcontainer"), DECLARED(SUPPORTING, "lpac"),
        IMPORT(DECISIVE, "CreateAppContainerProfile"), IMPORT(DECISIVE, "NtCreateLowBoxToken"),
        IMPORT(SUPPORTING, "DeriveAppContainerSidFromAppContainerName"),
        TEXT(DECISIVE, "CreateAppContainerProfile"), WORD(SUPPORTING, "AppContainer"))},
    /* libuv and many command-line tools use a job object only to end their children. */
    {"job-objects", "job objects", ON_WINDOWS, SIGNS(
        DECLARED(SUPPORTING, "jobobject"), DECLARED(SUPPORTING, "jobobjects"),
        IMPORT(SUPPORTING, "CreateJobObjectW"), IMPORT(SUPPORTING, "CreateJobObjectA"),
        IMPORT(SUPPORTING, "AssignProcessToJobObject"),
        IMPORT(SUPPORTING, "SetInformationJobObject"),
        TEXT(DECISIVE, "JOB_OBJECT_UILIMIT_"))},
    {"restricted-tokens", "restricted tokens", ON_WINDOWS, SIGNS(
        DECLARED(DECISIVE, "restrictedtoken"), DECLARED(DECISIVE, "windowsrestrictedtoken"),
        IMPORT(DECISIVE, "CreateRestrictedToken"), IMPORT(DECISIVE, "NtFilterToken"),
        IMPORT(SUPPORTING, "SaferComputeTokenFromLevel"),
        TEXT(SUPPORTING, "CreateRestrictedToken"))},
    {"wfp", "WFP filters", ON_WINDOWS, SIGNS(
        IMPORT(SUPPORTING, "FwpmFilterAdd0"))},
    {"windows-sandbox", "Windows Sandbox", ON_WINDOWS, SIGNS(
        DECLARED(DECISIVE, "windowssandbox"),
        TEXT(DECISIVE, "WindowsSandbox.exe"), TEXT(DECISIVE, "Containers-DisposableClientVM"),
        TEXT(SUPPORTING, "WDAGUtilityAccount"))},
    {"isolation-session", "isolation sessions", ON_WINDOWS, SIGNS(
        DECLARED(SUPPORTING, "isolationsession"),
        TEXT(SUPPORTING, ".IsolationSession."), WORD(SUPPORTING, "isolation_session"))},
    /* Terminals and editors start wsl.exe to reach a shell, not to contain one. */
    {"wsl", "WSL", ON_WINDOWS, SIGNS(
        DECLARED(SUPPORTING, "wsl"), DECLARED(SUPPORTING, "wsl2"), DECLARED(DECISIVE, "wslc"),
        IMPORT(DECISIVE, "wslcsdk"), IMPORT(SUPPORTING, "WslLaunch"),
        IMPORT(SUPPORTING, "WslRegisterDistribution"),
        TEXT(DECISIVE, "wslcsdk.dll"), TEXT(SUPPORTING, "wsl.exe"))},
    {"hyper-v", "Hyper-V", ON_WINDOWS, SIGNS(
        DECLARED(SUPPORTING, "hyperv"), DECLARED(SUPPORTING, "whp"),
        IMPORT(DECISIVE, "WHvCreatePartition"), IMPORT(DECISIVE, "HcsCreateComputeSystem"),
        TEXT(DECISIVE, "WinHvPlatform.dll"), TEXT(SUPPORTING, "HcsCreateComputeSystem"),
        WORD(SUPPORTING, "Hyper-V"))},

    {"hyperlight", "Hyperlight", ON_LINUX | ON_WINDOWS, SIGNS(
        DECLARED(DECISIVE, "hyperlight"),
        TEXT(DECISIVE, "hyperlight-host"), TEXT(DECISIVE, "hyperlight_host"),
        WORD(SUPPORTING, "hyperlight"),
        IMPORT(BENEATH, "WHvCreatePartition"), TEXT(BENEATH, "/dev/kvm"),
        TEXT(BENEATH, "/dev/mshv"))},
    {"microvm", "micro-VM", ON_LINUX | ON_WINDOWS, SIGNS(
        DECLARED(SUPPORTING, "microvm"),
        TEXT(SUPPORTING, "cloud-hypervisor"), WORD(SUPPORTING, "microvm"))},
    {0},
};

const struct weakening_string mechanism_weakening_strings[] = {
    {"permissiveLearningMode", "permissive"},
    {"--permissive", "permissive"},
    {"--audit", "audit"},
    {"--learning-mode", "learning"},
    {"--experimental", "experimental"},
    {"--no-sandbox", "disables"},
    {"--disable-sandbox", "disables"},
    {"--dangerously-", "unsafe"},
    {"seccomp=unconfined", "disables"},
    {0},
};
// clang-format on
