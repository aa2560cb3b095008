#include "ir/cache.h"
#include "ir/change.h"

Function *function_new(Span name)
{
    static const Header no_header;
    Function *fn = g_new0(Function, 1);
    fn->name = arena_string(&fn->arena, name);
    gpu_init(&fn->gpu, NULL);
    fn->gpu_origin = "default";
    fn->header = &no_header;
    fn->next_line = 1;
    fn->instrs = g_ptr_array_new();
    fn->blocks = g_ptr_array_new();
    fn->vregs = g_ptr_array_new();
    fn->vregs_by_number = g_hash_table_new(NULL, NULL);
    fn->vregs_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    fn->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_unref);
    fn->pieces = g_array_new(false, false, sizeof(Span));
    return fn;
}

void function_free(Function *fn)
{
    if (!fn)
        return;
    cache_free_all(fn);
    history_free(fn->history);
    g_ptr_array_unref(fn->instrs);
    g_ptr_array_unref(fn->blocks);
    g_ptr_array_unref(fn->vregs);
    g_hash_table_unref(fn->vregs_by_number);
    g_hash_table_unref(fn->vregs_by_name);
    g_ptr_array_unref(fn->sources);
    g_array_unref(fn->pieces);
    arena_free(&fn->arena);
    g_free(fn);
}

void function_keep_source(Function *fn, Source *source)
{
    if (!fn->sources->len || fn->sources->pdata[fn->sources->len - 1] != source)
        g_ptr_array_add(fn->sources, source_ref(source));
}

static Instr *first_from(const Block *block)
{
    while (block && !block->first)
        block = block->next;
    return block ? block->first : NULL;
}

Instr *function_first_instr(const Function *fn)
{
    return first_from(fn->first);
}

Instr *instr_after(const Instr *mi)
{
    return mi->next || !mi->block ? mi->next : first_from(mi->block->next);
}

Instr *instr_before(const Instr *mi)
{
    if (mi->prev || !mi->block)
        return mi->prev;
    const Block *block = mi->block->prev;
    while (block && !block->last)
        block = block->prev;
    return block ? block->last : NULL;
}

Block *function_find_block(const Function *fn, uint32_t number)
{
    FOR_BLOCKS (block, fn)
        if (block->head->number == number)
            return block;
    return NULL;
}

Instr *function_find_line(const Function *fn, uint32_t line)
{
    FOR_ALL_INSTRS (mi, fn)
        if (mi->line == line)
            return mi;
    return NULL;
}

Instr *block_first_terminator(const Block *block)
{
    Instr *first = NULL;
    for (Instr *mi = block->last; mi; mi = mi->prev) {
        if (instr_is(mi, IS_TERMINATOR))
            first = mi;
        else if (!instr_is_debug(mi))
            break;
    }
    while (first && first->prev && first->flags & INSTR_BUNDLED)
        first = first->prev;
    return first;
}

Instr *block_first_after_phis(const Block *block)
{
    Instr *mi = block->first;
    while (mi && instr_is_phi(mi))
        mi = mi->next;
    return mi;
}
