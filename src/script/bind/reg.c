/* Virtual and physical registers. Operands have these members too: one that is no register gives
 * nil for each property. */
#include "analysis/exec/whole_wave.h"
#include "script/bind/bind.h"
#include "text/print.h"
#include "text/read/read.h"

typedef struct RegHandle {
    Handle handle;
    Reg reg;
} RegHandle;

int push_reg(lua_State *lua, Function *fn, Reg reg)
{
    if (reg == NO_REG)
        return return_nil(lua);
    lua_Integer key = reg_is_virtual(reg) ? reg_index(reg) + 1 : -(lua_Integer)reg;
    RegHandle *self = handle_intern(lua, &reg_type, fn, NULL, key);
    self->reg = reg;
    return 1;
}

int push_live_regs(lua_State *lua, Function *fn, Point point)
{
    GArray *live = interpreter_script(lua)->live;
    live_at(fn, point, live);
    list_new(lua, live->len);
    for (unsigned i = 0; i < live->len; i++) {
        push_reg(lua, fn, g_array_index(live, LiveReg, i).reg);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

/* NO_REG for an operand that is no register. */
static Reg check_optional_reg(lua_State *lua, int index, Function **fn)
{
    const Operand *op = test_operand(lua, index, fn);
    if (op)
        return operand_is_reg(op) ? op->reg : NO_REG;
    const RegHandle *self = handle_check(lua, index, &reg_type);
    *fn = handle_function(lua, &self->handle, *fn);
    if (reg_is_undone(*fn, self->reg))
        interpreter_fail(lua, "this register has been undone");
    return self->reg;
}

Reg check_reg(lua_State *lua, int index, Function **fn)
{
    Reg reg = NO_REG;
    GError *error = NULL;
    if (!*fn || lua_type(lua, index) != LUA_TSTRING)
        reg = check_optional_reg(lua, index, fn);
    else if (!parse_reg(*fn, lua_tostring(lua, index), &reg, &error))
        interpreter_raise(lua, error);
    if (reg == NO_REG)
        interpreter_fail(lua, "%s is not a register", luaL_tolstring(lua, index, NULL));
    return reg;
}

typedef struct RegRef {
    Function *fn;
    Reg reg;
} RegRef;

static RegRef check_self(lua_State *lua)
{
    RegRef self = {0};
    self.reg = check_reg(lua, 1, &self.fn);
    return self;
}

static RegRef check_optional_self(lua_State *lua)
{
    RegRef self = {0};
    self.reg = check_optional_reg(lua, 1, &self.fn);
    return self;
}

static int describe(lua_State *lua)
{
    const RegHandle *self = handle_check(lua, 1, &reg_type);
    const Function *fn = handle_peek_function(&self->handle);
    if (!fn || reg_is_undone(fn, self->reg))
        return return_string(lua, "<stale register>");
    Operand whole = operand_use(self->reg);
    print_operand(interpreter_text(lua), fn, &whole);
    return interpreter_push_text(lua);
}

static int get_class(lua_State *lua)
{
    RegRef self = check_optional_self(lua);
    RegClass rc = self.reg ? reg_class(self.fn, self.reg) : NO_CLASS;
    return return_string(lua, rc ? class_name(rc) : NULL);
}

static int get_bank(lua_State *lua)
{
    RegRef self = check_optional_self(lua);
    switch (self.reg ? reg_banks(self.fn, self.reg) : 0) {
    case BANK_SGPR: return return_string(lua, "sgpr");
    case BANK_VGPR: return return_string(lua, "vgpr");
    case BANK_AGPR: return return_string(lua, "agpr");
    case BANK_VECTOR: return return_string(lua, "av");
    default: return return_nil(lua);
    }
}

static int get_bits(lua_State *lua)
{
    enum { PART_BITS = 16 };
    Function *fn = NULL;
    const Operand *op = test_operand(lua, 1, &fn);
    RegRef self = check_optional_self(lua);
    if (!self.reg)
        return return_nil(lua);
    unsigned parts = op ? operand_width(self.fn, op) : reg_parts(self.fn, self.reg);
    return return_integer(lua, PART_BITS * parts);
}

static int get_is_virtual(lua_State *lua)
{
    Reg reg = check_optional_self(lua).reg;
    return reg ? return_boolean(lua, reg_is_virtual(reg)) : return_nil(lua);
}

static int get_is_whole_wave(lua_State *lua)
{
    RegRef self = check_optional_self(lua);
    return self.reg ? return_boolean(lua, whole_wave_reason(self.fn, self.reg)) : return_nil(lua);
}

static int find_sole_def(lua_State *lua)
{
    RegRef self = check_self(lua);
    Instr *def = reg_is_virtual(self.reg) ? vreg_sole_def(self.fn, self.reg) : NULL;
    return push_instr(lua, self.fn, def);
}

/* Each instruction once, however often it names the register. */
static int list_ring(lua_State *lua, Function *fn, const RegOperand *ring)
{
    const Instr *last = NULL;
    list_new(lua, 0);
    FOR_REG_OPERANDS (link, ring) {
        if (link->instr != last && !instr_is_debug(link->instr)) {
            push_instr(lua, fn, link->instr);
            list_append(lua);
        }
        last = link->instr;
    }
    return 1;
}

static int list_accesses(lua_State *lua, RegRef self, bool (*accesses)(const Instr *mi, Reg reg))
{
    list_new(lua, 0);
    FOR_ALL_INSTRS (mi, self.fn) {
        if (accesses(mi, self.reg)) {
            push_instr(lua, self.fn, mi);
            list_append(lua);
        }
    }
    return 1;
}

static int list_defs(lua_State *lua)
{
    RegRef self = check_self(lua);
    return reg_is_virtual(self.reg) ? list_ring(lua, self.fn, &vreg_of(self.fn, self.reg)->defs)
                                    : list_accesses(lua, self, instr_writes);
}

static int list_uses(lua_State *lua)
{
    RegRef self = check_self(lua);
    return reg_is_virtual(self.reg) ? list_ring(lua, self.fn, &vreg_of(self.fn, self.reg)->uses)
                                    : list_accesses(lua, self, instr_reads);
}

static int has_one_use(lua_State *lua)
{
    RegRef self = check_self(lua);
    return return_boolean(lua, reg_is_virtual(self.reg) && vreg_sole_use(self.fn, self.reg));
}

static int is_live(lua_State *lua, Point (*point_of)(Instr *mi))
{
    RegRef self = check_self(lua);
    Instr *mi = check_instr(lua, 2, &self.fn);
    PartMask parts = live_parts(self.fn, self.reg, point_of(mi));
    lua_pushboolean(lua, parts != 0);
    lua_pushinteger(lua, (lua_Integer)parts);
    return 2;
}

static int is_live_before(lua_State *lua)
{
    return is_live(lua, point_before);
}

static int is_live_after(lua_State *lua)
{
    return is_live(lua, point_after);
}

static int find_origin(lua_State *lua)
{
    RegRef self = check_self(lua);
    Instr *mi = lua_isnoneornil(lua, 2) ? NULL : check_instr(lua, 2, &self.fn);
    luaL_argcheck(lua, mi || reg_is_virtual(self.reg), 2,
                  "a physical register needs an instruction");
    Operand whole = operand_use(self.reg);
    const Operand *op = test_operand(lua, 1, &self.fn);
    return push_origin(lua, self.fn, origin_near(self.fn, op ? op : &whole, mi));
}

const HandleType reg_type = {
    .kind = HANDLE_REG,
    .size = sizeof(RegHandle),
    .name = "a register",
    .properties = (const luaL_Reg[]){{"name", describe},
                                     {"class", get_class},
                                     {"bank", get_bank},
                                     {"bits", get_bits},
                                     {"is_virtual", get_is_virtual},
                                     {"is_whole_wave", get_is_whole_wave},
                                     {NULL, NULL}},
    .methods = (const luaL_Reg[]){{"def", find_sole_def},
                                  {"defs", list_defs},
                                  {"uses", list_uses},
                                  {"has_one_use", has_one_use},
                                  {"origin", find_origin},
                                  {"is_live_before", is_live_before},
                                  {"is_live_after", is_live_after},
                                  {NULL, NULL}},
    .edits = reg_edits,
    .metamethods =
        (const luaL_Reg[]){{"__tostring", describe}, {"__eq", operands_equal}, {NULL, NULL}},
};
