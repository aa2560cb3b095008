/* What the IR leaves open.
 *
 * Poison is an undefined value, which the wave already follows. It is made only in the version that
 * serves as the reference, since a compiled version keeps flags that no longer hold.
 *
 * A float operation that has more than one right result gives the correctly rounded one in the
 * usual run. If the compiled code then differs, check/source/leeway.c runs the reference again with
 * other `choices`, under which each such operation errs as far as it may, or a little further, in a
 * direction of its own. The spread of the outputs shows how far the compiled code may be off, and
 * an output that no open result reaches has no spread. */
#include "wave/generic/choices.h"
#include "wave/generic/generic.h"
#include "wave/group.h"

#include <math.h>

enum {
    MOST_FLOAT_SOURCES = 3,
    EXAGGERATION = 3, /* so that a rerun passes any threshold that the compiled code passes */
};

static bool is_rerun(const Machine *machine)
{
    return machine->group->choices;
}

static void run_only_for_reference(Machine *machine, const Step *step)
{
    machine->next += machine->group->strict ? 0 : step->tag;
}

static void run_only_for_reruns(Machine *machine, const Step *step)
{
    machine->next += is_rerun(machine) ? 0 : step->tag;
}

size_t build_only(Generic *g, Audience audience)
{
    compile_step(g->compiler, audience == FOR_RERUNS ? run_only_for_reruns : run_only_for_reference,
                 (Ref){0}, NULL, 0);
    return g->compiler->program->steps->len;
}

void build_only_end(Generic *g, size_t opening)
{
    GArray *steps = g->compiler->program->steps;
    g_array_index(steps, Step, opening - 1).tag = steps->len - opening;
    if (steps->len == opening)
        g_array_set_size(steps, opening - 1);
}

static unsigned dwords_of(const Ref *ref)
{
    return ref->flags & REF_MASK ? 1 : ref->dwords;
}

static LaneMask undefined_lanes(Machine *machine, const Ref *ref)
{
    LaneMask lanes = 0;
    for (unsigned dword = 0; dword < dwords_of(ref); dword++) {
        Lanes room;
        lanes |= lanes_undefined(machine_read(machine, ref, dword, &room));
    }
    return lanes;
}

static void spoil(Machine *machine, const Step *step, LaneMask spoiled)
{
    LaneMask lanes = step_lanes(machine, step);
    for (unsigned dword = 0; spoiled & lanes && dword < dwords_of(&step->out); dword++) {
        Lanes room, value = *machine_read(machine, &step->out, dword, &room);
        lanes_mark(&value, spoiled, UINT32_MAX);
        machine_write(machine, &step->out, dword, &value, lanes);
    }
}

static void run_poison_if(Machine *machine, const Step *step)
{
    Lanes room;
    const Lanes *condition = machine_read(machine, &step->in[0], 0, &room);
    spoil(machine, step, lanes_to_mask(condition) | lanes_undefined(condition));
}

void build_poison_if(Generic *g, Typed result, Typed condition)
{
    compile_step(g->compiler, run_poison_if, result.ref, REFS(condition.ref));
}

static void run_poison_from(Machine *machine, const Step *step)
{
    LaneMask lanes = 0;
    for (unsigned i = 0; machine->group->strict && i < step->count; i++)
        lanes |= undefined_lanes(machine, &step->in[i]);
    spoil(machine, step, lanes);
}

void build_poison_from(Generic *g, Typed result, const Typed *sources, unsigned count)
{
    Ref in[MAX_SOURCES];
    unsigned kept = 0;
    for (unsigned i = 0; i < count && !g->is_legalized; i++)
        if (sources[i].bits && !typed_is_constant(sources[i]))
            in[kept++] = sources[i].ref;
    if (kept)
        compile_step(g->compiler, run_poison_from, result.ref, in, kept);
}

static void run_fault_if(Machine *machine, const Step *step)
{
    Lanes room;
    const Lanes *condition = machine_read(machine, &step->in[0], 0, &room);
    LaneMask lanes = (lanes_to_mask(condition) | lanes_undefined(condition)) & machine->exec;
    if (lanes)
        machine_fault(machine, step->words, lanes);
}

void build_fault_if(Generic *g, Typed condition, const char *why)
{
    compile_step(g->compiler, run_fault_if, (Ref){0}, REFS(condition.ref))->words = why;
}

void build_fault_in_reruns(Generic *g, const char *why)
{
    size_t opening = build_only(g, FOR_RERUNS);
    build_fault_if(g, typed_constant(1, 1), why);
    build_only_end(g, opening);
}

