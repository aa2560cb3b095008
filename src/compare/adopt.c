#include "compare/adopt.h"

#include "ir/cache.h"
#include "text/header.h"

/* Doubts are kept by the address of an instruction's operands, which no other state of it has. */

static void *make_doubts(Function *fn G_GNUC_UNUSED)
{
    return g_hash_table_new(NULL, NULL);
}

static void free_doubts(void *doubts)
{
    g_hash_table_unref(doubts);
}

static const CacheKind doubts_kind = {make_doubts, free_doubts, cache_always_holds};

bool morph_was_unsure(const Function *fn, const Instr *mi)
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

bool morph_is_cosmetic(const Function *fn, const Function *target)
{
    Sides sides = {fn, target, REG_KILLED | REG_DEAD | REG_RENAMABLE};
    const Block *ours = fn->first, *theirs = target->first;
    if (fn->size != target->size)
        return false;
    for (; ours && theirs; ours = ours->next, theirs = theirs->next)
        if (!same_block(&sides, ours, theirs))
            return false;
    for (unsigned i = 0; i < vreg_count(target); i++)
        if (vreg_is_mentioned(target, reg_of_index(i)) && !keeps_kind(&sides, reg_of_index(i)))
            return false;
    return !ours && !theirs;
}

bool morph_is_parallel(const Function *fn, const Function *base)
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

/* Morphing. All is decided before the first edit, since the base may be the function itself. */

typedef struct Plan {
    Instr *ours;       /* NULL for a new instruction */
    const Instr *base; /* NULL too if it is `ours` */
    bool changes;
} Plan;

typedef struct Morph {
    Function *fn;
    Sides sides;
    const Match *match;
    Plan *plans;    /* by the id of the target's instruction */
    Block **blocks; /* ours, by the id of the target's */
    bool *head_changes;
    Reg *regs; /* ours, by the index of the target's */
    GPtrArray *doomed_instrs, *doomed_blocks;
    MorphCounts counts;
} Morph;

static bool keeps_block(const Morph *morph, const Block *base, const Block *target)
{
    return morph->match->later_blocks[base->id] == target;
}

/* A branch can read the same and yet lead elsewhere, once blocks have been renumbered. */
static bool keeps_destinations(const Morph *morph, const Instr *base, const Instr *target)
{
    for (int i = 0; i < base->count; i++)
        if (base->operands[i].kind == OPERAND_BLOCK &&
            !keeps_block(morph, base->operands[i].block, target->operands[i].block))
            return false;
    return true;
}

static bool keeps_head(const Morph *morph, const BlockHead *base, const BlockHead *target)
{
    if (!same_head(base, target))
        return false;
    for (unsigned i = 0; i < base->successor_count; i++)
        if (!keeps_block(morph, base->successors[i].to, target->successors[i].to))
            return false;
    return true;
}

static void plan_instr(Morph *morph, Instr *ours, const Instr *base)
{
    const Instr *target = morph->match->later[base->id];
    if (!target) {
        g_ptr_array_add(morph->doomed_instrs, ours);
        return;
    }
    bool same = same_instr(&morph->sides, base, target) && keeps_destinations(morph, base, target);
    morph->plans[target->id] = (Plan){ours, base, !same};
}

