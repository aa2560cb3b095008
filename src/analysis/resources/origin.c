/* Several instructions may have made what a register holds. An accumulator has its first zero and
 * its update in the loop, and it is the update that a user would change, so the write in the
 * deepest loop is chosen. A zero on its way into a loop has not met that update yet: it is followed
 * forwards to its reader, and the question is asked again there.
 *
 * Variables are found the same way. Each DBG_VALUE is traced back to the write that it describes,
 * and whatever comes from that write has its name, in whichever register it ends up. */
#include "analysis/resources/origin.h"

#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"
#include "analysis/live/liveness.h"
#include "function/variables.h"
#include "ir/cache.h"
#include "ir/tokens.h"
#include "llvmir/attributes.h"
#include "target/traits.h"

/* A DBG_VALUE that matters stands near its value's def; LiveDebugValues repeats it in every block.
 */
enum { STEPS_FOR_A_VALUE = 100000, STEPS_FOR_A_VARIABLE = 32, MOST_COPIES_AHEAD = 8 };

static bool is_constant(const Instr *mi)
{
    return mi->opcode == OP_IMPLICIT_DEF || mi->opcode == OP_G_CONSTANT ||
           mi->opcode == OP_G_FCONSTANT ||
           (instr_explicit_count(mi) == 2 && operand_is_imm(&mi->operands[1]));
}

static unsigned blame_rank(Function *fn, const Instr *mi)
{
    enum { HAS_LINE = 2, LOOP_LEVEL = 4, COMPUTES = 1 << 20 };
    if (!mi)
        return 1;
    const Loop *loop = cfg_loop_of(fn, mi->block);
    return mi->opcode == OP_IMPLICIT_DEF
               ? 0
               : (is_constant(mi) ? 0 : COMPUTES) + (loop ? loop->depth : 0) * LOOP_LEVEL +
                     (source_loc_of(fn, mi) ? HAS_LINE : 0) + 1;
}

/* The nearest of those that rank highest. Its storage has no kind if there is none. */
static StorageWrite most_to_blame(Function *fn, const GArray *writes)
{
    StorageWrite best = {0};
    for (unsigned i = 0; i < writes->len; i++) {
        StorageWrite write = g_array_index(writes, StorageWrite, i);
        if (!i || blame_rank(fn, write.instr) > blame_rank(fn, best.instr))
            best = write;
    }
    return best;
}

/* Variables. */

typedef struct NamedWrite {
    StorageWrite write;
    const char *variable;
    unsigned inline_depth;
} NamedWrite;

static unsigned hash_write(const void *key)
{
    const StorageWrite *write = key;
    return g_direct_hash(write->instr) * 31 + write->storage.reg + write->storage.index;
}

static gboolean same_write(const void *a, const void *b)
{
    const StorageWrite *one = a, *other = b;
    return one->instr == other->instr && storage_key(one->storage) == storage_key(other->storage);
}

/* A value that is passed to an inlined function gets its parameter's name too. The caller's wins.
 */
static void name_value_at(GHashTable *names, Function *fn, Storage storage, Point point,
                          NamedWrite named)
{
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(StorageWrite));
    storage_find_writes(fn, storage, point, true, STEPS_FOR_A_VARIABLE, writes);
    named.write = most_to_blame(fn, writes);
    const NamedWrite *rival = g_hash_table_lookup(names, &named);
    if (named.write.storage.kind && (!rival || named.inline_depth < rival->inline_depth))
        g_hash_table_add(names, g_memdup2(&named, sizeof named));
}

/* DBG_VALUE location, offset, variable, expression. With DW_OP_stack_value the variable is only
 * worked out from the location. */
static const char *described_variable(Function *fn, const Instr *mi)
{
    const Operand *op = mi->operands;
    if (mi->opcode != OP_DBG_VALUE || mi->count < 4 || !operand_is_reg(op) || !op->reg ||
        op[2].kind != OPERAND_TEXT || op[3].kind != OPERAND_TEXT ||
        strstr(op[3].symbol->text, "DW_OP_stack_value"))
        return NULL;
    return source_variable_name(fn, op[2].symbol->text);
}

