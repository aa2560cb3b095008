/* The methods that edit. One that raises an error has changed nothing. */
#include "base/limits.h"
#include "script/bind/bind.h"
#include "script/build.h"

typedef struct EditTarget {
    Function *fn;
    Instr *mi;
} EditTarget;

static EditTarget check_editable(lua_State *lua)
{
    EditTarget self = {0};
    self.mi = check_instr(lua, 1, &self.fn);
    interpreter_require_edit(lua, self.fn);
    return self;
}

/* Where new instructions go. The last of them takes over `replaced`, if that is not NULL. */
typedef struct Placement {
    Function *fn;
    Point point;
    Instr *replaced, *last;
} Placement;

static void place_draft(Placement *placement, const Draft *draft, bool is_last)
{
    if (is_last && placement->replaced) {
        edit_replace(placement->fn, placement->replaced, draft);
        placement->last = placement->replaced;
    } else {
        placement->last = edit_insert(placement->fn, placement->point, draft);
    }
}

static void place_text(lua_State *lua, Placement *placement, Span rest)
{
    Span line;
    bool more = build_next_line(&rest, &line);
    if (!more)
        interpreter_fail(lua, "the text holds no instruction");
    while (more) {
        Draft draft;
        GError *error = NULL;
        if (!build_from_text(&draft, placement->fn, "text", line, &error))
            interpreter_raise(lua, error);
        more = build_next_line(&rest, &line);
        place_draft(placement, &draft, !more);
    }
}

/* {OPCODE, defs..., uses...} */
static void place_parts(lua_State *lua, Placement *placement, int parts)
{
    lua_rawgeti(lua, parts, 1);
    const char *name = lua_tostring(lua, -1);
    Opcode opcode = name ? opcode_find(span_of(name)) : NO_OPCODE;
    if (!opcode)
        interpreter_fail(lua, "'%s' is no opcode", luaL_tolstring(lua, -1, NULL));
    lua_Integer count = (lua_Integer)lua_rawlen(lua, parts) - 1;
    if (count > LIMIT_OPERANDS)
        interpreter_fail(lua, "there are too many operands");

    Draft draft;
    draft_begin(&draft, placement->fn, opcode);
    for (int i = 0; i < count; i++) {
        Operand place = {.flags = i < opcode_def_count(opcode) ? REG_DEF : 0};
        lua_rawgeti(lua, parts, i + 2);
        draft_add(&draft, check_operand_for(lua, lua_gettop(lua), placement->fn, &place));
        lua_pop(lua, 1);
    }
    GError *error = NULL;
    if (!build_complete(&draft, &error))
        interpreter_raise(lua, error);
    place_draft(placement, &draft, true);
}

static int place_protected(lua_State *lua)
{
    Placement *placement = lua_touserdata(lua, 1);
    if (lua_istable(lua, 2))
        place_parts(lua, placement, 2);
    else
        place_text(lua, placement, span_of(lua_tostring(lua, 2)));
    return 0;
}

/* Places what argument 2 describes, and returns the last new instruction. */
static int place(lua_State *lua, Placement placement)
{
    luaL_argexpected(lua, lua_type(lua, 2) == LUA_TSTRING || lua_istable(lua, 2), 2,
                     "MIR text or a list of parts");
    EditMark mark = edit_mark(placement.fn);
    lua_pushcfunction(lua, place_protected);
    lua_pushlightuserdata(lua, &placement);
    lua_pushvalue(lua, 2);
    if (lua_pcall(lua, 2, 0, 0) == LUA_OK)
        return push_instr(lua, placement.fn, placement.last);
    edit_rollback(placement.fn, mark);
    return lua_error(lua);
}

static int insert_before(lua_State *lua)
{
    EditTarget self = check_editable(lua);
    return place(lua, (Placement){.fn = self.fn, .point = point_before(self.mi)});
}

static int insert_after(lua_State *lua)
{
    EditTarget self = check_editable(lua);
    return place(lua, (Placement){.fn = self.fn, .point = point_after(self.mi)});
}

