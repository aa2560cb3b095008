#include "analysis/verify/timing/units.h"

#include "analysis/verify/timing/findings.h"
#include "target/modifiers.h"

static int64_t immediate_of(const Instr *mi, OperandName name, int64_t fallback)
{
    const Operand *op = instr_operand(mi, name);
    return op && operand_is_imm(op) ? op->imm : fallback;
}

static bool is_mfma(Opcode opcode)
{
    return opcode_has(opcode, TRAIT_MFMA) || opcode_has(opcode, TRAIT_SMFMAC);
}

/* A pass makes 64 results. gfx940 has twice the rate for inputs narrower than f32, in the opcodes
 * that work on one block and so have the fewest results. */
unsigned units_passes(const Gpu *gpu, const Instr *mi)
{
    enum { FIRST_NARROW_FORMAT = 2 }; /* cbsz and blgp: 0 and 1 are the 8-bit floats */
    Opcode opcode = mi->opcode;
    if (!is_mfma(opcode))
        return 0;
    MatrixSize size = opcode_matrix_size(opcode);
    if (opcode_has(opcode, TRAIT_DGEMM))
        return size.m == 4 ? 4 : gpu_has(gpu, FEATURE_GFX950_INSTS) ? 16 : 8;
    unsigned passes = size.m / 2;
    bool is_one_block = class_bits(opcode_operand_class(opcode, 0, gpu)) * 2 == size.m * size.n;
    if (!gpu_has(gpu, FEATURE_GFX940_INSTS) || opcode_has(opcode, TRAIT_SGEMM) || !is_one_block)
        return passes;
    bool has_bytes =
        opcode_has(opcode, TRAIT_MIXED_FORMATS) &&
        MIN(immediate_of(mi, OPND_CBSZ, 0), immediate_of(mi, OPND_BLGP, 0)) < FIRST_NARROW_FORMAT;
    return has_bytes ? passes : passes / 2;
}

static UnitSet matrix_units(const Gpu *gpu, const Instr *mi)
{
    unsigned passes = units_passes(gpu, mi);
    UnitSet length = passes == 2 ? UNIT_TWO_PASS : 0;
    if (opcode_has(mi->opcode, TRAIT_DGEMM))
        return passes == 4 ? UNIT_DGEMM_4 : UNIT_DGEMM_16;
    if (opcode_has(mi->opcode, TRAIT_SGEMM) && gpu_has(gpu, FEATURE_GFX940_INSTS))
        return UNIT_SGEMM | length;
    return UNIT_XDL | (length ?: UNIT_LONG_XDL);
}

static bool writes_part(const Instr *mi)
{
    enum { SELECT_DWORD = 6 };
    if (instr_is(mi, IS_SDWA))
        return immediate_of(mi, OPND_DST_SEL, SELECT_DWORD) != SELECT_DWORD;
    if (opcode_has(mi->opcode, TRAIT_WRITES_HIGH_HALF))
        return true;
    /* In a packed or mixed opcode the same bit is op_sel_hi of src0. */
    if (!instr_operand(mi, OPND_OP_SEL) || instr_is(mi, IS_VOP3P))
        return false;
    return immediate_of(mi, OPND_SRC0_MODIFIERS, 0) & MODIFIER_DST_OP_SEL ||
           (opcode_has(mi->opcode, TRAIT_WRITES_BYTE) &&
            immediate_of(mi, OPND_SRC2_MODIFIERS, 0) & MODIFIER_OP_SEL);
}

