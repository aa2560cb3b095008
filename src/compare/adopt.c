/* A function adopts the code of another by editing itself until it says the same. A match tells
 * which of its instructions and blocks are which of the target's. Those with no partner are erased
 * or inserted, and the rest are changed or moved only if they differ. So a history of llc's passes
 * costs what the passes changed, and an instruction can be followed through it. */
#include "compare/adopt.h"

#include "function/version.h"
#include "ir/cache.h"
#include "text/header.h"
#include "text/producer.h"

/* An unsure pairing is noted under the address of the instruction's operands, since each edit gives
 * it new ones. */

static void *make_doubts(Function *fn G_GNUC_UNUSED)
{
    return g_hash_table_new(NULL, NULL);
}

static void free_doubts(void *doubts)
{
    g_hash_table_unref(doubts);
}

static const CacheKind doubts_kind = {make_doubts, free_doubts, cache_always_holds};

bool adopt_was_unsure(const Function *fn, const Instr *mi)
{
    GHashTable *doubts = cache_peek(fn, &doubts_kind);
    return doubts && g_hash_table_contains(doubts, mi->operands);
}

/* Comparing across functions, where things are the same if they are written the same. */

typedef struct Sides {
    const Function *base, *target;
    unsigned ignored_flags;
} Sides;

static bool same_name(const VReg *a, const VReg *b)
{
    return a->name || b->name ? g_strcmp0(a->name, b->name) == 0 : a->number == b->number;
}

static bool same_operand(const Sides *sides, const Operand *a, const Operand *b)
{
    if (a->kind != b->kind || (a->flags ^ b->flags) & ~sides->ignored_flags || a->tied != b->tied)
        return false;
    if (a->kind == OPERAND_BLOCK)
        return a->block->head->number == b->block->head->number;
    if (!operand_is_reg(a))
        return match_same_constant(a, b);
    if (!reg_is_virtual(a->reg & b->reg))
        return a->reg == b->reg && a->subreg == b->subreg;
    return a->subreg == b->subreg &&
           same_name(vreg_of(sides->base, a->reg), vreg_of(sides->target, b->reg));
}

static bool same_instr(const Sides *sides, const Instr *a, const Instr *b)
{
    if (a->opcode != b->opcode || a->count != b->count || (a->flags ^ b->flags) & ~INSTR_BUNDLED)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!same_operand(sides, &a->operands[i], &b->operands[i]))
            return false;
    return g_strcmp0(a->tail, b->tail) == 0 && g_strcmp0(a->memory, b->memory) == 0;
}

static bool same_head(const BlockHead *a, const BlockHead *b)
{
    if (a->number != b->number || !g_str_equal(a->label, b->label) ||
        a->lists_successors != b->lists_successors || a->successor_count != b->successor_count ||
        a->live_in_count != b->live_in_count)
        return false;
    for (unsigned i = 0; i < a->successor_count; i++)
        if (a->successors[i].to->head->number != b->successors[i].to->head->number ||
            a->successors[i].weight != b->successors[i].weight)
            return false;
    for (unsigned i = 0; i < a->live_in_count; i++)
        if (a->live_ins[i].reg != b->live_ins[i].reg ||
            a->live_ins[i].parts != b->live_ins[i].parts)
            return false;
    return true;
}

static bool keeps_kind(const Sides *sides, Reg reg)
{
    Reg namesake = match_namesake(sides->target, reg, sides->base);
    return namesake && vreg_kind_same(&vreg_of(sides->base, namesake)->kind,
                                      &vreg_of(sides->target, reg)->kind);
}

static bool same_block(const Sides *sides, const Block *a, const Block *b)
{
    const Instr *theirs = b->first;
    FOR_INSTRS (mi, a) {
        if (!theirs || mi->flags != theirs->flags || !same_instr(sides, mi, theirs))
            return false;
        theirs = theirs->next;
    }
    return !theirs && same_head(a->head, b->head);
}

bool adopt_is_cosmetic(const Function *fn, const Function *target)
{
    Sides sides = {fn, target, REG_KILLED | REG_DEAD | REG_RENAMABLE};
    const Block *ours = fn->first, *theirs = target->first;
    if (fn->size != target->size)
        return false;
    for (; ours && theirs; ours = ours->next, theirs = theirs->next)
        if (!same_block(&sides, ours, theirs))
            return false;
    for (unsigned i = 0; i < vreg_count(target); i++)
        if (vreg_has_operands(target, reg_of_index(i)) && !keeps_kind(&sides, reg_of_index(i)))
            return false;
    return !ours && !theirs;
}

