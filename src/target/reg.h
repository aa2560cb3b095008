/* Registers and their parts. A part is 16 bits, the unit of liveness.
 *
 * Physical registers lie in one line of dwords: SGPRs, trap temporaries, special registers, VGPRs,
 * AGPRs. A physical Reg is a run of parts on that line, so overlap and subregisters are arithmetic.
 */
#pragma once

#include "base/bitset.h"
#include "base/diag.h"

typedef uint32_t Reg;      /* virtual: an index into its function's table, with the top bit set */
typedef uint16_t SubReg;   /* a run of parts within a register; 0 is the whole of it */
typedef uint64_t PartMask; /* a bit for each part of a register, as in LLVM's lane masks */

enum {
    DWORD_SGPR0 = 0,
    DWORD_TTMP0 = 112,
    DWORD_SPECIAL0 = 128,
    DWORD_VGPR0 = 256,
    DWORD_AGPR0 = 1280,
    DWORD_COUNT = 1536,
};

#define REG_VIRTUAL_BIT 0x80000000U
#define REG_OF_PARTS(first, parts) ((first) | (parts) << 16)
#define REG_OF_DWORDS(first, dwords) REG_OF_PARTS(2 * (first), 2 * (dwords))
#define SUBREG_OF_PARTS(first, parts) ((SubReg)((first) | (parts) << 8))
#define SUBREG_OF_DWORDS(first, dwords) SUBREG_OF_PARTS(2 * (first), 2 * (dwords))

enum {
    NO_REG = 0, /* $noreg */
#define SPECIAL(id, name, first, dwords, constant) REG_##id = REG_OF_DWORDS(first, dwords),
#include "target/facts/specials.def"
#undef SPECIAL
};

/* Also a set: av_32 is in BANK_VGPR | BANK_AGPR. Special registers are in BANK_SGPR. */
typedef enum Bank { BANK_SGPR = 1, BANK_VGPR = 2, BANK_AGPR = 4, BANK_VECTOR = 6 } Bank;

static inline bool reg_is_virtual(Reg reg)
{
    return reg & REG_VIRTUAL_BIT;
}

static inline bool reg_is_physical(Reg reg)
{
    return reg != NO_REG && !reg_is_virtual(reg);
}

static inline unsigned reg_index(Reg reg)
{
    return reg & ~REG_VIRTUAL_BIT;
}

static inline Reg reg_of_index(unsigned index)
{
    return index | REG_VIRTUAL_BIT;
}

static inline unsigned subreg_first(SubReg subreg)
{
    return subreg & 0xff;
}

static inline unsigned subreg_parts(SubReg subreg)
{
    return subreg >> 8;
}

/* The parts that a subregister selects; for 0, all 64. */
static inline PartMask subreg_mask(SubReg subreg)
{
    return subreg ? low_bits(subreg_parts(subreg)) << subreg_first(subreg) : UINT64_MAX;
}

/* The part `inner` of the part `outer`. */
static inline SubReg subreg_compose(SubReg outer, SubReg inner)
{
    return inner ? inner + subreg_first(outer) : outer;
}

/* Whether LLVM has a name for this run of parts. */
bool subreg_exists(SubReg subreg);
/* 0 for a name or number that is none. */
SubReg subreg_parse(Span name);
SubReg subreg_of_llvm_index(int64_t index);
Label subreg_label(SubReg subreg);

/* The rest is for physical registers. */

static inline unsigned phys_first_part(Reg reg)
{
    return reg & 0xffff;
}

static inline unsigned phys_parts(Reg reg)
{
    return reg >> 16;
}

static inline unsigned phys_first_dword(Reg reg)
{
    return phys_first_part(reg) / 2;
}

static inline unsigned phys_dwords(Reg reg)
{
    return (phys_parts(reg) + 1) / 2;
}

static inline Reg phys_subreg(Reg reg, SubReg subreg)
{
    return subreg ? REG_OF_PARTS(phys_first_part(reg) + subreg_first(subreg), subreg_parts(subreg))
                  : reg;
}

static inline Bank phys_bank(Reg reg)
{
    unsigned dword = phys_first_dword(reg);
    return dword >= DWORD_AGPR0 ? BANK_AGPR : dword >= DWORD_VGPR0 ? BANK_VGPR : BANK_SGPR;
}

/* Takes any registers: a virtual one overlaps only itself. */
static inline bool reg_overlaps(Reg a, Reg b)
{
    if (reg_is_virtual(a | b))
        return a == b;
    return phys_first_part(a) < phys_first_part(b) + phys_parts(b) &&
           phys_first_part(b) < phys_first_part(a) + phys_parts(a);
}

/* The 64-bit registers that say where LDS and scratch lie among flat addresses. */
static inline bool phys_is_aperture(Reg reg)
{
    return reg == REG_SRC_SHARED_BASE || reg == REG_SRC_SHARED_LIMIT ||
           reg == REG_SRC_PRIVATE_BASE || reg == REG_SRC_PRIVATE_LIMIT;
}

/* Whether it always reads the same: null and the apertures. */
bool phys_is_constant(Reg reg);
/* The name has no '$'. */
bool phys_parse(Span name, Reg *reg);
/* With its '$'. */
Label phys_label(Reg reg);

/* What a call leaves alone. */
typedef struct RegMask {
    const char *name; /* NULL unless the table has it; then it has text instead */
    Span text;
    uint64_t preserved[BITSET_WORDS(DWORD_COUNT)]; /* by dword */
} RegMask;

const RegMask *regmask_find(Span name);
