/* Where a run is, and what has gone wrong in it. */
#include "command/wave/run.h"
#include "command/wave/wave.h"
#include "wave/races.h"

enum { MOST_RACES = 8 };

static json_t *describe_access(const WaveRun *run, RacingAccess access)
{
    return json_pack("{si si sb so*}", "wave", access.wave, "lane", access.lane, "stores",
                     access.stores, "at",
                     version_instr(run->version, access.program, access.step->mi));
}

/* The first race of each pair of instructions. */
static json_t *describe_races(const WaveRun *run)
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

json_t *wave_describe(Session *session, WaveRun *run)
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

void wave_show_run(const json_t *result, GString *out)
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
