/* Before si-wqm, exec holds only the live lanes, and pseudos say where more are needed: WQM asks
 * for whole quads, and STRICT_WWM for the whole wave, in all that computes its operand. That is a
 * walk from those pseudos back along the definitions.
 *
 * si-wqm then switches helper lanes on and off as seldom as it can. This does not copy its choices.
 * Helpers are on wherever something that needs them may still follow, and off for good after that.
 * That gives each instruction the lanes that it needs, so any correct choice computes the same. */
#include "wave/shader/plan.h"

#include "analysis/cfg/cfg.h"
#include "ir/memory_operand.h"
#include "llvmir/attributes.h"
#include "target/traits.h"
#include "wave/generic/generic.h"
#include "wave/ops/variant.h"

/* An export stands for all that excludes helper lanes, and SI_END_CF for all control flow. */
static const struct {
    const char *intrinsics;
    Opcode opcode;
} intrinsic_rows[] = {
    {"wqm", OP_WQM},
    {"softwqm", OP_SOFT_WQM},
    {"strict.wqm", OP_STRICT_WQM},
    {"strict.wwm wwm", OP_STRICT_WWM},
    {"set.inactive set.inactive.chain.arg", OP_V_SET_INACTIVE_B32},
    {"kill", OP_SI_KILL_I1_PSEUDO},
    {"wqm.demote", OP_SI_DEMOTE_I1},
    {"live.mask ps.live", OP_SI_LIVE_MASK},
    {"init.exec", OP_SI_INIT_EXEC},
    {"init.exec.from.input", OP_SI_INIT_EXEC_FROM_INPUT},
    {"init.whole.wave", OP_SI_INIT_WHOLE_WAVE},
    {"exp exp.compr exp.row", OP_EXP},
    {"if else if.break loop end.cf", OP_SI_END_CF},
};

Opcode lane_plan_opcode(const Instr *mi)
{
    if (!instr_is(mi, IS_GENERIC))
        return mi->opcode;
    Span name = generic_intrinsic(mi);
    if (!span_length(name))
        return instr_is(mi, IS_STORES) && opcode_has(mi->opcode, TRAIT_TARGET_GENERIC) &&
                       opcode_is_variant(mi->opcode, VARIANT_EXCLUDES_HELPERS)
                   ? OP_EXP
                   : mi->opcode;
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsic_rows); i++)
        if (words_have(intrinsic_rows[i].intrinsics, name))
            return intrinsic_rows[i].opcode;
    bool has_resource = span_starts(name, "image.") || span_find(name, "buffer.");
    return has_resource && (span_find(name, ".store") || span_find(name, ".atomic.")) &&
                   !span_find(name, ".load")
               ? OP_EXP
               : mi->opcode;
}

bool lane_plan_takes_derivatives(const Instr *mi)
{
    if (instr_is(mi, IS_IMAGE))
        return opcode_has(mi->opcode, TRAIT_SAMPLES) &&
               !opcode_is_variant(mi->opcode, VARIANT_GIVEN_LOD);
    Span name = instr_is(mi, IS_GENERIC) ? generic_intrinsic(mi) : (Span){0};
    return span_length(name) &&
           (span_starts(name, "image.sample.") || span_starts(name, "image.gather4.") ||
            span_starts(name, "image.getlod.")) &&
           !span_find(name, ".l.") && !span_find(name, ".lz.") && !span_find(name, ".d.") &&
           !span_find(name, ".cd.");
}

/* As LLVM's DisableWQM. It leaves out stores to global memory and LDS. */
static bool excludes_helpers(Opcode opcode)
{
    if (opcode_is(opcode, IS_EXPORT) || opcode == OP_SI_RETURN_TO_EPILOG)
        return true;
    if (opcode_is(opcode, IS_IMAGE))
        return opcode_is(opcode, IS_STORES);
    if (opcode_is(opcode, IS_MUBUF | IS_MTBUF))
        return opcode_is(opcode, IS_ATOMIC) || opcode_is_variant(opcode, VARIANT_EXCLUDES_HELPERS);
    return opcode_is(opcode, IS_DS) && opcode_has(opcode, TRAIT_ALWAYS_GDS);
}

static bool sets_inactive(Opcode opcode)
{
    return opcode == OP_V_SET_INACTIVE_B32 ||
           (!opcode_is_known(opcode) && opcode_matches(opcode, "V_SET_INACTIVE_B64"));
}

/* The operand of V_SET_INACTIVE for the active lanes. Up to LLVM 19 it has no modifiers. */
static int active_operand(const Instr *mi)
{
    return instr_is(mi, IS_GENERIC) || instr_explicit_count(mi) > 3 ? 2 : 1;
}

