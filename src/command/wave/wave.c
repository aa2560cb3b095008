/* The `wave` command: starting a run, and moving through it. */
#include "command/wave/wave.h"
#include "base/interrupt.h"
#include "command/check.h"
#include "command/groups.h"
#include "command/wave/run.h"
#include "session/place.h"
#include "wave/races.h"

#include <fnmatch.h>

/* A trace grows with the run, so one that may never end pauses now and then. */
enum { WORK_BETWEEN_PAUSES = 5 * 1000 * 1000, MOST_STEPS = 1000 * 1000 * 1000, MOST_RACES = 8 };

static json_t *describe_access(const Run *run, RacingAccess access)
{
    return json_pack("{si si sb so*}", "wave", access.wave, "lane", access.lane, "stores",
                     access.stores, "at",
                     version_instr(run->version, access.program, access.step->mi));
}

/* The first race of each pair of instructions. */
static json_t *describe_races(const Run *run)
{
    const GArray *races = races_found(run->group);
    json_t *list = races ? json_array() : NULL;
    const Race *shown[MOST_RACES];
    for (unsigned i = 0, count = 0; races && i < races->len && count < MOST_RACES; i++) {
        const Race *race = &g_array_index(races, Race, i);
        bool is_new = true;
        for (unsigned k = 0; k < count; k++)
            is_new &= shown[k]->earlier.step->mi != race->earlier.step->mi ||
                      shown[k]->later.step->mi != race->later.step->mi;
        if (!is_new)
            continue;
        shown[count++] = race;
        json_array_append_new(
            list, json_pack("{so so so}", "where",
                            result_string(version_address(run->version, race->address).text),
                            "earlier", describe_access(run, race->earlier), "later",
                            describe_access(run, race->later)));
    }
    return list;
}

static json_t *describe_run(Session *session, Run *run)
{
    static const char *const states[] = {"running", "finished", "undefined", "endless",
                                         "unsupported"};
    const Machine *machine = run->machine;
    const WorkGroup *group = run->group;
    const RunFault *fault = &group->fault;
    const Instr *next = run_is_going(run) ? machine->next->mi : NULL;
    json_t *result = json_pack(
        "{ss sI so si si si so* so* so*}", "state", states[group->state], "time",
        (json_int_t)run->trace.time, "exec",
        json_sprintf("0x%" G_GINT64_MODIFIER "x", machine->exec), "wave_size",
        machine->program->wave_size, "wave", run->wave, "waves", group->wave_count, "last",
        version_instr(run->version, run->last_program, run->last), "next",
        version_instr(run->version, machine->frame->program, next), "races", describe_races(run));
    if (fault->why)
        json_object_set_new(result, "problem",
                            json_pack("{so si so*}", "cause", result_string(fault->why), "wave",
                                      fault->wave, "at",
                                      version_instr(run->version, fault->program,
                                                    fault->step ? fault->step->mi : NULL)));
    WaveView view;
    if (!wave_view(session, session->fn, &view))
        json_object_set_new(result, "other_state", json_true());
    else if (view.next || view.last)
        session->cursor = view.next ? view.next : view.last;
    if (group->state == RUN_UNSUPPORTED || group->state == RUN_ENDLESS)
        session_raise_status(session, STATUS_UNDECIDED);
    return result;
}

static void show_race(const json_t *race, GString *out)
{
    g_string_append_printf(out, "Race for %s:\n", result_text(race, "where"));
    for (unsigned i = 0; i < 2; i++) {
        const json_t *access = json_object_get(race, i ? "later" : "earlier");
        g_string_append_printf(out, "  wave %ld %s in lane %ld\n", result_number(access, "wave"),
                               json_is_true(json_object_get(access, "stores")) ? "stores" : "loads",
                               result_number(access, "lane"));
        version_show_instr(json_object_get(access, "at"), out);
    }
}

