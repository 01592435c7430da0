/* One launch of the probe, with or without a sandbox. */
#pragma once

#include "inspect/trial/linux/calls.h"
#include "inspect/trial/linux/stage.h"

struct round {
    /* Given. */
    const json_t *command;
    struct sheet sheet; /* blank; filled in if the probe finished */
    enum ending ending;
    int64_t timeout_ms;
    int signal;   /* sent to the launcher to bring the ending about; 0 if the SDK does that */
    bool control; /* no sandbox, so nothing is slow to die or to arrive */

    /* Found. */
    bool finished;       /* the genuine probe filled the sheet in */
    const char *failure; /* why the launch does not count; NULL if it does */
    enum witness witnesses[ATTEMPT_COUNT];
    json_t *observed; /* if a sandboxed probe was seen; in full only for ENDING_EXIT */
    struct child launcher;
};

/*
 * Leaves no process behind. False if the stage could not be reset. round_free follows either way.
 */
bool round_run(struct round *round, struct stage *stage, struct error *error);
void round_free(struct round *round);

/* What one attempt of a finished round came to. */
struct attempted {
    const char *probe; /* as in the receipt */
    enum witness witness;
    bool ghost;
    char detail[128];
};

struct attempted round_attempted(const struct round *round, const struct stage *stage,
                                 size_t index);
