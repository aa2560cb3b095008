/* Descriptors and callees may differ between lanes, so a readfirstlane will not do for them. A
 * waterfall loop runs the instruction once for each value, on the lanes that hold it. */
#pragma once

#include "pass/saddr/fixer.h"

/* The index of an operand of that kind which reads a bridge, or -1. */
int waterfall_operand(const Fixer *fixer, const Instr *mi);
FixerAction waterfall_wrap;
