/* Steps that move values between lanes, or between registers that an index picks. */
#include "wave/run/steps.h"

enum { NO_LANE = -1, QUAD = 4, ROW = 16 };

/* The values of dpp_ctrl. Those for rows are followed by a count. */
enum {
    DPP_ROW_LEFT = 0x100,
    DPP_ROW_RIGHT = 0x110,
    DPP_ROW_ROTATE = 0x120,
    DPP_WAVE_LEFT = 0x130,
    DPP_WAVE_ROTATE_LEFT = 0x134,
    DPP_WAVE_RIGHT = 0x138,
    DPP_WAVE_ROTATE_RIGHT = 0x13c,
    DPP_MIRROR = 0x140,
    DPP_HALF_MIRROR = 0x141,
    DPP_BROADCAST15 = 0x142,
    DPP_BROADCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XOR = 0x160,
};

static unsigned read_lane_number(Machine *machine, const Ref *ref, bool *undefined)
{
    Word word = machine_read_word(machine, ref, 0);
    unsigned mask = machine->program->wave_size - 1;
    *undefined = word.undefined & mask;
    return word.value & mask;
}

void run_read_lane(Machine *machine, const Step *step)
{
    Lanes room;
    bool undefined = false;
    unsigned lane = step->count > 1 ? read_lane_number(machine, &step->in[1], &undefined)
                                    : lanes_first(step_lanes(machine, step));
    const Lanes *from = machine_read(machine, &step->in[0], 0, &room);
    Word word = lanes_get(from, lane);
    if (step->count == 1 && machine->exec & ~lanes_holding(from, word.value))
        machine->picked_one_lane = true;
    if (word.undefined && from != &room)
        OBSERVE(machine, lost_lane, from->writes, lane);
    machine_write_word(machine, &step->out, 0,
                       (Word){word.value, undefined ? UINT32_MAX : word.undefined});
}

void run_write_lane(Machine *machine, const Step *step)
{
    Lanes room;
    bool undefined;
    unsigned lane = read_lane_number(machine, &step->in[1], &undefined);
    if (undefined)
        machine_fault(machine, "the lane to write is undefined", 0);
    machine_write(machine, &step->out, 0, machine_read_spilled(machine, &step->in[0], 0, &room),
                  lane_bit(lane));
}

static int quad_source(unsigned selectors, int lane)
{
    return lane - lane % QUAD + (selectors >> 2 * (lane % QUAD) & 3);
}

static int dpp_source(unsigned control, int lane, int wave_size)
{
    int count = control % ROW, column = lane % ROW, row = lane - column;
    if (control < DPP_ROW_LEFT)
        return quad_source(control, lane);
    switch (control - count) {
    case DPP_ROW_LEFT: return column + count < ROW ? lane + count : NO_LANE;
    case DPP_ROW_RIGHT: return column >= count ? lane - count : NO_LANE;
    case DPP_ROW_ROTATE: return row + (column + ROW - count) % ROW;
    case DPP_ROW_SHARE: return row + count;
    case DPP_ROW_XOR: return lane ^ count;
    }
    switch (control) {
    case DPP_WAVE_LEFT: return lane + 1 < wave_size ? lane + 1 : NO_LANE;
    case DPP_WAVE_ROTATE_LEFT: return (lane + 1) % wave_size;
    case DPP_WAVE_RIGHT: return lane - 1;
    case DPP_WAVE_ROTATE_RIGHT: return (lane + wave_size - 1) % wave_size;
    case DPP_MIRROR: return lane ^ (ROW - 1);
    case DPP_HALF_MIRROR: return lane ^ (ROW / 2 - 1);
    case DPP_BROADCAST15: return row - 1;
    case DPP_BROADCAST31: return lane >= HALF_WAVE ? HALF_WAVE - 1 : NO_LANE;
    default: return NO_LANE;
    }
}

