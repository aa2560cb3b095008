/* How steps and refusals name what they are about. */
#include "pass/fold/fold.h"

Label fold_label(const Fold *fold, const Operand *op)
{
    return operand_label(fold->fn, op);
}

Label fold_name(const Fold *fold, const Instr *mi)
{
    if (mi->count && operand_is_def(mi->operands) && !(mi->operands->flags & REG_IMPLICIT))
        return fold_label(fold, mi->operands);
    return label_printf("%s", opcode_name(mi->opcode));
}

Label site_label(const FoldSite *site)
{
    const char *name = operand_name_text(opcode_operand(site->user->opcode, site->index)->name);
    Label user = fold_name(site->fold, site->user);
    if (name)
        return label_printf("%s of %s", name, user.text);
    if (site->user->opcode == OP_COPY)
        return label_printf("the copy to %s", user.text);
    return user;
}

Label site_summary(const FoldSite *site)
{
    return label_printf("%s -> %s", fold_label(site->fold, &site->value).text,
                        fold_name(site->fold, site->user).text);
}

bool site_word_refusal(const FoldSite *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pass_word_refusal(site->fold->run, "%s stays in %s (line %u): %s",
                             fold_label(site->fold, &site->user->operands[site->index]).text,
                             site_label(site).text, site->user->line, cause);
}
