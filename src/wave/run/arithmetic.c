/* Applies an operation, with the modifiers and the floating-point mode around it. */
#include "wave/run/steps.h"

#include <fenv.h>
#include <math.h>

/* The mode register has two bits of rounding and two of denormals for single precision, each
 * followed by the same for the other precisions. */
enum {
    KEEPS_INPUTS = 1,
    KEEPS_OUTPUTS = 2,
    BOTH_FIELDS = 5,
    MODE_ORDINARY = 0xf0, /* to nearest, keeping denormals */
    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
};

static const Operation *shape_of(const Arithmetic *arithmetic)
{
    return arithmetic->value ? arithmetic->value : arithmetic->flag;
}

/* The mode as it applies to one operation. */
static uint32_t step_mode(const Machine *machine, const Arithmetic *arithmetic)
{
    uint32_t mode = machine->frame->scalars[SLOT_MODE].value;
    if (arithmetic->options & MEANING_FLUSHES)
        mode &= ~MODE_ORDINARY;
    if (arithmetic->options & MEANING_KEEPS_INPUTS)
        mode |= KEEPS_INPUTS * BOTH_FIELDS << MODE_DENORMALS;
    if (arithmetic->options & MEANING_KEEPS_OUTPUTS)
        mode |= KEEPS_OUTPUTS * BOTH_FIELDS << MODE_DENORMALS;
    if (!arithmetic->has_ieee_bit)
        mode = (mode & ~MODE_IEEE) | MODE_DX10_CLAMP;
    if (arithmetic->rounding)
        mode = (mode & ~0xfU) | (arithmetic->rounding - 1) * BOTH_FIELDS;
    return mode;
}

static bool flushes(uint32_t mode, Format format, unsigned direction)
{
    unsigned field = MODE_DENORMALS + (format == AS_F32 ? 0 : 2);
    return format_is_float(format) && format != AS_BF16 && !(mode >> field & direction);
}

static uint64_t sign_of(Format format)
{
    return UINT64_C(1) << (8 * format_bytes(format) - 1);
}

static uint64_t flush(Format format, uint64_t bits)
{
    uint64_t least_normal = UINT64_C(1) << (format == AS_F64 ? 52 : format == AS_F32 ? 23 : 10);
    return (bits & (sign_of(format) - 1)) < least_normal ? bits & sign_of(format) : bits;
}

static void pair_set(Lanes *pair, unsigned lane, uint64_t bits)
{
    pair[0].value[lane] = bits;
    pair[1].value[lane] = bits >> 32;
}

/* Returns whether it left the host's rounding other than to nearest. */
static bool set_rounding(const Arithmetic *arithmetic, uint32_t mode)
{
    static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (!(arithmetic->options & MEANING_ROUNDS))
        return false;
    const Operation *operation = arithmetic->value;
    bool single = operation->result == AS_F32 && operation->sources[0] != AS_F64;
    unsigned direction = mode >> (single ? 0 : 2) & 3;
    return direction && fesetround(directions[direction]) == 0;
}

static uint64_t finish_float(const Arithmetic *arithmetic, uint32_t mode, uint64_t bits)
{
    static const double factors[] = {1, 2, 4, 0.5};
    Format format = arithmetic->value->result;
    bool flushing = flushes(mode, format, KEEPS_OUTPUTS);
    /* The hardware ignores omod in IEEE mode, and where results may be denormal. */
    unsigned omod = flushing && !(mode & MODE_IEEE) ? arithmetic->omod : 0;
    if (omod || arithmetic->clamps) {
        double value = float_value(format, flushing ? flush(format, bits) : bits) * factors[omod];
        if (arithmetic->clamps && (!isnan(value) || mode & MODE_DX10_CLAMP))
            value = value > 1 ? 1 : value > 0 ? value : 0;
        bits = float_bits(format, value);
    }
    return flushing ? flush(format, bits) : bits;
}

VECTORISED static void change_signs(Lanes *to, const Lanes *from, uint32_t cleared,
                                    uint32_t flipped)
{
    if (to != from)
        *to = *from;
    for (unsigned lane = 0; lane < LANES; lane++)
        to->value[lane] = (to->value[lane] & ~cleared) ^ flipped;
}

