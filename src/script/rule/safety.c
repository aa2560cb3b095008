#include "script/rule/safety.h"

#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"
#include "analysis/live/liveness.h"
#include "script/rule/between.h"
#include "text/header.h"
#include "text/print.h"

typedef struct Check {
    const RuleRewrite *rewrite;
    const RuleMatch *match;
    Function *fn;
    Instr *root;
    Label *why;
} Check;

#define REFUSE(check, ...) (*(check)->why = label_printf(__VA_ARGS__), false)

static const Instr *new_instr(const Check *check, int line)
{
    g_assert(line >= 0 && line < REWRITE_MAX_LINES);
    return &check->rewrite->drafts[line].instr;
}

/* The tables say $vcc whatever the size of a wave. */
static Reg accessed_reg(const Function *fn, const Operand *op)
{
    return op->reg == REG_VCC && op->flags & REG_IMPLICIT ? gpu_vcc(&fn->gpu) : op->reg;
}

static bool is_machine_state(Function *fn, Reg reg)
{
    return reg_is_physical(reg) &&
           (reg_overlaps(reg, REG_EXEC) || reg == REG_MODE || live_is_reserved(fn, reg));
}

bool safety_is_needed_after(Function *fn, Instr *mi, const Operand *def)
{
    Reg reg = accessed_reg(fn, def);
    if (reg == NO_REG || (reg_is_physical(reg) && phys_is_constant(reg)))
        return false;
    if (reg_is_virtual(reg) && vreg_sole_def(fn, reg) == mi)
        return vreg_is_used(fn, reg);
    return is_machine_state(fn, reg) || live_parts(fn, reg, point_after(mi));
}

/* Where the instructions stand. */

static bool check_position(const Check *check, const Instr *mi)
{
    if (instr_is_bundled(mi))
        return REFUSE(check, "line %u is in a bundle", mi->line);
    if (instr_is_phi(mi) || instr_is(mi, IS_TERMINATOR | IS_CALL))
        return REFUSE(check, "%s is part of the control flow, which rules leave alone",
                      opcode_name(mi->opcode));
    return true;
}

/* Legality. */

static bool is_legal_copy(const Check *check, const Instr *copy, Label *fault)
{
    const Operand *to = &copy->operands[0], *from = &copy->operands[1];
    if (!operand_is_use(from) || !from->reg || !operand_is_def(to) || !to->reg)
        *fault = label_printf("a copy takes two registers");
    else if (operand_width(check->fn, to) != operand_width(check->fn, from))
        *fault = label_printf("the registers differ in size");
    else if (reg_banks(check->fn, to->reg) == BANK_SGPR &&
             !(reg_banks(check->fn, from->reg) & BANK_SGPR))
        *fault = label_printf("a scalar register cannot take a copy of a vector");
    else
        return true;
    return false;
}

static bool has_legal_ties(const Check *check, const Instr *mi, Label *fault)
{
    for (int i = 0; i < mi->count; i++) {
        int def = instr_tied_def(mi, i);
        const Operand *use = &mi->operands[i];
        if (def < 0 || def >= mi->count || operand_same(use, &mi->operands[def]) ||
            (operand_is_virtual(use) && cfg_is_ssa(check->fn)))
            continue;
        *fault = label_printf("%s is tied to the result, so it must be the same register",
                              operand_label(check->fn, use).text);
        return false;
    }
    return true;
}

static bool has_legal_clobbers(const Check *check, const Instr *mi, Label *fault)
{
    FOR_OPERANDS (op, mi) {
        if (op->flags & REG_EARLY_CLOBBER && instr_reads(mi, op->reg)) {
            *fault = label_printf("it writes %s before it has read it",
                                  operand_label(check->fn, op).text);
            return false;
        }
    }
    return true;
}

static bool check_legal(const Check *check, const Instr *mi)
{
    if (!opcode_is_known(mi->opcode))
        return REFUSE(check, "%s is no known opcode", opcode_name(mi->opcode));
    Candidate candidate = instr_candidate(check->fn, mi);
    Label fault = label_printf("it has the wrong number of operands");
    if (legal_instr(&candidate, NULL, &fault) && instr_is_understood(mi) &&
        (!instr_is_copy(mi) || is_legal_copy(check, mi, &fault)) &&
        has_legal_ties(check, mi, &fault) && has_legal_clobbers(check, mi, &fault))
        return true;
    return REFUSE(check, "`%s` would be illegal: %s", instr_label(check->fn, mi).text, fault.text);
}

/* Writes. */

