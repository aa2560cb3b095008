#include "analysis/resources/spills.h"

#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "ir/cache.h"

enum { TRIPS_OF_A_LOOP = 10, COST_OF_MEMORY = 10, DEEPEST_WEIGHED = 9 };

static void free_place(void *value)
{
    SpillPlace *spill = value;
    g_array_unref(spill->accesses);
    g_array_unref(spill->values);
    g_free(spill);
}

static bool same_value(const ValueOrigin *a, const ValueOrigin *b)
{
    return (a->variable == b->variable || !a->variable || !b->variable) &&
           (a->loc ? source_loc_same_line(a->loc, b->loc) : a->def == b->def);
}

static void add_value(SpillPlace *spill, ValueOrigin value)
{
    for (unsigned i = 0; i < spill->values->len; i++) {
        ValueOrigin *known = &g_array_index(spill->values, ValueOrigin, i);
        if (same_value(known, &value)) {
            known->variable = known->variable ? known->variable : value.variable;
            return;
        }
    }
    g_array_append_val(spill->values, value);
}

static void add_access(SpillPlace *spill, Function *fn, Instr *mi, SpillMove move)
{
    const Loop *loop = cfg_loop_of(fn, mi->block);
    SpillAccess access = {mi, move.role, loop ? loop->depth : 0};
    g_array_append_val(spill->accesses, access);
    ++*(move.role == SPILL_SAVE ? &spill->saves : &spill->reloads);
    spill->loop_depth = MAX(spill->loop_depth, access.loop_depth);
    bool is_in_memory = move.place.kind == STORAGE_SLOT && !move.place.slot->is_sgpr_spill;
    uint64_t cost = (uint64_t)move.dwords * (is_in_memory ? COST_OF_MEMORY : 1);
    for (unsigned depth = 0; depth < MIN(access.loop_depth, DEEPEST_WEIGHED); depth++)
        cost *= TRIPS_OF_A_LOOP;
    spill->cost += cost;
    if (move.place.kind == STORAGE_SLOT)
        spill->dwords = MAX(spill->dwords, move.place.index + move.dwords);
    /* Asked at a reload, an accumulator's first save has been joined by those in its loop. */
    for (unsigned i = 0; move.role == SPILL_RELOAD && i < move.dwords; i++, move.place.index++) {
        ValueOrigin value = origin_of(fn, move.place, point_before(mi));
        if (value.reg)
            add_value(spill, value);
    }
}

static SpillPlace *new_place(const Function *fn, SpillMove move, Storage place)
{
    SpillPlace *spill = g_new(SpillPlace, 1);
    bool has_reg = operand_is_reg(move.data) && move.data->reg;
    *spill = (SpillPlace){
        .place = place,
        .dwords = 1,
        .bank = has_reg ? pressure_bank(fn, move.data->reg) : BANK_SGPR,
        .accesses = g_array_new(false, false, sizeof(SpillAccess)),
        .values = g_array_new(false, false, sizeof(ValueOrigin)),
    };
    return spill;
}

static int compare_places(const void *a, const void *b)
{
    const Storage *one = &(*(SpillPlace *const *)a)->place,
                  *other = &(*(SpillPlace *const *)b)->place;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    if (one->kind == STORAGE_SLOT)
        return (one->slot > other->slot) - (one->slot < other->slot);
    return one->reg != other->reg ? (one->reg < other->reg ? -1 : 1)
                                  : (int)(one->index - other->index);
}

static int compare_costs(const void *a, const void *b)
{
    uint64_t one = (*(SpillPlace *const *)a)->cost, other = (*(SpillPlace *const *)b)->cost;
    return one != other ? (one > other ? -1 : 1) : compare_places(a, b);
}

static int compare_accesses(const void *a, const void *b, void *fn)
{
    return cfg_compare_instrs(fn, ((const SpillAccess *)a)->instr, ((const SpillAccess *)b)->instr);
}

/* A tuple is saved a lane at a time. */
static bool continues(const SpillPlace *spill, const SpillPlace *next)
{
    return spill->place.kind == STORAGE_LANE && next->place.kind == STORAGE_LANE &&
           next->place.reg == spill->place.reg &&
           next->place.index == spill->place.index + spill->dwords &&
           next->cost * spill->dwords == spill->cost && spill->values->len && next->values->len &&
           g_array_index(spill->values, ValueOrigin, 0).def ==
               g_array_index(next->values, ValueOrigin, 0).def;
}

static void join(SpillPlace *spill, const SpillPlace *next, Function *fn)
{
    spill->dwords++;
    spill->saves += next->saves;
    spill->reloads += next->reloads;
    spill->cost += next->cost;
    g_array_append_vals(spill->accesses, next->accesses->data, next->accesses->len);
    g_array_sort_with_data(spill->accesses, compare_accesses, fn);
    for (unsigned i = 0; i < next->values->len; i++)
        add_value(spill, g_array_index(next->values, ValueOrigin, i));
}

