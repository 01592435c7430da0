/*
 * What a binary's imports let it do. No import proves no lack: code can make its own system calls.
 */
#include "formats/base/doc.h"
#include "formats/base/map.h"
#include "formats/base/memory.h"
#include "inspect/native/natives.h"

#include <pthread.h>

/*
 * Names are separated by spaces, without Mach-O's underscore or Windows' A and W. A library counts
 * where its functions are imported by number.
 */
static const struct capability {
    const char *name, *symbols, *libraries;
} capabilities[] = {
    {"process",
     "execl execle execlp execv execve execveat execvp execvpe execvP fexecve fork vfork forkpty "
     "popen system posix_spawn posix_spawnp pidfd_spawn pidfd_spawnp uv_spawn "
     "OBJC_CLASS_$_NSTask LSOpenCFURLRef CreateProcess CreateProcessAsUser CreateProcessWithLogon "
     "CreateProcessWithToken NtCreateUserProcess ShellExecute ShellExecuteEx WinExec "
     "_popen _wpopen _wsystem _execv _execve _execvp _wexecv _wexecve _wexecvp _spawnl _spawnlp "
     "_spawnv _spawnve _spawnvp _spawnvpe _wspawnv _wspawnve _wspawnvp _wspawnvpe"},
    {"network",
     "socket connect connectx bind listen accept accept4 sendto recvfrom getaddrinfo gethostbyname "
     "gethostbyname_r res_query curl_easy_perform curl_multi_perform SSL_connect uv_tcp_connect "
     "uv_tcp_bind uv_udp_send uv_getaddrinfo nw_connection_create OBJC_CLASS_$_NSURLSession "
     "CFStreamCreatePairWithSocketToHost WSASocket WSAConnect WSAConnectByName WSAAccept WSASendTo "
     "GetAddrInfo GetAddrInfoEx DnsQuery_ DnsQueryEx WinHttpOpen WinHttpConnect InternetOpen "
     "InternetOpenUrl InternetConnect URLDownloadToFile HttpCreateServerSession "
     "sock_accept sock_open sock_connect",
     "ws2_32.dll wsock32.dll"},
    {"load-code",
     "dlopen dlmopen android_dlopen_ext uv_dlopen memfd_create init_module finit_module "
     "NSCreateObjectFileImageFromMemory NSLinkModule CFBundleLoadExecutable LoadLibrary "
     "LoadLibraryEx LoadPackagedLibrary LdrLoadDll NtLoadDriver"},
    {"debug",
     "ptrace process_vm_readv process_vm_writev task_for_pid mach_vm_write vm_write "
     "thread_create_running thread_set_state DebugActiveProcess WaitForDebugEvent "
     "ReadProcessMemory WriteProcessMemory NtWriteVirtualMemory VirtualAllocEx VirtualProtectEx "
     "CreateRemoteThread CreateRemoteThreadEx NtCreateThreadEx RtlCreateUserThread "
     "SetWindowsHookEx MiniDumpWriteDump"},
    {"privilege",
     "setuid seteuid setreuid setresuid setfsuid setgid setegid setregid setresgid setgroups "
     "initgroups capset cap_set_proc chroot pam_authenticate putpwent putspent "
     "AuthorizationExecuteWithPrivileges SMJobBless AdjustTokenPrivileges RtlAdjustPrivilege "
     "CreateRestrictedToken SetTokenInformation SetThreadToken ImpersonateLoggedOnUser "
     "ImpersonateNamedPipeClient LogonUser LogonUserEx LsaLogonUser LsaAddAccountRights "
     "LsaRemoveAccountRights NetUserAdd NetUserDel NetUserSetInfo NetUserChangePassword "
     "NetLocalGroupAdd NetLocalGroupDel NetLocalGroupAddMembers NetLocalGroupDelMembers "
     "CreateService"},
};

/* Built once, for the life of the process. */
static struct arena index_arena;
static struct map index_by_symbol;

static void build_index(void)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        struct bytes rest = bytes_str(capabilities[i].symbols);
        for (struct bytes symbol; bytes_split(&rest, ' ', &symbol);)
            *map_slot(&index_arena, &index_by_symbol, symbol) = (void *)&capabilities[i];
    }
}

static const struct capability *capability_of(const struct native *native, struct bytes symbol)
{
    /* A static library for Windows spells an import as its object files do. */
    bytes_consume(&symbol, BYTES("__imp_"));
    const struct capability *found = map_get(&index_by_symbol, symbol);
    if (!found && native->format != KIND_ELF && bytes_consume(&symbol, BYTES("_")))
        found = map_get(&index_by_symbol, symbol);
    /* As in _popen$DARWIN_EXTSN. */
    if (!found && native->format == KIND_MACHO)
        found = map_get(&index_by_symbol, bytes_until(symbol, '$'));
    if (!found && (bytes_ends(symbol, BYTES("A")) || bytes_ends(symbol, BYTES("W"))))
        found = map_get(&index_by_symbol, bytes_first(symbol, symbol.size - 1));
    return found;
}

static void add_ordinals(json_t *evidence, const struct native *native, const char *libraries)
{
    struct bytes rest = bytes_str(libraries);
    for (struct bytes library; bytes_split(&rest, ' ', &library);) {
        for (size_t i = 0; i < native->ordinal_imports.count; i++) {
            struct bytes import = native->ordinal_imports.items[i];
            if (bytes_until(import, '#').size == library.size &&
                !strncasecmp((const char *)import.data, (const char *)library.data, library.size))
                json_array_append_new(evidence, doc_string(import));
        }
    }
}

json_t *natives_capabilities(const struct native *native)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_index);

    json_t *evidence[COUNT_OF(capabilities)];
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        evidence[i] = json_array();
    for (size_t i = 0; i < native->imports.count; i++) {
        const struct capability *found = capability_of(native, native->imports.items[i]);
        if (found)
            json_array_append_new(evidence[found - capabilities],
                                  doc_string(native->imports.items[i]));
    }

    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        add_ordinals(evidence[i], native, capabilities[i].libraries);
        if (json_array_size(evidence[i]))
            json_array_append_new(
                list, json_pack("{ss sO}", "name", capabilities[i].name, "evidence", evidence[i]));
        json_decref(evidence[i]);
    }
    return list;
}
