/* The `wave` command: starting a run, and moving through it. */
#include "command/wave/wave.h"
#include "base/interrupt.h"
#include "command/groups.h"
#include "command/wave/run.h"
#include "session/place.h"

/* A trace grows with the run, so one that may never end pauses now and then. */
enum { WORK_BETWEEN_PAUSES = 5 * 1000 * 1000, MOST_STEPS = 1000 * 1000 * 1000 };

/* "256" or "16,16". */
static bool read_group_size(const char *text, Inputs *inputs, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 3);
    unsigned work_items = 1;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t size = 1;
        if (!call_number(i < g_strv_length(words) ? words[i] : NULL, LARGEST_WORK_GROUP, &size,
                         error))
            return false;
        work_items *= inputs->group_size[i] = size;
    }
    inputs->all_waves = true;
    inputs->first_work_item = 0;
    inputs->exec = low_bits(MIN(work_items, inputs->interface->wave_size));
    return work_items - 1 < LARGEST_WORK_GROUP ||
           diag_fail(error, "a work-group has from 1 to %d work-items", LARGEST_WORK_GROUP);
}

static json_t *run_start(Call *call, G_GNUC_UNUSED WaveRun *old, GError **error)
{
    g_autoptr(Version) version = version_new(call->fn, history_current(call->fn), NULL);
    uint64_t seed = 0, wave = 0;
    Inputs inputs;
    if (!call_number(call_option(call, "seed"), UINT32_MAX, &seed, error))
        return NULL;
    inputs_init(&inputs, version->interface, seed);
    inputs.lockstep = true;
    inputs.all_waves = call_option(call, "wave") ||
                       (version->interface->has_work_group && version->program->synchronizes);
    const char *group_size = call_option(call, "group");
    bool valid =
        (!group_size || read_group_size(group_size, &inputs, error)) &&
        call_number(call_option(call, "exec"), low_bits(version->program->wave_size), &inputs.exec,
                    error) &&
        call_number(call_option(call, "wave"), inputs_wave_count(&inputs) - 1, &wave, error);
    for (int i = 1; valid && i < call->count; i++)
        valid = wave_apply_setting(&inputs, version, call->words[i], error);
    if (valid)
        return wave_describe(call->session,
                             run_begin(call->session, call->fn, version, inputs, wave, NULL));
    inputs_clear(&inputs);
    return NULL;
}

typedef struct Goal {
    uint64_t time;
    GHashTable *breakpoints; /* or NULL */
    const Frame *frame;      /* to come back to, or NULL */
} Goal;

static bool is_reached(const WaveRun *run, Goal goal)
{
    const Machine *machine = run->machine;
    return (goal.breakpoints && g_hash_table_contains(goal.breakpoints, machine->next->mi)) ||
           machine->frame == goal.frame;
}

/* Ctrl-C stops the run where it is. */
static void go(WaveRun *run, Goal goal)
{
    if (goal.time < run->trace.time)
        run_restart(run);
    uint64_t pause = goal.time == UINT64_MAX ? run->group->work + WORK_BETWEEN_PAUSES : UINT64_MAX;
    while (run_is_going(run) && run->trace.time < goal.time && run->group->work < pause &&
           !interrupt_requested()) {
        run_advance(run);
        if (run_is_going(run) && is_reached(run, goal))
            return;
    }
}

static json_t *run_step(Call *call, WaveRun *run, GError **error)
{
    uint64_t count = 1, time = run->trace.time;
    if (!call_number(call->words[1], MOST_STEPS, &count, error))
        return NULL;
    go(run, (Goal){.time = strcmp(call->words[0], "back") == 0 ? time - MIN(time, count)
                                                               : time + count});
    return wave_describe(call->session, run);
}

static json_t *run_next(Call *call, WaveRun *run, G_GNUC_UNUSED GError **error)
{
    const Machine *machine = run->machine;
    bool calls = run_is_going(run) && instr_is(machine->next->mi, IS_CALL);
    go(run, (Goal){calls ? UINT64_MAX : run->trace.time + 1, run_breakpoints(call->session),
                   machine->frame});
    return wave_describe(call->session, run);
}

static json_t *run_continue(Call *call, WaveRun *run, G_GNUC_UNUSED GError **error)
{
    go(run, (Goal){UINT64_MAX, run_breakpoints(call->session), NULL});
    return wave_describe(call->session, run);
}

