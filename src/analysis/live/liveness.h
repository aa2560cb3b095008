/* What is live where, for virtual and physical registers, by 16-bit part. A part is live where it
 * is both needed later and possibly defined. Answers always reflect the function as it is now. */
#pragma once

#include "ir/edit.h"

#define LOW_HALVES UINT64_C(0x5555555555555555) /* the first part of each dword */

/* The parts of a register that are live at a point. For a physical register, bit 0 is its own
 * first part. A PHI reads its inputs at the ends of their blocks. */
PartMask live_parts(Function *fn, Reg reg, Point point);
/* The parts that are needed later, whether or not anything defines them. */
PartMask live_needed_parts(Function *fn, Reg reg, Point point);

/* The parts of a physical register that LLVM's verifier takes to hold a value. It goes by the
 * block's live-in list and by kill and dead flags, and never looks at other blocks. */
PartMask live_declared_parts(Function *fn, Reg physical, Point point);

/* Whether the live-in list of a block, or of any of its successors, names part of the register. */
bool live_is_listed_in(const Block *block, Reg physical);
bool live_is_listed_out(Function *fn, const Block *block, Reg physical);

/* The next instruction in the block to touch a physical dword, if it ends all of it; else NULL. */
Instr *live_overwriter(Function *fn, Reg dword, Point point);
/* False only if nothing names a physical dword on any path from a point. */
bool live_may_be_named_after(Function *fn, Reg dword, Point point);

/* Why a register is live at a point: the nearest def and use of a part that is live there. */
typedef struct LiveCause {
    PartMask parts; /* all that are live; 0 if none is, and then the rest means nothing */
    Instr *def;     /* NULL if the value is there when `def_block` begins */
    Block *def_block;
    Instr *use;
} LiveCause;

LiveCause live_cause(Function *fn, Reg reg, Point point);
/* For the cause just after an instruction: whether its use is on the next trip round a loop. */
bool live_cause_goes_round(Function *fn, const LiveCause *cause, const Instr *after);

typedef struct LiveReg {
    Reg reg; /* a virtual register, or one physical dword */
    PartMask parts;
} LiveReg;

/* Replaces the contents of an array of LiveReg: physical dwords in order, then virtual registers
 * by index. Special registers such as exec are left out, but for scc, vcc and m0, and so are
 * callee-saved registers that the function never names. */
void live_at(Function *fn, Point point, GArray *live);
/* The same, but it stops after so many virtual registers. */
void live_at_most(Function *fn, Point point, unsigned most, GArray *live);

/* Some parts of a register as MIR would name them: "%5", "%5.sub1", "%5.sub0+sub2", "$vgpr1". */
Label live_label(const Function *fn, Reg reg, PartMask parts);

/* Whether a physical register is set aside in this function: exec, the stack pointer, and so on. */
bool live_is_reserved(Function *fn, Reg physical);

/* In dwords. av_* registers count as VGPRs and vcc as SGPRs; scc and m0 do not count. */
typedef struct Pressure {
    unsigned sgprs, vgprs, agprs;
} Pressure;

static inline unsigned pressure_in_bank(Pressure pressure, Bank bank)
{
    return bank == BANK_SGPR ? pressure.sgprs : bank == BANK_AGPR ? pressure.agprs : pressure.vgprs;
}

typedef enum Counted {
    COUNT_NONE = 0,
    COUNT_VIRTUAL = 1,
    COUNT_PHYSICAL = 2,
    COUNT_ALL = 3
} Counted;

/* As live_at, for one kind of register; and for those of them that count towards one bank. */
void live_counted_at(Function *fn, Point point, Counted counted, GArray *live);
void live_in_bank(Function *fn, Point point, Bank bank, Counted counted, GArray *live);

Pressure pressure_at(Function *fn, Point point, Counted counted);
/* While an instruction runs, its dead results and early clobbers take room too. */
Pressure pressure_during(Function *fn, Instr *mi, Counted counted);
/* Whether a register counts at all, and the bank that it counts towards. */
bool pressure_counts(Reg reg);
Bank pressure_bank(const Function *fn, Reg reg);
/* How many dwords hold those parts. */
unsigned pressure_of_parts(PartMask parts);

typedef struct Peak {
    Pressure pressure;                  /* each bank's own maximum */
    Instr *sgpr_at, *vgpr_at, *agpr_at; /* the first instruction after which it is reached */
    /* Where exactly. A peak that is reached only on entry to a block is at its first instruction
     * above, and before it here. The block is NULL if the function has none. */
    Point sgpr_point, vgpr_point, agpr_point;
} Peak;

Peak pressure_peak(Function *fn, Counted counted);
/* The same with pressure_during: where that goes higher, the instruction is the one that is running
 * and the point is before it. It walks the function. */
Peak pressure_peak_during(Function *fn, Counted counted);

/* Cuts the function, in layout order, into `count` slices of about the same number of instructions,
 * and gives the highest pressure in each. Its cost follows `count`, not the function's size. */
void pressure_overview(Function *fn, Counted counted, Pressure *slices, unsigned count);
/* Which of those slices holds a point; and the first point of a slice. The function must have a
 * block. */
unsigned pressure_slice_of(Function *fn, Point point, unsigned count);
Point pressure_slice_start(Function *fn, unsigned slice, unsigned count);
