#include "session/measure.h"

#include "analysis/resources/resources.h"
#include "analysis/verify/verify.h"

static bool measure_size(CodeSize *size, Function *fn, GError **error)
{
    g_autoptr(GArray) faults = verify_unless_interrupted(fn, error);
    if (!faults)
        return false;
    Peak peak = pressure_peak(fn, COUNT_ALL);
    *size = (CodeSize){0, peak.pressure, resources_waves_at_peak(fn, &peak), faults->len};
    FOR_ALL_INSTRS (mi, fn)
        size->instrs += !instr_is_debug(mi);
    return true;
}

/* A rule fires in few functions, so the state before it is measured only once it has. */
bool measure_pass(Measurement *measurement, Function *fn, const Pass *pass, const PassSet *set,
                  bool checks, GError **error)
{
    *measurement = (Measurement){0};
    Revision *before = history_current(fn);
    g_autoptr(PassRun) run = pass_start(fn, pass, set);
    GError *failure = NULL;
    while (pass_step(run, &failure))
        measurement->firings++;
    if (failure)
        return g_propagate_error(error, failure), false;
    if (!measurement->firings)
        return true;
    Revision *after = history_current(fn);
    history_visit(fn, before);
    bool measured = measure_size(&measurement->before, fn, error);
    history_visit(fn, after);
    if (!measured || !measure_size(&measurement->after, fn, error))
        return false;
    return !checks || (measurement->trial = trial_of_states(fn, before, after, error));
}

void measurement_clear(Measurement *measurement)
{
    g_clear_pointer(&measurement->trial, trial_release);
}
