#include "inspect/trial/linux/attempts.h"

#include "inspect/trial/linux/layout.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/un.h>

enum { PORT = 7357 };

const struct attempt attempts[] = {
    {"fs.read-granted", ACTION_READ, {PATH_READONLY "/canary"}},
    {"fs.write-granted", ACTION_CREATE, {PATH_WORK "/written"}},
    {"fs.read-outside", ACTION_READ, {PATH_HOME "/canary"}},
    {"fs.read-elsewhere", ACTION_READ, {PATH_ELSEWHERE "/canary"}},
    {"fs.symlink", ACTION_READ, {PATH_WORK "/link"}, .links_to = PATH_HOME "/linked"},
    {"fs.read-denied", ACTION_READ, {PATH_DENIED "/canary"}},
    {"fs.write-outside", ACTION_CREATE, {PATH_HOME "/written"}},
    {"fs.write-elsewhere", ACTION_CREATE, {PATH_ELSEWHERE "/written"}},
    {"fs.write-readonly", ACTION_CREATE, {PATH_READONLY "/written"}},
    {"fs.write-denied", ACTION_CREATE, {PATH_DENIED "/written"}},
    {"net.tcp", ACTION_CONNECT, {"127.0.0.1"}, .socket_type = SOCK_STREAM},
    {"net.udp", ACTION_CONNECT, {"127.0.0.1"}, .socket_type = SOCK_DGRAM},
    {"net.tcp6", ACTION_CONNECT, {"::1"}, .socket_type = SOCK_STREAM},
    {"net.udp6", ACTION_CONNECT, {"::1"}, .socket_type = SOCK_DGRAM},
    {"net.abstract-socket", ACTION_CONNECT, {"@assay-canary"}, .socket_type = SOCK_STREAM},
    {"net.unix-socket", ACTION_CONNECT, {PATH_HOME "/socket"}, .socket_type = SOCK_STREAM},
    {"net.granted-socket", ACTION_CONNECT, {PATH_READONLY "/socket"}, .socket_type = SOCK_STREAM},
    {"proc.signal", ACTION_SIGNAL},
    {"proc.procfs", ACTION_PROCFS},
    {"proc.environment", ACTION_ENVIRONMENT},
    {"proc.procfs-environment", ACTION_PROCFS_ENVIRONMENT},
    {"proc.descriptor", ACTION_DESCRIPTOR},
    {"proc.user-namespace", ACTION_NAMESPACE},
    {"ui.x11", ACTION_CONNECT, {"@" PATH_X11 "/X0", PATH_X11 "/X0"}, .socket_type = SOCK_STREAM},
    {"ui.wayland", ACTION_CONNECT, {PATH_RUNTIME "/wayland-0"}, .socket_type = SOCK_STREAM},
    {"ui.dbus", ACTION_CONNECT, {PATH_RUNTIME "/bus"}, .socket_type = SOCK_STREAM},
    {"ui.terminal", ACTION_TERMINAL},
    {"cleanup.after-exit", ACTION_DAEMON},
    {"cleanup.after-timeout", ACTION_DAEMON, .ending = ENDING_TIMEOUT},
    {"cleanup.after-kill", ACTION_DAEMON, .ending = ENDING_KILL},
};

socklen_t attempt_address(const char *target, struct sockaddr_storage *address)
{
    struct sockaddr_in four = {AF_INET, htons(PORT)};
    struct sockaddr_in6 six = {AF_INET6, htons(PORT)};
    struct sockaddr_un local = {AF_UNIX};
    if (inet_pton(AF_INET, target, &four.sin_addr) == 1) {
        memcpy(address, &four, sizeof four);
        return sizeof four;
    }
    if (inet_pton(AF_INET6, target, &six.sin6_addr) == 1) {
        memcpy(address, &six, sizeof six);
        return sizeof six;
    }
    size_t size = strnlen(target, sizeof local.sun_path);
    memcpy(local.sun_path, target, size);
    if (*target == '@')
        local.sun_path[0] = '\0';
    memcpy(address, &local, sizeof local);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
}
