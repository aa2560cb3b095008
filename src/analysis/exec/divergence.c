/* An SGPR holds only the value of a loop's last trip, while a lane that left earlier needs that of
 * its own last trip. So a scalar that is made in a loop which lanes leave at different times must
 * not be read, on a lane's behalf, after the place where they wait for one another.
 *
 * In a natural loop with one back edge that place is outside the loop. Any other cycle may have it
 * anywhere, so there no such read is allowed outside the block of the copy. */
#include "analysis/exec/divergence.h"

#include "analysis/cfg/graph.h"
#include "ir/cache.h"
#include "text/print.h"

/* The first is as far as LLVM looks. The limits keep a pass linear. */
enum { EXEC_WINDOW = 20, HOIST_WINDOW = 1000 };

typedef struct Divergence {
    GHashTable *loops;         /* the headers of those that lanes leave at different times */
    const Instr *raw_write;    /* of exec, by no pseudo for structured control flow; or NULL */
    const Block *second_entry; /* of a cycle that is no natural loop, or NULL */
    bool cycle_writes_exec;

    bool is_stale;
    unsigned edition; /* of the graph */
    Instr away; /* a write or test of exec that has left; its block is NULL if there is none */
} Divergence;

static bool refuse_at(Label *why, const char *cause, const Instr *mi)
{
    if (why)
        *why = label_printf("%s line %u", cause, mi->line);
    return false;
}

bool divergence_same_exec(const Instr *from, const Instr *to, Label *why)
{
    if (from->block != to->block || !instr_precedes(from, to))
        return refuse_at(why, "exec may differ here from the block of", from);
    int distance = 0;
    for (const Instr *mi = from->next; mi != to; mi = mi->next) {
        if (instr_is_debug(mi))
            continue;
        if (++distance > EXEC_WINDOW)
            return refuse_at(why, "exec is followed for only 20 instructions after", from);
        if (instr_writes(mi, REG_EXEC))
            return refuse_at(why, "exec is written on the way, at", mi);
    }
    return true;
}

/* What it switches off is switched on again further down the same path. */
static bool is_paired_write(const Instr *mi)
{
    return mi->opcode == OP_SI_IF || mi->opcode == OP_SI_ELSE || mi->opcode == OP_SI_END_CF ||
           instr_is(mi, IS_CALL);
}

static bool tests_exec(const Instr *mi)
{
    return mi->opcode == OP_S_CBRANCH_EXECZ || mi->opcode == OP_S_CBRANCH_EXECNZ ||
           mi->opcode == OP_SI_WATERFALL_LOOP;
}

static void survey_block(Function *fn, Divergence *found, const Block *block)
{
    const Graph *graph = graph_of(fn);
    const Loop *loop = cfg_loop_of(fn, block);
    bool branches_on_exec = false;
    FOR_INSTRS (mi, block) {
        branches_on_exec |= tests_exec(mi);
        if (!instr_writes(mi, REG_EXEC))
            continue;
        branches_on_exec |= instr_is(mi, IS_TERMINATOR);
        found->cycle_writes_exec |=
            graph->may_cycle[graph_position(graph, block)] && !instr_is(mi, IS_CALL);
        if (loop && !is_paired_write(mi))
            g_hash_table_add(found->loops, loop->header);
        if (!is_paired_write(mi) && mi->opcode != OP_SI_LOOP)
            found->raw_write = mi;
    }
    BlockList successors = cfg_successors(fn, block);
    for (unsigned i = 0; branches_on_exec && i < successors.count; i++)
        for (const Loop *left = loop; left && !cfg_loop_contains(fn, left, successors.blocks[i]);
             left = left->parent)
            g_hash_table_add(found->loops, left->header);
}

/* An edge that goes back in reverse postorder, to a block that does not dominate its start. */
static const Block *find_second_entry(Function *fn)
{
    BlockList order = cfg_reverse_postorder(fn);
    g_autofree bool *is_earlier = g_new0(bool, block_count(fn));
    for (unsigned at = 0; at < order.count; at++) {
        BlockList successors = cfg_successors(fn, order.blocks[at]);
        is_earlier[order.blocks[at]->id] = true;
        for (unsigned i = 0; i < successors.count; i++)
            if (is_earlier[successors.blocks[i]->id] &&
                !cfg_dominates(fn, successors.blocks[i], order.blocks[at]))
                return successors.blocks[i];
    }
    return NULL;
}

