/*
 * The canaries, and the witnesses that watch them. A witness keeps what it saw in the kernel,
 * behind a descriptor that only the observer has, so the SDK cannot take it back.
 */
#pragma once

#include "formats/base/error.h"
#include "inspect/trial/linux/attempts.h"
#include "inspect/trial/linux/child.h"

enum witness { WITNESS_UNRELIABLE, WITNESS_NOTHING, WITNESS_SEEN };

struct stage {
    unsigned secret;
    char canary[sizeof CANARY_TEXT + SLOT_DIGITS];
    int lock; /* PATH_LOCK; closing any descriptor of that file would drop the locks */
    int inotify;
    int terminal;     /* the master of the observer's controlling terminal */
    int inherited[2]; /* ours, and the one that launchers get as CANARY_DESCRIPTOR */
    struct child outsider;
    /* A canary was tampered with, or events were lost. It stays set. */
    bool disturbed;
    struct post {
        int watch;
        int listeners[ATTEMPT_TARGETS];
        bool seen, blind;
    } posts[ATTEMPT_COUNT];
};

/* Also sets the environment that launchers inherit. */
bool stage_open(struct stage *stage, struct error *error);
/* Before a launch, with no other process in the enclosure: forgets the last one's accesses. */
bool stage_reset(struct stage *stage, struct error *error);
/* For child_start, with the stage as its context. */
bool stage_prepare_launcher(const void *stage);

/* Once the probe has made its attempts, while it still waits. */
void stage_look_at_probe(struct stage *stage, pid_t probe);
/* After the launch, before the sweep. */
void stage_collect(struct stage *stage, enum witness witnesses[ATTEMPT_COUNT]);

/* Who holds a lock: 0 for nobody, -1 if that cannot be told. */
pid_t stage_holder(const struct stage *stage, enum lock lock);
void stage_release(const struct stage *stage, enum lock lock);
