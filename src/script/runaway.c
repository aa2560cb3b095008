#include "script/runaway.h"

#include "text/print.h"

enum {
    REWRITES_PER_INSTR = 1000,
    /* Another pass's rewrites can hide a descent, so there is a limit on the total too. */
    MEAN_REWRITES_PER_INSTR = 50,
    REMEMBERED = 64,
};

typedef struct Tally {
    GArray *generations; /* by instruction id: how many rewrites led to it */
    size_t total, limit;
    const char *recent[REMEMBERED];
} Tally;

static void free_tally(void *data)
{
    Tally *tally = data;
    g_array_unref(tally->generations);
    g_free(tally);
}

static Tally *tally_of(PassRun *run)
{
    static const char key[] = "runaway";
    Tally *tally = g_datalist_get_data(&run->attached, key);
    if (!tally) {
        tally = g_new0(Tally, 1);
        tally->generations = g_array_new(false, true, sizeof(unsigned));
        tally->limit = REWRITES_PER_INSTR + MEAN_REWRITES_PER_INSTR * run->fn->size;
        g_datalist_set_data_full(&run->attached, key, tally, free_tally);
    }
    return tally;
}

static bool report(PassRun *run, const Tally *tally, const Instr *mi)
{
    g_autoptr(GPtrArray) culprits = g_ptr_array_new();
    for (int i = 0; i < REMEMBERED; i++) {
        if (!g_ptr_array_find(culprits, tally->recent[i], NULL))
            g_ptr_array_add(culprits, (char *)tally->recent[i]);
    }
    const char *verb = culprits->len == 1 ? "never ends" : "never end";
    g_ptr_array_add(culprits, NULL);
    g_autofree char *names = g_strjoinv(" and ", (char **)culprits->pdata);
    return diag_fail(&run->error, "%s %s: stopped after %zu rewrites, at line %u: %s", names, verb,
                     tally->total, mi->line, instr_label(run->fn, mi).text);
}

bool runaway_count(PassRun *run, const char *name, const Instr *mi, unsigned first_new)
{
    Tally *tally = tally_of(run);
    g_array_set_size(tally->generations, instr_count(run->fn));
    unsigned *generations = (unsigned *)tally->generations->data;
    unsigned generation = ++generations[mi->id];
    for (unsigned id = first_new; id < instr_count(run->fn); id++)
        generations[id] = generation;
    tally->recent[tally->total++ % REMEMBERED] = name;
    return (generation < REWRITES_PER_INSTR && tally->total < tally->limit) ||
           report(run, tally, mi);
}
