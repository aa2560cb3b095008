#include "ir/change.h"

static void apply(Function *fn, Change *change)
{
    change_toggle(fn, change);
    if (fn->history) {
        journal_touch(fn);
        g_array_append_vals(fn->history->changes, change, 1);
    }
}

/* Counters are undone with the rest, so that a replayed script names the same things. */
static void raise_counter(Function *fn, uint32_t *counter, uint32_t past)
{
    if (*counter <= past && fn->history)
        apply(fn, &(Change){CHANGE_COUNTER, .counter = counter, .number = past + 1});
    else
        *counter = MAX(*counter, past + 1);
}

static uint32_t take_line(Function *fn)
{
    uint32_t line = fn->next_line;
    raise_counter(fn, &fn->next_line, line);
    return line;
}

static void make_content(Function *fn, const Instr *model, bool bundled, InstrContent *content)
{
    Operand *operands = arena_copy(&fn->arena, model->operands, model->count * sizeof *operands);
    bool is_debug = instr_is_debug(model);
    int reg_operands = 0;
    for (Operand *op = operands; op < operands + model->count; op++) {
        reg_operands += operand_is_virtual(op);
        if (is_debug && operand_is_use(op))
            op->flags |= REG_DEBUG;
    }
    *content = (InstrContent){
        .opcode = model->opcode,
        .count = model->count,
        .flags = (model->flags & ~INSTR_BUNDLED) | (bundled ? INSTR_BUNDLED : 0),
        .operands = operands,
        .tail = model->tail,
        .memory = model->memory,
        .reg_operands = reg_operands ? ARENA_NEW(&fn->arena, RegOperand, reg_operands) : NULL,
    };
}

static void set_content(Function *fn, Instr *mi, const Instr *model, bool bundled)
{
    g_assert(mi->block);
    InstrContent *content = ARENA_NEW(&fn->arena, InstrContent, 1);
    make_content(fn, model, bundled, content);
    apply(fn, &(Change){CHANGE_CONTENT, .instr = mi, .content = content});
}

static bool is_bundled(const Instr *mi)
{
    return mi && mi->flags & INSTR_BUNDLED;
}

static void place(Function *fn, Instr *mi, Point point)
{
    Instr *after = point.before ? point.before->prev : point.block->last;
    apply(fn, &(Change){CHANGE_PLACE, .instr = mi, .place = {point.block, after}});
}

Instr *edit_insert(Function *fn, Point point, const Draft *draft)
{
    Instr *mi = ARENA_NEW(&fn->arena, Instr, 1);
    InstrContent content;
    make_content(fn, &draft->instr, is_bundled(point.before), &content);
    content_store(mi, &content);
    mi->id = instr_count(fn);
    mi->line = take_line(fn);
    g_ptr_array_add(fn->instrs, mi);
    if (!fn->history)
        mi->operands_as_read = mi->operands;
    place(fn, mi, point);
    return mi;
}

void edit_replace(Function *fn, Instr *mi, const Draft *draft)
{
    set_content(fn, mi, &draft->instr, is_bundled(mi));
}

void edit_set_operand(Function *fn, Instr *mi, int index, Operand operand)
{
    Draft draft;
    draft_copy(&draft, fn, mi);
    draft.operands[index] = operand;
    edit_replace(fn, mi, &draft);
}

void edit_set_bundled(Function *fn, Instr *mi, bool with_previous)
{
    if (is_bundled(mi) != with_previous)
        set_content(fn, mi, mi, with_previous);
}

static void leave_bundle(Function *fn, Instr *mi)
{
    if (!is_bundled(mi) && is_bundled(mi->next))
        edit_set_bundled(fn, mi->next, false);
}

void edit_move(Function *fn, Instr *mi, Point point)
{
    if (point.block == mi->block && (point.before == mi || point.before == mi->next))
        return;
    leave_bundle(fn, mi);
    place(fn, mi, point);
    edit_set_bundled(fn, mi, is_bundled(point.before));
}

void edit_erase(Function *fn, Instr *mi)
{
    g_assert(mi->block);
    leave_bundle(fn, mi);
    apply(fn, &(Change){CHANGE_PLACE, .instr = mi});
}

