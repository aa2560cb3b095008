/* Instructions. */
#include "script/bind/bind.h"
#include "text/print.h"

int push_instr(lua_State *lua, Function *fn, Instr *mi)
{
    if (!mi)
        return return_nil(lua);
    handle_intern(lua, &instr_type, fn, mi, mi->id + 1);
    return 1;
}

/* `spared` need not be in its function. */
static Instr *check_placed(lua_State *lua, int index, Function **fn, const Instr *spared)
{
    const Handle *handle = handle_check(lua, index, &instr_type);
    *fn = handle_function(lua, handle, *fn);
    Instr *mi = handle->object;
    if (!mi->block && mi != spared)
        interpreter_fail(lua, "the %s of line %u has been erased or undone",
                         opcode_name(mi->opcode), mi->line);
    return mi;
}

Instr *check_instr(lua_State *lua, int index, Function **fn)
{
    return check_placed(lua, index, fn, NULL);
}

Instr *check_instr_text(lua_State *lua, int index, Function **fn)
{
    return check_placed(lua, index, fn, interpreter_script(lua)->scope.subject);
}

typedef struct InstrRef {
    Function *fn;
    Instr *mi;
} InstrRef;

static InstrRef check_self(lua_State *lua)
{
    InstrRef self = {0};
    self.mi = check_instr(lua, 1, &self.fn);
    return self;
}

static InstrRef check_text(lua_State *lua)
{
    InstrRef self = {0};
    self.mi = check_instr_text(lua, 1, &self.fn);
    return self;
}

/* A walk lists its instructions beforehand, so that no edit can make it lose its way. */
typedef struct Walk {
    size_t next, count;
    Instr *instrs[];
} Walk;

static int next_instr(lua_State *lua)
{
    Function *fn = check_function(lua, lua_upvalueindex(1));
    Walk *walk = lua_touserdata(lua, lua_upvalueindex(2));
    while (walk->next < walk->count) {
        Instr *mi = walk->instrs[walk->next++];
        if (mi->block)
            return push_instr(lua, fn, mi);
    }
    return return_nil(lua);
}

int push_instr_walk(lua_State *lua, Function *fn, const Block *block)
{
    enum { PREFETCH_DISTANCE = 16 };
    size_t count = block ? 0 : fn->size;
    for (const Instr *mi = block ? block->first : NULL; mi; mi = mi->next)
        count++;
    push_function(lua, fn);
    Walk *walk = lua_newuserdatauv(lua, sizeof *walk + count * sizeof(Instr *), 0);
    *walk = (Walk){0};
    for (const Block *each = block ? block : fn->first; walk->count < count; each = each->next) {
        FOR_INSTRS (mi, each) {
            /* Each step would wait for memory, but the layout is mostly in order of id. */
            if (mi->id + PREFETCH_DISTANCE < instr_count(fn))
                __builtin_prefetch(&((Instr *)fn->instrs->pdata[mi->id + PREFETCH_DISTANCE])->next);
            walk->instrs[walk->count++] = mi;
        }
    }
    lua_pushcclosure(lua, next_instr, 2);
    return 1;
}

static int get_opcode(lua_State *lua)
{
    return return_string(lua, opcode_name(check_text(lua).mi->opcode));
}

static int get_valid(lua_State *lua)
{
    const Handle *handle = handle_check(lua, 1, &instr_type);
    return return_boolean(lua, handle_peek_function(handle) && ((Instr *)handle->object)->block);
}

static int get_line(lua_State *lua)
{
    return return_integer(lua, check_text(lua).mi->line);
}

static int get_function(lua_State *lua)
{
    return push_function(lua, check_text(lua).fn);
}

static int get_block(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_block(lua, self.fn, self.mi->block);
}

static int get_next(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_instr(lua, self.fn, self.mi->next);
}

static int get_prev(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_instr(lua, self.fn, self.mi->prev);
}

static int get_memory(lua_State *lua)
{
    return return_string(lua, check_text(lua).mi->memory);
}

static int list_memory_operands(lua_State *lua)
{
    return push_memory_operands(lua, check_text(lua).mi);
}

static int get_source(lua_State *lua)
{
    InstrRef self = check_text(lua);
    return push_source_loc(lua, self.fn, source_loc_of(self.fn, self.mi));
}

static int find_origin(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_origin(lua, self.fn, origin_of_instr(self.fn, self.mi));
}

