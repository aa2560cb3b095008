/* Branches, calls and returns, and what the outside sees of them. */
#include "wave/group.h"
#include "wave/run/steps.h"
#include "wave/trace.h"

enum { MOST_SHOWN = 1 << 16 };

void run_block(Machine *machine, const Step *step)
{
    machine->frame->block = step->block;
    if (machine->exec && machine->frame->program == machine->program)
        machine->visited[step->block] = true;
}

void run_jump(Machine *machine, const Step *step)
{
    const Program *program = machine->frame->program;
    machine->next = program_step(program, g_array_index(program->blocks, uint32_t, step->block));
}

static bool is_zero(Machine *machine, const Ref *ref)
{
    Word low = machine_read_word(machine, ref, 0), high = machine_read_word(machine, ref, 1);
    machine->picked_one_lane |= machine_is_vector(machine, ref);
    bool known_set = (low.value & ~low.undefined) | (high.value & ~high.undefined);
    if (!known_set && low.undefined | high.undefined)
        machine_fault(machine, "a branch depends on an undefined value", 0);
    return !(low.value | high.value);
}

void run_jump_if_zero(Machine *machine, const Step *step)
{
    if (is_zero(machine, &step->in[0]))
        run_jump(machine, step);
}

void run_jump_unless_zero(Machine *machine, const Step *step)
{
    if (!is_zero(machine, &step->in[0]))
        run_jump(machine, step);
}

static void show_ref(Machine *machine, const Ref *ref)
{
    bool scalar = ref->kind == REF_SCALAR;
    bool physical = ref->slot < (scalar ? PHYSICAL_SCALARS : PHYSICAL_VECTORS) &&
                    (scalar || ref->kind == REF_VECTOR);
    for (unsigned dword = 0; dword < ref->dwords; dword++) {
        Lanes room;
        Shown shown = {*machine_read(machine, ref, dword, &room), *ref, dword,
                       physical ? 1 + ref->slot + dword + (scalar ? 0 : DWORD_VGPR0) : 0};
        shown.lanes.writes = !machine->tracer ? NULL
                             : scalar         ? machine->frame->scalar_writes[ref->slot + dword]
                             : ref->kind == REF_VECTOR
                                 ? machine->frame->vectors[ref->slot + dword]->writes
                                 : NULL;
        g_array_append_val(machine->shown, shown);
    }
}

static void show(Machine *machine, const char *what, const Ref *refs, unsigned count)
{
    Effect effect = {machine->frame->program, machine->step,       what,
                     machine->exec,           machine->shown->len, 0};
    for (unsigned i = 0; i < count; i++)
        show_ref(machine, &refs[i]);
    effect.count = machine->shown->len - effect.first;
    g_array_append_val(machine->effects, effect);
    if (machine->shown->len + machine->effects->len > MOST_SHOWN)
        machine_give_up(machine, machine->exec);
}

/* A compiler may or may not skip code that no lane runs. */
void run_show(Machine *machine, const Step *step)
{
    if (machine->exec)
        show(machine, step->words, step->in, step->count);
}

static void receive(Machine *machine, const Ref *ref)
{
    for (unsigned dword = 0; machine->exec && dword < ref->dwords; dword++) {
        Lanes value = {0};
        uint32_t offset = DWORD_BYTES * machine->results_taken++;
        FOR_LANES (lane, machine->exec)
            value.value[lane] = machine_input(
                machine,
                address_in_lane(REGION_RESULTS,
                                ref->kind == REF_VECTOR && !machine->inputs->uniform ? lane : 0,
                                offset));
        if (ref->kind == REF_SCALAR && ref->slot == SLOT_SCC)
            lanes_fill(&value, (Word){value.value[lanes_first(machine->exec)] & 1, 0});
        machine_write(machine, ref, dword, &value, machine->exec);
    }
}

void run_receive(Machine *machine, const Step *step)
{
    receive(machine, &step->out);
}

