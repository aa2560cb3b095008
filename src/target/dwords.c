#include "target/dwords.h"

bool dwords_is_ordinary(unsigned dword)
{
    Reg reg = REG_OF_DWORDS(dword, 1);
    return dword < DWORD_TTMP0 || dword >= DWORD_VGPR0 || reg_overlaps(reg, REG_VCC) ||
           reg == REG_SCC || reg == REG_M0;
}

Reg dwords_of_operand(const Gpu *gpu, Opcode opcode, const Operand *op)
{
    if (op->reg == REG_VCC && op->flags & REG_IMPLICIT && opcode != OP_INLINEASM)
        return gpu_vcc(gpu);
    return phys_subreg(op->reg, op->subreg);
}

PartMask dwords_covered_parts(Reg physical, unsigned dword)
{
    return reg_overlaps(physical, REG_OF_PARTS(2 * dword, 1)) |
           reg_overlaps(physical, REG_OF_PARTS(2 * dword + 1, 1)) << 1;
}

PartMask dwords_place_parts(Reg physical, unsigned dword, PartMask parts)
{
    int offset = (int)(2 * dword) - (int)phys_first_part(physical);
    parts &= dwords_covered_parts(physical, dword);
    return offset < 0 ? parts >> 1 : parts << offset;
}
