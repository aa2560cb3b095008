#include "pass/saddr/condition.h"

#include "analysis/live/liveness.h"
#include "pass/saddr/bridge.h"
#include "pass/saddr/valu.h"
#include "text/print.h"

/* Liveness. The pass keeps its own, because it asks after every edit. */

static void survey_vcc(Fixer *fixer, Block *block)
{
    Reg vcc = gpu_vcc(fixer->gpu);
    bool is_live = live_is_listed_out(fixer->fn, block, vcc);
    for (Instr *mi = block->last; mi; mi = mi->prev) {
        if (is_live) {
            fixer_note(fixer, mi)->vcc_is_live = true;
            is_live =
                !instr_writes(mi, REG_VCC_LO) || (vcc == REG_VCC && !instr_writes(mi, REG_VCC_HI));
        }
        is_live |= instr_reads(mi, vcc);
    }
}

static void add_reader(Fixer *fixer, Instr *writer, Instr *reader)
{
    InstrNote *writer_note = fixer_note(fixer, writer), *note = fixer_note(fixer, reader);
    note->scc_writer = writer;
    note->earlier_scc_reader = writer_note->last_scc_reader;
    writer_note->last_scc_reader = reader;
}

static bool describes_scc(const Instr *mi)
{
    return mi->opcode == OP_DBG_VALUE && mi->count && operand_is_reg(mi->operands) &&
           mi->operands->reg == REG_SCC;
}

static void survey_scc(Fixer *fixer, Block *block)
{
    Instr *writer = NULL;
    FOR_INSTRS (mi, block) {
        if (writer && (instr_reads(mi, REG_SCC) || describes_scc(mi)))
            add_reader(fixer, writer, mi);
        if (instr_writes(mi, REG_SCC))
            writer = mi;
    }
    if (writer && live_is_listed_out(fixer->fn, block, REG_SCC))
        fixer_note(fixer, writer)->scc_escapes = true;
}

void condition_survey(Fixer *fixer)
{
    if (fixer->surveyed)
        return;
    fixer->surveyed = true;
    FOR_BLOCKS (block, fixer->fn) {
        survey_vcc(fixer, block);
        survey_scc(fixer, block);
    }
}

/* The nearest, from that one back, that has not moved or gone. */
static Instr *remaining_reader(const Fixer *fixer, Instr *reader)
{
    while (reader && !(reader->block && instr_reads(reader, REG_SCC)))
        reader = fixer_peek(fixer, reader)->earlier_scc_reader;
    return reader;
}

static Instr *last_reader(const Fixer *fixer, const Instr *writer)
{
    return remaining_reader(fixer, fixer_peek(fixer, writer)->last_scc_reader);
}

static Instr *reader_before(const Fixer *fixer, const Instr *reader)
{
    return remaining_reader(fixer, fixer_peek(fixer, reader)->earlier_scc_reader);
}

bool condition_is_read(const Fixer *fixer, const Instr *writer)
{
    return fixer_peek(fixer, writer)->scc_escapes || last_reader(fixer, writer);
}

Instr *condition_sole_reader(const Fixer *fixer, const Instr *writer)
{
    Instr *reader = last_reader(fixer, writer);
    bool is_sole =
        reader && !reader_before(fixer, reader) && !fixer_peek(fixer, writer)->scc_escapes;
    return is_sole ? reader : NULL;
}

Instr *condition_bridge_read_by(const Fixer *fixer, const Instr *mi)
{
    const Instr *writer = fixer_peek(fixer, mi)->scc_writer;
    Instr *bridge = writer ? fixer_peek(fixer, writer)->scc_bridge : NULL;
    return bridge && bridge->block && bridge->opcode == OP_COPY && instr_reads(mi, REG_SCC) ? bridge
                                                                                            : NULL;
}

/* Erases the bridge that a former reader of SCC was the last to need. */
static void sweep(Fixer *fixer, const Instr *former_reader, Instr *bridge)
{
    if (bridge && !condition_is_read(fixer, fixer_peek(fixer, former_reader)->scc_writer))
        edit_erase(fixer->fn, bridge);
}

/* Compares. */

static void bridge_readers(EmitSite *site, Instr *compare)
{
    Fixer *fixer = site->fixer;
    site->point = point_after(compare);
    Instr *bridge =
        EMIT_INSTR(site, OP_COPY, operand_def(REG_SCC), operand_use(compare->operands[0].reg));
    fixer_note(fixer, compare)->scc_bridge = bridge;
    g_ptr_array_add(fixer->bridges, bridge);

    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    for (Instr *mi = last_reader(fixer, compare); mi; mi = reader_before(fixer, mi))
        g_ptr_array_add(readers, mi);
    for (unsigned i = readers->len; i-- > 0;)
        fixer_queue(fixer, readers->pdata[i]);
}

static void redirect_debug_values(Fixer *fixer, const Instr *compare)
{
    for (Instr *mi = fixer_peek(fixer, compare)->last_scc_reader; mi;
         mi = fixer_peek(fixer, mi)->earlier_scc_reader)
        if (describes_scc(mi))
            edit_set_operand(fixer->fn, mi, 0, operand_reg(compare->operands[0].reg, 0, REG_DEBUG));
}

