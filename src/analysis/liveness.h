/* What is live where, for virtual and physical registers, by 16-bit part. A part is live where it
 * is both needed later and possibly defined. Answers always reflect the function as it is now. */
#pragma once

#include "ir/edit.h"

/* The parts of a register that are live at a point. For a physical register, bit 0 is its own
 * first part. A PHI reads its inputs at the ends of their blocks. */
PartMask live_parts(Function *fn, Reg reg, Point point);
/* The parts that are needed later, whether or not anything defines them; and the other way round.
 */
PartMask live_needed_parts(Function *fn, Reg reg, Point point);
PartMask live_defined_parts(Function *fn, Reg reg, Point point);

typedef struct LiveReg {
    Reg reg; /* a virtual register, or one physical dword */
    PartMask parts;
} LiveReg;

/* Replaces the contents of an array of LiveReg: physical dwords in order, then virtual registers
 * by index. Registers that the allocator never hands out, such as exec, are left out; scc, vcc and
 * m0 are not. */
void live_at(Function *fn, Point point, GArray *live);

/* Whether a physical register is set aside in this function: exec, the stack pointer, and so on. */
bool live_is_reserved(Function *fn, Reg physical);

/* In dwords. av_* registers count as VGPRs. */
typedef struct Pressure {
    unsigned sgprs, vgprs, agprs;
} Pressure;

typedef enum Counted { COUNT_VIRTUAL = 1, COUNT_PHYSICAL = 2, COUNT_ALL = 3 } Counted;

Pressure pressure_at(Function *fn, Point point, Counted counted);

typedef struct Peak {
    Pressure pressure;                  /* each bank's own maximum */
    Instr *sgpr_at, *vgpr_at, *agpr_at; /* the first instruction after which it is reached */
    unsigned waves;                     /* the occupancy that it allows */
} Peak;

Peak pressure_peak(Function *fn, Counted counted);
