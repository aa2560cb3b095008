/* The first version is traced to learn every value that it computes in the lane. In the second, a
 * value that the first never had is strange, and one that is made from a strange value inherits its
 * origin. The origin of the wrong result is where the versions part. A familiar value ends the
 * inheritance, since a right rewrite may go through new values; but zero, NaN and their like are
 * familiar only if the first made them from the same sources too.
 *
 * A wrong register or spill slot gives a familiar value, so the origin is then the instruction that
 * reads it. The first version's arithmetic is therefore also indexed with each source left out in
 * turn. If the origin matches one such entry, the source that was left out is the wrong value. */
#include "check/origin.h"

#include "wave/run/steps.h"

/* The arithmetic step that is running, as the lane sees it. */
typedef struct Computation {
    const void *operation; /* NULL for any other step */
    unsigned count;
    uint32_t sources[MAX_SOURCES];
    const Write *writers[MAX_SOURCES];
} Computation;

typedef struct OriginTrace {
    Trace trace;
    Observer plain; /* the trace's own handlers */
    Origins *origins;
    Computation computation;
} OriginTrace;

/* What the first version had in the place that an entry leaves out. */
typedef struct Expected {
    uint32_t value;
    bool is_ambiguous;
} Expected;

struct Origins {
    OriginTrace sides[2];
    const Instr *suspect;
    GHashTable *values, *computations; /* sets, of the first version */
    GHashTable *expected;              /* by the hash of the rest */
    GHashTable *wrong_values;          /* by origin */
    GPtrArray *stores;
};

enum { LEAVES_OUT_NOTHING = MAX_SOURCES, LEAVES_OUT_OPERATION };

static void *hash_computation(const Computation *computation, unsigned left_out)
{
    uint64_t hash = left_out == LEAVES_OUT_OPERATION ? 0 : (uintptr_t)computation->operation;
    for (unsigned i = 0; i < computation->count; i++)
        hash = scramble(hash + 1, i == left_out ? UINT64_MAX : computation->sources[i]);
    return GSIZE_TO_POINTER(hash);
}

static void see_step(Observer *self, Machine *machine, const Step *step)
{
    OriginTrace *side = (OriginTrace *)self;
    Trace *trace = &side->trace;
    Computation *computation = &side->computation;
    *computation = (Computation){0};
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
    side->plain.step(self, machine, step);
}

static void expect(Origins *origins, void *key, uint32_t value)
{
    Expected *known = g_hash_table_lookup(origins->expected, key);
    if (known)
        known->is_ambiguous |= known->value != value;
    else
        g_hash_table_insert(origins->expected, key,
                            arena_copy(&origins->sides[0].trace.arena, &(Expected){value, false},
                                       sizeof(Expected)));
}

static void learn(Origins *origins, const Computation *computation, uint32_t value)
{
    g_hash_table_add(origins->values, GUINT_TO_POINTER(value));
    if (!computation->operation)
        return;
    g_hash_table_add(origins->computations, hash_computation(computation, LEAVES_OUT_NOTHING));
    expect(origins, hash_computation(computation, LEAVES_OUT_OPERATION), value);
    for (unsigned i = 0; i < computation->count && computation->count > 1; i++)
        expect(origins, hash_computation(computation, i), computation->sources[i]);
}

static const Expected *find_expected(const Origins *origins, const Computation *computation,
                                     unsigned left_out)
{
    const Expected *expected =
        computation->operation
            ? g_hash_table_lookup(origins->expected, hash_computation(computation, left_out))
            : NULL;
    return expected && !expected->is_ambiguous ? expected : NULL;
}

static bool is_register(const Ref *ref)
{
    return ref->kind == REF_SCALAR || ref->kind == REF_VECTOR;
}

