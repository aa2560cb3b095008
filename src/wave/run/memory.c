/* Loads, stores and atomics. The stack keeps a dword for all lanes together, and the rest of memory
 * one for each address. */
#include "wave/generic/choices.h"
#include "wave/group.h"
#include "wave/run/access.h"

enum { POLLS_PER_TURN = 16 };

uint32_t machine_initial_word(const Machine *machine, uint64_t address)
{
    uint32_t value;
    if (address_region(address) == REGION_SYMBOLS && !inputs_is_patched(machine->inputs, address) &&
        library_read(machine->program->library, address, &value))
        return value;
    return inputs_word(machine->inputs, address);
}

uint32_t machine_input(Machine *machine, uint64_t address)
{
    uint32_t value = machine_initial_word(machine, address);
    OBSERVE(machine, input, address, value);
    return value;
}

/* Takes out of *rest the lanes that have the same stack address as its first. */
static LaneMask take_alike(const Addresses *addresses, LaneMask *rest)
{
    LaneMask alike = 0;
    uint32_t address = addresses->of[lanes_first(*rest)];
    FOR_LANES (lane, *rest)
        alike |= (LaneMask)((uint32_t)addresses->of[lane] == address) << lane;
    *rest &= ~alike;
    return alike;
}

static void copy_bytes(Lanes *to, unsigned to_byte, const Lanes *from, unsigned from_byte,
                       unsigned count, LaneMask lanes)
{
    Lanes moved;
    if (to_byte != from_byte) {
        lanes_extract(&moved, from, from_byte, count, false);
        lanes_shift_up(&moved, &moved, to_byte);
        from = &moved;
    }
    lanes_merge(to, from, lanes, low_bits(count) << to_byte);
}

/* How many bytes from here on lie in one dword of memory and in one of the register. */
static unsigned piece_bytes(uint64_t address, unsigned done, unsigned bytes)
{
    return MIN(bytes - done, DWORD_BYTES - MAX((address + done) % DWORD_BYTES, done % DWORD_BYTES));
}

static void load_stack(Machine *machine, uint32_t address, unsigned bytes, Lanes *data,
                       LaneMask lanes)
{
    for (unsigned done = 0, count; done < bytes; done += count) {
        count = piece_bytes(address, done, bytes);
        Lanes nothing;
        const Lanes *cell = stack_cell(machine, address + done, count);
        if (!cell) {
            machine_garbage(machine, &nothing, done);
            cell = &nothing;
        }
        copy_bytes(&data[done / DWORD_BYTES], done % DWORD_BYTES, cell,
                   (address + done) % DWORD_BYTES, count, lanes);
        data[done / DWORD_BYTES].writes = cell->writes;
        machine_note_read(machine, cell->writes, UINT64_MAX, false);
    }
}

static void store_stack(Machine *machine, uint32_t address, unsigned bytes,
                        const Lanes *const *data, LaneMask lanes)
{
    for (unsigned done = 0, count; done < bytes; done += count) {
        count = piece_bytes(address, done, bytes);
        unsigned first_byte = (address + done) % DWORD_BYTES;
        Lanes *cell = stack_cell_to_store(machine, address + done, count);
        if (!cell) {
            machine_fault(machine, "a store is outside its stack object", lanes);
            machine->group->fault.lanes |= lanes;
            return;
        }
        copy_bytes(cell, first_byte, data[done / DWORD_BYTES], done % DWORD_BYTES, count, lanes);
        cell->writes =
            machine_note_write(machine, cell->writes, lanes, low_bits(count) << first_byte, cell);
    }
}

Word machine_stored(Machine *machine, uint64_t address, unsigned lane, const Write **write)
{
    Word word = {0, 0};
    lane += lane == ALL_LANES_SEE ? 0 : machine->index * LANES;
    const Cell *cell = memory_overlay(machine->memory, address, lane, &word);
    if (!cell || cell->written != ALL_BYTES) {
        word = (Word){machine_input(machine, address), 0};
        if (cell)
            memory_overlay(machine->memory, address, lane, &word);
    }
    if (write)
        *write = cell ? cell->write : NULL;
    return word;
}

static Word load_word(Machine *machine, uint64_t address, unsigned bytes, unsigned lane)
{
    unsigned skipped = address % DWORD_BYTES;
    const Write *write;
    Word low = machine_stored(machine, address - skipped, lane, &write), high = {0, 0};
    machine_note_read(machine, write, lane_bit(lane), false);
    if (G_LIKELY(!skipped))
        return low;
    if (skipped + bytes > DWORD_BYTES)
        high = machine_stored(machine, address - skipped + DWORD_BYTES, lane, NULL);
    Word word = {join_dwords(low.value, high.value) >> 8 * skipped,
                 join_dwords(low.undefined, high.undefined) >> 8 * skipped};
    if (machine->observers && !memory_may_hold(machine->memory, address))
        OBSERVE(machine, input, address, word.value);
    return word;
}

