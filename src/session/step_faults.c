#include "session/step_faults.h"

#include "analysis/verify/verify.h"
#include "session/result.h"

enum { MOST_REPORTED = 20 };

static char *key_of(const Fault *fault)
{
    return fault->instr
               ? g_strdup_printf("%u %s", fault->instr->id, fault->kind)
               : g_strdup_printf("bb%u %s", fault->block ? fault->block->id : 0, fault->kind);
}

/* Returns whether the fault is new. */
static bool remember(StepFaults *faults, const Fault *fault)
{
    return g_hash_table_add(faults->known, key_of(fault));
}

static void learn_old_faults(StepFaults *faults, Function *fn)
{
    Revision *step = history_current(fn);
    faults->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    history_visit(fn, faults->start);
    g_autoptr(GArray) old = verify_function(fn);
    for (unsigned i = 0; i < old->len; i++)
        remember(faults, &g_array_index(old, Fault, i));
    history_visit(fn, step);
}

void step_faults_check(StepFaults *faults, Function *fn)
{
    g_autoptr(GArray) found = verify_last_step(fn);
    if (found->len && !faults->known)
        learn_old_faults(faults, fn);
    for (unsigned i = 0; i < found->len && json_array_size(faults->news) < MOST_REPORTED; i++) {
        const Fault *fault = &g_array_index(found, Fault, i);
        if (!remember(faults, fault))
            continue;
        faults->news = faults->news ? faults->news : json_array();
        unsigned line = fault->instr ? fault->instr->line : fault->block ? fault->block->line : 0;
        json_array_append_new(faults->news,
                              json_pack("{si si ss so}", "state", history_current(fn)->number,
                                        "line", line, "kind", fault->kind, "message",
                                        result_string(fault->message)));
    }
}

json_t *step_faults_take(StepFaults *faults)
{
    return faults->news ? g_steal_pointer(&faults->news) : json_array();
}

void step_faults_show(const json_t *list, GString *out)
{
    size_t index;
    const json_t *fault;
    json_array_foreach (list, index, fault)
        g_string_append_printf(out, "verify: after step %ld, line %ld: %s\n",
                               result_number(fault, "state"), result_number(fault, "line"),
                               result_text(fault, "message"));
}

void step_faults_clear(StepFaults *faults)
{
    g_clear_pointer(&faults->known, g_hash_table_unref);
    json_decref(g_steal_pointer(&faults->news));
}