static void note_clobber(Machine *machine, unsigned dword, const Lanes *before, const Lanes *after,
                         LaneMask kept, const Write *writes)
{
    Lanes known = *before;
    lanes_mark_all(&known, 0);
    LaneMask lanes = lanes_differing(&known, after) & kept;
    unsigned lane = lanes_first(lanes);
    Clobber clobber = {dword, lanes, before->value[lane], after->value[lane],
                       trace_writer(writes, lane, ALL_BYTES)};
    if (lanes)
        g_array_append_val(machine->clobbers, clobber);
}

/* The lanes that were off at entry belong to the caller in every vector register. */
static void note_clobbers(Machine *machine)
{
    const RegMask *saved = machine->inputs->interface->callee_saved;
    const Frame *frame = machine->frame;
    Lanes before, after;
    if (!saved || !frame->has_inputs || !frame->program->saves_registers)
        return;
    for (unsigned slot = 0; slot < DWORD_TTMP0; slot++)
        if (bitset_has(saved->preserved, slot)) {
            lanes_fill(&before, machine_initial_scalar(machine, slot));
            lanes_fill(&after, frame->scalars[slot]);
            note_clobber(machine, slot, &before, &after, 1,
                         machine->tracer ? frame->scalar_writes[slot] : NULL);
        }
    for (unsigned slot = 0; slot < PHYSICAL_VECTORS; slot++) {
        const Lanes *now = frame->vectors[slot];
        LaneMask kept = machine->all_lanes &
                        (bitset_has(saved->preserved, DWORD_VGPR0 + slot) ? UINT64_MAX
                                                                          : ~machine->inputs->exec);
        if (!now || !kept)
            continue;
        machine_initial_vector(machine, slot, &before);
        note_clobber(machine, DWORD_VGPR0 + slot, &before, now, kept, now->writes);
    }
}

/* A call's mask says what is left of the caller's registers, whatever the callee did. */
static void clobber_unsaved(Machine *machine, const RegMask *mask)
{
    Frame *frame = machine->frame;
    if (!mask)
        return;
    uint32_t name = machine->work;
    for (unsigned slot = 0; slot < PHYSICAL_SCALARS; slot++) {
        bool ordinary = slot < DWORD_TTMP0 || slot - SLOT_VCC < 2 || slot == SLOT_M0;
        bool reserved = frame->program->stack_shift && slot < 4; /* the scratch descriptor */
        if (ordinary && !reserved && !bitset_has(mask->preserved, slot))
            frame->scalars[slot] = (Word){machine->garbage[name++ % GARBAGE_WORDS], UINT32_MAX};
    }
    frame->scalars[SLOT_SCC].undefined = 1;
    for (unsigned slot = 0; slot < PHYSICAL_VECTORS; slot++)
        if (frame->vectors[slot] && !bitset_has(mask->preserved, DWORD_VGPR0 + slot)) {
            Lanes garbage;
            machine_garbage(machine, &garbage, name++);
            lanes_merge(frame->vectors[slot], &garbage, machine->exec, ALL_BYTES);
        }
}

/* The values of some physical registers, on their way between two frames. */
static GArray *gather(Machine *machine, const Ref *refs, unsigned count)
{
    GArray *values = g_array_new(false, false, sizeof(Lanes));
    for (unsigned i = 0; i < count; i++)
        for (unsigned dword = 0; dword < refs[i].dwords; dword++) {
            Lanes room = {0};
            g_array_append_vals(values, machine_read(machine, &refs[i], dword, &room), 1);
        }
    return values;
}

static void scatter(Machine *machine, const Ref *refs, unsigned count, GArray *values)
{
    const Lanes *value = (const Lanes *)values->data;
    for (unsigned i = 0; i < count; i++)
        for (unsigned dword = 0; dword < refs[i].dwords; dword++, value++)
            if (refs[i].kind == REF_VECTOR && refs[i].slot < PHYSICAL_VECTORS) {
                Lanes *to = frame_vector(machine, machine->frame, refs[i].slot + dword);
                lanes_merge(to, value, machine->exec, ALL_BYTES);
                to->writes = value->writes;
            } else if (refs[i].kind == REF_SCALAR && refs[i].slot < DWORD_TTMP0) {
                machine->frame->scalars[refs[i].slot + dword] = lanes_get(value, 0);
            }
    g_array_unref(values);
}

