#include "script/rule/between.h"

#include "analysis/cfg/cfg.h"
#include "pass/edits.h"

enum { SEARCH_DISTANCE = 2000 };

static Instr *dominating_sole_def(Function *fn, Reg reg, const Instr *reader)
{
    Instr *def = reg_is_virtual(reg) ? vreg_sole_def(fn, reg) : NULL;
    if (!def || def == reader)
        return NULL;
    bool dominates = def->block == reader->block ? instr_precedes(def, reader)
                                                 : cfg_instr_dominates(fn, def, reader);
    return dominates ? def : NULL;
}

Instr *between_find_def(Function *fn, Reg reg, Instr *reader)
{
    if (reg_is_virtual(reg) && vreg_sole_def(fn, reg))
        return dominating_sole_def(fn, reg, reader);
    int distance = 0;
    for (Instr *mi = reader->prev; mi && distance++ < SEARCH_DISTANCE; mi = mi->prev) {
        if (instr_writes(mi, reg))
            return mi;
    }
    return NULL;
}

typedef struct PathSearch {
    Function *fn;
    Reg reg;
    const Instr *from;
    int distance;
    GPtrArray *blocks; /* those to search from their ends; it stays short */
    Label *why;
} PathSearch;

static bool may_write(const Instr *mi, Reg reg)
{
    if (!opcode_is_known(mi->opcode) && !reg_is_virtual(reg))
        return true;
    return reg ? instr_writes(mi, reg) : instr_is(mi, IS_STORES | IS_SIDE_EFFECTS | IS_CALL);
}

static bool go_further(PathSearch *search, int steps)
{
    search->distance += steps;
    if (search->distance > SEARCH_DISTANCE)
        *search->why = label_printf("may be written on the way, which is too long to search");
    return search->distance <= SEARCH_DISTANCE;
}

static bool search_back(PathSearch *search, const Block *block, const Instr *last)
{
    for (const Instr *mi = last; mi; mi = mi->prev) {
        if (mi == search->from)
            return true;
        if (may_write(mi, search->reg)) {
            *search->why = label_printf("is written at line %u", mi->line);
            return false;
        }
        if (!go_further(search, 1))
            return false;
    }
    BlockList predecessors = cfg_predecessors(search->fn, block);
    if (!go_further(search, predecessors.count))
        return false;
    for (unsigned i = 0; i < predecessors.count; i++) {
        if (!g_ptr_array_find(search->blocks, predecessors.blocks[i], NULL))
            g_ptr_array_add(search->blocks, predecessors.blocks[i]);
    }
    return true;
}

bool between_is_unwritten(Function *fn, Reg reg, const Instr *from, const Instr *to, Label *why)
{
    if (reg_is_virtual(reg) &&
        (vreg_sole_def(fn, reg) == from || dominating_sole_def(fn, reg, from)))
        return true;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    PathSearch search = {fn, reg, from, 0, blocks, why};
    bool unwritten = search_back(&search, to->block, to->prev);
    for (unsigned i = 0; unwritten && i < blocks->len; i++) {
        const Block *block = blocks->pdata[i];
        unwritten = search_back(&search, block, block->last);
    }
    return unwritten;
}

void between_clear_kills(Function *fn, Reg reg, Instr *to)
{
    if (reg_is_virtual(reg)) {
        edit_clear_kills(fn, reg);
        return;
    }
    int distance = 0;
    for (Instr *mi = to->prev; mi && distance++ <= SEARCH_DISTANCE; mi = mi->prev) {
        if (instr_writes(mi, reg))
            return;
        edits_drop_flags(fn, mi, reg, REG_KILLED);
    }
}
