/* The counters and ordering rules of each generation, and what the memory model asks of them. */
#include "analysis/verify/timing/issue.h"

#include "ir/memory_operand.h"
#include "target/traits.h"

static void add_ticket(const Gpu *gpu, IssueEffect *effect, Ticket ticket)
{
    ticket.counter = counter_on(gpu, ticket.counter);
    effect->tickets[effect->ticket_count++] = ticket;
}

static int64_t field_of(const Instr *mi, OperandName name)
{
    const Operand *op = instr_operand(mi, name);
    return op && operand_is_imm(op) ? op->imm : 0;
}

/* What its memory operands say, or with none the worst. */
typedef struct AccessReach {
    bool lds, memory, shared; /* shared memory is neither private nor invariant */
    bool acquires, releases, releases_lds, is_atomic;
} AccessReach;

static AccessReach reach_of(const Instr *mi)
{
    AccessReach reach = {0};
    FOR_MEMORY_OPERANDS (mem, mi) {
        AddressSpace space = mem.address_space;
        bool is_shared =
            space != ADDRSPACE_LOCAL && space != ADDRSPACE_PRIVATE && !(mem.flags & MEM_INVARIANT);
        reach.lds |= space == ADDRSPACE_LOCAL || space == ADDRSPACE_FLAT;
        reach.memory |= space != ADDRSPACE_LOCAL;
        reach.shared |= is_shared;
        reach.is_atomic |= mem.ordering >= ORDERING_MONOTONIC;
        /* Within a work-group, whether a wait is needed depends on where its waves run. */
        if (!is_shared || mem.scope < SYNCSCOPE_AGENT || mem.ordering < ORDERING_ACQUIRE)
            continue;
        reach.acquires |= mem.flags & MEM_LOAD && mem.ordering != ORDERING_RELEASE;
        reach.releases |= mem.flags & MEM_STORE && mem.ordering != ORDERING_ACQUIRE;
        reach.releases_lds |= reach.releases && !(mem.flags & MEM_ONE_ADDRESS_SPACE);
    }
    if (!reach.lds && !reach.memory)
        reach.lds = reach.memory = reach.shared = true;
    reach.shared &= !instr_is(mi, IS_SCRATCH);
    return reach;
}

/* Vector memory. */

static void add_cache_control(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    if (opcode_has(mi->opcode, TRAIT_INVALIDATES)) {
        effect->needs = DOES_ACQUIRE;
        effect->publishes = DOES_READ_GLOBAL | DOES_WRITE_GLOBAL;
    }
    if (opcode_has(mi->opcode, TRAIT_WRITES_BACK))
        add_ticket(gpu, effect, (Ticket){COUNTER_STORE, QUEUE_MEMORY, .does = DOES_WRITE_GLOBAL});
    else if (mi->opcode == OP_GLOBAL_INV || mi->opcode == OP_BUFFER_INV)
        add_ticket(gpu, effect, (Ticket){COUNTER_LOAD, QUEUE_MEMORY, .does = 0});
}

static ResultPath path_of(const Gpu *gpu, Opcode opcode)
{
    if (opcode_has(opcode, TRAIT_BVH))
        return PATH_BVH;
    return opcode_has(opcode, TRAIT_SAMPLES) ||
                   (opcode_has(opcode, TRAIT_MSAA_LOAD) && gpu->generation >= 11)
               ? PATH_SAMPLER
               : PATH_MEMORY;
}

static uint8_t global_effect(const Instr *mi, AccessReach reach)
{
    if (!reach.shared)
        return DOES_NOTHING_SHARED;
    return (instr_is(mi, IS_STORES) ? DOES_WRITE_GLOBAL : DOES_READ_GLOBAL) |
           (reach.acquires ? DOES_ACQUIRE : 0);
}

static uint8_t lds_effect(const Instr *mi)
{
    return instr_is(mi, IS_STORES)  ? DOES_WRITE_LDS
           : instr_is(mi, IS_LOADS) ? DOES_READ_LDS
                                    : DOES_NOTHING_SHARED;
}

static void add_ordering(IssueEffect *effect, const Instr *mi, AccessReach reach)
{
    if (reach.shared)
        effect->needs |= DOES_ACQUIRE;
    if (reach.releases)
        effect->needs |= DOES_READ_GLOBAL | DOES_WRITE_GLOBAL;
    if (reach.releases_lds)
        effect->needs |= DOES_READ_LDS | DOES_WRITE_LDS;
    if (reach.is_atomic && instr_is(mi, IS_STORES))
        effect->publishes = DOES_READ_LDS | DOES_WRITE_LDS | DOES_READ_GLOBAL | DOES_WRITE_GLOBAL;
}

