/* Finds registers and memory that are used while an operation on them may be outstanding.
 *
 * A wait for count N ends an operation if N later ones of its queue have issued, since they would
 * otherwise all be outstanding with it. So each operation carries that number, its age, and paths
 * join by taking the smaller. An operation in no queue stays at age 0. The sets flow forward until
 * they settle, and a last walk reports. Their size is bounded by the registers, and ages only fall,
 * so the time is in proportion to the function. */
#include "analysis/cfg/cfg.h"
#include "analysis/verify/timing/findings.h"
#include "analysis/verify/timing/outstanding.h"
#include "llvmir/attributes.h"
#include "text/header.h"

typedef struct WaitFlow {
    Function *fn;
    const Gpu *gpu;
    IssueEffect *effects; /* by instruction */
    GArray *holds;
    GArray *findings; /* NULL until the last walk */
    OpenAccesses *open;
    unsigned access_count;
} WaitFlow;

/* What an instruction should have waited for. It is blamed on the first conflict that is met. */
typedef struct WaitNeed {
    Waits waits;
    bool exists;
    Hold hold;
    const Operand *op; /* NULL if the conflict is not over a register */
} WaitNeed;

static void need_hold(WaitNeed *need, const Hold *hold, const Operand *op)
{
    uint8_t *count = &need->waits.counts[hold->counter];
    bool also_reads = need->op && operand_is_def(need->op) && op && hold->instr == need->hold.instr;
    if (!need->exists || also_reads ||
        (hold->counter == need->hold.counter && hold->age < *count)) {
        need->hold = *hold;
        need->op = op;
    }
    need->exists = true;
    *count = MIN(*count, hold->age);
}

/* Conflicts. */

static bool conflicts(const Hold *hold, const IssueEffect *effect, bool writes)
{
    if (hold->kind == HOLD_RESULT)
        return !writes || !effect->path || effect->path != hold->path;
    return hold->kind == HOLD_SOURCE && writes;
}

static void need_registers(WaitFlow *flow, WaitNeed *need, const Instr *mi)
{
    FOR_OPERANDS (op, mi) {
        Reg reg = timing_register(flow->gpu, mi, op);
        if (reg)
            FOR_HOLDS (hold, flow->holds)
                if (hold->kind != HOLD_MEMORY && reg_overlaps(hold->reg, reg) &&
                    conflicts(hold, &flow->effects[mi->id], operand_is_def(op)))
                    need_hold(need, hold, op);
    }
}

/* By the calling convention a callee waits for all else, at its entry and before it returns. */
static bool outlasts_calls(const Hold *hold)
{
    return hold->counter == COUNTER_STORE || hold->counter == COUNTER_ASYNC ||
           hold->counter == COUNTER_TENSOR;
}

static bool returns_to_caller(const Instr *mi)
{
    return instr_is(mi, IS_RETURN) && !instr_is(mi, IS_CALL) &&
           !opcode_has(mi->opcode, TRAIT_ENDS_PROGRAM);
}

static void need_memory(WaitFlow *flow, WaitNeed *need, const Instr *mi)
{
    const IssueEffect *effect = &flow->effects[mi->id];
    bool returns = returns_to_caller(mi);
    FOR_HOLDS (hold, flow->holds)
        if (returns ? !outlasts_calls(hold) && hold->counter != COUNTER_TRANSLATION
                    : hold->does & effect->needs ||
                          (hold->does & DOES_FILL_LDS && effect->accesses_lds &&
                           issue_may_alias(hold->instr, mi)))
            need_hold(need, hold, NULL);
}

/* One wait at the entry is to end all that the caller left. */
static void need_all_of_caller(WaitFlow *flow, WaitNeed *need)
{
    FOR_HOLDS (hold, flow->holds)
        if (!hold->instr)
            need->waits.counts[hold->counter] = 0;
}

/* Reports. */

static Label cause_label(const Hold *hold)
{
    return hold->instr
               ? label_printf("%s on line %u", opcode_name(hold->instr->opcode), hold->instr->line)
               : label_printf("an operation of the caller's");
}

