/* A function as a graph of values in SSA form, with no registers, copies or spills left in it.
 *
 * A term is one dword. A vector term has a value in every lane, and a scalar term is the same in
 * all. A write to a vector register is a select: the new term where exec is on, and the old term
 * elsewhere. So the graph says exactly what each lane holds, whether it is active or not. */
#pragma once

#include "check/proof/proof.h"

/* The index of a term, times four, plus the part of it that is meant. */
typedef uint32_t TermRef;
enum { TERM_WHOLE, TERM_LOW, TERM_HIGH, TERM_PART_MASK = 3 };

typedef enum __attribute__((packed)) ValueTermKind {
    TERM_UNDEF,
    TERM_CONSTANT, /* x is its bits */
    TERM_LITERAL,  /* dword z of the immediate y:x, whose bits depend on the operand that has it */
    TERM_SYMBOL,   /* the address that symbols[x] spells */
    TERM_INPUT,    /* what the physical dword x held at entry */
    TERM_RESULT,   /* result y of computation x; z is 1 if it went to a scalar register */
    TERM_LANE,     /* lane y of x, as a scalar */
    TERM_INSERT,   /* the scalar x in the lane that the scalar z names, and y in the others */
    TERM_SELECT,   /* x in the lanes of execs[z], and y in the others */
    TERM_PACK,     /* the halves x and y */
    TERM_PHI,      /* phi_inputs[x + i] after the segment's predecessor i; y is its location */
    TERM_ALIAS,    /* the same as x */
} ValueTermKind;

typedef struct ValueTerm {
    ValueTermKind kind;
    Opcode opcode;    /* of `mi` in this state */
    uint32_t segment; /* where it is made */
    uint32_t x, y, z;
    uint32_t hash; /* a guess: equal values tend to have equal hashes */
    Instr *mi;
} ValueTerm;

/* Every graph starts with these terms. */
enum { UNDEF_TERM = 0, FIRST_INPUT_TERM = 1 };
#define NO_TERM UINT32_MAX
/* A result's number is its operand's place among the defs and its dword, or a clobbered dword. */
enum { RESULT_STRIDE = 64, RESULT_CLOBBERED = 1 << 24 };

/* A value that exec takes. In wave32 both halves are the same. */
typedef struct ExecValue {
    TermRef low, high;
    Instr *mi; /* that writes it, or NULL at the start of a segment */
    Opcode opcode;
} ExecValue;

typedef enum __attribute__((packed)) LanesRead {
    READS_ACTIVE,
    READS_LAUNCHED, /* also those that were active when the function was entered */
    READS_DEFINED,  /* any lane of a virtual register, whose def leaves the others undefined */
    READS_ALL,
} LanesRead;

/* A dword, or half of one, that a computation reads. */
typedef struct TermUse {
    TermRef term;
    Reg reg;
    SubReg subreg;
    int16_t operand; /* -1 if the instruction does not name it */
    bool is_scalar;
    LanesRead lanes;
    uint8_t mask_dword; /* of a lane mask from which each lane takes its own bit: 1 or 2; else 0 */
} TermUse;

typedef enum __attribute__((packed)) ComputationKind {
    COMPUTES_VALUE, /* from its operands alone, so it may be moved, repeated or dropped */
    COMPUTES_LOAD,
    /* The rest are effects, which both functions must have in the same order. */
    COMPUTES_STORE, /* a plain one, which may pass accesses to other memory */
    COMPUTES_BRANCH,
    COMPUTES_WAIT, /* the second function may have more of these */
    COMPUTES_OTHER,
} ComputationKind;

typedef enum __attribute__((packed)) ExecUse {
    EXEC_UNUSED,
    EXEC_PER_LANE, /* a lane's result depends on that lane's operands alone */
    EXEC_ACROSS,   /* any result may depend on exec and on other lanes */
} ExecUse;

typedef struct Computation {
    Instr *mi;
    const char *memory; /* its memory operands in this state */
    Opcode written;     /* its opcode in this state */
    Opcode opcode;      /* one for all encodings */
    Opcode commuted;    /* what does the same with the first two sources swapped, or NO_OPCODE */
    ComputationKind kind;
    ExecUse exec_use;
    bool has_odd_address;  /* more than registers and `offset` go into its address */
    bool clobbers_unknown; /* a call that is taken to clobber everything, for want of its mask */
    bool carries_up;       /* its first result's low dword comes from its sources' low dwords */
    uint8_t source_uses;   /* how many uses each of those two sources has */
    uint32_t modifiers[2]; /* of those sources */
    uint32_t first_word, word_count; /* all else that tells operations apart, in `words` */
    uint32_t first_pin, pin_count;   /* there too: the physical registers that it insists on */
    uint32_t first_use, use_count;
    uint32_t first_kept, kept_count; /* of a return, in `uses`: every register that is named */
    uint32_t segment, exec;
    uint32_t exec_result;    /* the number of the result that goes to exec, or NO_TERM */
    uint32_t effects_before; /* how many the function has before it, in `effects` */
    int32_t offset;          /* the immediate offset of a plain access, or NO_OFFSET */
    uint32_t shape, hash;    /* the first without its uses, the second with them */
} Computation;
enum { NO_OFFSET = INT32_MIN };

