#include "pass/saddr/move.h"

#include "pass/saddr/address.h"
#include "pass/saddr/bridge.h"
#include "pass/saddr/carry.h"
#include "pass/saddr/condition.h"
#include "pass/saddr/crossing.h"
#include "pass/saddr/join.h"
#include "pass/saddr/stay.h"
#include "pass/saddr/valu.h"
#include "pass/saddr/waterfall.h"

static bool is_select(const Instr *mi)
{
    return mi->opcode == OP_S_CSELECT_B32 || mi->opcode == OP_S_CSELECT_B64;
}

static bool try_vector_form(EmitSite *site, Instr *mi)
{
    const Operand *saddr = instr_operand(mi, OPND_SADDR);
    if (instr_is(mi, IS_FLAT) && saddr && bridge_of(site->fixer, saddr))
        return address_drop_saddr(site, mi);
    if (instr_is(mi, IS_SOPC))
        return condition_move_compare(site, mi);
    if (is_select(mi))
        return condition_move_select(site, mi);
    if (carry_is_involved(site->fixer, mi))
        return carry_move(site, mi);
    return valu_move(site, mi);
}

static bool move_operation(Fixer *fixer, Instr *mi)
{
    EditMark mark = edit_mark(fixer->fn);
    EmitSite site = emit_before(fixer, mi);
    if (try_vector_form(&site, mi))
        return true;
    edit_rollback(fixer->fn, mark);
    return stay_on_first_lane(fixer, mi, site.obstacle.text);
}

static bool has_movable_result(const Fixer *fixer, const Instr *mi)
{
    return fixer_def(fixer, &mi->operands[0]) && fixer_is_scalar(fixer, &mi->operands[0]);
}

static void defer(Fixer *fixer, Instr *mi)
{
    InstrNote *note = fixer_note(fixer, mi);
    if (!note->is_deferred)
        g_ptr_array_add(fixer->deferred, mi);
    note->is_deferred = true;
}

static bool move_reader_of_bridge(Fixer *fixer, Instr *mi)
{
    if (fixer_is_copy(mi))
        return has_movable_result(fixer, mi)
                   ? crossing_move(fixer, mi)
                   : stay_on_first_lane(fixer, mi, "its result cannot change class");
    if (join_is(fixer, mi) && has_movable_result(fixer, mi))
        return join_move(fixer, mi);
    if (instr_is_phi(mi) || instr_is(mi, IS_VARIADIC))
        return pass_refuse(fixer->run, "it goes on reading %s, as it does not say what it can take",
                           reg_label(fixer->fn, fixer->cause->operands[0].reg).text);
    if (waterfall_operand(fixer, mi) < 0)
        return move_operation(fixer, mi);
    defer(fixer, mi);
    return false;
}

static bool move(Fixer *fixer, Instr *mi)
{
    if ((fixer->cause = bridge_read_by(fixer, mi)))
        return move_reader_of_bridge(fixer, mi);
    if ((fixer->cause = condition_bridge_read_by(fixer, mi)))
        return is_select(mi) ? move_operation(fixer, mi) : condition_follow(fixer, mi);
    fixer->cause = mi;
    return crossing_is_to_scalar(fixer, mi) && has_movable_result(fixer, mi) &&
           crossing_move(fixer, mi);
}

static bool wrap(Fixer *fixer, Instr *mi)
{
    int index = waterfall_operand(fixer, mi);
    if (index < 0)
        return move(fixer, mi);
    fixer->cause = bridge_of(fixer, &mi->operands[index]);
    EditMark mark = edit_mark(fixer->fn);
    EmitSite site = emit_before(fixer, mi);
    if (instr_is(mi, IS_MUBUF) && index == opcode_operand_index(mi->opcode, OPND_SRSRC) &&
        address_use_addr64(&site, mi))
        return true;
    edit_rollback(fixer->fn, mark);
    return waterfall_wrap(fixer, mi);
}

/* A step also erases the bridges that it leaves unread. */
static bool step(Fixer *fixer, Instr *mi, FixerAction *action)
{
    if (!fixer_may_edit(mi))
        return pass_understands(fixer->run, mi) && pass_refuse(fixer->run, "it is in a bundle");
    condition_survey(fixer);
    const Instr before = *mi;
    if (!action(fixer, mi))
        return false;
    bridge_sweep(fixer, before.operands, before.count);
    return true;
}

bool move_queued(Fixer *fixer, Instr *mi)
{
    return step(fixer, mi, move);
}

bool move_deferred(Fixer *fixer, Instr *mi)
{
    return step(fixer, mi, wrap);
}
