/* Each lane's private memory. Below the stack pointer at entry lies what the caller owns; above it,
 * frames; and far above those, each stack object that frame lowering has yet to place. */
#include "wave/run/steps.h"

typedef struct StackCell {
    Lanes lanes;
    uint32_t stored_at; /* 1 + how many calls had been made by its last store */
    uint64_t serial;    /* of the frame whose object it is in */
} StackCell;

enum { OBJECT_LEAD = STACK_OBJECT_GAP / 4 / 4096 * 4096 }; /* the room before each object */

uint32_t stack_object_address(const Frame *frame, uint32_t index)
{
    const StackObject *object = program_object(frame->program, index);
    if (object->fixed)
        return frame->stack_base + object->offset;
    uint32_t displacement = frame->is_displaced ? object->alignment * (1 + 2 * (index % 4)) : 0;
    return STACK_OBJECTS + (frame->first_object + index) * STACK_OBJECT_GAP + OBJECT_LEAD -
           displacement % OBJECT_LEAD;
}

typedef struct Position {
    const Frame *frame; /* NULL if the address is near no object */
    const StackObject *object;
    int64_t offset;
} Position;

static Position locate(const Machine *machine, uint32_t address)
{
    uint32_t number = (address - STACK_OBJECTS) / STACK_OBJECT_GAP;
    const Frame *frame = address >= STACK_OBJECTS ? machine->frame : NULL;
    while (frame && number < frame->first_object)
        frame = frame->caller;
    if (!frame || number - frame->first_object >= frame->program->objects->len)
        return (Position){0};
    uint32_t index = number - frame->first_object;
    return (Position){frame, program_object(frame->program, index),
                      (int64_t)address - stack_object_address(frame, index)};
}

static bool is_within(const StackObject *object, int64_t offset, unsigned bytes)
{
    /* A load may be widened to the dword that holds the object's last bytes. */
    return offset >= 0 && offset + bytes <= object->size + -object->size % DWORD_BYTES;
}

/* Local stack slot allocation fixes some objects' distances, and reaches one from another. */
uint32_t stack_offset_address(const Machine *machine, uint32_t base, int32_t offset)
{
    Position from = offset ? locate(machine, base) : (Position){0};
    if (!from.frame || !from.object->has_local_offset || !is_within(from.object, from.offset, 1) ||
        is_within(from.object, from.offset + offset, 1))
        return base + offset;
    const Program *program = from.frame->program;
    for (unsigned i = 0; i < program->objects->len; i++) {
        const StackObject *object = program_object(program, i);
        int64_t inside = from.object->local_offset + from.offset + offset - object->local_offset;
        if (object->has_local_offset && is_within(object, inside, 1))
            return stack_object_address(from.frame, i) + inside;
    }
    return base + offset;
}

static bool has_addressable_objects(const Machine *machine)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller)
        if (frame->program->has_addressable_objects && !frame->program->has_frame)
            return true;
    return false;
}

/* LLVM takes the address of a dynamic alloca from the stack pointer without scaling it to a lane,
 * so it may be nearly anywhere. */
static bool may_be_dynamic(const Machine *machine, uint32_t address)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller)
        if (frame->program->has_dynamic_objects)
            return address < STACK_OBJECTS;
    return false;
}

/* Whether a frame that is laid out, or the arguments of a call, could be there. */
static bool is_in_frames(const Machine *machine, uint32_t address)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller) {
        const Program *program = frame->program;
        uint32_t offset = address - frame->stack_base;
        /* A test may use the stack pointer itself beside spill slots that have no place yet. */
        bool may_use_frame = program->has_frame || !(program->has_addressable_objects ||
                                                     span_length(program->fn->ir_definition));
        if (offset < STACK_FRAME_ROOM ? may_use_frame || offset < program->argument_bytes
                                      : offset < 2 * STACK_FRAME_ROOM && program->adjusts_stack &&
                                            frame == machine->frame)
            return true;
    }
    return may_be_dynamic(machine, address);
}

