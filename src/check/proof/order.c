/* Two accesses may change places only if the first function shows that they touch different memory:
 * by their opcodes, by their address spaces, or by their offsets from one address. */
#include "check/proof/order.h"

#include "ir/memory_operand.h"
#include "target/traits.h"

enum { FARTHEST_MOVE = 256, WORK_PER_COMPUTATION = 256, LEAST_WORK = 1 << 16 };
enum { IN_GLOBAL = 1, IN_LDS = 2, IN_SCRATCH = 4, IN_ANY = 7 };

/* It returns false unless there is exactly one. */
static bool sole_operand(const Computation *access, MemOperand *operand)
{
    Span rest = span_of(access->memory ? access->memory : "");
    MemOperand other;
    return memory_operand_next(&rest, operand) && !memory_operand_next(&rest, &other);
}

static unsigned memories_of(const Computation *access)
{
    if (opcode_is(access->opcode, IS_DS | IS_GLOBAL | IS_SCRATCH))
        return opcode_is(access->opcode, IS_DS)       ? IN_LDS
               : opcode_is(access->opcode, IS_GLOBAL) ? IN_GLOBAL
                                                      : IN_SCRATCH;
    unsigned reachable = opcode_is(access->opcode, IS_FLAT) ? IN_ANY : IN_GLOBAL | IN_SCRATCH;
    unsigned named = 0;
    FOR_MEMORY_OPERANDS (operand, &(Instr){.memory = access->memory})
        named |= operand.address_space == ADDRSPACE_FLAT      ? IN_ANY
                 : operand.address_space == ADDRSPACE_LOCAL   ? IN_LDS
                 : operand.address_space == ADDRSPACE_PRIVATE ? IN_SCRATCH
                                                              : IN_GLOBAL;
    return named & reachable ? named & reachable : reachable;
}

static bool is_invariant(const Computation *load)
{
    bool found = false;
    FOR_MEMORY_OPERANDS (operand, &(Instr){.memory = load->memory}) {
        if (!(operand.flags & MEM_INVARIANT) && operand.address_space != ADDRSPACE_CONSTANT &&
            operand.address_space != ADDRSPACE_CONSTANT_32BIT)
            return false;
        found = true;
    }
    return found;
}

bool order_is_dereferenceable(const Computation *load)
{
    MemOperand operand;
    return sole_operand(load, &operand) && operand.flags & MEM_DEREFERENCEABLE;
}

static bool are_apart(int64_t a, uint64_t a_bytes, int64_t b, uint64_t b_bytes)
{
    return a_bytes && b_bytes &&
           (a < b ? (uint64_t)b - (uint64_t)a >= a_bytes : (uint64_t)a - (uint64_t)b >= b_bytes);
}

static bool is_address(const Computation *access, const TermUse *use)
{
    OperandName name =
        opcode_operand(access->written, use->operand < 0 ? INT16_MAX : use->operand)->name;
    return name == OPND_VADDR || name == OPND_SADDR || name == OPND_ADDR || name == OPND_SRSRC ||
           name == OPND_SOFFSET || name == OPND_SBASE;
}

static const TermUse *next_address(const ValueGraph *graph, const Computation *access,
                                   uint32_t *next)
{
    while (*next < access->use_count) {
        const TermUse *use = graph_use(graph, access->first_use + (*next)++);
        if (is_address(access, use))
            return use;
    }
    return NULL;
}

static unsigned addressing_of(Opcode opcode)
{
    return opcode_has(opcode, TRAIT_IDXEN) | opcode_has(opcode, TRAIT_OFFEN) << 1 |
           opcode_has(opcode, TRAIT_ADDR64) << 2 | opcode_has(opcode, TRAIT_ADDTID) << 3;
}

