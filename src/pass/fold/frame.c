/* Frame indices, which frame lowering can resolve in places where no other constant would fit. */
#include "pass/fold/fold.h"
#include "target/modifiers.h"
#include "text/header.h"

static bool is_add(Opcode opcode)
{
    return opcode == OP_S_ADD_I32 || opcode == OP_S_ADD_U32 || opcode == OP_V_ADD_U32_e32 ||
           opcode == OP_V_ADD_U32_e64 || opcode == OP_V_ADD_CO_U32_e32 ||
           opcode == OP_V_ADD_CO_U32_e64;
}

bool fold_takes_frame_index(const FoldSite *site)
{
    const Instr *user = site->user;
    if (site->value.kind != OPERAND_FRAME)
        return false;
    OperandName name = opcode_operand(user->opcode, site->index)->name;
    if (is_add(user->opcode)) {
        const Operand *other = instr_operand(user, name == OPND_SRC0 ? OPND_SRC1 : OPND_SRC0);
        bool takes_any = user->opcode == OP_V_ADD_U32_e64 && name == OPND_SRC1;
        return (takes_any || operand_is_imm(other)) &&
               vreg_sole_use(site->fold->fn, site->offer->reg);
    }
    if (instr_is(user, IS_MUBUF))
        return name == OPND_VADDR;
    return instr_is(user, IS_SCRATCH) &&
           (name == OPND_SADDR || (name == OPND_VADDR && !instr_operand(user, OPND_SADDR)));
}

static bool check_stack_buffer(const FoldSite *site)
{
    Reg stack = header_info_reg(site->fold->fn, "scratchRSrcReg");
    stack = stack ? stack : REG_PRIVATE_RSRC_REG;
    const Operand *buffer = instr_operand(site->user, OPND_SRSRC);
    if (!buffer || !operand_is_reg(buffer) || buffer->reg != stack)
        return site_refuse(site, "srsrc is not %s, the buffer that holds the stack",
                           phys_label(stack).text);
    return !fold_field(site->user, OPND_SOFFSET) ||
           site_refuse(site, "soffset is not 0, so the address is not relative to this frame");
}

/* The address is the same in every lane, so it moves to the scalar operand. */
static bool make_address_scalar(const FoldSite *site, Draft *draft)
{
    if (fold_field(site->user, OPND_CPOL) & CPOL_SCALE_OFFSET)
        return site_refuse(site, "cpol scales the address, which the SADDR form cannot do");
    draft->instr.opcode = opcode_form(site->user->opcode, FORM_SCRATCH_SADDR);
    return draft->instr.opcode ||
           site_refuse(site, "%s has no SADDR form", opcode_name(site->user->opcode));
}

bool fold_into_frame_user(FoldSite *site)
{
    Instr *user = site->user;
    Draft draft;
    draft_copy(&draft, site->fold->fn, user);
    if (instr_is(user, IS_MUBUF) && !check_stack_buffer(site))
        return false;
    if (instr_is(user, IS_SCRATCH) && !instr_operand(user, OPND_SADDR) &&
        !make_address_scalar(site, &draft))
        return false;
    draft.operands[site->index] = site->value;
    edit_replace(site->fold->fn, user, &draft);
    return site_rewrote(site, "Folded %s into %s: frame lowering will add its offset to the %s.",
                        fold_label(site->fold, &site->value).text, site_label(site).text,
                        instr_is(user, IS_SALU | IS_VALU) ? "constant" : "instruction's own");
}

static Opcode vector_form(const Gpu *gpu, Opcode scalar, bool is_long)
{
    switch (scalar) {
    case OP_S_ADD_I32:
        if (gpu_has(gpu, FEATURE_ADD_NO_CARRY_INSTS))
            return is_long ? OP_V_ADD_U32_e64 : OP_V_ADD_U32_e32;
        return is_long ? OP_V_ADD_CO_U32_e64 : OP_V_ADD_CO_U32_e32;
    case OP_S_OR_B32: return is_long ? OP_V_OR_B32_e64 : OP_V_OR_B32_e32;
    case OP_S_AND_B32: return is_long ? OP_V_AND_B32_e64 : OP_V_AND_B32_e32;
    case OP_S_MUL_I32: return is_long ? OP_V_MUL_LO_U32_e64 : NO_OPCODE;
    default: return NO_OPCODE;
    }
}

