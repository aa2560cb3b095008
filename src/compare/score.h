/* The evidence that two instructions are one. Private to match.c. */
#pragma once

#include "compare/key.h"
#include "compare/match.h"

typedef struct MatchEvidence {
    const Match *match;
    bool trusts_names;     /* false if the virtual registers seem to have been renumbered */
    GHashTable *renamings; /* those that the pairs so far show */
    unsigned reach;        /* for key_of_dataflow */
    bool *is_renamed;      /* by the index of an earlier virtual register */
} MatchEvidence;

void evidence_init(MatchEvidence *evidence, const Match *match);
void evidence_clear(MatchEvidence *evidence);
/* Notes how a pair renames its registers. */
void evidence_learn(MatchEvidence *evidence, const Instr *earlier, const Instr *later);

/* Hashes that two instructions share if they are alike in some way; 0 opts out. */
typedef uint64_t MatchKey(const MatchEvidence *evidence, const Function *fn, const Instr *mi);
/* In all but flags and blocks. */
MatchKey key_of_text;
/* In all but flags, blocks and registers. */
MatchKey key_of_shape;
/* In the virtual register that they define, and their operation. */
MatchKey key_of_definition;
/* In the graph round them, as far as evidence->reach. Only for two compiles. */
MatchKey key_of_dataflow;

/* A result that agrees is convincing, and a source that agrees too makes a copy certain. */
enum { SCORE_CONVINCING = 6, SCORE_CERTAIN = 9 };

/* 0 if they cannot be one instruction. */
int evidence_score(const MatchEvidence *evidence, const Instr *earlier, const Instr *later);
