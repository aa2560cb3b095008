/* Works out each lane's flat address, with the range checks of buffers and of LDS. */
#include "wave/group.h"
#include "wave/run/access.h"

enum {
    LANES_PER_WORK = 8,
    PRIVATE_APERTURE_SHIFT = 58, /* below it, a flat address may say which lane it is for */
    NOWHERE_SPACE_SHIFT = 48,
    NOWHERE_COUNT_SHIFT = 16,
};

/* What an address is added up from. */
typedef struct Terms {
    const Lanes *base[4], *index, *scalar, *record;
    Lanes room[7];
} Terms;

typedef struct Descriptor {
    uint64_t base, records;
    uint32_t stride;
    bool checks_range;
} Descriptor;

static const Lanes *read_term(Machine *machine, const Ref *ref, unsigned dword, Lanes *room,
                              LaneMask *undefined)
{
    const Lanes *lanes = ref->kind ? machine_read(machine, ref, dword, room) : &lanes_of_zeros;
    *undefined |= lanes_undefined(lanes);
    return lanes;
}

static uint64_t offset_in(const Access *access, const Terms *terms, unsigned lane)
{
    uint32_t index = terms->index->value[lane];
    uint64_t extended = access->signed_index ? (uint64_t)(int32_t)index : index;
    return (extended + terms->scalar->value[lane]) * access->scale + access->offset;
}

static void clip(Addresses *addresses, const Access *access, unsigned lane, uint64_t offset,
                 uint64_t limit)
{
    if (offset + access->bytes > limit) {
        addresses->clipped |= lane_bit(lane);
        addresses->room[lane] = limit - MIN(limit, offset);
    }
}

static Descriptor read_descriptor(const Gpu *gpu, const Terms *terms, unsigned lane)
{
    enum { STRIDE_BITS = 14, CHECKS_NOTHING = 2 };
    uint64_t low = lanes_join(terms->base[0], terms->base[1], lane),
             high = lanes_join(terms->base[2], terms->base[3], lane);
    if (gpu_has(gpu, FEATURE_45_BIT_NUM_RECORDS_BUFFER_RESOURCE))
        return (Descriptor){low & low_bits(57), (low >> 57 | high << 7) & low_bits(45),
                            high >> 44 & low_bits(STRIDE_BITS), true};
    uint32_t records = high;
    return (Descriptor){low & low_bits(48), records, low >> 48 & low_bits(STRIDE_BITS),
                        gpu->generation < 10 || (high >> 60 & 3) != CHECKS_NOTHING || !records};
}

/* A buffer with a stride counts records, except on gfx8; any other counts bytes. Tests often leave
 * a descriptor undefined, and it then stands for a buffer of its own. */
