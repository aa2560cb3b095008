#include "check/proof/classify.h"

#include "ir/assembly.h"
#include "ir/memory_operand.h"
#include "target/modifiers.h"
#include "target/traits.h"

Opcode classify_opcode(Opcode opcode)
{
#define SHORT_COMPARE(test)                                                                        \
    case OP_S_CMPK_##test##_I32: return OP_S_CMP_##test##_I32;                                     \
    case OP_S_CMPK_##test##_U32: return OP_S_CMP_##test##_U32
    switch (opcode) {
        SHORT_COMPARE(GT);
        SHORT_COMPARE(GE);
        SHORT_COMPARE(LT);
        SHORT_COMPARE(LE);
    case OP_S_CMPK_EQ_I32:
    case OP_S_CMPK_EQ_U32:
    case OP_S_CMP_EQ_I32: return OP_S_CMP_EQ_U32;
    case OP_S_CMPK_LG_I32:
    case OP_S_CMPK_LG_U32:
    case OP_S_CMP_LG_I32: return OP_S_CMP_LG_U32;
    case OP_S_ADDK_I32: return OP_S_ADD_I32;
    case OP_S_MULK_I32: return OP_S_MUL_I32;
    case OP_S_FMAAK_F32:
    case OP_S_FMAMK_F32: return OP_S_FMAC_F32;
    case OP_V_FMAAK_F32:
    case OP_V_FMAMK_F32:
    case OP_V_FMAC_F32_e32:
    case OP_V_FMAC_F32_e64: return OP_V_FMA_F32_e64;
    case OP_V_MADAK_F32:
    case OP_V_MADMK_F32:
    case OP_V_MAC_F32_e32:
    case OP_V_MAC_F32_e64: return OP_V_MAD_F32_e64;
    case OP_V_FMAC_LEGACY_F32_e32:
    case OP_V_FMAC_LEGACY_F32_e64: return OP_V_FMA_LEGACY_F32_e64;
    case OP_V_MAC_LEGACY_F32_e32:
    case OP_V_MAC_LEGACY_F32_e64: return OP_V_MAD_LEGACY_F32_e64;
    case OP_V_FMAC_F64_e32:
    case OP_V_FMAC_F64_e64: return OP_V_FMA_F64_e64;
    case OP_S_GETPC_B64_pseudo: return OP_S_GETPC_B64;
    default: break;
    }
    Opcode other = opcode_is(opcode, IS_MAI) ? opcode_form(opcode, FORM_UNTIED_MFMA)
                   : opcode_is(opcode, IS_VOP1 | IS_VOP2 | IS_VOPC) ? opcode_form(opcode, FORM_E64)
                                                                    : NO_OPCODE;
    return other && !opcode_is(opcode, IS_DPP | IS_SDWA) ? other : opcode;
}

Opcode classify_commuted(Opcode opcode)
{
    if (!opcode_is(opcode, IS_COMMUTABLE) || opcode_is(opcode, IS_DPP | IS_MAI | IS_WMMA) ||
        opcode_operand_index(opcode, OPND_SRC1) < 0 ||
        opcode_operand_index(opcode, OPND_SRC0) > opcode_def_count(opcode) + 1)
        return NO_OPCODE;
    Opcode other = opcode_form(opcode, FORM_COMMUTED);
    return other ? other : opcode;
}

static bool is_memory(Opcode opcode)
{
    return opcode_is(opcode, IS_MUBUF | IS_MTBUF | IS_SMEM | IS_IMAGE | IS_FLAT | IS_DS);
}

bool classify_is_matrix(Opcode opcode)
{
    return opcode_is(opcode, IS_MAI | IS_WMMA) || opcode_has(opcode, TRAIT_SWMMAC);
}

static bool is_nop(Opcode opcode)
{
    return opcode == OP_S_NOP || opcode == OP_V_NOP_e32 || opcode == OP_V_NOP_e64;
}

bool classify_has_fixed_operands(Opcode opcode)
{
    return (is_memory(opcode) ||
            (opcode_is(opcode, IS_VALU | IS_SALU) && !opcode_is(opcode, IS_SIDE_EFFECTS))) &&
           !opcode_is(opcode, IS_CALL | IS_RETURN | IS_VARIADIC) && !is_nop(opcode) &&
           !opcode_has(opcode, TRAIT_RELATIVE);
}

/* LLVM's tables count a plain write to LDS among the atomics. */
static bool is_atomic(Opcode opcode)
{
    if (!opcode_is(opcode, IS_ATOMIC))
        return false;
    MemoryShape shape = opcode_memory_shape(opcode);
    return shape.atomic || !shape.bytes || opcode_is(opcode, IS_LOADS);
}

/* The message that lets another wave have the VGPRs of one that is about to end. */
static bool frees_registers(const Instr *mi)
{
    enum { DEALLOCATE_VGPRS = 3 };
    return mi->opcode == OP_S_SENDMSG && operand_is_imm(mi->operands) &&
           mi->operands[0].imm == DEALLOCATE_VGPRS && mi->next && mi->next->opcode == OP_S_ENDPGM;
}

