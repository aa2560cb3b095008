/* Joins the segments of a graph, by the usual construction of SSA form: phis go on the iterated
 * dominance frontiers of each location's writes, and a walk of the dominator tree gives each read
 * the write that reaches it. */
#include "check/proof/builder.h"

/* Deep nests of loops need phis in proportion to their depth. */
enum { PHIS_PER_INSTRUCTION = 64, LEAST_PHIS = 1 << 16, SIMPLIFYING_ROUNDS = 8 };

/* Bindings, grouped by their segment or by their location. */
typedef struct Buckets {
    GArray *starts; /* by key, and one more for the end */
    SsaBinding *items;
} Buckets;

static Buckets group(const GArray *bindings, uint32_t keys, bool by_location)
{
    Buckets buckets = {g_array_new(false, true, sizeof(uint32_t)),
                       g_new0(SsaBinding, bindings->len + 1)};
    uint32_t *starts = (uint32_t *)g_array_set_size(buckets.starts, keys + 2)->data;
    const SsaBinding *all = (const SsaBinding *)bindings->data;
    for (uint32_t i = 0; i < bindings->len; i++)
        starts[(by_location ? all[i].location : all[i].segment) + 2]++;
    for (uint32_t key = 2; key < keys + 2; key++)
        starts[key] += starts[key - 1];
    for (uint32_t i = 0; i < bindings->len; i++)
        buckets.items[starts[(by_location ? all[i].location : all[i].segment) + 1]++] = all[i];
    return buckets;
}

/* A key's bindings end where the next key's start. */
static const SsaBinding *bucket(const Buckets *buckets, uint32_t key)
{
    return buckets->items + g_array_index(buckets->starts, uint32_t, key);
}

static void buckets_clear(Buckets *buckets)
{
    g_array_unref(buckets->starts);
    g_free(buckets->items);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buckets, buckets_clear)

/* Each binding's `location` is a join on the frontier of its segment. */
static GArray *find_frontiers(const ValueGraph *graph, size_t most)
{
    GArray *frontiers = g_array_new(false, false, sizeof(SsaBinding));
    g_autofree uint32_t *last_join = g_new0(uint32_t, graph->segments->len);
    for (uint32_t join = 1; join < graph->segments->len && frontiers->len <= most; join++) {
        const Segment *segment = graph_segment(graph, join);
        for (unsigned i = 0; i < segment->predecessor_count; i++)
            for (uint32_t at = graph_predecessor(graph, segment, i);
                 at != segment->dominator && last_join[at] != join;
                 at = graph_segment(graph, at)->dominator) {
                SsaBinding frontier = {at, .location = join};
                last_join[at] = join;
                g_array_append_val(frontiers, frontier);
            }
    }
    return frontiers;
}

static void add_phi(GraphBuilder *builder, GArray *phis, uint32_t segment, uint32_t location)
{
    ValueGraph *graph = builder->graph;
    uint32_t first = graph->phi_inputs->len;
    g_array_set_size(graph->phi_inputs, first + graph_segment(graph, segment)->predecessor_count);
    builder->segment = segment;
    SsaBinding phi = {segment, location, builder_term(builder, TERM_PHI, first, location, 0)};
    g_array_append_val(phis, phi);
}

/* It returns false if there would be too many. */
static bool place_phis(GraphBuilder *builder, GArray *phis)
{
    const ValueGraph *graph = builder->graph;
    size_t most = LEAST_PHIS + PHIS_PER_INSTRUCTION * builder->fn->size;
    g_autoptr(GArray) frontiers = find_frontiers(graph, most);
    g_auto(Buckets) frontier_of = group(frontiers, graph->segments->len, false);
    uint32_t location_count = builder->locations->len;
    g_auto(Buckets) writes_of = group(builder->writes, location_count, true);
    g_autofree uint32_t *has_phi = g_new0(uint32_t, graph->segments->len);
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(uint32_t));
    builder->mi = NULL;
    for (uint32_t location = 0; location < location_count; location++) {
        if (!builder_location(builder, location)->read)
            continue;
        g_array_set_size(work, 0);
        for (const SsaBinding *write = bucket(&writes_of, location);
             write < bucket(&writes_of, location + 1); write++)
            g_array_append_val(work, write->segment);
        for (uint32_t next = 0; next < work->len; next++) {
            uint32_t segment = g_array_index(work, uint32_t, next);
            for (const SsaBinding *frontier = bucket(&frontier_of, segment);
                 frontier < bucket(&frontier_of, segment + 1); frontier++)
                if (has_phi[frontier->location] != location + 1) {
                    has_phi[frontier->location] = location + 1;
                    add_phi(builder, phis, frontier->location, location);
                    g_array_append_val(work, frontier->location);
                }
        }
        if (graph->phi_inputs->len > most)
            return false;
    }
    return frontiers->len <= most;
}

