/* The history knows which instruction is which. Matching adds those that two branches each made,
 * and the pairs then show what each virtual register has come to be called.
 *
 * Two functions have no history in common. There a pair is the same if it is spelled alike and its
 * operands come from instructions that are paired in their turn. */
#include "compare/diff.h"

#include "compare/adopt.h"
#include "compare/key.h"
#include "compare/match.h"
#include "compare/spelling.h"
#include "text/print.h"

/* Where a virtual register of the earlier state lies in the later one. */
typedef struct Home {
    Reg reg; /* virtual, or physical and of the same size */
    bool from_def;
    unsigned votes, votes_to_stay;
} Home;

/* Allocation is followed one way only, so `early` is the state with more virtual registers. */
typedef struct DiffSides {
    const Match *match;
    bool is_reversed; /* whether `early` is the match's later function */
    const Function *early, *late;
    Home *homes;             /* by the index of an early register */
    bool spans_allocation;   /* else a physical register in a virtual one's place is a fold */
    uint64_t *identities[2]; /* for two functions, by id: a number that only partners share */
} DiffSides;

static Reg home_implied(const DiffSides *comparison, const Operand *early, const Operand *late)
{
    if (reg_is_virtual(late->reg))
        return early->subreg == late->subreg ? late->reg : NO_REG;
    unsigned offset = subreg_first(early->subreg);
    if (!late->reg || phys_first_part(late->reg) < offset)
        return NO_REG;
    return REG_OF_PARTS(phys_first_part(late->reg) - offset,
                        reg_parts(comparison->early, early->reg));
}

static void vote(DiffSides *comparison, const Instr *early, const Instr *late, bool on_defs)
{
    int count = early->opcode == late->opcode ? MIN(early->count, late->count)
                                              : MIN(1, MIN(early->count, late->count));
    for (int i = 0; i < count; i++) {
        const Operand *from = &early->operands[i], *to = &late->operands[i];
        if (!operand_is_virtual(from) || !operand_is_reg(to) || operand_is_def(from) != on_defs ||
            operand_is_def(to) != on_defs)
            continue;
        Home *home = &comparison->homes[reg_index(from->reg)];
        Reg implied = home_implied(comparison, from, to);
        comparison->spans_allocation |= to->flags & REG_RENAMABLE;
        if (!home->reg)
            *home = (Home){implied, on_defs, 0, home->votes_to_stay};
        home->votes += implied == home->reg;
        home->votes_to_stay +=
            implied && implied == match_namesake(comparison->early, from->reg, comparison->late);
    }
}

static void hold_vote(DiffSides *comparison, bool on_defs)
{
    FOR_ALL_INSTRS (after, comparison->match->after) {
        const Instr *before = comparison->match->earlier[after->id].instr;
        if (before)
            vote(comparison, comparison->is_reversed ? after : before,
                 comparison->is_reversed ? before : after, on_defs);
    }
}

/* Two registers that end up as one virtual register were merged, which is more than renaming. */
static void find_homes(DiffSides *comparison)
{
    hold_vote(comparison, true);
    hold_vote(comparison, false);
    g_autofree bool *claimed = g_new0(bool, vreg_count(comparison->late));
    enum { STAYING, DEFINED, OTHERS } turn;
    for (turn = STAYING; turn <= OTHERS; turn++)
        for (unsigned i = 0; i < vreg_count(comparison->early); i++) {
            Home *home = &comparison->homes[i];
            bool stays = home->votes_to_stay && home->votes_to_stay >= home->votes;
            if (turn != (stays ? STAYING : home->from_def ? DEFINED : OTHERS))
                continue;
            if (stays)
                home->reg = match_namesake(comparison->early, reg_of_index(i), comparison->late);
            if (reg_is_physical(home->reg) &&
                (!comparison->spans_allocation || phys_is_constant(home->reg)))
                home->reg = NO_REG;
            if (!reg_is_virtual(home->reg))
                continue;
            bool *is_claimed = &claimed[reg_index(home->reg)];
            bool has_other_def = turn == OTHERS && vreg_sole_def(comparison->late, home->reg);
            home->reg = *is_claimed || has_other_def ? NO_REG : home->reg;
            *is_claimed = true;
        }
}

static Reg widened(const Operand *op)
{
    return op->reg == REG_VCC_LO && op->flags & REG_IMPLICIT ? REG_VCC : op->reg;
}

