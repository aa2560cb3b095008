/* Enough of a state's text to tell, once the function has moved on, what another state changed. */
#pragma once

#include "ir/ir.h"

typedef struct Outline Outline;

Outline *outline_new(const Function *fn);
void outline_free(Outline *outline);

/* The sets here have a byte for each block, in layout order. */

/* Whether the two differ, but only outside the blocks that were reached. */
bool outline_changes_unreached(Outline *const *outlines, uint8_t *const *reached);
/* Marks the blocks that `other` does not have word for word, and returns how many they are. */
unsigned outline_changed_blocks(const Outline *outline, const Outline *other, uint8_t *changed);
/* The instructions that `other` has nowhere. */
GPtrArray *outline_changed_instrs(const Outline *outline, const Outline *other);
/* The index of the block that holds the instruction. */
unsigned outline_block_of(const Outline *outline, const Instr *mi);
