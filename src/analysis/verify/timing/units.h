/* The kinds of instruction that the table of wait states speaks of. */
#pragma once

#include "ir/ir.h"

typedef uint64_t UnitSet;
#define UNIT(bit) (UINT64_C(1) << (bit))
#define UNIT_SALU UNIT(0)
#define UNIT_SMEM UNIT(1)
#define UNIT_VMEM UNIT(2) /* buffer, image and flat */
#define UNIT_DS UNIT(3)
#define UNIT_EXPORT UNIT(4)
#define UNIT_TRANS UNIT(5)
#define UNIT_DOT UNIT(6)
#define UNIT_OTHER_VALU UNIT(7) /* none of the two above, and no matrix instruction */
#define UNIT_XDL UNIT(8)        /* before gfx940, any MFMA but those of f64 */
#define UNIT_SGEMM UNIT(9)
#define UNIT_DGEMM_4 UNIT(10)
#define UNIT_DGEMM_16 UNIT(11)
#define UNIT_WMMA UNIT(12)
/* An instruction is one of those, and any number of these. */
#define UNIT_TWO_PASS UNIT(13)
#define UNIT_LONG_XDL UNIT(14) /* of more than two passes */
#define UNIT_ACC_READ UNIT(15)
#define UNIT_ACC_WRITE UNIT(16)
#define UNIT_FMA_64 UNIT(17)
#define UNIT_DPP UNIT(18)
#define UNIT_DIV_FMAS UNIT(19)
#define UNIT_READ_LANE UNIT(20)
#define UNIT_SELECT_LANE UNIT(21) /* V_READLANE and V_WRITELANE */
#define UNIT_PERMLANE UNIT(22)
#define UNIT_CMPX UNIT(23)
#define UNIT_PART_RESULT UNIT(24) /* it shifts its result into a part of the register */
#define UNIT_WIDE_STORE UNIT(25)  /* it reads more than 64 bits of data, some of it late */
#define UNIT_SETREG UNIT(26)
#define UNIT_GETREG UNIT(27)
#define UNIT_M0_MESSAGE UNIT(28) /* it sends m0 out of the wave: messages, traces and GDS */
#define UNIT_M0_ADDRESS UNIT(29) /* it adds m0 to a register's number or to an LDS address */

#define UNIT_DGEMM (UNIT_DGEMM_4 | UNIT_DGEMM_16)
#define UNIT_MFMA (UNIT_XDL | UNIT_SGEMM | UNIT_DGEMM)
#define UNIT_PLAIN_VALU (UNIT_TRANS | UNIT_DOT | UNIT_OTHER_VALU)
#define UNIT_VALU (UNIT_PLAIN_VALU | UNIT_MFMA | UNIT_WMMA)
#define UNIT_VECTOR_MEMORY (UNIT_VMEM | UNIT_DS | UNIT_EXPORT)

UnitSet units_of(const Gpu *gpu, const Instr *mi);
/* How many passes of four cycles an MFMA takes; 0 for any other instruction. */
unsigned units_passes(const Gpu *gpu, const Instr *mi);