bool adopt_is_parallel(const Function *fn, const Function *base)
{
    const Block *ours = fn->first, *theirs = base->first;
    for (; ours && theirs; ours = ours->next, theirs = theirs->next) {
        const Instr *a = ours->first, *b = theirs->first;
        while (a && b)
            a = a->next, b = b->next;
        if (a || b)
            return false;
    }
    return !ours && !theirs;
}

/* The edits are planned before the first is made, since the base may be the function itself. */

typedef struct Plan {
    Instr *ours;       /* NULL for a new instruction */
    const Instr *base; /* NULL too if it is `ours` */
    bool changes;
} Plan;

typedef struct Adopter {
    Function *fn;
    Sides sides;
    const Match *match;
    Plan *plans;    /* by the id of the target's instruction */
    Block **blocks; /* ours, by the id of the target's */
    bool *head_changes;
    Reg *regs; /* ours, by the index of the target's */
    GPtrArray *doomed_instrs, *doomed_blocks;
    EditCounts counts;
} Adopter;

static bool keeps_block(const Adopter *adopter, const Block *base, const Block *target)
{
    return adopter->match->later_blocks[base->id] == target;
}

/* A branch can read the same and yet lead elsewhere, once blocks have been renumbered. */
static bool keeps_destinations(const Adopter *adopter, const Instr *base, const Instr *target)
{
    for (int i = 0; i < base->count; i++)
        if (base->operands[i].kind == OPERAND_BLOCK &&
            !keeps_block(adopter, base->operands[i].block, target->operands[i].block))
            return false;
    return true;
}

static bool keeps_head(const Adopter *adopter, const BlockHead *base, const BlockHead *target)
{
    if (!same_head(base, target))
        return false;
    for (unsigned i = 0; i < base->successor_count; i++)
        if (!keeps_block(adopter, base->successors[i].to, target->successors[i].to))
            return false;
    return true;
}

static void plan_instr(Adopter *adopter, Instr *ours, const Instr *base)
{
    const Instr *target = adopter->match->later[base->id];
    if (!target) {
        g_ptr_array_add(adopter->doomed_instrs, ours);
        return;
    }
    bool same =
        same_instr(&adopter->sides, base, target) && keeps_destinations(adopter, base, target);
    adopter->plans[target->id] = (Plan){ours, base, !same};
}

static void plan(Adopter *adopter)
{
    Block *block = adopter->fn->first;
    FOR_BLOCKS (base, adopter->sides.base) {
        const Block *target = adopter->match->later_blocks[base->id];
        if (target) {
            adopter->blocks[target->id] = block;
            adopter->head_changes[target->id] = !keeps_head(adopter, base->head, target->head);
        } else {
            g_ptr_array_add(adopter->doomed_blocks, block);
        }
        Instr *ours = block->first;
        FOR_INSTRS (mi, base) {
            plan_instr(adopter, ours, mi);
            ours = ours->next;
        }
        block = block->next;
    }
}

/* Ours, if the base has what the target has; else a copy of the target's. */
static const char *choose_text(Function *fn, const char *ours, const char *base, const char *target)
{
    if (g_strcmp0(base, target) == 0)
        return ours;
    return target ? arena_string(&fn->arena, span_of(target)) : NULL;
}

static void adopt_vregs(Adopter *adopter)
{
    const Function *target = adopter->sides.target;
    for (unsigned i = 0; i < vreg_count(target); i++) {
        Reg theirs = reg_of_index(i);
        if (!vreg_has_operands(target, theirs))
            continue;
        const VReg *vreg = vreg_of(target, theirs);
        Reg *reg = &adopter->regs[i];
        *reg = match_namesake(target, theirs, adopter->fn);
        if (*reg && keeps_kind(&adopter->sides, theirs))
            continue;
        if (!*reg)
            *reg =
                edit_declare_vreg(adopter->fn, span_of(vreg->name ? vreg->name : ""), vreg->number);
        VRegKind kind = vreg->kind;
        const char *type = vreg_of(adopter->fn, *reg)->kind.type;
        kind.type = choose_text(adopter->fn, type, type, kind.type);
        edit_set_vreg(adopter->fn, *reg, kind);
    }
}

