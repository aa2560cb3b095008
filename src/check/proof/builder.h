/* What the files that make a ValueGraph share. */
#pragma once

#include "check/proof/graph.h"

/* The SGPRs that every calling convention gives these jobs. */
enum { STACK_POINTER = 32, FRAME_POINTER = 33 };

/* Where a dword is kept: in a register or a spill slot, in a lane of a VGPR, or on its way to a
 * PHI. The first ones are the physical dwords. */
typedef struct ValueLocation {
    TermRef initial, value;
    uint32_t written, read; /* 1 + the last segment that has `value` as its own, or has used it */
    uint32_t lanes;         /* the first of the locations that stand for its lanes, or 0 */
    bool is_vector;
} ValueLocation;

typedef struct SsaBinding {
    uint32_t segment, location;
    TermRef term;
} SsaBinding;

/* The part of a segment that lies in one block. */
typedef struct Leg {
    Block *block;
    Instr *first, *end; /* `end` is not included */
    bool enters;        /* it starts at the top of the block */
    Block *leaves_to;   /* if it ends with an edge */
} Leg;

/* A run of 16-bit parts, counted from the start of a location. */
typedef struct PartRange {
    uint32_t location;
    unsigned first, count;
} PartRange;

/* What an operand holds, as halves of terms. */
typedef struct HalfTerms {
    unsigned count;
    TermRef refs[64];
} HalfTerms;

typedef struct GraphBuilder {
    Function *fn;
    ValueGraph *graph;
    GArray *legs;
    GArray *first_legs; /* by segment, and one more for the end */
    GArray *locations;
    GArray *reads, *writes;   /* of SsaBinding: what each segment takes in, and what it leaves */
    uint32_t *vreg_locations; /* by index; 0 until it is first named */
    uint32_t *phi_locations;  /* by instruction id */
    GPtrArray **phi_sources;  /* by block id: pairs of a PHI and its operand for that block */
    uint64_t *hoisted;        /* by instruction id: restores of exec that were done at the top */
    GHashTable *slots;        /* spill slot -> location */
    GHashTable *constants;    /* bits -> term */
    GArray *named;            /* the physical dwords that the function names */
    uint64_t tracked_lanes;   /* those that have locations, in a register that has any */
    uint32_t segment, exec;
    Instr *mi;
    unsigned past_pc; /* how many instructions came since an S_GETPC_B64 */
    ExecValue before_else;
} GraphBuilder;

/* segments.c */

void segments_find(GraphBuilder *builder);
typedef struct BranchTest {
    Reg reg; /* NO_REG if the instruction is no conditional branch */
    bool if_zero;
} BranchTest;
BranchTest segments_branch_test(const Function *fn, const Instr *mi);

/* builder.c */

void builder_refuse(GraphBuilder *builder, const char *why);
TermRef builder_term(GraphBuilder *builder, ValueTermKind kind, uint32_t x, uint32_t y, uint32_t z);
TermRef builder_constant(GraphBuilder *builder, uint32_t bits);
/* Dword `index` of an immediate whose bits the proof does not know. */
TermRef builder_literal(GraphBuilder *builder, int64_t imm, unsigned index);
TermRef builder_join(GraphBuilder *builder, TermRef low, TermRef high);
uint32_t builder_new_locations(GraphBuilder *builder, unsigned count, bool is_vector);
ValueLocation *builder_location(const GraphBuilder *builder, uint32_t location);
PartRange builder_storage(GraphBuilder *builder, const Operand *op);
PartRange builder_physical(Reg reg);
bool builder_is_vector(const GraphBuilder *builder, PartRange storage);
/* The whole of a location, in every lane. */
TermRef builder_get(GraphBuilder *builder, uint32_t index);
void builder_set(GraphBuilder *builder, uint32_t index, TermRef term);
/* Unless `all_lanes`, a vector is read or written only where exec is on. */
void builder_read(GraphBuilder *builder, PartRange storage, bool all_lanes, HalfTerms *halves);
void builder_write(GraphBuilder *builder, PartRange storage, bool all_lanes,
                   const HalfTerms *halves);
void builder_forget(GraphBuilder *builder, PartRange storage);
/* These also honour the flag `undef`. */
void builder_read_operand(GraphBuilder *builder, const Operand *op, bool all_lanes,
                          HalfTerms *halves);
void builder_write_operand(GraphBuilder *builder, const Operand *op, bool all_lanes,
                           const HalfTerms *halves);
void builder_start_segment(GraphBuilder *builder);
/* Call it after anything that may write exec. */
void builder_note_exec(GraphBuilder *builder);
bool builder_exec_is_full(const GraphBuilder *builder);

/* The function's own instruction, of which `mi` may be only a part. */
static inline Instr *builder_origin(const GraphBuilder *builder)
{
    return builder->mi ? builder->fn->instrs->pdata[builder->mi->id] : NULL;
}

static inline void halves_add(HalfTerms *halves, TermRef dword)
{
    halves->refs[halves->count++] = dword | TERM_LOW;
    halves->refs[halves->count++] = dword | TERM_HIGH;
}

/* moves.c */

/* Gives lanes their own locations in the registers and slots that SGPRs are spilled into. */
void moves_track_lanes(GraphBuilder *builder);
/* It returns false if the instruction does more than move values. */
bool moves_translate(GraphBuilder *builder);
/* An immediate of one or two dwords, or a register. It returns false for any other operand. */
bool moves_read_source(GraphBuilder *builder, const Operand *op, unsigned parts, HalfTerms *halves);

/* control.c */

void control_plan_phis(GraphBuilder *builder);
void control_enter_block(GraphBuilder *builder, Block *block);
/* Copies what the block gives to PHIs: the vectors for all successors, or the scalars for one. */
void control_feed_phis(GraphBuilder *builder, const Block *block, const Block *successor);
/* The operand that an operation on bits gives back because of a constant, or NO_TERM. */
TermRef control_fold(const ValueGraph *graph, Opcode opcode, TermRef a, TermRef b);
/* It returns false unless the instruction is a branch or an operation on bits or on exec. */
bool control_translate(GraphBuilder *builder);

/* compound.c */

/* It returns false unless the instruction does what two others would. */
bool compound_translate(GraphBuilder *builder);
/* SI_PC_ADD_REL_OFFSET, or the instructions that it became. It returns the last of them, or NULL.
 */
Instr *compound_pc_relative(GraphBuilder *builder);

/* operation.c */

void operation_translate(GraphBuilder *builder);

/* ssa.c */

/* Binds what each segment takes in to what others leave, with phis, and hashes the terms. */
void ssa_connect(GraphBuilder *builder);
