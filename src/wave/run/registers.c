/* Reading and writing through a Ref. */
#include "wave/group.h"
#include "wave/run/steps.h"

Word machine_initial_scalar(Machine *machine, uint32_t slot)
{
    if (machine->inputs->interface->registers[slot].content == CONTENT_UNDEFINED) {
        uint32_t bits = machine->garbage[slot % GARBAGE_WORDS];
        return (Word){slot == SLOT_SCC ? bits & 1 : bits, UINT32_MAX};
    }
    /* The special registers are all read at the start, which would only mislead a probe. */
    uint64_t address = address_of_register(slot, 0);
    uint32_t value = slot < DWORD_TTMP0 ? machine_input(machine, address)
                                        : inputs_word(machine->inputs, address);
    return (Word){slot == SLOT_SCC ? value & 1 : value, 0};
}

void machine_initial_vector(Machine *machine, uint32_t slot, Lanes *lanes)
{
    machine_garbage(machine, lanes, slot);
    if (machine->inputs->interface->registers[DWORD_VGPR0 + slot].content == CONTENT_UNDEFINED)
        return;
    for (unsigned lane = 0; lane < machine->program->wave_size; lane++)
        lanes->value[lane] = machine_input(machine, address_of_register(DWORD_VGPR0 + slot, lane));
    lanes_mark_all(lanes, 0);
}

static Lanes *make_vector(Machine *machine, Frame *frame, uint32_t slot)
{
    Lanes *lanes = frame->vectors[slot] = pool_take(&machine->registers, sizeof(Lanes));
    if (frame->has_inputs && slot < PHYSICAL_VECTORS)
        machine_initial_vector(machine, slot, lanes);
    else
        machine_garbage(machine, lanes, g_array_index(frame->program->names[1], uint32_t, slot));
    return lanes;
}

inline Lanes *frame_vector(Machine *machine, Frame *frame, uint32_t slot)
{
    return G_LIKELY(frame->vectors[slot]) ? frame->vectors[slot]
                                          : make_vector(machine, frame, slot);
}

static Lanes *spread_of(const Machine *machine, const Ref *ref, unsigned dword)
{
    const Frame *frame = machine->frame;
    return frame->spread && ref->kind == REF_SCALAR && dword < ref->dwords
               ? frame->spread[ref->slot + dword]
               : NULL;
}

bool machine_is_vector(const Machine *machine, const Ref *ref)
{
    for (unsigned dword = 0; machine->frame->spread && dword < ref->dwords; dword++)
        if (spread_of(machine, ref, dword))
            return true;
    return ref->kind == REF_VECTOR || ref->kind == REF_LANES_BELOW;
}

static uint32_t extract(uint32_t bits, const Ref *ref)
{
    unsigned up = 8 * (DWORD_BYTES - ref->first_byte - ref->bytes),
             down = 8 * (DWORD_BYTES - ref->bytes);
    return ref->flags & REF_SIGNED ? (uint32_t)((int32_t)(bits << up) >> down) : bits << up >> down;
}

static Word whole_word(Machine *machine, const Ref *ref, unsigned dword)
{
    Frame *frame = machine->frame;
    if (dword >= ref->dwords)
        return (Word){0, 0};
    switch (ref->kind) {
    case REF_SCALAR:
        if (G_UNLIKELY(machine->tracer))
            machine_note_read(machine, frame->scalar_writes[ref->slot + dword], UINT64_MAX,
                              ref->flags & REF_MASK || ref->slot == SLOT_SCC);
        return frame->scalars[ref->slot + dword];
    case REF_VECTOR:
        return lanes_get(frame_vector(machine, frame, ref->slot + dword),
                         lanes_first(machine->exec));
    case REF_CONSTANT: return (Word){dword > 1 ? 0 : ref->constant >> 32 * dword, 0};
    case REF_OBJECT: return (Word){stack_object_address(frame, ref->slot), 0};
    default: return (Word){0, 0};
    }
}

Word machine_read_word(Machine *machine, const Ref *ref, unsigned dword)
{
    Word word = whole_word(machine, ref, dword);
    if (ref->flags & REF_UNDEF)
        word.undefined = UINT32_MAX;
    return ref->bytes ? (Word){extract(word.value, ref), extract(word.undefined, ref)} : word;
}

static const Lanes *read_mask(Machine *machine, const Ref *ref, Lanes *room)
{
    Word low = machine_read_word(machine, ref, 0), high = machine_read_word(machine, ref, 1);
    lanes_from_mask(room, join_dwords(low.value, high.value),
                    join_dwords(low.undefined, high.undefined));
    for (unsigned lane = 0; machine->frame->spread && lane < LANES; lane++) {
        const Lanes *spread = spread_of(machine, ref, lane / HALF_WAVE);
        if (spread)
            room->value[lane] = spread->value[lane] >> lane % HALF_WAVE & 1;
    }
    return room;
}

