/* Whether a VGPR-to-SGPR copy is worth its readfirstlanes.
 *
 * A copy gains a point for each scalar instruction that its value reaches: its chain. It loses one
 * for each dword to read, each copy from the chain back to a VGPR, and each other VGPR that feeds
 * the chain where most copies meet. A copy that loses takes its chain away from those siblings.
 */
#pragma once

#include "pass/saddr/fixer.h"

void score_begin(Fixer *fixer);
void score_end(Fixer *fixer);

void score_add(Fixer *fixer, Instr *copy);
/* Follows the chains of the copies added so far, and gives NULL when done. It stops early at a
 * copy to a VGPR that could stay scalar, for the caller to change before it goes on. */
Instr *score_follow_chains(Fixer *fixer);
/* Queues the losers to move, and adds the winners to the array. */
void score_decide(Fixer *fixer, GPtrArray *winners);

bool score_wins(const Fixer *fixer, const Instr *copy);
/* The sum for a copy that was decided. */
Label score_sentence(const Fixer *fixer, const Instr *copy);
/* A copy that won and has the instruction in its chain, or NULL. */
const Instr *score_winner_feeding(const Fixer *fixer, const Instr *mi);