static bool covers(const Function *fn, const Operand *outer, const Operand *inner)
{
    Reg a = accessed_reg(fn, outer), b = accessed_reg(fn, inner);
    if (reg_is_virtual(a | b))
        return a == b && !(operand_parts(fn, inner) & ~operand_parts(fn, outer));
    return phys_first_part(a) <= phys_first_part(b) &&
           phys_first_part(b) + phys_parts(b) <= phys_first_part(a) + phys_parts(a);
}

static const Operand *find_covering_def(const Function *fn, const Instr *mi, const Operand *def)
{
    FOR_OPERANDS (op, mi) {
        if (operand_is_def(op) && covers(fn, op, def))
            return op;
    }
    return NULL;
}

/* -1 if no line writes all of it. */
static int last_line_writing(const Check *check, const Operand *def)
{
    int line = check->rewrite->count - 1;
    while (line >= 0 && !find_covering_def(check->fn, new_instr(check, line), def))
        line--;
    return line;
}

/* The dwords of a tuple may be written one by one. */
static bool is_written_piecemeal(const Check *check, const Operand *def)
{
    for (unsigned part = 0; part < operand_width(check->fn, def); part++) {
        SubReg subreg = subreg_compose(def->subreg, SUBREG_OF_PARTS(part, 1));
        Operand piece = operand_is_virtual(def) ? operand_reg(def->reg, subreg, 0)
                                                : operand_use(phys_subreg(def->reg, subreg));
        if (last_line_writing(check, &piece) < 0)
            return false;
    }
    return true;
}

static bool check_old_write(const Check *check, const Operand *def)
{
    int line = last_line_writing(check, def);
    const Operand *successor =
        line < 0 ? NULL : find_covering_def(check->fn, new_instr(check, line), def);

    /* SCC is the very result of a compare, but only a by-product of an add. */
    bool is_by_product = def->flags & REG_IMPLICIT && opcode_def_count(check->root->opcode) > 0;
    if (successor
            ? !is_by_product || !(successor->flags & REG_IMPLICIT) || check->rewrite->vouches[line]
            : is_written_piecemeal(check, def))
        return true;
    if (!safety_is_needed_after(check->fn, check->root, def))
        return true;
    Label name = operand_label(check->fn, def);
    if (!successor)
        return REFUSE(check, "it would drop the write to %s, which is live", name.text);
    return REFUSE(check,
                  "%s is live, and the new %s may set it differently; if it does not, write "
                  "`implicit-def %s` in the replacement",
                  name.text, opcode_name(new_instr(check, line)->opcode), name.text);
}

static bool is_written_before(const Check *check, int line, Reg reg)
{
    while (line-- > 0) {
        if (instr_writes(new_instr(check, line), reg))
            return true;
    }
    return false;
}

static bool check_new_write(const Check *check, int line, const Operand *def)
{
    Function *fn = check->fn;
    bool is_old = find_covering_def(fn, check->root, def);
    if (operand_is_virtual(def)) {
        if (!is_old && header_flag(fn, "noVRegs", false))
            return REFUSE(check, "it needs a new register, but registers have been allocated");
        bool is_second =
            is_written_before(check, line, def->reg) || (!is_old && vreg_first_def(fn, def->reg));
        if ((is_second || def->subreg) && cfg_is_ssa(fn))
            return REFUSE(check, "the write to %s would break SSA form",
                          operand_label(fn, def).text);
    }
    return is_old || !safety_is_needed_after(fn, check->root, def) ||
           REFUSE(check, "it would add a write to %s, which is live", operand_label(fn, def).text);
}

/* Reads. */

static bool check_unwritten(const Check *check, Reg reg, const Instr *from)
{
    Label how = label_printf("is written by that very instruction");
    if (!(instr_reads(from, reg) && instr_writes(from, reg)) &&
        between_is_unwritten(check->fn, reg, from, check->root, &how))
        return true;
    return REFUSE(check, "it would move a read of %s down from line %u, but %s %s",
                  reg_label(check->fn, reg).text, from->line, reg_label(check->fn, reg).text,
                  how.text);
}

/* Whether the register holds at the root what it held at each earlier line that reads it. */
static bool check_same_value(const Check *check, Reg reg)
{
    for (int line = 0; line < check->match->pattern->line_count - 1; line++) {
        const Instr *mi = check->match->instrs[line];
        if (mi && instr_reads(mi, reg) && !check_unwritten(check, reg, mi))
            return false;
    }
    return true;
}