static void *make_spills(Function *fn)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_ALL_INSTRS (mi, fn) {
        SpillMove move = storage_spill_move(fn, mi);
        if (!move.role)
            continue;
        Storage place = move.place;
        place.index = place.kind == STORAGE_SLOT ? 0 : place.index;
        SpillPlace *spill = g_hash_table_lookup(by_place, storage_key(place));
        if (!spill) {
            g_ptr_array_add(found, spill = new_place(fn, move, place));
            g_hash_table_insert(by_place, storage_key(place), spill);
        }
        add_access(spill, fn, mi, move);
    }
    g_ptr_array_sort(found, compare_places);
    GPtrArray *spills = g_ptr_array_new_with_free_func(free_place);
    for (unsigned i = 0; i < found->len; i++) {
        SpillPlace *last = spills->len ? spills->pdata[spills->len - 1] : NULL;
        if (last && continues(last, found->pdata[i])) {
            join(last, found->pdata[i], fn);
            free_place(found->pdata[i]);
        } else {
            g_ptr_array_add(spills, found->pdata[i]);
        }
    }
    g_ptr_array_sort(spills, compare_costs);
    return spills;
}

const GPtrArray *spills_of(Function *fn)
{
    static const CacheKind kind = {make_spills, (GDestroyNotify)g_ptr_array_unref, NULL};
    return cache_get(fn, &kind);
}

Label spills_place_label(const Function *fn, const SpillPlace *spill)
{
    Storage place = spill->place;
    if (place.kind == STORAGE_SLOT)
        return frame_slot_label(place.slot);
    Label vgpr = reg_label(fn, place.reg);
    return spill->dwords == 1 ? label_printf("%s lane %u", vgpr.text, place.index)
                              : label_printf("%s lanes %u-%u", vgpr.text, place.index,
                                             place.index + spill->dwords - 1);
}

static int compare_totals(const void *a, const void *b)
{
    uint64_t one = ((const SpillTotal *)a)->cost, other = ((const SpillTotal *)b)->cost;
    return (one < other) - (one > other);
}

GArray *spills_by_value(Function *fn)
{
    const GPtrArray *spills = spills_of(fn);
    GArray *totals = g_array_new(false, false, sizeof(SpillTotal));
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < spills->len; i++) {
        const SpillPlace *spill = spills->pdata[i];
        for (unsigned v = 0; v < spill->values->len; v++) {
            ValueOrigin value = g_array_index(spill->values, ValueOrigin, v);
            Label label = origin_label(fn, value);
            void *index;
            if (!g_hash_table_lookup_extended(indices, label.text, NULL, &index)) {
                g_hash_table_insert(indices, g_strdup(label.text),
                                    index = GUINT_TO_POINTER(totals->len));
                g_array_append_vals(totals, &(SpillTotal){.value = value}, 1);
            }
            SpillTotal *total = &g_array_index(totals, SpillTotal, GPOINTER_TO_UINT(index));
            total->places++;
            total->dwords += spill->dwords;
            total->cost += spill->cost / spill->values->len;
        }
    }
    g_array_sort(totals, compare_totals);
    return totals;
}

/* The nearest save that reaches a reload; or, if `wanted` is given, that one if it does. */
static Instr *reaching_save(Function *fn, Instr *reload, Storage place, const Instr *wanted)
{
    g_autoptr(GArray) writes = g_array_new(false, false, sizeof(StorageWrite));
    storage_find_writes(fn, place, point_before(reload), false, UINT_MAX, writes);
    for (unsigned i = 0; i < writes->len; i++) {
        Instr *save = g_array_index(writes, StorageWrite, i).instr;
        if (save && (!wanted || save == wanted))
            return save;
    }
    return NULL;
}

static bool covers(SpillMove move, Storage place)
{
    unsigned dword = place.index - move.place.index;
    move.place.index = place.index;
    return dword < move.dwords && storage_key(move.place) == storage_key(place);
}

Instr *spills_counterpart(Function *fn, Instr *mi)
{
    SpillMove move = storage_spill_move(fn, mi);
    if (move.role != SPILL_SAVE)
        return move.role ? reaching_save(fn, mi, move.place, NULL) : NULL;
    /* Round the function from the save, since a loop may reload it higher up. */
    for (Instr *other = mi; (other = instr_after(other) ?: function_first_instr(fn)) != mi;) {
        SpillMove theirs = storage_spill_move(fn, other);
        if (theirs.role == SPILL_RELOAD && covers(theirs, move.place) &&
            reaching_save(fn, other, move.place, mi))
            return other;
    }
    return NULL;
}
