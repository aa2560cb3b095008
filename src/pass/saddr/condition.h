/* SCC, and the compares, selects and branches that use it. On the VALU a condition is a lane mask.
 * Until its readers have followed, a compare that has moved sets SCC by `$scc = COPY %mask`. */
#pragma once

#include "pass/saddr/emit.h"

/* Notes where SCC and VCC are live. It must come before any edit that relies on that. */
void condition_survey(Fixer *fixer);
/* Whether the SCC that the instruction sets is still read. */
bool condition_is_read(const Fixer *fixer, const Instr *writer);
/* The only instruction that reads it, or NULL. */
Instr *condition_sole_reader(const Fixer *fixer, const Instr *writer);
/* The copy of a lane mask from which the instruction gets SCC, or NULL. */
Instr *condition_bridge_read_by(const Fixer *fixer, const Instr *mi);

/* These are like valu_move. */
bool condition_move_compare(EmitSite *site, Instr *mi);
bool condition_move_select(EmitSite *site, Instr *mi);
/* For a branch, or a copy of SCC, that reads a bridge. */
FixerAction condition_follow;

/* A copy to or from SCC becomes a real instruction. */
FixerAction condition_lower_copy;
