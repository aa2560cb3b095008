/* Register classes. One that the table lacks, and a GlobalISel bank, gets a number when first
 * named; its bank and size are guessed from its name and it has no members. */
#pragma once

#include "target/gpu.h"
#include "target/reg.h"

typedef enum __attribute__((packed)) RegClass {
    NO_CLASS,
#define CLASS(name, ...) CLASS_##name,
#include "target/facts/classes.def"
#undef CLASS
    CLASS_KNOWN_COUNT,
    CLASS_LIMIT = UINT16_MAX,
} RegClass;

/* NO_CLASS only when there is no room for another name. */
RegClass class_intern(Span name);
const char *class_name(RegClass rc);

static inline bool class_is_known(RegClass rc)
{
    return rc != NO_CLASS && rc < CLASS_KNOWN_COUNT;
}

/* Whether it is `_`, `sgpr`, `vgpr`, `agpr` or `vcc`, for a register that is sized by its type. */
bool class_is_generic(RegClass rc);
unsigned class_bits(RegClass rc);
Bank class_banks(RegClass rc);
bool class_is_allocatable(RegClass rc);
/* Whether its tuples start at even registers. */
bool class_is_aligned(RegClass rc);
bool class_contains(RegClass rc, Reg physical);
/* Its n-th register in order of position, or NO_REG past the last. */
Reg class_member(RegClass rc, unsigned n);

/* Whether `inner` is `outer` or a subclass of it. */
bool class_within(RegClass inner, RegClass outer);
/* The largest subclass of `rc` whose part `subreg` is always in `wanted`, or NO_CLASS.
 * With no subreg that is their common subclass. A `wanted` of NO_CLASS takes any part. */
RegClass class_narrow(RegClass rc, SubReg subreg, RegClass wanted);
/* The smallest class that holds that part of every member which has it, or NO_CLASS. */
RegClass class_of_part(RegClass rc, SubReg subreg);
/* The usual class for a value: sreg_32, sgpr_128, vreg_64_align2, av_32 for BANK_VECTOR. */
RegClass class_for(const Gpu *gpu, Bank banks, unsigned bits);
/* The usual unaligned class that holds a physical register, or NO_CLASS. */
RegClass class_of_physical(Reg physical);