/* A flat access counts as both memory and LDS. Before gfx10 the half that it does not use may be
 * done at once, so it keeps its place in neither queue. */
static void add_vector_memory(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    static const WaitCounter counters[] = {
        [PATH_MEMORY] = COUNTER_LOAD, [PATH_SAMPLER] = COUNTER_SAMPLE, [PATH_BVH] = COUNTER_BVH};
    AccessReach reach = reach_of(mi);
    bool is_flat = instr_is(mi, IS_FLAT) && !instr_is(mi, IS_GLOBAL | IS_SCRATCH);
    bool in_lds = is_flat && reach.lds && !gpu_has(gpu, FEATURE_TGSPLIT);
    bool in_memory = !in_lds || reach.memory;
    bool is_ordered = !in_lds || !in_memory || gpu->generation >= 10;
    bool fills = opcode_has(mi->opcode, TRAIT_LOADS_TO_LDS);
    ResultPath path = path_of(gpu, mi->opcode);
    ResultPath ordered_path = gpu_has(gpu, FEATURE_VMEM_WRITE_VGPR_IN_ORDER) ? path : PATH_NONE;
    if (in_memory)
        add_ticket(gpu, effect,
                   (Ticket){fills || opcode_def_count(mi->opcode) ? counters[path] : COUNTER_STORE,
                            is_ordered ? QUEUE_MEMORY : QUEUE_NONE, .holds_results = true,
                            .path = ordered_path,
                            .does = fills ? DOES_FILL_LDS : global_effect(mi, reach)});
    if (in_lds)
        add_ticket(gpu, effect,
                   (Ticket){COUNTER_DS, is_ordered ? QUEUE_LDS : QUEUE_NONE, .holds_results = true,
                            .does = lds_effect(mi)});
    effect->path = in_lds ? PATH_NONE : ordered_path;
    effect->accesses_lds = in_lds;
    add_ordering(effect, mi, reach);
    if (gpu->generation == 6 && instr_is(mi, IS_STORES))
        add_ticket(gpu, effect, (Ticket){COUNTER_EXPORT, QUEUE_MEMORY, .holds_sources = true});
}

static void add_asynchronous(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    bool fills = opcode_has(mi->opcode, TRAIT_LOADS_TO_LDS);
    bool is_tensor = opcode_has(mi->opcode, TRAIT_TENSOR);
    add_ticket(gpu, effect,
               (Ticket){is_tensor ? COUNTER_TENSOR : COUNTER_ASYNC,
                        fills || is_tensor ? QUEUE_TO_LDS : QUEUE_FROM_LDS,
                        .does = fills ? DOES_FILL_LDS : 0});
}

/* The rest. */

static void add_data_share(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    bool is_global = opcode_has(mi->opcode, TRAIT_ALWAYS_GDS) || field_of(mi, OPND_GDS);
    uint8_t does = opcode_has(mi->opcode, TRAIT_GWS) ? DOES_SYNCHRONIZE
                   : is_global                       ? DOES_NOTHING_SHARED
                                                     : lds_effect(mi);
    effect->path = is_global ? PATH_NONE : PATH_LDS;
    add_ticket(gpu, effect,
               (Ticket){COUNTER_DS, is_global ? QUEUE_GDS : QUEUE_LDS, .holds_results = true,
                        .path = effect->path, .does = does});
    if (is_global)
        add_ticket(gpu, effect, (Ticket){COUNTER_EXPORT, QUEUE_GDS, .holds_sources = true});
    effect->accesses_lds =
        !is_global && instr_is(mi, IS_LOADS | IS_STORES) && !opcode_has(mi->opcode, TRAIT_ASYNC);
}

static WaitQueue export_queue(int64_t target)
{
    enum { FIRST_POSITION = 12, LAST_POSITION = 16, FIRST_PARAMETER = 32 };
    return target >= FIRST_PARAMETER                             ? QUEUE_PARAMETER
           : target >= FIRST_POSITION && target <= LAST_POSITION ? QUEUE_POSITION
                                                                 : QUEUE_COLOR;
}

/* Without back-off, a wave that waits at a barrier cannot be stopped to serve a page fault, so
 * nothing that could raise one may be outstanding. */
static void add_barrier(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    effect->publishes = DOES_READ_LDS | DOES_WRITE_LDS | DOES_FILL_LDS | DOES_WRITE_GLOBAL;
    if (mi->opcode == OP_S_BARRIER && !gpu_has(gpu, FEATURE_BACK_OFF_BARRIER) &&
        !gpu_has(gpu, FEATURE_AUTO_WAITCNT_BEFORE_BARRIER))
        effect->needs = DOES_ANYTHING;
}

