/* The values that an encoding's own fields can hold. */
#include "target/legal/fields.h"

#include "target/modifiers.h"
#include "target/traits.h"

#include <inttypes.h>

const Operand *legal_named(const Candidate *candidate, OperandName name)
{
    int index = opcode_operand_index(candidate->opcode, name);
    return index >= 0 && index < candidate->count ? &candidate->operands[index] : NULL;
}

/* 0 if there is no such immediate. */
static int64_t field(const Candidate *candidate, OperandName name)
{
    const Operand *op = legal_named(candidate, name);
    return op && operand_is_imm(op) ? op->imm : 0;
}

static bool check_division_scale(const Candidate *candidate, Label *why)
{
    const Operand *scaled = legal_named(candidate, OPND_SRC0);
    const Operand *divisor = legal_named(candidate, OPND_SRC1);
    const Operand *dividend = legal_named(candidate, OPND_SRC2);
    for (int name = OPND_SRC0_MODIFIERS; name <= OPND_SRC2_MODIFIERS; name++)
        if (field(candidate, name) & MODIFIER_ABS)
            return REFUSE(why, "%s has no room for an abs modifier",
                          opcode_name(candidate->opcode));
    if (!operand_is_reg(scaled) || !operand_is_reg(divisor) || !operand_is_reg(dividend))
        return true;
    return scaled->reg == divisor->reg || scaled->reg == dividend->reg ||
           REFUSE(why, "src0 of %s must be the same as src1 or src2",
                  opcode_name(candidate->opcode));
}

static bool check_short_immediate(const Candidate *candidate, Label *why)
{
    int64_t value = field(candidate, OPND_SIMM16);
    bool is_unsigned = opcode_has(candidate->opcode, TRAIT_UNSIGNED_SIMM16);
    return (is_unsigned ? value == (uint16_t)value : value == (int16_t)value) ||
           REFUSE(why, "%" PRId64 " does not fit the 16 bits of simm16, which is %s", value,
                  is_unsigned ? "unsigned" : "signed");
}

static bool check_sdwa(const Candidate *candidate, Label *why)
{
    enum { SELECT_DWORD = 6 };
    static const OperandName selects[] = {OPND_DST_SEL, OPND_SRC0_SEL, OPND_SRC1_SEL};
    const Gpu *gpu = candidate->gpu;
    if (!gpu_has(gpu, FEATURE_SDWA))
        return REFUSE(why, "%s has no SDWA instructions", gpu->name);
    for (size_t i = 0; i < G_N_ELEMENTS(selects); i++)
        if ((uint64_t)field(candidate, selects[i]) > SELECT_DWORD)
            return REFUSE(why, "%s must be from 0 to 6", operand_name_text(selects[i]));
    return gpu_has(gpu, FEATURE_SDWA_OMOD) || !field(candidate, OPND_OMOD) ||
           REFUSE(why, "an SDWA instruction has no omod on %s", gpu->name);
}

static bool has_lane_shuffle(const Gpu *gpu, int64_t control)
{
    enum { ANY = 0, FIRST_OF_ROWS_ONLY = 10, LATEST = 99 };
    static const struct {
        int64_t first, last;
        unsigned from, before; /* generations */
    } shuffles[] = {
        {0x000, 0x0ff, ANY, LATEST},                /* within four lanes */
        {0x101, 0x10f, ANY, LATEST},                /* a row, shifted left */
        {0x111, 0x11f, ANY, LATEST},                /* shifted right */
        {0x121, 0x12f, ANY, LATEST},                /* rotated */
        {0x130, 0x130, ANY, FIRST_OF_ROWS_ONLY},    /* the wave, shifted left */
        {0x134, 0x134, ANY, FIRST_OF_ROWS_ONLY},    /* rotated left */
        {0x138, 0x138, ANY, FIRST_OF_ROWS_ONLY},    /* shifted right */
        {0x13c, 0x13c, ANY, FIRST_OF_ROWS_ONLY},    /* rotated right */
        {0x140, 0x141, ANY, LATEST},                /* mirrored */
        {0x142, 0x143, ANY, FIRST_OF_ROWS_ONLY},    /* broadcast to the next rows */
        {0x150, 0x16f, FIRST_OF_ROWS_ONLY, LATEST}, /* one lane shared, and lanes XORed */
    };
    enum { FIRST_SHARED_LANE = 0x150, LAST_SHARED_LANE = 0x15f };
    for (size_t i = 0; i < G_N_ELEMENTS(shuffles); i++)
        if (control >= shuffles[i].first && control <= shuffles[i].last &&
            gpu->generation >= shuffles[i].from && gpu->generation < shuffles[i].before)
            return true;
    return gpu_has(gpu, FEATURE_GFX90A_INSTS) && control >= FIRST_SHARED_LANE &&
           control <= LAST_SHARED_LANE;
}

static bool check_memory(const Candidate *candidate, Label *why)
{
    const Gpu *gpu = candidate->gpu;
    Opcode opcode = candidate->opcode;
    if (opcode_is(opcode, IS_FLAT))
        return gpu_has(gpu, FEATURE_FLAT_INST_OFFSETS) || !field(candidate, OPND_OFFSET) ||
               REFUSE(why, "a FLAT instruction has no offset on %s", gpu->name);
    if (opcode_is(opcode, IS_DS))
        return gpu_has(gpu, FEATURE_GDS) || !field(candidate, OPND_GDS) ||
               REFUSE(why, "%s has no GDS", gpu->name);
    const Operand *offset = legal_named(candidate, OPND_SOFFSET);
    return gpu->generation != 8 || !opcode_is(opcode, IS_STORES) || !offset ||
           (operand_is_reg(offset) && offset->reg == REG_M0) ||
           REFUSE(why, "soffset of a scalar store must be $m0 on %s", gpu->name);
}

bool legal_fields(const Candidate *candidate, Label *why)
{
    Opcode opcode = candidate->opcode;
    if (opcode == OP_V_DIV_SCALE_F32_e64 || opcode == OP_V_DIV_SCALE_F64_e64)
        return check_division_scale(candidate, why);
    if (opcode_is(opcode, IS_SOPK))
        return check_short_immediate(candidate, why);
    if (opcode_is(opcode, IS_FLAT | IS_DS | IS_SMEM))
        return check_memory(candidate, why);
    if (opcode_is(opcode, IS_SDWA))
        return check_sdwa(candidate, why);
    int64_t control = opcode_is(opcode, IS_VALU) ? field(candidate, OPND_DPP_CTRL) : 0;
    return has_lane_shuffle(candidate->gpu, control) ||
           REFUSE(why, "%s has no dpp_ctrl 0x%" PRIx64, candidate->gpu->name, control);
}
