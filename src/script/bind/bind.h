/* The objects of mirdbg-lua(3), each in the file of its name.
 *
 * A push_* function returns 1, as a binding does, and pushes nil for NULL. A check_* function
 * raises an error unless the argument is of its type and is still in its function.
 */
#pragma once

#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "analysis/resources/origin.h"
#include "script/handle.h"

extern const HandleType function_type, block_type, loop_type, instr_type, operand_type, reg_type,
    gpu_type;
extern const luaL_Reg function_edits[], block_edits[], instr_edits[], reg_edits[];
extern const luaL_Reg command_functions[], target_functions[];

/* Fills the table on top, which is to be `mirdbg`. */
void bind_all(lua_State *lua);

int push_function(lua_State *lua, Function *fn);
int push_block(lua_State *lua, Function *fn, Block *block);
int push_blocks(lua_State *lua, Function *fn, BlockList blocks);
int push_loop(lua_State *lua, Function *fn, const Loop *loop);
int push_instr(lua_State *lua, Function *fn, Instr *mi);
int push_operand(lua_State *lua, Function *fn, Instr *mi, int index);
/* The same, but holding a value that was derived from the operand there. */
int push_operand_as(lua_State *lua, Function *fn, Instr *mi, int index, Operand value);
int push_reg(lua_State *lua, Function *fn, Reg reg);
int push_gpu(lua_State *lua, const Gpu *gpu);
int push_revision(lua_State *lua, Function *fn, const Revision *revision);
int push_pressure(lua_State *lua, Pressure pressure);
int push_live_regs(lua_State *lua, Function *fn, Point point);
int push_source_loc(lua_State *lua, Function *fn, const SourceLoc *loc);
int push_origin(lua_State *lua, Function *fn, ValueOrigin origin);
int push_memory_operands(lua_State *lua, const Instr *mi);
int push_resources(lua_State *lua, Function *fn);
int push_spills(lua_State *lua, Function *fn);
/* An iterator over the instructions that a block holds now, or for NULL the function. */
int push_instr_walk(lua_State *lua, Function *fn, const Block *block);
/* An iterator over the operands of the instruction at index 1. */
int push_operand_walk(lua_State *lua);

/* *fn gets the object's function. If it is set already, the object must belong to it. */
Function *check_function(lua_State *lua, int index);
Block *check_block(lua_State *lua, int index, Function **fn);
Instr *check_instr(lua_State *lua, int index, Function **fn);
/* For reading only what it says, which a condition may do even if the step erased it. */
Instr *check_instr_text(lua_State *lua, int index, Function **fn);
/* An operand stands for its register. With *fn set, so does a name such as "$scc". */
Reg check_reg(lua_State *lua, int index, Function **fn);
/* An operand, a register, a block, an integer or MIR text. Text may leave pending edits. */
Operand check_operand(lua_State *lua, int index, Function *fn);
/* The value that would take an operand's place, with the flags that go with that place. */
Operand check_operand_for(lua_State *lua, int index, Function *fn, const Operand *place);
/* From a position that counts from 1, or a name such as "src0". -1 if there is no such operand. */
int check_operand_index(lua_State *lua, int index, const Instr *mi);
RegClass check_class(lua_State *lua, int index);
/* A table of sgpr, vgpr and agpr, any of which may be left out. */
Pressure check_pressure(lua_State *lua, int index);
/* An optional "virtual", "physical" or "all". */
Counted check_counted(lua_State *lua, int index);
/* A kind of opcode, such as "valu". */
OpcodeFlags check_opcode_flag(lua_State *lua, int index);

static inline bool reg_is_undone(const Function *fn, Reg reg)
{
    return reg_is_virtual(reg) && !vreg_of(fn, reg)->exists;
}

/* The operand that a value holds, or NULL if it is no operand. It must belong to *fn, as above. */
const Operand *test_operand(lua_State *lua, int index, Function **fn);
/* For __eq: an operand that names the whole of a register equals that register. */
int operands_equal(lua_State *lua);

/* "i32" and the like; NULL for TYPE_NONE. */
const char *value_type_name(ValueType type);
