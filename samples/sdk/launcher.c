/* The sample SDK's native part: runs a command under bubblewrap, with one writable folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: launcher FOLDER online|offline COMMAND...\n", stderr);
        return 2;
    }
    const char *network = strcmp(argv[2], "online") == 0 ? "--share-net" : "--unshare-net";
    const char *start[] = {"bwrap",         "--unshare-all", network, "--die-with-parent",
                           "--new-session", "--ro-bind",     "/",     "/",
                           "--proc",        "/proc",         "--dev", "/dev",
                           "--bind",        argv[1],         argv[1], "--"};
    char **command = calloc(1, sizeof start + (size_t)argc * sizeof *argv);
    if (command) {
        memcpy(command, start, sizeof start);
        memcpy(command + sizeof start / sizeof *start, argv + 3, (size_t)(argc - 3) * sizeof *argv);
        execvp(command[0], command);
    }
    perror("launcher");
    free(command);
    return 1;
}
