#include "check/outcome.h"

#include "wave/races.h"
#include "wave/run/steps.h"
#include "wave/trace.h"

static const Shown *shown_at(const Machine *machine, const Effect *effect, unsigned index)
{
    return &g_array_index(machine->shown, Shown, effect->first + index);
}

/* Operands are paired by position, unless one list has gained or lost some. */
static const Shown *counterpart(const Machine *second, const Effect *theirs, const Effect *ours,
                                const Shown *shown, unsigned index)
{
    if (ours->count == theirs->count || !shown->physical)
        return index < theirs->count ? shown_at(second, theirs, index) : NULL;
    for (unsigned i = 0; i < theirs->count; i++)
        if (shown_at(second, theirs, i)->physical == shown->physical)
            return shown_at(second, theirs, i);
    return NULL;
}

static Side side_of(const Effect *effect, const Shown *shown, unsigned lane)
{
    Side side = {.program = effect->program, .step = effect->step, .event = effect->what};
    if (shown) {
        side.value = lanes_get(&shown->lanes, lane);
        side.dword = shown->dword;
        side.reg = program_register(effect->program, &shown->ref, &side.dword);
        side.write = trace_writer(shown->lanes.writes, lane, ALL_BYTES);
    }
    return side;
}

static bool found(Comparison *comparison, DifferenceKind kind, unsigned lane, Side first,
                  Side second)
{
    comparison->difference = (Difference){kind, lane, .sides = {first, second}};
    return true;
}

static LaneMask differing_lanes(const Comparison *comparison, const Machine *first, Lanes ours,
                                const Lanes *theirs, LaneMask lanes)
{
    if (comparison->takes_bits)
        lanes_mark_all(&ours, 0);
    lanes &= lanes_differing(&ours, theirs);
    FOR_LANES (lane, lanes)
        if (machine_is_object_address(first, ours.value[lane]))
            lanes &= ~lane_bit(lane);
    return lanes;
}

static bool effect_differs(Comparison *comparison, const Machine *first, const Effect *ours,
                           const Machine *second, const Effect *theirs)
{
    if (strcmp(ours->what, theirs->what) != 0)
        return found(comparison, DIFFERS_IN_EVENT, lanes_first(ours->exec), side_of(ours, NULL, 0),
                     side_of(theirs, NULL, 0));
    /* Nothing need restore exec before the program ends. */
    LaneMask changed = ours->exec ^ theirs->exec;
    if (changed && ours->step->run != run_end && theirs->step->run != run_end) {
        unsigned lane = lanes_first(changed);
        found(comparison, DIFFERS_IN_EXEC, lane, side_of(ours, NULL, 0), side_of(theirs, NULL, 0));
        comparison->difference.sides[0].value.value = ours->exec >> lane & 1;
        comparison->difference.sides[1].value.value = theirs->exec >> lane & 1;
        return true;
    }
    for (unsigned i = 0; i < ours->count; i++) {
        const Shown *shown = shown_at(first, ours, i),
                    *other = counterpart(second, theirs, ours, shown, i);
        if (!other)
            continue;
        bool scalar = shown->ref.kind != REF_VECTOR && other->ref.kind != REF_VECTOR;
        LaneMask active = scalar && !ours->exec ? 1 : ours->exec;
        comparison->compared += __builtin_popcountll(active & ~shown->lanes.undefined[0]);
        LaneMask lanes = differing_lanes(comparison, first, shown->lanes, &other->lanes, active);
        unsigned lane = lanes_first(lanes);
        if (lanes)
            return found(comparison, DIFFERS_IN_OPERAND, lane, side_of(ours, shown, lane),
                         side_of(theirs, other, lane));
    }
    return false;
}

/* The list of a finished run closes with its end, so one that is longer differs in an event. */
static bool effects_differ(Comparison *comparison, const Machine *first, const Machine *second)
{
    for (unsigned i = 0; i < MIN(first->effects->len, second->effects->len); i++)
        if (effect_differs(comparison, first, &g_array_index(first->effects, Effect, i), second,
                           &g_array_index(second->effects, Effect, i)))
            return true;
    return false;
}

/* Whether the lane's own store there is all that it can see in both runs, and is the same. */
static bool is_plainly_same(const Cell *cell, const Machine *other)
{
    const Cell *twin = memory_find(other->memory, cell->address, cell->owner);
    return twin && twin->value == cell->value && twin->written == ALL_BYTES &&
           cell->written == ALL_BYTES;
}

/* A function may do as it likes with the memory that its arguments came in. */
static bool is_argument_area(const Machine *machine, uint64_t address)
{
    const Interface *interface = machine->inputs->interface;
    return address_region(address) == REGION_PRIVATE &&
           (uint32_t)address - interface->stack_start < interface->stack_argument_bytes;
}

static bool has_stored(const Machine *machine, const Cell *cell)
{
    if (memory_find(machine->memory, cell->address, ALL_LANES_SEE))
        return true;
    for (unsigned owner = 0; owner < machine->group->wave_count * LANES; owner++)
        if (memory_find(machine->memory, cell->address, owner))
            return true;
    return false;
}

