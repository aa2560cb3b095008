/* The first version is traced to learn every value that it computes in the lane. In the second, a
 * value that the first never had is strange, and one that is made from a strange value inherits its
 * origin. The origin of the wrong result is where the versions part. A familiar value ends the
 * inheritance, since a right rewrite may go through new values; but zero, NaN and their like are
 * familiar only if the first made them from the same sources too.
 *
 * A wrong register or spill slot gives a familiar value, so the origin is then the instruction that
 * reads it. The first version's arithmetic is therefore also indexed with each source left out in
 * turn. If the origin matches one such entry, the source that was left out is the wrong value. A
 * select whose condition is wrong is found in the same way. */
#include "check/parting.h"

#include "wave/run/access.h"

/* The arithmetic step that is running, as the lane sees it. */
typedef struct LaneArithmetic {
    const Operation *operation; /* NULL for any other step */
    unsigned count;
    uint32_t sources[MAX_SOURCES];
    const Write *writers[MAX_SOURCES];
} LaneArithmetic;

typedef struct PartingSide {
    Trace trace;
    Observer plain; /* the trace's own handlers */
    PartingTrace *parting;
    LaneArithmetic computation;
    /* A store reads each dword of its data, then its address, and then writes the dwords in turn.
     */
    const Write *stored[MOST_ACCESS_DWORDS];
    unsigned reads, writes;
} PartingSide;

/* What the first version had in the place that an entry leaves out. */
typedef struct Expected {
    uint32_t value;
    bool is_ambiguous;
} Expected;

struct PartingTrace {
    PartingSide sides[2];
    const Instr *suspect;
    GHashTable *values, *computations; /* sets, of the first version */
    GHashTable *expected;              /* by the hash of the rest */
    GHashTable *wrong_values;          /* by origin */
    GPtrArray *stores;
};

enum { LEAVES_OUT_NOTHING = MAX_SOURCES, LEAVES_OUT_OPERATION };

static void *hash_computation(const LaneArithmetic *computation, unsigned left_out)
{
    uint64_t hash = left_out == LEAVES_OUT_OPERATION ? 0 : (uintptr_t)computation->operation;
    for (unsigned i = 0; i < computation->count; i++)
        hash = scramble(hash + 1, i == left_out ? UINT64_MAX : computation->sources[i]);
    return GSIZE_TO_POINTER(hash);
}

static void see_step(Observer *self, Machine *machine, const Step *step)
{
    PartingSide *side = (PartingSide *)self;
    Trace *trace = &side->trace;
    LaneArithmetic *computation = &side->computation;
    *computation = (LaneArithmetic){0};
    if ((step->run == run_vector || step->run == run_scalar) && machine->index == trace->wave) {
        computation->operation = step->arithmetic.value;
        computation->count = MIN(step->count, MAX_SOURCES);
    }
    for (unsigned i = 0; i < computation->count; i++) {
        Lanes room;
        trace->copied = NULL;
        computation->sources[i] = machine_read(machine, &step->in[i], 0, &room)->value[trace->lane];
        computation->writers[i] = trace_writer(trace->copied, trace->lane, ALL_BYTES);
    }
    side->reads = side->writes = 0;
    side->plain.step(self, machine, step);
}

static void see_read(Observer *self, Machine *machine, const Write *writes, LaneMask lanes,
                     bool is_condition)
{
    PartingSide *side = (PartingSide *)self;
    side->plain.read(self, machine, writes, lanes, is_condition);
    if (machine->step->run == run_store && side->reads < access_dwords(&machine->step->access))
        side->stored[side->reads++] = side->trace.copied;
}

static void expect(PartingTrace *parting, void *key, uint32_t value)
{
    Expected *known = g_hash_table_lookup(parting->expected, key);
    if (known)
        known->is_ambiguous |= known->value != value;
    else
        g_hash_table_insert(parting->expected, key,
                            arena_copy(&parting->sides[0].trace.arena, &(Expected){value, false},
                                       sizeof(Expected)));
}

static void learn(PartingTrace *parting, const LaneArithmetic *computation, uint32_t value)
{
    g_hash_table_add(parting->values, GUINT_TO_POINTER(value));
    if (!computation->operation)
        return;
    g_hash_table_add(parting->computations, hash_computation(computation, LEAVES_OUT_NOTHING));
    expect(parting, hash_computation(computation, LEAVES_OUT_OPERATION), value);
    for (unsigned i = 0; i < computation->count && computation->count > 1; i++)
        expect(parting, hash_computation(computation, i), computation->sources[i]);
}

static const Expected *find_expected(const PartingTrace *parting, const LaneArithmetic *computation,
                                     unsigned left_out)
{
    const Expected *expected =
        computation->operation
            ? g_hash_table_lookup(parting->expected, hash_computation(computation, left_out))
            : NULL;
    return expected && !expected->is_ambiguous ? expected : NULL;
}

static bool is_register(const Ref *ref)
{
    return ref->kind == REF_SCALAR || ref->kind == REF_VECTOR;
}

/* The same sources under another operation make its result the wrong value. */
static WrongValue explain(const PartingTrace *parting, const Write *write, Word result)
{
    const LaneArithmetic *computation = &parting->sides[1].computation;
    const Step *step = write->step;
    const Expected *expected = find_expected(parting, computation, LEAVES_OUT_OPERATION);
    WrongValue of_result = {.is_known = true,
                            .value = result,
                            .has_expected = expected && expected->value != result.value,
                            .expected = expected ? expected->value : 0};
    unsigned wrong = 0, matches = 0;
    for (unsigned i = 0; i < computation->count && !expected; i++)
        if (is_register(&step->in[i]) && find_expected(parting, computation, i)) {
            wrong = i;
            matches++;
        }
    if (matches != 1)
        return of_result;
    const Write *writer = computation->writers[wrong];
    WrongValue of_source = {.is_known = true,
                            .value = {computation->sources[wrong], 0},
                            .has_expected = true,
                            .expected = find_expected(parting, computation, wrong)->value};
    of_source.reg = program_register(write->program, &step->in[wrong], &of_source.dword);
    if (writer)
        of_source.writer = (Moment){writer->program, writer->step->mi, writer->time};
    return of_source.reg ? of_source : of_result;
}

