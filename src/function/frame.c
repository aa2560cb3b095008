#include "function/frame.h"

#include "ir/cache.h"
#include "text/header.h"

typedef struct FrameTable {
    FrameInfo info;
    GArray *slots;
    GHashTable *by_id; /* slot_key -> FrameSlot */
    GStringChunk *names;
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

static void *find_lowered(Function *fn)
{
    const FrameInfo *frame = frame_of(fn);
    bool *is_lowered = g_new(bool, 1);
    *is_lowered = frame->knows_call_frames || !frame->is_described;
    for (const Instr *mi = function_first_instr(fn); mi && *is_lowered; mi = instr_after(mi))
        *is_lowered = !awaits_lowering(mi);
    return is_lowered;
}

bool frame_is_lowered(Function *fn)
{
    static const CacheKind kind = {find_lowered, g_free, NULL};
    return *(bool *)cache_get(fn, &kind);
}

const FrameSlot *frame_spill_slot(Function *fn, const Instr *mi)
{
    if (instr_is(mi, IS_SPILL))
        FOR_OPERANDS (op, mi)
            if (op->kind == OPERAND_FRAME)
                return frame_slot_of_operand(fn, op);
    if (!mi->memory || mi->opcode == OP_BUNDLE || !strstr(mi->memory, "stack."))
        return NULL;
    FOR_MEMORY_OPERANDS(mem, mi)
    {
        const FrameSlot *slot = frame_slot_of_memory(fn, &mem);
        if (slot && slot->is_spill_slot)
            return slot;
    }
    return NULL;
}

SpillRole frame_spill_role(Function *fn, const Instr *mi)
{
    if (mi->opcode == OP_SI_SPILL_S32_TO_VGPR)
        return SPILL_SAVE;
    if (mi->opcode == OP_SI_RESTORE_S32_FROM_VGPR)
        return SPILL_RELOAD;
    if (!instr_is(mi, IS_SPILL) && !frame_spill_slot(fn, mi))
        return SPILL_NONE;
    return instr_is(mi, IS_STORES) ? SPILL_SAVE : SPILL_RELOAD;
}
