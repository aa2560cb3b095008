/* Editing a function until it says what another says, so that its instructions keep their
 * identities. */
#pragma once

#include "compare/match.h"
#include "ir/edit.h"

/* Afterwards `fn` has the blocks, instructions, register classes and header of `target`, as pending
 * edits; there are none if the two already say the same. Each instruction that compare/match.h
 * finds in both is still the same Instr. `target` is another Function, and may then be freed. */
void adopt_function(Function *fn, const Function *target);

typedef struct EditCounts {
    unsigned added, removed, changed, moved;
} EditCounts;

/* "2 added, 5 changed" */
Label edit_counts_summary(EditCounts counts);

/* As adopt_function, but it leaves the header alone. */
EditCounts adopt_body(Function *fn, const Function *target);
/* The same for a caller that knows of some pairs. It completes the match, which is from `fn`. */
EditCounts adopt_body_along(Function *fn, Match *match);

/* Does to `fn` only what turns `base` into `target`. The base is `fn` in another spelling, such as
 * llc's, so what it and the target agree on keeps the spelling that it has in `fn`. */
EditCounts adopt_by_example(Function *fn, const Function *base, const Function *target);
/* What that needs of the base: blocks of the same sizes in the same order. */
bool adopt_is_parallel(const Function *fn, const Function *base);

/* Whether the bodies differ in nothing but `killed`, `dead` and `renamable`. */
bool adopt_is_cosmetic(const Function *fn, const Function *target);

/* A function apart from any module, with no history, that says what `fn` says now. */
Function *function_clone(const Function *fn);

/* Whether the last change to the instruction came from a match that may have taken it for another.
 */
bool adopt_was_unsure(const Function *fn, const Instr *mi);
