#include "ir/module.h"

#include <stdio.h>

void target_flags_clear(TargetFlags *flags)
{
    g_free(flags->cpu);
    g_free(flags->attributes);
    g_free(flags->triple);
    g_free(flags->arch);
    *flags = (TargetFlags){0};
}

Module *module_new(Source *source)
{
    Module *module = g_new0(Module, 1);
    module->source = source_ref(source);
    module->functions = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    module->errors = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
    module->warnings = g_ptr_array_new_with_free_func(g_free);
    module->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    module->pass_names = g_string_chunk_new(BUFSIZ);
    module->gpu_choices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return module;
}

void module_free(Module *module)
{
    if (!module)
        return;
    g_hash_table_unref(module->by_name);
    g_hash_table_unref(module->gpu_choices);
    g_string_chunk_free(module->pass_names);
    g_ptr_array_unref(module->functions);
    g_datalist_clear(&module->attachments);
    g_ptr_array_unref(module->errors);
    g_ptr_array_unref(module->warnings);
    if (module->journal)
        journal_forget(module->journal);
    target_flags_clear(&module->flags);
    source_unref(module->source);
    g_free(module);
}

void module_add(Module *module, Function *fn)
{
    fn->module = module;
    g_ptr_array_add(module->functions, fn);
    if (!module_find(module, fn->name))
        g_hash_table_insert(module->by_name, (char *)fn->name, fn);
}

Function *module_find(const Module *module, const char *name)
{
    return g_hash_table_lookup(module->by_name, name);
}

GPtrArray *module_reached_from(const Function *start)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *reached = g_ptr_array_new();
    g_hash_table_add(seen, (Function *)start);
    g_ptr_array_add(reached, (Function *)start);
    for (unsigned i = 0; i < reached->len; i++) {
        const Function *fn = reached->pdata[i];
        FOR_ALL_INSTRS (mi, fn)
            FOR_OPERANDS (op, mi) {
                Function *callee = op->kind == OPERAND_SYMBOL && op->symbol->name
                                       ? module_find(start->module, op->symbol->name)
                                       : NULL;
                if (callee && g_hash_table_add(seen, callee))
                    g_ptr_array_add(reached, callee);
            }
    }
    return reached;
}