static void store_word(Machine *machine, uint64_t address, unsigned bytes, unsigned lane, Word word,
                       bool shared)
{
    unsigned skipped = address % DWORD_BYTES, mask = low_bits(bytes) << skipped;
    uint64_t value = (uint64_t)word.value << 8 * skipped,
             undefined = (uint64_t)word.undefined << 8 * skipped;
    const Write *write = machine->tracer ? machine_note_word(machine, lane_bit(lane), word) : NULL;
    lane += machine->index * LANES;
    for (address -= skipped; mask;
         address += DWORD_BYTES, mask >>= DWORD_BYTES, value >>= 32, undefined >>= 32) {
        if (shared)
            memory_publish(machine->memory, address, lane);
        memory_store(machine->memory, address, shared ? ALL_LANES_SEE : lane,
                     (Word){value, undefined}, mask & ALL_BYTES, write);
    }
}

Word machine_peek(Machine *machine, uint64_t address, unsigned lane, const Write **write)
{
    if (address_region(address) != REGION_PRIVATE || stack_is_outside(machine, address))
        return machine_stored(machine, address, lane, write);
    const Lanes *cell = stack_cell(machine, address, DWORD_BYTES);
    if (write)
        *write = cell ? cell->writes : NULL;
    return cell ? lanes_get(cell, lane) : (Word){0, UINT32_MAX};
}

/* The lanes that reach memory off the stack with the bytes up to `end`. */
static LaneMask lanes_in_range(const Addresses *addresses, unsigned end)
{
    LaneMask lanes = addresses->lanes & ~addresses->on_stack;
    FOR_LANES (lane, addresses->clipped & lanes)
        if (addresses->room[lane] < end)
            lanes &= ~lane_bit(lane);
    return lanes;
}

static void load_dword(Machine *machine, const Addresses *addresses, unsigned done, unsigned bytes,
                       Lanes *data)
{
    Word word = {0, 0};
    uint64_t last = 0;
    bool same_for_all = false;
    FOR_LANES (lane, lanes_in_range(addresses, done + bytes)) {
        uint64_t address = addresses->of[lane] + done;
        if (address != last || !same_for_all) {
            same_for_all = !memory_may_hold(machine->memory, address) &&
                           !memory_may_hold(machine->memory, address + DWORD_BYTES);
            word = same_for_all && address % DWORD_BYTES == 0
                       ? (Word){machine_input(machine, address), 0}
                       : load_word(machine, address, bytes, lane);
        }
        last = address;
        data->value[lane] = word.value;
        if (word.undefined)
            lanes_mark(data, lane_bit(lane), word.undefined);
    }
}

static void load(Machine *machine, const Addresses *addresses, unsigned bytes, Lanes *data)
{
    for (unsigned done = 0; done < bytes; done += DWORD_BYTES) {
        Lanes *dword = &data[done / DWORD_BYTES];
        lanes_fill(dword, (Word){0, 0});
        dword->writes = NULL;
        load_dword(machine, addresses, done, MIN(DWORD_BYTES, bytes - done), dword);
    }
    for (LaneMask rest = addresses->on_stack; rest;) {
        uint32_t address = addresses->of[lanes_first(rest)];
        load_stack(machine, address, bytes, data, take_alike(addresses, &rest));
    }
    for (unsigned done = 0; addresses->undefined && done < bytes; done += DWORD_BYTES)
        lanes_mark(&data[done / DWORD_BYTES], addresses->undefined, UINT32_MAX);
}

static void store(Machine *machine, const Addresses *addresses, unsigned bytes,
                  const Lanes *const *data, bool shared)
{
    if (addresses->undefined)
        machine_fault(machine, "a store has an undefined address", addresses->undefined);
    for (unsigned done = 0; done < bytes; done += DWORD_BYTES) {
        const Lanes *dword = data[done / DWORD_BYTES];
        unsigned count = MIN(DWORD_BYTES, bytes - done);
        LaneMask undefined = lanes_undefined(dword);
        FOR_LANES (lane, lanes_in_range(addresses, done + count))
            store_word(machine, addresses->of[lane] + done, count, lane,
                       undefined ? lanes_get(dword, lane) : (Word){dword->value[lane], 0},
                       shared || machine->inputs->lockstep);
    }
    for (LaneMask rest = addresses->on_stack; rest;) {
        uint32_t address = addresses->of[lanes_first(rest)];
        store_stack(machine, address, bytes, data, take_alike(addresses, &rest));
    }
}

static void point_to(const Lanes **pointers, const Lanes *data, unsigned bytes)
{
    for (unsigned dword = 0; dword * DWORD_BYTES < bytes; dword++)
        pointers[dword] = &data[dword];
}

void access_read(Machine *machine, const Addresses *addresses, unsigned dwords, Lanes *data)
{
    load(machine, addresses, dwords * DWORD_BYTES, data);
}

void access_write(Machine *machine, const Addresses *addresses, unsigned bytes, const Lanes *data)
{
    const Lanes *pointers[MOST_ACCESS_DWORDS];
    point_to(pointers, data, bytes);
    store(machine, addresses, bytes, pointers, false);
}

static void report(Machine *machine, MemoryEvent event, const Addresses *addresses)
{
    event.addresses = addresses->of;
    event.lanes = lanes_in_range(addresses, 1) | addresses->on_stack;
    event.on_stack = addresses->on_stack;
    OBSERVE(machine, access, &event);
}