static void name_values(GHashTable *names, Function *fn, Instr *mi)
{
    const Operand *op = mi->operands;
    NamedWrite named = {.variable = described_variable(fn, mi)};
    if (!named.variable || (!mi->block && !(operand_is_virtual(op) && vreg_first_def(fn, op->reg))))
        return;
    named.inline_depth = source_loc_inline_depth(fn, mi);
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(StorageWrite));
    for (unsigned dword = 0; 2 * dword < operand_width(fn, op); dword++) {
        Storage storage = storage_of_operand(op, dword);
        /* A scheduler may leave a DBG_VALUE above the def, or past the last use. */
        if (operand_is_virtual(op))
            storage_all_writes(fn, storage, g_array_set_size(writes, 0));
        if (mi->block && writes->len != 1)
            name_value_at(names, fn, storage, point_before(mi), named);
        for (unsigned i = 0; i < writes->len && (!mi->block || writes->len == 1); i++)
            name_value_at(names, fn, storage,
                          point_after(g_array_index(writes, StorageWrite, i).instr), named);
    }
}

/* LLVM takes the DBG_VALUEs out while it allocates registers. The history still has them. */
static void *make_names(Function *fn)
{
    GHashTable *names = g_hash_table_new_full(hash_write, same_write, g_free, NULL);
    FOR_ALL_INSTRS (mi, fn)
        name_values(names, fn, mi);
    bool were_taken_out = !g_hash_table_size(names);
    for (unsigned id = 0; were_taken_out && id < instr_count(fn); id++)
        name_values(names, fn, fn->instrs->pdata[id]);
    return names;
}

static const char *variable_of(Function *fn, StorageWrite write)
{
    static const CacheKind kind = {make_names, (GDestroyNotify)g_hash_table_unref, NULL};
    const NamedWrite *named = g_hash_table_lookup(cache_get(fn, &kind), &write);
    return named ? named->variable : NULL;
}

/* Origins. */

static Instr *next_reader(Function *fn, Storage storage, Point point)
{
    if (storage.kind != STORAGE_REG || !live_parts(fn, storage.reg, point))
        return NULL;
    return live_cause(fn, storage.reg, point).use;
}

static void add_writes_ahead(GArray *writes, Function *fn, Storage storage, Point point)
{
    for (unsigned copies = 0; copies < MOST_COPIES_AHEAD; copies++) {
        Instr *reader = next_reader(fn, storage, point);
        if (!reader)
            return;
        Storage copy = storage_copied_to(fn, reader, storage);
        point = copy.kind ? point_after(reader) : point_before(reader);
        storage = copy.kind ? copy : storage;
        storage_find_writes(fn, storage, point, true, STEPS_FOR_A_VALUE, writes);
        if (!copy.kind)
            return;
    }
}

static const SourceLoc *first_located_user(Function *fn, StorageWrite write)
{
    for (unsigned hops = 0; hops < MOST_COPIES_AHEAD; hops++) {
        Instr *reader = next_reader(fn, write.storage, point_after(write.instr));
        if (!reader || source_loc_of(fn, reader))
            return reader ? source_loc_of(fn, reader) : NULL;
        if (!reader->count || !operand_is_def(reader->operands))
            return NULL;
        Storage copy = storage_copied_to(fn, reader, write.storage);
        write = (StorageWrite){reader, copy.kind ? copy : storage_of_operand(reader->operands, 0)};
    }
    return NULL;
}

static void find_variable(ValueOrigin *origin, Function *fn, StorageWrite best,
                          const GArray *writes)
{
    origin->variable = variable_of(fn, best);
    if (!origin->variable && best.instr)
        origin->variable = variable_by_ir(fn, best.instr);
    for (unsigned i = 0; !origin->variable && i < writes->len; i++) {
        StorageWrite other = g_array_index(writes, StorageWrite, i);
        if (!other.instr || !is_constant(other.instr))
            origin->variable = variable_of(fn, other);
    }
    if (!origin->variable && best.instr)
        origin->is_inferred = (origin->variable = variable_by_source(fn, best.instr));
}

