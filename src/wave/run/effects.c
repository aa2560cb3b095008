/* Records what the outside sees of a wave, other than memory, and gives it what comes back. */
#include "wave/run/effects.h"

#include "wave/run/access.h"

enum { MOST_SHOWN = 1 << 16, RESULTS_PER_EFFECT = 1 << 12 };

static Effect *open_effect(Machine *machine, GArray *list, EffectKind kind, const char *what,
                           LaneMask lanes)
{
    Effect effect = {machine->frame->program,     machine->step, what, kind, .exec = lanes,
                     .first = machine->shown->len};
    if (machine->shown->len + list->len > MOST_SHOWN)
        machine_give_up(machine, machine->exec);
    g_array_append_val(list, effect);
    return &g_array_index(list, Effect, list->len - 1);
}

Shown *effect_add_value(Machine *machine, Effect *effect, ShownKind kind, uint32_t key,
                        const Lanes *value)
{
    Shown shown = {*value, .kind = kind, .key = key};
    g_array_append_val(machine->shown, shown);
    effect->count++;
    return &g_array_index(machine->shown, Shown, machine->shown->len - 1);
}

static void add_operand(Machine *machine, Effect *effect, const Ref *ref)
{
    const Frame *frame = machine->frame;
    bool scalar = ref->kind == REF_SCALAR, vector = ref->kind == REF_VECTOR;
    bool physical = scalar ? ref->slot < PHYSICAL_SCALARS : vector && ref->slot < PHYSICAL_VECTORS;
    for (unsigned dword = 0; dword < ref->dwords; dword++) {
        Lanes room;
        uint32_t slot = ref->slot + dword;
        Shown *shown = effect_add_value(machine, effect, SHOWN_OPERAND,
                                        physical ? 1 + slot + (scalar ? 0 : DWORD_VGPR0) : 0,
                                        machine_read(machine, ref, dword, &room));
        shown->ref = *ref;
        shown->dword = dword;
        for (unsigned byte = ref->bytes; byte && byte < DWORD_BYTES; byte++)
            shown->lanes.undefined[byte] = UINT64_MAX;
        shown->lanes.writes = !machine->tracer ? NULL
                              : scalar         ? frame->scalar_writes[slot]
                              : vector         ? frame->vectors[slot]->writes
                                               : NULL;
    }
}

Effect *effects_add(Machine *machine, EffectKind kind, const char *what, const Ref *operands,
                    unsigned count)
{
    Effect *effect = open_effect(machine, machine->effects, kind, what, machine->exec);
    for (unsigned i = 0; i < count; i++)
        add_operand(machine, effect, &operands[i]);
    return effect;
}

void effects_add_volatile(Machine *machine, const Access *access, const Addresses *addresses,
                          const Lanes *const *data)
{
    Effect *effect = open_effect(machine, machine->volatiles, data ? EFFECT_STORE : EFFECT_LOAD,
                                 data ? "a volatile store" : "a volatile load",
                                 access->scalar ? machine->exec : addresses->lanes);
    Lanes where = {0};
    FOR_LANES (lane, effect->exec)
        where.value[lane] =
            addresses->of[addresses->lanes >> lane & 1 ? lane : lanes_first(addresses->lanes)];
    lanes_mark_all(&where, addresses->undefined);
    effect->bytes = access->bytes;
    effect->has_fixed_address = !addresses->on_stack && access->space != SPACE_NOWHERE;
    effect_add_value(machine, effect, SHOWN_ADDRESS, 0, &where);
    for (unsigned dword = 0; data && dword < access_dwords(access); dword++)
        effect_add_value(machine, effect, SHOWN_DATA, dword * DWORD_BYTES, data[dword])
            ->lanes.writes =
            machine_note_write(machine, NULL, effect->exec, ALL_BYTES, data[dword]);
}

void effects_result(Machine *machine, uint32_t index, bool per_lane, Lanes *value)
{
    uint32_t offset = DWORD_BYTES * (machine->effects->len * RESULTS_PER_EFFECT + index);
    if (!per_lane || machine->inputs->uniform) {
        lanes_fill(value, (Word){machine_input(machine, address_in(REGION_RESULTS, offset)), 0});
        return;
    }
    lanes_fill(value, (Word){0, 0});
    FOR_LANES (lane, machine->exec)
        value->value[lane] = machine_input(machine, address_in_lane(REGION_RESULTS, lane, offset));
}

void effects_receive(Machine *machine, const Ref *ref, uint32_t index)
{
    for (unsigned dword = 0; machine->exec && dword < ref->dwords; dword++) {
        Lanes value;
        effects_result(machine, index + dword, ref->kind == REF_VECTOR, &value);
        if (ref->kind == REF_SCALAR && ref->slot == SLOT_SCC)
            lanes_fill(&value, (Word){value.value[0] & 1, 0});
        machine_write(machine, ref, dword, &value, machine->exec);
    }
}

/* A compiler may or may not skip code that no lane runs. */
void run_show(Machine *machine, const Step *step)
{
    if (machine->exec)
        effects_add(machine, EFFECT_OTHER, step->words, step->in, step->count);
}

void run_assembly(Machine *machine, const Step *step)
{
    if (machine->exec)
        effects_add(machine, EFFECT_ASSEMBLY, step->words, step->in, step->count);
}

void run_result(Machine *machine, const Step *step)
{
    effects_receive(machine, &step->out, step->tag);
}

void run_receive(Machine *machine, const Step *step)
{
    effects_receive(machine, &step->out, RESULTS_PER_EFFECT / 2 + machine->results_taken);
    machine->results_taken += machine->exec ? step->out.dwords : 0;
}

void run_end(Machine *machine, const Step *step)
{
    effects_add(machine, EFFECT_END, step->words, step->in, step->count);
    machine_finish(machine);
}
