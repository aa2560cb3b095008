/* Operands. A handle holds a copy, so it stays good for building with after its instruction has
 * changed or gone. */
#include "script/bind/bind.h"
#include "text/print.h"
#include "text/read/read.h"

typedef struct OperandHandle {
    Handle handle; /* its object is the instruction */
    Operand value;
    Opcode opcode;
    uint16_t index;
} OperandHandle;

int push_operand_as(lua_State *lua, Function *fn, Instr *mi, int index, Operand value)
{
    OperandHandle *self = handle_new(lua, &operand_type, fn, mi);
    self->value = value;
    self->opcode = mi->opcode;
    self->index = index;
    return 1;
}

int push_operand(lua_State *lua, Function *fn, Instr *mi, int index)
{
    return push_operand_as(lua, fn, mi, index, mi->operands[index]);
}

static int next_operand(lua_State *lua)
{
    Function *fn = NULL;
    Instr *mi = check_instr_text(lua, 1, &fn);
    const OperandHandle *last = handle_test(lua, 2, &operand_type);
    int index = last ? last->index + 1 : 0;
    return index < mi->count ? push_operand(lua, fn, mi, index) : return_nil(lua);
}

int push_operand_walk(lua_State *lua)
{
    Function *fn = NULL;
    check_instr_text(lua, 1, &fn);
    lua_pushcfunction(lua, next_operand);
    lua_pushvalue(lua, 1);
    return 2;
}

const Operand *test_operand(lua_State *lua, int index, Function **fn)
{
    const OperandHandle *self = handle_test(lua, index, &operand_type);
    if (!self)
        return NULL;
    *fn = handle_function(lua, &self->handle, *fn);
    if (operand_is_reg(&self->value) && reg_is_undone(*fn, self->value.reg))
        interpreter_fail(lua, "the register of this operand has been undone");
    return &self->value;
}

static Operand parse_operand_text(lua_State *lua, const char *text, Function *fn)
{
    Source *source = source_from_text("operand", text);
    EditMark mark = edit_mark(fn);
    Operand operand;
    GError *error = NULL;
    bool parsed = parse_operand(fn, source, source->text, &operand, &error);
    source_unref(source);
    if (!parsed) {
        edit_rollback(fn, mark);
        interpreter_raise(lua, error);
    }
    return operand;
}

Operand check_operand(lua_State *lua, int index, Function *fn)
{
    const Operand *op = test_operand(lua, index, &fn);
    if (op && op->kind == OPERAND_BLOCK && !op->block->placed)
        interpreter_fail(lua, "bb.%u has been erased or undone", op->block->head->number);
    if (op)
        return operand_is_reg(op) ? operand_reg(op->reg, op->subreg, op->flags & REG_RENAMABLE)
                                  : *op;
    if (handle_test(lua, index, &reg_type))
        return operand_use(check_reg(lua, index, &fn));
    if (handle_test(lua, index, &block_type))
        return operand_block(check_block(lua, index, &fn));
    if (lua_type(lua, index) == LUA_TSTRING)
        return parse_operand_text(lua, lua_tostring(lua, index), fn);
    if (lua_type(lua, index) != LUA_TNUMBER)
        interpreter_fail(lua, "a %s cannot be an operand", luaL_typename(lua, index));
    return operand_imm(luaL_checkinteger(lua, index));
}

Operand check_operand_for(lua_State *lua, int index, Function *fn, const Operand *place)
{
    Operand operand = check_operand(lua, index, fn);
    unsigned role = place->flags & (REG_DEF | REG_IMPLICIT | REG_EARLY_CLOBBER | REG_DEBUG);
    if (operand_is_reg(&operand)) {
        operand.flags |= role;
        operand.tied = place->tied;
    } else if (role & (REG_DEF | REG_IMPLICIT)) {
        interpreter_fail(lua, "only a register can be a def or an implicit operand");
    }
    return operand;
}

int check_operand_index(lua_State *lua, int index, const Instr *mi)
{
    if (lua_type(lua, index) != LUA_TSTRING) {
        lua_Integer position = luaL_checkinteger(lua, index);
        return position >= 1 && position <= mi->count ? position - 1 : -1;
    }
    const char *name = lua_tostring(lua, index);
    for (int i = 0; i < MIN(opcode_operand_count(mi->opcode), instr_explicit_count(mi)); i++) {
        if (g_strcmp0(operand_name_text(opcode_operand(mi->opcode, i)->name), name) == 0)
            return i;
    }
    return -1;
}

typedef struct OperandRef {
    Function *fn;
    const Operand *op;
    const OperandHandle *handle;
} OperandRef;

static OperandRef check_self(lua_State *lua)
{
    const OperandHandle *self = handle_check(lua, 1, &operand_type);
    return (OperandRef){handle_function(lua, &self->handle, NULL), &self->value, self};
}

