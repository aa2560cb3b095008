/* Spreads jobs over the cores. Each runs in a forked child, on the program as it stood at the call,
 * so no job sees what another did and the results do not depend on the number of cores. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Its result is text, which the worker frees; or NULL. */
typedef char *WorkerJob(unsigned index, void *data);

/* Starts the jobs in order, and returns their results. A result is NULL also where a worker could
 * not be started or died. It returns NULL on Ctrl-C. */
GPtrArray *workers_run(unsigned count, WorkerJob *job, void *data, const char *activity,
                       GError **error);

/* For a child, just after the fork: it must not touch the terminal, save the user's work a second
 * time when it dies, or outlive its parent. */
void workers_detach(void);
