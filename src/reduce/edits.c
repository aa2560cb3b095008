#include "reduce/edits.h"

#include "analysis/cfg/cfg.h"
#include "reduce/mend.h"
#include "text/header.h"

static void collect_instrs(Function *fn, GPtrArray *places)
{
    for (const Block *block = fn->last; block; block = block->prev)
        for (Instr *mi = block->last; mi; mi = mi->prev)
            g_ptr_array_add(places, mi);
}

static void collect_blocks(Function *fn, GPtrArray *places)
{
    FOR_BLOCKS (block, fn)
        g_ptr_array_add(places, block);
}

/* Instructions. */

static Reg virtual_result(const Instr *mi)
{
    bool has_one =
        mi->block && mi->count && operand_is_virtual(mi->operands) && operand_is_def(mi->operands);
    return has_one ? mi->operands->reg : NO_REG;
}

/* What reduce_mend would only put back. */
static bool is_input(const Function *fn, const Instr *mi)
{
    Reg result = virtual_result(mi);
    bool is_source = mi->opcode == OP_IMPLICIT_DEF || (mi->opcode == OP_COPY && mi->count > 1 &&
                                                       operand_is_physical(&mi->operands[1]));
    return result && is_source && vreg_sole_def(fn, result) && vreg_is_used(fn, result);
}

static bool erase_instr(Function *fn, void *place, int variant G_GNUC_UNUSED)
{
    Instr *mi = place;
    if (!mi->block || is_input(fn, mi) || (instr_is(mi, IS_TERMINATOR) && !mi->next))
        return false;
    edit_erase(fn, mi);
    return true;
}

/* The n-th source that could stand in for its result. */
static const Operand *find_stand_in(const Function *fn, const Instr *mi, int n)
{
    Reg result = virtual_result(mi);
    FOR_OPERANDS (op, mi)
        if (operand_is_virtual(op) && operand_reads(op) && op->reg != result &&
            reg_banks(fn, op->reg) & reg_banks(fn, result) &&
            operand_width(fn, op) == reg_parts(fn, result) && n-- == 0)
            return op;
    return NULL;
}

static bool bypass_instr(Function *fn, void *place, int variant)
{
    Instr *mi = place;
    Reg result = virtual_result(mi);
    const Operand *source =
        result && vreg_sole_def(fn, result) ? find_stand_in(fn, mi, variant) : NULL;
    if (!source)
        return false;
    edit_erase(fn, mi);
    edit_replace_uses(fn, result, source->reg, source->subreg);
    edit_clear_kills(fn, source->reg);
    return true;
}

typedef enum Trimming { TRIM_MEMORY, TRIM_FLAGS, TRIM_LAST_OPERAND } Trimming;

static bool trim_instr(Function *fn, void *place, int variant)
{
    Instr *mi = place;
    Draft draft;
    draft_copy(&draft, fn, mi);
    if (variant == TRIM_MEMORY) {
        draft.instr.memory = NULL;
    } else if (variant == TRIM_FLAGS) {
        draft.instr.flags &= INSTR_BUNDLED;
        for (int i = 0; i < mi->count; i++)
            draft.operands[i].flags &= ~REG_KILLED;
    } else if (mi->count && mi->operands[mi->count - 1].flags & REG_IMPLICIT) {
        draft_remove(&draft, mi->count - 1);
        draft_add_implicits(&draft);
    }
    bool changed = draft.instr.memory != mi->memory || draft.instr.flags != mi->flags ||
                   draft.instr.count < mi->count;
    for (int i = 0; variant == TRIM_FLAGS && i < mi->count; i++)
        changed |= mi->operands[i].flags & REG_KILLED;
    if (changed && mi->block)
        edit_replace(fn, mi, &draft);
    return changed && mi->block;
}

/* Blocks. */

static void set_successors(Function *fn, Block *block, Block *const *successors, unsigned count)
{
    g_autofree Edge *edges = g_new(Edge, count);
    for (unsigned i = 0; i < count; i++)
        edges[i] = (Edge){successors[i], EDGE_UNWEIGHTED};
    BlockHead head = *block->head;
    head.lists_successors = count || !block->last || !instr_is(block->last, IS_BARRIER);
    head.successors = edges;
    head.successor_count = count;
    edit_set_head(fn, block, &head);
}

