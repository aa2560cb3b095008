/* Calls and returns. A callee in the module is run, in a frame of its own. Any other is shown its
 * arguments and the memory that they point to, and gives back new inputs. */
#include "function/conventions.h"
#include "wave/group.h"
#include "wave/run/access.h"
#include "wave/run/effects.h"
#include "wave/trace.h"

enum {
    MOST_STACK_ARGUMENT_BYTES = 1 << 12,
    GLOBAL_POINTEE_DWORDS = 4, /* nothing says how much is there */
    MOST_POINTEE_BYTES = 1 << 12,
    PIECE_BYTES = MOST_ACCESS_DWORDS * DWORD_BYTES, /* of a pointee, that are moved at once */
    FIRST_POINTEE_RESULT = DWORD_COUNT,
    PIECE_RESULT_SHIFT = 24,
};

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
    const Frame *frame = machine->frame;
    const RegMask *saved = frame->program->preserved;
    Lanes before, after;
    if (!saved || !frame->has_inputs)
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
        /* The scratch descriptor, and the stack and frame pointers. */
        bool reserved = (frame->program->stack_shift && slot < 4) || slot - SLOT_STACK_POINTER < 2;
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
    uint32_t stack_base = machine_stack_pointer(machine);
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
    stack_forget_arguments(machine);
    machine->next = call + 1;
}

static void show_stack_arguments(Machine *machine, Effect *effect)
{
    uint32_t base = machine_stack_pointer(machine);
    uint32_t end = MIN(machine->stack_high_water, base + MOST_STACK_ARGUMENT_BYTES);
    for (uint32_t address = base; address < end; address += DWORD_BYTES) {
        const Lanes *value = stack_fresh_cell(machine, address);
        if (value)
            effect_add_value(machine, effect, SHOWN_STACK_ARGUMENT, address - base, value);
    }
}

static Addresses private_addresses(const Machine *machine, uint32_t address)
{
    Addresses addresses = {.lanes = machine->exec,
                           .on_stack = stack_is_outside(machine, address) ? 0 : machine->exec};
    FOR_LANES (lane, machine->exec)
        addresses.of[lane] = address_in_lane(REGION_PRIVATE, lane, address);
    return addresses;
}

/* A tail call passes them where the function got its own, and may not need them all. */
static void show_reused_arguments(Machine *machine, Effect *effect)
{
    const Frame *frame = machine->frame;
    uint32_t bytes = MIN(frame->program->argument_bytes, MOST_STACK_ARGUMENT_BYTES);
    for (uint32_t offset = 0; offset < bytes; offset += DWORD_BYTES) {
        Lanes value;
        Addresses addresses = private_addresses(machine, frame->stack_base + offset);
        access_read(machine, &addresses, 1, &value);
        effect_add_value(machine, effect, SHOWN_STACK_ARGUMENT, offset, &value)->is_optional = true;
    }
}

/* Returns how many bytes the callee is taken to use there. On the stack that is the rest of the
 * object, where the first lane's pointer leads. */
static unsigned locate_pointee(Machine *machine, const PointerArgument *pointer, Addresses *found)
{
    Lanes room[2];
    const Lanes *low = machine_read(machine, &pointer->value, 0, &room[0]),
                *high = machine_read(machine, &pointer->value, 1, &room[1]);
    *found = (Addresses){.lanes = machine->exec & ~(lanes_undefined(low) | lanes_undefined(high))};
    machine->group->lost_stores |= pointer->is_written && found->lanes != machine->exec;
    found->lanes &= pointer->space == SPACE_FLAT ? ~(lanes_holding(low, 0) & lanes_holding(high, 0))
                                                 : ~lanes_holding(low, UINT32_MAX); /* null */
    FOR_LANES (lane, found->lanes) {
        uint64_t address = access_flat_address(pointer->space, lanes_join(low, high, lane), lane);
        found->of[lane] = address;
        if (address_region(address) == REGION_PRIVATE && !stack_is_outside(machine, address))
            found->on_stack |= lane_bit(lane);
    }
    /* Once the frame is laid out, such a pointer could lead anywhere. */
    LaneMask stray = 0;
    FOR_LANES (lane, machine->objects_end && !machine->frame->program->has_dynamic_objects
                         ? found->on_stack
                         : 0)
        stray |= (LaneMask)!stack_bytes_left(machine, low->value[lane]) << lane;
    if (stray)
        machine_fault(machine, "a callee is given a pointer outside its stack object", stray);
    if (!found->on_stack)
        return GLOBAL_POINTEE_DWORDS * DWORD_BYTES;
    uint32_t first = found->of[lanes_first(found->on_stack)];
    found->lanes = found->on_stack &= lanes_holding(low, first);
    return MIN(stack_bytes_left(machine, first), MOST_POINTEE_BYTES);
}