typedef struct Renamer {
    GraphBuilder *builder;
    Buckets phis_of, reads_of, writes_of;
    GArray *undo; /* of SsaBinding: what each location held before a segment that is still open */
} Renamer;

static void bind(Renamer *renamer, const SsaBinding *binding)
{
    ValueLocation *location = builder_location(renamer->builder, binding->location);
    SsaBinding old = {binding->segment, binding->location, location->value};
    g_array_append_val(renamer->undo, old);
    location->value = binding->term;
}

static unsigned predecessor_index(const ValueGraph *graph, const Segment *segment, uint32_t from)
{
    unsigned low = 0, high = segment->predecessor_count;
    while (low + 1 < high) {
        unsigned middle = (low + high) / 2;
        *(graph_predecessor(graph, segment, middle) <= from ? &low : &high) = middle;
    }
    return low;
}

static void rename_segment(Renamer *renamer, uint32_t index)
{
    GraphBuilder *builder = renamer->builder;
    ValueGraph *graph = builder->graph;
    const Segment *segment = graph_segment(graph, index);
    for (const SsaBinding *phi = bucket(&renamer->phis_of, index);
         phi < bucket(&renamer->phis_of, index + 1); phi++)
        bind(renamer, phi);
    for (const SsaBinding *read = bucket(&renamer->reads_of, index);
         read < bucket(&renamer->reads_of, index + 1); read++)
        graph_term(graph, read->term)->x =
            graph_resolve(graph, builder_location(builder, read->location)->value);
    for (const SsaBinding *write = bucket(&renamer->writes_of, index);
         write < bucket(&renamer->writes_of, index + 1); write++)
        bind(renamer, write);
    for (unsigned i = 0; i < segment->successor_count; i++) {
        uint32_t to = segment->successors[i];
        unsigned edge = predecessor_index(graph, graph_segment(graph, to), index);
        for (const SsaBinding *phi = bucket(&renamer->phis_of, to);
             phi < bucket(&renamer->phis_of, to + 1); phi++)
            g_array_index(graph->phi_inputs, TermRef, graph_term(graph, phi->term)->x + edge) =
                builder_location(builder, phi->location)->value;
    }
}

static void rename_all(Renamer *renamer)
{
    GraphBuilder *builder = renamer->builder;
    uint32_t count = builder->graph->segments->len;
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(SsaBinding));
    for (uint32_t index = 1; index < count; index++) {
        SsaBinding child = {graph_segment(builder->graph, index)->dominator, .location = index};
        g_array_append_val(children, child);
    }
    g_auto(Buckets) children_of = group(children, count, false);
    for (uint32_t i = 0; i < builder->locations->len; i++)
        builder_location(builder, i)->value = builder_location(builder, i)->initial;

    /* Each entry is a segment to visit, with the length of `undo` after its dominator. */
    g_autoptr(GArray) stack = g_array_new(false, true, sizeof(SsaBinding));
    g_array_set_size(stack, 1);
    while (stack->len) {
        SsaBinding visit = g_array_index(stack, SsaBinding, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        for (uint32_t i = renamer->undo->len; i > visit.location; i--) {
            const SsaBinding *old = &g_array_index(renamer->undo, SsaBinding, i - 1);
            builder_location(builder, old->location)->value = old->term;
        }
        g_array_set_size(renamer->undo, visit.location);
        rename_segment(renamer, visit.segment);
        for (const SsaBinding *child = bucket(&children_of, visit.segment);
             child < bucket(&children_of, visit.segment + 1); child++) {
            SsaBinding next = {child->location, .location = renamer->undo->len};
            g_array_append_val(stack, next);
        }
    }
}

/* A phi whose inputs are one term, or the phi itself, is that term. */
static bool simplify_phi(ValueGraph *graph, TermRef ref)
{
    ValueTerm *phi = graph_term(graph, ref);
    TermRef only = ref;
    if (phi->kind != TERM_PHI)
        return false;
    for (unsigned i = 0; i < graph_segment(graph, phi->segment)->predecessor_count; i++) {
        TermRef input = graph_resolve(graph, graph_phi_input(graph, phi, i));
        if (input != ref && only != ref && input != only)
            return false;
        only = input == ref ? only : input;
    }
    if (only == ref)
        return false;
    phi->kind = TERM_ALIAS;
    phi->x = only;
    return true;
}

/* Constants that come from another segment were not known when the operation was translated. */
static bool simplify_result(ValueGraph *graph, TermRef ref)
{
    ValueTerm *term = graph_term(graph, ref);
    const Computation *made = term->kind == TERM_RESULT ? graph_bit_operation(graph, ref) : NULL;
    TermRef folded = made ? control_fold(graph, made->opcode, graph_source(graph, made, 0),
                                         graph_source(graph, made, 1))
                          : NO_TERM;
    if (folded == NO_TERM)
        return false;
    term->kind = TERM_ALIAS;
    term->x = folded;
    return true;
}