static const Lanes *read_lanes_below(const Ref *ref, Lanes *room)
{
    for (unsigned lane = 0; lane < LANES; lane++)
        room->value[lane] = low_bits(lane) >> HALF_WAVE * ref->slot;
    lanes_mark_all(room, 0);
    return room;
}

const Lanes *machine_read(Machine *machine, const Ref *ref, unsigned dword, Lanes *room)
{
    const Lanes *lanes;
    room->writes = NULL;
    if (G_LIKELY(ref->kind == REF_VECTOR && dword < ref->dwords))
        lanes = frame_vector(machine, machine->frame, ref->slot + dword);
    else if (ref->flags & REF_MASK)
        return read_mask(machine, ref, room);
    else if (ref->kind == REF_LANES_BELOW)
        return read_lanes_below(ref, room);
    else
        lanes = spread_of(machine, ref, dword);
    if (!lanes) {
        lanes_fill(room, machine_read_word(machine, ref, dword));
        return room;
    }
    machine_note_read(machine, lanes->writes, UINT64_MAX, ref->flags & REF_BOOLEAN);
    if (ref->bytes) {
        lanes_extract(room, lanes, ref->first_byte, ref->bytes, ref->flags & REF_SIGNED);
        lanes = room;
    }
    if (ref->flags & REF_UNDEF) {
        *room = *lanes;
        lanes_mark_all(room, UINT64_MAX);
        lanes = room;
    }
    return lanes;
}

const Lanes *machine_read_spilled(Machine *machine, const Ref *ref, unsigned dword, Lanes *room)
{
    if (machine_is_vector(machine, ref))
        return machine_read(machine, ref, dword, room);
    Word word = machine_read_word(machine, ref, dword);
    for (uint32_t byte = 0xff; byte; byte <<= 8)
        word.undefined &= (word.undefined & byte) == byte ? UINT32_MAX : ~byte;
    lanes_fill(room, word);
    return room;
}

static unsigned field_bytes(const Ref *ref)
{
    return ref->bytes ? low_bits(ref->bytes) << ref->first_byte : ALL_BYTES;
}

static void take_exec(Machine *machine)
{
    const Word *exec = &machine->frame->scalars[SLOT_EXEC];
    LaneMask undefined = join_dwords(exec[0].undefined, exec[1].undefined) & machine->all_lanes;
    machine->exec = join_dwords(exec[0].value, exec[1].value) & machine->all_lanes;
    if (machine->exec && machine->frame->program == machine->program)
        machine->group->visited[machine->frame->block] = true;
    if (undefined)
        machine_fault(machine, "exec is set from an undefined value", undefined);
}

void machine_write_word(Machine *machine, const Ref *ref, unsigned dword, Word word)
{
    Frame *frame = machine->frame;
    if (ref->kind != REF_SCALAR || dword >= ref->dwords)
        return;
    uint32_t slot = ref->slot + dword;
    Word *to = &frame->scalars[slot];
    if (ref->bytes && !(ref->flags & REF_CLEARS)) {
        uint32_t bits = bytes_to_bits(field_bytes(ref));
        word.value = (to->value & ~bits) | (word.value << 8 * ref->first_byte & bits);
        word.undefined = (to->undefined & ~bits) | (word.undefined << 8 * ref->first_byte & bits);
    }
    if (ref->bytes && ref->flags & REF_SPOILS)
        word.undefined |= ~bytes_to_bits(field_bytes(ref));
    *to = word;
    if (G_UNLIKELY(frame->spread))
        frame->spread[slot] = NULL;
    if (G_UNLIKELY(machine->tracer))
        frame->scalar_writes[slot] = machine_note_word(machine, UINT64_MAX, word);
    if (slot - SLOT_EXEC < 2)
        take_exec(machine);
}

static void write_mask(Machine *machine, const Ref *ref, const Lanes *value, LaneMask lanes)
{
    LaneMask bits = lanes ? lanes_to_mask(value) & lanes : 0,
             undefined = lanes_undefined(value) & lanes;
    /* A vreg_1 says nothing of the lanes that are off. */
    if (ref->flags & REF_SPOILS)
        undefined |= ~lanes;
    for (unsigned dword = 0; dword < machine->program->wave_size / HALF_WAVE; dword++)
        machine_write_word(machine, ref, dword,
                           (Word){bits >> HALF_WAVE * dword, undefined >> HALF_WAVE * dword});
}