typedef struct Marker {
    LanePlan *plan;
    Function *fn;
    GPtrArray *work;
    LaneNeed need;
} Marker;

static void mark(Marker *marker, Instr *mi)
{
    if (marker->plan->needs[mi->id] & marker->need)
        return;
    marker->plan->needs[mi->id] |= marker->need;
    g_ptr_array_add(marker->work, mi);
}

/* Out of SSA, a definition of the whole register in the user's block hides the others. */
static void mark_definitions(Marker *marker, const Instr *user, Reg reg)
{
    const Instr *hiding = NULL;
    FOR_DEFS (def, marker->fn, reg)
        if (def->instr->block == user->block && !instr_is_phi(user) &&
            !def->instr->operands[0].subreg && instr_precedes(def->instr, user) &&
            (!hiding || instr_precedes(hiding, def->instr)))
            hiding = def->instr;
    FOR_DEFS (def, marker->fn, reg)
        if (!hiding || (def->instr->block == user->block && !instr_precedes(def->instr, hiding) &&
                        instr_precedes(def->instr, user)))
            mark(marker, def->instr);
}

/* VCC, SCC and M0 are written just before they are read. */
static void mark_writer(Marker *marker, const Instr *user, Reg reg)
{
    enum { FARTHEST = 64 };
    Instr *earlier = user->prev;
    for (unsigned distance = 0; earlier && distance < FARTHEST; distance++, earlier = earlier->prev)
        if (instr_writes(earlier, reg)) {
            mark(marker, earlier);
            return;
        }
}

static void mark_sources(Marker *marker, const Instr *mi)
{
    bool skips_active = marker->need != NEEDS_HELPERS && sets_inactive(lane_plan_opcode(mi));
    FOR_OPERANDS (op, mi) {
        if (!operand_reads(op) || (skips_active && op - mi->operands == active_operand(mi)))
            continue;
        if (operand_is_virtual(op))
            mark_definitions(marker, mi, op->reg);
        else if (!reg_overlaps(op->reg, REG_EXEC) && op->reg != REG_MODE)
            mark_writer(marker, mi, op->reg);
    }
}

static bool is_root(const LanePlan *plan, const Instr *mi, LaneNeed need)
{
    Opcode opcode = lane_plan_opcode(mi);
    if (need == NEEDS_WHOLE_WAVE)
        return opcode == OP_STRICT_WWM || sets_inactive(opcode);
    if (need == NEEDS_STRICT_QUADS)
        return opcode == OP_STRICT_WQM;
    return plan->has_helpers &&
           (opcode == OP_WQM || opcode == OP_SOFT_WQM || sets_inactive(opcode) ||
            (plan->has_derivatives && lane_plan_takes_derivatives(mi)));
}

/* A strict pseudo itself is the copy that leaves the strict mode. */
static void mark_all(LanePlan *plan, Function *fn, LaneNeed need)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    Marker marker = {plan, fn, work, need};
    FOR_ALL_INSTRS (mi, fn) {
        if (!is_root(plan, mi, need))
            continue;
        if (need == NEEDS_HELPERS)
            mark(&marker, mi);
        else
            mark_sources(&marker, mi);
    }
    while (work->len)
        mark_sources(&marker, g_ptr_array_steal_index_fast(work, work->len - 1));
}

static void mark_ahead_of(LanePlan *plan, Instr *last, GPtrArray *work)
{
    for (Instr *mi = last; mi && !(plan->needs[mi->id] & HELPERS_AHEAD); mi = mi->prev) {
        plan->needs[mi->id] |= HELPERS_AHEAD;
        if (!mi->prev)
            g_ptr_array_add(work, mi->block);
    }
}

static void mark_ahead(LanePlan *plan, Function *fn)
{
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_autofree bool *is_seen = g_new0(bool, block_count(fn));
    FOR_ALL_INSTRS (mi, fn)
        if (plan->needs[mi->id] & NEEDS_HELPERS)
            mark_ahead_of(plan, mi, work);
    while (work->len) {
        BlockList predecessors =
            cfg_predecessors(fn, g_ptr_array_steal_index_fast(work, work->len - 1));
        for (unsigned i = 0; i < predecessors.count; i++) {
            Block *block = predecessors.blocks[i];
            if (!block->last && !is_seen[block->id])
                g_ptr_array_add(work, block);
            is_seen[block->id] = true;
            mark_ahead_of(plan, block->last, work);
        }
    }
}

