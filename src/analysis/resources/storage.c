/* Reaching definitions, found on demand. One pass over the function lists each dword's writes in
 * layout order. A search then needs a binary search for each block that it enters: the last write
 * above the point if the block has one, or else the same question at the end of each predecessor.
 */
#include "analysis/resources/storage.h"

#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"
#include "analysis/live/liveness.h"
#include "analysis/resources/usage.h"
#include "ir/cache.h"

Storage storage_of_reg(Reg reg, unsigned dword)
{
    if (reg_is_virtual(reg))
        return (Storage){STORAGE_REG, .reg = reg, .index = dword};
    return reg ? (Storage){STORAGE_REG, .reg = REG_OF_DWORDS(phys_first_dword(reg) + dword, 1)}
               : (Storage){0};
}

Storage storage_of_operand(const Operand *op, unsigned dword)
{
    return operand_is_reg(op) ? storage_of_reg(op->reg, subreg_first(op->subreg) / 2 + dword)
                              : (Storage){0};
}

/* GLib hashes a direct key by its low half, so the high one is mixed into it. No two pairs collide.
 */
static void *key_of_pair(uint32_t high, uint32_t low)
{
    const uint32_t golden_ratio = 0x9e3779b9;
    return GSIZE_TO_POINTER((uint64_t)high << 32 | (low ^ high * golden_ratio));
}

void *storage_key(Storage storage)
{
    uint32_t id =
        storage.kind == STORAGE_SLOT ? storage.slot->id << 1 | storage.slot->is_fixed : storage.reg;
    return key_of_pair(id, storage.index << 2 | storage.kind);
}

static unsigned operand_dwords(const Function *fn, const Operand *op)
{
    return operand_is_reg(op) && op->reg ? (operand_width(fn, op) + 1) / 2 : 0;
}

/* Which of an operand's dwords it is, or -1. */
static int dword_within(const Function *fn, const Operand *op, Storage storage)
{
    Storage first = storage_of_operand(op, 0);
    if (first.kind != storage.kind || reg_is_virtual(first.reg) != reg_is_virtual(storage.reg) ||
        (reg_is_virtual(first.reg) && first.reg != storage.reg))
        return -1;
    unsigned dword = reg_is_virtual(first.reg)
                         ? storage.index - first.index
                         : phys_first_dword(storage.reg) - phys_first_dword(first.reg);
    return dword < operand_dwords(fn, op) ? (int)dword : -1;
}

static SpillMove lane_move(Function *fn, LaneAccess access)
{
    if (!access.is_pseudo && !usage_is_spill_vgpr(fn, access.vgpr->reg))
        return (SpillMove){0};
    return (SpillMove){access.writes ? SPILL_SAVE : SPILL_RELOAD,
                       access.sgpr,
                       {STORAGE_LANE, .reg = access.vgpr->reg, .index = access.lane},
                       1};
}

SpillMove storage_spill_move(Function *fn, const Instr *mi)
{
    enum { DWORD_BYTES = 4 };
    LaneAccess access = usage_lane_access(mi);
    if (access.vgpr)
        return lane_move(fn, access);
    const FrameSlot *slot = frame_spill_slot(fn, mi);
    if (!slot || !mi->count)
        return (SpillMove){0};
    const Operand *data = instr_operand(mi, OPND_VDATA) ?: mi->operands;
    MemOperand memory;
    unsigned first =
        memory_operand_first(mi, &memory) ? (uint16_t)(memory.offset / DWORD_BYTES) : 0;
    return (SpillMove){frame_spill_role(fn, mi),
                       data,
                       {STORAGE_SLOT, .slot = slot, .index = first},
                       operand_dwords(fn, data)};
}

/* What each instruction writes. */

/* Code that moves a tuple a piece at a time names the whole of it as an implicit def. */
static bool really_writes(const Instr *mi, const Operand *op)
{
    if (!operand_is_def(op) || !op->reg)
        return false;
    if (!(op->flags & REG_IMPLICIT))
        return true;
    return instr_is(mi, IS_CALL | IS_VARIADIC) || reg_overlaps(op->reg, REG_VCC);
}

typedef void StorageVisitor(Instr *mi, Storage storage, void *data);

