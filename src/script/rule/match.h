/* Finding the ways in which a pattern fits an instruction and the definitions behind it. */
#pragma once

#include "script/rule/pattern.h"

typedef struct RuleCapture {
    Operand value;
    Instr *instr; /* where it was first seen, going back from the last line */
    int index;
} RuleCapture;

typedef struct RuleMatch {
    Function *fn;
    const RulePattern *pattern;
    Instr *root; /* what the last line fits */
    /* By line. The instruction is NULL for a move whose constant is already in its user, and the
     * opcode is the one that the pattern saw, after any commuting. */
    Instr *instrs[PATTERN_MAX_LINES];
    Opcode opcodes[PATTERN_MAX_LINES];
    RuleCapture captures[PATTERN_MAX_CAPTURES];
    uint64_t bound;
    uint64_t compared; /* the captures that two instructions must agree on */
} RuleMatch;

/* Returns true to end the search. */
typedef bool MatchFound(const RuleMatch *match, void *data);

/* Returns whether `found` ended the search. `why`, which may be NULL, gets the mismatch of the
 * attempt that went furthest; it is left empty if `found` was called. */
bool match_search(Function *fn, const RulePattern *pattern, Instr *mi, MatchFound *found,
                  void *data, Label *why);