static json_t *run_reverse(Call *call, WaveRun *run, G_GNUC_UNUSED GError **error)
{
    uint64_t end = run->trace.time, found = 0;
    for (run_restart(run); run->trace.time < end && !interrupt_requested();) {
        found = run->trace.time;
        go(run, (Goal){end, run_breakpoints(call->session), NULL});
    }
    go(run, (Goal){.time = found});
    return wave_describe(call->session, run);
}

static json_t *run_where(Call *call, WaveRun *run, G_GNUC_UNUSED GError **error)
{
    return wave_describe(call->session, run);
}

static json_t *run_pick(Call *call, WaveRun *run, GError **error)
{
    uint64_t wave = 0;
    if (!call_number(call->words[1], run->group->wave_count - 1, &wave, error))
        return NULL;
    run_pick_wave(run, wave);
    return wave_describe(call->session, run);
}

static json_t *run_stop(Call *call, G_GNUC_UNUSED WaveRun *run, G_GNUC_UNUSED GError **error)
{
    run_discard(call->session, call->fn);
    return result_message("The run is over.");
}

static json_t *run_break(Call *call, G_GNUC_UNUSED WaveRun *run, GError **error)
{
    GHashTable *breakpoints = run_breakpoints(call->session);
    Instr *mi = place_find(call, call->words[1], error);
    if (!mi)
        return NULL;
    bool set = !g_hash_table_remove(breakpoints, mi) && g_hash_table_add(breakpoints, mi);
    json_t *result = result_message("A wave %s before line %u.",
                                    set ? "now stops" : "no longer stops", mi->line);
    json_object_set_new(result, "set", json_boolean(set));
    return result;
}

static bool leads_to(const Revision *earlier, const Revision *revision)
{
    while (revision && revision != earlier)
        revision = revision->parent;
    return revision;
}

/* The last difference found, if it is still of interest; else what a check finds now. */
static Trial *find_difference(Session *session, Function *fn, GError **error)
{
    Revision *present = history_current(fn), *flagged = check_first_failure(session, fn);
    Trial *trial = check_last_difference(session, fn);
    bool superseded = trial && flagged && flagged->number > trial->versions[1]->revision->number &&
                      !trial->versions[1]->file;
    if (trial && !superseded &&
        (trial->versions[1]->file ? trial->versions[0]->revision == present
                                  : leads_to(trial->versions[1]->revision, present) ||
                                        trial->versions[0]->revision == present))
        return g_rc_box_acquire(trial);
    trial = check_states(session, fn, flagged ? flagged->parent : history_root(fn),
                         flagged ? flagged : present, error);
    if (!trial || trial->judgement.verdict == VERDICT_DIFFERS)
        return trial;
    diag_fail(error, "there is no witness, as the check says: %s", trial_summary(trial).text);
    trial_release(trial);
    return NULL;
}

static json_t *run_witness(Call *call, G_GNUC_UNUSED WaveRun *old, GError **error)
{
    const char *word = call->words[1];
    if (word && !words_have("first second", span_of(word)))
        return diag_fail(error, "'wave witness' takes 'first' or 'second'"), NULL;
    g_autoptr(Trial) trial = find_difference(call->session, call->fn, error);
    if (!trial)
        return NULL;
    const Witness *witness = &trial->judgement.witness;
    unsigned side = word ? strcmp(word, "second") == 0 : witness->parting_side;
    if (!version_go_to(call->session, trial->versions[side], error))
        return NULL;
    Inputs inputs;
    trial_witness_inputs(trial, side, &inputs);
    WaveRun *run = run_begin(
        call->session, call->fn, trial->versions[side], inputs,
        side == witness->parting_side ? witness->parting_wave : witness->difference.wave, trial);
    Moment moment = side == witness->parting_side ? witness->parting : witness->writers[side];
    go(run, (Goal){.time = moment.time ? moment.time : UINT64_MAX});
    json_t *result = wave_describe(call->session, run);
    json_object_set(result, "witness", run->witness);
    WaveView view;
    if (wave_view(call->session, call->fn, &view) && view.last)
        call->session->cursor = view.last;
    return result;
}

typedef struct Action {
    const char *name, *usage;
    int least, most; /* words after its name */
    bool needs_run;
    json_t *(*run)(Call *call, WaveRun *run, GError **error);
    void (*show)(const json_t *result, GString *out);
} Action;

