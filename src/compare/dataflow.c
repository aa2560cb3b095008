/* Each dword that an instruction reads has an edge from every definition that reaches it. One walk
 * over a block finds those within it, and a search back through the predecessors finds the rest.
 *
 * The keys come from colour refinement, as in the Weisfeiler-Leman test: in each round an
 * instruction takes in the keys of those that it reads from and of those that read from it. */
#include "compare/dataflow.h"

#include "analysis/cfg/cfg.h"
#include "compare/key.h"
#include "compare/spelling.h"
#include "target/dwords.h"

typedef struct FlowEdge {
    const Instr *from; /* NULL for what the function is given */
    uint64_t label; /* which dword of which result it carries, and to which dword of an operand */
} FlowEdge;

typedef struct EdgeRun {
    unsigned first, count;
} EdgeRun;

struct Dataflow {
    GArray *edges;
    EdgeRun *runs; /* by id */
    uint64_t *keys[DATAFLOW_REACHES];
};

/* A dword of a register, physical or virtual. */
typedef uint32_t Unit;
enum { UNITS_PER_VREG = 32 };

typedef struct Tracer {
    Function *fn;
    Dataflow *dataflow;
    GHashTable *
        *writes; /* by block id: unit -> its last FlowEdge there; the label is the result's */
    GHashTable *entering; /* unit -> GArray of FlowEdge, for the present block */
    unsigned *visits;     /* by block id: the last search that came there */
    unsigned search;
    Arena arena;
} Tracer;

/* Implicit operands for tuples and for exec say nothing of where values go. */
static bool carries_value(const Instr *mi, const Operand *op)
{
    if (!operand_is_reg(op) || !op->reg || mi->opcode == OP_BUNDLE)
        return false;
    if (reg_is_virtual(op->reg))
        return true;
    unsigned dword = phys_first_dword(op->reg);
    bool is_special = dword >= DWORD_TTMP0 && dword < DWORD_VGPR0;
    bool may_be_implicit = is_special || instr_is(mi, IS_CALL | IS_RETURN);
    return dwords_is_ordinary(dword) && (may_be_implicit || !(op->flags & REG_IMPLICIT));
}

static Unit units_of(const Function *fn, const Instr *mi, const Operand *op, unsigned *count)
{
    if (reg_is_virtual(op->reg)) {
        *count = (operand_width(fn, op) + 1) / 2;
        return DWORD_COUNT + reg_index(op->reg) * UNITS_PER_VREG + subreg_first(op->subreg) / 2;
    }
    Reg reg = dwords_of_operand(&fn->gpu, mi->opcode, op);
    *count = phys_dwords(reg);
    return phys_first_dword(reg);
}

static void note_writes(Tracer *tracer, GHashTable *writes, const Instr *mi)
{
    unsigned result = 0, count;
    FOR_OPERANDS (op, mi) {
        if (!operand_is_def(op) || !carries_value(mi, op))
            continue;
        Unit first = units_of(tracer->fn, mi, op, &count);
        result++;
        for (unsigned i = 0; i < count; i++) {
            FlowEdge edge = {mi, key_mix(result, i)};
            g_hash_table_insert(writes, GUINT_TO_POINTER(first + i),
                                arena_copy(&tracer->arena, &edge, sizeof edge));
        }
    }
}

static GArray *find_entering(Tracer *tracer, Block *block, Unit unit)
{
    GArray *found = g_array_new(false, false, sizeof(FlowEdge));
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    tracer->search++;
    for (g_ptr_array_add(pending, block); pending->len;) {
        block = g_ptr_array_remove_index(pending, pending->len - 1);
        if (!block->prev)
            g_array_append_vals(found, &(FlowEdge){NULL, unit < DWORD_COUNT ? unit : 0}, 1);
        BlockList predecessors = cfg_predecessors(tracer->fn, block);
        for (unsigned i = 0; i < predecessors.count; i++) {
            Block *earlier = predecessors.blocks[i];
            if (tracer->visits[earlier->id] == tracer->search)
                continue;
            tracer->visits[earlier->id] = tracer->search;
            const FlowEdge *write =
                g_hash_table_lookup(tracer->writes[earlier->id], GUINT_TO_POINTER(unit));
            if (write)
                g_array_append_vals(found, write, 1);
            else
                g_ptr_array_add(pending, earlier);
        }
    }
    return found;
}

static void add_edge(Tracer *tracer, FlowEdge write, uint64_t place)
{
    write.label = key_mix(write.label, place);
    g_array_append_val(tracer->dataflow->edges, write);
}

static void trace_unit(Tracer *tracer, GHashTable *so_far, const Instr *mi, const Operand *op,
                       Unit unit, uint64_t place)
{
    /* With one definition there is no need to search, which keeps SSA form linear. */
    const Instr *def = operand_is_virtual(op) ? vreg_sole_def(tracer->fn, op->reg) : NULL;
    const FlowEdge *write =
        g_hash_table_lookup(def ? tracer->writes[def->block->id] : so_far, GUINT_TO_POINTER(unit));
    if (write || def) {
        add_edge(tracer, write ? *write : (FlowEdge){0}, place);
        return;
    }
    GArray *entering = g_hash_table_lookup(tracer->entering, GUINT_TO_POINTER(unit));
    if (!entering)
        g_hash_table_insert(tracer->entering, GUINT_TO_POINTER(unit),
                            entering = find_entering(tracer, mi->block, unit));
    for (unsigned i = 0; i < entering->len; i++)
        add_edge(tracer, g_array_index(entering, FlowEdge, i), place);
}

