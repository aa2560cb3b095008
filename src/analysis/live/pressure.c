#include "analysis/live/tracker.h"

bool pressure_counts(Reg reg)
{
    return reg_is_virtual(reg) ||
           (dwords_is_ordinary(phys_first_dword(reg)) && reg != REG_SCC && reg != REG_M0);
}

Bank pressure_bank(const Function *fn, Reg reg)
{
    Bank banks = reg_banks(fn, reg);
    return banks == BANK_SGPR || banks == BANK_AGPR ? banks : BANK_VGPR;
}

unsigned pressure_of_parts(PartMask parts)
{
    return __builtin_popcountll((parts | parts >> 1) & LOW_HALVES);
}

/* A bank of 0 stands for any register at all. */
void live_in_bank(Function *fn, Point point, Bank bank, Counted counted, GArray *live)
{
    unsigned kept = 0;
    live_at(fn, point, live);
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        if (counted & (reg_is_virtual(each.reg) ? COUNT_VIRTUAL : COUNT_PHYSICAL) &&
            (!bank || (pressure_counts(each.reg) && pressure_bank(fn, each.reg) == bank)))
            g_array_index(live, LiveReg, kept++) = each;
    }
    g_array_set_size(live, kept);
}

void live_counted_at(Function *fn, Point point, Counted counted, GArray *live)
{
    live_in_bank(fn, point, 0, counted, live);
}

static Profile *profile_of(Function *fn, Counted counted)
{
    return tracker_profile(tracker_of(fn), counted);
}

Pressure pressure_at(Function *fn, Point point, Counted counted)
{
    return profile_at(profile_of(fn, counted), point, counted);
}

static void add_parts(GArray *regs, Reg reg, PartMask parts)
{
    for (unsigned i = 0; i < regs->len; i++)
        if (g_array_index(regs, LiveReg, i).reg == reg) {
            g_array_index(regs, LiveReg, i).parts |= parts;
            return;
        }
    g_array_append_vals(regs, &(LiveReg){reg, parts}, 1);
}

/* Of LiveReg: what the defs with all of those flags write. */
static GArray *written_by(const Function *fn, const Instr *mi, unsigned flags, Counted counted)
{
    GArray *written = g_array_new(false, false, sizeof(LiveReg));
    FOR_OPERANDS (op, mi) {
        if ((op->flags & flags) != flags || mi->opcode == OP_BUNDLE)
            continue;
        if (operand_is_virtual(op) && counted & COUNT_VIRTUAL) {
            add_parts(written, op->reg, operand_parts(fn, op));
        } else if (operand_is_physical(op) && counted & COUNT_PHYSICAL) {
            Reg physical = dwords_of_operand(&fn->gpu, mi->opcode, op);
            FOR_DWORDS (dword, physical)
                add_parts(written, REG_OF_DWORDS(dword, 1), dwords_covered_parts(physical, dword));
        }
    }
    return written;
}

static unsigned *total_for(Pressure *pressure, Bank bank)
{
    return bank == BANK_SGPR   ? &pressure->sgprs
           : bank == BANK_VGPR ? &pressure->vgprs
                               : &pressure->agprs;
}

/* The pressure at a point beside an instruction, were some of its results live there too. */
static Pressure with_results(Function *fn, const Instr *mi, unsigned flags, Point point,
                             Counted counted)
{
    Pressure pressure = pressure_at(fn, point, counted);
    g_autoptr(GArray) written = written_by(fn, mi, flags, counted);
    for (unsigned i = 0; i < written->len; i++) {
        LiveReg result = g_array_index(written, LiveReg, i);
        if (!pressure_counts(result.reg))
            continue;
        PartMask live = live_parts(fn, result.reg, point);
        *total_for(&pressure, pressure_bank(fn, result.reg)) +=
            pressure_of_parts(live | result.parts) - pressure_of_parts(live);
    }
    return pressure;
}

Pressure pressure_during(Function *fn, Instr *mi, Counted counted)
{
    Pressure early = with_results(fn, mi, REG_DEF | REG_EARLY_CLOBBER, point_before(mi), counted);
    Pressure late = with_results(fn, mi, REG_DEF, point_after(mi), counted);
    return (Pressure){MAX(early.sgprs, late.sgprs), MAX(early.vgprs, late.vgprs),
                      MAX(early.agprs, late.agprs)};
}

static Instr *instr_beside(Point point)
{
    return point.before ? point.before->prev ?: point.before : point.block->last;
}

Peak pressure_peak(Function *fn, Counted counted)
{
    Peak peak = {0};
    if (fn->first) {
        Profile *profile = profile_of(fn, counted);
        peak.sgpr_point = profile_peak(profile, PROFILE_SGPRS, counted);
        peak.vgpr_point = profile_peak(profile, PROFILE_VGPRS, counted);
        peak.agpr_point = profile_peak(profile, PROFILE_AGPRS, counted);
        peak.pressure = (Pressure){profile_at(profile, peak.sgpr_point, counted).sgprs,
                                   profile_at(profile, peak.vgpr_point, counted).vgprs,
                                   profile_at(profile, peak.agpr_point, counted).agprs};
        peak.sgpr_at = instr_beside(peak.sgpr_point);
        peak.vgpr_at = instr_beside(peak.vgpr_point);
        peak.agpr_at = instr_beside(peak.agpr_point);
    }
    return peak;
}

/* A quick test that spares nearly every instruction the exact one. */
static bool may_exceed(Function *fn, Instr *mi, Counted counted, Pressure peak)
{
    Pressure most = pressure_at(fn, point_before(mi), counted);
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && op->reg && operand_is_def(op))
            *total_for(&most, pressure_bank(fn, op->reg)) +=
                pressure_of_parts(operand_parts(fn, op));
    return most.sgprs > peak.sgprs || most.vgprs > peak.vgprs || most.agprs > peak.agprs;
}

static void raise_peak(unsigned *peak, Instr **at, Point *point, unsigned pressure, Instr *mi)
{
    if (pressure > *peak) {
        *peak = pressure;
        *at = mi;
        *point = point_before(mi);
    }
}

Peak pressure_peak_during(Function *fn, Counted counted)
{
    Peak peak = pressure_peak(fn, counted);
    Pressure *most = &peak.pressure;
    FOR_ALL_INSTRS (mi, fn) {
        if (!may_exceed(fn, mi, counted, *most))
            continue;
        Pressure during = pressure_during(fn, mi, counted);
        raise_peak(&most->sgprs, &peak.sgpr_at, &peak.sgpr_point, during.sgprs, mi);
        raise_peak(&most->vgprs, &peak.vgpr_at, &peak.vgpr_point, during.vgprs, mi);
        raise_peak(&most->agprs, &peak.agpr_at, &peak.agpr_point, during.agprs, mi);
    }
    return peak;
}

void pressure_overview(Function *fn, Counted counted, Pressure *slices, unsigned count)
{
    profile_overview(profile_of(fn, counted), counted, slices, count);
}

unsigned pressure_slice_of(Function *fn, Point point, unsigned count)
{
    return profile_slice_of(profile_of(fn, COUNT_NONE), point, count);
}

Point pressure_slice_start(Function *fn, unsigned slice, unsigned count)
{
    return profile_slice_start(profile_of(fn, COUNT_NONE), slice, count);
}