bool condition_move_compare(EmitSite *site, Instr *mi)
{
    Fixer *fixer = site->fixer;
    Opcode scalar = mi->opcode;
    Expr compare = valu_lower(site, scalar, valu_sources(fixer, mi).at);
    if (emit_objects(site))
        return false;
    compare.flags = mi->flags;
    emit_in_place(site, mi, operand_def(edit_new_vreg(fixer->fn, fixer_mask_class(fixer))),
                  compare);
    redirect_debug_values(fixer, mi);
    if (condition_is_read(fixer, mi))
        bridge_readers(site, mi);
    return valu_conclude(site, mi, scalar, NULL);
}

/* Readers. */

static bool is_mask_sized(const Fixer *fixer, const Operand *op)
{
    return operand_is_virtual(op) && !op->subreg &&
           (reg_class(fixer->fn, op->reg) == CLASS_vreg_1 ||
            (fixer_is_scalar(fixer, op) && fixer_bits(fixer, op) == fixer->gpu->wave_size));
}

/* Erases an instruction that only turned SCC back into a lane mask. */
static bool use_mask_instead(Fixer *fixer, Instr *mi, Instr *bridge)
{
    const Operand *result = &mi->operands[0], *mask = &bridge->operands[1];
    if (fixer_is_scalar(fixer, result))
        fixer_constrain(fixer, mask, reg_class(fixer->fn, result->reg));
    edit_replace_uses(fixer->fn, result->reg, mask->reg, 0);
    edit_erase(fixer->fn, mi);
    sweep(fixer, mi, bridge);
    return pass_rewrote(fixer->run, fixer_def(fixer, mask),
                        label_printf("%s -> %s", reg_label(fixer->fn, result->reg).text,
                                     reg_label(fixer->fn, mask->reg).text),
                        "%s %s only turned SCC into a lane mask, so its users read %s instead.",
                        bridge_cause(fixer).text, reg_label(fixer->fn, result->reg).text,
                        reg_label(fixer->fn, mask->reg).text);
}

static bool is_imm(const Operand *op, int64_t value)
{
    return operand_is_imm(op) && op->imm == value;
}

/* A select of -1 and 0 may also be a sign extension, for which a compare's mask would not do. */
static bool only_makes_mask(const Fixer *fixer, const Instr *select)
{
    const Operand *result = &select->operands[0];
    if (!is_imm(&select->operands[1], -1) || !is_imm(&select->operands[2], 0) ||
        !is_mask_sized(fixer, result) || !fixer_def(fixer, result))
        return false;
    FOR_USES (use, fixer->fn, result->reg) {
        const Instr *user = use->instr;
        RegClass wanted = opcode_operand_class(user->opcode, use->index, fixer->gpu);
        bool is_condition = instr_is(user, IS_VALU) && wanted && class_banks(wanted) == BANK_SGPR &&
                            opcode_operand(user->opcode, use->index)->name == OPND_SRC2;
        bool is_boolean = fixer_is_copy(user) && fixer_bits(fixer, &user->operands[0]) == 1;
        if (!is_condition && !is_boolean && !instr_is_debug(user))
            return false;
    }
    return true;
}

/* The SCC that an instruction reads, as a lane mask. */
static Operand mask_for(EmitSite *site, const Instr *reader)
{
    Fixer *fixer = site->fixer;
    Instr *writer = fixer_peek(fixer, reader)->scc_writer;
    if (writer && fixer_is_copy(writer) && is_mask_sized(fixer, &writer->operands[1]) &&
        fixer_def(fixer, &writer->operands[1])) {
        edit_clear_kills(fixer->fn, writer->operands[1].reg);
        return emit_move(site, OP_COPY, fixer_mask_class(fixer), writer->operands[1]);
    }
    Reg mask = edit_new_vreg(fixer->fn, fixer_mask_class(fixer));
    Draft select;
    DRAFT_BUILD(&select, fixer->fn, BY_WAVE_SIZE(fixer->gpu, S_CSELECT), operand_def(mask),
                operand_imm(-1), operand_imm(0));
    if (!instr_reads(reader, REG_SCC))
        select.operands[select.instr.count - 1].flags |= REG_UNDEF;
    Instr *inserted = emit_draft(site, &select);
    if (writer)
        add_reader(fixer, writer, inserted);
    return operand_use(mask);
}

bool condition_move_select(EmitSite *site, Instr *mi)
{
    Fixer *fixer = site->fixer;
    Instr *bridge = condition_bridge_read_by(fixer, mi);
    if (bridge && only_makes_mask(fixer, mi))
        return use_mask_instead(fixer, mi, bridge);
    Opcode scalar = mi->opcode;
    ValuSources sources = valu_sources(fixer, mi);
    Operand mask = bridge ? operand_use(bridge->operands[1].reg) : mask_for(site, mi);
    valu_replace(site, mi,
                 scalar == OP_S_CSELECT_B64
                     ? wide_select(site, sources.at, mask)
                     : EXPR(OP_V_CNDMASK_B32_e64, sources.at[1], sources.at[0], mask));
    sweep(fixer, mi, bridge);
    return valu_conclude(site, mi, scalar,
                         mi->opcode == OP_REG_SEQUENCE ? "a V_CNDMASK_B32 for each half" : NULL);
}