static void draft_vector_sum(Fold *fold, Draft *draft, Opcode opcode, Reg result, Operand other,
                             Operand frame)
{
    draft_begin(draft, fold->fn, opcode);
    draft_add(draft, operand_def(result));
    if (opcode_def_count(opcode) == 2) {
        RegClass mask = class_for(fold->gpu, BANK_SGPR, fold->gpu->wave_size);
        mask = class_narrow(mask, 0, opcode_operand_class(opcode, 1, fold->gpu));
        draft_add(draft, operand_reg(edit_new_vreg(fold->fn, mask), 0, REG_DEF | REG_DEAD));
    }
    draft_add(draft, other);
    draft_add(draft, frame);
    if (opcode_operand_index(opcode, OPND_CLAMP) >= 0)
        draft_add(draft, operand_imm(0));
    int first_implicit = draft->instr.count;
    draft_add_implicits(draft);
    if (opcode == OP_V_ADD_CO_U32_e32)
        draft->operands[first_implicit].flags |= REG_DEAD;
}

bool fold_frame_sum(Fold *fold, Instr *copy)
{
    enum { SCC_INDEX = 3 };
    const Operand *source = move_source(copy), *result = copy->operands;
    Instr *sum = fold_maker(fold, source);
    if (!sum || !vector_form(fold->gpu, sum->opcode, true) || sum->count != SCC_INDEX + 1 ||
        !instr_is_understood(sum) || source->subreg || !fold_is_in(fold, result, BANK_VGPR) ||
        reg_parts(fold->fn, result->reg) != 2 || instr_is_bundled(sum) || instr_is_bundled(copy))
        return false;
    bool frame_is_first = sum->operands[1].kind == OPERAND_FRAME;
    Operand frame = sum->operands[frame_is_first ? 1 : 2],
            other = sum->operands[frame_is_first ? 2 : 1];
    if (frame.kind != OPERAND_FRAME)
        return false;

    bool is_long = !operand_is_imm(&other) || legal_inline_constant(fold->gpu, TYPE_I32, other.imm);
    Opcode opcode = vector_form(fold->gpu, sum->opcode, is_long);
    Label *why = FOLD_WHY(fold);
    const char *obstacle = NULL;
    if (!vreg_sole_use(fold->fn, source->reg))
        obstacle = "it has other uses";
    else if (!(sum->operands[SCC_INDEX].flags & REG_DEAD))
        obstacle = "its $scc is not dead";
    else if (!opcode ||
             (!operand_is_imm(&other) && !operand_is_reg(&other) && other.kind != OPERAND_FRAME))
        obstacle = "no vector form takes its other source";
    else if (opcode == OP_V_ADD_CO_U32_e32 && !fold_vcc_is_dead(fold, sum))
        obstacle = "a vector add would overwrite $vcc, which may be live";
    else if (!divergence_lanes_were_active(fold->fn, sum, copy, why))
        obstacle = why ? why->text : "";
    if (obstacle)
        return pass_refuse(fold->run, "the frame address %s stays scalar: %s",
                           fold_label(fold, source).text, obstacle);

    Draft draft;
    draft_vector_sum(fold, &draft, opcode, result->reg, other, frame);
    draft.instr.flags = sum->flags;
    draft.instr.tail = sum->tail;
    edit_erase(fold->fn, copy);
    edit_replace(fold->fn, sum, &draft);
    return pass_rewrote(
        fold->run, sum, label_printf("vector address %s", fold_name(fold, sum).text),
        "%s is computed from %s by %s: the scalar result was only copied to it.",
        fold_name(fold, sum).text, fold_label(fold, &frame).text, opcode_name(opcode));
}
