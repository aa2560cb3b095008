#include "script/build.h"

#include "text/read/read.h"

static void infer_class(Function *fn, const Instr *mi, int index)
{
    const Operand *op = &mi->operands[index];
    RegClass rc = opcode_operand_class(mi->opcode, index, &fn->gpu);
    if (instr_is_copy(mi) && mi->count > 1 && operand_is_virtual(&op[1]) && !op[1].subreg)
        rc = reg_class(fn, op[1].reg);
    if (rc && !op->subreg && class_is_allocatable(rc))
        edit_set_class(fn, op->reg, rc);
}

bool build_complete(Draft *draft, GError **error)
{
    Function *fn = draft->fn;
    const Instr *mi = &draft->instr;
    for (int i = 0; i < mi->count; i++) {
        Operand *op = &draft->operands[i];
        if (operand_is_def(op) && opcode_operand(mi->opcode, i)->early_clobber)
            op->flags |= REG_EARLY_CLOBBER;
        if (!operand_is_virtual(op) || reg_class(fn, op->reg))
            continue;
        if (!operand_is_def(op))
            return diag_fail(error, "there is no register %s", reg_label(fn, op->reg).text);
        infer_class(fn, mi, i);
        if (!reg_class(fn, op->reg))
            return diag_fail(error, "the new register needs a class, as in %s:vgpr_32",
                             reg_label(fn, op->reg).text);
    }
    draft_add_implicits(draft);
    return true;
}

bool build_from_text(Draft *draft, Function *fn, const char *origin, Span line, GError **error)
{
    size_t length = span_length(line);
    g_autoptr(Source) source = source_take(origin, g_strndup(line.start, length), length);
    return parse_instr(fn, source, source->text, draft, error) && build_complete(draft, error);
}

bool build_next_line(Span *rest, Span *line)
{
    while (span_length(*rest)) {
        *line = span_trim(span_take_line(rest));
        if (span_length(*line))
            return true;
    }
    return false;
}