static bool share_base(const ValueGraph *graph, const Computation *a, const Computation *b)
{
    static const OpcodeFlags kinds =
        IS_MUBUF | IS_MTBUF | IS_SMEM | IS_FLAT | IS_GLOBAL | IS_SCRATCH | IS_DS;
    if (a->offset == NO_OFFSET || b->offset == NO_OFFSET || a->has_odd_address ||
        b->has_odd_address || (opcode_flags(a->opcode) ^ opcode_flags(b->opcode)) & kinds ||
        addressing_of(a->opcode) != addressing_of(b->opcode) ||
        opcode_has(a->opcode, TRAIT_FORMAT) || opcode_has(b->opcode, TRAIT_FORMAT))
        return false;
    for (uint32_t i = 0, k = 0;;) {
        const TermUse *x = next_address(graph, a, &i), *y = next_address(graph, b, &k);
        if (!x || !y)
            return x == y;
        if (graph_resolve(graph, x->term) != graph_resolve(graph, y->term) ||
            opcode_operand(a->written, x->operand)->name !=
                opcode_operand(b->written, y->operand)->name)
            return false;
    }
}

/* An IR value is one address only within one run of a segment. */
static bool are_disjoint(const ValueGraph *graph, const Computation *a, const Computation *b)
{
    MemOperand x, y;
    if (!(memories_of(a) & memories_of(b)))
        return true;
    if (a->segment != b->segment)
        return false;
    if (share_base(graph, a, b) && are_apart(a->offset, opcode_memory_shape(a->opcode).bytes,
                                             b->offset, opcode_memory_shape(b->opcode).bytes))
        return true;
    if (!sole_operand(a, &x) || !sole_operand(b, &y) || x.base != y.base)
        return false;
    if (x.base == MEM_BASE_STACK_OBJECT && x.object != y.object)
        return true;
    bool is_same = x.base == MEM_BASE_STACK_OBJECT || x.base == MEM_BASE_FIXED_OBJECT
                       ? x.object == y.object
                       : (x.base == MEM_BASE_IR_VALUE || x.base == MEM_BASE_GLOBAL ||
                          x.base == MEM_BASE_STACK) &&
                             span_equals(x.name, y.name);
    return is_same &&
           are_apart(x.offset, memory_operand_bytes(&x), y.offset, memory_operand_bytes(&y));
}

/* Whether a load or a store may pass an effect. Both are the first function's. */
static bool may_pass(EffectOrder *order, const Computation *access, const Computation *effect)
{
    if (!order->work_left)
        return false;
    order->work_left--;
    if (access->kind == COMPUTES_LOAD &&
        (effect->kind == COMPUTES_BRANCH || opcode_is(effect->opcode, IS_EXPORT)))
        return true;
    return effect->kind == COMPUTES_STORE &&
           (access->kind == COMPUTES_LOAD || access->kind == COMPUTES_STORE) &&
           are_disjoint(order->before, access, effect);
}

static const Computation *effect_at(const ValueGraph *graph, uint32_t index)
{
    return graph_computation(graph, graph_effect(graph, index));
}

/* The likeliest of the effects from `first` on that have no partner yet. */
static uint32_t choose_partner(EffectOrder *order, const Computation *b, uint32_t first,
                               uint32_t end)
{
    uint32_t best = NO_PARTNER;
    unsigned best_score = 0;
    for (uint32_t i = first; i < MIN(end, first + FARTHEST_MOVE); i++) {
        const Computation *a = effect_at(order->before, i);
        if (order->places[i] != NO_PARTNER)
            continue;
        if (a->shape == b->shape && computation_agrees(order->before, a, order->after, b, false)) {
            unsigned score = 1 + 2 * (a->hash == b->hash) + (g_strcmp0(a->memory, b->memory) == 0);
            best = score > best_score ? i : best;
            best_score = MAX(score, best_score);
        }
        if (best_score == 4 || a->kind != COMPUTES_STORE || b->kind != COMPUTES_STORE)
            break;
    }
    return best;
}

