#include "pass/saddr/stay.h"

#include "pass/saddr/bridge.h"
#include "pass/spare.h"
#include "text/print.h"

static RegClass scalar_class_for(const Fixer *fixer, const Instr *mi, int index)
{
    unsigned bits = MAX(fixer_bits(fixer, &mi->operands[index]), 32);
    RegClass rc = class_for(fixer->gpu, BANK_SGPR, bits);
    RegClass narrow = class_narrow(rc, 0, opcode_operand_class(mi->opcode, index, fixer->gpu));
    return class_is_allocatable(narrow) ? narrow : NO_CLASS;
}

bool stay_on_first_lane(Fixer *fixer, Instr *mi, const char *obstacle)
{
    EmitSite site = emit_before(fixer, mi);
    Draft draft;
    draft_copy(&draft, fixer->fn, mi);
    int last = -1;
    for (int index = 0; index < mi->count; index++) {
        RegClass rc =
            bridge_of(fixer, &mi->operands[index]) && !(mi->operands[index].flags & REG_IMPLICIT)
                ? scalar_class_for(fixer, mi, index)
                : NO_CLASS;
        if (!rc)
            continue;
        Operand *op = &draft.operands[last = index];
        op->reg = emit_first_lane(&site, rc, bridge_bypass(fixer, *op)).reg;
        op->subreg = 0;
    }
    if (last < 0 || emit_objects(&site))
        return pass_refuse(fixer->run, "it goes on reading a copy in SGPRs: %s", obstacle);
    Operand vector = bridge_bypass(fixer, mi->operands[last]);
    edit_replace(fixer->fn, mi, &draft);
    return pass_rewrote(
        fixer->run, mi,
        label_printf("first lane -> %s", legal_operand_label(mi->opcode, last).text),
        "%s %s needs %s in SGPRs: %s. So it reads the first active lane of %s.",
        bridge_cause(fixer).text, opcode_name(mi->opcode),
        legal_operand_label(mi->opcode, last).text, obstacle,
        operand_label(fixer->fn, &vector).text);
}

static bool takes_bus(const Fixer *fixer, const Operand *op)
{
    return fixer_is_scalar(fixer, op) && op->reg != REG_M0;
}

bool stay_within_bus(Fixer *fixer, Instr *mi)
{
    if (mi->opcode != OP_V_WRITELANE_B32 || !fixer_may_edit(mi) ||
        legal_bus_limit(fixer->gpu, mi->opcode) > 1)
        return false;
    int value = opcode_operand_index(mi->opcode, OPND_SRC0), lane = value + 1;
    if (!takes_bus(fixer, &mi->operands[value]) || !takes_bus(fixer, &mi->operands[lane]))
        return false;
    for (int index = value; index <= lane; index++) {
        const Operand *constant = fixer_constant(fixer, &mi->operands[index]);
        if (!constant || !operand_is_imm(constant) || mi->operands[index].subreg ||
            !legal_inline_constant(fixer->gpu, TYPE_I32, constant->imm))
            continue;
        edit_set_operand(fixer->fn, mi, index, *constant);
        return pass_rewrote(fixer->run, mi, label_printf("inline for V_WRITELANE_B32"),
                            "V_WRITELANE_B32 may read one SGPR on %s, so %s becomes the inline "
                            "constant that it holds.",
                            fixer->gpu->name, legal_operand_label(mi->opcode, index).text);
    }
    if (spare_is_occupied(fixer->fn, REG_M0, mi))
        return pass_warn(fixer->run, mi,
                         "V_WRITELANE_B32 keeps two SGPRs, as $m0 is in use and cannot take one");
    EmitSite site = emit_before(fixer, mi);
    EMIT_INSTR(&site, OP_COPY, operand_def(REG_M0), emit_part(mi->operands[lane], 0));
    edit_set_operand(fixer->fn, mi, lane, operand_use(REG_M0));
    return pass_rewrote(fixer->run, mi, label_printf("lane -> $m0"),
                        "V_WRITELANE_B32 may read one SGPR on %s, so the lane number goes through "
                        "$m0, which does not count.",
                        fixer->gpu->name);
}
