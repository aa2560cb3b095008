#include "ir/assembly.h"

static const struct {
    AssemblyFlag flag;
    const char *word;
} flags[] = {
    {ASSEMBLY_SIDE_EFFECTS, "[sideeffect]"},
    {ASSEMBLY_LOADS, "[mayload]"},
    {ASSEMBLY_STORES, "[maystore]"},
    {ASSEMBLY_CONVERGENT, "[isconvergent]"},
};

bool assembly_is_numbered(const Instr *mi)
{
    return mi->count > 1 && g_ascii_isdigit(*assembly_text(&mi->operands[1]));
}

unsigned assembly_flags(const Instr *mi)
{
    if (!mi->count || mi->operands[0].kind != OPERAND_SYMBOL)
        return ASSEMBLY_SIDE_EFFECTS;
    const char *source = mi->operands[0].symbol->text, *words = strrchr(source, '"') ?: source;
    uint64_t number =
        assembly_is_numbered(mi) ? g_ascii_strtoull(assembly_text(&mi->operands[1]), NULL, 10) : 0;
    unsigned found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (number & flags[i].flag || strstr(words, flags[i].word))
            found |= flags[i].flag;
    return found;
}