static LaneMask lanes_like(Machine *machine, const Ref *ref, unsigned lane)
{
    LaneMask alike = UINT64_MAX;
    for (unsigned dword = 0; ref->kind && dword < ref->dwords; dword++) {
        Lanes room;
        const Lanes *value = machine_read(machine, ref, dword, &room);
        alike &= lanes_holding(value, value->value[lane]);
    }
    return alike;
}

static void run_require_uniform(Machine *machine, const Step *step)
{
    if (is_rerun(machine) &&
        machine->exec & ~lanes_like(machine, &step->in[0], lanes_first(machine->exec)))
        machine_fault(machine, "lanes disagree on an operand that must be uniform", machine->exec);
}

void build_require_uniform(Generic *g, Ref value)
{
    if (value.kind == REF_VECTOR)
        compile_step(g->compiler, run_require_uniform, (Ref){0}, REFS(value));
}

/* Reruns come in pairs, of which the second takes the opposite of each choice of the first. In
 * every other pair a step chooses alike each time, since errors in a loop may well add up. */
static uint64_t choice_of(const Machine *machine, const Step *step, unsigned lane)
{
    uint64_t number = machine->group->choices - CHOICES_OF_FLOATS;
    uint64_t site = step - program_step(machine->frame->program, 0);
    uint64_t bits =
        scramble(scramble(number / 2, site), number & 2 ? machine->work << 6 | lane : 0);
    return number % 2 ? ~bits : bits;
}

static void run_padding(Machine *machine, const Step *step)
{
    if (machine->group->choices != CHOICES_OF_PADDING)
        return;
    Lanes room, value = *machine_read(machine, &step->out, 0, &room);
    for (unsigned lane = 0; lane < LANES; lane++)
        value.value[lane] ^= step->tag;
    machine_write(machine, &step->out, 0, &value, step_lanes(machine, step));
}

void build_padding(Generic *g, Typed value, unsigned first_bit)
{
    unsigned end = MIN((first_bit + 7) / 8 * 8, value.bits);
    if (first_bit < end)
        compile_step(g->compiler, run_padding, typed_dword(value, first_bit / 32).ref, NULL, 0)
            ->tag = low_bits(end - first_bit) << first_bit % 32;
}

typedef struct FloatLimits {
    double epsilon, least_normal, greatest;
    uint64_t quiet_bit;
} FloatLimits;

static FloatLimits limits_of(Format format)
{
    switch (format) {
    case AS_F16: return (FloatLimits){0x1p-10, 0x1p-14, 65504, 1 << 9};
    case AS_BF16: return (FloatLimits){0x1p-7, 0x1p-126, 0x1.fep127, 1 << 6};
    case AS_F32: return (FloatLimits){0x1p-23, 0x1p-126, 0x1.fffffep127, 1 << 22};
    default: return (FloatLimits){0x1p-52, 0x1p-1022, 0x1.fffffffffffffp1023, UINT64_C(1) << 51};
    }
}

/* One lane of one operation. */
typedef struct FloatCase {
    const FloatLeeway *leeway;
    double sources[MOST_FLOAT_SOURCES], result;
    unsigned count;
    bool has_signalling_nan;
    bool flushes_sources, flushes_result;
} FloatCase;

static bool is_poison(const FloatCase *it)
{
    bool has_nan = isnan(it->result), has_infinity = isinf(it->result);
    for (unsigned i = 0; i < it->count; i++) {
        has_nan |= isnan(it->sources[i]);
        has_infinity |= isinf(it->sources[i]);
    }
    return (has_nan && it->leeway->flags & INSTR_NNAN) ||
           (has_infinity && it->leeway->flags & INSTR_NINF);
}

static bool is_extreme(Format format, double value)
{
    FloatLimits limits = limits_of(format);
    return value != 0 && isfinite(value) &&
           (fabs(value) < 4 * limits.least_normal || fabs(value) > limits.greatest / 16);
}

/* Whether no bound on the error can be given. */
static bool is_anything(const FloatCase *it)
{
    const FloatLeeway *leeway = it->leeway;
    bool is_finite = true;
    for (unsigned i = 0; i < it->count; i++) {
        double size = fabs(it->sources[i]);
        is_finite &= isfinite(size);
        if ((it->flushes_sources && size != 0 && size < limits_of(leeway->source).least_normal) ||
            (leeway->needs_normals && is_extreme(leeway->source, size)))
            return true;
    }
    /* LLVM makes x of x * y / y, though the product may have vanished. */
    if (leeway->flags & INSTR_REASSOC && leeway->divides && it->result == 0)
        return true;
    if (leeway->error == ERROR_PRODUCT)
        return is_finite && it->count > 1 &&
               fabs(it->sources[0] * it->sources[1]) > limits_of(leeway->source).greatest;
    if ((leeway->flags & INSTR_REASSOC || leeway->error == ERROR_SUM_OF_PRODUCTS) &&
        leeway->error && !isfinite(it->result))
        return true;
    return (leeway->picks_source && it->has_signalling_nan) ||
           (leeway->needs_normals && leeway->result && is_extreme(leeway->result, it->result));
}

