/* LLVM's own passes, as passes of ours. */
#include "command/groups.h"
#include "llc/round_trip.h"
#include "llc/timeline.h"
#include "session/open.h"

typedef struct LlcPart {
    GHashTable *passes; /* by their full names */
} LlcPart;

static void clear_part(void *data)
{
    LlcPart *part = data;
    g_clear_pointer(&part->passes, g_hash_table_unref);
}

static const SessionPart llc_part = {.size = sizeof(LlcPart), .clear = clear_part};

/* The whole pass is one step, so it is offered one instruction, once. */
static Instr *offer_once(PassRun *run)
{
    return run->state ? NULL : function_first_instr(run->fn);
}

static bool run_whole_pass(PassRun *run, Instr *mi)
{
    if (run->state)
        return false;
    run->state = run;
    const Llc *llc = session_llc(run->pass->data, &run->error);
    g_autofree char *names = g_strdelimit(g_strdup(run->pass->name + strlen(LLC_PREFIX)), "+", ',');
    EditMark mark = edit_mark(run->fn);
    EditCounts counts;
    if (!llc || !round_trip_passes(llc, run->fn, names, &counts, &run->error))
        return false;
    if (g_str_has_suffix(names, "greedy"))
        pass_warn(run, mi,
                  "MIR cannot hold an assignment, so it is lost; run llc:greedy+virtregrewriter to "
                  "keep it");
    if (mark == edit_mark(run->fn))
        return false;
    return pass_rewrote(run, history_pending_focus(run->fn), edit_counts_summary(counts),
                        "Ran %s in %s.", names, llc->program);
}

static const Pass *find_pass(const char *name, void *session, GError **error)
{
    static const char name_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_+";
    const char *own_name = name + strlen(LLC_PREFIX);
    if (!*own_name || own_name[strspn(own_name, name_characters)]) {
        diag_fail(error, "'%s' is no name for a pass of llc's, such as llc:si-fold-operands", name);
        return NULL;
    }
    LlcPart *part = session_part(session, &llc_part);
    if (!part->passes)
        part->passes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Pass *pass = g_hash_table_lookup(part->passes, name);
    if (pass)
        return pass;
    pass = g_new(Pass, 1);
    *pass = (Pass){
        .name = g_strdup(name),
        .help = "LLVM's own pass, run by llc",
        .next = offer_once,
        .visit = run_whole_pass,
        .is_costly = true,
        .data = session,
    };
    g_hash_table_insert(part->passes, (char *)pass->name, pass);
    return pass;
}

void llc_passes_install(Session *session)
{
    g_array_append_vals(session->passes.families, &(PassFamily){LLC_PREFIX, find_pass, session}, 1);
}
