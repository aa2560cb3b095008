#include "ir/ir.h"

#include <stdlib.h>

Reg vreg_find_number(const Function *fn, uint32_t number)
{
    if (number < vreg_count(fn)) {
        const VReg *vreg = fn->vregs->pdata[number];
        if (vreg->number == number && vreg->exists && !vreg->name)
            return reg_of_index(number);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(fn->vregs_by_number, GUINT_TO_POINTER(number)));
}

Reg vreg_find_name(const Function *fn, Span name)
{
    g_autofree char *text = g_strndup(name.start, span_length(name));
    return GPOINTER_TO_UINT(g_hash_table_lookup(fn->vregs_by_name, text));
}

Instr *vreg_sole_def(const Function *fn, Reg reg)
{
    Instr *sole = NULL;
    FOR_DEFS (def, fn, reg) {
        if (sole && sole != def->instr)
            return NULL;
        sole = def->instr;
    }
    return sole;
}

static bool is_real(const RegOperand *use)
{
    return !(reg_operand_of(use)->flags & REG_DEBUG);
}

bool vreg_is_used(const Function *fn, Reg reg)
{
    FOR_USES (use, fn, reg)
        if (is_real(use))
            return true;
    return false;
}

const RegOperand *vreg_sole_use(const Function *fn, Reg reg)
{
    const RegOperand *sole = NULL;
    FOR_USES (use, fn, reg) {
        if (!is_real(use))
            continue;
        if (sole)
            return NULL;
        sole = use;
    }
    return sole;
}

RegClass reg_class(const Function *fn, Reg reg)
{
    return reg_is_virtual(reg) ? vreg_of(fn, reg)->kind.rc
           : reg               ? class_of_physical(reg)
                               : NO_CLASS;
}

Bank reg_banks(const Function *fn, Reg reg)
{
    return reg_is_virtual(reg) ? class_banks(vreg_of(fn, reg)->kind.rc) : phys_bank(reg);
}

/* The size of "s16", "p3" or "<4 x s32>". */
static uint64_t type_bits(const char *type)
{
    /* By address space: flat, global, region, local, constant, private, and three buffer kinds. */
    static const unsigned pointer_bits[] = {64, 64, 32, 32, 64, 32, 32, 160, 128, 192};
    uint64_t elements = *type == '<' ? (uint16_t)strtoul(type + 1, NULL, 10) : 1;
    const char *element = *type == '<' ? strrchr(type, ' ') : NULL;
    element = element ? element + 1 : type;
    uint64_t number = (uint16_t)strtoul(element + strcspn(element, "0123456789"), NULL, 10);
    if (*element != 'p')
        return elements * number;
    return elements * (number < G_N_ELEMENTS(pointer_bits) ? pointer_bits[number] : 64);
}

unsigned reg_parts(const Function *fn, Reg reg)
{
    if (!reg_is_virtual(reg))
        return MAX(phys_parts(reg), 1);
    const VRegKind *kind = &vreg_of(fn, reg)->kind;
    bool by_type = kind->type && class_is_generic(kind->rc);
    uint64_t bits = by_type ? type_bits(kind->type) : class_bits(kind->rc);
    return bits == 1 ? 2 : CLAMP((bits + 15) / 16, 1, 64);
}

Label reg_label(const Function *fn, Reg reg)
{
    if (!reg_is_virtual(reg))
        return phys_label(reg);
    const VReg *vreg = vreg_of(fn, reg);
    return vreg->name ? label_printf("%%%s", vreg->name) : label_printf("%%%u", vreg->number);
}

unsigned operand_width(const Function *fn, const Operand *op)
{
    return op->subreg ? subreg_parts(op->subreg) : reg_parts(fn, op->reg);
}

PartMask operand_parts(const Function *fn, const Operand *op)
{
    return subreg_mask(op->subreg) & low_bits(reg_parts(fn, op->reg));
}