static Label describe_conflict(const WaitFlow *flow, const Instr *mi, const WaitNeed *need)
{
    const IssueEffect *effect = &flow->effects[mi->id];
    Label cause = cause_label(&need->hold);
    if (need->op)
        return label_printf("%s is %s while %s may still be %s it", phys_label(need->op->reg).text,
                            operand_is_def(need->op) ? "overwritten" : "read", cause.text,
                            need->hold.kind == HOLD_RESULT ? "writing" : "reading");
    if (returns_to_caller(mi))
        return label_printf("the function returns while %s may be outstanding", cause.text);
    if (!(need->hold.does & effect->needs))
        return label_printf("LDS is accessed while %s may still be filling it", cause.text);
    if (need->hold.does & DOES_SYNCHRONIZE)
        return label_printf("nothing but a wait may follow %s", cause.text);
    if (need->hold.does & effect->needs & DOES_ACQUIRE && mi->opcode != OP_S_BARRIER)
        return label_printf("this may overtake the acquire by %s", cause.text);
    return label_printf("%s is reached while %s may be outstanding",
                        mi->opcode == OP_S_BARRIER ? "the barrier" : "this release", cause.text);
}

static char *with_remedy(const WaitFlow *flow, Label conflict, Waits waits)
{
    return g_strdup_printf("%s; wait for %s first", conflict.text,
                           waits_label(flow->gpu, waits).text);
}

/* One finding for each kind of access that is open here. */
static void note_open_accesses(WaitFlow *flow, Instr *mi)
{
    const IssueEffect *effect = &flow->effects[mi->id];
    if (!effect->publishes && !instr_is(mi, IS_DS | IS_FLAT | IS_MUBUF | IS_MTBUF | IS_IMAGE))
        return;
    flow->open->sequence = flow->open->sequence * 1000003 + mi->opcode;
    flow->access_count++;
    for (unsigned does = 1; does <= effect->publishes; does <<= 1) {
        WaitNeed need = {.waits = waits_none()};
        FOR_HOLDS (hold, flow->holds)
            if (hold->does & does & effect->publishes)
                need_hold(&need, hold, NULL);
        if (need.exists)
            findings_add(
                flow->open->findings, mi, NULL, "missing-wait",
                flow->access_count * (DOES_ANYTHING + 1) + does,
                with_remedy(flow,
                            label_printf("%s is no longer sure to be done before this %s",
                                         cause_label(&need.hold).text, opcode_name(mi->opcode)),
                            need.waits));
    }
}

/* One instruction. */

static bool is_translating(const Hold *hold, const void *queue)
{
    return hold->counter == COUNTER_TRANSLATION && hold->queue == *(const WaitQueue *)queue;
}

/* What has finished has been translated, and so has every vector access before it. */
static bool is_translated(const Hold *hold, const void *data)
{
    const uint8_t *counts = ((const Waits *)data)->counts;
    return hold->counter == COUNTER_TRANSLATION &&
           (hold->queue ? counts[COUNTER_LOAD] < hold->loads : !counts[COUNTER_SCALAR]);
}

/* With no store outstanding, whatever is not among the last loads has finished. */
static bool is_before_last_loads(const Hold *hold, const void *data)
{
    return hold->counter == COUNTER_TRANSLATION && hold->queue &&
           ((const Waits *)data)->counts[COUNTER_LOAD] <= hold->age;
}

static void apply_wait(WaitFlow *flow, Waits waits)
{
    holds_wait(flow->holds, waits);
    if (!gpu_has(flow->gpu, FEATURE_WAIT_XCNT))
        return;
    holds_drop(flow->holds, is_translated, &waits);
    FOR_HOLDS (hold, flow->holds)
        if (hold->counter == COUNTER_STORE)
            return;
    holds_drop(flow->holds, is_before_last_loads, &waits);
}

static bool ends_with_call(const Hold *hold, G_GNUC_UNUSED const void *data)
{
    return !outlasts_calls(hold);
}

static bool is_barrier_answer(const Hold *hold, G_GNUC_UNUSED const void *data)
{
    return hold->kind == HOLD_RESULT && hold->reg == REG_SCC;
}

/* Vector accesses are translated in order and before any of them returns, so one that overwrites
 * the source of another is as good as a wait for that one. */