static void visit_written(Function *fn, Instr *mi, StorageVisitor *visit, void *data)
{
    if (mi->opcode == OP_BUNDLE || mi->opcode == OP_KILL || instr_is_debug(mi))
        return;
    SpillMove move = storage_spill_move(fn, mi);
    for (unsigned i = 0; move.role == SPILL_SAVE && i < move.dwords; i++, move.place.index++)
        visit(mi, move.place, data);
    FOR_OPERANDS (op, mi)
        for (unsigned i = 0; really_writes(mi, op) && i < operand_dwords(fn, op); i++)
            visit(mi, storage_of_operand(op, i), data);
}

typedef struct WriteList {
    unsigned id;
    GPtrArray *instrs;
} WriteList;

typedef struct WriteIndex {
    GHashTable *lists;    /* storage_key -> WriteList */
    unsigned *positions;  /* in the layout, by the instruction's id */
    unsigned *block_ends; /* the position after its last instruction, by the block's id */
} WriteIndex;

static void free_list(void *list)
{
    g_ptr_array_unref(((WriteList *)list)->instrs);
    g_free(list);
}

static WriteList *list_of(WriteIndex *index, Storage storage)
{
    WriteList *list = g_hash_table_lookup(index->lists, storage_key(storage));
    if (!list) {
        list = g_new(WriteList, 1);
        *list = (WriteList){g_hash_table_size(index->lists), g_ptr_array_new()};
        g_hash_table_insert(index->lists, storage_key(storage), list);
    }
    return list;
}

static void add_write(Instr *mi, Storage storage, void *index)
{
    g_ptr_array_add(list_of(index, storage)->instrs, mi);
}

static void *make_index(Function *fn)
{
    WriteIndex *index = g_new(WriteIndex, 1);
    *index = (WriteIndex){g_hash_table_new_full(NULL, NULL, NULL, free_list),
                          g_new(unsigned, instr_count(fn)), g_new(unsigned, block_count(fn))};
    unsigned position = 0;
    FOR_BLOCKS (block, fn) {
        FOR_INSTRS (mi, block) {
            index->positions[mi->id] = position++;
            visit_written(fn, mi, add_write, index);
        }
        index->block_ends[block->id] = position;
    }
    return index;
}

static void free_index(void *value)
{
    WriteIndex *index = value;
    g_hash_table_unref(index->lists);
    g_free(index->positions);
    g_free(index->block_ends);
    g_free(index);
}

static WriteIndex *index_of(Function *fn)
{
    static const CacheKind kind = {make_index, free_index, NULL};
    return cache_get(fn, &kind);
}

void storage_all_writes(Function *fn, Storage storage, GArray *writes)
{
    const GPtrArray *instrs = list_of(index_of(fn), storage)->instrs;
    for (unsigned i = 0; i < instrs->len; i++)
        g_array_append_vals(writes, &(StorageWrite){instrs->pdata[i], storage}, 1);
}

/* Copies. */

typedef struct StorageAt {
    Storage storage;
    Point point;
} StorageAt;

static bool is_move(const Instr *mi)
{
    switch (mi->opcode) {
    case OP_S_MOV_B32:
    case OP_S_MOV_B64:
    case OP_V_MOV_B32_e32:
    case OP_V_MOV_B64_e32:
    case OP_V_MOV_B64_PSEUDO:
    case OP_V_ACCVGPR_READ_B32_e64:
    case OP_V_ACCVGPR_WRITE_B32_e64:
    case OP_V_ACCVGPR_MOV_B32: return true;
    default: return instr_is_copy(mi);
    }
}

static void add_source(GArray *sources, Instr *mi, const Operand *op, unsigned dword)
{
    if (operand_reads(op))
        g_array_append_vals(sources,
                            &(StorageAt){storage_of_operand(op, dword), point_of_read(mi, op)}, 1);
}

/* The operand goes to the part that the one after it names. */
static bool add_inserted(GArray *sources, Instr *mi, const Operand *op, unsigned dword)
{
    unsigned first = subreg_first(op[1].subreg) / 2;
    bool covers = dword >= first && 2 * (dword - first) < subreg_parts(op[1].subreg);
    if (covers)
        add_source(sources, mi, op, dword - first);
    return covers;
}

/* Appends, as StorageAt, where an instruction takes the dword that it writes there from. It returns
 * false if it computes it. */
