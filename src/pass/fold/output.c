/* Clamping and scaling, which the instruction that makes a value can do on its way out. */
#include "function/mode.h"
#include "pass/fold/fold.h"
#include "target/modifiers.h"
#include "target/traits.h"

typedef enum Omod { OMOD_NONE, OMOD_TIMES_2, OMOD_TIMES_4, OMOD_HALF, OMOD_COUNT } Omod;
typedef enum Precision { HALF, SINGLE, DOUBLE } Precision;
typedef enum OutputShape { NO_SHAPE, SHAPE_MAX, SHAPE_MULTIPLY, SHAPE_ADD } OutputShape;

typedef struct OutputPattern {
    OutputShape shape;
    Precision precision;
} OutputPattern;

static OutputPattern pattern_of(Opcode opcode)
{
    switch (opcode) {
    case OP_V_MAX_F16_e64:
    case OP_V_MAX_F16_t16_e64:
    case OP_V_MAX_F16_fake16_e64:
    case OP_V_MAX_BF16_PSEUDO_e64:
    case OP_V_PK_MAX_F16:
    case OP_V_PK_MAX_NUM_BF16: return (OutputPattern){SHAPE_MAX, HALF};
    case OP_V_MAX_F32_e64: return (OutputPattern){SHAPE_MAX, SINGLE};
    case OP_V_MAX_F64_e64:
    case OP_V_MAX_NUM_F64_e64: return (OutputPattern){SHAPE_MAX, DOUBLE};
    case OP_V_MUL_F16_e64:
    case OP_V_MUL_F16_t16_e64:
    case OP_V_MUL_F16_fake16_e64: return (OutputPattern){SHAPE_MULTIPLY, HALF};
    case OP_V_MUL_F32_e64: return (OutputPattern){SHAPE_MULTIPLY, SINGLE};
    case OP_V_MUL_F64_e64:
    case OP_V_MUL_F64_pseudo_e64: return (OutputPattern){SHAPE_MULTIPLY, DOUBLE};
    case OP_V_ADD_F16_e64:
    case OP_V_ADD_F16_t16_e64:
    case OP_V_ADD_F16_fake16_e64: return (OutputPattern){SHAPE_ADD, HALF};
    case OP_V_ADD_F32_e64: return (OutputPattern){SHAPE_ADD, SINGLE};
    case OP_V_ADD_F64_e64:
    case OP_V_ADD_F64_pseudo_e64: return (OutputPattern){SHAPE_ADD, DOUBLE};
    default: return (OutputPattern){NO_SHAPE, HALF};
    }
}

static bool may_trap(const Instr *mi)
{
    return instr_is(mi, IS_FP_EXCEPTION) && !(mi->flags & INSTR_NOFPEXCEPT);
}

/* The instruction that makes the operand, if it can take on a modifier for `mi`; else NULL. */
static Instr *find_producer(Fold *fold, const Instr *mi, const Operand *source, OperandName field)
{
    const char *name = operand_name_text(field), *obstacle = NULL;
    const Instr *reader = mi;
    /* With true 16-bit registers, a copy may stand between the two. */
    for (const Operand *copied;
         field == OPND_CLAMP && !source->subreg && (copied = fold_copied_from(fold, source)) &&
         operand_is_virtual(copied) && fold_has_sole_user(fold, source->reg, reader);
         source = copied)
        reader = fold_maker(fold, source);
    Instr *def = fold_maker(fold, source);
    if (!def || source->subreg || !instr_is_understood(def))
        obstacle = "is not the whole result of one instruction";
    else if (!fold_has_sole_user(fold, source->reg, reader))
        obstacle = "has other users";
    else if (!instr_operand(def, field))
        obstacle = "comes from an instruction that has no such field";
    else if (!span_equals(opcode_result_type(def->opcode), opcode_result_type(mi->opcode)))
        obstacle = "comes from an instruction with another type of result";
    else if (instr_is(def, IS_DPP | IS_SDWA))
        obstacle = "comes from an instruction that may keep part of its old result";
    else if (may_trap(def))
        obstacle = "comes from an instruction that lacks nofpexcept";
    else if (instr_is_bundled(def))
        obstacle = "is made in a bundle";
    if (obstacle)
        pass_refuse(fold->run, "%s is not folded: %s %s", name, fold_label(fold, source).text,
                    obstacle);
    return obstacle ? NULL : def;
}

static bool is_only_copied(const Fold *fold, Reg reg)
{
    FOR_USES (use, fold->fn, reg)
        if (use->instr->opcode != OP_COPY || reg_operand_of(use)->subreg)
            return false;
    return true;
}

/* Makes the users of an instruction read `result`, directly if they can. */
static void bypass(Fold *fold, Instr *mi, Operand result)
{
    Function *fn = fold->fn;
    Operand former = mi->operands[0];
    bool is_scalar = fold_is_in(fold, &result, BANK_SGPR);
    if (!is_scalar && fold_bypass(fold, mi, result.reg))
        return;
    /* A copy takes a 16-bit value from the low half of a whole VGPR just as well. */
    if (!is_scalar && operand_is_virtual(&former) && reg_parts(fn, former.reg) == 1 &&
        is_only_copied(fold, former.reg)) {
        edit_erase(fn, mi);
        edit_replace_uses(fn, former.reg, result.reg, 0);
    } else {
        Draft copy;
        DRAFT_BUILD(&copy, fn, OP_COPY, former, result);
        copy.instr.tail = mi->tail;
        edit_insert(fn, point_before(mi), &copy);
        edit_erase(fn, mi);
    }
    fold_clear_kills(fold, &result);
}