Reg edit_declare_vreg(Function *fn, Span name, uint32_t number)
{
    Reg reg = reg_of_index(vreg_count(fn));
    VReg *vreg = ARENA_NEW(&fn->arena, VReg, 1);
    vreg->defs.prev = vreg->defs.next = &vreg->defs;
    vreg->uses.prev = vreg->uses.next = &vreg->uses;
    g_ptr_array_add(fn->vregs, vreg);
    if (span_length(name)) {
        vreg->name = arena_string(&fn->arena, name);
    } else {
        vreg->number = number;
        raise_counter(fn, &fn->next_vreg_number, number);
    }
    apply(fn, &(Change){CHANGE_VREG_EXISTS, .reg = reg});
    return reg;
}

Reg edit_new_vreg(Function *fn, RegClass rc)
{
    Reg reg = edit_declare_vreg(fn, (Span){0}, fn->next_vreg_number);
    vreg_of(fn, reg)->kind.rc = rc;
    return reg;
}

void edit_set_vreg(Function *fn, Reg reg, VRegKind kind)
{
    if (!vreg_kind_same(&vreg_of(fn, reg)->kind, &kind))
        apply(fn, &(Change){CHANGE_VREG_KIND, .reg = reg, .vreg_kind = kind});
}

void edit_set_class(Function *fn, Reg reg, RegClass rc)
{
    VRegKind kind = vreg_of(fn, reg)->kind;
    kind.rc = rc;
    edit_set_vreg(fn, reg, kind);
}

void edit_clear_kills(Function *fn, Reg reg)
{
    const VReg *vreg = vreg_of(fn, reg);
    if (!vreg->kills)
        return;
    g_autoptr(GPtrArray) killers = g_ptr_array_new();
    for (RegOperand *use = vreg->uses.prev; killers->len < vreg->kills; use = use->prev)
        if (reg_operand_of(use)->flags & REG_KILLED)
            g_ptr_array_add(killers, use);
    for (unsigned i = killers->len; i-- > 0;) {
        const RegOperand *use = killers->pdata[i];
        Operand spared = *reg_operand_of(use);
        spared.flags &= ~REG_KILLED;
        edit_set_operand(fn, use->instr, use->index, spared);
    }
}

void edit_replace_uses(Function *fn, Reg former, Reg reg, SubReg subreg)
{
    if (reg == former)
        return;
    for (const RegOperand *uses = &vreg_of(fn, former)->uses; uses->next != uses;) {
        Operand use = *reg_operand_of(uses->next);
        use.reg = reg;
        use.subreg = subreg_compose(subreg, use.subreg);
        use.flags &= ~REG_KILLED;
        edit_set_operand(fn, uses->next->instr, uses->next->index, use);
    }
}

Block *edit_new_block(Function *fn, Block *after)
{
    Block *block = ARENA_NEW(&fn->arena, Block, 1);
    BlockHead head = {.number = fn->next_block_number, .label = "", .lists_successors = true};
    block->head = arena_copy(&fn->arena, &head, sizeof head);
    block->id = block_count(fn);
    block->line = take_line(fn);
    g_ptr_array_add(fn->blocks, block);
    raise_counter(fn, &fn->next_block_number, head.number);
    edit_move_block(fn, block, after);
    return block;
}

void edit_set_head(Function *fn, Block *block, const BlockHead *head)
{
    BlockHead *copy = arena_copy(&fn->arena, head, sizeof *head);
    copy->successors =
        arena_copy(&fn->arena, head->successors, head->successor_count * sizeof(Edge));
    copy->live_ins = arena_copy(&fn->arena, head->live_ins, head->live_in_count * sizeof(LiveIn));
    raise_counter(fn, &fn->next_block_number, head->number);
    apply(fn, &(Change){CHANGE_HEAD, .block = block, .head = copy});
}

void edit_move_block(Function *fn, Block *block, Block *after)
{
    if (after != block)
        apply(fn,
              &(Change){CHANGE_BLOCK_PLACE, .block = block, .placed = true, .after_block = after});
}

void edit_erase_block(Function *fn, Block *block)
{
    while (block->last)
        edit_erase(fn, block->last);
    apply(fn, &(Change){CHANGE_BLOCK_PLACE, .block = block, .placed = false});
}

void edit_set_header(Function *fn, const Header *header)
{
    apply(fn, &(Change){CHANGE_HEADER, .header = header});
}

EditMark edit_mark(const Function *fn)
{
    return fn->history->changes->len;
}

void edit_rollback(Function *fn, EditMark mark)
{
    GArray *changes = fn->history->changes;
    g_assert(mark >= fn->history->committed);
    if (changes->len <= mark)
        return;
    for (size_t i = changes->len; i-- > mark;)
        change_toggle(fn, &g_array_index(changes, Change, i));
    g_array_set_size(changes, mark);
}