/* The inputs of a PHI have no order, and implicit operands are known by their registers. */
static void trace_instr(Tracer *tracer, GHashTable *so_far, const Instr *mi)
{
    EdgeRun *run = &tracer->dataflow->runs[mi->id];
    run->first = tracer->dataflow->edges->len;
    unsigned position = 0, count;
    FOR_OPERANDS (op, mi) {
        position += operand_is_use(op) && !instr_is_phi(mi);
        if (operand_is_physical(op) && !(op->flags & REG_IMPLICIT) && !carries_value(mi, op))
            add_edge(tracer, (FlowEdge){NULL, op->reg}, operand_is_def(op) ? 0 : position);
        if (!operand_reads(op) || !carries_value(mi, op))
            continue;
        Unit first = units_of(tracer->fn, mi, op, &count);
        uint64_t place = op->flags & REG_IMPLICIT ? (operand_is_virtual(op) ? 0 : first) : position;
        for (unsigned i = 0; i < count; i++)
            trace_unit(tracer, so_far, mi, op, first + i, key_mix(place, i + 1));
    }
    run->count = tracer->dataflow->edges->len - run->first;
}

static void trace(Dataflow *dataflow, Function *fn)
{
    g_autofree GHashTable **writes = g_new0(GHashTable *, block_count(fn));
    g_autofree unsigned *visits = g_new0(unsigned, block_count(fn));
    g_autoptr(GHashTable) so_far = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) entering =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Tracer tracer = {fn, dataflow, writes, entering, visits, 0, {0}};
    FOR_BLOCKS (block, fn) {
        writes[block->id] = g_hash_table_new(NULL, NULL);
        FOR_INSTRS (mi, block)
            note_writes(&tracer, writes[block->id], mi);
    }
    FOR_BLOCKS (block, fn) {
        g_hash_table_remove_all(so_far);
        g_hash_table_remove_all(entering);
        FOR_INSTRS (mi, block) {
            trace_instr(&tracer, so_far, mi);
            note_writes(&tracer, so_far, mi);
        }
    }
    FOR_BLOCKS (block, fn)
        g_hash_table_unref(writes[block->id]);
    arena_free(&tracer.arena);
}

/* Sums, so that the order of the edges does not count. */
uint64_t dataflow_sources(const Dataflow *dataflow, const Instr *mi, const uint64_t *identities)
{
    EdgeRun run = dataflow->runs[mi->id];
    uint64_t sum = 0;
    for (unsigned i = run.first; i < run.first + run.count; i++) {
        const FlowEdge *edge = &g_array_index(dataflow->edges, FlowEdge, i);
        sum += key_mix(edge->label, edge->from ? identities[edge->from->id] : 0);
    }
    return sum;
}

static void refine(const Dataflow *dataflow, const Function *fn, uint64_t *keys)
{
    g_autofree uint64_t *around = g_new0(uint64_t, instr_count(fn));
    FOR_ALL_INSTRS (mi, fn) {
        EdgeRun run = dataflow->runs[mi->id];
        around[mi->id] += dataflow_sources(dataflow, mi, keys);
        for (unsigned i = run.first; i < run.first + run.count; i++) {
            const FlowEdge *edge = &g_array_index(dataflow->edges, FlowEdge, i);
            if (edge->from)
                around[edge->from->id] += key_mix(~edge->label, keys[mi->id]);
        }
    }
    FOR_ALL_INSTRS (mi, fn)
        keys[mi->id] = key_mix(keys[mi->id], around[mi->id]);
}

Dataflow *dataflow_new(Function *fn)
{
    Dataflow *dataflow = g_new(Dataflow, 1);
    dataflow->edges = g_array_new(false, false, sizeof(FlowEdge));
    dataflow->runs = g_new0(EdgeRun, instr_count(fn));
    trace(dataflow, fn);
    dataflow->keys[0] = g_new0(uint64_t, instr_count(fn));
    FOR_ALL_INSTRS (mi, fn)
        dataflow->keys[0][mi->id] = spelling_key(mi);
    for (unsigned reach = 1; reach < DATAFLOW_REACHES; reach++) {
        dataflow->keys[reach] =
            g_memdup2(dataflow->keys[reach - 1], instr_count(fn) * sizeof(uint64_t));
        for (unsigned round = 0; round < 1U << (reach - 1); round++)
            refine(dataflow, fn, dataflow->keys[reach]);
    }
    return dataflow;
}

void dataflow_free(Dataflow *dataflow)
{
    g_array_unref(dataflow->edges);
    g_free(dataflow->runs);
    for (unsigned reach = 0; reach < DATAFLOW_REACHES; reach++)
        g_free(dataflow->keys[reach]);
    g_free(dataflow);
}

uint64_t dataflow_key(const Dataflow *dataflow, const Instr *mi, unsigned reach)
{
    return instr_is_debug(mi) ? 0 : dataflow->keys[reach][mi->id];
}