static bool move_branch(Fixer *fixer, Instr *mi, Instr *bridge)
{
    if (fixer_peek(fixer, mi)->vcc_is_live || (mi->prev && instr_is(mi->prev, IS_TERMINATOR)))
        return pass_refuse(fixer->run, "it goes on reading SCC, as %s",
                           fixer_peek(fixer, mi)->vcc_is_live ? "VCC is live across it"
                                                              : "another terminator precedes it");
    Opcode scalar = mi->opcode;
    EmitSite site = emit_before(fixer, mi);
    EMIT_INSTR(&site, BY_WAVE_SIZE(fixer->gpu, S_AND), operand_def(gpu_vcc(fixer->gpu)),
               operand_use(gpu_exec(fixer->gpu)), operand_use(bridge->operands[1].reg));
    Draft branch;
    DRAFT_BUILD(&branch, fixer->fn,
                scalar == OP_S_CBRANCH_SCC1 ? OP_S_CBRANCH_VCCNZ : OP_S_CBRANCH_VCCZ,
                mi->operands[0]);
    branch.instr.flags = mi->flags;
    branch.instr.tail = mi->tail;
    edit_replace(fixer->fn, mi, &branch);
    sweep(fixer, mi, bridge);
    return pass_rewrote(fixer->run, mi, label_printf("branch on VCC"),
                        "%s Its active lanes go in VCC, and %s becomes %s.",
                        bridge_cause(fixer).text, opcode_name(scalar), opcode_name(mi->opcode));
}

bool condition_follow(Fixer *fixer, Instr *mi)
{
    Instr *bridge = condition_bridge_read_by(fixer, mi);
    if (mi->opcode == OP_S_CBRANCH_SCC0 || mi->opcode == OP_S_CBRANCH_SCC1)
        return move_branch(fixer, mi, bridge);
    if (!fixer_is_copy(mi))
        return pass_refuse(fixer->run,
                           "it goes on reading SCC, as it has no form that takes a mask");
    if (!is_mask_sized(fixer, &mi->operands[0]) || !fixer_def(fixer, &mi->operands[0]))
        return pass_refuse(fixer->run, "it goes on reading SCC, as its result is no lane mask");
    return use_mask_instead(fixer, mi, bridge);
}

/* Copies. Before register allocation they stand for all lanes or none. */

static bool lower_copy_from_scc(Fixer *fixer, Instr *mi)
{
    EmitSite site = emit_before(fixer, mi);
    Reg mask = edit_new_vreg(fixer->fn, fixer_mask_class(fixer));
    Opcode select = BY_WAVE_SIZE(fixer->gpu, S_CSELECT);
    EMIT_INSTR(&site, select, operand_def(mask), operand_imm(-1), operand_imm(0));
    edit_set_operand(fixer->fn, mi, 1, operand_use(mask));
    return pass_rewrote(fixer->run, mi, label_printf("$scc -> mask"),
                        "SCC is one bit, and %s is a lane mask: %s gives all lanes or none.",
                        reg_label(fixer->fn, mi->operands[0].reg).text, opcode_name(select));
}

static bool lower_copy_to_scc(Fixer *fixer, Instr *mi)
{
    Operand mask = mi->operands[1];
    if (!fixer_is_scalar(fixer, &mask) || fixer_bits(fixer, &mask) != fixer->gpu->wave_size)
        return pass_refuse(fixer->run, "%s is no lane mask of %u bits, so the copy to SCC stays",
                           operand_label(fixer->fn, &mask).text, fixer->gpu->wave_size);
    Reg unused = edit_new_vreg(fixer->fn, class_for(fixer->gpu, BANK_SGPR, fixer->gpu->wave_size));
    Draft test;
    DRAFT_BUILD(&test, fixer->fn, BY_WAVE_SIZE(fixer->gpu, S_AND), operand_def(unused), mask,
                operand_use(gpu_exec(fixer->gpu)));
    test.instr.tail = mi->tail;
    edit_replace(fixer->fn, mi, &test);
    return pass_rewrote(fixer->run, mi, label_printf("mask -> $scc"),
                        "%s is a lane mask, and SCC is one bit: %s sets it if any active lane is.",
                        operand_label(fixer->fn, &mask).text, opcode_name(mi->opcode));
}

bool condition_lower_copy(Fixer *fixer, Instr *mi)
{
    if (!fixer_is_copy(mi))
        return false;
    const Operand *result = &mi->operands[0], *source = &mi->operands[1];
    if (operand_reads(source) && source->reg == REG_SCC && operand_is_virtual(result))
        return lower_copy_from_scc(fixer, mi);
    return result->reg == REG_SCC && operand_is_virtual(source) && lower_copy_to_scc(fixer, mi);
}
