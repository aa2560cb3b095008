/* How long work learns of Ctrl-C, and says how far it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Safe in a signal handler. */
void interrupt_request(void);
void interrupt_clear(void);
bool interrupt_requested(void);

/* For a signal that says to stop. Work that does not poll, such as a long call that Lua makes into
 * C, gets a few seconds. Then `last_act`, which may be NULL, runs and that signal kills. */
void interrupt_enforce(int signal_number, void (*last_act)(void));
/* For when the work has stopped by itself. */
void interrupt_relent(void);

/* For work that cannot afford to poll. The listener runs inside the signal handler; NULL ends it.
 */
typedef void InterruptListener(void *data);
void interrupt_listen(InterruptListener *listener, void *data);

/* Call this in long loops; it is cheap. After Ctrl-C it sets the error and returns false. */
bool interrupt_check(GError **error);

/* Tells the interface what is going on; total is 0 when unknown. The listener hears of it a few
 * times a second at most, and never for work that ends quickly. */
void progress_report(const char *activity, size_t done, size_t total);

typedef void ProgressListener(const char *activity, size_t done, size_t total, void *data);
void progress_listen(ProgressListener *listener, void *data);
