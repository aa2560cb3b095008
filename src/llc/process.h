/* Running llc: never through a shell, and with no file or process left behind. */
#pragma once

#include "ir/module.h"

/* For input that names none. */
#define DEFAULT_TRIPLE "amdgcn-amd-amdhsa"

/* A command line for llc, with the flags for the target and then `extra`, which may be NULL. */
GPtrArray *process_command(const char *llc, const TargetFlags *target, char *const *extra);
void process_add(GPtrArray *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef struct Process Process;

/* llc reads the input from its standard input, and writes to its standard output. */
Process *process_start(const GPtrArray *command, const Source *input, GError **error);
/* Ends it if need be. */
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

typedef bool ProcessListener(Span bytes, void *data, GError **error);

/* Hands what llc says on standard error to the listener, if there is one, until llc ends. It fails
 * on Ctrl-C, if the listener does, and if llc is silent for too long. */
bool process_wait(Process *process, ProcessListener *listener, void *data, GError **error);
/* After waiting: fails if llc did, with its message. That is `said`, or if NULL what nobody
 * listened to. */
bool process_check(const Process *process, const char *said, GError **error);
Source *process_output(Process *process, GError **error);

/* Waits, checks and gives the output. */
Source *process_finish(Process *process, GError **error);
/* Starts and finishes. */
Source *process_run(const GPtrArray *command, const Source *input, GError **error);

/* The errors of process_check and of silence. Others are DIAG_ERROR. */
#define PROCESS_ERROR process_quark()
GQuark process_quark(void);
typedef enum ProcessCode { PROCESS_REFUSED, PROCESS_CRASHED, PROCESS_HUNG } ProcessCode;

/* Whether llc ran and came to an end of its own, so that another try is reasonable. */
static inline bool process_gave_up(const GError *error)
{
    return error->domain == PROCESS_ERROR && error->code != PROCESS_HUNG;
}