static double largest_source(const FloatCase *it)
{
    double largest = 0;
    for (unsigned i = 0; i < it->count; i++)
        largest = fmax(largest, fabs(it->sources[i]));
    return it->count == 3 ? fmax(fabs(it->sources[0] * it->sources[1]), fabs(it->sources[2]))
                          : largest;
}

/* What a unit in the last place of the error is relative to. */
static double error_scale(const FloatCase *it)
{
    double size = fabs(it->result), a = it->sources[0], b = it->sources[1];
    Format format = it->leeway->result;
    switch (it->leeway->error) {
    case ERROR_RELATIVE:
    case ERROR_SUM_OF_PRODUCTS: return size;
    case ERROR_EXPONENTIAL: return size != 0 ? size * (1 + fabs(log2(size))) : 0;
    case ERROR_LOGARITHM: return fmax(size, 1);
    case ERROR_PERIODIC: return 1 + fabs(a);
    case ERROR_SUM: return fmax(size, largest_source(it));
    case ERROR_PRODUCT: {
        double product = float_value(format, float_bits(format, a * b));
        bool is_tiny = fabs(product) < limits_of(format).least_normal && a != 0 && b != 0;
        if (is_tiny && it->flushes_result)
            return limits_of(format).least_normal / limits_of(format).epsilon;
        return fma(a, b, -product) != 0 || is_tiny ? fmax(fabs(product), size) + 0x1p-1074 : 0;
    }
    default: return 0;
    }
}

static bool has_zero_source(const FloatCase *it, unsigned wanted)
{
    unsigned zeros = 0;
    for (unsigned i = 0; i < it->count; i++)
        zeros += it->sources[i] == 0;
    return zeros >= wanted;
}

static double add_error(const FloatCase *it, uint64_t choice)
{
    const FloatLeeway *leeway = it->leeway;
    FloatLimits limits = limits_of(leeway->result);
    double scale = error_scale(it), value = it->result, direction = choice & 2 ? -1 : 1;
    bool may_have_underflowed = value == 0 && !has_zero_source(it, 1);
    if (isinf(value) && isfinite(largest_source(it)) && !has_zero_source(it, 1) && leeway->error &&
        direction * value < 0)
        return copysign(limits.greatest * (1 - 8 * limits.epsilon), value);
    if (fabs(value) < limits.least_normal && (value != 0 || may_have_underflowed) &&
        (it->flushes_result || leeway->needs_normals))
        return value + direction * limits.least_normal;
    if (!isfinite(value) || !isfinite(scale) ||
        (scale == 0 && !(may_have_underflowed && leeway->error && leeway->error < ERROR_SUM)))
        return value;
    double ulps = EXAGGERATION * leeway->ulps + (choice >> 2 & 7) / 4.0;
    return value + direction * ulps * fmax(scale, limits.least_normal) * limits.epsilon;
}

static uint64_t choose(const FloatCase *it, uint64_t bits, uint64_t choice)
{
    const FloatLeeway *leeway = it->leeway;
    uint64_t flipped = (choice & 1) << (8 * format_bytes(leeway->result) - 1);
    bool ignores_signs = leeway->flags & INSTR_NSZ;
    uint64_t payload = choice >> 3 & (limits_of(leeway->result).quiet_bit - 1);
    if (isnan(it->result) && leeway->moves_bits)
        return bits;
    /* The IR does not promise that an operation quiets a signalling NaN. */
    if (isnan(it->result) && it->has_signalling_nan && choice & 2)
        return (float_bits(leeway->result, INFINITY) ^ flipped) | payload | 1;
    if (isnan(it->result))
        return (float_bits(leeway->result, NAN) ^ flipped) | payload;
    double value = leeway->moves_bits ? it->result : add_error(it, choice);
    /* Nothing defines a median that has a NaN among its three, and LLVM takes either other one. */
    if (leeway->picks_source && it->count == 3 &&
        (isnan(it->sources[0]) || isnan(it->sources[1]) || isnan(it->sources[2])))
        value = fmax(fmax(it->sources[0], it->sources[1]), it->sources[2]);
    if (value != it->result)
        bits = float_bits(leeway->result, value);

    if ((it->result == 0 && (ignores_signs || (leeway->picks_source && has_zero_source(it, 2)))) ||
        (ignores_signs && leeway->divides && has_zero_source(it, 1)))
        bits ^= flipped;
    return bits;
}

