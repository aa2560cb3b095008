/* Moves: recognising them, making them, and erasing those that do nothing. */
#include "pass/fold/fold.h"

/* Chains longer than this are left alone, which also ends a cycle of copies. */
enum { LONGEST_CHAIN = 64 };

static int source_index(Opcode opcode)
{
    switch (opcode) {
    case OP_COPY:
    case OP_PRED_COPY:
    case OP_WWM_COPY:
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_S_MOV_B64_IMM_PSEUDO:
    case OP_V_MOV_B16_t16_e32:
    case OP_V_MOV_B32_e32:
    case OP_V_MOV_B32_e64:
    case OP_V_MOV_B64_e32:
    case OP_V_MOV_B64_e64:
    case OP_V_MOV_B64_PSEUDO:
    case OP_V_ACCVGPR_MOV_B32:
    case OP_V_ACCVGPR_READ_B32_e64:
    case OP_V_ACCVGPR_WRITE_B32_e64:
    case OP_AV_MOV_B32_IMM_PSEUDO:
    case OP_AV_MOV_B64_IMM_PSEUDO: return 1;
    case OP_V_MOV_B16_t16_e64: return 2;
    default: return 0;
    }
}

const Operand *move_source(const Instr *mi)
{
    /* Only the 16-bit move has more than a source: its modifiers before, and op_sel after. */
    int index = source_index(mi->opcode), count = index == 1 ? 2 : 4;
    const Operand *ops = mi->operands;
    if (!index || mi->count < count || (ops[0].flags & (REG_DEF | REG_IMPLICIT)) != REG_DEF ||
        ops[index].flags & (REG_DEF | REG_IMPLICIT) ||
        (mi->count > count && !(ops[count].flags & REG_IMPLICIT)))
        return NULL;
    if (index > 1 && (fold_field(mi, OPND_SRC0_MODIFIERS) || fold_field(mi, OPND_OP_SEL)))
        return NULL;
    return &ops[index];
}

Instr *fold_def(const Fold *fold, const Operand *op)
{
    return operand_is_virtual(op) ? vreg_sole_def(fold->fn, op->reg) : NULL;
}

Instr *fold_maker(const Fold *fold, const Operand *op)
{
    Instr *def = fold_def(fold, op);
    return def && operand_is_def(def->operands) && def->operands[0].reg == op->reg ? def : NULL;
}

const Operand *fold_copied_from(const Fold *fold, const Operand *op)
{
    const Instr *copy = fold_maker(fold, op);
    return copy && copy->opcode == OP_COPY ? move_source(copy) : NULL;
}

/* The source of the move whose result the operand is, or NULL. */
static const Operand *moved_from(const Fold *fold, const Operand *op)
{
    const Instr *move = fold_maker(fold, op);
    return move ? move_source(move) : NULL;
}

bool move_constant_part(int64_t *value, SubReg part)
{
    enum { PART_BITS = 16, IMMEDIATE_PARTS = 4 };
    if (!part)
        return true;
    if (subreg_parts(part) > 2 || subreg_first(part) + subreg_parts(part) > IMMEDIATE_PARTS)
        return false;
    uint64_t bits = (uint64_t)*value >> PART_BITS * subreg_first(part);
    *value = subreg_parts(part) == 1 ? (int16_t)bits : (int32_t)bits;
    return true;
}

bool fold_constant(const Fold *fold, const Operand *op, int64_t *value)
{
    const Operand *source = moved_from(fold, op) ?: op;
    if (!operand_is_imm(source))
        return false;
    *value = source->imm;
    return source == op || move_constant_part(value, op->subreg);
}

const Operand *fold_origin(const Fold *fold, const Operand *op)
{
    for (int hops = 0; hops < LONGEST_CHAIN && !op->subreg; hops++) {
        const Operand *source = moved_from(fold, op);
        if (!source || (!operand_is_imm(source) && !operand_is_virtual(source)))
            break;
        op = source;
    }
    return op;
}

int64_t fold_field(const Instr *mi, OperandName name)
{
    const Operand *op = instr_operand(mi, name);
    return !op ? 0 : operand_is_imm(op) ? op->imm : -1;
}

bool fold_is_in(const Fold *fold, const Operand *op, Bank bank)
{
    return operand_is_virtual(op) && class_is_known(reg_class(fold->fn, op->reg)) &&
           reg_banks(fold->fn, op->reg) == bank;
}

bool fold_has_sole_user(const Fold *fold, Reg reg, const Instr *user)
{
    FOR_USES (use, fold->fn, reg)
        if (use->instr != user && !instr_is_debug(use->instr))
            return false;
    return true;
}

void fold_clear_kills(Fold *fold, const Operand *op)
{
    if (operand_is_virtual(op))
        edit_clear_kills(fold->fn, op->reg);
}

void fold_draft_move(const Fold *fold, Draft *draft, Opcode opcode, Operand result, Operand source)
{
    Operand clear = operand_imm(0);
    source.tied = 0;
    if (source_index(opcode) == 1)
        DRAFT_BUILD(draft, fold->fn, opcode, result, source);
    else
        DRAFT_BUILD(draft, fold->fn, opcode, result, clear, source, clear);
}

