/* What reduce, test and report share: the last passes, and the function as it was before them. */
#pragma once

#include "reduce/lit.h"
#include "session/command.h"

typedef struct PassFinding {
    Session *session;
    Failure failure;
    Reduction reduction;
    GPtrArray *scripts; /* the paths of the Lua files that the passes need */
    const Llc *llc;     /* NULL unless one of the passes is llc's */
} PassFinding;

/* It takes --run and --lua from the call, and looks for a failure of that kind. */
bool finding_begin(PassFinding *finding, Call *call, FailureKind kind, GError **error);
void finding_clear(PassFinding *finding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PassFinding, finding_clear)

/* Writes the file, or for "-" shows it, and gives the command's result. */
json_t *finding_write(const PassFinding *finding, const char *path, const char *text,
                      GError **error);

json_t *report_run(Call *call, GError **error);