ComputationKind classify_kind(const Gpu *gpu, const Instr *mi)
{
    Opcode opcode = mi->opcode;
    if (gpu->generation >= 11 && frees_registers(mi))
        return COMPUTES_WAIT;
    if (opcode_has(opcode, TRAIT_WAIT) || opcode == OP_S_DELAY_ALU || opcode == OP_S_CLAUSE ||
        opcode == OP_S_INST_PREFETCH || is_nop(opcode)) {
        FOR_OPERANDS (op, mi)
            if (is_nop(opcode) && operand_is_reg(op) && op->reg != REG_EXEC)
                return COMPUTES_OTHER;
        return COMPUTES_WAIT;
    }
    if (opcode == OP_INLINEASM && !assembly_flags(mi))
        return COMPUTES_VALUE;
    if (instr_is(mi, IS_SIDE_EFFECTS | IS_CALL | IS_RETURN | IS_TERMINATOR | IS_BARRIER |
                         IS_VARIADIC | IS_EXPORT) ||
        is_atomic(opcode) || opcode == OP_S_GETPC_B64 || opcode == OP_S_GETPC_B64_pseudo)
        return COMPUTES_OTHER;
    if (!instr_is(mi, IS_LOADS | IS_STORES))
        return opcode_def_count(opcode) || opcode_implicits(opcode)->def_count ||
                       opcode_has(opcode, TRAIT_RELATIVE)
                   ? COMPUTES_VALUE
                   : COMPUTES_OTHER;
    FOR_MEMORY_OPERANDS (memory, mi)
        if (memory.flags & MEM_VOLATILE || memory.ordering != ORDERING_NOT_ATOMIC)
            return COMPUTES_OTHER;
    if (!is_memory(opcode) || opcode_has(opcode, TRAIT_LOADS_TO_LDS) ||
        opcode_has(opcode, TRAIT_STORES_FROM_LDS))
        return COMPUTES_OTHER;
    if (!instr_is(mi, IS_STORES))
        return COMPUTES_LOAD;
    return instr_is(mi, IS_LOADS) ? COMPUTES_OTHER : COMPUTES_STORE;
}

bool classify_works_per_lane(Opcode opcode)
{
    static const Trait crossing[] = {
        TRAIT_READS_LANE, TRAIT_WRITES_LANE, TRAIT_PERMLANE,    TRAIT_INTERP,     TRAIT_SAMPLES,
        TRAIT_TRANSPOSES, TRAIT_LDS_DIRECT,  TRAIT_WAVE_REDUCE, TRAIT_ALWAYS_GDS, TRAIT_BVH,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(crossing); i++)
        if (opcode_has(opcode, crossing[i]))
            return false;
    if (classify_is_matrix(opcode) || opcode_is(opcode, IS_DPP) ||
        (opcode_is(opcode, IS_CONVERGENT) && !opcode_is(opcode, IS_COMPARE)))
        return false;
    return opcode_is(opcode, IS_VALU) ||
           (is_memory(opcode) && opcode_is(opcode, IS_LOADS | IS_STORES));
}

LanesRead classify_lanes_read(const Instr *mi, bool per_lane)
{
    Opcode opcode = mi->opcode;
    if (classify_is_matrix(opcode))
        return READS_LAUNCHED;
    /* After bound_ctrl comes the bit that makes DPP fetch from inactive lanes. */
    if (opcode_is(opcode, IS_DPP))
        return opcode_operand_index(opcode, OPND_BOUND_CTRL) + 1 == opcode_operand_count(opcode)
                   ? READS_ACTIVE
                   : READS_ALL;
    bool active = per_lane || instr_is(mi, IS_CALL | IS_RETURN | IS_EXPORT | IS_ATOMIC) ||
                  (instr_is(mi, IS_DS) && !opcode_has(opcode, TRAIT_FETCHES_INACTIVE)) ||
                  instr_is(mi, IS_IMAGE) || instr_is_copy(mi) || is_nop(opcode) ||
                  opcode == OP_INLINEASM || opcode == OP_V_READFIRSTLANE_B32 ||
                  opcode_has(opcode, TRAIT_WAVE_REDUCE);
    return active ? READS_ACTIVE : READS_ALL;
}

bool classify_is_lane_mask(const Instr *mi, const Operand *op, int index)
{
    if (!instr_is(mi, IS_VALU) || !classify_works_per_lane(mi->opcode))
        return false;
    if (op->flags & REG_IMPLICIT)
        return op->reg == REG_VCC;
    /* Those that have a short form have this source as vcc there. */
    Opcode shorter = opcode_form(mi->opcode, FORM_E32);
    return opcode_operand(mi->opcode, index)->name == OPND_SRC2 && shorter &&
           opcode_operand_index(shorter, OPND_SRC2) < 0;
}

bool classify_reads_low_half(const Instr *mi, const OperandInfo *info)
{
    if ((info->type != TYPE_I16 && info->type != TYPE_F16) || instr_is(mi, IS_VOP3P | IS_SDWA) ||
        info->name < OPND_SRC0 || info->name > OPND_SRC2)
        return false;
    const Operand *modifiers = instr_operand(mi, OPND_SRC0_MODIFIERS + info->name - OPND_SRC0);
    return !modifiers || (operand_is_imm(modifiers) && !(modifiers->imm & MODIFIER_OP_SEL));
}
