/* Compares two runs: the races, what memory holds in the end, and for each wave its effects, its
 * volatile accesses and the registers that it owes its caller.
 *
 * Where a stack object lies is no part of a function's meaning. An address in an object is compared
 * with the same place in the other version's object. For anything else that may be computed from
 * one, the first version is run again with its objects displaced, and what changes is left out. */
#include "check/outcome.h"

#include "wave/races.h"
#include "wave/run/steps.h"
#include "wave/trace.h"

typedef struct Pairing {
    Comparison *comparison;
    WorkGroup *groups[2];
    Machine *first, *second; /* the waves being compared */
    GHashTable *unsteady;    /* the set of places whose values depend on the stack's layout */
    bool collects;           /* it fills that set, and finds no difference in a value */
} Pairing;

static bool is_finished(const Pairing *pairing)
{
    return pairing->groups[1]->state == RUN_FINISHED;
}

static void pick_wave(Pairing *pairing, unsigned wave)
{
    pairing->first = pairing->groups[0]->waves[wave];
    pairing->second = pairing->groups[1]->waves[wave];
}

static bool found(Pairing *pairing, DifferenceKind kind, unsigned lane, Side first, Side second)
{
    pairing->comparison->difference =
        (Difference){kind, lane, pairing->first->index, .sides = {first, second}};
    return true;
}

/* Values. */

static uint64_t place_of(const Machine *machine, unsigned shown_index, unsigned lane)
{
    return UINT64_C(0xff) << REGION_SHIFT | (uint64_t)machine->index << 48 |
           (uint64_t)shown_index << 8 | lane;
}

static bool word_differs(Pairing *pairing, uint64_t place, Word ours, Word theirs)
{
    Comparison *comparison = pairing->comparison;
    uint32_t meant = comparison->takes_bits ? UINT32_MAX : ~ours.undefined;
    uint32_t lost = theirs.undefined & ~ours.undefined, translated;
    if (!((ours.value ^ theirs.value) & meant) && !lost)
        return false;
    if (pairing->collects) {
        g_hash_table_add(pairing->unsteady, g_memdup2(&place, sizeof place));
        return false;
    }
    if (!lost && !ours.undefined && !pairing->first->program->is_generic &&
        machine_translate_address(pairing->first, pairing->second, ours.value, &translated)) {
        if (translated == theirs.value)
            return false;
    } else if (!lost && pairing->unsteady && g_hash_table_contains(pairing->unsteady, &place)) {
        return false;
    }
    return !comparison->allows || !comparison->allows(comparison->data, place, ours, theirs);
}

/* Effects. */

static const Shown *shown_at(const Machine *machine, const Effect *effect, unsigned index)
{
    return &g_array_index(machine->shown, Shown, effect->first + index);
}

