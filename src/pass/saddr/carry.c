#include "pass/saddr/carry.h"

#include "pass/saddr/bridge.h"
#include "pass/saddr/condition.h"
#include "pass/saddr/valu.h"

enum { LONGEST_CHAIN = 64 };

static const struct Adder {
    Opcode scalar, vector;
    bool is_pseudo; /* its carries are lane masks already, not SCC */
} adders[] = {
    {OP_S_ADD_U32, OP_V_ADD_CO_U32_e32, false},     {OP_S_SUB_U32, OP_V_SUB_CO_U32_e32, false},
    {OP_S_ADDC_U32, OP_V_ADDC_U32_e32, false},      {OP_S_SUBB_U32, OP_V_SUBB_U32_e32, false},
    {OP_S_UADDO_PSEUDO, OP_V_ADD_CO_U32_e64, true}, {OP_S_USUBO_PSEUDO, OP_V_SUB_CO_U32_e64, true},
    {OP_S_ADD_CO_PSEUDO, OP_V_ADDC_U32_e64, true},  {OP_S_SUB_CO_PSEUDO, OP_V_SUBB_U32_e64, true},
};

static const struct Adder *adder_of(const Instr *mi)
{
    for (size_t i = 0; i < G_N_ELEMENTS(adders); i++)
        if (adders[i].scalar == mi->opcode)
            return &adders[i];
    return NULL;
}

static Expr vector_form(const Fixer *fixer, const Instr *mi)
{
    ValuSources sources = valu_sources(fixer, mi);
    Opcode vector = adder_of(mi)                 ? adder_of(mi)->vector
                    : mi->opcode == OP_S_ADD_I32 ? OP_V_ADD_CO_U32_e32
                                                 : OP_V_SUB_CO_U32_e32;
    return EXPR(vector, sources.at[0], sources.at[1], sources.at[2]);
}

static bool move_pseudo(EmitSite *site, Instr *mi)
{
    Fixer *fixer = site->fixer;
    Opcode scalar = mi->opcode;
    Expr expr = vector_form(fixer, mi);
    expr.carry_out = mi->operands[1];
    expr.carry_out.flags &= ~REG_DEAD;
    fixer_constrain(fixer, &expr.carry_out, fixer_mask_class(fixer));
    fixer_constrain(fixer, &expr.sources[2], fixer_mask_class(fixer));
    if (condition_is_read(fixer, mi))
        emit_object(site, "the SCC that it sets is read, and its vector form sets none");
    valu_replace(site, mi, expr);
    return valu_conclude(site, mi, scalar, NULL);
}

/* Chains through SCC, which become chains through VCC. */

static bool is_link(const Instr *mi)
{
    return mi && fixer_may_edit(mi) && adder_of(mi) && !adder_of(mi)->is_pseudo;
}

static bool takes_carry(const Instr *mi)
{
    return mi->opcode == OP_S_ADDC_U32 || mi->opcode == OP_S_SUBB_U32;
}

static bool keeps_off_vcc(const Fixer *fixer, const Instr *link, const Instr *next_link)
{
    for (const Instr *mi = link; mi != next_link; mi = mi->next)
        if (!mi || fixer_peek(fixer, mi)->vcc_is_live || instr_writes(mi, REG_VCC))
            return false;
    return true;
}

/* S_ADD_I32 and S_SUB_I32 set SCC on a signed overflow, and their vector forms set VCC on a carry.
 * One may stand for the other only if it goes into a sum that nothing reads. */
static Instr *idle_taker_of_overflow(const Fixer *fixer, const Instr *mi)
{
    if ((mi->opcode != OP_S_ADD_I32 && mi->opcode != OP_S_SUB_I32) ||
        gpu_has(fixer->gpu, FEATURE_ADD_NO_CARRY_INSTS))
        return NULL;
    Instr *taker = condition_sole_reader(fixer, mi);
    bool is_idle = is_link(taker) && takes_carry(taker) && !condition_is_read(fixer, taker) &&
                   operand_is_virtual(taker->operands) &&
                   !vreg_is_used(fixer->fn, taker->operands[0].reg);
    return is_idle && keeps_off_vcc(fixer, mi, taker->next) ? taker : NULL;
}

bool carry_is_involved(const Fixer *fixer, const Instr *mi)
{
    return adder_of(mi) || idle_taker_of_overflow(fixer, mi);
}

/* Returns the length of the chain that `mi` is in; 0, with an objection, if it cannot move. */
static unsigned find_chain(EmitSite *site, Instr *mi, Instr **chain)
{
    Fixer *fixer = site->fixer;
    for (int back = 0; is_link(mi) && takes_carry(mi) && back < LONGEST_CHAIN; back++)
        mi = fixer_peek(fixer, mi)->scc_writer;
    if (!is_link(mi) || takes_carry(mi)) {
        emit_object(site, "its carry does not start at an S_ADD_U32 or S_SUB_U32 nearby");
        return 0;
    }
    for (unsigned length = 0; mi && length < LONGEST_CHAIN && !emit_objects(site);) {
        chain[length++] = mi;
        Instr *next = condition_sole_reader(fixer, mi);
        if (!keeps_off_vcc(fixer, mi, next ? next : mi->next))
            emit_object(site, "its carry would go through VCC, which is in use");
        else if (!condition_is_read(fixer, mi))
            return length;
        else if (!is_link(next) || !takes_carry(next))
            emit_object(site, "something other than the next addition reads a carry of its chain");
        mi = next;
    }
    emit_object(site, "its chain of carries is longer than %d", LONGEST_CHAIN);
    return 0;
}

static bool move_chain(EmitSite *site, Instr *mi)
{
    Fixer *fixer = site->fixer;
    Opcode scalar = mi->opcode;
    Instr *chain[LONGEST_CHAIN] = {mi, idle_taker_of_overflow(fixer, mi)};
    unsigned length = chain[1] ? 2 : find_chain(site, mi, chain);
    for (unsigned i = 0; i < length && !emit_objects(site); i++) {
        const Instr before = *chain[i];
        EmitSite here = emit_before(fixer, chain[i]);
        Expr expr = vector_form(fixer, chain[i]);
        expr.flags = before.flags;
        valu_replace(&here, chain[i], expr);
        bridge_sweep(fixer, before.operands, before.count);
        site->moves += here.moves;
        site->obstacle = here.obstacle;
    }
    return valu_conclude(site, mi, scalar,
                         length > 1 ? "all of its carry chain moves at once, with the carry in VCC"
                                    : NULL);
}

bool carry_move(EmitSite *site, Instr *mi)
{
    return adder_of(mi) && adder_of(mi)->is_pseudo ? move_pseudo(site, mi) : move_chain(site, mi);
}
