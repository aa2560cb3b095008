/* What a rule's author should not have to think of. The author answers for the arithmetic alone. */
#pragma once

#include "script/rule/rewrite.h"

/* Whether the rewrite is legal, and changes only the results that it is there to compute. */
bool safety_allows(const RuleRewrite *rewrite, Label *why);

/* Whether anything could notice a write to that operand by the instruction. */
bool safety_is_needed_after(Function *fn, Instr *mi, const Operand *def);