/* The same sources under another operation make its result the wrong value. */
static WrongValue explain(const Origins *origins, const Write *write, Word result)
{
    const Computation *computation = &origins->sides[1].computation;
    const Step *step = write->step;
    const Expected *expected = find_expected(origins, computation, LEAVES_OUT_OPERATION);
    WrongValue of_result = {.is_known = true,
                            .value = result,
                            .has_expected = expected && expected->value != result.value,
                            .expected = expected ? expected->value : 0};
    unsigned wrong = 0, matches = 0;
    for (unsigned i = 0; i < computation->count && !expected; i++)
        if (is_register(&step->in[i]) && find_expected(origins, computation, i)) {
            wrong = i;
            matches++;
        }
    if (matches != 1)
        return of_result;
    const Write *writer = computation->writers[wrong];
    WrongValue of_source = {.is_known = true,
                            .value = {computation->sources[wrong], 0},
                            .has_expected = true,
                            .expected = find_expected(origins, computation, wrong)->value};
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

static const Write *origin_of(const Origins *origins, const Write *write, uint32_t value)
{
    const OriginTrace *side = &origins->sides[1];
    const Write *inherited = side->trace.origin;
    const Step *step = write->step;
    bool is_repeated = side->computation.operation &&
                       g_hash_table_contains(origins->computations,
                                             hash_computation(&side->computation, LEAVES_OUT_NOTHING));
    if (step->mi == origins->suspect && side->computation.operation && !is_repeated)
        return inherited ? inherited : write;
    /* A condition has too few values to look strange. Constants and stack addresses may rightly
     * be new. */
    if (side->trace.steered || (step->flag.kind && !step->out.kind))
        return inherited;
    if (is_constant(step))
        return NULL;
    if (!g_hash_table_contains(origins->values, GUINT_TO_POINTER(value)))
        return inherited ? inherited : write;
    return is_commonplace(value) && !is_repeated ? inherited : NULL;
}

static const Write *see_write(Observer *self, Machine *machine, const Write *older, LaneMask lanes,
                              unsigned bytes, const Lanes *value)
{
    OriginTrace *side = (OriginTrace *)self;
    Origins *origins = side->origins;
    Trace *trace = &side->trace;
    Write *write = (Write *)side->plain.write(self, machine, older, lanes, bytes, value);
    if (lanes && side == &origins->sides[1] && machine->step->run == run_store)
        g_ptr_array_add(origins->stores, write);
    if (machine->index != trace->wave || !(lanes >> trace->lane & 1))
        return write;
    Word word = lanes_get(value, trace->lane);
    if (side == &origins->sides[0]) {
        learn(origins, &side->computation, word.value);
    } else if ((write->origin = origin_of(origins, write, word.value)) == write) {
        WrongValue wrong = explain(origins, write, word);
        g_hash_table_insert(origins->wrong_values, write,
                            arena_copy(&trace->arena, &wrong, sizeof wrong));
    }
    /* The rest of a wide result is not what the sources' first dwords stand for. */
    side->computation.operation = NULL;
    return write;
}

Origins *origins_new(unsigned wave, unsigned lane, const Instr *suspect)
{
    Origins *origins = g_new(Origins, 1);
    *origins = (Origins){.suspect = suspect,
                         .values = g_hash_table_new(NULL, NULL),
                         .computations = g_hash_table_new(NULL, NULL),
                         .expected = g_hash_table_new(NULL, NULL),
                         .wrong_values = g_hash_table_new(NULL, NULL),
                         .stores = g_ptr_array_new()};
    for (OriginTrace *side = origins->sides; side < origins->sides + 2; side++) {
        trace_init(&side->trace, wave, lane);
        side->origins = origins;
        side->plain = side->trace.observer;
        side->trace.observer.step = see_step;
        side->trace.observer.write = see_write;
    }
    origins->sides[0].trace.observer.lost_lane = NULL;
    return origins;
}

void origins_free(Origins *origins)
{
    g_hash_table_unref(origins->values);
    g_hash_table_unref(origins->computations);
    g_hash_table_unref(origins->expected);
    g_hash_table_unref(origins->wrong_values);
    g_ptr_array_unref(origins->stores);
    arena_free(&origins->sides[0].trace.arena);
    arena_free(&origins->sides[1].trace.arena);
    g_free(origins);
}

Observer *origins_observer(Origins *origins, unsigned side)
{
    return &origins->sides[side].trace.observer;
}

const WrongValue *origins_wrong_value(const Origins *origins, const Write *origin)
{
    return g_hash_table_lookup(origins->wrong_values, origin);
}

unsigned origins_number_of_store(const Origins *origins, const Write *store)
{
    unsigned number = UINT_MAX;
    g_ptr_array_find(origins->stores, store, &number);
    return number;
}

const Write *origins_store(const Origins *origins, unsigned number)
{
    return number < origins->stores->len ? origins->stores->pdata[number] : NULL;
}
