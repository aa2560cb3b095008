/* A change holds whichever of the old and the new value is not in the function, and toggling it
 * swaps the two. So the same code makes an edit, undoes it and redoes it. */
#include "ir/change.h"

#include "ir/cache.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) former = (a);                                                                \
        (a) = (b);                                                                                 \
        (b) = former;                                                                              \
    } while (0)

static bool is_kill(const Operand *op)
{
    return (op->flags & (REG_KILLED | REG_DEF)) == REG_KILLED;
}

/* A RegOperand keeps its links when it leaves its ring. Changes are undone in reverse, so those
 * links put it back exactly where it was. */
static void link_reg_operands(Function *fn, Instr *mi)
{
    RegOperand *link = mi->reg_operands;
    FOR_OPERANDS (op, mi) {
        if (!operand_is_virtual(op))
            continue;
        VReg *vreg = vreg_of(fn, op->reg);
        vreg->kills += is_kill(op);
        if (!link->instr) {
            RegOperand *ring = operand_is_def(op) ? &vreg->defs : &vreg->uses;
            *link = (RegOperand){ring->prev, ring, mi, op - mi->operands};
        }
        link->prev->next = link->next->prev = link;
        link++;
    }
}

static void unlink_reg_operands(Function *fn, Instr *mi)
{
    int count = 0;
    FOR_OPERANDS (op, mi)
        count += operand_is_virtual(op);
    while (count--) {
        RegOperand *link = &mi->reg_operands[count];
        const Operand *op = reg_operand_of(link);
        vreg_of(fn, op->reg)->kills -= is_kill(op);
        link->prev->next = link->next;
        link->next->prev = link->prev;
    }
}

/* Instructions start far apart. When insertions use up a gap, the shortest run after it that is
 * sparse enough is spread out evenly, which on average costs a logarithm of the block's length. */
static void number_instr(Instr *mi)
{
    const uint64_t appended_gap = UINT64_C(1) << 36, inserted_gap = 1 << 18;
    uint64_t floor = mi->prev ? mi->prev->order : 0, count = 1;
    const Instr *end = mi->next;
    for (; end && end->order - floor <= count * count; end = end->next)
        count++;
    uint64_t step = end ? (end->order - floor) / (count + 1) : appended_gap;
    if (end && count == 1)
        step = MIN(step, inserted_gap); /* the next insertion is most often right after this one */
    for (; mi != end; mi = mi->next)
        mi->order = floor += step;
}

static void notify_instr(Function *fn, EventKind kind, Instr *mi)
{
    if (fn->caches)
        cache_notify(fn, &(Event){.kind = kind, .instr = mi});
}

/* An instruction that leaves keeps `prev` and `next`, which tell where it stood. */
static void toggle_place(Function *fn, Change *change)
{
    Instr *mi = change->instr, *after = change->place.after;
    Block *from = mi->block, *to = change->place.block;
    change->place.block = from;
    change->place.after = mi->prev;
    if (from) {
        notify_instr(fn, EVENT_INSTR_LEAVES, mi);
        *(mi->prev ? &mi->prev->next : &from->first) = mi->next;
        *(mi->next ? &mi->next->prev : &from->last) = mi->prev;
    }
    if (!to)
        unlink_reg_operands(fn, mi);
    if (!from)
        link_reg_operands(fn, mi);
    fn->size += (to != NULL) - (from != NULL);
    mi->block = to;
    if (to) {
        mi->prev = after;
        mi->next = after ? after->next : to->first;
        *(mi->prev ? &mi->prev->next : &to->first) = mi;
        *(mi->next ? &mi->next->prev : &to->last) = mi;
        number_instr(mi);
        notify_instr(fn, EVENT_INSTR_ENTERS, mi);
    }
}

void content_store(Instr *mi, const InstrContent *content)
{
    mi->opcode = content->opcode;
    mi->count = content->count;
    mi->flags = content->flags;
    mi->operands = content->operands;
    mi->tail = content->tail;
    mi->memory = content->memory;
    mi->reg_operands = content->reg_operands;
}

static void toggle_content(Function *fn, Change *change)
{
    Instr *mi = change->instr;
    InstrContent former = {mi->opcode, mi->count,  mi->flags,       mi->operands,
                           mi->tail,   mi->memory, mi->reg_operands};
    notify_instr(fn, EVENT_INSTR_LEAVES, mi);
    unlink_reg_operands(fn, mi);
    content_store(mi, change->content);
    *change->content = former;
    link_reg_operands(fn, mi);
    notify_instr(fn, EVENT_INSTR_ENTERS, mi);
}

static void toggle_block_place(Function *fn, Change *change)
{
    Block *block = change->block, *after = change->after_block;
    change->after_block = block->prev;
    if (block->placed) {
        *(block->prev ? &block->prev->next : &fn->first) = block->next;
        *(block->next ? &block->next->prev : &fn->last) = block->prev;
    }
    SWAP(block->placed, change->placed);
    if (block->placed) {
        block->prev = after;
        block->next = after ? after->next : fn->first;
        *(block->prev ? &block->prev->next : &fn->first) = block;
        *(block->next ? &block->next->prev : &fn->last) = block;
    }
}

/* A register whose number is its index, as nearly all are, is found without the tables. */
static void toggle_vreg(Function *fn, Reg reg)
{
    VReg *vreg = vreg_of(fn, reg);
    vreg->exists = !vreg->exists;
    if (!vreg->name && vreg->number == reg_index(reg))
        return;
    GHashTable *table = vreg->name ? fn->vregs_by_name : fn->vregs_by_number;
    void *key = vreg->name ? (void *)vreg->name : GUINT_TO_POINTER(vreg->number);
    if (vreg->exists)
        g_hash_table_insert(table, key, GUINT_TO_POINTER(reg));
    else
        g_hash_table_remove(table, key);
}

void change_toggle(Function *fn, Change *change)
{
    Event event = {.kind = EVENT_BLOCKS};
    fn->version++;
    switch (change->kind) {
    case CHANGE_CONTENT: toggle_content(fn, change); return;
    case CHANGE_PLACE: toggle_place(fn, change); return;
    case CHANGE_COUNTER: SWAP(*change->counter, change->number); return;
    case CHANGE_HEAD: SWAP(change->block->head, change->head); break;
    case CHANGE_BLOCK_PLACE: toggle_block_place(fn, change); break;
    case CHANGE_VREG_KIND:
        SWAP(vreg_of(fn, change->reg)->kind, change->vreg_kind);
        event = (Event){.kind = EVENT_VREG, .reg = change->reg};
        break;
    case CHANGE_VREG_EXISTS:
        toggle_vreg(fn, change->reg);
        event = (Event){.kind = EVENT_VREG, .reg = change->reg};
        break;
    case CHANGE_HEADER:
        SWAP(fn->header, change->header);
        event.kind = EVENT_HEADER;
        break;
    }
    cache_notify(fn, &event);
}
