/* Loads, stores and atomics. Every address is first made a flat one. */
#include "check/audit.h"
#include "check/search/probe.h"
#include "wave/run/steps.h"

enum {
    MOST_DWORDS = 32,
    LANES_PER_WORK = 8,
    DESCRIPTOR_ADDRESS_BITS = 48,
    DESCRIPTOR_STRIDE_BITS = 14,
    PRIVATE_APERTURE_SHIFT = 58, /* below it, a flat address may say which lane it is for */
};

typedef struct Addresses {
    uint64_t of[LANES];
    LaneMask lanes, undefined;
    LaneMask on_stack;
} Addresses;

uint32_t machine_input(Machine *machine, uint64_t address)
{
    uint32_t value;
    if (address_region(address) == REGION_SYMBOLS && !inputs_is_patched(machine->inputs, address) &&
        library_read(machine->program->library, address, &value))
        return value;
    value = inputs_word(machine->inputs, address);
    OBSERVE(machine, input, address, value);
    if (machine->probe)
        probe_input(machine, address, value);
    return value;
}

/* What an address is added up from. */
typedef struct Terms {
    const Lanes *base[2], *index, *scalar, *record;
    Lanes room[5];
} Terms;

static const Lanes *read_term(Machine *machine, const Ref *ref, unsigned dword, Lanes *room,
                              Addresses *addresses)
{
    const Lanes *lanes = ref->kind ? machine_read(machine, ref, dword, room) : &lanes_of_zeros;
    addresses->undefined |= lanes_undefined(lanes) & addresses->lanes;
    return lanes;
}

static uint64_t private_address(const Machine *machine, const Access *access, const Terms *terms,
                                unsigned lane)
{
    uint32_t index = terms->index->value[lane];
    uint32_t scalar = terms->scalar->value[lane] >> access->scalar_shift;
    bool from_scalar = machine_is_object_address(machine, scalar);
    uint32_t address = stack_offset_address(machine, from_scalar ? scalar : index, access->offset);
    return address_in_lane(
        REGION_PRIVATE, lane,
        address + (from_scalar ? index * access->scale : scalar + index * (access->scale - 1)));
}

static uint64_t flat_address(const Machine *machine, const Access *access, const Terms *terms,
                             unsigned lane)
{
    uint64_t base = lanes_join(terms->base[0], terms->base[1], lane);
    uint32_t index = terms->index->value[lane];
    uint64_t offset =
        ((access->signed_index ? (uint64_t)(int32_t)index : index) + terms->scalar->value[lane]) *
            access->scale +
        access->offset;
    switch (access->space) {
    case SPACE_PRIVATE: return private_address(machine, access, terms, lane);
    case SPACE_LOCAL: return address_in(REGION_LOCAL, (uint32_t)offset);
    case SPACE_BUFFER:
        return (base & low_bits(DESCRIPTOR_ADDRESS_BITS)) + (uint32_t)offset +
               (base >> DESCRIPTOR_ADDRESS_BITS & low_bits(DESCRIPTOR_STRIDE_BITS)) *
                   terms->record->value[lane];
    case SPACE_FLAT:
        if ((base ^ address_in(REGION_PRIVATE, 0)) >> PRIVATE_APERTURE_SHIFT == 0 &&
            !(base >> 32 & low_bits(16)))
            return address_in_lane(REGION_PRIVATE, lane, base + offset);
        return base + offset;
    default: return base + offset;
    }
}

static unsigned dwords_of(const Access *access)
{
    return MIN((access->bytes + DWORD_BYTES - 1) / DWORD_BYTES, MOST_DWORDS);
}

