/* Cutting a copy of whole dwords into pieces, and ordering them. */
#include "analysis/exec/lanes.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "pass/expand/expansion.h"
#include "text/header.h"

typedef enum DwordAction {
    MOVED,
    UNREAD,    /* nothing needs the destination */
    UNDEFINED, /* something does, but the source has no value */
} DwordAction;

typedef struct TupleMove {
    unsigned first, dwords;
    DwordAction action;
} TupleMove;

typedef struct TuplePlan {
    unsigned dwords, slot_count;
    DwordAction actions[EXPANSION_MAX_DWORDS];
    TupleMove slots[EXPANSION_MAX_DWORDS];
    bool pairs, downward;
} TuplePlan;

static Reg slice(Reg reg, unsigned first, unsigned dwords)
{
    return phys_subreg(reg, SUBREG_OF_DWORDS(first, dwords));
}

/* Liveness says all there is to say about such a register. */
static bool is_ordinary(Function *fn, Reg reg)
{
    bool is_special = phys_bank(reg) == BANK_SGPR && phys_first_dword(reg) >= DWORD_TTMP0;
    return !is_special && !live_is_reserved(fn, reg) && !whole_wave_reason(fn, reg);
}

static void find_dead_parts(const Expansion *expansion, TuplePlan *plan)
{
    Function *fn = expansion->fn;
    if (!header_flag(fn, "tracksRegLiveness", false))
        return;
    PartMask needed = live_needed_parts(fn, expansion->to, point_after(expansion->copy));
    /* A stale value does not count, since the verifier lets no move read it. A source with no
     * value at all is a fault of the input, and no reason to drop the copy. */
    PartMask held = live_declared_parts(fn, expansion->from, point_before(expansion->copy));
    for (unsigned i = 0; i < plan->dwords; i++) {
        PartMask dword = subreg_mask(SUBREG_OF_DWORDS(i, 1));
        Reg to = slice(expansion->to, i, 1);
        if (!(needed & dword) && is_ordinary(fn, to) && !lanes_may_outlive(fn, to, expansion->copy))
            plan->actions[i] = UNREAD;
        else if (held && !(held & dword) && is_ordinary(fn, slice(expansion->from, i, 1)))
            plan->actions[i] = UNDEFINED;
    }
}

static bool pairs_up(const Expansion *expansion, const TuplePlan *plan, unsigned first)
{
    return plan->pairs && first + 1 < plan->dwords && plan->actions[first] == MOVED &&
           plan->actions[first + 1] == MOVED &&
           expand_pair_opcode(&expansion->fn->gpu, slice(expansion->to, first, 2),
                              slice(expansion->from, first, 2)) &&
           first % 2 == 0;
}

static void plan_slots(const Expansion *expansion, TuplePlan *plan)
{
    /* LLVM 22 pairs vector dwords only when none is left over. */
    plan->pairs = phys_bank(expansion->to) == BANK_SGPR || plan->dwords % 2 == 0;
    plan->downward = expand_index(expansion->to) > expand_index(expansion->from);
    for (unsigned first = 0; first < plan->dwords;) {
        TupleMove slot = {first, pairs_up(expansion, plan, first) ? 2 : 1, plan->actions[first]};
        if (slot.action != UNREAD)
            plan->slots[plan->slot_count++] = slot;
        first += slot.dwords;
    }
}

/* Its implicit operands go on the last move, which must still find their values alive. */
static bool reads_source_implicitly(const Expansion *expansion)
{
    const Instr *copy = expansion->copy;
    for (const Operand *op = copy->operands + 2; op < copy->operands + copy->count; op++)
        if (operand_reads(op) && reg_overlaps(op->reg, expansion->from))
            return true;
    return false;
}

/* Without dead parts skipped, a move may read a dword that has no value. The verifier lets it if
 * it also names the whole source, some of which does have one. */
static void tie_to_tuples(const Expansion *expansion, Piece *piece, bool is_first, bool is_last)
{
    bool kills = expansion->kills && is_last && !reg_overlaps(expansion->to, expansion->from);
    piece->kills = false;
    piece->whole_use = operand_reg(expansion->from, 0, REG_IMPLICIT | (kills ? REG_KILLED : 0));
    if (is_first)
        piece->whole_def = operand_reg(expansion->to, 0, REG_IMPLICIT | REG_DEF);
}