/* In its last two modes, the low bits of the pattern are those of a lane's number that stay. */
static int swizzle_source(unsigned control, int lane)
{
    enum { BY_QUADS = 0x8000, ROTATES = 0xc000, REVERSES = 0xe000, FIELD = 5 };
    unsigned mask = control % HALF_WAVE, column = 0;
    if (control >= REVERSES) {
        for (unsigned bit = 0; bit < FIELD; bit++)
            column |= (lane >> bit & 1) << (FIELD - 1 - bit);
        column = column >> __builtin_popcount(mask) | (lane & mask);
    } else if (control >= ROTATES) {
        unsigned count = control >> FIELD;
        column = (lane & mask) | ((control >> 2 * FIELD & 1 ? lane - count : lane + count) & ~mask);
    } else if (control >= BY_QUADS) {
        return quad_source(control, lane);
    } else {
        column = ((lane & control) | control >> FIELD) ^ control >> 2 * FIELD;
    }
    return lane - lane % HALF_WAVE + column % HALF_WAVE;
}

static int source_lane(const Machine *machine, const Step *step, const Lanes *const *selectors,
                       int lane)
{
    const Permutation *permutation = &step->permutation;
    int wave_size = machine->program->wave_size, column = lane % ROW;
    /* Two scalars hold four bits for each column; or one vector holds each lane's. */
    unsigned picked = step->count > 2 ? selectors[column / 8]->value[lane] >> 4 * (column % 8)
                                      : selectors[0]->value[lane];
    unsigned within = permutation->span - 1;
    switch (permutation->shuffle) {
    case SHUFFLE_DPP: return dpp_source(permutation->control, lane, wave_size);
    case SHUFFLE_DPP8: return lane - lane % 8 + (picked >> 3 * (lane % 8)) % 8;
    case SHUFFLE_SWIZZLE: return swizzle_source(permutation->control, lane);
    case SHUFFLE_ROW: return lane - column + picked % ROW;
    case SHUFFLE_ACROSS_ROWS: return ((lane - column) ^ ROW) + picked % ROW;
    case SHUFFLE_HALVES: return (lane ^ HALF_WAVE) % wave_size;
    default: return (lane & ~within) | ((picked + permutation->control) / DWORD_BYTES & within);
    }
}

/* For each lane, the lane that it reads. Returns those that have one. */
static LaneMask find_sources(const Machine *machine, const Step *step,
                             const Lanes *const *selectors, uint8_t *sources)
{
    LaneMask lanes = step_lanes(machine, step), found = 0;
    LaneMask readable = step->permutation.reads_inactive ? machine->all_lanes : lanes;
    FOR_LANES (lane, lanes) {
        int other = source_lane(machine, step, selectors, lane);
        if (step->permutation.shuffle == SHUFFLE_SCATTER) {
            sources[other] = lane;
            found |= lane_bit(other);
        } else if (other != NO_LANE && readable >> other & 1) {
            sources[lane] = other;
            found |= lane_bit(lane);
        }
    }
    return found & lanes;
}

static LaneMask enabled_lanes(const Permutation *permutation)
{
    LaneMask rows = 0, banks = 0;
    for (unsigned i = 0; i < QUAD; i++) {
        rows |= permutation->row_mask >> i & 1 ? UINT64_C(0xffff) << ROW * i : 0;
        banks |= permutation->bank_mask >> i & 1 ? UINT64_C(0x000f000f000f000f) << QUAD * i : 0;
    }
    return rows & banks;
}