static void erase_terminators(Function *fn, Block *block)
{
    while (block->last && instr_is(block->last, IS_TERMINATOR))
        edit_erase(fn, block->last);
}

enum { KEEP_NO_SUCCESSOR = -1 };

static bool cut_branches(Function *fn, void *place, int kept)
{
    Block *block = place;
    BlockList successors = block->placed ? cfg_successors(fn, block) : (BlockList){0};
    if (successors.count < (kept == KEEP_NO_SUCCESSOR ? 1U : 2U))
        return false;
    Block *target = kept == KEEP_NO_SUCCESSOR ? NULL : successors.blocks[kept];
    erase_terminators(fn, block);
    Draft jump;
    if (target)
        DRAFT_BUILD(&jump, fn, OP_S_BRANCH, operand_block(target));
    else
        DRAFT_BUILD(&jump, fn, OP_S_ENDPGM, operand_imm(0));
    edit_insert(fn, (Point){block, NULL}, &jump);
    set_successors(fn, block, &target, target != NULL);
    return true;
}

static void retarget_phis(Function *fn, const Block *block, const Block *from, Block *to)
{
    for (Instr *mi = block->first; mi && instr_is_phi(mi); mi = mi->next)
        for (int i = 0; i < mi->count; i++)
            if (mi->operands[i].kind == OPERAND_BLOCK && mi->operands[i].block == from)
                edit_set_operand(fn, mi, i, operand_block(to));
}

/* So that it can move: where it ran on into the next block, it now jumps there. */
static void make_fall_through_explicit(Function *fn, Block *block, BlockList successors)
{
    for (unsigned i = 0; i < successors.count; i++)
        if (successors.blocks[i] == block->next &&
            !(block->last && instr_is(block->last, IS_BARRIER))) {
            Draft jump;
            DRAFT_BUILD(&jump, fn, OP_S_BRANCH, operand_block(block->next));
            edit_insert(fn, (Point){block, NULL}, &jump);
        }
}

static bool merge_successor(Function *fn, void *place, int variant G_GNUC_UNUSED)
{
    Block *block = place;
    BlockList successors = block->placed ? cfg_successors(fn, block) : (BlockList){0};
    Block *next = successors.count == 1 ? successors.blocks[0] : NULL;
    if (!next || next == block || next == fn->first || cfg_predecessors(fn, next).count != 1 ||
        (next->first && instr_is_phi(next->first)))
        return false;
    BlockList lent = cfg_successors(fn, next);
    g_autofree Block **onward = g_memdup2(lent.blocks, lent.count * sizeof(Block *));
    make_fall_through_explicit(fn, next, (BlockList){lent.count, onward});
    erase_terminators(fn, block);
    while (next->first)
        edit_move(fn, next->first, (Point){block, NULL});
    set_successors(fn, block, onward, lent.count);
    for (unsigned i = 0; i < lent.count; i++)
        retarget_phis(fn, onward[i], next, block);
    edit_erase_block(fn, next);
    return true;
}

static bool drop_jump_to_next(Function *fn, void *place, int variant G_GNUC_UNUSED)
{
    Block *block = place;
    Instr *jump = block->placed ? block->last : NULL;
    if (!jump || jump->opcode != OP_S_BRANCH || !jump->count ||
        jump->operands->kind != OPERAND_BLOCK || jump->operands->block != block->next)
        return false;
    edit_erase(fn, jump);
    return true;
}

static bool drop_weights(Function *fn, void *place, int variant G_GNUC_UNUSED)
{
    Block *block = place;
    if (!block->placed || !block->head->successor_count ||
        block->head->successors->weight == EDGE_UNWEIGHTED)
        return false;
    BlockList successors = cfg_successors(fn, block);
    set_successors(fn, block, successors.blocks, successors.count);
    return true;
}

/* Live-ins, for which a place is a physical register. */