static void locate_in_buffer(Machine *machine, const Access *access, const Terms *terms,
                             LaneMask unknown, Addresses *addresses)
{
    const Gpu *gpu = &machine->program->fn->gpu;
    machine->group->guessed_descriptor |= (unknown & addresses->lanes) != 0;
    LaneMask wrapping = 0;
    FOR_LANES (lane, addresses->lanes) {
        Descriptor buffer = unknown >> lane & 1
                                ? (Descriptor){.base = address_in(REGION_NOWHERE, 0), .stride = 1}
                                : read_descriptor(gpu, terms, lane);
        uint64_t record = terms->record->value[lane];
        uint64_t sum = offset_in(access, terms, lane);
        uint32_t within = sum;
        uint64_t offset = within + buffer.stride * record;
        wrapping |= (LaneMask)(sum > UINT32_MAX - access->bytes) << lane;
        addresses->of[lane] = buffer.base + offset;
        if (!buffer.checks_range)
            continue;
        if (!buffer.stride || gpu->generation < 9)
            clip(addresses, access, lane, offset, buffer.records);
        else if (record >= buffer.records)
            clip(addresses, access, lane, 0, 0);
    }
    /* A compiler may merge or split accesses as if this could not happen. */
    if (wrapping & ~addresses->clipped)
        machine_fault(machine, "a buffer offset wraps around", wrapping & ~addresses->clipped);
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

static Region aperture_of(uint64_t address)
{
    if ((address ^ address_in(REGION_PRIVATE, 0)) >> PRIVATE_APERTURE_SHIFT == 0 &&
        !(address >> 32 & low_bits(16)))
        return REGION_PRIVATE;
    return address >> 32 == address_in(REGION_LOCAL, 0) >> 32 ? REGION_LOCAL : REGION_ORDINARY;
}

/* The hardware chooses the aperture before it adds the instruction's offset. */
static uint64_t flat_address(uint64_t base, int32_t offset, unsigned lane)
{
    uint64_t address = base + offset;
    switch (aperture_of(base)) {
    case REGION_PRIVATE: return address_in_lane(REGION_PRIVATE, lane, address);
    case REGION_LOCAL: return address_in(REGION_LOCAL, (uint32_t)address);
    default: return aperture_of(address) ? address_in(REGION_STRAY, (uint32_t)address) : address;
    }
}

/* Loads and stores go to different places, since a compiler takes them not to alias. A volatile
 * load finds new values each time. */
static uint64_t nowhere_address(Machine *machine, const Step *step, const Access *access)
{
    uint32_t *counts = machine->nowhere_loads, count = 0;
    if (access->is_volatile && step->run == run_load) {
        count = 1 + counts[(uint32_t)access->offset % NOWHERE_BYTES];
        for (unsigned byte = 0; byte < access->bytes; byte++)
            counts[((uint32_t)access->offset + byte) % NOWHERE_BYTES]++;
    }
    uint64_t area = 1 + 2 * step->in[IN_BASE].constant + (step->run == run_load);
    return address_in(REGION_NOWHERE, area << NOWHERE_SPACE_SHIFT) +
           ((uint64_t)count << NOWHERE_COUNT_SHIFT) + (uint32_t)access->offset;
}

static void locate_elsewhere(Machine *machine, const Step *step, const Access *access,
                             const Terms *terms, Addresses *addresses)
{
    uint64_t *of = addresses->of;
    uint64_t nowhere = access->space == SPACE_NOWHERE && addresses->lanes
                           ? nowhere_address(machine, step, access)
                           : 0;
    FOR_LANES (lane, addresses->lanes) {
        uint64_t base = lanes_join(terms->base[0], terms->base[1], lane),
                 offset = offset_in(access, terms, lane);
        switch (access->space) {
        case SPACE_LOCAL:
            of[lane] = address_in(REGION_LOCAL, (uint32_t)offset);
            if (step->in[IN_BASE].kind && (uint32_t)base != UINT32_MAX)
                clip(addresses, access, lane, (uint32_t)offset, (uint32_t)base);
            continue;
        case SPACE_GDS: of[lane] = address_in(REGION_GDS, (uint32_t)offset); continue;
        case SPACE_NOWHERE: of[lane] = nowhere; continue;
        case SPACE_PRIVATE: of[lane] = private_address(machine, access, terms, lane); break;
        case SPACE_FLAT:
            of[lane] = flat_address(base + offset - access->offset, access->offset, lane);
            break;
        default: of[lane] = base + offset; continue;
        }
        if (of[lane] >> 32 == address_in_lane(REGION_PRIVATE, lane, 0) >> 32 &&
            !stack_is_outside(machine, of[lane]))
            addresses->on_stack |= lane_bit(lane);
    }
}

uint64_t access_flat_address(Space space, uint64_t pointer, unsigned lane)
{
    return space == SPACE_PRIVATE ? address_in_lane(REGION_PRIVATE, lane, pointer)
           : space == SPACE_LOCAL ? address_in(REGION_LOCAL, (uint32_t)pointer)
                                  : flat_address(pointer, 0, lane);
}

LaneMask access_lanes(const Machine *machine, const Step *step)
{
    bool once = step->access.scalar && !machine_is_vector(machine, &step->in[IN_BASE]) &&
                !machine_is_vector(machine, &step->in[IN_SCALAR_OFFSET]);
    return once ? lane_bit(lanes_first(machine->exec)) : step_lanes(machine, step);
}

void access_locate(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                   Addresses *addresses)
{
    const Ref *in = step->in;
    bool is_buffer = access->space == SPACE_BUFFER;
    LaneMask undefined = 0, unknown_base = 0;
    Terms terms;
    for (unsigned i = 0; i < (is_buffer ? 4 : 2); i++)
        terms.base[i] = read_term(machine, &in[IN_BASE], i, &terms.room[i], &unknown_base);
    terms.index = read_term(machine, &in[IN_INDEX], 0, &terms.room[4], &undefined);
    terms.scalar = read_term(machine, &in[IN_SCALAR_OFFSET], 0, &terms.room[5], &undefined);
    terms.record = read_term(machine, &in[IN_RECORD], 0, &terms.room[6], &undefined);
    addresses->lanes = lanes;
    addresses->undefined = lanes & (undefined | (is_buffer ? 0 : unknown_base));
    addresses->on_stack = addresses->clipped = 0;
    if (is_buffer)
        locate_in_buffer(machine, access, &terms, unknown_base, addresses);
    else
        locate_elsewhere(machine, step, access, &terms, addresses);
    machine->work += __builtin_popcountll(lanes) * (access_dwords(access) + 1) / LANES_PER_WORK;
    /* The addresses of stack objects differ between states without anything being wrong. */
    if (addresses->on_stack)
        OBSERVE(machine, discard_reads);
}
