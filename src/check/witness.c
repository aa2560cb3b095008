#include "check/witness.h"

#include "check/parting.h"
#include "check/tester.h"

/* How many lanes a wrong value is followed through, where one loads what another stored. */
enum { MOST_HOPS = 4 };

/* Both versions, run with one lane followed. */
typedef struct TracedRuns {
    Inputs inputs[2];
    PartingTrace *parting;
    WorkGroup *groups[2];
} TracedRuns;

static void clear_runs(TracedRuns *runs)
{
    for (unsigned side = 0; side < 2; side++)
        g_clear_pointer(&runs->groups[side], work_group_free);
    g_clear_pointer(&runs->parting, parting_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TracedRuns, clear_runs)

static void trace_lane(TracedRuns *runs, const Witness *witness, const Tester *tester,
                       unsigned wave, unsigned lane)
{
    clear_runs(runs);
    runs->parting = parting_new(wave, lane, tester->suspect);
    for (unsigned side = 0; side < 2; side++) {
        runs->inputs[side] = witness->inputs;
        runs->inputs[side].interface = side ? witness->second_interface : witness->inputs.interface;
        runs->groups[side] = work_group_new(tester->versions[side]->program);
        runs->groups[side]->strict = side == 0;
        work_group_observe(runs->groups[side], parting_observer(runs->parting, side));
        tester_run(runs->groups[side], &runs->inputs[side], side ? witness->work : UINT64_MAX);
    }
}

static Moment moment_of(const Write *write)
{
    return write ? (Moment){write->program, write->step->mi, write->time} : (Moment){0};
}

static const Write *maker_of(const Write *write, unsigned lane)
{
    for (const Write *earlier; write && (earlier = trace_writer(write->copied, lane, ALL_BYTES));)
        write = earlier;
    return write;
}

static void part_at(Witness *witness, const TracedRuns *runs, const Write *write)
{
    const Write *origin = write->origin ? write->origin : write;
    const WrongValue *wrong = parting_wrong_value(runs->parting, origin);
    witness->parting = moment_of(origin);
    witness->parting_lane = write->origin ? origin->lane : witness->parting_lane;
    witness->parting_wave = origin->wave;
    witness->wrong = wrong ? *wrong : (WrongValue){0};
}

/* If the origin only loaded what another lane stored, that lane is where to look. */
static void follow_stores(Witness *witness, TracedRuns *runs, const Tester *tester,
                          const Write *write)
{
    for (unsigned hop = 0; hop < MOST_HOPS && write->origin && write->origin->copied; hop++) {
        const Write *store = write->origin->copied;
        unsigned number = parting_number_of_store(runs->parting, store);
        if (number == UINT_MAX || (store->wave == write->wave && store->lanes >> write->lane & 1))
            return;
        trace_lane(runs, witness, tester, store->wave, lanes_first(store->lanes));
        write = parting_store(runs->parting, number);
        if (!write || !write->origin)
            return;
        part_at(witness, runs, write);
    }
}

/* Returns whether the difference is in the lane that was followed. */
static bool find_difference(Witness *witness, TracedRuns *runs, const Tester *tester)
{
    unsigned wave = witness->difference.wave, lane = witness->difference.lane;
    Comparison comparison = {0};
    trace_lane(runs, witness, tester, wave, lane);
    if (tester_weigh(&comparison, runs->groups[0], runs->groups[1]) == EVIDENCE_DIFFERS)
        witness->difference = comparison.difference;
    return witness->difference.wave == wave && witness->difference.lane == lane;
}

void witness_explain(Witness *witness, const Tester *tester)
{
    g_auto(TracedRuns) runs = {0};
    /* For memory that all lanes see, only a trace can tell whose store it was. */
    if (!find_difference(witness, &runs, tester))
        find_difference(witness, &runs, tester);
    Side *sides = witness->difference.sides;
    const Write *writes[] = {g_steal_pointer(&sides[0].write), g_steal_pointer(&sides[1].write)};
    witness->writers[0] = moment_of(writes[0]);
    witness->writers[1] = moment_of(writes[1]);
    witness->maker = moment_of(maker_of(writes[0], witness->difference.lane));
    witness->parting_side = writes[1] || sides[1].step || !writes[0];
    witness->parting_wave = witness->difference.wave;
    witness->parting_lane = witness->difference.lane;
    if (writes[1]) {
        /* Selection is not likely to get a copy wrong, but allocation is. */
        bool blames_maker = !writes[1]->origin && tester->versions[0]->program->is_generic;
        part_at(witness, &runs,
                blames_maker ? maker_of(writes[1], witness->parting_lane) : writes[1]);
        follow_stores(witness, &runs, tester, writes[1]);
    } else if (sides[1].step) {
        witness->parting = (Moment){sides[1].program, sides[1].step->mi, 0};
    } else {
        witness->parting = witness->writers[0];
    }
}