static const Instr *last_matched_reader(const Check *check, Reg reg)
{
    for (int line = check->match->pattern->line_count; line-- > 0;) {
        const Instr *mi = check->match->instrs[line];
        if (mi && instr_reads(mi, reg))
            return mi;
    }
    return NULL;
}

/* Whether the register can be read at the root with no change to live-ins or `dead` flags. */
static bool is_within_reach(const Check *check, const Operand *use, const Instr *reader)
{
    Function *fn = check->fn;
    Reg reg = accessed_reg(fn, use);
    if (reg_is_physical(reg) && (phys_is_constant(reg) || is_machine_state(fn, reg)))
        return true;
    if (reader && (reg_is_virtual(reg) || reader->block == check->root->block))
        return true;
    if (reg_is_physical(reg))
        return live_parts(fn, reg, point_before(check->root));
    return between_find_def(fn, reg, check->root) && vreg_is_used(fn, reg);
}

static bool check_new_read(const Check *check, int line, const Operand *use)
{
    Reg reg = accessed_reg(check->fn, use);
    const Instr *reader = last_matched_reader(check, reg);
    if (is_written_before(check, line, reg))
        return !reader || REFUSE(check, "it would overwrite %s before reading it",
                                 reg_label(check->fn, reg).text);
    if (!is_within_reach(check, use, reader))
        return REFUSE(check, "it would read %s, which is not live there",
                      reg_label(check->fn, reg).text);
    return reg_overlaps(reg, REG_EXEC) || check_same_value(check, reg);
}

static bool depends_on_exec(const Function *fn, const Instr *mi)
{
    /* The lanes that such a move skipped hold nothing, so they may as well hold the constant. */
    if (instr_is(mi, IS_MOVE_IMMEDIATE) && mi->count > 1 && operand_is_imm(&mi->operands[1]) &&
        operand_is_virtual(&mi->operands[0]) && vreg_sole_def(fn, mi->operands[0].reg))
        return false;
    FOR_OPERANDS (op, mi) {
        if (operand_is_reg(op) && op->reg && reg_banks(fn, op->reg) & BANK_VECTOR)
            return true;
    }
    return instr_reads(mi, REG_EXEC);
}

static bool rewrite_loads(const Check *check)
{
    for (int line = 0; line < check->rewrite->count; line++) {
        if (instr_is(new_instr(check, line), IS_LOADS))
            return true;
    }
    return false;
}

static bool check_earlier_line(const Check *check, const Instr *mi)
{
    Label how;
    if (depends_on_exec(check->fn, mi) &&
        !between_is_unwritten(check->fn, REG_EXEC, mi, check->root, &how))
        return REFUSE(check, "line %u may have run on other lanes, since exec %s", mi->line,
                      how.text);
    if (instr_is(mi, IS_LOADS) && rewrite_loads(check) &&
        !between_is_unwritten(check->fn, NO_REG, mi, check->root, &how))
        return REFUSE(check, "it would move the load at line %u, but memory %s", mi->line,
                      how.text);
    return true;
}

static bool check_match(const Check *check)
{
    const RuleMatch *match = check->match;
    for (int line = 0; line < match->pattern->line_count; line++) {
        const Instr *mi = match->instrs[line];
        if (mi &&
            (!check_position(check, mi) || (mi != check->root && !check_earlier_line(check, mi))))
            return false;
    }
    for (int i = 0; i < match->pattern->capture_count; i++) {
        const Operand *value = &match->captures[i].value;
        if (bitset_has(&match->compared, i) && operand_is_reg(value) && value->reg &&
            !check_same_value(check, value->reg))
            return false;
    }
    return true;
}

static bool check_new_instr(const Check *check, int line)
{
    const Instr *mi = new_instr(check, line);
    if (!check_position(check, mi) || !check_legal(check, mi))
        return false;
    FOR_OPERANDS (op, mi) {
        if (operand_is_def(op) && op->reg && !check_new_write(check, line, op))
            return false;
        if (operand_reads(op) && !check_new_read(check, line, op))
            return false;
    }
    return true;
}

bool safety_allows(const RuleRewrite *rewrite, Label *why)
{
    const RuleMatch *match = rewrite->match;
    Check check = {rewrite, match, match->fn, match->root, why};
    for (int line = 0; line < rewrite->count; line++) {
        if (!check_new_instr(&check, line))
            return false;
    }
    FOR_OPERANDS (op, match->root) {
        if (operand_is_def(op) && op->reg && !check_old_write(&check, op))
            return false;
    }
    return check_match(&check);
}