static UnitSet valu_units(const Instr *mi)
{
    static const struct {
        Trait trait;
        UnitSet unit;
    } by_trait[] = {
        {TRAIT_READS_LANE, UNIT_READ_LANE},
        {TRAIT_PERMLANE, UNIT_PERMLANE},
        {TRAIT_CMPX, UNIT_CMPX},
        {TRAIT_INTERP, UNIT_M0_ADDRESS},
        {TRAIT_DIV_FMAS, UNIT_DIV_FMAS},
        {TRAIT_FMA_64, UNIT_FMA_64},
    };
    Opcode opcode = mi->opcode;
    UnitSet units = opcode_has(opcode, TRAIT_TRANS) ? UNIT_TRANS
                    : opcode_is(opcode, IS_DOT)     ? UNIT_DOT
                                                    : UNIT_OTHER_VALU;
    for (size_t i = 0; i < G_N_ELEMENTS(by_trait); i++)
        units |= opcode_has(opcode, by_trait[i].trait) ? by_trait[i].unit : 0;
    units |= opcode == OP_V_READLANE_B32 || opcode == OP_V_WRITELANE_B32 ? UNIT_SELECT_LANE : 0;
    units |= opcode == OP_V_ACCVGPR_READ_B32_e64 ? UNIT_ACC_READ : 0;
    units |= opcode == OP_V_ACCVGPR_WRITE_B32_e64 ? UNIT_ACC_WRITE : 0;
    return units | (instr_is(mi, IS_DPP) ? UNIT_DPP : 0) | (writes_part(mi) ? UNIT_PART_RESULT : 0);
}

/* A buffer store spends a cycle on an SGPR offset, which gives the data time to be read. */
static bool is_wide_store(const Instr *mi)
{
    const Operand *data = instr_operand(mi, OPND_VDATA_IN) ?: instr_operand(mi, OPND_VDATA);
    const Operand *offset = instr_operand(mi, OPND_SOFFSET);
    return instr_is(mi, IS_STORES) && !instr_is(mi, IS_IMAGE) && data &&
           operand_is_physical(data) && phys_dwords(data->reg) > 2 &&
           !(offset && operand_is_reg(offset));
}

static UnitSet scalar_units(Opcode opcode)
{
    bool sends = opcode_has(opcode, TRAIT_MESSAGE) || opcode == OP_S_TTRACEDATA;
    return UNIT_SALU | (sends ? UNIT_M0_MESSAGE : 0) |
           (opcode_has(opcode, TRAIT_SETREG) ? UNIT_SETREG : 0) |
           (opcode == OP_S_GETREG_B32 || opcode == OP_S_GETREG_B32_const ? UNIT_GETREG : 0) |
           (opcode_has(opcode, TRAIT_RELATIVE) ? UNIT_M0_ADDRESS : 0);
}

UnitSet units_of(const Gpu *gpu, const Instr *mi)
{
    Opcode opcode = mi->opcode;
    if (timing_skips(mi))
        return 0;
    if (opcode_is(opcode, IS_MUBUF | IS_MTBUF | IS_IMAGE | IS_FLAT))
        return UNIT_VMEM | (is_wide_store(mi) ? UNIT_WIDE_STORE : 0) |
               (opcode_has(opcode, TRAIT_LOADS_TO_LDS) || opcode_has(opcode, TRAIT_STORES_FROM_LDS)
                    ? UNIT_M0_ADDRESS
                    : 0);
    if (opcode_is(opcode, IS_DS))
        return UNIT_DS | (opcode_has(opcode, TRAIT_ADDTID) ? UNIT_M0_ADDRESS : 0) |
               (opcode_has(opcode, TRAIT_ALWAYS_GDS) || immediate_of(mi, OPND_GDS, 0)
                    ? UNIT_M0_MESSAGE
                    : 0);
    if (opcode_is(opcode, IS_SMEM | IS_EXPORT))
        return opcode_is(opcode, IS_SMEM) ? UNIT_SMEM : UNIT_EXPORT;
    if (opcode_is(opcode, IS_VALU))
        return is_mfma(opcode)              ? matrix_units(gpu, mi)
               : opcode_is(opcode, IS_WMMA) ? UNIT_WMMA
                                            : valu_units(mi);
    return opcode_is(opcode, IS_SALU) ? scalar_units(opcode) : 0;
}