static void show_run(const json_t *result, GString *out)
{
    const json_t *next = json_object_get(result, "next"),
                 *problem = json_object_get(result, "problem");
    long time = result_number(result, "time");
    if (json_object_get(result, "witness"))
        trial_show_witness(json_object_get(result, "witness"), out);
    if (problem)
        g_string_append_printf(out, "Note that %s%s\n", result_text(problem, "cause"),
                               json_object_get(problem, "at") ? ":" : ".");
    if (json_object_get(problem, "at"))
        version_show_instr(json_object_get(problem, "at"), out);
    size_t index;
    const json_t *race;
    json_array_foreach (json_object_get(result, "races"), index, race)
        show_race(race, out);
    if (result_number(result, "waves") > 1)
        g_string_append_printf(out, "Wave %ld of %ld: ", result_number(result, "wave"),
                               result_number(result, "waves"));
    g_string_append_printf(out, "%s after %ld instruction%s%s, with exec %s.%s\n",
                           next                                                    ? "Stopped"
                           : strcmp(result_text(result, "state"), "finished") == 0 ? "Finished"
                                                                                   : "Cannot go on",
                           time, result_plural(time),
                           json_object_get(result, "other_state") ? " of another version" : "",
                           result_text(result, "exec"), next ? " Next is:" : "");
    if (next)
        version_show_instr(next, out);
}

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

static json_t *run_start(Call *call, G_GNUC_UNUSED Run *old, GError **error)
{
    g_autoptr(Version) version = version_new(call->fn, history_current(call->fn), NULL);
    uint64_t seed = 0, wave = 0;
    Inputs inputs;
    if (!call_number(call_option(call, "seed"), UINT32_MAX, &seed, error))
        return NULL;
    inputs_init(&inputs, version->interface, seed);
    inputs.lockstep = true;
    inputs.all_waves = call_option(call, "wave") ||
                       (version->interface->is_kernel && version->program->synchronizes);
    const char *group_size = call_option(call, "group");
    bool valid =
        (!group_size || read_group_size(group_size, &inputs, error)) &&
        call_number(call_option(call, "exec"), low_bits(version->program->wave_size), &inputs.exec,
                    error) &&
        call_number(call_option(call, "wave"), inputs_wave_count(&inputs) - 1, &wave, error);
    for (int i = 1; valid && i < call->count; i++)
        valid = wave_apply_setting(&inputs, version, call->words[i], error);
    if (valid)
        return describe_run(call->session,
                            run_begin(call->session, call->fn, version, inputs, wave, NULL));
    inputs_clear(&inputs);
    return NULL;
}

typedef struct Goal {
    uint64_t time;
    GHashTable *breakpoints; /* or NULL */
    const Frame *frame;      /* to come back to, or NULL */
} Goal;

static bool is_reached(const Run *run, Goal goal)
{
    const Machine *machine = run->machine;
    return (goal.breakpoints && g_hash_table_contains(goal.breakpoints, machine->next->mi)) ||
           machine->frame == goal.frame;
}

/* Ctrl-C stops the run where it is. */
static void go(Run *run, Goal goal)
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

static json_t *run_step(Call *call, Run *run, GError **error)
{
    uint64_t count = 1, time = run->trace.time;
    if (!call_number(call->words[1], MOST_STEPS, &count, error))
        return NULL;
    go(run, (Goal){.time = strcmp(call->words[0], "back") == 0 ? time - MIN(time, count)
                                                               : time + count});
    return describe_run(call->session, run);
}

static json_t *run_next(Call *call, Run *run, G_GNUC_UNUSED GError **error)
{
    const Machine *machine = run->machine;
    bool calls = run_is_going(run) && instr_is(machine->next->mi, IS_CALL);
    go(run, (Goal){calls ? UINT64_MAX : run->trace.time + 1, run_breakpoints(call->session),
                   machine->frame});
    return describe_run(call->session, run);
}

static json_t *run_continue(Call *call, Run *run, G_GNUC_UNUSED GError **error)
{
    go(run, (Goal){UINT64_MAX, run_breakpoints(call->session), NULL});
    return describe_run(call->session, run);
}

static json_t *run_reverse(Call *call, Run *run, G_GNUC_UNUSED GError **error)
{
    uint64_t end = run->trace.time, found = 0;
    for (run_restart(run); run->trace.time < end && !interrupt_requested();) {
        found = run->trace.time;
        go(run, (Goal){end, run_breakpoints(call->session), NULL});
    }
    go(run, (Goal){.time = found});
    return describe_run(call->session, run);
}

static json_t *run_where(Call *call, Run *run, G_GNUC_UNUSED GError **error)
{
    return describe_run(call->session, run);
}

static json_t *run_pick(Call *call, Run *run, GError **error)
{
    uint64_t wave = 0;
    if (!call_number(call->words[1], run->group->wave_count - 1, &wave, error))
        return NULL;
    run_pick_wave(run, wave);
    return describe_run(call->session, run);
}

