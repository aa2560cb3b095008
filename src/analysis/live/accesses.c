/* A use reads its parts, unless it is undef or debug. A def ends the earlier value of the parts
 * that it writes, and an undef def of a virtual register ends all of it. A PHI reads each input at
 * the end of the block that it comes from. Kill and dead flags have no bearing on liveness, but are
 * recorded for the verifier. */
#include "analysis/live/accesses.h"

#include "function/version.h"

static RangeAccess access_in_body(const Tracker *tracker, Instr *mi)
{
    unsigned block = graph_position(tracker->context.graph, mi->block);
    return (RangeAccess){.instr = mi, .block = block, .stage = STAGE_BODY};
}

bool accesses_of_operand(const Tracker *tracker, Instr *mi, const Operand *op, PartMask parts,
                         RangeAccess *access)
{
    /* A bundle's header only repeats the operands of its members. */
    if (mi->opcode == OP_BUNDLE || !(operand_is_def(op) || operand_reads(op)))
        return false;
    *access = access_in_body(tracker, mi);
    access->named = true;
    if (op->flags & (REG_KILLED | REG_DEAD))
        access->claim.dropped = parts & DWORD_PARTS;
    else if (operand_is_def(op))
        access->claim.held = parts & DWORD_PARTS;
    if (operand_is_def(op)) {
        bool ends_all = op->flags & REG_UNDEF && reg_is_virtual(op->reg);
        access->effect = (LiveEffect){.ends = ends_all ? UINT64_MAX : parts, .defines = parts};
        return true;
    }
    access->effect.reads = parts;
    if (instr_is_phi(mi) && op + 1 < mi->operands + mi->count && op[1].kind == OPERAND_BLOCK) {
        access->block = graph_position(tracker->context.graph, op[1].block);
        access->stage = STAGE_END;
    }
    return access->block != NO_POSITION;
}

void accesses_send_operands(Tracker *tracker, Instr *mi, Counted which, AccessSink *sink)
{
    RangeAccess access;
    FOR_OPERANDS (op, mi) {
        if (which & COUNT_VIRTUAL && operand_is_virtual(op)) {
            if (accesses_of_operand(tracker, mi, op, subreg_mask(op->subreg), &access))
                sink(tracker, op->reg, &access);
        } else if (which & COUNT_PHYSICAL && operand_is_physical(op)) {
            Reg physical = dwords_of_operand(&tracker->fn->gpu, mi->opcode, op);
            FOR_DWORDS (dword, physical)
                if ((tracker->dwords[dword] || dwords_is_ordinary(dword)) &&
                    accesses_of_operand(tracker, mi, op, dwords_covered_parts(physical, dword),
                                        &access))
                    sink(tracker, REG_OF_DWORDS(dword, 1), &access);
        }
    }
}

bool accesses_has_unnamed(const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_REG_MASK)
            return true;
    return instr_is(mi, IS_CALL | IS_RETURN);
}

static bool is_preserved(const Function *fn, const RegMask *written, unsigned dword)
{
    if (version_of(fn) == version_current())
        return bitset_has(written->preserved, dword);
    RegMask mask = conventions_call_mask(fn, written);
    return bitset_has(mask.preserved, dword);
}

void accesses_send_unnamed(Tracker *tracker, Instr *mi, unsigned dword, AccessSink *sink)
{
    const Conventions *conventions = tracker->conventions;
    RangeAccess access = access_in_body(tracker, mi);
    if (!dwords_is_ordinary(dword) ||
        (instr_is(mi, IS_RETURN) && bitset_has(conventions->callee_saved, dword)))
        access.effect.reads = DWORD_PARTS;
    FOR_OPERANDS (op, mi)
        if (op->kind == OPERAND_REG_MASK && !is_preserved(tracker->fn, op->mask, dword) &&
            !bitset_has(conventions->reserved, dword))
            access.effect.ends = access.claim.dropped = DWORD_PARTS;
    if (access.effect.reads | access.effect.ends)
        sink(tracker, REG_OF_DWORDS(dword, 1), &access);
}

void accesses_send_live_ins(Tracker *tracker, const Block *block, AccessSink *sink)
{
    RangeAccess access = {.block = graph_position(tracker->context.graph, block), .named = true};
    for (unsigned i = 0; i < block->head->live_in_count; i++) {
        const LiveIn *live_in = &block->head->live_ins[i];
        if (!reg_is_physical(live_in->reg))
            continue;
        FOR_DWORDS (dword, live_in->reg) {
            unsigned offset = 2 * (dword - phys_first_dword(live_in->reg));
            PartMask listed = phys_parts(live_in->reg) > 2 ? live_in->parts >> offset : DWORD_PARTS;
            access.effect.defines = listed & dwords_covered_parts(live_in->reg, dword);
            access.claim.held = access.effect.defines;
            if (access.effect.defines)
                sink(tracker, REG_OF_DWORDS(dword, 1), &access);
        }
    }
}
