/* Instructions as older LLVMs write them. */
#include "function/version.h"
#include "wave/compile/compile.h"

static bool has_half_register(const Function *fn, const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && op->reg && operand_width(fn, op) == 1 &&
            !(op->flags & REG_IMPLICIT))
            return true;
    return false;
}

/* Until LLVM 20, most opcodes called _t16 took whole registers, as those called _fake16 do now. And
 * until LLVM 18 only gfx11 had dual issue, so its opcodes did not name it. */
Opcode legacy_opcode(const Function *fn, const Instr *mi)
{
    if (version_of(fn) >= version_current())
        return mi->opcode;
    g_autoptr(GString) name = g_string_new(opcode_name(mi->opcode));
    if (!opcode_is_known(mi->opcode) && span_starts(span_of(name->str), "V_DUAL_"))
        g_string_append(name, "_gfx11");
    else if (!has_half_register(fn, mi))
        g_string_replace(name, "_t16", "_fake16", 1);
    Opcode found = opcode_find(span_of(name->str));
    return found ? found : mi->opcode;
}

/* Opcodes have gained and lost fields at their ends, such as a buffer access's tfe. */
bool legacy_operands_fit(const Function *fn, const Instr *mi)
{
    int given = instr_explicit_count(mi), wanted = opcode_operand_count(mi->opcode);
    for (int i = MIN(given, wanted); i < MAX(given, wanted); i++)
        if (i < given ? !operand_is_imm(&mi->operands[i])
                      : opcode_operand(mi->opcode, i)->takes != TAKES_IMMEDIATE)
            return false;
    return version_of(fn) < version_current();
}