static void find_addresses(Machine *machine, const Step *step, Addresses *addresses)
{
    const Access *access = &step->access;
    bool once = access->scalar && !machine_is_vector(machine, &step->in[IN_BASE]) &&
                !machine_is_vector(machine, &step->in[IN_SCALAR_OFFSET]);
    Terms terms;
    addresses->lanes = once ? lane_bit(lanes_first(machine->exec)) : step_lanes(machine, step);
    addresses->undefined = addresses->on_stack = 0;
    terms.base[0] = read_term(machine, &step->in[IN_BASE], 0, &terms.room[0], addresses);
    terms.base[1] = read_term(machine, &step->in[IN_BASE], 1, &terms.room[1], addresses);
    terms.index = read_term(machine, &step->in[IN_INDEX], 0, &terms.room[2], addresses);
    terms.scalar = read_term(machine, &step->in[IN_SCALAR_OFFSET], 0, &terms.room[3], addresses);
    terms.record = read_term(machine, &step->in[IN_RECORD], 0, &terms.room[4], addresses);
    bool may_be_private = access->space == SPACE_PRIVATE || access->space == SPACE_FLAT;
    FOR_LANES (lane, addresses->lanes) {
        uint64_t address = addresses->of[lane] = flat_address(machine, access, &terms, lane);
        if (may_be_private && address >> 32 == address_in_lane(REGION_PRIVATE, lane, 0) >> 32 &&
            !stack_is_outside(machine, address))
            addresses->on_stack |= lane_bit(lane);
    }
    machine->work +=
        __builtin_popcountll(addresses->lanes) * (dwords_of(access) + 1) / LANES_PER_WORK;
    /* The addresses of stack objects differ between states without anything being wrong. */
    if (addresses->on_stack)
        OBSERVE(machine, discard_reads);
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
        machine_note_read(machine, cell->writes, UINT64_MAX, false);
    }
}