static void *new_survey(G_GNUC_UNUSED Function *fn)
{
    Divergence *found = g_new(Divergence, 1);
    *found = (Divergence){g_hash_table_new(NULL, NULL), .is_stale = true};
    return found;
}

static void free_survey(void *value)
{
    g_hash_table_unref(((Divergence *)value)->loops);
    g_free(value);
}

/* An instruction whose operands change leaves and enters again, which changes nothing here. */
static bool observe(void *value, const Event *event)
{
    Divergence *found = value;
    const Instr *mi = event->instr;
    if ((event->kind != EVENT_INSTR_ENTERS && event->kind != EVENT_INSTR_LEAVES) ||
        !(tests_exec(mi) || instr_writes(mi, REG_EXEC)))
        return event->kind != EVENT_BLOCKS;
    bool leaves = event->kind == EVENT_INSTR_LEAVES;
    found->is_stale |= leaves ? found->away.block != NULL
                              : mi->id != found->away.id || mi->block != found->away.block ||
                                    mi->opcode != found->away.opcode;
    found->away = leaves ? *mi : (Instr){0};
    return true;
}

static const Divergence *divergence_of(Function *fn)
{
    static const CacheKind kind = {new_survey, free_survey, observe};
    Divergence *found = cache_get(fn, &kind);
    unsigned edition = graph_of(fn)->edition;
    if (found->is_stale || found->away.block || found->edition != edition) {
        g_hash_table_remove_all(found->loops);
        *found =
            (Divergence){found->loops, .second_entry = find_second_entry(fn), .edition = edition};
        FOR_BLOCKS (block, fn)
            survey_block(fn, found, block);
    }
    return found;
}

static bool has_one_back_edge(Function *fn, const Loop *loop)
{
    BlockList predecessors = cfg_predecessors(fn, loop->header);
    unsigned count = 0;
    for (unsigned i = 0; i < predecessors.count && count < 2; i++)
        count += cfg_loop_contains(fn, loop, predecessors.blocks[i]);
    return count == 1;
}

static bool refuse_loop(Function *fn, const Block *header, const Operand *scalar, Label *why)
{
    if (why)
        *why = label_printf("lanes leave the loop at bb.%u at different times, and %s keeps only "
                            "the value of the last trip",
                            header->head->number, operand_label(fn, scalar).text);
    return false;
}

bool divergence_keeps_scalar(Function *fn, const Operand *scalar, const Instr *copy,
                             const Instr *user, Label *why)
{
    if (copy->block == user->block || !operand_is_virtual(scalar) ||
        reg_banks(fn, scalar->reg) != BANK_SGPR)
        return true;
    const Instr *def = vreg_first_def(fn, scalar->reg);
    const Graph *graph = graph_of(fn);
    if (!def || !graph->may_cycle[graph_position(graph, def->block)] ||
        !graph->may_cycle[graph_position(graph, copy->block)])
        return true;
    const Divergence *found = divergence_of(fn);
    if (found->second_entry && found->cycle_writes_exec)
        return refuse_loop(fn, found->second_entry, scalar, why);
    for (const Loop *loop = cfg_loop_of(fn, copy->block); loop; loop = loop->parent) {
        bool holds_user = cfg_loop_contains(fn, loop, user->block);
        bool has_one = holds_user && has_one_back_edge(fn, loop);
        if (!has_one && cfg_loop_contains(fn, loop, def->block) &&
            g_hash_table_contains(found->loops, loop->header))
            return refuse_loop(fn, loop->header, scalar, why);
        if (holds_user)
            break;
    }
    return true;
}

bool divergence_lanes_were_active(Function *fn, const Instr *from, const Instr *to, Label *why)
{
    int distance = 0;
    const Instr *mi;
    for (mi = from->next; mi && mi != to && !instr_is(mi, IS_TERMINATOR); mi = mi->next) {
        if (++distance > HOIST_WINDOW)
            return refuse_at(why, "it is too far from", from);
        if (instr_writes(mi, REG_EXEC) && !instr_is(mi, IS_CALL))
            return refuse_at(why, "exec is written on the way, at", mi);
    }
    if (mi == to)
        return true;
    /* Structured control flow enables no lane that did not pass through a dominator's end. */
    const Instr *raw_write = divergence_of(fn)->raw_write;
    if (raw_write)
        return refuse_at(why, "it is in another block, and exec is written at", raw_write);
    return divergence_keeps_scalar(fn, from->operands, from, to, why);
}
