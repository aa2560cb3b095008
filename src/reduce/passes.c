#include "reduce/passes.h"

bool passes_run(Function *fn, const PassSet *set, const char *names, GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++) {
        const Pass *pass = pass_find(set, *name, error);
        if (!pass)
            return false;
        g_autoptr(PassRun) run = pass_start(fn, pass, set);
        GError *fault = NULL;
        while (pass_step(run, &fault))
            continue;
        if (fault)
            return g_propagate_error(error, fault), false;
    }
    return true;
}
