#include "pass/saddr/m0.h"

#include "analysis/cfg/cfg.h"
#include "pass/edits.h"

#include <inttypes.h>

enum {
    PARTNERS_TRIED = 8,
    FARTHEST_RAISE = 50,
    /* Searches that succeed mark their blocks, and so cost each block once. This bounds the rest.
     */
    EFFORT_AT_LEAST = 1000000,
    EFFORT_PER_BLOCK = 32,
};

typedef struct M0Init {
    bool is_first;  /* nothing before it in its block writes $m0 */
    bool repeats;   /* the write before it in its block is of the same value */
    bool is_listed; /* among the partners */
    Point raised;   /* where it is to go, once that is known */
} M0Init;

/* Merging never changes the value at a block's end, once that is known. */
typedef struct M0Block {
    bool is_occupied; /* $m0 is written in it, or carries a merged value through it */
    bool is_mixed;    /* not all of its writes are of `value` */
    bool ends_known;  /* $m0 ends up as `value` */
    bool is_live_in;
    uint32_t value;
    unsigned search; /* the last one that came here */
} M0Block;

typedef struct M0Map {
    M0Block *blocks;
    GPtrArray *partners; /* first inits that could not be merged so far */
    GPtrArray *flagged;  /* instructions that call $m0 killed or dead */
    GPtrArray *path;     /* the blocks that the last search went through */
    Instr *hoisted;      /* by a step that may yet be taken back */
    Block *hoisted_to;
    unsigned searches;
    int64_t effort_left;
} M0Map;

bool m0_is_init(const Instr *mi)
{
    if ((mi->opcode != OP_SI_INIT_M0 && mi->opcode != OP_S_MOV_B32) || mi->count != 2)
        return false;
    bool is_move = mi->opcode == OP_S_MOV_B32;
    const Operand *result = &mi->operands[!is_move];
    return operand_is_def(result) && result->reg == REG_M0 &&
           operand_is_imm(&mi->operands[is_move]) && fixer_may_edit(mi);
}

static int64_t written_value(const Instr *init)
{
    return init->operands[init->opcode == OP_S_MOV_B32].imm;
}

static uint32_t value_of(const Instr *init)
{
    return (uint32_t)written_value(init);
}

/* The map. */

static bool ends_life(const Operand *op)
{
    return op->flags & (REG_KILLED | REG_DEAD) && op->reg == REG_M0;
}

static void map_write(Fixer *fixer, M0Block *state, Instr *mi, GPtrArray *inits)
{
    bool is_init = m0_is_init(mi);
    bool repeats = is_init && state->ends_known && state->value == value_of(mi);
    if (is_init) {
        M0Init *init = fixer_note(fixer, mi)->m0_init = ARENA_NEW(&fixer->arena, M0Init, 1);
        *init = (M0Init){.is_first = !state->is_occupied, .repeats = repeats};
        g_ptr_array_add(inits, mi);
        state->value = value_of(mi);
    }
    state->is_mixed |= !is_init || (state->is_occupied && !repeats);
    state->is_occupied = true;
    state->ends_known = is_init;
}

static void spread_liveness(Fixer *fixer, GPtrArray *needy)
{
    while (needy->len) {
        BlockList from =
            cfg_predecessors(fixer->fn, g_ptr_array_steal_index(needy, needy->len - 1));
        for (unsigned i = 0; i < from.count; i++) {
            M0Block *state = &fixer->m0->blocks[from.blocks[i]->id];
            if (!state->is_occupied && !state->is_live_in) {
                state->is_live_in = true;
                g_ptr_array_add(needy, from.blocks[i]);
            }
        }
    }
}