void run_shuffle(Machine *machine, const Step *step)
{
    const Permutation *permutation = &step->permutation;
    Lanes room[3], result;
    const Lanes *selectors[2];
    for (unsigned i = 0; i < 2; i++)
        selectors[i] = i + 1 < step->count ? machine_read(machine, &step->in[i + 1], 0, &room[i])
                                           : &lanes_of_zeros;
    uint8_t sources[LANES];
    LaneMask lanes = step_lanes(machine, step),
             found = find_sources(machine, step, selectors, sources);
    LaneMask served = (permutation->zero_fills ? lanes : found) & enabled_lanes(permutation);
    /* An address or a lane's own selector has all that counts in its low byte. */
    LaneMask unsure = lanes & (step->count > 2 || permutation->shuffle == SHUFFLE_DPP8
                                   ? lanes_undefined(selectors[0]) | lanes_undefined(selectors[1])
                                   : selectors[0]->undefined[0]);
    for (unsigned dword = 0; dword < step->out.dwords; dword++) {
        const Lanes *from = machine_read(machine, &step->in[0], dword, &room[2]);
        LaneMask undefined = lanes_undefined(from);
        result = lanes_of_zeros;
        FOR_LANES (lane, found)
            if (undefined >> sources[lane] & 1)
                lanes_set(&result, lane, lanes_get(from, sources[lane]));
            else
                result.value[lane] = from->value[sources[lane]];
        lanes_mark(&result, unsure && permutation->shuffle == SHUFFLE_SCATTER ? lanes : unsure,
                   UINT32_MAX);
        machine_write(machine, &step->out, dword, &result, served);
    }
    machine->gate = served;
    machine->work += machine->program->wave_size / QUAD;
}

void run_reduce(Machine *machine, const Step *step)
{
    Lanes room[2];
    const Lanes *low = machine_read(machine, &step->in[0], 0, &room[0]);
    const Lanes *high = machine_read(machine, &step->in[0], 1, &room[1]);
    LaneMask lanes = step_lanes(machine, step);
    uint64_t in[MAX_SOURCES] = {0};
    FOR_LANES (lane, lanes) {
        in[1] = lanes_join(low, high, lane);
        in[0] = lane == lanes_first(lanes) && step->count == 1 ? in[1]
                                                               : step->arithmetic.value->one(in);
    }
    bool undefined = !lanes || (lanes_undefined(low) | lanes_undefined(high)) & lanes;
    for (unsigned dword = 0; dword < 2; dword++)
        machine_write_word(machine, &step->out, dword,
                           (Word){in[0] >> 32 * dword, -(uint32_t)undefined});
}

/* Calls for each set of lanes whose index is the same. Out of range, the element is REF_NONE. */
static void each_element(Machine *machine, const Step *step, const Ref *tuple, unsigned width,
                         void (*act)(Machine *, const Step *, const Ref *element, LaneMask))
{
    Lanes room, indices = *machine_read(machine, &step->in[1], 0, &room);
    LaneMask rest = step->out.kind == REF_SCALAR ? lane_bit(lanes_first(machine->exec))
                                                 : step_lanes(machine, step);
    while (rest) {
        uint32_t index = indices.value[lanes_first(rest)], dword = index + step->in[2].constant;
        LaneMask lanes = rest & lanes_holding(&indices, index);
        bool valid = dword < tuple->dwords && dword + width <= tuple->dwords &&
                     !(lanes_undefined(&indices) & lanes);
        act(machine, step,
            &(Ref){valid ? tuple->kind : REF_NONE, width, .slot = tuple->slot + dword}, lanes);
        rest &= ~lanes;
    }
}

static void move_lanes(Machine *machine, const Ref *to, const Ref *from, LaneMask lanes)
{
    Lanes room;
    for (unsigned dword = 0; dword < to->dwords; dword++)
        machine_write(machine, to, dword, machine_read(machine, from, dword, &room), lanes);
}

static void read_element(Machine *machine, const Step *step, const Ref *element, LaneMask lanes)
{
    move_lanes(machine, &step->out, element->kind ? element : &(Ref){.flags = REF_UNDEF}, lanes);
}

static void write_element(Machine *machine, const Step *step, const Ref *element, LaneMask lanes)
{
    if (element->kind)
        move_lanes(machine, element, &step->in[0], lanes);
    else
        machine_fault(machine, "a register index is out of range", lanes);
}

void run_indexed_read(Machine *machine, const Step *step)
{
    each_element(machine, step, &step->in[0], step->out.dwords, read_element);
}

void run_indexed_write(Machine *machine, const Step *step)
{
    each_element(machine, step, &step->out, step->in[0].dwords, write_element);
}
