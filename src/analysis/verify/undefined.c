#include "analysis/verify/undefined.h"

#include "analysis/live/tracker.h"
#include "target/modifiers.h"
#include "target/traits.h"

enum { LOW_DWORD = 0x3, HIGH_DWORD = 0xc, BOTH_DWORDS = 0xf };

/* Some parts of a use, counted from the operand's own first part. */
typedef struct Taint {
    Instr *instr;
    const Operand *op;
    PartMask parts;
} Taint;

typedef enum Handling {
    CONSUMES,
    IGNORES,
    MOVES,        /* each part goes to the same part of the result */
    CARRIES,      /* and to the parts above it */
    SHIFTS_RIGHT, /* the high half is sure to stay undefined, and the low may be shifted out */
    SELECTS,      /* each dword of the result takes the dword that op_sel names */
    INSERTS,      /* the operand goes to a subregister of the result */
} Handling;

static const struct {
    Trait trait;
    Handling handling;
} by_trait[] = {
    {TRAIT_PARTWISE, MOVES},
    {TRAIT_CARRIES_UP, CARRIES},
    {TRAIT_SHIFTS_DOWN, SHIFTS_RIGHT},
    {TRAIT_PICKS_PART, IGNORES},
};

static Handling handling_of(const Instr *mi, const Operand *op)
{
    int index = (int)(op - mi->operands);
    const OperandInfo *info = opcode_operand(mi->opcode, index);
    if (op->flags & REG_IMPLICIT)
        return instr_is(mi, IS_RETURN | IS_CALL) || mi->opcode == OP_S_NOP ? CONSUMES : IGNORES;
    for (size_t i = 0; i < G_N_ELEMENTS(by_trait); i++)
        if (opcode_has(mi->opcode, by_trait[i].trait))
            return by_trait[i].handling;
    if (mi->opcode == OP_REG_SEQUENCE)
        return INSERTS;
    if (instr_is_copy(mi) || instr_tied_def(mi, index) == 0)
        return MOVES;
    if (info->type == TYPE_V2F32 || mi->opcode == OP_V_PK_MOV_B32)
        return SELECTS;
    /* An image's address is padded to a size that has a register class. */
    bool is_padded = instr_is(mi, IS_IMAGE) && op > mi->operands &&
                     (info->name < OPND_SRSRC || info->name > OPND_SAMP);
    if (is_padded || instr_is(mi, IS_SPILL | IS_META) || instr_is_phi(mi) ||
        mi->opcode == OP_INLINEASM || !opcode_is_known(mi->opcode))
        return IGNORES;
    return CONSUMES;
}

static PartMask selected_parts(Taint taint)
{
    const Instr *mi = taint.instr;
    if (taint.op == mi->operands || !operand_is_imm(taint.op - 1))
        return BOTH_DWORDS;
    int64_t modifiers = taint.op[-1].imm;
    bool low = taint.parts & (modifiers & MODIFIER_OP_SEL ? HIGH_DWORD : LOW_DWORD);
    bool high = taint.parts & (modifiers & MODIFIER_OP_SEL_HI ? HIGH_DWORD : LOW_DWORD);
    if (mi->opcode == OP_V_PK_MOV_B32)
        return !low ? 0 : taint.op == instr_operand(mi, OPND_SRC0) ? LOW_DWORD : HIGH_DWORD;
    return (low ? LOW_DWORD : 0) | (high ? HIGH_DWORD : 0);
}

/* The parts of the first result that the taint reaches. */
static PartMask result_parts(Taint taint, Handling handling)
{
    const Operand *next = taint.op + 1;
    switch (handling) {
    case MOVES: return taint.parts;
    case CARRIES: return taint.parts | -taint.parts;
    case SHIFTS_RIGHT: return taint.parts & HIGH_DWORD;
    case SELECTS: return selected_parts(taint);
    case INSERTS:
        return next < taint.instr->operands + taint.instr->count &&
                       next->kind == OPERAND_SUBREG_INDEX
                   ? taint.parts << subreg_first(next->subreg) & subreg_mask(next->subreg)
                   : 0;
    default: return 0;
    }
}

/* `reg` is a virtual register or one physical dword. */
static void taint_uses(GArray *work, Instr *mi, Reg reg, PartMask parts)
{
    FOR_OPERANDS (op, mi) {
        if (!operand_reads(op) || !reg_overlaps(op->reg, reg))
            continue;
        Taint taint = {mi, op, (parts & subreg_mask(op->subreg)) >> subreg_first(op->subreg)};
        if (!reg_is_virtual(reg))
            taint.parts = dwords_place_parts(op->reg, phys_first_dword(reg), parts);
        if (taint.parts)
            g_array_append_val(work, taint);
    }
}

/* It stops where other values may join, since a path that leaves a part undefined may well be one
 * that never uses it. */
static void taint_readers(Function *fn, GArray *work, Instr *def, Reg reg, PartMask parts)
{
    Tracker *tracker = tracker_of(fn);
    const Range *range = tracker_range(tracker, reg);
    bool everywhere = reg_is_virtual(reg) && vreg_sole_def(fn, reg);
    Spot spot = range_spot(&tracker->context, range, point_after(def));
    for (unsigned i = everywhere ? 0 : spot.index; parts && i < range->count; i++) {
        const RangeAccess *access = range_access(range, i);
        if (!everywhere && access->block != spot.block)
            break;
        if (access->effect.reads & parts)
            taint_uses(work, access->instr, reg, parts);
        if (!everywhere)
            parts &= ~access->effect.ends;
    }
}

static void taint_result(Function *fn, GArray *work, Instr *mi, PartMask parts)
{
    const Operand *result = &mi->operands[0];
    if (operand_is_virtual(result))
        taint_readers(fn, work, mi, result->reg,
                      parts << subreg_first(result->subreg) & operand_parts(fn, result));
    else if (operand_is_physical(result))
        FOR_DWORDS (dword, result->reg)
            taint_readers(fn, work, mi, REG_OF_DWORDS(dword, 1),
                          parts >> 2 * (dword - phys_first_dword(result->reg)) & LOW_DWORD);
}

Instr *undefined_consumer(Function *fn, Instr *mi, const Operand *op, PartMask parts)
{
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(Taint));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Taint first = {mi, op, operand_is_virtual(op) ? parts >> subreg_first(op->subreg) : parts};
    g_array_append_val(work, first);
    for (unsigned next = 0; next < work->len; next++) {
        Taint taint = g_array_index(work, Taint, next);
        Handling handling = handling_of(taint.instr, taint.op);
        if (handling == CONSUMES)
            return taint.instr;
        PartMask reached = result_parts(taint, handling);
        if (reached && operand_is_def(&taint.instr->operands[0]) &&
            g_hash_table_add(seen, (void *)taint.op))
            taint_result(fn, work, taint.instr, reached);
    }
    return NULL;
}
