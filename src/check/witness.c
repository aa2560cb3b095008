#include "check/witness.h"

#include "check/tester.h"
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

static void trace_both(Witness *witness, Version *const *versions)
{
    g_autoptr(GHashTable) familiar = g_hash_table_new(NULL, NULL);
    Inputs inputs[] = {witness->inputs, witness->inputs};
    WorkGroup *groups[2];
    Trace traces[2];
    inputs[1].interface = witness->second_interface;
    for (unsigned side = 0; side < 2; side++) {
        trace_init(&traces[side], witness->difference.wave, witness->difference.lane);
        traces[side].familiar = familiar;
        traces[side].learns = side == 0;
        groups[side] = work_group_new(versions[side]->program);
        groups[side]->strict = side == 0;
        work_group_observe(groups[side], &traces[side].observer);
        tester_run(groups[side], &inputs[side], side ? witness->work + 1 : UINT64_MAX);
    }
    Comparison comparison = {0};
    if (outcomes_differ(&comparison, groups[0], groups[1])) {
        witness->difference = comparison.difference;
        choose_parting(witness);
    }
    for (unsigned side = 0; side < 2; side++) {
        witness->writers[side] = moment_of(g_steal_pointer(&witness->difference.sides[side].write));
        work_group_free(groups[side]);
        arena_free(&traces[side].arena);
    }
}

void witness_explain(Witness *witness, Version *const *versions)
{
    /* For memory that all lanes see, only a trace can tell whose store it was. */
    Difference guess = witness->difference;
    trace_both(witness, versions);
    if (witness->difference.lane != guess.lane || witness->difference.wave != guess.wave)
        trace_both(witness, versions);
}
