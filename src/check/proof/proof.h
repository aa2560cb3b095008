/* The symbolic proof that two functions compute the same values on every path.
 * See mirdbg-proof(7) for what it covers and assumes, and prove.c for how it works. */
#pragma once

#include "ir/ir.h"

/* What one state of a function computes. Later edits leave it as it is, so two states of one
 * function can be compared. It must not outlive the function. */
typedef struct ValueGraph ValueGraph;

ValueGraph *value_graph_new(Function *fn);
void value_graph_free(ValueGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueGraph, value_graph_free)

typedef enum ProofStatus {
    PROOF_HOLDS,
    PROOF_VACUOUS,     /* it holds, but neither function stores, returns or passes on a value */
    PROOF_WRONG_VALUE, /* only copies and registers changed, and an operand may be wrong */
    PROOF_OTHER_CODE,  /* operations, branches or the order of memory accesses changed too */
    PROOF_UNSUPPORTED, /* generic MIR, say, or a function that is too intricate */
} ProofStatus;

typedef struct Proof {
    ProofStatus status;
    /* Where it fails, in the second function. They may be NULL and -1 unless a value is wrong. */
    Instr *mi;
    int operand;   /* -1 also for a register that the instruction does not name */
    Label reg;     /* that operand or register */
    Instr *source; /* what made the value that it may hold instead, or NULL */
    /* Unless the proof holds: "$vgpr3 at line 40 may hold the result of ..., and not ...". */
    char cause[400];
} Proof;

/* Whether `after` may stand for `before`: where `before` is undefined, `after` may give anything.
 * It changes neither graph, so threads may share them. Waits and wait states are the verifier's. */
Proof proof_compare(const ValueGraph *before, const ValueGraph *after);