static bool is_constant(const Step *step)
{
    for (unsigned i = 0; i < step->count; i++)
        if (is_register(&step->in[i]))
            return false;
    return true;
}

static bool is_commonplace(uint32_t value)
{
    enum { SMALL = 16, EXPONENT = 0x7f800000 };
    return value + SMALL <= 2 * SMALL || !(value << 1) || (value & EXPONENT) == EXPONENT;
}

/* Whether the first version chose between the same values, but always the other way. */
static bool is_misled(const PartingTrace *parting)
{
    const LaneArithmetic *computation = &parting->sides[1].computation;
    for (unsigned i = 0; computation->operation && i < computation->count; i++) {
        const Expected *expected = find_expected(parting, computation, i);
        if (computation->operation->sources[i] == AS_BIT && expected &&
            expected->value != computation->sources[i])
            return true;
    }
    return false;
}

static const Write *origin_of(const PartingTrace *parting, const Write *write, uint32_t value)
{
    const PartingSide *side = &parting->sides[1];
    const Write *inherited = side->trace.origin;
    const Step *step = write->step;
    bool is_repeated =
        side->computation.operation &&
        g_hash_table_contains(parting->computations,
                              hash_computation(&side->computation, LEAVES_OUT_NOTHING));
    if (step->mi == parting->suspect && side->computation.operation && !is_repeated)
        return inherited ? inherited : write;
    /* A condition has too few values to look strange. Constants and stack addresses may rightly
     * be new. */
    if (side->trace.steered || (step->flag.kind && !step->out.kind))
        return inherited;
    if (is_constant(step))
        return NULL;
    const Write *moved = trace_writer(write->copied, write->lane, ALL_BYTES);
    if (moved && moved->origin)
        return moved->origin;
    if (is_misled(parting) && !is_commonplace(value))
        return inherited ? inherited : write;
    if (!g_hash_table_contains(parting->values, GUINT_TO_POINTER(value)))
        return inherited ? inherited : write;
    return is_commonplace(value) && !is_repeated ? inherited : NULL;
}

static const Write *see_write(Observer *self, Machine *machine, const Write *older, LaneMask lanes,
                              unsigned bytes, const Lanes *value)
{
    PartingSide *side = (PartingSide *)self;
    PartingTrace *parting = side->parting;
    Trace *trace = &side->trace;
    if (side->reads)
        trace->copied = side->stored[side->writes % side->reads];
    side->writes += lanes >> trace->lane & 1;
    Write *write = (Write *)side->plain.write(self, machine, older, lanes, bytes, value);
    if (lanes && side == &parting->sides[1] && machine->step->run == run_store)
        g_ptr_array_add(parting->stores, write);
    if (machine->index != trace->wave || !(lanes >> trace->lane & 1))
        return write;
    Word word = lanes_get(value, trace->lane);
    if (side == &parting->sides[0]) {
        learn(parting, &side->computation, word.value);
    } else if ((write->origin = origin_of(parting, write, word.value)) == write) {
        WrongValue wrong = explain(parting, write, word);
        g_hash_table_insert(parting->wrong_values, write,
                            arena_copy(&trace->arena, &wrong, sizeof wrong));
    }
    /* The rest of a wide result is not what the sources' first dwords stand for. */
    side->computation.operation = NULL;
    return write;
}

PartingTrace *parting_new(unsigned wave, unsigned lane, const Instr *suspect)
{
    PartingTrace *parting = g_new(PartingTrace, 1);
    *parting = (PartingTrace){.suspect = suspect,
                              .values = g_hash_table_new(NULL, NULL),
                              .computations = g_hash_table_new(NULL, NULL),
                              .expected = g_hash_table_new(NULL, NULL),
                              .wrong_values = g_hash_table_new(NULL, NULL),
                              .stores = g_ptr_array_new()};
    for (PartingSide *side = parting->sides; side < parting->sides + 2; side++) {
        trace_init(&side->trace, wave, lane);
        side->parting = parting;
        side->plain = side->trace.observer;
        side->trace.observer.step = see_step;
        side->trace.observer.read = see_read;
        side->trace.observer.write = see_write;
    }
    parting->sides[0].trace.observer.lost_lane = NULL;
    return parting;
}

void parting_free(PartingTrace *parting)
{
    g_hash_table_unref(parting->values);
    g_hash_table_unref(parting->computations);
    g_hash_table_unref(parting->expected);
    g_hash_table_unref(parting->wrong_values);
    g_ptr_array_unref(parting->stores);
    arena_free(&parting->sides[0].trace.arena);
    arena_free(&parting->sides[1].trace.arena);
    g_free(parting);
}

Observer *parting_observer(PartingTrace *parting, unsigned side)
{
    return &parting->sides[side].trace.observer;
}

const WrongValue *parting_wrong_value(const PartingTrace *parting, const Write *origin)
{
    return g_hash_table_lookup(parting->wrong_values, origin);
}

unsigned parting_number_of_store(const PartingTrace *parting, const Write *store)
{
    unsigned number = UINT_MAX;
    g_ptr_array_find(parting->stores, store, &number);
    return number;
}

const Write *parting_store(const PartingTrace *parting, unsigned number)
{
    return number < parting->stores->len ? parting->stores->pdata[number] : NULL;
}