static bool add_sources(GArray *sources, Function *fn, Instr *mi, Storage written)
{
    SpillMove move = storage_spill_move(fn, mi);
    if (move.role == SPILL_SAVE && written.kind != STORAGE_REG)
        return add_source(sources, mi, move.data, written.index - move.place.index), true;
    const Operand *op = mi->operands;
    int dword = mi->count > 1 ? dword_within(fn, move.role ? move.data : op, written) : -1;
    if (dword < 0)
        return false;
    if (move.role) {
        move.place.index += dword;
        g_array_append_vals(sources, &(StorageAt){move.place, point_before(mi)}, 1);
    } else if (instr_is_phi(mi) || (is_move(mi) && operand_is_reg(&op[1]))) {
        for (int i = 1; i < (instr_is_phi(mi) ? mi->count : 2); i += 2)
            add_source(sources, mi, &op[i], dword);
    } else if (mi->opcode == OP_REG_SEQUENCE) {
        for (int i = 1; i + 1 < mi->count; i += 2)
            add_inserted(sources, mi, &op[i], dword);
    } else if (mi->opcode == OP_INSERT_SUBREG && mi->count > 3) {
        if (!add_inserted(sources, mi, &op[2], dword))
            add_source(sources, mi, &op[1], dword);
    } else {
        return false;
    }
    return true;
}

typedef struct CopySearch {
    Function *fn;
    GArray *sources;
    Storage from, to;
} CopySearch;

static void try_destination(Instr *mi, Storage written, void *data)
{
    CopySearch *search = data;
    add_sources(g_array_set_size(search->sources, 0), search->fn, mi, written);
    for (unsigned i = 0; i < search->sources->len && !search->to.kind; i++)
        if (storage_key(g_array_index(search->sources, StorageAt, i).storage) ==
            storage_key(search->from))
            search->to = written;
}

Storage storage_copied_to(Function *fn, Instr *mi, Storage from)
{
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(StorageAt));
    CopySearch search = {.fn = fn, .sources = sources, .from = from};
    visit_written(fn, mi, try_destination, &search);
    return search.to;
}

/* The search. */

static Instr *last_write_above(const WriteIndex *index, const WriteList *list, Point point)
{
    unsigned limit =
        point.before ? index->positions[point.before->id] : index->block_ends[point.block->id];
    unsigned low = 0, high = list->instrs->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (index->positions[((Instr *)list->instrs->pdata[middle])->id] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    Instr *last = low ? list->instrs->pdata[low - 1] : NULL;
    return last && last->block == point.block ? last : NULL;
}

static bool is_input(Function *fn, Storage storage)
{
    return storage.kind == STORAGE_REG && (live_is_listed_in(fn->first, storage.reg) ||
                                           live_parts(fn, storage.reg, point_at_start(fn->first)));
}

void storage_find_writes(Function *fn, Storage storage, Point point, bool through_copies,
                         unsigned most_steps, GArray *writes)
{
    WriteIndex *index = index_of(fn);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(StorageAt));
    g_array_append_vals(queue, &(StorageAt){storage, point}, 1);
    for (unsigned next = 0; next < MIN(queue->len, most_steps); next++) {
        StorageAt at = g_array_index(queue, StorageAt, next);
        const WriteList *list = list_of(index, at.storage);
        /* Only a physical register can hold a value that no instruction wrote. */
        bool is_sole = list->instrs->len == 1 &&
                       (at.storage.kind != STORAGE_REG || reg_is_virtual(at.storage.reg));
        Instr *writer = is_sole ? list->instrs->pdata[0] : last_write_above(index, list, at.point);
        uint32_t visit = writer ? writer->id << 1 | 1 : at.point.block->id << 1;
        if (!g_hash_table_add(seen, key_of_pair(list->id, visit)))
            continue;
        if (writer ? !through_copies || !add_sources(queue, fn, writer, at.storage)
                   : at.point.block == fn->first && is_input(fn, at.storage))
            g_array_append_vals(writes, &(StorageWrite){writer, at.storage}, 1);
        BlockList predecessors = writer ? (BlockList){0} : cfg_predecessors(fn, at.point.block);
        for (unsigned i = 0; i < predecessors.count; i++)
            g_array_append_vals(queue,
                                &(StorageAt){at.storage, point_at_end(predecessors.blocks[i])}, 1);
    }
}