uint32_t graph_hash(const ValueGraph *graph, TermRef ref)
{
    ref = graph_resolve(graph, ref);
    uint32_t hash = graph_term(graph, ref)->hash;
    return hash && term_part(ref) ? hash_mix(hash, term_part(ref)) : hash;
}

static void hash_computation(const ValueGraph *graph, Computation *computation)
{
    uint32_t sources[2] = {0}, rest = computation->shape;
    for (uint32_t i = 0; i < computation->use_count; i++) {
        unsigned source = computation->commuted ? i / computation->source_uses : 2;
        uint32_t *hash = source < 2 ? &sources[source] : &rest;
        *hash =
            hash_mix(*hash, graph_hash(graph, graph_use(graph, computation->first_use + i)->term));
    }
    computation->hash = hash_mix(rest, sources[0] + sources[1]);
}

/* A phi or a select that copies put in must not change the hash, so each takes that of one input.
 * Only an undefined term has the hash 0. */
static uint32_t hash_term(const ValueGraph *graph, const ValueTerm *term)
{
    uint32_t hash = 0;
    switch (term->kind) {
    case TERM_UNDEF:
    case TERM_ALIAS: return 0;
    case TERM_SYMBOL: return g_str_hash(graph->symbols->pdata[term->x]);
    case TERM_RESULT: return hash_mix(graph_computation(graph, term->x)->hash, term->y);
    case TERM_LANE: return hash_mix(graph_hash(graph, term->x), term->y);
    case TERM_INSERT:
    case TERM_PACK: return hash_mix(graph_hash(graph, term->x), graph_hash(graph, term->y));
    case TERM_SELECT:
        hash = graph_hash(graph, term->x);
        return hash ? hash : graph_hash(graph, term->y);
    case TERM_PHI: {
        const Segment *segment = graph_segment(graph, term->segment);
        for (unsigned i = segment->predecessor_count; i-- && !hash;)
            if (graph_predecessor(graph, segment, i) < term->segment)
                hash = graph_hash(graph, graph_phi_input(graph, term, i));
        return hash;
    }
    default: return hash_mix(hash_mix(term->kind, term->x), term->y + term->z) | 1;
    }
}

static void hash_terms(const Renamer *renamer, uint32_t term_end)
{
    const ValueGraph *graph = renamer->builder->graph;
    uint32_t next = 0, hashed = 0;
    for (uint32_t index = 0; index < graph->segments->len; index++) {
        bool is_last = index + 1 == graph->segments->len;
        const Segment *following = is_last ? NULL : graph_segment(graph, index + 1);
        for (; next < graph_segment(graph, index)->first_term; next++)
            graph_term(graph, term_ref(next))->hash =
                hash_term(graph, graph_term(graph, term_ref(next)));
        for (const SsaBinding *phi = bucket(&renamer->phis_of, index);
             phi < bucket(&renamer->phis_of, index + 1); phi++)
            graph_term(graph, phi->term)->hash = hash_term(graph, graph_term(graph, phi->term));
        for (; next < (is_last ? term_end : following->first_term); next++) {
            ValueTerm *term = graph_term(graph, term_ref(next));
            while (term->kind == TERM_RESULT && hashed <= term->x)
                hash_computation(graph, graph_computation(graph, hashed++));
            term->hash = hash_term(graph, term);
        }
        while (hashed < (is_last ? graph->computations->len : following->first_computation))
            hash_computation(graph, graph_computation(graph, hashed++));
    }
}

void ssa_connect(GraphBuilder *builder)
{
    ValueGraph *graph = builder->graph;
    uint32_t count = graph->segments->len, term_end = graph->terms->len;
    g_autoptr(GArray) phis = g_array_new(false, false, sizeof(SsaBinding));
    if (!place_phis(builder, phis)) {
        graph->unsupported = g_strdup("the control flow is nested too deeply");
        return;
    }
    g_autoptr(GArray) undo = g_array_new(false, false, sizeof(SsaBinding));
    g_auto(Buckets) phis_of = group(phis, count, false);
    g_auto(Buckets) reads_of = group(builder->reads, count, false);
    g_auto(Buckets) writes_of = group(builder->writes, count, false);
    Renamer renamer = {builder, phis_of, reads_of, writes_of, undo};
    rename_all(&renamer);
    bool changed = true;
    for (unsigned round = 0; changed && round < SIMPLIFYING_ROUNDS; round++) {
        changed = false;
        for (uint32_t i = 0; i < phis->len; i++)
            changed |= simplify_phi(graph, phis_of.items[i].term);
        for (uint32_t i = FIRST_INPUT_TERM + DWORD_COUNT; i < term_end; i++)
            changed |= simplify_result(graph, term_ref(i));
    }
    hash_terms(&renamer, term_end);
}