static void plan(Morph *morph)
{
    Block *block = morph->fn->first;
    FOR_BLOCKS (base, morph->sides.base) {
        const Block *target = morph->match->later_blocks[base->id];
        if (target) {
            morph->blocks[target->id] = block;
            morph->head_changes[target->id] = !keeps_head(morph, base->head, target->head);
        } else {
            g_ptr_array_add(morph->doomed_blocks, block);
        }
        Instr *ours = block->first;
        FOR_INSTRS (mi, base) {
            plan_instr(morph, ours, mi);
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

static void morph_vregs(Morph *morph)
{
    const Function *target = morph->sides.target;
    for (unsigned i = 0; i < vreg_count(target); i++) {
        Reg theirs = reg_of_index(i);
        if (!vreg_is_mentioned(target, theirs))
            continue;
        const VReg *vreg = vreg_of(target, theirs);
        Reg *reg = &morph->regs[i];
        *reg = match_namesake(target, theirs, morph->fn);
        if (*reg && keeps_kind(&morph->sides, theirs))
            continue;
        if (!*reg)
            *reg =
                edit_declare_vreg(morph->fn, span_of(vreg->name ? vreg->name : ""), vreg->number);
        VRegKind kind = vreg->kind;
        const char *type = vreg_of(morph->fn, *reg)->kind.type;
        kind.type = choose_text(morph->fn, type, type, kind.type);
        edit_set_vreg(morph->fn, *reg, kind);
    }
}

static void morph_head(Morph *morph, const Block *target)
{
    Block *block = morph->blocks[target->id];
    BlockHead head = *target->head;
    g_autofree Edge *edges = g_memdup2(head.successors, head.successor_count * sizeof(Edge));
    for (unsigned i = 0; i < head.successor_count; i++)
        edges[i].to = morph->blocks[edges[i].to->id];
    head.successors = edges;
    head.label = choose_text(morph->fn, block->head->label, block->head->label, head.label);
    edit_set_head(morph->fn, block, &head);
}

static void morph_blocks(Morph *morph)
{
    Block *previous = NULL;
    FOR_BLOCKS (target, morph->sides.target) {
        Block **block = &morph->blocks[target->id];
        if (!*block) {
            *block = edit_new_block(morph->fn, previous);
            morph->head_changes[target->id] = true;
        } else if ((*block)->prev != previous) {
            edit_move_block(morph->fn, *block, previous);
        }
        previous = *block;
    }
    FOR_BLOCKS (target, morph->sides.target)
        if (morph->head_changes[target->id])
            morph_head(morph, target);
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

static Operand translate_operand(Morph *morph, const Plan *plan, const Instr *target, int index)
{
    Operand op = target->operands[index];
    if (operand_is_reg(&op)) {
        if (reg_is_virtual(op.reg))
            op.reg = morph->regs[reg_index(op.reg)];
    } else if (op.kind == OPERAND_BLOCK) {
        op.block = morph->blocks[op.block->id];
    } else if (plan->ours && index < MIN(plan->ours->count, plan->base->count) &&
               plan->ours->operands[index].kind == op.kind &&
               match_same_constant(&plan->base->operands[index], &op)) {
        op = plan->ours->operands[index];
    } else if (op.kind == OPERAND_REG_MASK) {
        op.mask = copy_mask(morph->fn, op.mask);
    } else if (op.kind != OPERAND_IMM && op.kind != OPERAND_SUBREG_INDEX) {
        op.symbol = copy_symbol(morph->fn, op.symbol);
    }
    return op;
}

static void translate(Morph *morph, const Plan *plan, const Instr *target, Draft *draft)
{
    static const Instr nothing;
    const Instr *ours = plan->ours ? plan->ours : &nothing;
    const Instr *base = plan->ours ? plan->base : &nothing;
    draft_begin(draft, morph->fn, target->opcode);
    draft->instr.flags = target->flags;
    draft->instr.tail = choose_text(morph->fn, ours->tail, base->tail, target->tail);
    draft->instr.memory = choose_text(morph->fn, ours->memory, base->memory, target->memory);
    for (int i = 0; i < target->count; i++)
        draft_add(draft, translate_operand(morph, plan, target, i));
}

/* Each goes straight after the one before it. Those that are in the way leave in their turn. */
static Instr *morph_instr(Morph *morph, const Instr *target, Instr *previous)
{
    Plan *plan = &morph->plans[target->id];
    const Partner *partner = &morph->match->earlier[target->id];
    Block *block = morph->blocks[target->block->id];
    Point point = previous ? point_after(previous) : (Point){block, block->first};
    bool is_new = !plan->ours;
    morph->counts.added += is_new;
    morph->counts.changed += plan->changes;
    morph->counts.moved += !is_new && !plan->changes && !partner->in_place;
    if (!is_new && !partner->in_place)
        edit_move(morph->fn, plan->ours, point);
    if (!is_new && !plan->changes)
        return plan->ours;

    Draft draft;
    translate(morph, plan, target, &draft);
    if (is_new)
        plan->ours = edit_insert(morph->fn, point, &draft);
    else
        edit_replace(morph->fn, plan->ours, &draft);
    if (partner->unsure)
        g_hash_table_add(cache_get(morph->fn, &doubts_kind), (void *)plan->ours->operands);
    return plan->ours;
}

static void morph_instrs(Morph *morph)
{
    for (unsigned i = morph->doomed_instrs->len; i-- > 0;)
        edit_erase(morph->fn, morph->doomed_instrs->pdata[i]);
    FOR_BLOCKS (block, morph->sides.target) {
        Instr *previous = NULL;
        FOR_INSTRS (target, block)
            previous = morph_instr(morph, target, previous);
    }
    FOR_ALL_INSTRS (target, morph->sides.target)
        edit_set_bundled(morph->fn, morph->plans[target->id].ours, target->flags & INSTR_BUNDLED);
}

/* llc lists every register afresh, and all that its list says is in the body too. */
static bool is_derived(const Section *section, bool by_example)
{
    return span_is(section->key, "body") || !span_length(section->key) ||
           (by_example && span_is(section->key, "registers"));
}

static void morph_header(Function *fn, const Function *base, const Function *target)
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

MorphCounts morph_body_along(Function *fn, Match *match)
{
    const Function *base = match->before, *target = match->after;
    match_complete(match);
    g_autofree Plan *plans = g_new0(Plan, instr_count(target));
    g_autofree Block **blocks = g_new0(Block *, block_count(target));
    g_autofree bool *head_changes = g_new0(bool, block_count(target));
    g_autofree Reg *regs = g_new0(Reg, vreg_count(target));
    g_autoptr(GPtrArray) doomed_instrs = g_ptr_array_new(), doomed_blocks = g_ptr_array_new();
    Morph morph = {fn,   {base, target, 0}, match,         plans, blocks, head_changes,
                   regs, doomed_instrs,     doomed_blocks, {0}};

    plan(&morph);
    morph_vregs(&morph);
    morph_blocks(&morph);
    morph_instrs(&morph);
    for (unsigned i = 0; i < doomed_blocks->len; i++)
        edit_erase_block(fn, doomed_blocks->pdata[i]);
    morph.counts.removed = doomed_instrs->len;
    return morph.counts;
}

Label morph_summary(MorphCounts counts)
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

MorphCounts morph_by_example(Function *fn, const Function *base, const Function *target)
{
    g_assert(morph_is_parallel(fn, base));
    g_autoptr(Match) match = match_new(base, target);
    MorphCounts counts = morph_body_along(fn, match);
    morph_header(fn, base, target);
    return counts;
}

MorphCounts morph_body(Function *fn, const Function *target)
{
    g_autoptr(Match) match = match_new(fn, target);
    return morph_body_along(fn, match);
}

void morph_function(Function *fn, const Function *target)
{
    morph_body(fn, target);
    morph_header(fn, fn, target);
}

Function *morph_clone(const Function *fn)
{
    Function *clone = function_new(span_of(fn->name));
    clone->gpu = fn->gpu;
    morph_function(clone, fn);
    return clone;
}