static void load_source(Machine *machine, const Ref *ref, Format format, const Lanes **in,
                        Lanes *room)
{
    unsigned top = format_bytes(format) > DWORD_BYTES;
    for (unsigned dword = 0; dword <= top; dword++)
        in[dword] = machine_read(machine, ref, dword, &room[dword]);
    if (ref->flags & (REF_NEGATE | REF_ABSOLUTE)) {
        uint32_t sign = sign_of(format) >> 32 * top;
        change_signs(&room[top], in[top], ref->flags & REF_ABSOLUTE ? sign : 0,
                     ref->flags & REF_NEGATE ? sign : 0);
        in[top] = &room[top];
    }
}

/* A denormal has no exponent, which is in the top dword of any format. */
VECTORISED static void flush_lanes(Format format, Lanes *pair)
{
    uint32_t *restrict low = pair[0].value, *restrict high = pair[1].value;
    if (format == AS_F64) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint32_t kept = -(uint32_t)((high[lane] & 0x7ff00000) != 0);
            low[lane] &= kept;
            high[lane] &= kept | 0x80000000;
        }
        return;
    }
    uint32_t exponent = format == AS_F32 ? 0x7f800000 : 0x7c00, sign = sign_of(format);
    for (unsigned lane = 0; lane < LANES; lane++)
        low[lane] &= low[lane] & exponent ? UINT32_MAX : sign;
}

static void flush_source(Format format, const Lanes **in, Lanes *room)
{
    for (unsigned dword = 0; dword <= (format == AS_F64); dword++) {
        if (in[dword] != &room[dword])
            room[dword] = *in[dword];
        in[dword] = &room[dword];
    }
    flush_lanes(format, room);
}

static void mark_unspecified(const Operation *unspecified, Batch *batch, LaneMask lanes)
{
    Batch verdict = *batch;
    operation_run(unspecified, &verdict, lanes);
    for (unsigned dword = 0; dword < 2; dword++)
        lanes_mark(&batch->out[dword], lanes_to_mask(&verdict.out[dword]) & lanes, UINT32_MAX);
}

static void compute(const Arithmetic *arithmetic, uint32_t mode, Batch *batch, LaneMask lanes)
{
    bool rounds = mode != MODE_ORDINARY && set_rounding(arithmetic, mode);
    operation_run(arithmetic->value, batch, lanes);
    if (rounds)
        fesetround(FE_TONEAREST);
    if (arithmetic->unspecified)
        mark_unspecified(arithmetic->unspecified, batch, lanes);
    Format format = arithmetic->value->result;
    if (flushes(mode, format, KEEPS_OUTPUTS))
        flush_lanes(format, batch->out);
    if (format_is_float(format) && (arithmetic->omod || arithmetic->clamps))
        FOR_LANES (lane, lanes) {
            uint64_t bits =
                lanes_join(&batch->out[0], &batch->out[1], lane) & (2 * sign_of(format) - 1);
            pair_set(batch->out, lane, finish_float(arithmetic, mode, bits));
        }
}

void run_vector(Machine *machine, const Step *step)
{
    const Arithmetic *arithmetic = &step->arithmetic;
    const Operation *shape = shape_of(arithmetic);
    LaneMask lanes = step_lanes(machine, step);
    uint32_t mode = arithmetic->is_float ? step_mode(machine, arithmetic) : MODE_ORDINARY;
    Lanes room[MAX_SOURCES][2], flag;
    Batch batch;
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        Format format = i < step->count ? shape->sources[i] : AS_NONE;
        batch.in[i][0] = batch.in[i][1] = &lanes_of_zeros;
        if (!format)
            continue;
        load_source(machine, &step->in[i], format, batch.in[i], room[i]);
        if (flushes(mode, format, KEEPS_INPUTS))
            flush_source(format, batch.in[i], room[i]);
    }
    if (arithmetic->options & MEANING_COMPARES)
        OBSERVE(machine, comparison, step, &batch, lanes);
    if (step->flag.kind && arithmetic->flag) {
        operation_run(arithmetic->flag, &batch, lanes);
        if (!arithmetic->value) {
            machine_write(machine, &step->flag, 0, &batch.out[0], lanes);
            return;
        }
        flag = batch.out[0];
    }
    if (arithmetic->value) {
        bool wide = format_bytes(shape->result) > DWORD_BYTES;
        compute(arithmetic, mode, &batch, lanes);
        if (step->flag.kind && !arithmetic->flag) {
            lanes_from_mask(
                &flag, lanes_to_mask(&batch.out[0]) | (wide ? lanes_to_mask(&batch.out[1]) : 0),
                lanes_undefined(&batch.out[0]) | (wide ? lanes_undefined(&batch.out[1]) : 0));
        }
        machine_write(machine, &step->out, 0, &batch.out[0], lanes);
        if (wide)
            machine_write(machine, &step->out, 1, &batch.out[1], lanes);
    }
    if (step->flag.kind)
        machine_write(machine, &step->flag, 0, &flag, lanes);
}