static const Action actions[] = {
    {"where", "", 0, 0, true, run_where, wave_show_run},
    {"start", "[SETTING...]", 0, INT_MAX, false, run_start, wave_show_run},
    {"witness", "[first|second]", 0, 1, false, run_witness, wave_show_run},
    {"step", "[COUNT]", 0, 1, true, run_step, wave_show_run},
    {"back", "[COUNT]", 0, 1, true, run_step, wave_show_run},
    {"next", "", 0, 0, true, run_next, wave_show_run},
    {"continue", "", 0, 0, true, run_continue, wave_show_run},
    {"reverse", "", 0, 0, true, run_reverse, wave_show_run},
    {"pick", "WAVE", 1, 1, true, run_pick, wave_show_run},
    {"break", "[PLACE]", 0, 1, false, run_break, NULL},
    {"print", "REG", 1, 1, true, wave_print, wave_show_register},
    {"memory", "ADDRESS [COUNT]", 1, 2, true, wave_memory, wave_show_memory},
    {"who", "REG|ADDRESS [LANE]", 1, 2, true, wave_who, wave_show_writers},
    {"opcodes", "[PATTERN]", 0, 1, false, wave_opcodes, wave_show_opcodes},
    {"stop", "", 0, 0, true, run_stop, NULL},
};

static const Action *find_action(const char *name, GError **error)
{
    const char *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        if (strcmp(actions[i].name, name) == 0)
            return &actions[i];
        diag_consider(&best, name, actions[i].name);
    }
    diag_fail(error, "'wave' cannot '%s'%s", name,
              best ? diag_suggestion(best).text : "; try 'help wave'");
    return NULL;
}

static json_t *run_wave(Call *call, GError **error)
{
    const Action *action = find_action(call->count ? call->words[0] : "where", error);
    WaveRun *run = run_find(call->session, call->fn);
    int count = MAX(call->count - 1, 0);
    if (!action)
        return NULL;
    if (count < action->least || count > action->most)
        return diag_fail(error, "usage: wave %s %s", action->name, action->usage), NULL;
    if (action->needs_run && !run)
        return diag_fail(error, "no wave is running; 'wave start' starts one"), NULL;
    json_t *result = action->run(call, run, error);
    if (result)
        json_object_set_new(result, "action", json_string(action->name));
    return result;
}

static void show_wave(const json_t *result, GString *out)
{
    const Action *action = find_action(result_text(result, "action"), NULL);
    if (action && action->show)
        action->show(result, out);
    else
        g_string_append_printf(out, "%s\n", result_text(result, "text"));
}

const Command wave_commands[] = {
    {"wave",
     "[--seed=N] [--exec=MASK] [--group=SIZE] [--wave=N] [--as=TYPE] [--lane=N] "
     "[start|witness|step|back|next|continue|reverse|pick|break|print|memory|who|where|opcodes|"
     "stop] "
     "[WORD...]",
     "Run the function on a simulated wave, and look at its lanes",
     "'wave start [SETTING...]' stops before the first instruction. A setting is arg1=7, "
     "$vgpr0=0..63 or *arg0:f32=1,2.5,0*62; --exec gives the active lanes, and --seed all other "
     "inputs. 'wave witness [first|second]' replays the last difference that a check found, up to "
     "where the versions part.\n\n"
     "'wave step [COUNT]' and 'wave back [COUNT]' move by instructions, and 'wave next' passes "
     "over a call. 'wave continue' and 'wave reverse' go to a breakpoint, which 'wave break "
     "[PLACE]' sets or clears. 'wave' alone says where the run is, and 'wave stop' ends it.\n\n"
     "A kernel with a barrier runs with all the waves of its work-group, and races between them "
     "are reported. --group=X,Y,Z sets the size of the work-group, and --wave or 'wave pick WAVE' "
     "the wave to step and look at.\n\n"
     "'wave print REG' shows a register across the lanes, and 'wave memory ADDRESS [COUNT]' "
     "memory as --lane sees it; --as is hex, i32, u32, f32 or another width of those. 'wave who "
     "REG [LANE]' names the instruction that last wrote a lane, and takes an address too.\n\n"
     "'wave opcodes [PATTERN]' sorts the function's opcodes, or all that match a pattern such as "
     "'V_*', into exact, modelled and unsupported. See mirdbg-wave(7).",
     NEEDS_FUNCTION | UNGROUPED | REPEATS, .run = run_wave, .show = show_wave},
    {0},
};
