#include "pass/saddr/address.h"

#include "ir/memory_operand.h"
#include "pass/saddr/bridge.h"
#include "target/modifiers.h"
#include "target/traits.h"
#include "text/print.h"

enum { MOST_DEFS_FOLLOWED = 16 };

/* The same instruction in another form, with that vaddr. Operands that have no name keep their
 * order, and the scalar address is dropped if the form has none. */
static void draft_form(EmitSite *site, Draft *draft, const Instr *mi, Opcode form, Operand vaddr)
{
    draft_copy(draft, site->fixer->fn, mi);
    for (int index = opcode_operand_count(mi->opcode); index-- > 0;) {
        OperandName name = opcode_operand(mi->opcode, index)->name;
        if (name == OPND_VADDR || name == OPND_SADDR)
            draft_remove(draft, index);
    }
    draft->instr.opcode = form;
    int index = opcode_operand_index(form, OPND_VADDR);
    draft_insert(draft, index, vaddr);
    emit_fit(site, draft, index);
}

/* FLAT. */

static Opcode vaddr_form(EmitSite *site, const Instr *mi)
{
    Opcode form = opcode_form(mi->opcode, FORM_GLOBAL_VADDR);
    if (!form && (form = opcode_form(mi->opcode, FORM_SCRATCH_VADDR)) &&
        !site->fixer->run->switches->convert_scratch)
        emit_object(site, "saddr.scratch is readfirstlane, so its VADDR form is not used");
    if (!form || opcode_operand_index(form, OPND_VADDR) < 0)
        emit_object(site, "it has no form that takes this address in VGPRs");
    return form;
}

static void check_zero(EmitSite *site, const Operand *vaddr)
{
    Fixer *fixer = site->fixer;
    const Operand *constant = fixer_constant(fixer, vaddr);
    if (constant && operand_is_imm(constant) && constant->imm == 0)
        return;
    Label what = label_printf("is not set by a move of 0");
    if (constant)
        what = label_printf("is %s, not 0", operand_label(fixer->fn, constant).text);
    else if (vaddr->flags & REG_UNDEF)
        what = label_printf("is undefined, not 0");
    emit_object(site, "its VADDR form has no room for vaddr %s, which %s",
                operand_label(fixer->fn, vaddr).text, what.text);
}

bool address_drop_saddr(EmitSite *site, Instr *mi)
{
    Fixer *fixer = site->fixer;
    Opcode scalar = mi->opcode, form = vaddr_form(site, mi);
    const Operand *zero = instr_operand(mi, OPND_VADDR);
    if (zero)
        check_zero(site, zero);
    if (emit_objects(site))
        return false;

    Operand address = bridge_bypass(fixer, *instr_operand(mi, OPND_SADDR));
    Draft draft;
    draft_form(site, &draft, mi, form, address);
    Operand *policy = draft_operand(&draft, OPND_CPOL);
    if (policy && operand_is_imm(policy))
        policy->imm &= ~CPOL_SCALE_OFFSET; /* it scaled the zero */
    edit_replace(fixer->fn, mi, &draft);

    bool zero_goes = zero && fixer_erase_if_unused(fixer, fixer_def(fixer, zero));
    return pass_rewrote(
        fixer->run, mi, label_printf("SADDR -> VADDR"),
        "%s %s has %s, so it becomes %s with %s as its address, and needs no readfirstlane.%s",
        bridge_cause(fixer).text, opcode_name(scalar), zero ? "a vaddr of 0" : "no vaddr",
        opcode_name(form), operand_label(fixer->fn, &address).text,
        zero_goes ? " The move of 0 is now unused, and goes." : "");
}

/* Buffers before gfx8, where vaddr can hold a whole pointer. */

/* The input of a REG_SEQUENCE that holds a dword, whose index becomes that within the input. */
static const Operand *piece_with(const Instr *sequence, unsigned *dword)
{
    for (int index = 1; index + 1 < sequence->count; index += 2) {
        const Operand *where = &sequence->operands[index + 1];
        if (where->kind == OPERAND_SUBREG_INDEX &&
            subreg_mask(where->subreg) & subreg_mask(SUBREG_DWORD(*dword))) {
            *dword -= subreg_first(where->subreg) / 2;
            return &sequence->operands[index];
        }
    }
    return NULL;
}

