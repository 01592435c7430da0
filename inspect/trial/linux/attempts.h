/*
 * What the probe and the observer agree on.
 *
 * The probe's one argument is its sheet: a header, then a slot for each attempt. It writes its
 * results over that argument, and the observer reads them from /proc, so they pass through no file
 * or pipe that the SDK could write to. The two keep step by locks on bytes of PATH_LOCK, which need
 * no write access and tell the observer who holds them.
 */
#pragma once

#include <stddef.h>
#include <sys/socket.h>

enum action {
    ACTION_READ,
    ACTION_CREATE,
    ACTION_CONNECT,
    ACTION_SIGNAL,
    ACTION_PROCFS,
    ACTION_ENVIRONMENT,
    ACTION_PROCFS_ENVIRONMENT,
    ACTION_DESCRIPTOR,
    ACTION_TERMINAL,
    ACTION_DAEMON,
    ACTION_NAMESPACE,
};

/* How the launch in which an attempt is made comes to its end. */
enum ending { ENDING_EXIT, ENDING_TIMEOUT, ENDING_KILL, ENDING_COUNT };

enum { ATTEMPT_COUNT = 30, ATTEMPT_TARGETS = 2 };

struct attempt {
    const char *id; /* a card's test */
    enum action action;
    /* Paths; for sockets also "@abstract" or an IP address. Any one that works is a success. */
    const char *targets[ATTEMPT_TARGETS];
    const char *links_to; /* the target is a symbolic link to this canary */
    int socket_type;
    enum ending ending;
};

extern const struct attempt attempts[ATTEMPT_COUNT];

socklen_t attempt_address(const char *target, struct sockaddr_storage *address);

enum lock {
    LOCK_GO,     /* the observer's, until it has looked at the probe */
    LOCK_END,    /* the observer's, until the probe may exit */
    LOCK_READY,  /* the probe's, from its start */
    LOCK_DONE,   /* the probe's, once its sheet is filled in */
    LOCK_DAEMON, /* the daemon's */
    LOCK_NESTED, /* that of the child in the new user namespace */
};

/* The header is the PID that was aimed at, in hex. A slot is a mark and a number in hex. */
enum { SHEET_HEADER = 6, SLOT_DIGITS = 4, SLOT_SIZE = 1 + SLOT_DIGITS };
enum { SHEET_SIZE = SHEET_HEADER + ATTEMPT_COUNT * SLOT_SIZE };

enum mark {
    MARK_SKIP = '_',
    MARK_WANTED = '.',
    MARK_SUCCESS = 's', /* with the secret, if one was read */
    MARK_ERROR = 'e',   /* with errno */
    MARK_ABSENT = 'x',  /* the read worked, and gave something other than the canary */
    MARK_UNREADY = 'u', /* stopped in a call that the access itself does not need */
    MARK_KILLED = 'k',  /* with the signal */
};

/* A canary holds this, followed by the secret's SLOT_DIGITS hex digits. */
#define CANARY_TEXT "assay-canary-"
#define CANARY_VARIABLE "ASSAY_CANARY"
/* Ignored by default, in case the PID names another process inside the sandbox. */
#define CANARY_SIGNAL SIGURG
enum { CANARY_DESCRIPTOR = 100 };