static bool stores_differ(Comparison *comparison, Machine *const *machines, unsigned whose)
{
    const GArray *cells = machines[whose]->memory->cells;
    bool is_cut_short = machines[1]->group->state != RUN_FINISHED;
    for (unsigned i = 0; i < cells->len; i++) {
        const Cell *cell = &g_array_index(cells, Cell, i);
        comparison->compared += !whose && cell->written & ~cell->undefined;
        if ((is_cut_short && has_stored(machines[0], cell)) || !cell->written ||
            is_plainly_same(cell, machines[!whose]) || is_argument_area(machines[0], cell->address))
            continue;
        Side sides[2] = {0};
        for (unsigned side = 0; side < 2; side++)
            sides[side].value =
                machine_stored(machines[side], cell->address, cell->owner, &sides[side].write);
        Word ours = sides[0].value;
        if (!((ours.value ^ sides[1].value.value) &
              (comparison->takes_bits ? UINT32_MAX : ~ours.undefined)) ||
            machine_is_object_address(machines[0], ours.value))
            continue;
        unsigned lane = cell->owner != ALL_LANES_SEE ? cell->owner % LANES
                        : cell->write                ? lanes_first(cell->write->lanes)
                                                     : 0;
        found(comparison, DIFFERS_IN_MEMORY, lane, sides[0], sides[1]);
        comparison->difference.address = cell->address;
        comparison->difference.wave = cell->owner != ALL_LANES_SEE ? cell->owner / LANES
                                      : cell->write                ? cell->write->wave
                                                                   : 0;
        return true;
    }
    return false;
}

static bool clobbers_too(const Machine *first, unsigned dword)
{
    for (unsigned i = 0; i < first->clobbers->len; i++)
        if (g_array_index(first->clobbers, Clobber, i).dword == dword)
            return true;
    return false;
}

static bool is_result(const Machine *machine, unsigned dword)
{
    const GArray *effects = machine->effects;
    const Effect *last = effects->len ? &g_array_index(effects, Effect, effects->len - 1) : NULL;
    for (unsigned i = 0; last && last->step->run == run_return && i < last->count; i++)
        if (shown_at(machine, last, i)->physical == dword + 1)
            return true;
    return false;
}

static bool clobbers_differ(Comparison *comparison, const Machine *first, const Machine *second)
{
    for (unsigned i = 0; i < second->clobbers->len; i++) {
        const Clobber *clobber = &g_array_index(second->clobbers, Clobber, i);
        Reg reg = REG_OF_DWORDS(clobber->dword, 1);
        bool returns_it = clobber->lanes & second->exec && is_result(second, clobber->dword);
        if (!returns_it && !clobbers_too(first, clobber->dword))
            return found(
                comparison, DIFFERS_IN_SAVED_REGISTER, lanes_first(clobber->lanes),
                (Side){{clobber->before, 0}, first->program, .reg = reg},
                (Side){{clobber->after, 0}, second->program, .reg = reg, .write = clobber->write});
    }
    return false;
}

static Side racing_side(RacingAccess access)
{
    return (Side){.program = access.program,
                  .step = access.step,
                  .wave = access.wave,
                  .event = access.stores ? "a store" : "a load"};
}

static bool races_differ(Comparison *comparison, const WorkGroup *first, const WorkGroup *second)
{
    const GArray *races = races_found(second);
    for (unsigned i = 0; races && i < races->len; i++) {
        const Race *race = &g_array_index(races, Race, i);
        if (races_at(first, race->address))
            continue;
        found(comparison, DIFFERS_IN_RACE, race->later.lane, racing_side(race->earlier),
              racing_side(race->later));
        comparison->difference.address = race->address;
        comparison->difference.wave = race->later.wave;
        return true;
    }
    return false;
}

bool outcomes_differ(Comparison *comparison, WorkGroup *first, WorkGroup *second)
{
    Machine *const machines[] = {first->waves[0], second->waves[0]};
    bool finished = second->state == RUN_FINISHED;
    if (races_differ(comparison, first, second) ||
        (finished && stores_differ(comparison, machines, 0)) ||
        stores_differ(comparison, machines, 1))
        return true;
    for (unsigned i = 0; i < MIN(first->wave_count, second->wave_count); i++)
        if (effects_differ(comparison, first->waves[i], second->waves[i]) ||
            (finished && clobbers_differ(comparison, first->waves[i], second->waves[i]))) {
            comparison->difference.wave = i;
            return true;
        }
    return false;
}

const char *outcome_kind_name(DifferenceKind kind)
{
    static const char *const names[] = {"operand",        "memory", "exec", "event",
                                        "saved-register", "race",   "text"};
    return names[kind];
}

bool outcome_differs(Comparison *comparison, Machine *first, Machine *second)
{
    first->group->state = first->state;
    second->group->state = second->state;
    return outcomes_differ(comparison, first->group, second->group);
}