static bool find_constant_dword(const Fixer *fixer, const Operand *op, unsigned dword,
                                uint32_t *value)
{
    for (int followed = 0; op && followed < MOST_DEFS_FOLLOWED; followed++) {
        const Instr *def = fixer_def(fixer, op);
        const Operand *constant = fixer_constant(fixer, op);
        dword += subreg_first(op->subreg) / 2;
        if (!def || dword >= reg_parts(fixer->fn, op->reg) / 2)
            return false;
        if (constant && operand_is_imm(constant) && dword < 2) {
            *value = (uint64_t)constant->imm >> 32 * dword;
            return true;
        }
        op = fixer_is_copy(def)               ? &def->operands[1]
             : def->opcode == OP_REG_SEQUENCE ? piece_with(def, &dword)
                                              : NULL;
    }
    return false;
}

static Operand descriptor_at_zero(EmitSite *site, uint32_t format)
{
    Operand pieces[3];
    pieces[0] = emit_move(site, OP_S_MOV_B64, CLASS_sreg_64, operand_imm(0));
    pieces[1] = emit_move(site, OP_S_MOV_B32, CLASS_sgpr_32, operand_imm(0));
    pieces[2] = emit_move(site, OP_S_MOV_B32, CLASS_sgpr_32, operand_imm(format));
    return emit_sequence(site, CLASS_sgpr_128, pieces, G_N_ELEMENTS(pieces));
}

static Operand add_pointers(EmitSite *site, Operand base, const Operand *offset)
{
    Fixer *fixer = site->fixer;
    Operand halves[] = {emit_part(base, SUBREG_DWORD(0)), emit_part(base, SUBREG_DWORD(1))};
    Operand carry = {0};
    for (unsigned half = 0; offset && half < G_N_ELEMENTS(halves); half++) {
        Expr sum = EXPR(half ? OP_V_ADDC_U32_e64 : OP_V_ADD_CO_U32_e64, halves[half],
                        emit_part(*offset, SUBREG_DWORD(half)), carry);
        carry = operand_use(edit_new_vreg(fixer->fn, fixer_mask_class(fixer)));
        sum.carry_out = operand_reg(carry.reg, 0, REG_DEF | (half ? REG_DEAD : 0));
        halves[half] = emit_value(site, sum);
    }
    return emit_value(site, emit_pair(halves[0], halves[1], 32));
}

/* Then selection made the descriptor from a plain pointer, so it has no stride and no swizzle. */
static bool is_through_pointer(const Instr *mi)
{
    return memory_operand_in_space(mi, ADDRSPACE_GLOBAL) ||
           memory_operand_in_space(mi, ADDRSPACE_CONSTANT);
}

/* Only the pointer is kept, so the rest of the descriptor must be constant. The ADDR64 form checks
 * no bounds, so one that is not yet in that form must have none. */
bool address_use_addr64(EmitSite *site, Instr *mi)
{
    enum { RECORDS_DWORD = 2, FORMAT_DWORD = 3 };
    Fixer *fixer = site->fixer;
    const Operand *vaddr = instr_operand(mi, OPND_VADDR);
    Operand descriptor = bridge_bypass(fixer, *instr_operand(mi, OPND_SRSRC));
    bool is_addr64 = vaddr && opcode_has(mi->opcode, TRAIT_ADDR64);
    Opcode form = is_addr64 ? mi->opcode : vaddr ? NO_OPCODE : opcode_form(mi->opcode, FORM_ADDR64);
    uint32_t records, format;
    if (fixer->gpu->generation >= 8 || !form || (vaddr && !fixer_is_vector(fixer, vaddr)) ||
        !find_constant_dword(fixer, &descriptor, RECORDS_DWORD, &records) ||
        !find_constant_dword(fixer, &descriptor, FORMAT_DWORD, &format) ||
        !(is_addr64 || (records == UINT32_MAX && is_through_pointer(mi))))
        return false;

    Operand base =
        emit_move(site, OP_COPY, CLASS_vreg_64, emit_part(descriptor, SUBREG_OF_DWORDS(0, 2)));
    Operand at_zero = descriptor_at_zero(site, format);
    Draft draft;
    draft_form(site, &draft, mi, form, add_pointers(site, base, vaddr));
    *draft_operand(&draft, OPND_SRSRC) = at_zero;
    if (emit_objects(site))
        return false;
    edit_replace(fixer->fn, mi, &draft);
    return pass_rewrote(fixer->run, mi, label_printf("descriptor -> ADDR64"),
                        "%s Only its pointer can vary, so that goes in the 64-bit vaddr of %s, "
                        "with a descriptor that starts at 0. No waterfall loop is needed.",
                        bridge_cause(fixer).text, opcode_name(form));
}