static void follow_translations(WaitFlow *flow, const Instr *mi)
{
    Waits waits = waits_none();
    FOR_OPERANDS (op, mi) {
        Reg reg = operand_is_def(op) ? timing_register(flow->gpu, mi, op) : NO_REG;
        FOR_HOLDS (hold, flow->holds)
            if (reg && hold->counter == COUNTER_TRANSLATION && reg_overlaps(hold->reg, reg))
                waits.counts[COUNTER_TRANSLATION] =
                    MIN(waits.counts[COUNTER_TRANSLATION], hold->age);
    }
    holds_wait(flow->holds, waits);
}

/* The waits that the hardware makes by itself. */
static void apply_interlocks(WaitFlow *flow, const Instr *mi)
{
    const IssueEffect *effect = &flow->effects[mi->id];
    if (mi->opcode == OP_S_BARRIER_WAIT)
        holds_drop(flow->holds, is_barrier_answer, NULL);
    for (unsigned i = 0; i < effect->ticket_count; i++)
        if (effect->tickets[i].counter == COUNTER_TRANSLATION) {
            WaitQueue other = effect->tickets[i].queue ? QUEUE_NONE : QUEUE_MEMORY;
            holds_drop(flow->holds, is_translating, &other);
            if (effect->tickets[i].queue)
                follow_translations(flow, mi);
        }
}

static void issue_ticket(WaitFlow *flow, Instr *mi, Ticket ticket)
{
    holds_age(flow->holds, flow->gpu, ticket.counter, ticket.queue);
    Hold hold = {.instr = mi, .counter = ticket.counter, .queue = ticket.queue};
    hold.loads = ticket.counter == COUNTER_TRANSLATION &&
                 flow->effects[mi->id].tickets[0].counter == COUNTER_LOAD;
    FOR_OPERANDS (op, mi) {
        bool is_result = operand_is_def(op);
        hold.reg = timing_register(flow->gpu, mi, op);
        hold.kind = is_result ? HOLD_RESULT : HOLD_SOURCE;
        hold.path = is_result ? ticket.path : PATH_NONE;
        /* Of the scalar operands, only exec is read late along with vector data. */
        bool is_late = is_result || ticket.counter == COUNTER_TRANSLATION ||
                       phys_bank(hold.reg) != BANK_SGPR ||
                       (hold.reg == REG_EXEC && ticket.queue != QUEUE_MEMORY);
        bool is_address = ticket.counter == COUNTER_EXPORT && op == instr_operand(mi, OPND_VADDR);
        if (hold.reg && is_late && !is_address &&
            (is_result ? ticket.holds_results : ticket.holds_sources))
            holds_add(flow->holds, hold);
    }
    if (ticket.does)
        holds_add(flow->holds,
                  (Hold){mi, ticket.does & DOES_FILL_LDS ? issue_alias_class(mi) : 0, HOLD_MEMORY,
                         ticket.counter, ticket.queue, .does = ticket.does});
}

static void follow_instr(WaitFlow *flow, Instr *mi)
{
    const IssueEffect *effect = &flow->effects[mi->id];
    Waits waits;
    /* An opcode of another LLVM's may be a wait, or an access that makes a wait go further. */
    if (!opcode_is_known(mi->opcode))
        g_array_set_size(flow->holds, 0);
    if (effect->waits && waits_decode(flow->gpu, mi->opcode, mi->operands, mi->count, &waits))
        apply_wait(flow, waits);
    if (flow->holds->len) {
        WaitNeed need = {.waits = waits_none()};
        apply_interlocks(flow, mi);
        need_registers(flow, &need, mi);
        need_memory(flow, &need, mi);
        if (need.exists && !need.hold.instr)
            need_all_of_caller(flow, &need);
        if (need.exists && flow->findings)
            findings_add(flow->findings, mi, need.op, "missing-wait",
                         findings_key(mi, need.hold.instr),
                         with_remedy(flow, describe_conflict(flow, mi, &need), need.waits));
        if (need.exists)
            apply_wait(flow, need.waits);
    }
    if (flow->findings && flow->open)
        note_open_accesses(flow, mi);
    if (instr_is(mi, IS_CALL))
        holds_drop(flow->holds, ends_with_call, NULL);
    for (unsigned i = 0; i < effect->ticket_count; i++)
        issue_ticket(flow, mi, effect->tickets[i]);
}

static void follow_block(WaitFlow *flow, Block *block, const GArray *on_entry)
{
    g_array_set_size(flow->holds, 0);
    g_array_append_vals(flow->holds, on_entry->data, on_entry->len);
    FOR_INSTRS (mi, block)
        if (!timing_skips(mi))
            follow_instr(flow, mi);
}