static int get_kind(lua_State *lua)
{
    static const char *const names[] = {
        [OPERAND_REG] = "reg",          [OPERAND_IMM] = "imm",
        [OPERAND_BLOCK] = "block",      [OPERAND_SUBREG_INDEX] = "subreg",
        [OPERAND_REG_MASK] = "regmask", [OPERAND_FRAME] = "frame",
        [OPERAND_SYMBOL] = "symbol",    [OPERAND_TEXT] = "other",
    };
    return return_string(lua, names[check_self(lua).op->kind]);
}

static int get_reg(lua_State *lua)
{
    OperandRef self = check_self(lua);
    return push_reg(lua, self.fn, operand_is_reg(self.op) ? self.op->reg : NO_REG);
}

static int get_subreg(lua_State *lua)
{
    SubReg subreg = check_self(lua).op->subreg;
    return subreg ? return_string(lua, subreg_label(subreg).text) : return_nil(lua);
}

static int get_imm(lua_State *lua)
{
    const Operand *op = check_self(lua).op;
    return operand_is_imm(op) ? return_integer(lua, op->imm) : return_nil(lua);
}

static int get_block(lua_State *lua)
{
    OperandRef self = check_self(lua);
    return push_block(lua, self.fn, self.op->kind == OPERAND_BLOCK ? self.op->block : NULL);
}

static int get_symbol(lua_State *lua)
{
    const Operand *op = check_self(lua).op;
    return return_string(lua, op->kind == OPERAND_SYMBOL ? op->symbol->name : NULL);
}

static int get_instr(lua_State *lua)
{
    OperandRef self = check_self(lua);
    return push_instr(lua, self.fn, self.handle->handle.object);
}

static int get_index(lua_State *lua)
{
    return return_integer(lua, check_self(lua).handle->index + 1);
}

static const OperandInfo *check_info(lua_State *lua)
{
    OperandRef self = check_self(lua);
    Opcode opcode = self.handle->opcode;
    bool is_implicit = self.op->flags & REG_IMPLICIT;
    return opcode_operand(opcode, is_implicit ? opcode_operand_count(opcode) : self.handle->index);
}

static int get_name(lua_State *lua)
{
    return return_string(lua, operand_name_text(check_info(lua)->name));
}

static int get_type(lua_State *lua)
{
    return return_string(lua, value_type_name(check_info(lua)->type));
}

static int has_flag(lua_State *lua, unsigned flag)
{
    return return_boolean(lua, check_self(lua).op->flags & flag);
}

static int get_is_def(lua_State *lua)
{
    return has_flag(lua, REG_DEF);
}

static int get_is_use(lua_State *lua)
{
    return return_boolean(lua, operand_is_use(check_self(lua).op));
}

static int get_is_implicit(lua_State *lua)
{
    return has_flag(lua, REG_IMPLICIT);
}

static int get_is_dead(lua_State *lua)
{
    return has_flag(lua, REG_DEAD);
}

static int get_is_killed(lua_State *lua)
{
    return has_flag(lua, REG_KILLED);
}

static int get_is_undef(lua_State *lua)
{
    return has_flag(lua, REG_UNDEF);
}

static int describe(lua_State *lua)
{
    const OperandHandle *self = handle_check(lua, 1, &operand_type);
    const Function *fn = handle_peek_function(&self->handle);
    if (!fn || (operand_is_reg(&self->value) && reg_is_undone(fn, self->value.reg)))
        return return_string(lua, "<stale operand>");
    print_operand(interpreter_text(lua), fn, &self->value);
    return interpreter_push_text(lua);
}

int operands_equal(lua_State *lua)
{
    Function *owners[2] = {NULL, NULL};
    Operand values[2];
    for (int side = 0; side < 2; side++) {
        const Operand *op = test_operand(lua, side + 1, &owners[side]);
        if (!op && !handle_test(lua, side + 1, &reg_type))
            return return_boolean(lua, false);
        values[side] = op ? *op : operand_use(check_reg(lua, side + 1, &owners[side]));
    }
    bool comparable = owners[0] == owners[1] || !operand_is_virtual(&values[0]);
    return return_boolean(lua, comparable && operand_same(&values[0], &values[1]));
}

const HandleType operand_type = {
    .kind = HANDLE_OPERAND,
    .size = sizeof(OperandHandle),
    .name = "an operand",
    .properties = (const luaL_Reg[]){{"kind", get_kind},
                                     {"reg", get_reg},
                                     {"subreg", get_subreg},
                                     {"imm", get_imm},
                                     {"block", get_block},
                                     {"symbol", get_symbol},
                                     {"instr", get_instr},
                                     {"index", get_index},
                                     {"name", get_name},
                                     {"type", get_type},
                                     {"is_def", get_is_def},
                                     {"is_use", get_is_use},
                                     {"is_implicit", get_is_implicit},
                                     {"is_dead", get_is_dead},
                                     {"is_killed", get_is_killed},
                                     {"is_undef", get_is_undef},
                                     {NULL, NULL}},
    .metamethods =
        (const luaL_Reg[]){{"__tostring", describe}, {"__eq", operands_equal}, {NULL, NULL}},
    .parent = &reg_type,
};