static bool flushes(const Machine *machine, Format format)
{
    unsigned field = MODE_DENORMALS + (format == AS_F32 || format == AS_BF16 ? 0 : 2);
    return format && (machine->frame->scalars[SLOT_MODE].value >> field & 3) != 3;
}

static void read_pair(Machine *machine, const Ref *ref, Format format, Lanes *pair)
{
    for (unsigned dword = 0; dword < 2; dword++) {
        Lanes room;
        pair[dword] =
            dword && format != AS_F64 ? lanes_of_zeros : *machine_read(machine, ref, dword, &room);
    }
}

static void run_leeway(Machine *machine, const Step *step)
{
    const FloatLeeway *leeway = step->payload;
    if (!is_rerun(machine) &&
        !(machine->group->strict && leeway->flags & (INSTR_NNAN | INSTR_NINF)))
        return;
    Lanes in[MOST_FLOAT_SOURCES][2], out[2];
    LaneMask lanes = step_lanes(machine, step), spoiled = 0;
    bool may_flush = !leeway->moves_bits && !leeway->must_flush;
    FloatCase it = {leeway, .count = step->count,
                    .flushes_sources = may_flush && flushes(machine, leeway->source),
                    .flushes_result = may_flush && flushes(machine, leeway->result)};
    for (unsigned i = 0; i < step->count; i++)
        read_pair(machine, &step->in[i], leeway->source, in[i]);
    read_pair(machine, &step->out, leeway->result, out);
    FOR_LANES (lane, lanes) {
        uint64_t bits = lanes_join(&out[0], &out[1], lane);
        it.result = leeway->result ? float_value(leeway->result, bits) : 0;
        it.has_signalling_nan = false;
        for (unsigned i = 0; i < step->count; i++) {
            uint64_t source = lanes_join(&in[i][0], &in[i][1], lane);
            it.sources[i] = float_value(leeway->source, source);
            it.has_signalling_nan |=
                isnan(it.sources[i]) && !(source & limits_of(leeway->source).quiet_bit);
        }
        if (is_poison(&it) || (is_rerun(machine) && is_anything(&it)))
            spoiled |= lane_bit(lane);
        else if (machine->group->choices >= CHOICES_OF_FLOATS && leeway->result)
            bits = choose(&it, bits,
                          choice_of(machine, step, step->out.kind == REF_VECTOR ? lane : 0));
        out[0].value[lane] = bits;
        out[1].value[lane] = bits >> 32;
    }
    for (unsigned dword = 0; is_rerun(machine) && lanes && leeway->result &&
                             dword < dwords_for(8 * format_bytes(leeway->result));
         dword++)
        machine_write(machine, &step->out, dword, &out[dword], lanes);
    spoil(machine, step, spoiled);
}

void build_leeway(Generic *g, FloatLeeway leeway, Typed result, const Typed *sources,
                  unsigned count)
{
    if (leeway.moves_bits && !(leeway.flags & (INSTR_NNAN | INSTR_NINF | INSTR_NSZ)))
        return;
    Ref in[MOST_FLOAT_SOURCES];
    for (unsigned i = 0; i < count; i++)
        in[i] = sources[i].ref;
    FloatLeeway *payload = COMPILE_PAYLOAD(g->compiler, FloatLeeway);
    *payload = leeway;
    compile_step(g->compiler, run_leeway, result.ref, in, count)->payload = payload;
}

/* Where lanes disagree on a buffer's scalar operands, they are served in groups, as by LLVM's
 * waterfall loop. Any other order would be as right, so reruns try some. */
unsigned choices_order_lanes(Machine *machine, const Step *step, LaneMask lanes, uint8_t *order)
{
    uint64_t choices = machine->group->choices;
    unsigned count = 0, groups = 0;
    for (LaneMask alike = lanes; lanes; lanes &= ~alike, groups++) {
        if (step->access.space == SPACE_BUFFER)
            alike = lanes & lanes_like(machine, &step->in[IN_BASE], lanes_first(lanes)) &
                    lanes_like(machine, &step->in[IN_SCALAR_OFFSET], lanes_first(lanes));
        FOR_LANES (lane, alike)
            order[count++] = lane;
    }
    for (unsigned i = 1; groups > 1 && choices >= CHOICES_OF_FLOATS && i < count; i++) {
        unsigned other = scramble(choices, i) % (i + 1);
        uint8_t lane = order[i];
        order[i] = order[other];
        order[other] = lane;
    }
    return count;
}

/* Out of range each lane gets zero, unless the compiler has made one atomic of them all. */
LaneMask choices_open_results(const Machine *machine, const Step *step, LaneMask out_of_range)
{
    return machine->group->choices && step->access.space == SPACE_BUFFER ? out_of_range : 0;
}
