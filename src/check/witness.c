#include "check/search/search.h"
#include "wave/trace.h"

static Moment moment_of(const Write *write)
{
    return write ? (Moment){write->program, write->step->mi, write->time} : (Moment){0};
}

static void choose_parting(Witness *witness)
{
    const Side *sides = witness->difference.sides;
    const Write *write = sides[1].write;
    witness->parting_side = write || sides[1].step || !sides[0].write;
    witness->parting_lane = write && write->origin ? write->origin->lane : witness->difference.lane;
    if (write)
        witness->parting = moment_of(write->origin ? write->origin : write);
    else if (sides[1].step)
        witness->parting = (Moment){sides[1].program, sides[1].step->mi, 0};
    else
        witness->parting = moment_of(sides[0].write);
}

/* Returns the lane of the difference, which for shared memory only a trace can tell. */
static unsigned trace_both(Witness *witness, const Program *const *versions, unsigned lane)
{
    g_autoptr(GHashTable) familiar = g_hash_table_new(NULL, NULL);
    Machine *machines[2];
    Trace traces[2];
    for (unsigned side = 0; side < 2; side++) {
        traces[side] = (Trace){.lane = lane, .familiar = familiar, .learns = side == 0};
        machines[side] = machine_new(versions[side]);
        machines[side]->trace = &traces[side];
        machine_start(machines[side], &witness->inputs);
        machine_run(machines[side], side ? witness->work : UINT64_MAX);
    }
    Comparison comparison = {0};
    if (outcome_differs(&comparison, machines[0], machines[1])) {
        witness->difference = comparison.difference;
        choose_parting(witness);
    }
    for (unsigned side = 0; side < 2; side++) {
        witness->writers[side] = moment_of(g_steal_pointer(&witness->difference.sides[side].write));
        machine_free(machines[side]);
        arena_free(&traces[side].arena);
    }
    return witness->difference.lane;
}

void witness_explain(Witness *witness, const Program *const *versions)
{
    unsigned guess = witness->difference.lane, lane = trace_both(witness, versions, guess);
    if (lane != guess)
        trace_both(witness, versions, lane);
}
