/* Making a function whole again after `reduce` has cut into it. */
#pragma once

#include "ir/edit.h"

/* Erases the blocks that nothing reaches, and if asked, defines the registers that nothing does. */
void reduce_mend(Function *fn, bool defines_inputs);
/* Returns whether it made an edit. */
bool reduce_set_live_in(Function *fn, Block *block, Reg reg, bool is_live);