static int get_flags(lua_State *lua)
{
    uint32_t flags = check_text(lua).mi->flags;
    lua_newtable(lua);
#define INSTR_FLAG(id, bit, word)                                                                  \
    if (flags & INSTR_##id)                                                                        \
        field_set_boolean(lua, word, true);
#include "ir/instr_flags.def"
#undef INSTR_FLAG
    return 1;
}

static int get_is_copy(lua_State *lua)
{
    return return_boolean(lua, instr_is_copy(check_text(lua).mi));
}

static int get_is_debug(lua_State *lua)
{
    return return_boolean(lua, instr_is_debug(check_text(lua).mi));
}

static int get_is_bundled(lua_State *lua)
{
    return return_boolean(lua, check_self(lua).mi->flags & INSTR_BUNDLED);
}

static int is(lua_State *lua)
{
    const Instr *mi = check_text(lua).mi;
    return return_boolean(lua, instr_is(mi, check_opcode_flag(lua, 2)));
}

static int count_operands(lua_State *lua)
{
    return return_integer(lua, check_text(lua).mi->count);
}

static int find_operand(lua_State *lua)
{
    InstrRef self = check_text(lua);
    int index = check_operand_index(lua, 2, self.mi);
    return index < 0 ? return_nil(lua) : push_operand(lua, self.fn, self.mi, index);
}

static int list_register_operands(lua_State *lua, bool (*wanted)(const Operand *op))
{
    InstrRef self = check_text(lua);
    list_new(lua, 0);
    FOR_OPERANDS (op, self.mi) {
        if (operand_is_reg(op) && op->reg && wanted(op)) {
            push_operand(lua, self.fn, self.mi, op - self.mi->operands);
            list_append(lua);
        }
    }
    return 1;
}

static int list_defs(lua_State *lua)
{
    return list_register_operands(lua, operand_is_def);
}

static int list_uses(lua_State *lua)
{
    return list_register_operands(lua, operand_is_use);
}

static int reads(lua_State *lua)
{
    InstrRef self = check_text(lua);
    return return_boolean(lua, instr_reads(self.mi, check_reg(lua, 2, &self.fn)));
}

static int writes(lua_State *lua)
{
    InstrRef self = check_text(lua);
    return return_boolean(lua, instr_writes(self.mi, check_reg(lua, 2, &self.fn)));
}

static int dominates(lua_State *lua)
{
    InstrRef self = check_self(lua);
    const Instr *other = check_instr(lua, 2, &self.fn);
    return return_boolean(lua, cfg_instr_dominates(self.fn, self.mi, other));
}

static int list_live_before(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_live_regs(lua, self.fn, point_before(self.mi));
}

static int list_live_after(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_live_regs(lua, self.fn, point_after(self.mi));
}

Counted check_counted(lua_State *lua, int index)
{
    static const char *const words[] = {"virtual", "physical", "all", NULL};
    static const Counted meanings[] = {COUNT_VIRTUAL, COUNT_PHYSICAL, COUNT_ALL};
    return meanings[luaL_checkoption(lua, index, "all", words)];
}

int push_pressure(lua_State *lua, Pressure pressure)
{
    lua_createtable(lua, 0, 3);
    field_set_integer(lua, "sgpr", pressure.sgprs);
    field_set_integer(lua, "vgpr", pressure.vgprs);
    field_set_integer(lua, "agpr", pressure.agprs);
    return 1;
}

static int find_pressure_before(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_pressure(lua, pressure_at(self.fn, point_before(self.mi), check_counted(lua, 2)));
}

static int find_pressure_after(lua_State *lua)
{
    InstrRef self = check_self(lua);
    return push_pressure(lua, pressure_at(self.fn, point_after(self.mi), check_counted(lua, 2)));
}

static int is_legal(lua_State *lua)
{
    InstrRef self = check_self(lua);
    Candidate candidate = instr_candidate(self.fn, self.mi);
    Label why;
    return return_verdict(lua, legal_instr(&candidate, NULL, &why), why.text);
}

static int accepts(lua_State *lua)
{
    InstrRef self = check_self(lua);
    int index = check_operand_index(lua, 2, self.mi);
    luaL_argcheck(lua, index >= 0, 2, "there is no such operand");

    EditMark mark = edit_mark(self.fn);
    Operand operand = check_operand_for(lua, 3, self.fn, &self.mi->operands[index]);
    g_autofree Operand *operands = g_memdup2(self.mi->operands, self.mi->count * sizeof operand);
    operands[index] = operand;
    Candidate candidate = instr_candidate(self.fn, self.mi);
    candidate.operands = operands;
    Label why;
    bool legal = legal_operand(&candidate, index, &why);
    edit_rollback(self.fn, mark);
    return return_verdict(lua, legal, why.text);
}

static int describe(lua_State *lua)
{
    const Handle *handle = handle_check(lua, 1, &instr_type);
    const Function *fn = handle_peek_function(handle);
    const Instr *mi = handle->object;
    if (!fn)
        return return_string(lua, "<instruction of a closed function>");
    if (!mi->block && mi != interpreter_script(lua)->scope.subject)
        return return_string(lua, label_printf("<erased %s>", opcode_name(mi->opcode)).text);
    print_instr(interpreter_text(lua), fn, mi, PRINT_FOR_PEOPLE, NULL);
    return interpreter_push_text(lua);
}

const HandleType instr_type = {
    .kind = HANDLE_INSTR,
    .size = sizeof(Handle),
    .name = "an instruction",
    .properties = (const luaL_Reg[]){{"opcode", get_opcode},
                                     {"valid", get_valid},
                                     {"line", get_line},
                                     {"fn", get_function},
                                     {"block", get_block},
                                     {"next", get_next},
                                     {"prev", get_prev},
                                     {"memory", get_memory},
                                     {"source", get_source},
                                     {"flags", get_flags},
                                     {"is_copy", get_is_copy},
                                     {"is_debug", get_is_debug},
                                     {"is_bundled", get_is_bundled},
                                     {NULL, NULL}},
    .methods = (const luaL_Reg[]){{"is", is},
                                  {"operands", push_operand_walk},
                                  {"operand", find_operand},
                                  {"defs", list_defs},
                                  {"uses", list_uses},
                                  {"memory_operands", list_memory_operands},
                                  {"origin", find_origin},
                                  {"reads", reads},
                                  {"writes", writes},
                                  {"dominates", dominates},
                                  {"live_before", list_live_before},
                                  {"live_after", list_live_after},
                                  {"pressure_before", find_pressure_before},
                                  {"pressure_after", find_pressure_after},
                                  {"is_legal", is_legal},
                                  {"accepts", accepts},
                                  {NULL, NULL}},
    .edits = instr_edits,
    .metamethods =
        (const luaL_Reg[]){{"__tostring", describe}, {"__len", count_operands}, {NULL, NULL}},
    .element = find_operand,
};
