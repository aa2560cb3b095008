/* What the proof needs to know of an instruction, short of what it computes. Where in doubt, each
 * answer is the one that lets less be proved. */
#pragma once

#include "check/proof/graph.h"

/* One opcode for all those that do the same to the same sources in the same order. */
Opcode classify_opcode(Opcode opcode);
/* What does the same with the first two sources swapped, or NO_OPCODE. */
Opcode classify_commuted(Opcode opcode);
bool classify_is_matrix(Opcode opcode);
/* Whether implicit operands that the opcode does not call for only serve liveness. */
bool classify_has_fixed_operands(Opcode opcode);
ComputationKind classify_kind(const Gpu *gpu, const Instr *mi);
/* Whether each lane's result depends on that lane's operands alone. */
bool classify_works_per_lane(Opcode opcode);
LanesRead classify_lanes_read(const Instr *mi, bool per_lane);
/* Whether each lane takes its own bit of that source, as of a carry. */
bool classify_is_lane_mask(const Instr *mi, const Operand *op, int index);
/* Whether only the low half of that source counts, so that an immediate there means what a register
 * with the same bits does. */
bool classify_reads_low_half(const Instr *mi, const OperandInfo *info);