/* The function. */

bool timing_has_caller(Function *fn)
{
    IrFunction function = ir_function_of(fn);
    if (span_length(function.definition) && !header_info(fn, "isEntryFunction"))
        return header_section(fn, "machineFunctionInfo") &&
               !calling_conv_is_entry(ir_calling_convention(function));
    return g_strcmp0(header_info(fn, "isEntryFunction"), "false") == 0;
}

static GArray *holds_at_entry(Function *fn)
{
    static const Reg scalars = REG_OF_DWORDS(DWORD_SGPR0, DWORD_TTMP0);
    static const Reg vectors = REG_OF_DWORDS(DWORD_VGPR0, DWORD_COUNT - DWORD_VGPR0);
    static const Hold of_caller[] = {
        {.reg = vectors, .counter = COUNTER_LOAD},
        {.reg = vectors, .counter = COUNTER_DS},
        {.reg = scalars, .counter = COUNTER_SCALAR},
        {.reg = vectors, .counter = COUNTER_SAMPLE},
        {.reg = vectors, .counter = COUNTER_BVH},
        {.reg = vectors, .counter = COUNTER_EXPORT, .kind = HOLD_SOURCE},
    };
    enum { WITHOUT_GRAPHICS = 3 };
    size_t count =
        gpu_has(&fn->gpu, FEATURE_IMAGE_INSTS) ? G_N_ELEMENTS(of_caller) : WITHOUT_GRAPHICS;
    GArray *holds = holds_new();
    for (size_t i = timing_has_caller(fn) ? 0 : count; i < count; i++) {
        Hold hold = of_caller[i];
        hold.counter = counter_on(&fn->gpu, hold.counter);
        holds_add(holds, hold);
    }
    return holds;
}

/* Passes a block's result on, and returns how many blocks that has made stale. */
static unsigned pass_on(WaitFlow *flow, Block *block, GArray **on_entry, bool *is_stale)
{
    unsigned count = 0;
    BlockList successors = cfg_successors(flow->fn, block);
    for (unsigned i = 0; i < successors.count; i++) {
        unsigned next = successors.blocks[i]->id;
        bool is_first = !on_entry[next];
        on_entry[next] = on_entry[next] ?: holds_new();
        if ((holds_join(on_entry[next], flow->holds) || is_first) && !is_stale[next]) {
            is_stale[next] = true;
            count++;
        }
    }
    return count;
}

/* `on_entry` is by block, and NULL for one that is not reached. The sweeps go down and up by
 * turns, so that a chain of back edges takes one sweep and not one for each. */
static void settle(WaitFlow *flow, GArray **on_entry)
{
    Function *fn = flow->fn;
    BlockList order = cfg_reverse_postorder(fn);
    g_autofree bool *is_stale = g_new0(bool, block_count(fn));
    on_entry[fn->first->id] = holds_at_entry(fn);
    is_stale[fn->first->id] = true;
    for (unsigned stale = 1, sweep = 0; stale; sweep++)
        for (unsigned b = 0; stale && b < order.count; b++) {
            Block *block = order.blocks[sweep % 2 ? order.count - 1 - b : b];
            if (!is_stale[block->id])
                continue;
            is_stale[block->id] = false;
            follow_block(flow, block, on_entry[block->id]);
            stale += pass_on(flow, block, on_entry, is_stale) - 1;
        }
}

GArray *find_missing_waits(Function *fn, OpenAccesses *open)
{
    if (!fn->first)
        return findings_new();
    g_autofree IssueEffect *effects = g_new0(IssueEffect, instr_count(fn));
    g_autofree GArray **on_entry = g_new0(GArray *, block_count(fn));
    g_autoptr(GArray) holds = holds_new();
    WaitFlow flow = {fn, &fn->gpu, effects, holds, .open = open};
    FOR_ALL_INSTRS (mi, fn)
        effects[mi->id] = issue_effect(&fn->gpu, mi);
    settle(&flow, on_entry);
    flow.findings = findings_new();
    FOR_BLOCKS (block, fn)
        if (on_entry[block->id]) {
            follow_block(&flow, block, on_entry[block->id]);
            g_array_unref(on_entry[block->id]);
        }
    return flow.findings;
}