bool stack_is_outside(const Machine *machine, uint32_t address)
{
    if (address < interface_stack_bottom(machine->inputs->interface) ||
        address - STACK_END < CALLERS_PRIVATE_BYTES)
        return true;
    return address >= STACK_END && !has_addressable_objects(machine) &&
           !locate(machine, address).frame && !may_be_dynamic(machine, address);
}

Lanes *stack_cell(Machine *machine, uint32_t address, unsigned bytes)
{
    Position position = locate(machine, address);
    if (position.frame ? !is_within(position.object, position.offset, bytes)
                       : !is_in_frames(machine, address))
        return NULL;
    uint64_t serial = position.frame ? position.frame->serial : 0;
    void *key = GUINT_TO_POINTER(address / DWORD_BYTES);
    StackCell *cell = g_hash_table_lookup(machine->stack, key);
    if (cell && cell->serial == serial)
        return &cell->lanes;
    if (!cell) {
        cell = pool_take(&machine->stack_cells, sizeof(StackCell));
        g_hash_table_insert(machine->stack, key, cell);
    }
    cell->serial = serial;
    cell->stored_at = 0;
    machine_garbage(machine, &cell->lanes, address / DWORD_BYTES);
    return &cell->lanes;
}

Lanes *stack_cell_to_store(Machine *machine, uint32_t address, unsigned bytes)
{
    StackCell *cell = (StackCell *)stack_cell(machine, address, bytes);
    if (!cell)
        return NULL;
    cell->stored_at = 1 + machine->calls_made;
    if (address < STACK_END)
        machine->stack_high_water = MAX(machine->stack_high_water, address + bytes);
    return &cell->lanes;
}

const Lanes *stack_fresh_cell(const Machine *machine, uint32_t address)
{
    const StackCell *cell =
        g_hash_table_lookup(machine->stack, GUINT_TO_POINTER(address / DWORD_BYTES));
    return cell && cell->stored_at == 1 + machine->calls_made ? &cell->lanes : NULL;
}

void stack_forget_arguments(Machine *machine)
{
    machine->calls_made++;
    machine->stack_high_water = 0;
}

/* A frame with an object that needs more alignment than the stack has is moved up to suit it. */
uint32_t stack_object_place(const Frame *frame, uint32_t index)
{
    const Program *program = frame->program;
    const StackObject *object = program_object(program, index);
    if (!program->has_frame || object->fixed)
        return stack_object_address(frame, index);
    return frame->stack_base + -frame->stack_base % program->frame_alignment + object->offset;
}

/* The index of the object that a program may take that address in, or -1. */
static int find_addressable(const Frame *frame, uint32_t address)
{
    int found = -1;
    for (unsigned i = 0; i < frame->program->objects->len; i++) {
        const StackObject *object = program_object(frame->program, i);
        if (!object->is_spill_slot && address - stack_object_place(frame, i) < object->size)
            found = i;
    }
    return found;
}

uint32_t stack_bytes_left(const Machine *machine, uint32_t address)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller) {
        int index = find_addressable(frame, address);
        if (index >= 0)
            return stack_object_place(frame, index) + program_object(frame->program, index)->size -
                   address;
    }
    return 0;
}

static const Frame *outermost_frame(const Machine *machine)
{
    const Frame *frame = machine->frame;
    while (frame->caller)
        frame = frame->caller;
    return frame;
}

bool machine_translate_address(const Machine *first, const Machine *second, uint32_t value,
                               uint32_t *translated)
{
    const Frame *ours = outermost_frame(first), *theirs = outermost_frame(second);
    int index = find_addressable(ours, value);
    if (index < 0 || ours->program != first->program || theirs->program != second->program)
        return false;
    const StackObject *object = program_object(ours->program, index);
    for (unsigned i = 0; i < theirs->program->objects->len; i++) {
        const StackObject *other = program_object(theirs->program, i);
        if (other->id == object->id && other->fixed == object->fixed &&
            other->size == object->size) {
            *translated = value - stack_object_place(ours, index) + stack_object_place(theirs, i);
            return true;
        }
    }
    return false;
}