/* With no comparison, any virtual register may have become any other. */
static bool same_reg(const DiffSides *comparison, const Operand *early, const Operand *late)
{
    unsigned meaningful = REG_DEF | REG_IMPLICIT | (operand_is_def(early) ? 0 : REG_UNDEF);
    if ((early->flags ^ late->flags) & meaningful)
        return false;
    if (!reg_is_virtual(early->reg))
        return widened(early) == widened(late);
    if (!comparison)
        return reg_is_physical(late->reg) || (late->reg && early->subreg == late->subreg);
    Reg home = comparison->homes[reg_index(early->reg)].reg;
    if (!home || home != home_implied(comparison, early, late))
        return false;
    return !operand_is_def(early) || !reg_is_virtual(home) ||
           vreg_kind_same(&vreg_of(comparison->early, early->reg)->kind,
                          &vreg_of(comparison->late, home)->kind);
}

static bool same_operand(const DiffSides *comparison, const Operand *early, const Operand *late)
{
    if (early->kind != late->kind)
        return false;
    if (operand_is_reg(early))
        return same_reg(comparison, early, late);
    if (early->kind != OPERAND_BLOCK)
        return match_same_constant(early, late);
    if (!comparison)
        return early->block == late->block;
    Block **partners = comparison->is_reversed ? comparison->match->earlier_blocks
                                               : comparison->match->later_blocks;
    return partners[early->block->id] == late->block;
}

/* The allocator adds implicit operands for the whole of a register whose part it rewrites. */
static bool same_instr(const DiffSides *comparison, const Instr *early, const Instr *late)
{
    if (early->opcode != late->opcode || early->flags != late->flags ||
        early->count > late->count || g_strcmp0(early->memory, late->memory) != 0)
        return false;
    bool was_allocated = false;
    for (int i = 0; i < early->count; i++) {
        if (!same_operand(comparison, &early->operands[i], &late->operands[i]))
            return false;
        was_allocated |=
            operand_is_virtual(&early->operands[i]) && operand_is_physical(&late->operands[i]);
    }
    return early->count == late->count ||
           (was_allocated && late->operands[early->count].flags & REG_IMPLICIT);
}

Unlikeness diff_instr(const Instr *before, const Instr *after)
{
    if (!same_instr(NULL, before, after))
        return UNLIKE_IN_SUBSTANCE;
    for (int i = 0; i < before->count; i++)
        if (operand_is_virtual(&before->operands[i]) &&
            before->operands[i].reg != after->operands[i].reg)
            return UNLIKE_IN_NAMES;
    return UNLIKE_IN_FLAGS;
}

/* Lines. */

static void clear_line(void *data)
{
    DiffLine *line = data;
    g_free(line->before);
    g_free(line->after);
}

static GArray *new_lines(void)
{
    GArray *lines = g_array_new(false, false, sizeof(DiffLine));
    g_array_set_clear_func(lines, clear_line);
    return lines;
}

typedef struct Lister {
    Diff *diff;
    const DiffSides *comparison;
    Instr *
        *originals; /* by the id of their copies in the earlier function; NULL for two functions */
} Lister;

static void add_line(Lister *lister, DiffKind kind, const Block *block, Instr *before, Instr *after)
{
    const Match *match = lister->comparison->match;
    if (!lister->originals && instr_is_debug(after ? after : before))
        return;
    DiffLine line = {
        .kind = kind,
        .instr = after               ? after
                 : lister->originals ? lister->originals[before->id]
                                     : before,
        .earlier = lister->originals ? NULL : before,
        .block = block->head->number,
        .before = before && kind != DIFF_SAME ? instr_text(match->before, before) : NULL,
        .after = after && kind != DIFF_SAME ? instr_text(match->after, after) : NULL,
    };
    g_array_append_val(lister->diff->lines, line);
    lister->diff->counts[kind]++;
}

/* Lists the removed ones up to the next that stayed in place, and returns what follows that. */
static Instr *add_removed(Lister *lister, const Block *block, Instr *from)
{
    const Match *match = lister->comparison->match;
    for (; from; from = from->next) {
        const Instr *later = match->later[from->id];
        if (!later)
            add_line(lister, DIFF_REMOVED, block, from, NULL);
        else if (match->earlier[later->id].in_place)
            return from->next;
    }
    return NULL;
}

