/* What instructions and live-in lists do to registers: the rules of liveness. */
#pragma once

#include "analysis/live/tracker.h"

/* Takes one access to a virtual register or a physical dword. */
typedef void AccessSink(Tracker *tracker, Reg reg, const RangeAccess *access);

/* False if the operand has no bearing on liveness. */
bool accesses_of_operand(const Tracker *tracker, Instr *mi, const Operand *op, PartMask parts,
                         RangeAccess *access);
/* It leaves out special dwords, such as those of exec, until they have a range. */
void accesses_send_operands(Tracker *tracker, Instr *mi, Counted which, AccessSink *sink);
void accesses_send_live_ins(Tracker *tracker, const Block *block, AccessSink *sink);

/* A call or a return also touches dwords that it does not name. The other side sees machine state
 * such as exec, and a mask clobbers all that it does not keep, but for reserved registers. */
bool accesses_has_unnamed(const Instr *mi);
void accesses_send_unnamed(Tracker *tracker, Instr *mi, unsigned dword, AccessSink *sink);
