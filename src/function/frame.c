#include "function/frame.h"

#include "ir/cache.h"
#include "target/traits.h"
#include "text/header.h"

typedef struct FrameTable {
    FrameInfo info;
    GArray *slots;
    GHashTable *by_id; /* slot_key -> FrameSlot */
    GStringChunk *names;
    uint64_t placed_size, packed_size; /* by the objects' offsets, and were they put end to end */
} FrameTable;

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static int64_t number_at(const json_t *object, const char *key, int64_t fallback)
{
    const char *text = text_at(object, key);
    return *text ? g_ascii_strtoll(text, NULL, 0) : fallback;
}

static bool flag_at(const json_t *object, const char *key)
{
    return g_str_equal(text_at(object, key), "true");
}

static void *slot_key(uint32_t id, bool is_fixed)
{
    return GSIZE_TO_POINTER((size_t)id << 1 | is_fixed);
}

static void read_slots(FrameTable *table, const json_t *list, bool is_fixed)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        FrameSlot slot = {
            .id = number_at(entry, "id", 0),
            .is_fixed = is_fixed,
            .is_spill_slot = g_str_equal(text_at(entry, "type"), "spill-slot"),
            .is_sgpr_spill = g_str_equal(text_at(entry, "stack-id"), "sgpr-spill"),
            .is_variable_sized = g_str_equal(text_at(entry, "type"), "variable-sized"),
            .is_immutable = flag_at(entry, "isImmutable"),
            .has_local_offset = json_object_get(entry, "local-offset"),
            .offset = number_at(entry, "offset", 0),
            .local_offset = number_at(entry, "local-offset", 0),
            .size = MAX(number_at(entry, "size", 0), 0),
            .alignment = MAX(number_at(entry, "alignment", 1), 1),
            .callee_saved = header_reg(json_object_get(entry, "callee-saved-register")),
            .name = g_string_chunk_insert_const(table->names, text_at(entry, "name")),
            .variable =
                g_string_chunk_insert_const(table->names, text_at(entry, "debug-info-variable")),
        };
        table->info.has_variable_sized |= slot.is_variable_sized;
        g_array_append_val(table->slots, slot);
    }
}

static uint64_t align_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Dumps do not give it. Lowering the frame erases the pseudos that do, but the history keeps them.
 */
static uint64_t largest_call_frame(const Function *fn)
{
    uint64_t largest = 0;
    for (unsigned id = 0; id < instr_count(fn); id++) {
        const Instr *mi = fn->instrs->pdata[id];
        if (mi->opcode == OP_ADJCALLSTACKDOWN && mi->count && operand_is_imm(mi->operands))
            largest = MAX(largest, (uint32_t)mi->operands->imm);
    }
    return largest;
}

static void measure(FrameTable *table, const Function *fn)
{
    FrameInfo *frame = &table->info;
    uint64_t alignment = frame->has_calls || frame->has_variable_sized ? STACK_ALIGNMENT : 1;
    for (const FrameSlot *slot = frame->slots; slot && slot < frame->slots + frame->count; slot++) {
        if (slot->is_sgpr_spill)
            continue;
        frame->max_alignment = MAX(frame->max_alignment, slot->is_fixed ? 1 : slot->alignment);
        table->placed_size = MAX(table->placed_size, (uint64_t)MAX(slot->offset, 0) + slot->size);
        table->packed_size = align_up(table->packed_size, slot->alignment) + slot->size;
    }
    alignment = MAX(alignment, frame->max_alignment);
    uint64_t outgoing = frame->has_calls && !frame->has_variable_sized ? largest_call_frame(fn) : 0;
    table->placed_size = align_up(table->placed_size + outgoing, alignment);
    table->packed_size = align_up(table->packed_size + outgoing, alignment);
}

static void *make_table(Function *fn)
{
    const json_t *facts = header_value(fn, "frameInfo");
    int64_t call_frame = number_at(facts, "maxCallFrameSize", UINT32_MAX);
    FrameTable *table = g_new(FrameTable, 1);
    *table = (FrameTable){
        .info = {.is_described = facts,
                 .knows_call_frames = call_frame != UINT32_MAX,
                 .knows_callee_saves = flag_at(facts, "isCalleeSavedInfoValid"),
                 .has_calls = flag_at(facts, "hasCalls"),
                 .stack_size = number_at(facts, "stackSize", 0),
                 .max_alignment = MAX(number_at(facts, "maxAlignment", 1), 1),
                 .max_call_frame_size = call_frame == UINT32_MAX ? 0 : call_frame,
                 .local_frame_size = number_at(facts, "localFrameSize", 0)},
        .slots = g_array_new(false, false, sizeof(FrameSlot)),
        .by_id = g_hash_table_new(NULL, NULL),
        .names = g_string_chunk_new(256),
    };
    read_slots(table, header_value(fn, "stack"), false);
    read_slots(table, header_value(fn, "fixedStack"), true);
    table->info.count = table->slots->len;
    table->info.slots = (const FrameSlot *)table->slots->data;
    for (unsigned i = 0; i < table->info.count; i++) {
        FrameSlot *slot = &g_array_index(table->slots, FrameSlot, i);
        g_hash_table_insert(table->by_id, slot_key(slot->id, slot->is_fixed), slot);
    }
    measure(table, fn);
    return table;
}