Reg fold_insert_move(Fold *fold, Point point, const Instr *model, Opcode opcode, RegClass rc,
                     Operand source)
{
    Draft draft;
    Reg reg = edit_new_vreg(fold->fn, rc);
    source.flags &= REG_UNDEF;
    DRAFT_BUILD(&draft, fold->fn, opcode, operand_def(reg), source);
    draft.instr.tail = model->tail;
    edit_insert(fold->fn, point, &draft);
    fold_clear_kills(fold, &source);
    return reg;
}

void fold_become(Fold *fold, Instr *mi, Opcode opcode, Operand source)
{
    Draft draft;
    fold_draft_move(fold, &draft, opcode, mi->operands[0], source);
    draft.instr.flags = mi->flags;
    draft.instr.tail = mi->tail;
    edit_replace(fold->fn, mi, &draft);
}

bool fold_bypass(Fold *fold, Instr *mi, Reg reg)
{
    Function *fn = fold->fn;
    Reg result = mi->operands[0].reg;
    if (!reg_is_virtual(result) || result == reg)
        return false;
    RegClass common = class_narrow(reg_class(fn, reg), 0, reg_class(fn, result));
    if (!common)
        return false;
    edit_set_class(fn, reg, common);
    edit_erase(fn, mi);
    edit_replace_uses(fn, result, reg, 0);
    edit_clear_kills(fn, reg);
    return true;
}

/* Writes of m0. */

static bool sets_m0(const Instr *mi)
{
    return move_source(mi) && mi->operands[0].reg == REG_M0;
}

static bool ends_m0(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op->flags & REG_KILLED && op->reg == REG_M0)
            return true;
    return instr_writes(mi, REG_M0);
}

void fold_track_m0(Fold *fold, Instr *mi)
{
    if (mi->count && mi->operands[0].reg == REG_M0 && sets_m0(mi))
        fold->m0_writer = mi->operands[0].flags & REG_DEAD ? NULL : mi;
    else if (fold->m0_writer && ends_m0(mi))
        fold->m0_writer = NULL;
}

const Operand *fold_live_side_result(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op != mi->operands && operand_is_def(op) && !(op->flags & REG_DEAD))
            return op;
    return NULL;
}

bool fold_repeated_m0(Fold *fold, Instr *mi)
{
    const Instr *earlier = fold->m0_writer;
    if (!sets_m0(mi) || !earlier || !earlier->block || !sets_m0(earlier) ||
        fold_live_side_result(mi))
        return false;
    const Operand *source = move_source(mi);
    if (!operand_same(source, move_source(earlier)))
        return pass_refuse(fold->run, "line %u set $m0 to something else", earlier->line);
    if (operand_is_physical(source))
        return pass_refuse(fold->run, "%s may have changed since line %u copied it to $m0",
                           fold_label(fold, source).text, earlier->line);
    edit_erase(fold->fn, mi);
    return pass_rewrote(fold->run, mi, label_printf("erase repeated $m0"),
                        "Erased a write of $m0: it has held %s since line %u.",
                        fold_label(fold, source).text, earlier->line);
}

/* With true 16-bit registers, LLVM's peephole pass leaves copies whose two sides differ in size. */
bool fold_scalar_half(Fold *fold, Instr *move)
{
    Operand source = *move_source(move);
    const Operand *result = move->operands;
    if (move->opcode != OP_COPY || source.subreg != SUBREG_OF_PARTS(0, 1) ||
        !operand_is_virtual(&source) || !operand_is_virtual(result) ||
        reg_class(fold->fn, result->reg) != CLASS_sreg_32 ||
        reg_class(fold->fn, source.reg) != CLASS_sreg_32)
        return false;
    source.subreg = 0;
    edit_set_operand(fold->fn, move, 1, source);
    return pass_rewrote(fold->run, move, label_printf("widen %s", fold_name(fold, move).text),
                        "%s now copies all of %s: it has 32 bits, and SGPRs have no real halves.",
                        fold_name(fold, move).text, fold_label(fold, &source).text);
}

/* Unused moves. */

static bool is_unused(const Fold *fold, const Instr *mi)
{
    return mi && operand_is_virtual(mi->operands) && !vreg_is_used(fold->fn, mi->operands[0].reg) &&
           !fold_live_side_result(mi) && !instr_is_bundled(mi);
}

/* The move or REG_SEQUENCE that would be erased along with a move, if it had no other use. */
static Instr *feeder(const Fold *fold, const Instr *mi)
{
    const Operand *source = move_source(mi);
    Instr *def = source ? fold_def(fold, source) : NULL;
    return def && def->block && (move_source(def) || offer_is_sequence(def)) ? def : NULL;
}

void fold_sweep(Fold *fold, Instr *move)
{
    if (!move->block || !is_unused(fold, move) || feeder(fold, move))
        return;
    edit_erase(fold->fn, move);
    if (fold->run->words_steps)
        g_string_append_printf(fold->run->reason, " %s is now unused.", fold_name(fold, move).text);
}

bool fold_unused_move(Fold *fold, Instr *move)
{
    unsigned count = 0;
    for (Instr *mi = move; is_unused(fold, mi); mi = feeder(fold, mi), count++)
        edit_erase(fold->fn, mi);
    return count &&
           pass_rewrote(
               fold->run, move, label_printf("erase %s", fold_name(fold, move).text),
               "Erased %s, which nothing uses%s.", fold_name(fold, move).text,
               count == 1 ? ""
               : count == 2
                   ? ", and the instruction that only fed it"
                   : label_printf(", and the %u instructions that only fed it", count - 1).text);
}
