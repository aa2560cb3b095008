/* The control-flow graph, its dominators and its loops. Results are lent until an edit to blocks
 * or branches. */
#pragma once

#include "ir/ir.h"

typedef struct BlockList {
    unsigned count;
    Block *const *blocks;
} BlockList;

/* As listed, or else as llc infers them from the branches and the layout. */
BlockList cfg_successors(Function *fn, const Block *block);
BlockList cfg_predecessors(Function *fn, const Block *block);
/* Replaces the contents of `found` with the successors. It reads only that block, so it suits a
 * pass that is in the middle of changing many. */
void cfg_find_successors(const Block *block, GPtrArray *found);
/* How many blocks come before it. */
unsigned cfg_layout_position(Function *fn, const Block *block);
/* Orders two instructions by the layout, as strcmp would. */
int cfg_compare_instrs(Function *fn, const Instr *a, const Instr *b);
/* The blocks that the entry reaches, in the orders of a depth-first walk. */
BlockList cfg_preorder(Function *fn);
BlockList cfg_reverse_postorder(Function *fn);
bool cfg_is_reachable(Function *fn, const Block *block);

/* NULL for the entry and for unreachable blocks. */
Block *cfg_immediate_dominator(Function *fn, const Block *block);
/* A block dominates itself, and so does an instruction. No other dominates an unreachable block. */
bool cfg_dominates(Function *fn, const Block *a, const Block *b);
bool cfg_instr_dominates(Function *fn, const Instr *a, const Instr *b);

typedef struct Loop {
    Block *header;
    const struct Loop *parent;
    unsigned depth;   /* 1 for an outermost loop */
    BlockList blocks; /* the header first; with those of inner loops */
} Loop;

/* The innermost loop that holds the block, or NULL. */
const Loop *cfg_loop_of(Function *fn, const Block *block);
bool cfg_loop_contains(Function *fn, const Loop *loop, const Block *block);
/* Of const Loop *, outer before inner. */
const GPtrArray *cfg_loops(Function *fn);

/* Whether each virtual register has at most one def, of the whole of it. */
bool cfg_is_ssa(Function *fn);
/* The instruction that defines the whole of a virtual register, if it has no other def. */
Instr *cfg_ssa_def(const Function *fn, Reg reg);