/* Straight-line code from the entry, a join or one way out of a branch, to the next branch or join.
 * Splitting an edge, merging blocks or changing their layout leaves the segments as they were. */
typedef struct Segment {
    uint32_t successors[2]; /* of a branch: if its condition is not zero, and if it is */
    uint32_t successor_count;
    uint32_t first_predecessor, predecessor_count; /* in `predecessors`, in rising order */
    uint32_t dominator;
    uint32_t first_exec, exec_count, last_exec; /* the first holds at its start */
    uint32_t first_effect, effect_count;
    uint32_t first_term, first_computation;
    uint32_t block; /* the number of the block that it starts in */
} Segment;

/* How much of its caller's registers a function must give back. It rises as code is lowered. */
typedef enum Preserves { PRESERVES_NOTHING, PRESERVES_SGPRS, PRESERVES_ALL } Preserves;

struct ValueGraph {
    Function *fn;
    GString *context;  /* the facts in its header that give the code its meaning */
    char *unsupported; /* why the rest is incomplete, or NULL */
    Reg stack_regs[3]; /* what $private_rsrc_reg, $sp_reg and $fp_reg stand for */
    bool is_lowered;   /* its frame */
    Preserves preserves;
    bool is_local; /* LLVM may tell its callers which registers it overwrites */
    uint64_t callee_saved[BITSET_WORDS(DWORD_COUNT)];
    uint64_t live_ins[BITSET_WORDS(DWORD_COUNT)]; /* with the reserved registers */

    GArray *segments; /* in reverse postorder */
    GArray *predecessors, *terms, *phi_inputs, *execs, *computations, *uses, *words, *effects;
    GPtrArray *symbols;
};

static inline TermRef term_ref(uint32_t index)
{
    return index << 2;
}

static inline TermRef term_input(unsigned dword)
{
    return term_ref(FIRST_INPUT_TERM + dword);
}

static inline unsigned term_part(TermRef ref)
{
    return ref & TERM_PART_MASK;
}

static inline ValueTerm *graph_term(const ValueGraph *graph, TermRef ref)
{
    return &g_array_index(graph->terms, ValueTerm, ref >> 2);
}

static inline Segment *graph_segment(const ValueGraph *graph, uint32_t index)
{
    return &g_array_index(graph->segments, Segment, index);
}

static inline Computation *graph_computation(const ValueGraph *graph, uint32_t index)
{
    return &g_array_index(graph->computations, Computation, index);
}

static inline TermUse *graph_use(const ValueGraph *graph, uint32_t index)
{
    return &g_array_index(graph->uses, TermUse, index);
}

static inline ExecValue *graph_exec(const ValueGraph *graph, uint32_t index)
{
    return &g_array_index(graph->execs, ExecValue, index);
}

/* The index of the computation. */
static inline uint32_t graph_effect(const ValueGraph *graph, uint32_t index)
{
    return g_array_index(graph->effects, uint32_t, index);
}

static inline uint32_t graph_predecessor(const ValueGraph *graph, const Segment *segment,
                                         unsigned i)
{
    return g_array_index(graph->predecessors, uint32_t, segment->first_predecessor + i);
}

static inline TermRef graph_phi_input(const ValueGraph *graph, const ValueTerm *phi, unsigned i)
{
    return g_array_index(graph->phi_inputs, TermRef, phi->x + i);
}

/* Looks through aliases, and takes a half out of a pack. */
static inline TermRef graph_resolve(const ValueGraph *graph, TermRef ref)
{
    for (;;) {
        const ValueTerm *term = graph_term(graph, ref);
        if (term->kind == TERM_ALIAS)
            ref = term->x | term_part(ref);
        else if (term->kind == TERM_PACK && term_part(ref))
            ref = term_part(ref) == TERM_LOW ? term->x : term->y;
        else
            return ref;
    }
}

static inline uint32_t graph_constant(const ValueGraph *graph, TermRef ref)
{
    uint32_t bits = graph_term(graph, ref)->x;
    return term_part(ref) == TERM_WHOLE ? bits
           : term_part(ref) == TERM_LOW ? bits & 0xffff
                                        : bits >> 16;
}

static inline bool graph_is_constant(const ValueGraph *graph, TermRef ref, uint32_t bits)
{
    ref = graph_resolve(graph, ref);
    return graph_term(graph, ref)->kind == TERM_CONSTANT && graph_constant(graph, ref) == bits;
}

static inline uint32_t hash_mix(uint32_t hash, uint32_t word)
{
    return (((uint64_t)hash << 32 | word) * UINT64_C(0x9e3779b97f4a7c15) + 1) >> 32;
}

/* The operation, if the term is the result of an AND, OR, XOR or ANDN2 of two scalars. */
const Computation *graph_bit_operation(const ValueGraph *graph, TermRef ref);
/* Resolved. */
TermRef graph_source(const ValueGraph *graph, const Computation *computation, unsigned i);
uint32_t graph_hash(const ValueGraph *graph, TermRef ref);
bool graph_dominates(const ValueGraph *graph, uint32_t a, uint32_t b);

/* Whether two computations of two graphs do the same to their uses, taken in order or with the
 * first two sources swapped. */
bool computation_agrees(const ValueGraph *graph_a, const Computation *a, const ValueGraph *graph_b,
                        const Computation *b, bool swapped);
