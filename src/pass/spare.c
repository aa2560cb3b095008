#include "pass/spare.h"

#include "analysis/exec/lanes.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "target/dwords.h"

bool spare_is_occupied(Function *fn, Reg reg, Instr *mi)
{
    return instr_writes(mi, reg) || live_needed_parts(fn, reg, point_before(mi));
}

static bool is_free(Function *fn, Reg reg, Instr *mi)
{
    if (live_is_reserved(fn, reg) || spare_is_occupied(fn, reg, mi) || whole_wave_reason(fn, reg))
        return false;
    FOR_DWORDS (dword, reg)
        if (lanes_may_outlive(fn, REG_OF_DWORDS(dword, 1), mi))
            return false;
    return true;
}

Reg spare_find(Function *fn, Instr *mi, Reg first, unsigned end)
{
    unsigned width = phys_dwords(first);
    for (unsigned dword = phys_first_dword(first); dword + width <= end; dword += width)
        if (is_free(fn, REG_OF_DWORDS(dword, width), mi))
            return REG_OF_DWORDS(dword, width);
    return NO_REG;
}