static void enter(Machine *machine, const Step *step, const Program *callee)
{
    Frame *caller = machine->frame;
    Word scalars[PHYSICAL_SCALARS];
    memcpy(scalars, caller->scalars, sizeof scalars);
    GArray *arguments = gather(machine, step->in + 1, step->count - 1);
    uint32_t stack_base = scalars[SLOT_STACK_POINTER].value >> caller->program->stack_shift;
    const Step *call = step;
    if (step->call->is_tail) {
        call = caller->call;
        stack_base = caller->program->has_frame ? stack_base : caller->stack_base;
        machine_pop_frame(machine);
    }
    Frame *frame = machine_push_frame(machine, callee, stack_base);
    frame->call = call;
    memcpy(frame->scalars, scalars, sizeof scalars);
    scatter(machine, step->in + 1, step->count - 1, arguments);
    frame->scalars[SLOT_STACK_POINTER] = (Word){stack_base << callee->stack_shift, 0};
}

static void leave(Machine *machine)
{
    const Step *call = machine->frame->call;
    const CallSite *site = call->call;
    Word mode = machine->frame->scalars[SLOT_MODE];
    GArray *results = gather(machine, site->results, site->result_count);
    machine_pop_frame(machine);
    Word *scalars = machine->frame->scalars;
    scalars[SLOT_MODE] = mode;
    machine->exec =
        join_dwords(scalars[SLOT_EXEC].value, scalars[SLOT_EXEC + 1].value) & machine->all_lanes;
    clobber_unsaved(machine, site->mask);
    scatter(machine, site->results, site->result_count, results);
    machine->next = call + 1;
}

static void call_outside(Machine *machine, const Step *step, const char *name)
{
    const CallSite *site = step->call;
    bool by_address = !name;
    if (machine->exec)
        show(machine, by_address ? "an unknown function" : name, step->in + !by_address,
             step->count - !by_address);
    if (site->is_tail && !machine->frame->caller) {
        machine->state = RUN_FINISHED;
        return;
    }
    if (site->is_tail) {
        site = machine->frame->call->call;
        leave(machine);
    }
    clobber_unsaved(machine, site->mask);
    for (unsigned i = 0; i < site->result_count; i++)
        receive(machine, &site->results[i]);
}

void run_call(Machine *machine, const Step *step)
{
    Library *library = machine->program->library;
    Word low = machine_read_word(machine, &step->in[0], 0),
         high = machine_read_word(machine, &step->in[0], 1);
    const char *name = library_name(library, join_dwords(low.value, high.value));
    /* Tests often leave the address undefined, and name the callee beside it. */
    if (!name && (low.undefined || !span_length(machine->frame->program->fn->ir_definition)))
        name = step->call->callee;
    bool recurses = name && strcmp(name, machine->program->fn->name) == 0;
    const Program *callee = recurses ? machine->program
                            : name   ? library_program(library, name)
                                     : NULL;
    if (step->call->is_tail)
        note_clobbers(machine);
    if (!callee || callee->wave_size != machine->program->wave_size)
        call_outside(machine, step, name);
    else if (machine->frame->depth >= DEEPEST_CALL)
        machine_stop(machine, RUN_ENDLESS, "its calls nest too deeply", machine->exec);
    else
        enter(machine, step, callee);
}

void run_end(Machine *machine, const Step *step)
{
    show(machine, step->words, step->in, step->count);
    machine->state = RUN_FINISHED;
}

void run_return(Machine *machine, const Step *step)
{
    if (machine->frame->caller) {
        leave(machine);
        return;
    }
    note_clobbers(machine);
    run_end(machine, step);
}

void run_unreachable(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        machine_fault(machine, "it reaches code that is marked unreachable", machine->exec);
}

void run_unsupported(Machine *machine, const Step *step)
{
    machine_stop(machine, RUN_UNSUPPORTED, step->words, 0);
}

void run_signal(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        work_group_signal(machine);
}

void run_wait(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        work_group_wait(machine);
}

void run_wave_barrier(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        memory_barrier(machine->memory, machine->index);
}