static void free_table(void *value)
{
    FrameTable *table = value;
    g_array_unref(table->slots);
    g_hash_table_unref(table->by_id);
    g_string_chunk_free(table->names);
    g_free(table);
}

static const FrameTable *table_of(Function *fn)
{
    static const CacheKind kind = {make_table, free_table, cache_holds_until_header};
    return cache_get(fn, &kind);
}

const FrameInfo *frame_of(Function *fn)
{
    return &table_of(fn)->info;
}

const FrameSlot *frame_find(Function *fn, uint32_t id, bool is_fixed)
{
    return g_hash_table_lookup(table_of(fn)->by_id, slot_key(id, is_fixed));
}

const FrameSlot *frame_slot_of_operand(Function *fn, const Operand *op)
{
    return op->kind == OPERAND_FRAME ? frame_find(fn, op->symbol->number, op->symbol->fixed) : NULL;
}

const FrameSlot *frame_slot_of_memory(Function *fn, const MemOperand *operand)
{
    bool is_fixed = operand->base == MEM_BASE_FIXED_OBJECT;
    return is_fixed || operand->base == MEM_BASE_STACK_OBJECT
               ? frame_find(fn, operand->object, is_fixed)
               : NULL;
}

bool frame_names_slot(const char *word)
{
    return g_str_has_prefix(word, "%stack.") || g_str_has_prefix(word, "%fixed-stack.");
}

const FrameSlot *frame_find_named(Function *fn, const char *word, GError **error)
{
    const char *digits = strchr(word, '.') + 1;
    char *end;
    uint64_t id = g_ascii_strtoull(digits, &end, 10);
    bool is_number = g_ascii_isdigit(*digits) && (!*end || *end == '.') && id <= UINT32_MAX;
    const FrameSlot *slot = is_number ? frame_find(fn, id, g_str_has_prefix(word, "%fixed")) : NULL;
    if (!slot)
        diag_fail(error, "%s has no stack object %s", fn->name, word);
    return slot;
}

Label frame_slot_label(const FrameSlot *slot)
{
    return label_printf("%%%sstack.%u", slot->is_fixed ? "fixed-" : "", slot->id);
}

static bool awaits_lowering(const Instr *mi)
{
    if (instr_is_debug(mi))
        return false;
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_FRAME || operand_is_virtual(op))
            return true;
    return mi->opcode == OP_ADJCALLSTACKUP;
}

static void *count_waiting(Function *fn)
{
    size_t *waiting = g_new0(size_t, 1);
    FOR_ALL_INSTRS (mi, fn)
        *waiting += awaits_lowering(mi);
    return waiting;
}

static bool observe_waiting(void *value, const Event *event)
{
    size_t *waiting = value;
    if (event->kind == EVENT_INSTR_ENTERS)
        *waiting += awaits_lowering(event->instr);
    if (event->kind == EVENT_INSTR_LEAVES)
        *waiting -= awaits_lowering(event->instr);
    return event->kind != EVENT_BLOCKS;
}

bool frame_is_lowered(Function *fn)
{
    static const CacheKind kind = {count_waiting, g_free, observe_waiting};
    const FrameInfo *frame = frame_of(fn);
    return (frame->knows_call_frames || !frame->is_described) && !*(size_t *)cache_get(fn, &kind);
}

uint64_t frame_size(Function *fn)
{
    const FrameTable *table = table_of(fn);
    return table->info.stack_size ?: frame_is_lowered(fn) ? table->placed_size : table->packed_size;
}

Reg frame_scratch_descriptor(Function *fn)
{
    Reg reg = header_info_reg(fn, "scratchRSrcReg");
    return reg == REG_PRIVATE_RSRC_REG ? NO_REG : reg;
}

const FrameSlot *frame_spill_slot(Function *fn, const Instr *mi)
{
    if (instr_is(mi, IS_SPILL))
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_FRAME)
                return frame_slot_of_operand(fn, op);
    if (!mi->memory || mi->opcode == OP_BUNDLE || !strstr(mi->memory, "stack."))
        return NULL;
    FOR_MEMORY_OPERANDS (mem, mi) {
        const FrameSlot *slot = frame_slot_of_memory(fn, &mem);
        if (slot && slot->is_spill_slot)
            return slot;
    }
    return NULL;
}

SpillRole frame_spill_role(Function *fn, const Instr *mi)
{
    if (opcode_has(mi->opcode, TRAIT_LANE_SPILL))
        return opcode_has(mi->opcode, TRAIT_WRITES_LANE) ? SPILL_SAVE : SPILL_RELOAD;
    if (!instr_is(mi, IS_SPILL) && !frame_spill_slot(fn, mi))
        return SPILL_NONE;
    return instr_is(mi, IS_STORES) ? SPILL_SAVE : SPILL_RELOAD;
}
