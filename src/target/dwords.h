/* Physical registers as the dwords that the analyses track them by. */
#pragma once

#include "target/operand.h"

enum { DWORD_PARTS = 3 }; /* both halves */

/* Whether it is an SGPR, VGPR or AGPR, or else vcc, scc or m0. */
bool dwords_is_ordinary(unsigned dword);

/* The physical register that an operand really touches. In wave32 an
 * implicit $vcc means $vcc_lo. */
Reg dwords_of_operand(const Gpu *gpu, Opcode opcode, const Operand *op);
/* The parts of one dword that a physical register covers. */
PartMask dwords_covered_parts(Reg physical, unsigned dword);
/* Moves some parts of a dword to where they lie in a physical register. */
PartMask dwords_place_parts(Reg physical, unsigned dword, PartMask parts);

#define FOR_DWORDS(dword, physical)                                                                \
    for (unsigned dword = phys_first_dword(physical);                                              \
         2 * (dword) < phys_first_part(physical) + phys_parts(physical) && (dword) < DWORD_COUNT;  \
         (dword)++)
