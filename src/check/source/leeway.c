/* Many IR operations have more than one right result, and an error in one spreads through all that
 * is computed from it. Rather than follow the errors, this measures them. It runs the reference
 * again on the same inputs, with each such operation erring on purpose (wave/generic/open.c), and
 * notes how far each output moves. The compiled code may be a few times as far off. An output that
 * never moves must be exact, down to the sign of a zero. */
#include "check/source/leeway.h"

#include "check/tester.h"
#include "function/occupancy.h"
#include "wave/generic/choices.h"

enum {
    MOST_RERUNS = 17,
    RERUNS_IF_NOTHING_MOVES = 7,
    MARGIN = 4, /* times the farthest that a rerun went */
};

/* What the reruns gave at one place, where that was not the usual value. */
typedef struct OutputSpread {
    uint64_t place;
    uint32_t open; /* bits that one of them left undefined */
    unsigned count;
    uint32_t values[MOST_RERUNS];
} OutputSpread;

typedef struct Tolerance {
    GHashTable *spreads;
    uint32_t added_lds[2]; /* where the compiler keeps what the source has on its stack */
    bool has_hashes;       /* a stand-in, such as an image, turns a small error into any value */
    uint64_t choices;      /* of the last rerun */
} Tolerance;

static bool note_rerun(void *data, uint64_t place, Word usual, Word other)
{
    Tolerance *tolerance = data;
    OutputSpread *spread = g_hash_table_lookup(tolerance->spreads, &place);
    if (!spread) {
        spread = g_memdup2(&(OutputSpread){.place = place}, sizeof *spread);
        g_hash_table_add(tolerance->spreads, spread);
    }
    spread->open |= other.undefined |
                    (tolerance->choices == CHOICES_OF_PADDING ? usual.value ^ other.value : 0);
    /* Each lane that stores to a place is compared there, so it may come up more often. */
    spread->values[spread->count++ % MOST_RERUNS] = other.value;
    return true;
}

/* Some bits of a dword, taken as one number. */
typedef struct OutputField {
    unsigned shift, bits;
    uint32_t known; /* of the dword */
} OutputField;

static uint32_t field_of(OutputField field, uint32_t value)
{
    return (value & field.known) >> field.shift & low_bits(field.bits);
}

static uint64_t distance(uint32_t a, uint32_t b, unsigned bits)
{
    return MIN((a - b) & low_bits(bits), (b - a) & low_bits(bits));
}

/* If the magnitude is that of the wave's NaN in some float of this size, this gives that float's
 * infinity. A double counts by its high dword. */
static uint32_t infinity_below(uint32_t magnitude, unsigned bits)
{
    static const struct {
        unsigned bits;
        uint32_t nan, infinity;
    } floats[] = {{16, 0x7e00, 0x7c00},
                  {16, 0x7fc0, 0x7f80},
                  {32, 0x7fc00000, 0x7f800000},
                  {32, 0x7ff80000, 0x7ff00000 - 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(floats); i++)
        if (floats[i].bits == bits && magnitude == floats[i].nan)
            return floats[i].infinity;
    return 0;
}

/* Floats of one sign are in the order of their bits, so integers and floats are measured alike. */
static bool is_within(const OutputSpread *spread, OutputField field, uint32_t usual, uint32_t other)
{
    uint32_t sign = 1U << (field.bits - 1), moved = 0, largest, least;
    uint64_t farthest = 0;
    usual = field_of(field, usual);
    other = field_of(field, other);
    largest = least = usual & ~sign;
    for (unsigned i = 0; i < MIN(spread->count, MOST_RERUNS); i++) {
        uint32_t value = field_of(field, spread->values[i]);
        if (value == other)
            return true;
        moved |= value ^ usual;
        largest = MAX(largest, value & ~sign);
        least = MIN(least, value & ~sign);
        farthest = MAX(farthest, distance(value, usual, field.bits - 1));
    }
    uint32_t changed = usual ^ other, infinity = infinity_below(usual & ~sign, field.bits);
    /* The wave's arithmetic gives one NaN, where the hardware would pass on its operand's. */
    uint32_t below_theirs = infinity_below(other, field.bits);
    if (below_theirs && (usual & ~sign) > below_theirs)
        return true;
    if (!changed || !moved || (changed & sign && !(moved & sign) && !farthest))
        return !changed;
    if (infinity && least > infinity)
        return (other & ~sign) > infinity;
    if (!(moved & sign))
        return distance(usual, other, field.bits) <= MARGIN * farthest;
    return distance(usual, other, field.bits - 1) <= MARGIN * farthest ||
           (farthest && (other & ~sign) <= largest);
}

static bool is_allowed(void *data, uint64_t place, Word usual, Word other)
{
    const Tolerance *tolerance = data;
    if (address_region(place) == REGION_LOCAL && address_offset(place) >= tolerance->added_lds[0] &&
        address_offset(place) < tolerance->added_lds[1])
        return true;
    /* Undefined bits are random, so if they agree it is because they did not get here. The record
     * of them is coarser than what a compiler knows of its own expansions. */
    if (!((usual.value ^ other.value) & ~usual.undefined))
        return true;
    static const OutputSpread none;
    const OutputSpread *spread = g_hash_table_lookup(tolerance->spreads, &place);
    if (spread && tolerance->has_hashes)
        return true;
    spread = spread ? spread : &none;
    uint32_t known = ~(usual.undefined | spread->open);
    bool is_nan = infinity_below(usual.value & known & INT32_MAX, 32) && known == UINT32_MAX;
    /* Nothing says what the dword holds, so any way to cut it up will do. */
    for (unsigned bits = 32; bits >= (is_nan ? 32 : 8); bits /= 2) {
        unsigned shift = 0;
        while (shift < 32 &&
               is_within(spread, (OutputField){shift, bits, known}, usual.value, other.value))
            shift += bits;
        if (shift == 32)
            return true;
    }
    return false;
}

static uint32_t lds_size(const WorkGroup *group)
{
    return occupancy_limits(group->program->fn)->lds;
}

static bool differ_beyond(Tolerance *tolerance, Comparison *comparison, WorkGroup *first,
                          WorkGroup *second)
{
    Comparison tolerant = {
        .takes_bits = comparison->takes_bits, .allows = is_allowed, .data = tolerance};
    bool differs = outcomes_differ(&tolerant, first, second);
    comparison->difference = differs ? tolerant.difference : comparison->difference;
    comparison->compared += differs ? 0 : tolerant.compared;
    return differs;
}

Leeway source_judge_difference(Comparison *comparison, WorkGroup *first, WorkGroup *second)
{
    g_autoptr(GHashTable) spreads =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(WorkGroup) rerun = work_group_new(first->program);
    Tolerance tolerance = {
        spreads, {lds_size(first), lds_size(second)}, first->program->modelled, 0};
    rerun->strict = first->strict;
    while (differ_beyond(&tolerance, comparison, first, second)) {
        if (rerun->choices == (g_hash_table_size(spreads) ? MOST_RERUNS : RERUNS_IF_NOTHING_MOVES))
            return LEEWAY_NONE;
        tolerance.choices = ++rerun->choices;
        tester_run(rerun, first->inputs, tester_rerun_limit(first));
        Comparison noting = {
            .takes_bits = comparison->takes_bits, .allows = note_rerun, .data = &tolerance};
        if (rerun->state != RUN_FINISHED || outcomes_differ(&noting, first, rerun))
            return LEEWAY_NO_EVIDENCE;
    }
    return LEEWAY_ALLOWED;
}
