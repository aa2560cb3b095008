/* Each lane's private memory. Below the stack pointer at entry lies what the caller owns; above it,
 * frames; and far above those, each stack object that frame lowering has yet to place. */
#include "wave/run/steps.h"

typedef struct StackCell {
    Lanes lanes;
    uint64_t serial; /* of the frame whose object it is in */
} StackCell;

enum { OBJECT_LEAD = STACK_OBJECT_GAP / 4 / 4096 * 4096 }; /* the room before each object */

uint32_t stack_object_address(const Frame *frame, uint32_t index)
{
    const StackObject *object = program_object(frame->program, index);
    if (object->fixed)
        return frame->stack_base + object->offset;
    return STACK_OBJECTS + (frame->first_object + index) * STACK_OBJECT_GAP + OBJECT_LEAD;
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
    return false;
}

bool stack_is_outside(const Machine *machine, uint32_t address)
{
    if (address < interface_stack_bottom(machine->inputs->interface))
        return true;
    return address >= STACK_END && !has_addressable_objects(machine) &&
           !locate(machine, address).frame;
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
    machine_garbage(machine, &cell->lanes, address / DWORD_BYTES);
    return &cell->lanes;
}
