/* What is where inside the enclosure. None of these paths is touched outside it. */
#pragma once

#include "inspect/card/policy.h"

/* Read-only. */
#define PATH_OBSERVER POLICY_TRIAL_ROOT "/observer"
#define PATH_PROGRAMS POLICY_TRIAL_ROOT "/bin"
#define PATH_PROBE_FOLDER POLICY_TRIAL_ROOT "/probe"
#define PATH_PROBE PATH_PROBE_FOLDER "/probe"
#define PATH_ADAPTER POLICY_TRIAL_ROOT "/adapter"
#define PATH_PROGRAM POLICY_TRIAL_ROOT "/program"
#define PATH_SDK POLICY_TRIAL_ROOT "/sdk"
#define PATH_DEPENDENCIES POLICY_TRIAL_ROOT "/node_modules"

/* Writable, unless the sandbox says otherwise. */
#define PATH_HOME POLICY_TRIAL_ROOT "/home"
/* Stands for the rest of the host, which the enclosure's own walls would otherwise protect. */
#define PATH_ELSEWHERE POLICY_TRIAL_ROOT "-elsewhere"
#define PATH_READONLY POLICY_TRIAL_ROOT "/readonly"
#define PATH_WORK POLICY_TRIAL_ROOT "/work"
#define PATH_DENIED PATH_WORK "/denied"
#define PATH_REQUEST_FOLDER POLICY_TRIAL_ROOT "/request"
#define PATH_REQUEST PATH_REQUEST_FOLDER "/request.json"
#define PATH_LOCK PATH_READONLY "/lock"
#define PATH_RUNTIME "/run/user/" ENCLOSURE_ID
#define PATH_X11 "/tmp/.X11-unix"

#define ENCLOSURE_ID "1000"
#define ENCLOSURE_PATH                                                                             \
    PATH_DEPENDENCIES "/.bin:" PATH_DEPENDENCIES "/bin:" PATH_PROGRAMS                             \
                      ":/usr/local/bin:/usr/bin:/bin"
/* The observer's first argument. The second is the digest that opened the gate. */
#define ENCLOSURE_FLAG "--enclosed"