static void adopt_head(Adopter *adopter, const Block *target)
{
    Block *block = adopter->blocks[target->id];
    BlockHead head = *target->head;
    g_autofree Edge *edges = g_memdup2(head.successors, head.successor_count * sizeof(Edge));
    for (unsigned i = 0; i < head.successor_count; i++)
        edges[i].to = adopter->blocks[edges[i].to->id];
    head.successors = edges;
    head.label = choose_text(adopter->fn, block->head->label, block->head->label, head.label);
    edit_set_head(adopter->fn, block, &head);
}

static void adopt_blocks(Adopter *adopter)
{
    Block *previous = NULL;
    FOR_BLOCKS (target, adopter->sides.target) {
        Block **block = &adopter->blocks[target->id];
        if (!*block) {
            *block = edit_new_block(adopter->fn, previous);
            adopter->head_changes[target->id] = true;
        } else if ((*block)->prev != previous) {
            edit_move_block(adopter->fn, *block, previous);
        }
        previous = *block;
    }
    FOR_BLOCKS (target, adopter->sides.target)
        if (adopter->head_changes[target->id])
            adopt_head(adopter, target);
}

static const Symbol *copy_symbol(Function *fn, const Symbol *symbol)
{
    Symbol *copy = arena_copy(&fn->arena, symbol, sizeof *symbol);
    copy->text = choose_text(fn, NULL, NULL, symbol->text);
    copy->name = choose_text(fn, NULL, NULL, symbol->name);
    copy->target_flags = choose_text(fn, NULL, NULL, symbol->target_flags);
    return copy;
}

static const RegMask *copy_mask(Function *fn, const RegMask *mask)
{
    if (mask->name)
        return mask;
    RegMask *copy = arena_copy(&fn->arena, mask, sizeof *mask);
    copy->text = span_of(arena_string(&fn->arena, mask->text));
    return copy;
}

static Operand translate_operand(Adopter *adopter, const Plan *plan, const Instr *target, int index)
{
    Operand op = target->operands[index];
    if (operand_is_reg(&op)) {
        if (reg_is_virtual(op.reg))
            op.reg = adopter->regs[reg_index(op.reg)];
    } else if (op.kind == OPERAND_BLOCK) {
        op.block = adopter->blocks[op.block->id];
    } else if (plan->ours && index < MIN(plan->ours->count, plan->base->count) &&
               plan->ours->operands[index].kind == op.kind &&
               match_same_constant(&plan->base->operands[index], &op)) {
        op = plan->ours->operands[index];
    } else if (op.kind == OPERAND_REG_MASK) {
        op.mask = copy_mask(adopter->fn, op.mask);
    } else if (op.kind != OPERAND_IMM && op.kind != OPERAND_SUBREG_INDEX) {
        op.symbol = copy_symbol(adopter->fn, op.symbol);
    }
    return op;
}

static void translate(Adopter *adopter, const Plan *plan, const Instr *target, Draft *draft)
{
    static const Instr nothing;
    const Instr *ours = plan->ours ? plan->ours : &nothing;
    const Instr *base = plan->ours ? plan->base : &nothing;
    draft_begin(draft, adopter->fn, target->opcode);
    draft->instr.flags = target->flags;
    draft->instr.tail = choose_text(adopter->fn, ours->tail, base->tail, target->tail);
    draft->instr.memory = choose_text(adopter->fn, ours->memory, base->memory, target->memory);
    for (int i = 0; i < target->count; i++)
        draft_add(draft, translate_operand(adopter, plan, target, i));
}

/* Each goes straight after the one before it. Those that are in the way leave in their turn. */
static Instr *adopt_instr(Adopter *adopter, const Instr *target, Instr *previous)
{
    Plan *plan = &adopter->plans[target->id];
    const Partner *partner = &adopter->match->earlier[target->id];
    Block *block = adopter->blocks[target->block->id];
    Point point = previous ? point_after(previous) : (Point){block, block->first};
    bool is_new = !plan->ours;
    adopter->counts.added += is_new;
    adopter->counts.changed += plan->changes;
    adopter->counts.moved += !is_new && !plan->changes && !partner->in_place;
    if (!is_new && !partner->in_place)
        edit_move(adopter->fn, plan->ours, point);
    if (!is_new && !plan->changes)
        return plan->ours;

    Draft draft;
    translate(adopter, plan, target, &draft);
    if (is_new)
        plan->ours = edit_insert(adopter->fn, point, &draft);
    else
        edit_replace(adopter->fn, plan->ours, &draft);
    if (partner->unsure)
        g_hash_table_add(cache_get(adopter->fn, &doubts_kind), (void *)plan->ours->operands);
    return plan->ours;
}