static const Effect *effect_at(const GArray *effects, unsigned index)
{
    return &g_array_index(effects, Effect, index);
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

static Label describe_shown(const Shown *shown)
{
    switch (shown->kind) {
    case SHOWN_STACK_ARGUMENT: return label_printf("the stack argument at offset %u", shown->key);
    case SHOWN_POINTEE:
        return label_printf("offset %u of what argument %u points to",
                            shown->key & (unsigned)low_bits(POINTEE_SHIFT),
                            shown->key >> POINTEE_SHIFT);
    case SHOWN_ADDRESS: return label_printf("the address");
    case SHOWN_DATA: return label_printf("the data");
    default: return (Label){0};
    }
}

static bool found_in_value(Pairing *pairing, unsigned lane, const Effect *ours, const Shown *shown,
                           const Effect *theirs, const Shown *other)
{
    found(pairing, DIFFERS_IN_OPERAND, lane, side_of(ours, shown, lane),
          side_of(theirs, other, lane));
    pairing->comparison->difference.operand = describe_shown(shown);
    return true;
}

static bool found_in_event(Pairing *pairing, unsigned lane, const Effect *ours,
                           const Effect *theirs)
{
    bool in_text = ours->kind == EFFECT_ASSEMBLY && theirs->kind == EFFECT_ASSEMBLY;
    return found(pairing, in_text ? DIFFERS_IN_TEXT : DIFFERS_IN_EVENT, lane,
                 side_of(ours, NULL, 0), side_of(theirs, NULL, 0));
}

static bool is_in_convention(const Effect *effect, const Shown *shown)
{
    return shown->key && (effect->kind == EFFECT_CALL || effect->kind == EFFECT_RETURN);
}

/* The calling convention fixes registers. Other operands are paired by position, unless one list
 * has gained or lost some. */
static const Shown *counterpart(const Machine *second, const Effect *theirs, const Effect *ours,
                                const Shown *shown, unsigned index)
{
    const Shown *level = index < theirs->count ? shown_at(second, theirs, index) : NULL;
    if (level && level->kind == shown->kind && level->key == shown->key)
        return level;
    if (shown->kind == SHOWN_OPERAND &&
        (!shown->key || (level && level->kind == SHOWN_OPERAND && ours->count == theirs->count &&
                         !(is_in_convention(ours, shown) && level->key))))
        return level;
    for (unsigned i = 0; i < theirs->count; i++) {
        const Shown *other = shown_at(second, theirs, i);
        if (other->kind == shown->kind && other->key == shown->key)
            return other;
    }
    return NULL;
}

/* For what the second does not show. A result may be in its register all the same. */
static bool stand_in(Pairing *pairing, const Effect *theirs, const Shown *shown, Shown *missing)
{
    *missing = (Shown){.ref = shown->ref, .dword = shown->dword};
    if (theirs->kind == EFFECT_RETURN && shown->key) {
        Lanes room;
        missing->lanes = *machine_read(pairing->second, &shown->ref, shown->dword, &room);
        return true;
    }
    lanes_mark_all(&missing->lanes, UINT64_MAX);
    return theirs->kind == EFFECT_CALL && !shown->is_optional &&
           (shown->key || shown->kind != SHOWN_OPERAND);
}

static LaneMask suspect_lanes(const Lanes *ours, const Lanes *theirs, bool takes_bits)
{
    Lanes known = *ours;
    LaneMask lost = 0;
    for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
        lost |= theirs->undefined[byte] & ~ours->undefined[byte];
    if (takes_bits)
        lanes_mark_all(&known, 0);
    return lost | lanes_differing(&known, theirs);
}

static bool shown_differs(Pairing *pairing, const Effect *ours, const Effect *theirs,
                          unsigned index)
{
    Shown missing;
    const Shown *shown = shown_at(pairing->first, ours, index),
                *other = counterpart(pairing->second, theirs, ours, shown, index);
    if (!other && !stand_in(pairing, theirs, shown, &missing))
        return false;
    other = other ? other : &missing;
    bool scalar = shown->ref.kind == REF_SCALAR && other->ref.kind != REF_VECTOR;
    LaneMask lanes = scalar && !ours->exec ? 1 : ours->exec;
    if (shown->is_optional && shown->kind == SHOWN_OPERAND)
        lanes &= ~(lanes_undefined(&other->lanes) | lanes_undefined(&shown->lanes));
    pairing->comparison->compared += __builtin_popcountll(lanes & ~shown->lanes.undefined[0]);
    lanes &= suspect_lanes(&shown->lanes, &other->lanes, pairing->comparison->takes_bits);
    FOR_LANES (lane, lanes)
        if (word_differs(pairing, place_of(pairing->first, ours->first + index, lane),
                         lanes_get(&shown->lanes, lane), lanes_get(&other->lanes, lane)))
            return found_in_value(pairing, lane, ours, shown, theirs, other);
    return false;
}

static bool effect_differs(Pairing *pairing, const Effect *ours, const Effect *theirs)
{
    if (strcmp(ours->what, theirs->what) != 0)
        return found_in_event(pairing, lanes_first(ours->exec), ours, theirs);
    /* Nothing need restore exec before the program ends. */
    LaneMask changed = ours->exec ^ theirs->exec;
    if (changed && ours->kind != EFFECT_END && theirs->kind != EFFECT_END) {
        unsigned lane = lanes_first(changed);
        Side sides[] = {side_of(ours, NULL, 0), side_of(theirs, NULL, 0)};
        sides[0].value.value = ours->exec >> lane & 1;
        sides[1].value.value = theirs->exec >> lane & 1;
        return found(pairing, DIFFERS_IN_EXEC, lane, sides[0], sides[1]);
    }
    pairing->comparison->compared += strcmp(ours->what, "the end") != 0;
    for (unsigned i = 0; i < ours->count; i++)
        if (shown_differs(pairing, ours, theirs, i))
            return true;
    return false;
}

/* The list of a finished run closes with its end, so one that is longer differs in an event. */
static bool effects_differ(Pairing *pairing)
{
    const GArray *ours = pairing->first->effects, *theirs = pairing->second->effects;
    for (unsigned i = 0; i < MIN(ours->len, theirs->len); i++)
        if (effect_differs(pairing, effect_at(ours, i), effect_at(theirs, i)))
            return true;
    return false;
}

/* Volatile accesses. Each lane has its own sequence, in which one access may become several. */

/* Selection widens loads and moves variables, so neither loads nor addresses count before it. */
static bool is_before_selection(const Pairing *pairing)
{
    return pairing->first->program->is_generic || pairing->second->program->is_generic;
}

static const Effect *next_volatile(const Pairing *pairing, const Machine *machine, unsigned lane,
                                   unsigned *index)
{
    while (*index < machine->volatiles->len) {
        const Effect *effect = effect_at(machine->volatiles, (*index)++);
        if (effect->exec >> lane & 1 &&
            (effect->kind == EFFECT_STORE || !is_before_selection(pairing)))
            return effect;
    }
    return NULL;
}

static Word address_of(const Machine *machine, const Effect *effect, unsigned lane)
{
    return lanes_get(&shown_at(machine, effect, 0)->lanes, lane);
}

static bool piece_differs(Pairing *pairing, unsigned lane, const Effect *whole, const Effect *piece,
                          uint32_t offset)
{
    for (unsigned done = 0, count; done < piece->bytes && offset + done < whole->bytes;
         done += count) {
        unsigned at = offset + done, index = 1 + at / DWORD_BYTES;
        count = MIN(MIN(piece->bytes - done, whole->bytes - at),
                    DWORD_BYTES - MAX(at % DWORD_BYTES, done % DWORD_BYTES));
        const Shown *shown = shown_at(pairing->first, whole, index),
                    *other = shown_at(pairing->second, piece, 1 + done / DWORD_BYTES);
        Word ours = lanes_get(&shown->lanes, lane), given = lanes_get(&other->lanes, lane),
             theirs = ours;
        unsigned up = 8 * (at % DWORD_BYTES), down = 8 * (done % DWORD_BYTES);
        uint32_t bits = low_bits(8 * count) << up;
        theirs.value ^= (ours.value ^ given.value >> down << up) & bits;
        theirs.undefined ^= (ours.undefined ^ given.undefined >> down << up) & bits;
        pairing->comparison->compared += !(ours.undefined & bits);
        if (word_differs(pairing, place_of(pairing->first, whole->first + index, lane), ours,
                         theirs))
            return found_in_value(pairing, lane, whole, shown, piece, other);
    }
    return false;
}

static const Effect *last_effect(const Machine *machine)
{
    return effect_at(machine->effects, machine->effects->len - 1);
}

/* Takes from the second's sequence the pieces that make up one access of the first's. */
static bool volatile_differs(Pairing *pairing, unsigned lane, const Effect *whole, unsigned *next)
{
    const Machine *second = pairing->second;
    unsigned start = *next, count = 0;
    const Effect *lowest = NULL;
    for (unsigned bytes = 0; bytes < whole->bytes; count++) {
        const Effect *piece = next_volatile(pairing, second, lane, next);
        if (!piece)
            return is_finished(pairing) &&
                   found_in_event(pairing, lane, whole, last_effect(second));
        if (piece->kind != whole->kind)
            return found_in_event(pairing, lane, whole, piece);
        if (!lowest || (int32_t)(address_of(second, piece, lane).value -
                                 address_of(second, lowest, lane).value) < 0)
            lowest = piece;
        bytes += piece->bytes;
    }
    if (!lowest)
        return false;
    Word base = address_of(second, lowest, lane);
    if (whole->has_fixed_address && !is_before_selection(pairing) &&
        word_differs(pairing, place_of(pairing->first, whole->first, lane),
                     address_of(pairing->first, whole, lane), base))
        return found_in_value(pairing, lane, whole, shown_at(pairing->first, whole, 0), lowest,
                              shown_at(second, lowest, 0));
    pairing->comparison->compared += whole->kind == EFFECT_LOAD;
    while (whole->kind == EFFECT_STORE && count--) {
        const Effect *piece = next_volatile(pairing, second, lane, &start);
        Word address = address_of(second, piece, lane);
        bool is_placed = !address.undefined || piece->bytes == whole->bytes;
        if (is_placed && piece_differs(pairing, lane, whole, piece, address.value - base.value))
            return true;
    }
    return false;
}

static bool volatiles_differ(Pairing *pairing)
{
    const Machine *first = pairing->first, *second = pairing->second;
    if (!first->volatiles->len && !second->volatiles->len)
        return false;
    FOR_LANES (lane, first->all_lanes) {
        unsigned ours = 0, theirs = 0;
        for (const Effect *whole; (whole = next_volatile(pairing, first, lane, &ours));)
            if (volatile_differs(pairing, lane, whole, &theirs))
                return true;
        const Effect *extra = next_volatile(pairing, second, lane, &theirs);
        if (extra)
            return found_in_event(pairing, lane, last_effect(first), extra);
    }
    return false;
}

/* Memory. */

static bool is_plainly_same(const Cell *cell, const WorkGroup *other)
{
    const Cell *twin = memory_find(&other->memory, cell->address, cell->owner);
    return twin && twin->value == cell->value && twin->undefined == cell->undefined &&
           twin->written == ALL_BYTES && cell->written == ALL_BYTES;
}

/* A function may do as it likes with the memory that its arguments came in. */
static bool is_argument_area(const Machine *machine, uint64_t address)
{
    const Interface *interface = machine->inputs->interface;
    return address_region(address) == REGION_PRIVATE &&
           (uint32_t)address - interface->stack_start < interface->stack_argument_bytes;
}

/* What a barrier would leave there. Returns whether anything has been stored. */
static bool find_settled(const WorkGroup *group, uint64_t address, Word *word)
{
    bool is_stored = memory_overlay(&group->memory, address, ALL_LANES_SEE, word);
    for (unsigned owner = 0; owner < group->wave_count * LANES; owner++)
        is_stored |= memory_overlay_own(&group->memory, address, owner, word);
    return is_stored;
}

static Side side_in_memory(const WorkGroup *group, const Cell *cell)
{
    Side side = {.value = {machine_initial_word(group->waves[0], cell->address), 0}};
    const Cell *last = memory_overlay(&group->memory, cell->address, cell->owner, &side.value);
    side.write = last ? last->write : NULL;
    return side;
}

/* Where only one version has let other lanes see a store, all that counts is which store wins. */
static bool cell_differs(Pairing *pairing, const Cell *cell, bool is_seconds)
{
    Side sides[2];
    Word settled[2];
    bool is_shared[2], is_stored[2];
    for (unsigned side = 0; side < 2; side++)
        sides[side] = side_in_memory(pairing->groups[side], cell);
    if (!word_differs(pairing, cell->address, sides[0].value, sides[1].value))
        return false;
    for (unsigned side = 0; side < 2; side++) {
        const WorkGroup *group = pairing->groups[side];
        settled[side] = sides[side].value;
        is_shared[side] = memory_find(&group->memory, cell->address, ALL_LANES_SEE);
        is_stored[side] = find_settled(group, cell->address, &settled[side]);
    }
    if (is_shared[0] != is_shared[1] &&
        !word_differs(pairing, cell->address, settled[0], settled[1]))
        return false;
    if (is_seconds && (is_stored[0] ? !is_finished(pairing) : pairing->groups[0]->lost_stores))
        return false;
    const Write *write = cell->write;
    bool is_own = cell->owner != ALL_LANES_SEE;
    found(pairing, DIFFERS_IN_MEMORY,
          is_own  ? cell->owner % LANES
          : write ? lanes_first(write->lanes)
                  : 0,
          sides[0], sides[1]);
    pairing->comparison->difference.address = cell->address;
    pairing->comparison->difference.wave = is_own ? cell->owner / LANES : write ? write->wave : 0;
    return true;
}

static bool stores_differ(Pairing *pairing, unsigned whose)
{
    const GArray *cells = pairing->groups[whose]->memory.cells;
    for (unsigned i = 0; i < cells->len; i++) {
        const Cell *cell = &g_array_index(cells, Cell, i);
        if (!cell->written || is_argument_area(pairing->first, cell->address))
            continue;
        pairing->comparison->compared += !whose && cell->written & ~cell->undefined;
        if (!is_plainly_same(cell, pairing->groups[!whose]) && cell_differs(pairing, cell, whose))
            return true;
    }
    return false;
}

static Side racing_side(RacingAccess access)
{
    return (Side){.program = access.program,
                  .step = access.step,
                  .event = access.stores ? "a store" : "a load",
                  .wave = access.wave};
}

static bool races_differ(Pairing *pairing)
{
    const GArray *races = races_found(pairing->groups[1]);
    for (unsigned i = 0; races && i < races->len; i++) {
        const Race *race = &g_array_index(races, Race, i);
        if (races_at(pairing->groups[0], race->address))
            continue;
        pick_wave(pairing, race->later.wave);
        found(pairing, DIFFERS_IN_RACE, race->later.lane, racing_side(race->earlier),
              racing_side(race->later));
        pairing->comparison->difference.address = race->address;
        return true;
    }
    return false;
}

/* Callee-saved registers. */

static bool clobbers_too(const Machine *first, unsigned dword)
{
    for (unsigned i = 0; i < first->clobbers->len; i++)
        if (g_array_index(first->clobbers, Clobber, i).dword == dword)
            return true;
    return false;
}

/* The first is asked, since an epilogue may list the registers that it restores as results. */
static bool is_result(const Machine *first, unsigned dword)
{
    const Effect *last = last_effect(first);
    for (unsigned i = 0; last->kind == EFFECT_RETURN && i < last->count; i++)
        if (shown_at(first, last, i)->key == dword + 1)
            return true;
    return false;
}

static bool clobbers_differ(Pairing *pairing)
{
    const Machine *first = pairing->first, *second = pairing->second;
    for (unsigned i = 0; i < second->clobbers->len; i++) {
        const Clobber *clobber = &g_array_index(second->clobbers, Clobber, i);
        Reg reg = REG_OF_DWORDS(clobber->dword, 1);
        bool returns_it = clobber->lanes & second->exec && is_result(first, clobber->dword);
        bool is_asked_for =
            clobber->dword >= DWORD_VGPR0 && !(clobber->lanes & ~first->stray_lanes);
        if (!returns_it && !is_asked_for && !clobbers_too(first, clobber->dword))
            return found(
                pairing, DIFFERS_IN_SAVED_REGISTER, lanes_first(clobber->lanes),
                (Side){{clobber->before, 0}, first->program, .reg = reg},
                (Side){{clobber->after, 0}, second->program, .reg = reg, .write = clobber->write});
    }
    return false;
}

/* The whole. */

static bool runs_differ(Pairing *pairing)
{
    pick_wave(pairing, 0);
    if (races_differ(pairing) || (is_finished(pairing) && stores_differ(pairing, 0)) ||
        stores_differ(pairing, 1))
        return true;
    for (unsigned i = 0; i < MIN(pairing->groups[0]->wave_count, pairing->groups[1]->wave_count);
         i++) {
        pick_wave(pairing, i);
        if (is_finished(pairing) &&
            pairing->second->cache_controls < pairing->first->cache_controls)
            pairing->comparison->doubt =
                "the second version invalidates or writes back a cache less often";
        if (is_finished(pairing) && pairing->second->program->keeps_fences &&
            pairing->second->fence_strength < pairing->first->fence_strength)
            pairing->comparison->doubt = "the second version has lost or weakened a fence";
        if (volatiles_differ(pairing) || effects_differ(pairing) ||
            (is_finished(pairing) && clobbers_differ(pairing)))
            return true;
    }
    return false;
}

static unsigned hash_place(const void *place)
{
    return scramble(0, *(const uint64_t *)place);
}

/* Returns false if more than values depend on the layout. */
static bool find_unsteady(WorkGroup *first, GHashTable *unsteady)
{
    g_autoptr(WorkGroup) displaced = work_group_new(first->program);
    displaced->strict = first->strict;
    displaced->all_waves = first->all_waves;
    displaced->choices = first->choices;
    displaced->displaces_stack = true;
    work_group_start(displaced, first->inputs);
    work_group_run(displaced, 2 * first->work + LANES);
    Pairing pairing = {
        &(Comparison){0}, {first, displaced}, .unsteady = unsteady, .collects = true};
    return displaced->state == RUN_FINISHED && !runs_differ(&pairing) &&
           displaced->memory.cells->len == first->memory.cells->len;
}

static bool has_unplaced_objects(const WorkGroup *group)
{
    return group->waves[0]->objects_end || group->program->adjusts_stack;
}

bool outcomes_differ(Comparison *comparison, WorkGroup *first, WorkGroup *second)
{
    uint64_t compared = comparison->compared;
    Pairing pairing = {comparison, .groups = {first, second}};
    if (!runs_differ(&pairing))
        return false;
    if (first->guessed_descriptor && !second->guessed_descriptor) {
        comparison->compared = compared;
        return false;
    }
    if (!has_unplaced_objects(first))
        return true;
    g_autoptr(GHashTable) unsteady = g_hash_table_new_full(hash_place, g_int64_equal, g_free, NULL);
    pairing.unsteady = unsteady;
    comparison->compared = compared;
    if (!find_unsteady(first, unsteady))
        return false;
    return !g_hash_table_size(unsteady) || runs_differ(&pairing);
}

const char *outcome_kind_name(DifferenceKind kind)
{
    static const char *const names[] = {"operand",        "memory", "exec", "event",
                                        "saved-register", "race",   "text", "hang"};
    return names[kind];
}
