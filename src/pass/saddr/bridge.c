#include "pass/saddr/bridge.h"

#include "ir/assembly.h"
#include "pass/saddr/score.h"

Instr *bridge_of(const Fixer *fixer, const Operand *op)
{
    Instr *def = operand_is_use(op) ? fixer_def(fixer, op) : NULL;
    bool is_bridge = def && fixer_peek(fixer, def)->is_bridge && def->opcode == OP_COPY &&
                     fixer_is_vector(fixer, &def->operands[1]);
    return is_bridge ? def : NULL;
}

Instr *bridge_read_by(const Fixer *fixer, const Instr *mi)
{
    Instr *bridge = NULL;
    for (int index = 0; index < mi->count && !bridge; index++)
        bridge = bridge_of(fixer, &mi->operands[index]);
    return bridge;
}

Operand bridge_bypass(const Fixer *fixer, Operand op)
{
    const Instr *bridge = bridge_of(fixer, &op);
    if (bridge)
        op.reg = bridge->operands[1].reg;
    op.flags &= ~REG_KILLED;
    return op;
}

void bridge_sweep(Fixer *fixer, const Operand *operands, int count)
{
    for (int index = 0; index < count; index++) {
        Instr *bridge = bridge_of(fixer, &operands[index]);
        /* The step that adopted it may have been skipped. */
        if (bridge && fixer_peek(fixer, bridge)->is_adopted)
            edit_clear_kills(fixer->fn, bridge->operands[1].reg);
        if (bridge)
            fixer_erase_if_unused(fixer, bridge);
    }
}

static bool takes_vector(const Fixer *fixer, const Instr *mi, int index)
{
    if (instr_is_debug(mi))
        return true;
    if (!fixer_may_edit(mi) || opcode_is_assembly(mi->opcode))
        return false;
    if (mi->operands[index].flags & REG_IMPLICIT)
        return true;
    RegClass wanted = opcode_operand_class(mi->opcode, index, fixer->gpu);
    if (wanted)
        return class_banks(wanted) & BANK_VECTOR;
    /* Copies and their kin take whatever their result is. */
    return !opcode_def_count(mi->opcode) || fixer_banks(fixer, &mi->operands[0]) & BANK_VECTOR;
}

/* The two registers that hold one value. */
typedef struct BridgeHandover {
    Reg from; /* the one that its users read so far */
    Reg vector, scalar;
    RegClass scalar_class; /* for making `scalar`, if there is none yet */
} BridgeHandover;

static void hand_over_to(Fixer *fixer, BridgeHandover *handover, Instr *user)
{
    EmitSite site = emit_before(fixer, user);
    Draft draft;
    draft_copy(&draft, fixer->fn, user);
    bool changed = false;
    for (int index = 0; index < user->count; index++) {
        Operand *op = &draft.operands[index];
        if (!operand_is_use(op) || op->reg != handover->from)
            continue;
        if (takes_vector(fixer, user, index)) {
            op->reg = handover->vector;
            op->flags &= handover->vector == handover->from ? ~0 : ~REG_KILLED;
            emit_fit(&site, &draft, index);
        } else {
            if (!handover->scalar)
                handover->scalar = edit_new_vreg(fixer->fn, handover->scalar_class);
            op->reg = handover->scalar;
            fixer_queue(fixer, user);
        }
        changed |= !operand_same(op, &user->operands[index]);
    }
    if (changed)
        edit_replace(fixer->fn, user, &draft);
}

static void hand_over(Fixer *fixer, BridgeHandover *handover)
{
    g_autoptr(GPtrArray) users = fixer_users(fixer, handover->from);
    for (unsigned i = 0; i < users->len; i++)
        hand_over_to(fixer, handover, users->pdata[i]);
}

static void register_bridge(Fixer *fixer, Instr *copy)
{
    InstrNote *note = fixer_note(fixer, copy);
    if (!note->is_bridge)
        g_ptr_array_add(fixer->bridges, copy);
    note->is_bridge = true;
}

/* After PHIs it also goes below the end of a divergent region, so that some lane is active. */
static Point point_for_bridge(Fixer *fixer, Instr *def)
{
    if (!instr_is_phi(def))
        return point_after(def);
    Point point = point_after_phis(def, &fixer_note(fixer, def->block->first)->last_phi);
    while (point.before && point.before->opcode == OP_SI_END_CF)
        point.before = point.before->next;
    return point;
}

void bridge_result(Fixer *fixer, Instr *def, RegClass scalar_class)
{
    Reg reg = def->operands[0].reg;
    BridgeHandover handover = {.from = reg, .vector = reg, .scalar_class = scalar_class};
    hand_over(fixer, &handover);
    if (!handover.scalar)
        return;
    EmitSite site = emit_before(fixer, def);
    site.point = point_for_bridge(fixer, def);
    Instr *bridge = EMIT_INSTR(&site, OP_COPY, operand_def(handover.scalar), operand_use(reg));
    register_bridge(fixer, bridge);
}

void bridge_adopt(Fixer *fixer, Instr *copy)
{
    Reg scalar = copy->operands[0].reg;
    BridgeHandover handover = {.from = scalar, .vector = copy->operands[1].reg, .scalar = scalar};
    edit_clear_kills(fixer->fn, handover.vector);
    fixer_note(fixer, copy)->is_adopted = true;
    register_bridge(fixer, copy);
    hand_over(fixer, &handover);
}

Label bridge_cause(const Fixer *fixer)
{
    const Instr *cause = fixer->cause;
    if (fixer_peek(fixer, cause)->score)
        return score_sentence(fixer, cause);
    Label source = reg_label(fixer->fn, cause->operands[1].reg);
    if (cause->operands[0].reg == REG_SCC)
        return label_printf("The compare that set SCC now gives the lane mask %s.", source.text);
    if (operand_is_physical(&cause->operands[1]))
        return label_printf("A copy from a physical register such as %s is never kept scalar.",
                            source.text);
    if (fixer_banks(fixer, &cause->operands[1]) == BANK_AGPR)
        return label_printf("%s is in an AGPR, so a copy of it is never kept scalar.", source.text);
    return label_printf("%s is in a VGPR now.", source.text);
}