static void adopt_instrs(Adopter *adopter)
{
    for (unsigned i = adopter->doomed_instrs->len; i-- > 0;)
        edit_erase(adopter->fn, adopter->doomed_instrs->pdata[i]);
    FOR_BLOCKS (block, adopter->sides.target) {
        Instr *previous = NULL;
        FOR_INSTRS (target, block)
            previous = adopt_instr(adopter, target, previous);
    }
    FOR_ALL_INSTRS (target, adopter->sides.target)
        edit_set_bundled(adopter->fn, adopter->plans[target->id].ours,
                         target->flags & INSTR_BUNDLED);
}

/* llc lists every register afresh, and all that its list says is in the body too. */
static bool is_derived(const Section *section, bool by_example)
{
    return span_is(section->key, "body") || !span_length(section->key) ||
           (by_example && span_is(section->key, "registers"));
}

static void adopt_header(Function *fn, const Function *base, const Function *target)
{
    const Header *former = base->header;
    for (unsigned i = 0; i < target->header->count; i++) {
        const Section *section = &target->header->sections[i];
        Label key = label_printf("%.*s", SPAN_ARGS(section->key));
        const Section *old = header_section(base, key.text);
        if (is_derived(section, base != fn) ||
            (old && span_equals(span_trim(old->text), span_trim(section->text))))
            continue;
        g_autofree char *text = g_strndup(section->text.start, span_length(section->text));
        header_set(fn, key.text, text);
    }
    for (unsigned i = 0; i < former->count; i++) {
        Label key = label_printf("%.*s", SPAN_ARGS(former->sections[i].key));
        if (!is_derived(&former->sections[i], base != fn) && !header_section(target, key.text) &&
            header_section(fn, key.text))
            header_set(fn, key.text, NULL);
    }
}

EditCounts adopt_body_along(Function *fn, Match *match)
{
    const Function *base = match->before, *target = match->after;
    match_complete(match);
    g_autofree Plan *plans = g_new0(Plan, instr_count(target));
    g_autofree Block **blocks = g_new0(Block *, block_count(target));
    g_autofree bool *head_changes = g_new0(bool, block_count(target));
    g_autofree Reg *regs = g_new0(Reg, vreg_count(target));
    g_autoptr(GPtrArray) doomed_instrs = g_ptr_array_new(), doomed_blocks = g_ptr_array_new();
    Adopter adopter = {fn,   {base, target, 0}, match,         plans, blocks, head_changes,
                       regs, doomed_instrs,     doomed_blocks, {0}};

    plan(&adopter);
    adopt_vregs(&adopter);
    adopt_blocks(&adopter);
    adopt_instrs(&adopter);
    for (unsigned i = 0; i < doomed_blocks->len; i++)
        edit_erase_block(fn, doomed_blocks->pdata[i]);
    adopter.counts.removed = doomed_instrs->len;
    return adopter.counts;
}

Label edit_counts_summary(EditCounts counts)
{
    const struct {
        unsigned count;
        const char *word;
    } parts[] = {{counts.added, "added"},
                 {counts.removed, "removed"},
                 {counts.changed, "changed"},
                 {counts.moved, "moved"}};
    Label summary = {""};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].count)
            summary = label_printf("%s%s%u %s", summary.text, *summary.text ? ", " : "",
                                   parts[i].count, parts[i].word);
    return *summary.text ? summary : (Label){"no instruction changed"};
}

EditCounts adopt_by_example(Function *fn, const Function *base, const Function *target)
{
    g_assert(adopt_is_parallel(fn, base));
    g_autoptr(Match) match = match_new(base, target);
    EditCounts counts = adopt_body_along(fn, match);
    adopt_header(fn, base, target);
    return counts;
}

EditCounts adopt_body(Function *fn, const Function *target)
{
    g_autoptr(Match) match = match_new(fn, target);
    return adopt_body_along(fn, match);
}

void adopt_function(Function *fn, const Function *target)
{
    adopt_body(fn, target);
    adopt_header(fn, fn, target);
}

Function *function_clone(const Function *fn)
{
    Function *clone = function_new(span_of(fn->name));
    clone->gpu = fn->gpu;
    producer_set(clone, version_of(fn));
    adopt_function(clone, fn);
    return clone;
}