static bool shows_lowering(const Instr *mi)
{
    Opcode opcode = mi->opcode;
    return opcode == OP_ENTER_STRICT_WWM || opcode == OP_ENTER_STRICT_WQM ||
           opcode == OP_SI_EARLY_TERMINATE_SCC0 ||
           ((opcode == OP_S_WQM_B32 || opcode == OP_S_WQM_B64) && instr_writes(mi, REG_EXEC_LO));
}

/* Returns whether anything is strict. */
static bool survey(LanePlan *plan, Function *fn)
{
    bool is_strict = false, has_virtual = false;
    FOR_ALL_INSTRS (mi, fn) {
        Opcode opcode = lane_plan_opcode(mi);
        plan->is_lowered |= shows_lowering(mi);
        plan->has_helpers |= opcode == OP_WQM;
        plan->has_derivatives |= lane_plan_takes_derivatives(mi);
        plan->has_live_mask |= opcode == OP_SI_LIVE_MASK || opcode == OP_SI_PS_LIVE ||
                               opcode_has(opcode, TRAIT_KILLS_LANES);
        is_strict |= opcode == OP_STRICT_WWM || opcode == OP_STRICT_WQM || sets_inactive(opcode);
        has_virtual |= mi->count && operand_is_virtual(&mi->operands[0]);
        if (mi->block == fn->first && !plan->sets_exec &&
            (opcode == OP_SI_INIT_EXEC || opcode == OP_SI_INIT_EXEC_FROM_INPUT ||
             opcode == OP_SI_INIT_WHOLE_WAVE || opcode == OP_SI_WHOLE_WAVE_FUNC_SETUP))
            plan->sets_exec = mi;
    }
    /* A GPU with no levels of detail has no use for them. */
    plan->has_derivatives &= ir_calling_convention(ir_function_of(fn)) == CC_PS &&
                             gpu_has(&fn->gpu, FEATURE_EXTENDED_IMAGE_INSTS);
    plan->has_helpers =
        !plan->is_lowered && (plan->has_helpers || (plan->has_derivatives && has_virtual));
    plan->has_live_mask |= plan->has_helpers;
    return is_strict && !plan->is_lowered;
}

void lane_plan_init(LanePlan *plan, Function *fn)
{
    *plan = (LanePlan){0};
    if (!survey(plan, fn) && !plan->has_helpers)
        return;
    plan->needs = g_new0(LaneNeed, instr_count(fn));
    mark_all(plan, fn, NEEDS_WHOLE_WAVE);
    mark_all(plan, fn, NEEDS_STRICT_QUADS);
    if (!plan->has_helpers)
        return;
    mark_all(plan, fn, NEEDS_HELPERS);
    mark_ahead(plan, fn);
    /* In a block that has no more use for helpers, they go as soon as they may, if they must. */
    g_autofree bool *has_exact = g_new0(bool, block_count(fn));
    FOR_ALL_INSTRS (mi, fn)
        if (excludes_helpers(lane_plan_opcode(mi))) {
            plan->needs[mi->id] = (plan->needs[mi->id] & HELPERS_AHEAD) | NEEDS_EXACT;
            has_exact[mi->block->id] = true;
        }
    FOR_ALL_INSTRS (mi, fn)
        if (!plan->needs[mi->id] && has_exact[mi->block->id])
            plan->needs[mi->id] = NEEDS_EXACT;
}

void lane_plan_clear(LanePlan *plan)
{
    g_clear_pointer(&plan->needs, g_free);
}

static bool minds_helpers(const Instr *mi)
{
    Opcode opcode = lane_plan_opcode(mi);
    if (instr_writes(mi, REG_EXEC_LO) || opcode == OP_SI_IF_BREAK || opcode == OP_SI_END_CF ||
        opcode_is(opcode, IS_BRANCH) || opcode_has(opcode, TRAIT_KILLS_LANES))
        return false;
    if (opcode == OP_COPY)
        return mi->count > 1 && operand_is_reg(&mi->operands[1]) &&
               reg_overlaps(mi->operands[1].reg, REG_EXEC);
    if (opcode_is(opcode, IS_STORES))
        return !memory_operand_in_space(mi, ADDRSPACE_PRIVATE);
    return opcode_is(opcode, IS_CONVERGENT | IS_CALL) || opcode == OP_INLINEASM ||
           memory_operand_flags(mi) & MEM_VOLATILE;
}

bool lane_plan_leaves_open(const LanePlan *plan, const Instr *mi)
{
    return plan->has_helpers && !(lane_plan_needs(plan, mi) & ~HELPERS_AHEAD) && minds_helpers(mi);
}