ValueOrigin origin_of(Function *fn, Storage storage, Point point)
{
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(StorageWrite));
    storage_find_writes(fn, storage, point, true, STEPS_FOR_A_VALUE, writes);
    StorageWrite best = most_to_blame(fn, writes);
    if (best.instr && is_constant(best.instr)) {
        add_writes_ahead(writes, fn, storage, point);
        best = most_to_blame(fn, writes);
    }
    ValueOrigin origin = {
        .def = best.instr,
        .reg = best.storage.kind == STORAGE_REG ? best.storage.reg : NO_REG,
        .loc = best.instr ? source_loc_of(fn, best.instr) : NULL,
    };
    if (best.instr && !origin.loc && span_length(ir_attachment(ir_function_of(fn), "dbg")))
        origin.needed_at = first_located_user(fn, best);
    find_variable(&origin, fn, best, writes);
    return origin;
}

ValueOrigin origin_of_reg(Function *fn, Reg reg, Point point)
{
    PartMask parts = live_parts(fn, reg, point);
    return origin_of(fn, storage_of_reg(reg, parts ? __builtin_ctzll(parts) / 2 : 0), point);
}

ValueOrigin origin_near(Function *fn, const Operand *op, Instr *mi)
{
    bool is_before = mi && !live_parts(fn, op->reg, point_after(mi));
    if (!mi || (is_before && !live_parts(fn, op->reg, point_before(mi)))) {
        is_before = false;
        mi = reg_is_virtual(op->reg) ? vreg_first_def(fn, op->reg) : mi;
    }
    if (!mi)
        return (ValueOrigin){0};
    Point point = is_before ? point_before(mi) : point_after(mi);
    return op->subreg ? origin_of(fn, storage_of_operand(op, 0), point)
                      : origin_of_reg(fn, op->reg, point);
}

ValueOrigin origin_of_instr(Function *fn, Instr *mi)
{
    SpillMove move = storage_spill_move(fn, mi);
    if (move.role == SPILL_SAVE)
        return origin_of(fn, move.place, point_after(mi));
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) && op->reg && !(op->flags & REG_IMPLICIT))
            return origin_of(fn, storage_of_operand(op, 0), point_after(mi));
    return (ValueOrigin){0};
}

Label origin_ir_name(Function *fn, const Instr *mi)
{
    const Operand *first = mi->operands;
    if (mi->count && operand_is_def(first) && operand_is_virtual(first) &&
        vreg_of(fn, first->reg)->name)
        return reg_label(fn, first->reg);
    FOR_MEMORY_OPERANDS (mem, mi) {
        if (!span_length(mem.name) || span_is(mem.name, "<badref>"))
            continue;
        if (mem.base == MEM_BASE_GLOBAL)
            return label_printf("@%.*s", SPAN_ARGS(mem.name));
        bool loads = mem.base == MEM_BASE_IR_VALUE && !(mem.flags & MEM_STORE);
        const char *loaded = loads ? variable_loaded_from(fn, mem.name) : NULL;
        if (loaded)
            return label_printf("%%%s", loaded);
        if (mem.base == MEM_BASE_IR_VALUE || mem.base == MEM_BASE_STACK_OBJECT)
            return label_printf("*%%%.*s", SPAN_ARGS(mem.name));
    }
    return (Label){""};
}

Label origin_name(Function *fn, ValueOrigin origin)
{
    return origin.variable                                  ? span_label(span_of(origin.variable))
           : origin.def && !origin.loc && !origin.needed_at ? origin_ir_name(fn, origin.def)
                                                            : (Label){""};
}

Label origin_place(Function *fn, ValueOrigin origin)
{
    if (origin.loc)
        return source_loc_chain_label(origin.loc);
    if (origin.needed_at)
        return label_printf("for %s", source_loc_chain_label(origin.needed_at).text);
    if (!origin.def)
        return origin.reg ? label_printf("input %s", reg_label(fn, origin.reg).text)
                          : (Label){"undefined"};
    const BlockHead *head = origin.def->block->head;
    return label_printf("%.*s in bb.%u%.*s", SPAN_ARGS(opcode_family(origin.def->opcode)),
                        head->number, (int)strcspn(head->label, " "), head->label);
}

Label origin_label(Function *fn, ValueOrigin origin)
{
    Label name = origin_name(fn, origin), place = origin_place(fn, origin);
    return *name.text ? label_printf("%s (%s)", name.text, place.text) : place;
}
