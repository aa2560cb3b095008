/* Source locations, origins, memory operands, resources and spills, as plain tables. */
#include "analysis/resources/resources.h"

#include "analysis/resources/spills.h"
#include "function/budget.h"
#include "ir/tokens.h"
#include "script/bind/bind.h"

static void set_unless_empty(lua_State *lua, const char *key, const char *value)
{
    field_set_string(lua, key, value && *value ? value : NULL);
}

int push_source_loc(lua_State *lua, Function *fn, const SourceLoc *loc)
{
    if (!loc)
        return return_nil(lua);
    luaL_checkstack(lua, 3, NULL);
    lua_newtable(lua);
    field_set_string(lua, "file", loc->file);
    field_set_integer(lua, "line", loc->line);
    field_set_integer(lua, "column", loc->column);
    set_unless_empty(lua, "function_name", loc->function);
    set_unless_empty(lua, "text", span_label(source_loc_text(fn, loc)).text);
    push_source_loc(lua, fn, loc->inlined_at);
    lua_setfield(lua, -2, "inlined_at");
    return 1;
}

int push_origin(lua_State *lua, Function *fn, ValueOrigin origin)
{
    if (!origin.reg)
        return return_nil(lua);
    lua_newtable(lua);
    field_set_string(lua, "place", origin_place(fn, origin).text);
    field_set_string(lua, "variable", origin.variable);
    set_unless_empty(lua, "ir_name", origin.def ? origin_ir_name(fn, origin.def).text : NULL);
    push_instr(lua, fn, origin.def);
    lua_setfield(lua, -2, "def");
    push_source_loc(lua, fn, origin.loc);
    lua_setfield(lua, -2, "source");
    return 1;
}

int push_memory_operands(lua_State *lua, const Instr *mi)
{
    list_new(lua, 1);
    FOR_MEMORY_OPERANDS (mem, mi) {
        bool is_object = mem.base == MEM_BASE_STACK_OBJECT || mem.base == MEM_BASE_FIXED_OBJECT;
        lua_newtable(lua);
        field_set_boolean(lua, "is_load", mem.flags & MEM_LOAD);
        field_set_boolean(lua, "is_store", mem.flags & MEM_STORE);
        field_set_boolean(lua, "is_volatile", mem.flags & MEM_VOLATILE);
        field_set_boolean(lua, "is_invariant", mem.flags & MEM_INVARIANT);
        field_set_string(lua, "ordering", atomic_ordering_name(mem.ordering));
        field_set_string(lua, "scope", mem.ordering ? sync_scope_name(mem.scope) : NULL);
        if (mem.bits)
            field_set_integer(lua, "bytes", (lua_Integer)memory_operand_bytes(&mem));
        field_set_integer(lua, "alignment", (lua_Integer)mem.alignment);
        field_set_integer(lua, "address_space", mem.address_space);
        field_set_integer(lua, "offset", mem.offset);
        set_unless_empty(lua, "name", span_label(mem.name).text);
        if (is_object)
            field_set_string(
                lua, "slot",
                frame_slot_label(
                    &(FrameSlot){.id = mem.object, .is_fixed = mem.base == MEM_BASE_FIXED_OBJECT})
                    .text);
        list_append(lua);
    }
    return 1;
}

int push_resources(lua_State *lua, Function *fn)
{
    Resources resources = resources_of(fn);
    Budget budget = budget_of(fn);
    lua_newtable(lua);
    field_set_integer(lua, "occupancy", resources.occupancy.waves);
    field_set_string(lua, "limiter", limiter_name(resources.occupancy.limiter));
    field_set_integer(lua, "vgprs", resources.vgprs);
    field_set_integer(lua, "agprs", resources.agprs);
    field_set_integer(lua, "sgprs", resources.sgprs);
    field_set_integer(lua, "scratch", (lua_Integer)resources.scratch);
    field_set_integer(lua, "lds", resources.lds);
    field_set_integer(lua, "spilled_vgprs", resources.spilled_vgprs);
    field_set_integer(lua, "spilled_sgprs", resources.spilled_sgprs);
    field_set_boolean(lua, "is_estimate", resources.estimated);
    lua_newtable(lua);
    field_set_integer(lua, "vgprs", budget.vgprs);
    field_set_integer(lua, "agprs", budget.agprs);
    field_set_integer(lua, "sgprs", budget.sgprs);
    field_set_string(lua, "cause", budget_cause_name(budget.vector_cause));
    lua_setfield(lua, -2, "budget");
    NextWave next = resources_next_wave(fn, &resources);
    if (resources_only_vgprs_limit(next))
        field_set_integer(lua, "vgprs_for_next_wave", next.vgprs);
    return 1;
}

static void set_accesses(lua_State *lua, Function *fn, const char *key, const SpillPlace *spill,
                         SpillRole role)
{
    list_new(lua, 0);
    for (unsigned i = 0; i < spill->accesses->len; i++)
        if (g_array_index(spill->accesses, SpillAccess, i).role == role) {
            push_instr(lua, fn, g_array_index(spill->accesses, SpillAccess, i).instr);
            list_append(lua);
        }
    lua_setfield(lua, -2, key);
}

int push_spills(lua_State *lua, Function *fn)
{
    const GPtrArray *spills = spills_of(fn);
    list_new(lua, (int)spills->len);
    for (unsigned i = 0; i < spills->len; i++) {
        const SpillPlace *spill = spills->pdata[i];
        lua_newtable(lua);
        field_set_string(lua, "slot", spills_place_label(fn, spill).text);
        field_set_integer(lua, "dwords", spill->dwords);
        field_set_integer(lua, "cost", (lua_Integer)spill->cost);
        set_accesses(lua, fn, "saves", spill, SPILL_SAVE);
        set_accesses(lua, fn, "reloads", spill, SPILL_RELOAD);
        list_new(lua, (int)spill->values->len);
        for (unsigned v = 0; v < spill->values->len; v++) {
            push_origin(lua, fn, g_array_index(spill->values, ValueOrigin, v));
            list_append(lua);
        }
        lua_setfield(lua, -2, "values");
        list_append(lua);
    }
    return 1;
}
