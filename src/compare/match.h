/* Working out which instructions of two functions are the same ones, from their text alone. */
#pragma once

#include "compare/dataflow.h"

typedef struct Partner {
    Instr *instr;  /* in the earlier function, or NULL for an instruction that is new */
    bool in_place; /* in the partner of its block, and in order with the others that are */
    bool unsure;   /* the text would allow another partner */
} Partner;

/* The arrays are indexed by id. Neither function may change until the match is complete. */
typedef struct Match {
    const Function *before, *after;
    Partner *earlier;
    Instr **later;
    Block **earlier_blocks, **later_blocks;
    /* Both or neither: numbers that an instruction tends to keep, such as its address in llc, or 0.
     * Since they are reused, they only choose among pairs that the text allows. */
    const uint32_t *earlier_tags, *later_tags;
    Dataflow *dataflows[2]; /* of both, if they are of two compiles */
} Match;

/* Nothing is paired yet. The caller may pair what it already knows before completing it. */
Match *match_new(const Function *before, const Function *after);
void match_pair(Match *match, Instr *earlier, Instr *later);
void match_pair_blocks(Match *match, Block *earlier, Block *later);
void match_complete(Match *match);
/* A complete match of any two functions, such as those of two compiles. It takes no account of the
 * names of registers, virtual or physical. */
Match *match_functions(Function *before, Function *after);
void match_free(Match *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Match, match_free)

/* The virtual register of `other` that is written the same way, or NO_REG. */
Reg match_namesake(const Function *fn, Reg reg, const Function *other);
/* For operands that name neither a register nor a block. */
bool match_same_constant(const Operand *a, const Operand *b);