static void store_stack(Machine *machine, uint32_t address, unsigned bytes,
                        const Lanes *const *data, LaneMask lanes)
{
    for (unsigned done = 0, count; done < bytes; done += count) {
        count = piece_bytes(address, done, bytes);
        unsigned first_byte = (address + done) % DWORD_BYTES;
        Lanes *cell = stack_cell(machine, address + done, count);
        if (!cell) {
            machine_fault(machine, "a store is outside its stack object", lanes);
            machine->fault_lanes |= lanes;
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
    if (machine->probe && !memory_may_hold(machine->memory, address))
        probe_input(machine, address, word.value);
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

static unsigned bytes_in_dword(const Access *access, unsigned dword)
{
    return MIN(DWORD_BYTES, access->bytes - dword * DWORD_BYTES);
}

static void load_dword(Machine *machine, const Addresses *addresses, unsigned dword, unsigned bytes,
                       Lanes *data)
{
    Word word = {0, 0};
    uint64_t last = 0;
    bool same_for_all = false;
    FOR_LANES (lane, addresses->lanes & ~addresses->on_stack) {
        uint64_t address = addresses->of[lane] + dword * DWORD_BYTES;
        if (address != last || !same_for_all) {
            word = load_word(machine, address, bytes, lane);
            same_for_all = !memory_may_hold(machine->memory, address) &&
                           !memory_may_hold(machine->memory, address + DWORD_BYTES);
        }
        last = address;
        data->value[lane] = word.value;
        if (word.undefined)
            lanes_mark(data, lane_bit(lane), word.undefined);
    }
}

static void load(Machine *machine, const Access *access, const Addresses *addresses, Lanes *data)
{
    for (unsigned dword = 0; dword < dwords_of(access); dword++) {
        lanes_fill(&data[dword], (Word){0, 0});
        load_dword(machine, addresses, dword, bytes_in_dword(access, dword), &data[dword]);
    }
    for (LaneMask rest = addresses->on_stack; rest;) {
        uint32_t address = addresses->of[lanes_first(rest)];
        load_stack(machine, address, access->bytes, data, take_alike(addresses, &rest));
    }
    for (unsigned dword = 0; addresses->undefined && dword < dwords_of(access); dword++)
        lanes_mark(&data[dword], addresses->undefined, UINT32_MAX);
}

static void store(Machine *machine, const Access *access, const Addresses *addresses,
                  const Lanes *const *data)
{
    bool shared = access->atomic || access->scalar || machine->inputs->lockstep;
    if (addresses->undefined)
        machine_fault(machine, "a store has an undefined address", addresses->undefined);
    for (unsigned dword = 0; dword < dwords_of(access); dword++) {
        LaneMask undefined = lanes_undefined(data[dword]);
        FOR_LANES (lane, addresses->lanes & ~addresses->on_stack)
            store_word(machine, addresses->of[lane] + dword * DWORD_BYTES,
                       bytes_in_dword(access, dword), lane,
                       undefined ? lanes_get(data[dword], lane)
                                 : (Word){data[dword]->value[lane], 0},
                       shared);
    }
    for (LaneMask rest = addresses->on_stack; rest;) {
        uint32_t address = addresses->of[lanes_first(rest)];
        store_stack(machine, address, access->bytes, data, take_alike(addresses, &rest));
    }
}

static void show_probe(Machine *machine, const Step *step, const Addresses *addresses,
                       const Lanes *data)
{
    unsigned lane = lanes_last(addresses->lanes);
    for (unsigned dword = 0; dword < step->access.bytes / DWORD_BYTES && dword < MOST_DWORDS;
         dword++) {
        uint64_t address = addresses->of[lane] + dword * DWORD_BYTES;
        if (!memory_may_hold(machine->memory, address))
            probe_load(machine, &step->out, dword, address, data[dword].value[lane]);
    }
}

static void report(Machine *machine, const Step *step, const Addresses *addresses,
                   const Lanes *const *data)
{
    MemoryEvent event = {step,
                         addresses->of,
                         addresses->lanes,
                         addresses->on_stack,
                         data,
                         .loads = step->run != run_store,
                         .stores = step->run != run_load};
    OBSERVE(machine, access, &event);
}

void run_load(Machine *machine, const Step *step)
{
    const Access *access = &step->access;
    Addresses addresses;
    Lanes data[MOST_DWORDS];
    find_addresses(machine, step, &addresses);
    load(machine, access, &addresses, data);
    const Lanes *loaded[MOST_DWORDS];
    for (unsigned dword = 0; dword < dwords_of(access); dword++)
        loaded[dword] = &data[dword];
    report(machine, step, &addresses, loaded);
    if (machine->audit)
        audit_access(machine->audit, access, addresses.of, addresses.lanes, NULL);
    if (machine->probe && addresses.lanes && !addresses.on_stack)
        show_probe(machine, step, &addresses, data);
    if (access->bytes < DWORD_BYTES)
        lanes_extract(data, data, 0, access->bytes, access->signed_result);
    for (unsigned dword = 0; dword < dwords_of(access); dword++)
        machine_write(machine, &step->out, dword, &data[dword], addresses.lanes);
}

void run_store(Machine *machine, const Step *step)
{
    Addresses addresses;
    Lanes room[MOST_DWORDS];
    const Lanes *data[MOST_DWORDS];
    find_addresses(machine, step, &addresses);
    for (unsigned dword = 0; dword < dwords_of(&step->access); dword++)
        data[dword] = (step->whole_wave ? machine_read_spilled : machine_read)(
            machine, &step->in[IN_DATA], dword, &room[dword]);
    store(machine, &step->access, &addresses, data);
    report(machine, step, &addresses, data);
    if (machine->audit)
        audit_access(machine->audit, &step->access, addresses.of, addresses.lanes, data);
}

/* Lanes take their turns from the lowest up. */
void run_atomic(Machine *machine, const Step *step)
{
    const Access *access = &step->access;
    Addresses all, one;
    Lanes room[2][2], old[2] = {0}, returned[2] = {0};
    Batch batch = {.in = {{&old[0], &old[1]}, {0}, {0}, {&old[0], &old[1]}}};
    find_addresses(machine, step, &all);
    report(machine, step, &all, NULL);
    for (unsigned i = 0; i < 4; i++)
        batch.in[1 + i / 2][i % 2] =
            machine_read(machine, &step->in[IN_DATA + i / 2], i % 2, &room[i / 2][i % 2]);
    FOR_LANES (lane, all.lanes) {
        one.of[lane] = all.of[lane];
        one.lanes = lane_bit(lane);
        one.undefined = all.undefined & one.lanes;
        one.on_stack = all.on_stack & one.lanes;
        load(machine, access, &one, old);
        operation_run(access->atomic, &batch, one.lanes);
        store(machine, access, &one, (const Lanes *[]){&batch.out[0], &batch.out[1]});
        for (unsigned dword = 0; dword < 2; dword++)
            lanes_set(&returned[dword], lane, lanes_get(&old[dword], lane));
        machine->work++;
    }
    for (unsigned dword = 0; dword < dwords_of(access); dword++)
        machine_write(machine, &step->out, dword, &returned[dword], all.lanes);
}