static bool emit_slot(Expansion *expansion, const TuplePlan *plan, unsigned turn)
{
    const TupleMove *slot = &plan->slots[plan->downward ? plan->slot_count - 1 - turn : turn];
    bool is_last = turn + 1 == plan->slot_count;
    Piece piece = {
        .to = slice(expansion->to, slot->first, slot->dwords),
        .from = slice(expansion->from, slot->first, slot->dwords),
        .kills = expansion->kills && (plan->slot_count == 1 || !reads_source_implicitly(expansion)),
    };
    if (slot->action == UNDEFINED) {
        Draft def;
        DRAFT_BUILD(&def, expansion->fn, OP_IMPLICIT_DEF, operand_def(piece.to));
        return expansion_emit(expansion, &def);
    }
    if (expansion->run->switches->copy_dead_parts && plan->slot_count > 1)
        tie_to_tuples(expansion, &piece, turn == 0, is_last);
    return expand_piece(expansion, &piece);
}

static unsigned count_slots(const TuplePlan *plan, unsigned dwords)
{
    unsigned count = 0;
    for (unsigned i = 0; i < plan->slot_count; i++)
        count += plan->slots[i].action == MOVED && plan->slots[i].dwords == dwords;
    return count;
}

static void explain_moves(Expansion *expansion, const TuplePlan *plan)
{
    const Gpu *gpu = &expansion->fn->gpu;
    Reg to = expansion->to, from = expansion->from;
    unsigned pairs = count_slots(plan, 2), singles = count_slots(plan, 1);
    expansion_say(expansion, "The copy to %s takes ", phys_label(to).text);
    if (pairs)
        expansion_say(expansion, "%u %s%s", pairs, opcode_name(expand_pair_opcode(gpu, to, from)),
                      singles ? " and " : "");
    if (singles)
        expansion_say(expansion, "%u 32-bit move%s", singles, singles == 1 ? "" : "s");
    if (!pairs && !singles)
        expansion_say(expansion, "no move");
    if (singles > 1 && !pairs && phys_bank(to) == BANK_VGPR && phys_bank(from) != BANK_AGPR) {
        if (!expand_pair_opcode(gpu, REG_OF_DWORDS(DWORD_VGPR0, 2), REG_OF_DWORDS(DWORD_VGPR0, 2)))
            expansion_say(expansion, ", as %s has no 64-bit vector move", gpu->name);
        else if (!expand_pair_opcode(gpu, to, from))
            expansion_say(expansion, ", as a 64-bit move needs both tuples to be even-aligned");
        else if (!plan->pairs)
            expansion_say(expansion, ", as a tuple of odd length is not moved in pairs");
    }
    expansion_say(expansion, ".");
    if (pairs + singles > 1 && reg_overlaps(to, from))
        expansion_say(expansion,
                      " The tuples overlap, so the %s dword goes first and each is read before it "
                      "is overwritten.",
                      plan->downward ? "highest" : "lowest");
}

static void explain_skipped(Expansion *expansion, const TuplePlan *plan, DwordAction action,
                            const char *why)
{
    unsigned count = 0;
    for (unsigned i = 0; i < plan->dwords; i++) {
        Reg reg = slice(action == UNREAD ? expansion->to : expansion->from, i, 1);
        if (plan->actions[i] == action)
            expansion_say(expansion, "%s %s", count++ ? "," : " Skipped", phys_label(reg).text);
    }
    if (count)
        expansion_say(expansion, ": %s.", why);
}

static void explain(Expansion *expansion, const TuplePlan *plan)
{
    explain_moves(expansion, plan);
    explain_skipped(expansion, plan, UNREAD, "dead after the copy");
    explain_skipped(expansion, plan, UNDEFINED,
                    "undefined before the copy, so IMPLICIT_DEF serves the later readers");
    expand_explain_agprs(expansion);
    if (expansion->run->switches->copy_dead_parts && plan->slot_count > 1)
        expansion_say(expansion,
                      " Every part is copied, live or not, so implicit operands name the "
                      "whole tuples for the verifier.");
}

bool expand_tuple(Expansion *expansion)
{
    TuplePlan plan = {.dwords = phys_dwords(expansion->to)};
    if (phys_is_aperture(expansion->from)) {
        if (!expand_pair_opcode(&expansion->fn->gpu, expansion->to, expansion->from))
            return pass_warn(expansion->run, expansion->copy,
                             "the high half of %s can be read only by a 64-bit move, and %s has "
                             "none that writes %s",
                             phys_label(expansion->from).text, expansion->fn->gpu.name,
                             phys_label(expansion->to).text);
    } else if (plan.dwords > 1 && !expansion->run->switches->copy_dead_parts) {
        find_dead_parts(expansion, &plan);
    }
    plan_slots(expansion, &plan);
    for (unsigned turn = 0; turn < plan.slot_count; turn++)
        if (!emit_slot(expansion, &plan, turn))
            return false;
    if (expansion->reason)
        explain(expansion, &plan);
    return true;
}
