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

static int swizzle_source(unsigned control, int lane)
{
    enum { BY_QUADS = 0x8000, FIELD = 5 };
    if (control & BY_QUADS)
        return quad_source(control, lane);
    unsigned column = ((lane & control) | control >> FIELD) ^ control >> 2 * FIELD;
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
    switch (permutation->shuffle) {
    case SHUFFLE_DPP: return dpp_source(permutation->control, lane, wave_size);
    case SHUFFLE_SWIZZLE: return swizzle_source(permutation->control, lane);
    case SHUFFLE_ROW: return lane - column + picked % ROW;
    case SHUFFLE_ACROSS_ROWS: return ((lane - column) ^ ROW) + picked % ROW;
    case SHUFFLE_HALVES: return (lane ^ HALF_WAVE) % wave_size;
    default: return (picked + permutation->control) / DWORD_BYTES % wave_size;
    }
}

void run_shuffle(Machine *machine, const Step *step)
{
    const Permutation *permutation = &step->permutation;
    LaneMask lanes = step_lanes(machine, step), served = 0;
    LaneMask readable = permutation->reads_inactive ? machine->all_lanes : lanes;
    Lanes room[3], result;
    const Lanes *selectors[2];
    for (unsigned i = 0; i < 2; i++)
        selectors[i] =
            machine_read(machine, i + 1 < step->count ? &step->in[i + 1] : &(Ref){0}, 0, &room[i]);
    for (unsigned dword = 0; dword < step->out.dwords; dword++) {
        const Lanes *from = machine_read(machine, &step->in[0], dword, &room[2]);
        lanes_fill(&result, (Word){0, 0});
        FOR_LANES (lane, lanes) {
            int other = source_lane(machine, step, selectors, lane);
            bool valid = other != NO_LANE && readable >> other & 1;
            if (permutation->shuffle == SHUFFLE_SCATTER)
                lanes_set(&result, other, lanes_get(from, lane));
            else if (valid)
                lanes_set(&result, lane, lanes_get(from, other));
            if ((valid || permutation->zero_fills) && permutation->row_mask >> lane / ROW & 1 &&
                permutation->bank_mask >> lane / QUAD % QUAD & 1)
                served |= lane_bit(lane);
        }
        LaneMask unsure = lanes & (lanes_undefined(selectors[0]) | lanes_undefined(selectors[1]));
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
        in[0] = lane == lanes_first(lanes) ? in[1] : step->arithmetic.value->one(in);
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