void m0_begin(Fixer *fixer, GPtrArray *inits)
{
    M0Map *map = fixer->m0 = ARENA_NEW(&fixer->arena, M0Map, 1);
    *map = (M0Map){
        .blocks = ARENA_NEW(&fixer->arena, M0Block, block_count(fixer->fn)),
        .partners = g_ptr_array_new(),
        .flagged = g_ptr_array_new(),
        .path = g_ptr_array_new(),
        .effort_left = EFFORT_AT_LEAST + EFFORT_PER_BLOCK * (int64_t)block_count(fixer->fn),
    };
    g_autoptr(GPtrArray) needy = g_ptr_array_new();
    FOR_ALL_INSTRS (mi, fixer->fn) {
        M0Block *state = &map->blocks[mi->block->id];
        if (!state->is_occupied && !state->is_live_in && instr_reads(mi, REG_M0)) {
            state->is_live_in = true;
            g_ptr_array_add(needy, mi->block);
        }
        if (instr_writes(mi, REG_M0))
            map_write(fixer, state, mi, inits);
        FOR_OPERANDS (op, mi)
            if (ends_life(op))
                g_ptr_array_add(map->flagged, mi);
    }
    spread_liveness(fixer, needy);
}

void m0_end(Fixer *fixer)
{
    if (!fixer->m0)
        return;
    g_ptr_array_unref(fixer->m0->partners);
    g_ptr_array_unref(fixer->m0->flagged);
    g_ptr_array_unref(fixer->m0->path);
}

/* Merging. */

/* Whether $m0 would hold the init's value on every way into its block, if `source` set it too. */
static bool is_supplied(Fixer *fixer, const Instr *init, const Block *source)
{
    M0Map *map = fixer->m0;
    unsigned search = ++map->searches;
    g_ptr_array_set_size(map->path, 0);
    const Block *block = init->block;
    for (unsigned done = 0; block != fixer->fn->first; block = map->path->pdata[done++]) {
        BlockList from = cfg_predecessors(fixer->fn, block);
        for (unsigned i = 0; i < from.count; i++) {
            M0Block *state = &map->blocks[from.blocks[i]->id];
            if (from.blocks[i] == source || state->search == search ||
                (state->ends_known && state->value == value_of(init) &&
                 (!state->is_mixed || cfg_dominates(fixer->fn, from.blocks[i], init->block))))
                continue;
            if (state->is_occupied || map->effort_left-- <= 0)
                return false;
            state->search = search;
            g_ptr_array_add(map->path, from.blocks[i]);
        }
        if (done == map->path->len)
            return true;
    }
    return false;
}

static void occupy(M0Map *map, const Block *block, uint32_t value)
{
    M0Block *state = &map->blocks[block->id];
    state->is_occupied = state->ends_known = true;
    state->value = value;
}

static void occupy_path(M0Map *map, uint32_t value)
{
    for (unsigned i = 0; i < map->path->len; i++)
        occupy(map, map->path->pdata[i], value);
}

static void settle_hoist(M0Map *map)
{
    if (map->hoisted && map->hoisted->block == map->hoisted_to) {
        occupy(map, map->hoisted_to, value_of(map->hoisted));
        occupy_path(map, value_of(map->hoisted));
    }
    map->hoisted = NULL;
}

/* All of the flags go at once, so one that is gone speaks for the rest. */
static void prolong_life(Fixer *fixer)
{
    const GPtrArray *flagged = fixer->m0->flagged;
    for (unsigned i = 0; i < flagged->len; i++) {
        Instr *mi = flagged->pdata[i];
        if (mi->block && !edits_drop_flags(fixer->fn, mi, REG_M0, REG_KILLED | REG_DEAD) &&
            (!i || flagged->pdata[i - 1] != mi))
            return;
    }
}

static bool changes_exec(const Instr *mi)
{
    return instr_writes(mi, REG_EXEC) && !instr_is(mi, IS_CALL);
}

static Point top_of(Block *block)
{
    Instr *mi = block_first_after_phis(block);
    while (mi && changes_exec(mi) && !instr_is(mi, IS_TERMINATOR) && mi->opcode != OP_COPY)
        mi = mi->next;
    return (Point){block, mi};
}

static Block *common_dominator(Fixer *fixer, Block *block, const Block *other)
{
    while (block && !cfg_dominates(fixer->fn, block, other))
        block = fixer->m0->effort_left-- > 0 ? cfg_immediate_dominator(fixer->fn, block) : NULL;
    return block;
}