static bool has_spread_source(const Machine *machine, const Step *step)
{
    for (unsigned i = 0; i < step->count; i++)
        if (machine_is_vector(machine, &step->in[i]))
            return true;
    return false;
}

static uint64_t compute_one(const Arithmetic *arithmetic, uint32_t mode, const uint64_t *in)
{
    if (!arithmetic->is_float)
        return arithmetic->value->one(in);
    bool rounds = set_rounding(arithmetic, mode);
    uint64_t bits = arithmetic->value->one(in);
    if (rounds)
        fesetround(FE_TONEAREST);
    return finish_float(arithmetic, mode, bits);
}

void run_scalar(Machine *machine, const Step *step)
{
    if (G_UNLIKELY(machine->frame->spread) && has_spread_source(machine, step)) {
        run_vector(machine, step);
        return;
    }
    const Arithmetic *arithmetic = &step->arithmetic;
    const Operation *shape = shape_of(arithmetic);
    uint32_t mode = arithmetic->is_float ? step_mode(machine, arithmetic) : MODE_ORDINARY;
    uint64_t in[MAX_SOURCES] = {0}, undefined[MAX_SOURCES] = {0}, any = 0;
    for (unsigned i = 0; i < step->count; i++) {
        Word low = machine_read_word(machine, &step->in[i], 0), high = {0, 0};
        if (format_bytes(shape->sources[i]) > DWORD_BYTES)
            high = machine_read_word(machine, &step->in[i], 1);
        in[i] = join_dwords(low.value, high.value);
        any |= undefined[i] = join_dwords(low.undefined, high.undefined);
        if (flushes(mode, shape->sources[i], KEEPS_INPUTS))
            in[i] = flush(shape->sources[i], in[i]);
    }
    if (arithmetic->options & MEANING_COMPARES)
        OBSERVE(machine, scalar_comparison, step, in);
    Word flag = {0, 0};
    if (arithmetic->value) {
        uint64_t value = compute_one(arithmetic, mode, in);
        uint64_t unknown = any ? operation_undefined(arithmetic->value, in, undefined) : 0;
        if (arithmetic->unspecified)
            unknown |= arithmetic->unspecified->one(in);
        machine_write_word(machine, &step->out, 0, (Word){value, unknown});
        if (format_bytes(shape->result) > DWORD_BYTES)
            machine_write_word(machine, &step->out, 1, (Word){value >> 32, unknown >> 32});
        flag = (Word){value != 0, unknown && !(value & ~unknown)};
    }
    if (!step->flag.kind)
        return;
    if (arithmetic->flag)
        flag = (Word){arithmetic->flag->one(in),
                      any ? operation_undefined(arithmetic->flag, in, undefined) : 0};
    machine_write_word(machine, &step->flag, 0, flag);
}

/* Each word is stirred in by a bijection, so a change to any one input changes the result. */
VECTORISED static void stir(uint32_t *restrict hashes, const uint32_t *restrict words,
                            uint32_t salt)
{
    for (unsigned lane = 0; lane < LANES; lane++) {
        uint32_t bits = (hashes[lane] + salt) ^ words[lane];
        bits = (bits ^ bits >> 16) * 0x9e3779b1U;
        bits = (bits ^ bits >> 15) * 0xd6e8feb9U;
        hashes[lane] = bits ^ bits >> 16;
    }
}

void run_hash(Machine *machine, const Step *step)
{
    Lanes hashes = {0}, room;
    LaneMask undefined = 0;
    for (unsigned i = 0; i < step->count; i++)
        for (unsigned dword = 0; dword < step->in[i].dwords; dword++) {
            const Ref *ref = &step->in[i];
            const Lanes *lanes =
                machine_read(machine, ref, ref->kind == REF_CONSTANT ? dword % 2 : dword, &room);
            stir(hashes.value, lanes->value, step->tag >> 32 | 1);
            undefined |= lanes_undefined(lanes);
            machine->work++;
        }
    lanes_mark_all(&hashes, undefined);
    for (unsigned dword = 0; dword < step->out.dwords; dword++) {
        stir(hashes.value, lanes_of_zeros.value, step->tag);
        machine_write(machine, &step->out, dword, &hashes, step_lanes(machine, step));
    }
}