static void collect_live_ins(Function *fn, GPtrArray *places)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_BLOCKS (block, fn)
        for (unsigned i = 0; i < block->head->live_in_count; i++)
            if (g_hash_table_add(seen, GUINT_TO_POINTER(block->head->live_ins[i].reg)))
                g_ptr_array_add(places, GUINT_TO_POINTER(block->head->live_ins[i].reg));
}

static bool is_read(const Function *fn, Reg reg)
{
    FOR_ALL_INSTRS (mi, fn)
        if (instr_reads(mi, reg))
            return true;
    return false;
}

static bool drop_live_in(Function *fn, void *place, int variant G_GNUC_UNUSED)
{
    bool dropped = false;
    if (!is_read(fn, GPOINTER_TO_UINT(place)))
        FOR_BLOCKS (block, fn)
            dropped |= reduce_set_live_in(fn, block, GPOINTER_TO_UINT(place), false);
    return dropped;
}

/* The header, for which a place is the text of a key, of an entry under it, or of an argument. */

static void collect_sections(Function *fn, GPtrArray *places)
{
    for (unsigned i = 0; i < fn->header->count; i++) {
        Span key = fn->header->sections[i].key;
        if (!span_is(key, "name") && !span_is(key, "body") && !span_is(key, "tracksRegLiveness"))
            g_ptr_array_add(places, arena_string(&fn->arena, key));
    }
}

static bool drop_section(Function *fn, void *key, int variant G_GNUC_UNUSED)
{
    bool exists = header_section(fn, key);
    header_set(fn, key, NULL);
    return exists;
}

static void collect_entries(Function *fn, GPtrArray *places)
{
    for (unsigned i = 0; i < fn->header->count; i++) {
        Span rest = fn->header->sections[i].text;
        if (span_is(fn->header->sections[i].key, "body"))
            continue;
        for (span_take_line(&rest); span_length(rest);) {
            Span entry = span_take_line(&rest);
            while (span_starts(rest, "   "))
                entry.end = span_take_line(&rest).end;
            g_ptr_array_add(places, arena_string(&fn->arena, entry));
            for (span_take_line(&entry); span_length(entry);) {
                Span member = span_take_line(&entry);
                if (span_ends(span_trim(member), "}") && span_find(member, "{"))
                    g_ptr_array_add(places, arena_string(&fn->arena, member));
            }
        }
    }
}

static bool drop_entry(Function *fn, void *entry, int variant G_GNUC_UNUSED)
{
    for (unsigned i = 0; i < fn->header->count; i++) {
        const Section *section = &fn->header->sections[i];
        const char *found = span_is(section->key, "body") ? NULL : span_find(section->text, entry);
        if (!found || found == section->text.start || found[-1] != '\n')
            continue;
        Span before = {section->text.start, found},
             after = {found + strlen(entry), section->text.end};
        g_autofree char *text = g_strdup_printf("%.*s%.*s", SPAN_ARGS(before), SPAN_ARGS(after));
        header_set(fn, label_printf("%.*s", SPAN_ARGS(section->key)).text, text);
        return true;
    }
    return false;
}

const Simplification reduce_simplifications[] = {
    {collect_sections, drop_section, 0, true},
    {collect_blocks, cut_branches, KEEP_NO_SUCCESSOR, false},
    {collect_instrs, erase_instr, 0, false},
    {collect_blocks, cut_branches, 0, false},
    {collect_blocks, cut_branches, 1, false},
    {collect_instrs, bypass_instr, 0, false},
    {collect_instrs, bypass_instr, 1, false},
    {collect_instrs, bypass_instr, 2, false},
    {collect_blocks, merge_successor, 0, false},
    {collect_blocks, drop_jump_to_next, 0, false},
    {collect_blocks, drop_weights, 0, false},
    {collect_instrs, trim_instr, TRIM_MEMORY, false},
    {collect_instrs, trim_instr, TRIM_FLAGS, false},
    {collect_instrs, trim_instr, TRIM_LAST_OPERAND, false},
    {collect_live_ins, drop_live_in, 0, false},
    {collect_entries, drop_entry, 0, true},
    {0},
};
