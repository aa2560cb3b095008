/* Waiting for the user: signals become events, and background checks go on meanwhile. */
#pragma once

#include "session/session.h"

typedef enum Wake {
    WAKE_INPUT,
    WAKE_TIMEOUT,
    WAKE_VERDICT,   /* a background check has finished */
    WAKE_INTERRUPT, /* Ctrl-C */
    WAKE_RESIZE,
    WAKE_RESUME, /* after Ctrl-Z */
    WAKE_END,    /* the terminal or reader is gone, or a signal said to stop; given from then on */
} Wake;

enum { WAIT_FOREVER = -1 };

/* Catches signals until wait_end. `restore` puts the terminal right if mirdbg crashes or exits. */
void wait_begin(void (*restore)(void));
/* If the wait has ended for good, this saves the user's work. */
void wait_end(Session *session);

/* With no session, as in the middle of a command, nothing is checked meanwhile. */
Wake wait_for_input(Session *session, int fd, int milliseconds);
/* Forgets any Ctrl-C that came while a command ran. */
void wait_forget_interrupt(void);
/* For whoever finds the terminal gone before the signal comes. */
void wait_hang_up(void);
bool wait_has_ended(void);

/* What to show while the user waits for a command. */
Label wait_progress(const char *activity, size_t done, size_t total);
/* Call this on a verdict. It returns the earliest failed step that led to the present state, if
 * there is one, and warns of it the first time; `advice` is what to type to see it. */
const Revision *wait_announce_failure(Session *session, const char *advice);