static bool pair_segment(EffectOrder *order, const Segment *in_before, const Segment *in_after)
{
    uint32_t first = in_before->first_effect, end = first + in_before->effect_count;
    for (uint32_t k = in_after->first_effect; k < in_after->first_effect + in_after->effect_count;
         k++) {
        const Computation *b = order->stranger = effect_at(order->after, k);
        uint32_t partner = order->partners[k] = choose_partner(order, b, first, end);
        order->passed[k + 1] = order->passed[k] + (partner != NO_PARTNER);
        if (partner == NO_PARTNER && b->kind == COMPUTES_WAIT)
            continue;
        if (partner == NO_PARTNER)
            return false;
        for (uint32_t i = first; i < partner; i++)
            if (order->places[i] == NO_PARTNER &&
                !may_pass(order, effect_at(order->before, partner), effect_at(order->before, i)))
                return false;
        order->places[partner] = k;
        order->reach =
            MAX(order->reach, MAX(partner, order->passed[k]) - MIN(partner, order->passed[k]));
        while (first < end && order->places[first] != NO_PARTNER)
            first++;
    }
    order->stranger = NULL;
    return first == end;
}

bool order_pair_effects(EffectOrder *order, const ValueGraph *before, const ValueGraph *after)
{
    *order = (EffectOrder){before,
                           after,
                           g_new(uint32_t, after->effects->len),
                           g_new(uint32_t, before->effects->len),
                           g_new0(uint32_t, after->effects->len + 1),
                           .visits = g_new0(uint32_t, before->segments->len),
                           .work_left = LEAST_WORK +
                                        (size_t)WORK_PER_COMPUTATION * before->computations->len};
    for (uint32_t i = 0; i < before->effects->len; i++)
        order->places[i] = NO_PARTNER;
    for (uint32_t index = 0; index < before->segments->len; index++)
        if (!pair_segment(order, graph_segment(before, index), graph_segment(after, index)))
            return false;
    return true;
}

void order_clear(EffectOrder *order)
{
    g_free(order->partners);
    g_free(order->places);
    g_free(order->passed);
    g_free(order->visits);
}

static bool passes_segment(EffectOrder *order, const Computation *load, uint32_t index)
{
    const Segment *segment = graph_segment(order->before, index);
    for (uint32_t i = 0; i < segment->effect_count; i++) {
        Computation effect = *effect_at(order->before, segment->first_effect + i);
        /* This may be another run of the load's own segment. */
        effect.segment = NO_PARTNER;
        if (!may_pass(order, load, &effect))
            return false;
    }
    return true;
}

/* All that can run between the end of `early` and the start of `late`, which it dominates. */
static bool passes_between(EffectOrder *order, const Computation *load, uint32_t early,
                           uint32_t late)
{
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(uint32_t));
    order->visits[early] = ++order->visit;
    g_array_append_val(work, late);
    for (uint32_t next = 0; next < work->len; next++) {
        const Segment *segment = graph_segment(order->before, g_array_index(work, uint32_t, next));
        for (unsigned i = 0; i < segment->predecessor_count; i++) {
            uint32_t from = graph_predecessor(order->before, segment, i);
            if (order->visits[from] == order->visit)
                continue;
            if (!order->work_left || !passes_segment(order, load, from))
                return false;
            order->work_left -= order->work_left > 0;
            order->visits[from] = order->visit;
            g_array_append_val(work, from);
        }
    }
    return true;
}

/* The effects of a segment that come before one load and not before the other. */
static bool passes_within(EffectOrder *order, const Computation *a, const Computation *b,
                          uint32_t index)
{
    const Segment *segment = graph_segment(order->before, index);
    uint32_t here = a->effects_before, there = order->passed[b->effects_before];
    uint32_t first = MAX(MIN(here, there), segment->first_effect + order->reach) - order->reach;
    uint32_t end =
        MIN(MAX(here, there) + order->reach, segment->first_effect + segment->effect_count);
    for (uint32_t i = first; i < end; i++)
        if ((i < a->effects_before) != (order->places[i] < b->effects_before) &&
            !may_pass(order, a, effect_at(order->before, i)))
            return false;
    return true;
}

bool order_loads_agree(EffectOrder *order, const Computation *a, const Computation *b)
{
    if (a->segment == b->segment)
        return passes_within(order, a, b, a->segment) || is_invariant(a);
    uint32_t early = MIN(a->segment, b->segment), late = MAX(a->segment, b->segment);
    return is_invariant(a) ||
           (passes_within(order, a, b, early) && passes_within(order, a, b, late) &&
            passes_between(order, a, early, late));
}