static void write_scalar(Machine *machine, const Ref *ref, unsigned dword, const Lanes *value,
                         LaneMask lanes)
{
    Frame *frame = machine->frame;
    Word word = lanes_get(value, lanes_first(lanes));
    LaneMask undefined = lanes_undefined(value) & lanes;
    bool agree = !(lanes & ~lanes_holding(value, word.value)) && (!undefined || undefined == lanes);
    bool may_spread = frame->spread && (ref->slot >= PHYSICAL_SCALARS || ref->slot == SLOT_SCC);
    Lanes *spread = spread_of(machine, ref, dword);
    machine_write_word(machine, ref, dword, lanes ? word : (Word){0, UINT32_MAX});
    if (agree || !may_spread)
        return;
    if (!spread) {
        spread = pool_take(&machine->registers, sizeof(Lanes));
        machine_garbage(machine, spread, 0);
    }
    lanes_merge(spread, value, lanes, ALL_BYTES);
    spread->writes = machine->tracer ? frame->scalar_writes[ref->slot + dword] : NULL;
    frame->spread[ref->slot + dword] = spread;
    machine->spread_scalars = true;
}

static unsigned write_field(const Ref *ref, Lanes *to, const Lanes *value, LaneMask lanes)
{
    Lanes placed;
    unsigned bytes = ref->flags & REF_CLEARS ? ALL_BYTES : field_bytes(ref);
    lanes_extract(&placed, value, 0, ref->bytes, ref->flags & REF_SIGNED);
    if (ref->first_byte)
        lanes_shift_up(&placed, &placed, ref->first_byte);
    lanes_merge(to, &placed, lanes, bytes);
    for (unsigned byte = 0; ref->flags & REF_SPOILS && byte < DWORD_BYTES; byte++)
        to->undefined[byte] |= field_bytes(ref) >> byte & 1 ? 0 : lanes;
    return bytes;
}

/* A register that is written whole need never be given its first value. */
static void replace_vector(Machine *machine, uint32_t slot, const Lanes *value)
{
    Lanes **to = &machine->frame->vectors[slot];
    if (!*to)
        *to = pool_take(&machine->registers, sizeof(Lanes));
    **to = *value;
    (*to)->writes = NULL;
}

void machine_write(Machine *machine, const Ref *ref, unsigned dword, const Lanes *value,
                   LaneMask lanes)
{
    if (dword >= ref->dwords)
        return;
    if (G_LIKELY(ref->kind == REF_VECTOR && !ref->bytes && lanes == machine->all_lanes &&
                 machine->exec == lanes && !machine->tracer)) {
        replace_vector(machine, ref->slot + dword, value);
    } else if (ref->kind == REF_VECTOR) {
        Lanes *to = frame_vector(machine, machine->frame, ref->slot + dword);
        unsigned bytes = ALL_BYTES;
        if (G_UNLIKELY(lanes & ~machine->exec) && ref->slot >= PHYSICAL_VECTORS &&
            machine->step->run == run_write_lane &&
            machine->step->mi->opcode != OP_SI_SPILL_S32_TO_VGPR)
            machine->stray_lanes |= lanes;
        if (ref->bytes)
            bytes = write_field(ref, to, value, lanes);
        else
            lanes_merge(to, value, lanes, bytes);
        to->writes = machine_note_write(machine, to->writes, lanes, bytes, to);
    } else if (ref->flags & REF_MASK) {
        write_mask(machine, ref, value, lanes);
    } else if (ref->kind == REF_SCALAR) {
        write_scalar(machine, ref, dword, value, lanes);
    }
}

void run_nothing(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED const Step *step)
{
}

void run_move(Machine *machine, const Step *step)
{
    const Ref *out = &step->out, *in = &step->in[0];
    bool scalar = out->kind != REF_VECTOR && !machine_is_vector(machine, in);
    bool downward = out->slot > in->slot; /* so that a tuple may overlap its source */
    unsigned count = out->flags & REF_MASK ? 1 : out->dwords;
    for (unsigned i = 0; i < count; i++) {
        unsigned dword = downward ? count - 1 - i : i;
        Lanes room;
        if (G_UNLIKELY(machine->tracer))
            OBSERVE(machine, discard_reads);
        if (scalar)
            machine_write_word(machine, out, dword, machine_read_word(machine, in, dword));
        else
            machine_write(machine, out, dword, machine_read(machine, in, dword, &room),
                          step_lanes(machine, step));
    }
}

/* The bits stay, as they would on a GPU. */
void run_forget(Machine *machine, const Step *step)
{
    Ref stale = step->out;
    stale.flags |= REF_UNDEF;
    Step move = {.out = step->out, .in = &stale, .whole_wave = step->whole_wave};
    if (step->out.kind == REF_SCALAR && step->out.slot - SLOT_EXEC < 2)
        return;
    run_move(machine, &move);
}