/* A wave that keeps reading what other waves may write could be waiting for one of them. */
static void poll(Machine *machine, const Access *access, LaneMask lanes)
{
    if (access->is_atomic && lanes && ++machine->polls % POLLS_PER_TURN == 0)
        work_group_yield(machine);
}

void access_load(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                 Lanes *data)
{
    Addresses addresses;
    access_locate(machine, step, access, lanes, &addresses);
    /* What it copies is a store, or an input that nothing wrote, and never its address. */
    machine_note_read(machine, NULL, UINT64_MAX, false);
    load(machine, &addresses, access->bytes, data);
    if (machine->observers) {
        const Lanes *loaded[MOST_ACCESS_DWORDS];
        point_to(loaded, data, access->bytes);
        report(machine, (MemoryEvent){step, access, .data = loaded, .loads = true}, &addresses);
    }
    if (access->is_volatile && machine->exec)
        effects_add_volatile(machine, access, &addresses, NULL);
    poll(machine, access, lanes);
}

/* A volatile store keeps its data alive wherever it goes, so it needs no address. */
void access_store(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                  const Lanes *const *data, unsigned bytes)
{
    Addresses addresses;
    access_locate(machine, step, access, lanes, &addresses);
    if (access->is_volatile && machine->exec) {
        effects_add_volatile(machine, access, &addresses, data);
        machine->group->lost_stores |= addresses.undefined != 0;
        addresses.lanes &= access->space == SPACE_NOWHERE ? 0 : ~addresses.undefined;
        addresses.on_stack &= addresses.lanes;
        addresses.undefined = 0;
    }
    store(machine, &addresses, bytes, data,
          access->is_atomic || access->scalar || access->is_shared);
    report(machine, (MemoryEvent){step, access, .data = data, .stores = true}, &addresses);
}

void run_load(Machine *machine, const Step *step)
{
    const Access *access = &step->access;
    LaneMask lanes = access_lanes(machine, step);
    Lanes data[MOST_ACCESS_DWORDS];
    access_load(machine, step, access, lanes, data);
    if (access->bytes < DWORD_BYTES)
        lanes_extract(data, data, 0, access->bytes, access->signed_result);
    bool is_one = step->out.kind == REF_SCALAR && __builtin_popcountll(lanes) == 1;
    for (unsigned dword = 0; dword < access_dwords(access); dword++)
        if (is_one)
            machine_write_word(machine, &step->out, dword,
                               lanes_get(&data[dword], lanes_first(lanes)));
        else
            machine_write(machine, &step->out, dword, &data[dword], lanes);
}

void run_store(Machine *machine, const Step *step)
{
    Lanes room[MOST_ACCESS_DWORDS];
    const Lanes *data[MOST_ACCESS_DWORDS];
    LaneMask lanes = access_lanes(machine, step);
    unsigned bytes = step->access.bytes;
    for (unsigned dword = 0; dword * DWORD_BYTES < bytes; dword++)
        data[dword] = (step->whole_wave ? machine_read_spilled : machine_read)(
            machine, &step->in[IN_DATA], dword, &room[dword]);
    access_store(machine, step, &step->access, lanes, data, bytes);
}

void run_atomic(Machine *machine, const Step *step)
{
    const Access *access = &step->access;
    Addresses addresses;
    Lanes room[2][2], old[2] = {0}, returned[2] = {0};
    Batch batch = {.in = {{&old[0], &old[1]}, {0}, {0}, {&old[0], &old[1]}}};
    LaneMask lanes = access_lanes(machine, step);
    access_locate(machine, step, access, lanes, &addresses);
    report(machine, (MemoryEvent){step, access, .loads = true, .stores = true}, &addresses);
    for (unsigned i = 0; i < 4; i++)
        batch.in[1 + i / 2][i % 2] =
            machine_read(machine, &step->in[IN_DATA + i / 2], i % 2, &room[i / 2][i % 2]);
    LaneMask undefined = addresses.undefined, on_stack = addresses.on_stack;
    uint8_t order[LANES];
    for (unsigned turn = 0, turns = choices_order_lanes(machine, step, lanes, order); turn < turns;
         turn++) {
        unsigned lane = order[turn];
        addresses.lanes = lane_bit(lane);
        addresses.undefined = undefined & addresses.lanes;
        addresses.on_stack = on_stack & addresses.lanes;
        load(machine, &addresses, access->bytes, old);
        operation_run(access->atomic, &batch, addresses.lanes);
        store(machine, &addresses, access->bytes, (const Lanes *[]){&batch.out[0], &batch.out[1]},
              true);
        for (unsigned dword = 0; dword < 2; dword++)
            lanes_set(&returned[dword], lane, lanes_get(&old[dword], lane));
        machine->work++;
    }
    LaneMask open = choices_open_results(machine, step, addresses.clipped);
    for (unsigned dword = 0; dword < access_dwords(access); dword++) {
        lanes_mark(&returned[dword], open, UINT32_MAX);
        machine_write(machine, &step->out, dword, &returned[dword], lanes);
    }
    poll(machine, access, lanes);
}
