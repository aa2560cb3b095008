#include "pass/pass.h"

bool pass_word_step(PassRun *run, Label summary, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    run->summary = summary;
    g_string_vprintf(run->reason, format, arguments);
    va_end(arguments);
    return true;
}

bool pass_word_refusal(PassRun *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(run->refusals, refusal, g_str_equal, NULL))
        g_ptr_array_add(run->refusals, g_steal_pointer(&refusal));
    return false;
}

bool pass_warn(PassRun *run, const Instr *mi, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (run->refusals)
        return pass_word_refusal(run, "%s", refusal);
    g_ptr_array_add(run->warnings, mi ? g_strdup_printf("line %u: %s", mi->line, refusal)
                                      : g_steal_pointer(&refusal));
    return false;
}

bool pass_understands(PassRun *run, const Instr *mi)
{
    if (instr_is_understood(mi))
        return true;
    if (!opcode_is_known(mi->opcode))
        return pass_refuse(run, "LLVM %s has no opcode %s, so it is left alone", FACTS_LLVM_VERSION,
                           opcode_name(mi->opcode));
    return pass_refuse(run, "%s has other operands in LLVM %s, so it is left alone",
                       opcode_name(mi->opcode), FACTS_LLVM_VERSION);
}
