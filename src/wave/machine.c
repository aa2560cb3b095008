#include "wave/machine.h"

#include "wave/group.h"
#include "wave/run/steps.h"

enum { CHUNK_ITEMS = 128, DISPLACED_OBJECTS = 601 };

void *pool_take(Pool *pool, size_t size)
{
    if (pool->used == (size_t)pool->chunks->len * CHUNK_ITEMS)
        g_ptr_array_add(pool->chunks, g_malloc(size * CHUNK_ITEMS));
    size_t index = pool->used++;
    return (char *)pool->chunks->pdata[index / CHUNK_ITEMS] + index % CHUNK_ITEMS * size;
}

Machine *machine_new(WorkGroup *group, unsigned index)
{
    const Program *program = group->program;
    Machine *machine = g_new0(Machine, 1);
    machine->group = group;
    machine->index = index;
    machine->inputs = &machine->own_inputs;
    machine->memory = &group->memory;
    machine->program = program;
    machine->all_lanes = low_bits(program->wave_size);
    machine->stack = g_hash_table_new(NULL, NULL);
    machine->registers.chunks = g_ptr_array_new_with_free_func(g_free);
    machine->stack_cells.chunks = g_ptr_array_new_with_free_func(g_free);
    machine->effects = g_array_new(false, false, sizeof(Effect));
    machine->volatiles = g_array_new(false, false, sizeof(Effect));
    machine->shown = g_array_new(false, false, sizeof(Shown));
    machine->clobbers = g_array_new(false, false, sizeof(Clobber));
    return machine;
}

void machine_free(Machine *machine)
{
    while (machine->frame)
        machine_pop_frame(machine);
    g_hash_table_unref(machine->stack);
    g_ptr_array_unref(machine->registers.chunks);
    g_ptr_array_unref(machine->stack_cells.chunks);
    g_array_unref(machine->effects);
    g_array_unref(machine->volatiles);
    g_array_unref(machine->shown);
    g_array_unref(machine->clobbers);
    g_free(machine);
}

void machine_garbage(const Machine *machine, Lanes *lanes, uint32_t name)
{
    memcpy(lanes->value, machine->garbage + name % GARBAGE_WORDS, sizeof lanes->value);
    lanes_mark_all(lanes, UINT64_MAX);
    lanes->writes = NULL;
}

Frame *machine_push_frame(Machine *machine, const Program *program, uint32_t stack_base)
{
    /* Displacing objects changes the high bits of their addresses as well as the low. */
    uint32_t first_object = machine->group->displaces_stack ? DISPLACED_OBJECTS : 0;
    const GArray *names = program->names[0];
    Frame *caller = machine->frame, *frame = g_new(Frame, 1);
    *frame = (Frame){
        .program = program,
        .caller = caller,
        .scalars = g_new(Word, names->len),
        .vectors = g_new0(Lanes *, program->names[1]->len),
        .spread = program->has_illegal_copies ? g_new0(Lanes *, names->len) : NULL,
        .scalar_writes = machine->tracer ? g_new0(const Write *, names->len) : NULL,
        .first_lanes = machine->registers.used,
        .stack_base = stack_base,
        .is_displaced = machine->group->displaces_stack,
        .first_object =
            caller ? caller->first_object + caller->program->objects->len : first_object,
        .serial = ++machine->frames_made,
        .depth = caller ? caller->depth + 1 : 0,
    };
    for (unsigned slot = 0; slot < names->len; slot++)
        frame->scalars[slot] = (Word){
            machine->garbage[g_array_index(names, uint32_t, slot) % GARBAGE_WORDS], UINT32_MAX};
    machine->work += (names->len + program->names[1]->len) / LANES;
    machine->frame = frame;
    machine->next = program_step(program, 0);
    uint64_t objects = frame->first_object + program->objects->len;
    if (objects > (UINT32_MAX - STACK_OBJECTS) / STACK_OBJECT_GAP)
        machine_stop(machine, RUN_UNSUPPORTED, "there are too many stack objects", 0);
    else if (program->has_addressable_objects && !program->has_frame)
        machine->objects_end =
            MAX(machine->objects_end, STACK_OBJECTS + objects * STACK_OBJECT_GAP);
    return frame;
}

