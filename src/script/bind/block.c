/* Blocks, and the loops that they form. */
#include "script/bind/bind.h"

int push_block(lua_State *lua, Function *fn, Block *block)
{
    if (!block)
        return return_nil(lua);
    handle_intern(lua, &block_type, fn, block, block->id + 1);
    return 1;
}

int push_blocks(lua_State *lua, Function *fn, BlockList blocks)
{
    list_new(lua, blocks.count);
    for (unsigned i = 0; i < blocks.count; i++) {
        push_block(lua, fn, blocks.blocks[i]);
        list_append(lua);
    }
    return 1;
}

Block *check_block(lua_State *lua, int index, Function **fn)
{
    const Handle *handle = handle_check(lua, index, &block_type);
    *fn = handle_function(lua, handle, *fn);
    Block *block = handle->object;
    if (!block->placed)
        interpreter_fail(lua, "bb.%u has been erased or undone", block->head->number);
    return block;
}

typedef struct BlockRef {
    Function *fn;
    Block *block;
} BlockRef;

static BlockRef check_self(lua_State *lua)
{
    BlockRef self = {0};
    self.block = check_block(lua, 1, &self.fn);
    return self;
}

static int get_number(lua_State *lua)
{
    return return_integer(lua, check_self(lua).block->head->number);
}

static int get_valid(lua_State *lua)
{
    const Handle *handle = handle_check(lua, 1, &block_type);
    return return_boolean(lua, handle_peek_function(handle) && ((Block *)handle->object)->placed);
}

static int get_function(lua_State *lua)
{
    return push_function(lua, check_self(lua).fn);
}

static int get_first(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_instr(lua, self.fn, self.block->first);
}

static int get_last(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_instr(lua, self.fn, self.block->last);
}

static int get_next(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_block(lua, self.fn, self.block->next);
}

static int get_prev(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_block(lua, self.fn, self.block->prev);
}

static int get_dominator(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_block(lua, self.fn, cfg_immediate_dominator(self.fn, self.block));
}

static int get_loop(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_loop(lua, self.fn, cfg_loop_of(self.fn, self.block));
}

static int get_is_reachable(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return return_boolean(lua, cfg_is_reachable(self.fn, self.block));
}

static int walk_instrs(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_instr_walk(lua, self.fn, self.block);
}

static int list_successors(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_blocks(lua, self.fn, cfg_successors(self.fn, self.block));
}

static int list_predecessors(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_blocks(lua, self.fn, cfg_predecessors(self.fn, self.block));
}

static int list_live_in(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_live_regs(lua, self.fn, (Point){self.block, self.block->first});
}

static int list_live_out(lua_State *lua)
{
    BlockRef self = check_self(lua);
    return push_live_regs(lua, self.fn, (Point){self.block, NULL});
}

static int dominates(lua_State *lua)
{
    BlockRef self = check_self(lua);
    const Block *other = check_block(lua, 2, &self.fn);
    return return_boolean(lua, cfg_dominates(self.fn, self.block, other));
}

static int describe_block(lua_State *lua)
{
    const Handle *handle = handle_check(lua, 1, &block_type);
    if (!handle_peek_function(handle))
        return return_string(lua, "<block of a closed function>");
    return return_string(lua,
                         label_printf("%%bb.%u", ((Block *)handle->object)->head->number).text);
}

const HandleType block_type = {
    .kind = HANDLE_BLOCK,
    .size = sizeof(Handle),
    .name = "a block",
    .properties = (const luaL_Reg[]){{"number", get_number},
                                     {"valid", get_valid},
                                     {"fn", get_function},
                                     {"first", get_first},
                                     {"last", get_last},
                                     {"next", get_next},
                                     {"prev", get_prev},
                                     {"idom", get_dominator},
                                     {"loop", get_loop},
                                     {"is_reachable", get_is_reachable},
                                     {NULL, NULL}},
    .methods = (const luaL_Reg[]){{"instrs", walk_instrs},
                                  {"successors", list_successors},
                                  {"predecessors", list_predecessors},
                                  {"live_in", list_live_in},
                                  {"live_out", list_live_out},
                                  {"dominates", dominates},
                                  {NULL, NULL}},
    .edits = block_edits,
    .metamethods = (const luaL_Reg[]){{"__tostring", describe_block}, {NULL, NULL}},
};

/* A Loop lasts only until the next edit to a branch, so its handle holds its header instead. */
int push_loop(lua_State *lua, Function *fn, const Loop *loop)
{
    if (!loop)
        return return_nil(lua);
    Block *header = loop->header;
    handle_intern(lua, &loop_type, fn, header, header->id + 1);
    return 1;
}

static const Loop *check_loop(lua_State *lua, Function **fn)
{
    const Handle *handle = handle_check(lua, 1, &loop_type);
    *fn = handle_function(lua, handle, NULL);
    const Block *header = handle->object;
    const Loop *loop = header->placed ? cfg_loop_of(*fn, header) : NULL;
    if (!loop || loop->header != header)
        interpreter_fail(lua, "bb.%u no longer heads a loop", header->head->number);
    return loop;
}

static int get_header(lua_State *lua)
{
    Function *fn;
    const Loop *loop = check_loop(lua, &fn);
    return push_block(lua, fn, loop->header);
}

static int get_parent(lua_State *lua)
{
    Function *fn;
    const Loop *loop = check_loop(lua, &fn);
    return push_loop(lua, fn, loop->parent);
}

static int get_depth(lua_State *lua)
{
    Function *fn;
    return return_integer(lua, check_loop(lua, &fn)->depth);
}

static int list_loop_blocks(lua_State *lua)
{
    Function *fn;
    const Loop *loop = check_loop(lua, &fn);
    return push_blocks(lua, fn, loop->blocks);
}

static int contains(lua_State *lua)
{
    Function *fn;
    const Loop *loop = check_loop(lua, &fn);
    const Block *block = check_block(lua, 2, &fn);
    return return_boolean(lua, cfg_loop_contains(fn, loop, block));
}

static int describe_loop(lua_State *lua)
{
    const Handle *handle = handle_check(lua, 1, &loop_type);
    if (!handle_peek_function(handle))
        return return_string(lua, "<loop of a closed function>");
    const Block *header = handle->object;
    return return_string(lua, label_printf("loop at %%bb.%u", header->head->number).text);
}

const HandleType loop_type = {
    .kind = HANDLE_LOOP,
    .size = sizeof(Handle),
    .name = "a loop",
    .properties =
        (const luaL_Reg[]){
            {"header", get_header}, {"parent", get_parent}, {"depth", get_depth}, {NULL, NULL}},
    .methods =
        (const luaL_Reg[]){{"blocks", list_loop_blocks}, {"contains", contains}, {NULL, NULL}},
    .metamethods = (const luaL_Reg[]){{"__tostring", describe_loop}, {NULL, NULL}},
};
