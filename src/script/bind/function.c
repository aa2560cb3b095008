/* Functions, and the revisions in their histories. */
#include "analysis/resources/resources.h"
#include "llvmir/attributes.h"
#include "script/bind/bind.h"
#include "script/json.h"
#include "session/place.h"
#include "text/header.h"
#include "text/print.h"
#include "text/read/read.h"

int push_function(lua_State *lua, Function *fn)
{
    if (!fn)
        return return_nil(lua);
    handle_intern(lua, &function_type, fn, fn, 1);
    return 1;
}

Function *check_function(lua_State *lua, int index)
{
    return handle_function(lua, handle_check(lua, index, &function_type), NULL);
}

int push_revision(lua_State *lua, Function *fn, const Revision *revision)
{
    lua_newtable(lua);
    field_set_integer(lua, "number", revision->number);
    if (revision->parent)
        field_set_integer(lua, "parent", revision->parent->number);
    field_set_string(lua, "pass", revision->pass);
    field_set_string(lua, "summary", revision->summary);
    field_set_string(lua, "reason", revision->reason);
    push_function(lua, fn);
    lua_setfield(lua, -2, "fn");
    push_instr(lua, fn, revision->focus && revision->focus->block ? revision->focus : NULL);
    lua_setfield(lua, -2, "instr");
    return 1;
}

static int get_name(lua_State *lua)
{
    return return_string(lua, check_function(lua, 1)->name);
}

static int get_valid(lua_State *lua)
{
    return return_boolean(lua, handle_peek_function(handle_check(lua, 1, &function_type)));
}

static int get_gpu(lua_State *lua)
{
    return push_gpu(lua, &check_function(lua, 1)->gpu);
}

static int get_size(lua_State *lua)
{
    return return_integer(lua, check_function(lua, 1)->size);
}

static int get_is_ssa(lua_State *lua)
{
    return return_boolean(lua, cfg_is_ssa(check_function(lua, 1)));
}

static int get_entry(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    return push_block(lua, fn, fn->first);
}

static int get_revision(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    return push_revision(lua, fn, history_current(fn));
}

static int walk_instrs(lua_State *lua)
{
    return push_instr_walk(lua, check_function(lua, 1), NULL);
}

static int walk_blocks(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    lua_newtable(lua);
    FOR_BLOCKS (block, fn) {
        push_block(lua, fn, block);
        list_append(lua);
    }
    return list_walk(lua);
}

static int walk_regs(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    lua_newtable(lua);
    for (unsigned i = 0; i < vreg_count(fn); i++) {
        if (vreg_has_operands(fn, reg_of_index(i))) {
            push_reg(lua, fn, reg_of_index(i));
            list_append(lua);
        }
    }
    return list_walk(lua);
}

static int find_block(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    lua_Integer number = luaL_checkinteger(lua, 2);
    return push_block(lua, fn, number == (uint32_t)number ? function_find_block(fn, number) : NULL);
}

static int find_place(lua_State *lua)
{
    Call call = {.session = interpreter_script(lua)->session, .fn = check_function(lua, 1)};
    luaL_checkany(lua, 2);
    const char *place = luaL_tolstring(lua, 2, NULL);
    if (g_str_equal(place, ".") && call.fn != call.session->fn)
        interpreter_fail(lua, "the cursor is not in %s", call.fn->name);
    GError *error = NULL;
    Instr *mi = place_find(&call, place, &error);
    if (!mi)
        interpreter_raise(lua, error);
    return push_instr(lua, call.fn, mi);
}

static int find_reg(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    Reg reg = NO_REG;
    return parse_reg(fn, luaL_checkstring(lua, 2), &reg, NULL) ? push_reg(lua, fn, reg)
                                                               : return_nil(lua);
}

static int list_reverse_postorder(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    return push_blocks(lua, fn, cfg_reverse_postorder(fn));
}

static int list_loops(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    const GPtrArray *loops = cfg_loops(fn);
    list_new(lua, loops->len);
    for (unsigned i = 0; i < loops->len; i++) {
        push_loop(lua, fn, loops->pdata[i]);
        list_append(lua);
    }
    return 1;
}

static int list_history(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    const Revision *revision = history_current(fn);
    list_new(lua, revision->depth);
    for (; revision->parent; revision = revision->parent) {
        push_revision(lua, fn, revision);
        lua_rawseti(lua, -2, revision->depth);
    }
    return 1;
}

static int find_peak(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    Peak peak = pressure_peak(fn, check_counted(lua, 2));
    push_pressure(lua, peak.pressure);
    field_set_integer(lua, "waves", resources_waves_at_peak(fn, &peak));
    push_instr(lua, fn, peak.sgpr_at);
    lua_setfield(lua, -2, "sgpr_at");
    push_instr(lua, fn, peak.vgpr_at);
    lua_setfield(lua, -2, "vgpr_at");
    push_instr(lua, fn, peak.agpr_at);
    lua_setfield(lua, -2, "agpr_at");
    return 1;
}

static int find_occupancy(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    Pressure live = check_pressure(lua, 2);
    return return_integer(lua, occupancy_at_pressure(fn, live.sgprs, live.vgprs, live.agprs));
}

static int find_resources(lua_State *lua)
{
    return push_resources(lua, check_function(lua, 1));
}

static int list_spills(lua_State *lua)
{
    return push_spills(lua, check_function(lua, 1));
}

static int read_header(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    json_to_lua(lua, header_value(fn, luaL_checkstring(lua, 2)));
    return 1;
}

static int read_attribute(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    Span value;
    if (!ir_attribute(ir_function_of(fn), luaL_checkstring(lua, 2), &value))
        return return_nil(lua);
    lua_pushlstring(lua, value.start, span_length(value));
    return 1;
}

static int print_text(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    print_body(interpreter_text(lua), fn);
    return interpreter_push_text(lua);
}

static int describe(lua_State *lua)
{
    const Function *fn = handle_peek_function(handle_check(lua, 1, &function_type));
    return return_string(lua, fn ? fn->name : "<closed function>");
}

const HandleType function_type = {
    .kind = HANDLE_FUNCTION,
    .size = sizeof(Handle),
    .name = "a function",
    .properties = (const luaL_Reg[]){{"name", get_name},
                                     {"valid", get_valid},
                                     {"gpu", get_gpu},
                                     {"size", get_size},
                                     {"is_ssa", get_is_ssa},
                                     {"entry", get_entry},
                                     {"revision", get_revision},
                                     {NULL, NULL}},
    .methods = (const luaL_Reg[]){{"instrs", walk_instrs},
                                  {"blocks", walk_blocks},
                                  {"regs", walk_regs},
                                  {"block", find_block},
                                  {"at", find_place},
                                  {"reg", find_reg},
                                  {"reverse_postorder", list_reverse_postorder},
                                  {"loops", list_loops},
                                  {"history", list_history},
                                  {"peak", find_peak},
                                  {"occupancy", find_occupancy},
                                  {"resources", find_resources},
                                  {"spills", list_spills},
                                  {"header", read_header},
                                  {"attribute", read_attribute},
                                  {"text", print_text},
                                  {NULL, NULL}},
    .edits = function_edits,
    .metamethods = (const luaL_Reg[]){{"__tostring", describe}, {NULL, NULL}},
};