static void next_piece(Addresses *addresses)
{
    FOR_LANES (lane, addresses->lanes)
        addresses->of[lane] += PIECE_BYTES;
}

static void show_pointee(Machine *machine, Effect *effect, const PointerArgument *pointer)
{
    Addresses addresses;
    Lanes data[MOST_ACCESS_DWORDS];
    unsigned bytes = locate_pointee(machine, pointer, &addresses);
    for (unsigned at = 0; at < bytes; at += DWORD_BYTES) {
        if (at % PIECE_BYTES == 0) {
            access_read(machine, &addresses,
                        (MIN(bytes - at, PIECE_BYTES) + DWORD_BYTES - 1) / DWORD_BYTES, data);
            next_piece(&addresses);
        }
        Lanes *value = &data[at % PIECE_BYTES / DWORD_BYTES];
        for (unsigned byte = 0; byte < DWORD_BYTES; byte++)
            value->undefined[byte] |= at + byte < bytes ? ~addresses.lanes : UINT64_MAX;
        effect_add_value(machine, effect, SHOWN_POINTEE, pointee_key(pointer->argument, at), value)
            ->is_optional = true;
    }
}

/* Off the stack it is one dword, and none where the memory may be constant. */
static void fill_pointee(Machine *machine, const PointerArgument *pointer)
{
    Addresses addresses;
    Lanes data[MOST_ACCESS_DWORDS];
    unsigned bytes = locate_pointee(machine, pointer, &addresses);
    if (!addresses.on_stack) {
        bytes = DWORD_BYTES;
        FOR_LANES (lane, addresses.lanes)
            if (address_region(addresses.of[lane]) - 1 < REGION_LOCAL - 1)
                addresses.lanes &= ~lane_bit(lane);
    }
    for (unsigned at = 0; at < bytes; at += PIECE_BYTES, next_piece(&addresses)) {
        unsigned piece = MIN(bytes - at, PIECE_BYTES);
        uint32_t first = FIRST_POINTEE_RESULT + pointer->argument % 16 * MOST_ACCESS_DWORDS +
                         (at / PIECE_BYTES << PIECE_RESULT_SHIFT);
        for (unsigned dword = 0; dword * DWORD_BYTES < piece; dword++)
            effects_result(machine, first + dword, addresses.on_stack, &data[dword]);
        access_write(machine, &addresses, piece, data);
    }
}

static void show_call(Machine *machine, const Step *step, const char *name)
{
    const CallSite *site = step->call;
    Effect *effect = effects_add(machine, EFFECT_CALL, name ? name : "an unknown function",
                                 site->shown, site->shown_count);
    for (unsigned i = 0; i < effect->count; i++) {
        Shown *shown = &g_array_index(machine->shown, Shown, effect->first + i);
        shown->is_optional =
            site->has_special_inputs && conventions_is_special_input(shown->key - 1);
    }
    for (unsigned dword = 0; !name && dword < 2; dword++) {
        Lanes room;
        effect_add_value(machine, effect, SHOWN_ADDRESS, dword,
                         machine_read(machine, &step->in[0], dword, &room));
    }
    if (site->is_tail)
        show_reused_arguments(machine, effect);
    else
        show_stack_arguments(machine, effect);
    for (unsigned i = 0; i < site->pointer_count; i++)
        show_pointee(machine, effect, &site->pointers[i]);
    for (unsigned i = 0; i < site->pointer_count; i++)
        if (site->pointers[i].is_written)
            fill_pointee(machine, &site->pointers[i]);
}