static bool same_across(const DiffSides *comparison, const Instr *before, const Instr *after)
{
    const Match *match = comparison->match;
    uint64_t targets[2] = {0};
    FOR_OPERANDS (op, before)
        if (op->kind == OPERAND_BLOCK && match->later_blocks[op->block->id])
            targets[0] += key_mix(1, match->later_blocks[op->block->id]->id);
    FOR_OPERANDS (op, after)
        if (op->kind == OPERAND_BLOCK)
            targets[1] += key_mix(1, op->block->id);
    return targets[0] == targets[1] && spelling_same(match->before, before, match->after, after) &&
           dataflow_sources(match->dataflows[0], before, comparison->identities[0]) ==
               dataflow_sources(match->dataflows[1], after, comparison->identities[1]);
}

static DiffKind kind_of(const DiffSides *comparison, const Instr *after)
{
    const Partner *partner = &comparison->match->earlier[after->id];
    if (!partner->instr || !partner->in_place)
        return partner->instr ? DIFF_MOVED : DIFF_ADDED;
    bool same = comparison->identities[0] ? same_across(comparison, partner->instr, after)
                : comparison->is_reversed ? same_instr(comparison, after, partner->instr)
                                          : same_instr(comparison, partner->instr, after);
    return same ? DIFF_SAME : DIFF_CHANGED;
}

static char *head_text(const Block *block)
{
    if (!block)
        return NULL;
    GString *text = g_string_new(NULL);
    print_block_label(text, block);
    if (block->head->successor_count)
        print_successors(g_string_append_c(text, ' '), block);
    if (block->head->live_in_count)
        print_live_ins(g_string_append_c(text, ' '), block);
    return g_string_free(text, false);
}

static bool same_head(const DiffSides *comparison, const Block *before, const Block *after)
{
    const BlockHead *a = before->head, *b = after->head;
    if (a->lists_successors && b->lists_successors) {
        if (a->successor_count != b->successor_count)
            return false;
        for (unsigned i = 0; i < a->successor_count; i++)
            if (comparison->match->later_blocks[a->successors[i].to->id] != b->successors[i].to)
                return false;
    }
    if (comparison->spans_allocation || comparison->identities[0])
        return true;
    for (unsigned i = 0; i < MIN(a->live_in_count, b->live_in_count); i++)
        if (a->live_ins[i].reg != b->live_ins[i].reg ||
            a->live_ins[i].parts != b->live_ins[i].parts)
            return false;
    return a->live_in_count == b->live_in_count;
}

static void add_head(Lister *lister, const Block *before, const Block *after)
{
    DiffKind kind = !before ? DIFF_ADDED : !after ? DIFF_REMOVED : DIFF_CHANGED;
    if (kind == DIFF_CHANGED && same_head(lister->comparison, before, after)) {
        const Block *neighbour =
            before->prev ? lister->comparison->match->later_blocks[before->prev->id] : NULL;
        bool keeps_place =
            neighbour == after->prev || (before->prev && !neighbour) ||
            (after->prev && !lister->comparison->match->earlier_blocks[after->prev->id]);
        if (keeps_place)
            return;
        kind = DIFF_MOVED;
    }
    DiffLine line = {kind,
                     NULL,
                     NULL,
                     (after ? after : before)->head->number,
                     head_text(before),
                     head_text(after)};
    g_array_append_val(lister->diff->heads, line);
}

static void list_removed_blocks(Lister *lister, const Block *from)
{
    for (; from && !lister->comparison->match->later_blocks[from->id]; from = from->next) {
        add_head(lister, from, NULL);
        add_removed(lister, from, from->first);
    }
}

static void list_block(Lister *lister, const Block *block)
{
    const Block *origin = lister->comparison->match->earlier_blocks[block->id];
    add_head(lister, origin, block);
    Instr *pending = add_removed(lister, block, origin ? origin->first : NULL);
    FOR_INSTRS (mi, block) {
        const Partner *partner = &lister->comparison->match->earlier[mi->id];
        add_line(lister, kind_of(lister->comparison, mi), block, partner->instr, mi);
        if (partner->in_place)
            pending = add_removed(lister, block, pending);
    }
    list_removed_blocks(lister, origin ? origin->next : NULL);
}

