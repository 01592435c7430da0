/* One status line on standard error, if that is a terminal. For the main thread. */
#pragma once

/* Replaces the line, ten times a second at most, and not in the first moments of a task. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Ends the task and removes the line. Call it before printing anything else. */
void progress_clear(void);
