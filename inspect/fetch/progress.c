#include "inspect/fetch/progress.h"

#include "formats/base/text.h"
#include "inspect/system/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { QUIET_MS = 200, INTERVAL_MS = 100, USUAL_COLUMNS = 80 };

static struct {
    bool running, terminal, visible;
    int64_t due;
} line;

static size_t columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

/* A line that wrapped could not be erased. No character is wider than its bytes are many. */
static void draw(const char *text)
{
    struct buffer inert = {0};
    text_inert(&inert, bytes_str(text), false);
    struct bytes shown = bytes_first(buffer_bytes(&inert), columns() - 1);
    while (!text_is_valid(shown))
        shown.size--;
    fprintf(stderr, "\r%.*s\x1b[K", BYTES_ARG(shown));
    buffer_free(&inert);
}

void progress_show(const char *format, ...)
{
    int64_t now = clock_milliseconds();
    if (!line.running) {
        const char *kind = getenv("TERM");
        line.running = true;
        line.terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
        line.due = now + QUIET_MS;
    }
    if (!line.terminal || now < line.due)
        return;
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    draw(text);
    line.visible = true;
    line.due = now + INTERVAL_MS;
}

void progress_clear(void)
{
    if (line.visible)
        draw("");
    line.running = line.visible = false;
}