/* A modifier needs the long encoding, so an accumulator has no reason to stay tied. */
static void move_modifier(Fold *fold, Instr *mi, Instr *def, OperandName field, int64_t value)
{
    bypass(fold, mi, operand_use(def->operands[0].reg));
    Draft draft;
    draft_copy(&draft, fold->fn, def);
    *draft_operand(&draft, field) = operand_imm(value);
    fold_untie_accumulator(&draft);
    edit_replace(fold->fn, def, &draft);
}

static bool fold_clamp(Fold *fold, Instr *mi)
{
    const OpcodeFlags kinds = IS_FP_CLAMP | IS_INT_CLAMP | IS_CLAMP_LO | IS_CLAMP_HI;
    const Operand *source = instr_operand(mi, OPND_SRC0);
    if (!fold_field(mi, OPND_CLAMP) || !operand_is_reg(source) ||
        !operand_same(source, instr_operand(mi, OPND_SRC1)))
        return false;
    int64_t plain = instr_is(mi, IS_PACKED) ? MODIFIER_OP_SEL_HI : 0;
    if (fold_field(mi, OPND_SRC0_MODIFIERS) != plain ||
        fold_field(mi, OPND_SRC1_MODIFIERS) != plain || fold_field(mi, OPND_OMOD))
        return pass_refuse(fold->run,
                           "clamp is not folded: a modifier makes this more than a clamp");
    if (may_trap(mi))
        return pass_refuse(fold->run, "clamp is not folded: it lacks nofpexcept");
    Instr *def = find_producer(fold, mi, source, OPND_CLAMP);
    if (!def)
        return false;
    if ((opcode_flags(def->opcode) ^ opcode_flags(mi->opcode)) & kinds)
        return pass_refuse(fold->run, "clamp is not folded: %s clamps in another way",
                           opcode_name(def->opcode));
    move_modifier(fold, mi, def, OPND_CLAMP, 1);
    return pass_rewrote(fold->run, def, label_printf("clamp -> %s", fold_name(fold, def).text),
                        "Set clamp on %s: its one user, %s, did nothing but clamp it.",
                        fold_name(fold, def).text, fold_name(fold, mi).text);
}

static Omod omod_for(Precision precision, const Operand *factor)
{
    static const uint64_t factors[][OMOD_COUNT] = {
        [HALF] = {0, 0x4000, 0x4400, 0x3800},
        [SINGLE] = {0, 0x40000000, 0x40800000, 0x3f000000},
        [DOUBLE] = {0, 0x4000000000000000, 0x4010000000000000, 0x3fe0000000000000},
    };
    uint64_t bits = factor->imm & low_bits(16 << precision);
    for (Omod omod = OMOD_TIMES_2; operand_is_imm(factor) && omod < OMOD_COUNT; omod++)
        if (bits == factors[precision][omod])
            return omod;
    return OMOD_NONE;
}

static const char *scale_obstacle(Fold *fold, const Instr *mi, OutputPattern pattern)
{
    if (mode_is_ieee(fold->fn))
        return "the hardware ignores it in IEEE mode, which this function is in";
    if (!(mi->flags & INSTR_NSZ) && !mode_ignores_signed_zeros(fold->fn))
        return "it loses the sign of a zero, and this instruction lacks nsz";
    if (mode_keeps_denormals(fold->fn, pattern.precision == SINGLE))
        return "the hardware ignores it unless denormal results are flushed";
    if (pattern.shape == SHAPE_MULTIPLY && may_trap(mi))
        return "this instruction lacks nofpexcept";
    if (fold_field(mi, OPND_SRC0_MODIFIERS) || fold_field(mi, OPND_SRC1_MODIFIERS) ||
        fold_field(mi, OPND_CLAMP) || fold_field(mi, OPND_OMOD))
        return "this instruction has a modifier of its own";
    return NULL;
}

static bool fold_scale(Fold *fold, Instr *mi, OutputPattern pattern)
{
    static const char *const factors[] = {"1", "2", "4", "0.5"};
    const Operand *first = instr_operand(mi, OPND_SRC0), *second = instr_operand(mi, OPND_SRC1);
    const Operand *source = operand_is_imm(first) ? second : first;
    Omod omod = pattern.shape == SHAPE_ADD
                    ? (operand_same(first, second) ? OMOD_TIMES_2 : OMOD_NONE)
                    : omod_for(pattern.precision, source == first ? second : first);
    if (!omod || !operand_is_virtual(source))
        return false;
    const char *obstacle = scale_obstacle(fold, mi, pattern);
    if (obstacle)
        return pass_refuse(fold->run, "omod is not folded: %s", obstacle);
    Instr *def = find_producer(fold, mi, source, OPND_OMOD);
    if (!def)
        return false;
    if (fold_field(def, OPND_OMOD) || fold_field(def, OPND_CLAMP))
        return pass_refuse(fold->run, "omod is not folded: %s is already scaled or clamped",
                           fold_name(fold, def).text);
    move_modifier(fold, mi, def, OPND_OMOD, omod);
    return pass_rewrote(fold->run, def, label_printf("omod -> %s", fold_name(fold, def).text),
                        "Set omod on %s: its one user, %s, did nothing but multiply it by %s.",
                        fold_name(fold, def).text, fold_name(fold, mi).text, factors[omod]);
}

bool fold_output_modifier(Fold *fold, Instr *mi)
{
    OutputPattern pattern = pattern_of(mi->opcode);
    if (!pattern.shape || !instr_is_understood(mi) || instr_is_bundled(mi))
        return false;
    return pattern.shape == SHAPE_MAX ? fold_clamp(fold, mi) : fold_scale(fold, mi, pattern);
}