void machine_pop_frame(Machine *machine)
{
    Frame *frame = machine->frame;
    machine->frame = frame->caller;
    machine->registers.used = frame->first_lanes;
    g_free(frame->scalars);
    g_free(frame->vectors);
    g_free(frame->spread);
    g_free(frame->scalar_writes);
    g_free(frame);
}

static void forget_last_run(Machine *machine)
{
    while (machine->frame)
        machine_pop_frame(machine);
    machine->signals = machine->polls = machine->stack_high_water = machine->calls_made = 0;
    memset(machine->nowhere_loads, 0, sizeof machine->nowhere_loads);
    g_hash_table_remove_all(machine->stack);
    g_array_set_size(machine->effects, 0);
    g_array_set_size(machine->volatiles, 0);
    g_array_set_size(machine->shown, 0);
    g_array_set_size(machine->clobbers, 0);
    machine->stack_cells.used = machine->work = machine->objects_end = machine->results_taken = 0;
    machine->spread_scalars = machine->picked_one_lane = false;
    machine->stray_lanes = machine->cache_controls = machine->fence_strength = 0;
    machine->step = NULL;
}

void machine_start(Machine *machine, const Inputs *inputs, Observer *observers)
{
    forget_last_run(machine);
    machine->own_inputs = *inputs;
    machine->observers = machine->tracer = observers;
    while (machine->tracer && !machine->tracer->write)
        machine->tracer = machine->tracer->next;
    machine->state = RUN_GOING;
    for (unsigned i = 0; i < G_N_ELEMENTS(machine->garbage); i++)
        machine->garbage[i] = scramble(~inputs->seed, i);
    Frame *frame = machine_push_frame(machine, machine->program, inputs->interface->stack_start);
    frame->has_inputs = true;
    for (unsigned slot = 0; slot < PHYSICAL_SCALARS; slot++)
        frame->scalars[slot] = machine_initial_scalar(machine, slot);
    machine->exec = inputs->exec & machine->all_lanes;
    frame->scalars[SLOT_EXEC] = (Word){machine->exec, 0};
    frame->scalars[SLOT_EXEC + 1] = (Word){machine->exec >> HALF_WAVE, 0};
}

void machine_run(Machine *machine, uint64_t work)
{
    while (machine->state == RUN_GOING && machine->work < work) {
        const Step *step = machine->step = machine->next++;
        machine->work++;
        OBSERVE(machine, step, step);
        step->run(machine, step);
    }
}

static void note_fault(Machine *machine, const char *why, LaneMask lanes)
{
    machine->group->fault =
        (RunFault){why, machine->step, machine->frame->program, lanes, machine->index};
}

void machine_stop(Machine *machine, RunState state, const char *why, LaneMask lanes)
{
    if (machine->state != RUN_GOING)
        return;
    machine->state = machine->group->state = state;
    note_fault(machine, why, lanes);
}

void machine_finish(Machine *machine)
{
    if (machine->state == RUN_GOING)
        machine->state = RUN_FINISHED;
}

void machine_give_up(Machine *machine, LaneMask lanes)
{
    machine_stop(machine, RUN_ENDLESS, "it does not end", lanes);
}

void machine_fault(Machine *machine, const char *why, LaneMask lanes)
{
    if (machine->group->strict)
        machine_stop(machine, RUN_UNDEFINED, why, lanes);
    else if (!machine->group->fault.why)
        note_fault(machine, why, lanes);
}

bool machine_is_object_address(const Machine *machine, uint32_t value)
{
    return value >= STACK_OBJECTS && value < machine->objects_end;
}

const Write *machine_note_word(Machine *machine, LaneMask lanes, Word word)
{
    Lanes value;
    lanes_fill(&value, word);
    return machine_note_write(machine, NULL, lanes, ALL_BYTES, &value);
}
