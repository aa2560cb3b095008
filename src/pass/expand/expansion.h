/* One physical COPY on its way to becoming moves. */
#pragma once

#include "pass/expand/writers.h"
#include "pass/pass.h"

enum { EXPANSION_MAX_DWORDS = 32, AGPR_TEMPORARY_COUNT = 3 };

typedef struct Expansion {
    PassRun *run;
    Function *fn;
    Instr *copy;
    Reg to, from;
    bool kills;                 /* whether the source ends here */
    const LastWriters *writers; /* up to date only for a copy to AGPRs */

    Instr *last;     /* of the moves so far, which stand above the copy */
    GString *reason; /* NULL if nobody will read it */

    /* For AGPRs on gfx908. */
    Reg temporaries[AGPR_TEMPORARY_COUNT];
    unsigned repeated_writes;
} Expansion;

/* A dword or a pair, and the implicit operands that tie its move to the whole tuples. */
typedef struct Piece {
    Reg to, from;
    bool kills;
    Operand whole_def, whole_use; /* each has NO_REG if it is not wanted */
} Piece;

/* Those below that return bool give false once they have warned why the copy must stay. */

/* Inserts a move, if the GPU has it. */
bool expansion_emit(Expansion *expansion, Draft *move);
/* Adds to the step's reason, and evaluates its text only if someone will read it. */
#define expansion_say(expansion, ...)                                                              \
    ((expansion)->reason ? g_string_append_printf((expansion)->reason, __VA_ARGS__) : (void)0)

static inline Operand piece_source(const Piece *piece)
{
    return operand_reg(piece->from, 0, piece->kills ? REG_KILLED : 0);
}

static inline void piece_tie(Draft *move, Operand whole)
{
    if (whole.reg)
        draft_add(move, whole);
}

/* moves.c */

/* A register's number in its own file. The special registers come after the last SGPR. */
unsigned expand_index(Reg reg);
bool expand_piece(Expansion *expansion, const Piece *piece);
/* The instruction that moves 64 bits between these registers at once, or NO_OPCODE. */
Opcode expand_pair_opcode(const Gpu *gpu, Reg to, Reg from);
/* A copy to or from SCC, or to VCC from a VGPR. */
bool expand_is_condition(Reg to, Reg from);
bool expand_condition(Expansion *expansion);
/* A copy in which either side has 16 bits. */
bool expand_half(Expansion *expansion);

/* tuple.c: a copy of any number of whole dwords. */
bool expand_tuple(Expansion *expansion);

/* agpr.c: a dword that gfx908 cannot write straight to an AGPR. */
bool expand_agpr_indirectly(Expansion *expansion, const Piece *piece);
void expand_explain_agprs(Expansion *expansion);