static void add_scalar(const Gpu *gpu, IssueEffect *effect, const Instr *mi)
{
    bool matters = opcode_def_count(mi->opcode) || instr_is(mi, IS_STORES) ||
                   opcode_has(mi->opcode, TRAIT_MESSAGE);
    add_ticket(gpu, effect,
               (Ticket){COUNTER_SCALAR, QUEUE_NONE, .holds_results = true,
                        .does = matters ? DOES_NOTHING_SHARED : 0});
}

IssueEffect issue_effect(const Gpu *gpu, const Instr *mi)
{
    const OpcodeFlags vector = IS_MUBUF | IS_MTBUF | IS_IMAGE | IS_FLAT;
    Opcode opcode = mi->opcode;
    IssueEffect effect = {.waits = opcode_has(opcode, TRAIT_WAIT) ||
                                   opcode_has(opcode, TRAIT_WAITS_FOR_EXPORTS)};
    if (opcode_has(opcode, TRAIT_INVALIDATES) || opcode_has(opcode, TRAIT_WRITES_BACK)) {
        add_cache_control(gpu, &effect, mi);
        return effect;
    }
    if (opcode_is(opcode, IS_DS))
        add_data_share(gpu, &effect, mi);
    else if (opcode_has(opcode, TRAIT_ASYNC) || opcode_has(opcode, TRAIT_TENSOR))
        add_asynchronous(gpu, &effect, mi);
    else if (opcode_is(opcode, vector) && !opcode_has(opcode, TRAIT_PREFETCH))
        add_vector_memory(gpu, &effect, mi);
    else if (opcode_is(opcode, IS_SMEM) || opcode_has(opcode, TRAIT_MESSAGE) ||
             opcode_has(opcode, TRAIT_BARRIER_QUERY))
        add_scalar(gpu, &effect, mi);
    else if (opcode_is(opcode, IS_EXPORT))
        add_ticket(
            gpu, &effect,
            (Ticket){COUNTER_EXPORT, export_queue(field_of(mi, OPND_TGT)), .holds_sources = true});
    else if (opcode_has(opcode, TRAIT_LDS_DIRECT))
        add_ticket(gpu, &effect, (Ticket){COUNTER_EXPORT, QUEUE_LDS, .holds_results = true});

    if (opcode == OP_S_BARRIER || opcode_has(opcode, TRAIT_BARRIER_SIGNAL))
        add_barrier(gpu, &effect, mi);
    effect.needs |= effect.waits ? 0 : DOES_SYNCHRONIZE;
    /* An access is replayed after a page fault, so it needs its operands until it is translated. */
    if (gpu_has(gpu, FEATURE_WAIT_XCNT) && opcode_is(opcode, vector | IS_SMEM) &&
        opcode_is(opcode, IS_LOADS | IS_STORES))
        add_ticket(gpu, &effect,
                   (Ticket){COUNTER_TRANSLATION,
                            opcode_is(opcode, IS_SMEM) ? QUEUE_NONE : QUEUE_MEMORY,
                            .holds_sources = true});
    return effect;
}

/* Aliasing in LDS. */

static MemOperand lds_operand(const Instr *mi)
{
    FOR_MEMORY_OPERANDS (mem, mi)
        if (mem.address_space == ADDRSPACE_LOCAL || mem.address_space == ADDRSPACE_FLAT)
            return mem;
    return (MemOperand){0};
}

static bool is_scoped(const MemOperand *mem)
{
    return span_length(mem->alias_scope) || span_length(mem->noalias);
}

static bool same_text(Span a, Span b)
{
    return span_length(a) ? span_equals(a, b) : !span_length(b);
}

/* Lowering LDS gives each variable an alias scope of its own. */
bool issue_may_alias(const Instr *fill, const Instr *access)
{
    MemOperand a = lds_operand(fill), b = lds_operand(access);
    if (is_scoped(&a) && is_scoped(&b) && !same_text(a.alias_scope, b.alias_scope))
        return false;
    return a.base != MEM_BASE_GLOBAL || b.base != MEM_BASE_GLOBAL || same_text(a.name, b.name);
}

static unsigned hash_more(unsigned hash, Span text)
{
    for (size_t i = 0; i < span_length(text); i++)
        hash = hash * 33 + (unsigned char)text.start[i];
    return hash;
}

unsigned issue_alias_class(const Instr *fill)
{
    enum { MOST_CLASSES = 61 }; /* which bounds how many fills are followed at once */
    MemOperand mem = lds_operand(fill);
    unsigned hash = hash_more(is_scoped(&mem), mem.alias_scope);
    return (mem.base == MEM_BASE_GLOBAL ? hash_more(hash, mem.name) : hash) % MOST_CLASSES;
}