/* Moves the partner to where it can serve for `mi` too, which the next step then erases. */
static bool hoist_for(Fixer *fixer, Instr *mi, Instr *partner)
{
    M0Map *map = fixer->m0;
    if (partner == mi || !partner->block || value_of(partner) != value_of(mi))
        return false;
    Block *above = common_dominator(fixer, partner->block, mi->block);
    if (!above || map->blocks[above->id].is_occupied || map->blocks[above->id].is_live_in ||
        !is_supplied(fixer, mi, above) || !is_supplied(fixer, partner, above))
        return false;
    map->hoisted = partner;
    map->hoisted_to = above;
    edit_move(fixer->fn, partner, top_of(above));
    return pass_rewrote(fixer->run, partner,
                        label_printf("hoist $m0 = %" PRId64, written_value(mi)),
                        "bb.%u also sets $m0 to %" PRId64 ". bb.%u dominates both, and nothing on "
                        "the way reads or changes $m0, so one write there can serve.",
                        mi->block->head->number, written_value(mi), above->head->number);
}

static bool erase_init(Fixer *fixer, Instr *mi, const char *where)
{
    Instr *neighbour = mi->next ? mi->next : mi->prev;
    prolong_life(fixer);
    edit_erase(fixer->fn, mi);
    return pass_rewrote(
        fixer->run, neighbour, label_printf("drop $m0 = %" PRId64, written_value(mi)),
        "$m0 already holds %" PRId64 " %s, so the write goes.", written_value(mi), where);
}

bool m0_merge(Fixer *fixer, Instr *mi)
{
    M0Map *map = fixer->m0;
    M0Init *init = fixer_peek(fixer, mi)->m0_init;
    settle_hoist(map);
    if (init->repeats)
        return erase_init(fixer, mi, "from earlier in the block");
    if (!init->is_first || !cfg_is_reachable(fixer->fn, mi->block))
        return pass_refuse(fixer->run, "it cannot be merged with an earlier write of $m0, as %s",
                           init->is_first ? "its block is unreachable"
                                          : "the one before it gives another value");
    if (is_supplied(fixer, mi, NULL)) {
        occupy_path(map, value_of(mi));
        return erase_init(fixer, mi, "on every way into the block");
    }
    unsigned count = map->partners->len;
    for (unsigned i = count - MIN(count, PARTNERS_TRIED); i < count; i++)
        if (hoist_for(fixer, mi, map->partners->pdata[i]))
            return true;
    if (!init->is_listed)
        g_ptr_array_add(map->partners, mi);
    init->is_listed = true;
    return pass_refuse(fixer->run, "$m0 may hold another value on the way into its block");
}

/* Raising. */

int m0_compare_inits(const void *a, const void *b)
{
    uint32_t first = value_of(*(Instr *const *)a), second = value_of(*(Instr *const *)b);
    return first == second ? fixer_compare_ids(a, b) : first < second ? -1 : 1;
}

static bool stops_raise(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_EH_LABEL:
    case OP_GC_LABEL:
    case OP_ANNOTATION_LABEL:
    case OP_CFI_INSTRUCTION:
    case OP_INLINEASM_BR:
    case OP_S_SETREG_B32:
    case OP_S_SETREG_IMM32_B32:
    case OP_S_SETPRIO:
    case OP_S_SETPRIO_INC_WG:
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_MODE:
    case OP_S_SET_GPR_IDX_OFF: return true;
    case OP_SCHED_BARRIER: return !mi->count || !operand_is_imm(mi->operands) || !mi->operands->imm;
    default:
        return instr_is_phi(mi) || instr_is(mi, IS_TERMINATOR) || !fixer_may_edit(mi) ||
               changes_exec(mi) || instr_reads(mi, REG_M0) || instr_writes(mi, REG_M0);
    }
}

bool m0_raise(Fixer *fixer, Instr *mi)
{
    Point *raised = &fixer_peek(fixer, mi)->m0_init->raised;
    if (!raised->block) {
        *raised = point_before(mi);
        for (int passed = 0; passed < FARTHEST_RAISE; passed++)
            if (raised->before->prev && !stops_raise(raised->before->prev))
                raised->before = raised->before->prev;
    }
    if (raised->before == mi || raised->before == mi->next)
        return false;
    edit_move(fixer->fn, mi, *raised);
    return pass_rewrote(fixer->run, mi, label_printf("raise $m0 = %" PRId64, written_value(mi)),
                        "A reader of $m0 must wait after it is written, so the write goes as early "
                        "in its block as it can, by at most %d instructions.",
                        FARTHEST_RAISE);
}