static json_t *run_stop(Call *call, G_GNUC_UNUSED Run *run, G_GNUC_UNUSED GError **error)
{
    run_discard(call->session, call->fn);
    return result_message("The run is over.");
}

static json_t *run_break(Call *call, G_GNUC_UNUSED Run *run, GError **error)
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

static json_t *run_witness(Call *call, G_GNUC_UNUSED Run *old, GError **error)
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
    Run *run = run_begin(call->session, call->fn, trial->versions[side], inputs,
                         side == witness->parting_side ? witness->parting_wave : witness->difference.wave, trial);
    Moment moment = side == witness->parting_side ? witness->parting : witness->writers[side];
    go(run, (Goal){.time = moment.time ? moment.time : UINT64_MAX});
    json_t *result = describe_run(call->session, run);
    json_object_set(result, "witness", run->witness);
    WaveView view;
    if (wave_view(call->session, call->fn, &view) && view.last)
        call->session->cursor = view.last;
    return result;
}

static const char *const support_names[] = {"unsupported", "modelled", "exact"};

static json_t *run_opcodes(Call *call, G_GNUC_UNUSED Run *run, G_GNUC_UNUSED GError **error)
{
    const char *pattern = call->words[1];
    g_autofree uint64_t *chosen = g_new0(uint64_t, BITSET_WORDS(OPCODE_LIMIT + 1));
    for (unsigned opcode = 1; pattern && opcode < opcode_known_end(); opcode++)
        if (fnmatch(pattern, opcode_name(opcode), 0) == 0)
            bitset_add(chosen, opcode);
    for (const Instr *mi = pattern ? NULL : function_first_instr(call->fn); mi;
         mi = instr_after(mi))
        bitset_add(chosen, mi->opcode);
    json_t *result = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(support_names); i++)
        json_object_set_new(result, support_names[i], json_array());
    for (unsigned opcode = 1; opcode <= OPCODE_LIMIT; opcode++)
        if (bitset_has(chosen, opcode))
            json_array_append_new(json_object_get(result, support_names[opcode_support(opcode)]),
                                  result_string(opcode_name(opcode)));
    return result;
}

static void show_opcodes(const json_t *result, GString *out)
{
    enum { WIDTH = 78 };
    for (size_t support = G_N_ELEMENTS(support_names); support-- > 0;) {
        const json_t *names = json_object_get(result, support_names[support]), *name;
        size_t index, column = WIDTH;
        g_string_append_printf(out, "%zu %s%s", json_array_size(names), support_names[support],
                               json_array_size(names) ? ":" : "");
        json_array_foreach (names, index, name) {
            column += 1 + json_string_length(name);
            g_string_append_printf(out, "%s %s", column > WIDTH ? "\n " : "",
                                   json_string_value(name));
            column = column > WIDTH ? 2 + json_string_length(name) : column;
        }
        g_string_append_c(out, '\n');
    }
}

typedef struct Action {
    const char *name, *usage;
    int least, most; /* words after its name */
    bool needs_run;
    json_t *(*run)(Call *call, Run *run, GError **error);
    void (*show)(const json_t *result, GString *out);
} Action;

static const Action actions[] = {
    {"where", "", 0, 0, true, run_where, show_run},
    {"start", "[SETTING...]", 0, INT_MAX, false, run_start, show_run},
    {"witness", "[first|second]", 0, 1, false, run_witness, show_run},
    {"step", "[COUNT]", 0, 1, true, run_step, show_run},
    {"back", "[COUNT]", 0, 1, true, run_step, show_run},
    {"next", "", 0, 0, true, run_next, show_run},
    {"continue", "", 0, 0, true, run_continue, show_run},
    {"reverse", "", 0, 0, true, run_reverse, show_run},
    {"pick", "WAVE", 1, 1, true, run_pick, show_run},
    {"break", "[PLACE]", 0, 1, false, run_break, NULL},
    {"print", "REG", 1, 1, true, wave_print, wave_show_register},
    {"memory", "ADDRESS [COUNT]", 1, 2, true, wave_memory, wave_show_memory},
    {"who", "REG|ADDRESS [LANE]", 1, 2, true, wave_who, wave_show_writers},
    {"opcodes", "[PATTERN]", 0, 1, false, run_opcodes, show_opcodes},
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
    Run *run = run_find(call->session, call->fn);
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