static void list_renamings(Diff *diff, const DiffSides *comparison)
{
    for (unsigned i = 0; i < vreg_count(comparison->early); i++) {
        Reg home = comparison->homes[i].reg;
        if (!home || home == match_namesake(comparison->early, reg_of_index(i), comparison->late))
            continue;
        Label early = reg_label(comparison->early, reg_of_index(i)),
              late = reg_label(comparison->late, home);
        Renaming renaming =
            comparison->is_reversed ? (Renaming){late, early} : (Renaming){early, late};
        g_array_append_val(diff->renamings, renaming);
    }
}

static unsigned count_referenced(const Function *fn)
{
    unsigned count = 0;
    for (unsigned i = 0; i < vreg_count(fn); i++)
        count += vreg_has_operands(fn, reg_of_index(i));
    return count;
}

static unsigned count_physical_defs(const Function *fn)
{
    unsigned count = 0;
    FOR_ALL_INSTRS (mi, fn)
        count += mi->count && operand_is_physical(mi->operands) && operand_is_def(mi->operands);
    return count;
}

static Diff *list_all(const DiffSides *comparison, Instr **originals)
{
    Diff *diff = g_new(Diff, 1);
    *diff = (Diff){new_lines(), new_lines(), g_array_new(false, false, sizeof(Renaming)), {0}};
    Lister lister = {diff, comparison, originals};
    list_removed_blocks(&lister, comparison->match->before->first);
    FOR_BLOCKS (block, comparison->match->after)
        list_block(&lister, block);
    return diff;
}

static Diff *compare(const Match *match, Instr **originals)
{
    bool is_reversed = count_referenced(match->after) > count_referenced(match->before) &&
                       count_physical_defs(match->after) < count_physical_defs(match->before);
    const Function *early = is_reversed ? match->after : match->before;
    g_autofree Home *homes = g_new0(Home, vreg_count(early) + 1);
    DiffSides comparison = {match, is_reversed, early, is_reversed ? match->before : match->after,
                            .homes = homes};
    find_homes(&comparison);
    Diff *diff = list_all(&comparison, originals);
    list_renamings(diff, &comparison);
    return diff;
}

Diff *diff_functions(Function *before, Function *after)
{
    g_autoptr(Match) match = match_functions(before, after);
    g_autofree uint64_t *earlier = g_new(uint64_t, instr_count(before) + 1);
    g_autofree uint64_t *later = g_new(uint64_t, instr_count(after) + 1);
    FOR_ALL_INSTRS (mi, before)
        earlier[mi->id] = mi->id + 1;
    FOR_ALL_INSTRS (mi, after) {
        const Instr *partner = match->earlier[mi->id].instr;
        later[mi->id] = partner ? earlier[partner->id] : ~(uint64_t)mi->id;
    }
    return list_all(&(DiffSides){.match = match, .identities = {earlier, later}}, NULL);
}

bool diff_is_empty(const Diff *diff)
{
    return !diff->heads->len && diff->counts[DIFF_SAME] == diff->lines->len;
}

Diff *diff_revisions(Function *fn, Revision *before, Revision *after)
{
    Revision *current = history_current(fn);
    history_visit(fn, before);
    g_autoptr(Function) copy = function_clone(fn);
    g_autofree Instr **originals = g_new(Instr *, instr_count(copy));
    g_autofree Block **original_blocks = g_new(Block *, block_count(copy));
    for (Block *ours = fn->first, *theirs = copy->first; ours;
         ours = ours->next, theirs = theirs->next)
        original_blocks[theirs->id] = ours;
    for (Instr *ours = function_first_instr(fn), *theirs = function_first_instr(copy); ours;
         ours = instr_after(ours), theirs = instr_after(theirs))
        originals[theirs->id] = ours;

    history_visit(fn, after);
    g_autoptr(Match) match = match_new(copy, fn);
    FOR_BLOCKS (block, copy)
        if (original_blocks[block->id]->placed)
            match_pair_blocks(match, block, original_blocks[block->id]);
    FOR_ALL_INSTRS (mi, copy)
        if (originals[mi->id]->block)
            match_pair(match, mi, originals[mi->id]);
    match_complete(match);
    Diff *diff = compare(match, originals);
    history_visit(fn, current);
    return diff;
}

void diff_free(Diff *diff)
{
    g_array_unref(diff->lines);
    g_array_unref(diff->heads);
    g_array_unref(diff->renamings);
    g_free(diff);
}