static void call_outside(Machine *machine, const Step *step, const char *name)
{
    const CallSite *site = step->call;
    if (machine->exec)
        show_call(machine, step, name);
    if (site->is_tail && !machine->frame->caller) {
        effects_add(machine, EFFECT_END, "the end", NULL, 0);
        machine_finish(machine);
        return;
    }
    if (site->is_tail) {
        site = machine->frame->call->call;
        leave(machine);
    }
    clobber_unsaved(machine, site->mask);
    for (unsigned i = 0; i < site->result_count; i++) {
        const Ref *result = &site->results[i];
        effects_receive(machine, result, result->slot + (result->kind == REF_VECTOR) * DWORD_VGPR0);
    }
    for (unsigned i = 0; i < site->extended_count; i++) {
        const ExtendedResult *result = &site->extended[i];
        Lanes room, value = *machine_read(machine, &result->ref, 0, &room);
        FOR_LANES (lane, machine->exec) {
            uint32_t top = value.value[lane] << (32 - result->bits);
            value.value[lane] = result->is_signed ? (uint32_t)((int32_t)top >> (32 - result->bits))
                                                  : top >> (32 - result->bits);
        }
        machine_write(machine, &result->ref, 0, &value, machine->exec);
    }
}

static const char *name_at(const Machine *machine, const Lanes *low, const Lanes *high,
                           unsigned lane)
{
    return library_name(machine->program->library, lanes_join(low, high, lane));
}

/* Until it is put in a waterfall loop, a call may have an address for each lane. It then calls each
 * in that loop's order. Returns false if there is only one, or one is in the module. */
static bool call_each_address(Machine *machine, const Step *step)
{
    Lanes room, low = *machine_read(machine, &step->in[0], 0, &room),
                high = *machine_read(machine, &step->in[0], 1, &room);
    LaneMask all = machine->exec;
    unsigned first = lanes_first(all);
    if (!(all &
          ~(lanes_holding(&low, low.value[first]) & lanes_holding(&high, high.value[first]))) ||
        all & (lanes_undefined(&low) | lanes_undefined(&high)))
        return false;
    FOR_LANES (lane, all) {
        const char *name = name_at(machine, &low, &high, lane);
        if (step->call->is_tail || (name && library_program(machine->program->library, name))) {
            machine->spread_scalars = machine->picked_one_lane = true;
            return false;
        }
    }
    Word scalars[PHYSICAL_SCALARS];
    memcpy(scalars, machine->frame->scalars, sizeof scalars);
    for (LaneMask rest = all; rest; rest &= ~machine->exec) {
        first = lanes_first(rest);
        machine->exec =
            rest & lanes_holding(&low, low.value[first]) & lanes_holding(&high, high.value[first]);
        memcpy(machine->frame->scalars, scalars, sizeof scalars);
        call_outside(machine, step, name_at(machine, &low, &high, first));
    }
    machine->exec = all;
    stack_forget_arguments(machine);
    return true;
}

void run_call(Machine *machine, const Step *step)
{
    Library *library = machine->program->library;
    if (machine_is_vector(machine, &step->in[0]) && call_each_address(machine, step))
        return;
    Lanes room[2];
    Word low = lanes_get(machine_read(machine, &step->in[0], 0, &room[0]),
                         lanes_first(machine->exec)),
         high = lanes_get(machine_read(machine, &step->in[0], 1, &room[1]),
                          lanes_first(machine->exec));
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
    if (!callee || step->call->is_chain || callee->wave_size != machine->program->wave_size)
        call_outside(machine, step, name);
    else if (machine->frame->depth >= DEEPEST_CALL)
        machine_stop(machine, RUN_ENDLESS, "its calls nest too deeply", machine->exec);
    else
        enter(machine, step, callee);
    stack_forget_arguments(machine);
}

void run_return(Machine *machine, const Step *step)
{
    if (machine->frame->caller) {
        leave(machine);
        return;
    }
    note_clobbers(machine);
    effects_add(machine, EFFECT_RETURN, step->words, step->in, step->count);
    machine_finish(machine);
}

/* A function with no prologue yet is given room for one, so that its callees' frames lie beyond. */
void run_leave_room(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    enum { DISPLACEMENT = STACK_FRAME_ROOM / 4 - 16 };
    uint32_t room = STACK_FRAME_ROOM + (machine->group->displaces_stack ? DISPLACEMENT : 0);
    machine->frame->scalars[SLOT_STACK_POINTER].value += room
                                                         << machine->frame->program->stack_shift;
}