static int replace(lua_State *lua)
{
    EditTarget self = check_editable(lua);
    return place(lua,
                 (Placement){.fn = self.fn, .point = point_before(self.mi), .replaced = self.mi});
}

static int erase(lua_State *lua)
{
    EditTarget self = check_editable(lua);
    edit_erase(self.fn, self.mi);
    return 0;
}

/* A register that gains a use may now live past what was its last one. */
static void set_operand(Function *fn, Instr *mi, int index, Operand operand)
{
    if (operand_is_virtual(&operand) && operand_reads(&operand))
        edit_clear_kills(fn, operand.reg);
    edit_set_operand(fn, mi, index, operand);
}

static int set(lua_State *lua)
{
    EditTarget self = check_editable(lua);
    int index = check_operand_index(lua, 2, self.mi);
    luaL_argcheck(lua, index >= 0, 2, "there is no such operand");
    EditMark mark = edit_mark(self.fn);
    Operand operand = check_operand_for(lua, 3, self.fn, &self.mi->operands[index]);
    if (operand_is_virtual(&operand) && !reg_class(self.fn, operand.reg)) {
        edit_rollback(self.fn, mark);
        interpreter_fail(lua, "there is no register %s", luaL_tolstring(lua, 3, NULL));
    }
    set_operand(self.fn, self.mi, index, operand);
    return 0;
}

static int move(lua_State *lua, Point (*point_of)(Instr *mi))
{
    EditTarget self = check_editable(lua);
    edit_move(self.fn, self.mi, point_of(check_instr(lua, 2, &self.fn)));
    return 0;
}

static int move_before(lua_State *lua)
{
    return move(lua, point_before);
}

static int move_after(lua_State *lua)
{
    return move(lua, point_after);
}

const luaL_Reg instr_edits[] = {
    {"insert_before", insert_before},
    {"insert_after", insert_after},
    {"replace", replace},
    {"erase", erase},
    {"set", set},
    {"move_before", move_before},
    {"move_after", move_after},
    {NULL, NULL},
};

static int place_in_block(lua_State *lua, Instr *(*find_follower)(const Block *block))
{
    Function *fn = NULL;
    Block *block = check_block(lua, 1, &fn);
    interpreter_require_edit(lua, fn);
    return place(lua, (Placement){.fn = fn, .point = {block, find_follower(block)}});
}

static int prepend(lua_State *lua)
{
    return place_in_block(lua, block_first_after_phis);
}

static int append(lua_State *lua)
{
    return place_in_block(lua, block_first_terminator);
}

const luaL_Reg block_edits[] = {{"prepend", prepend}, {"append", append}, {NULL, NULL}};

static int new_reg(lua_State *lua)
{
    Function *fn = check_function(lua, 1);
    interpreter_require_edit(lua, fn);
    return push_reg(lua, fn, edit_new_vreg(fn, check_class(lua, 2)));
}

const luaL_Reg function_edits[] = {{"new_reg", new_reg}, {NULL, NULL}};

static Reg check_editable_vreg(lua_State *lua, Function **fn)
{
    Reg reg = check_reg(lua, 1, fn);
    interpreter_require_edit(lua, *fn);
    if (!reg_is_virtual(reg))
        interpreter_fail(lua, "%s is not a virtual register", phys_label(reg).text);
    return reg;
}

static int set_class(lua_State *lua)
{
    Function *fn = NULL;
    Reg reg = check_editable_vreg(lua, &fn);
    edit_set_class(fn, reg, check_class(lua, 2));
    return 0;
}

static int replace_uses(lua_State *lua)
{
    Function *fn = NULL;
    Reg old = check_editable_vreg(lua, &fn), substitute = check_reg(lua, 2, &fn);
    const Operand *given = test_operand(lua, 2, &fn);
    luaL_argcheck(lua, reg_is_virtual(substitute) && substitute != old, 2,
                  "another virtual register expected");

    edit_clear_kills(fn, substitute);
    edit_replace_uses(fn, old, substitute, given ? given->subreg : 0);
    return 0;
}

const luaL_Reg reg_edits[] = {
    {"set_class", set_class}, {"replace_uses", replace_uses}, {NULL, NULL}};
