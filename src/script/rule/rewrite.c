#include "script/rule/rewrite.h"

#include "analysis/live/liveness.h"
#include "ir/debug_loc.h"
#include "pass/edits.h"
#include "script/build.h"
#include "script/rule/between.h"
#include "script/rule/safety.h"

/* The flags that the matched instructions give this register in the same role. */
static unsigned inherited_flags(const RuleMatch *match, const Operand *op)
{
    unsigned kept = REG_UNDEF | REG_RENAMABLE;
    for (int line = match->pattern->line_count; line-- > 0;) {
        const Instr *mi = match->instrs[line];
        if (!mi || (operand_is_def(op) && mi != match->root))
            continue;
        FOR_OPERANDS (old, mi) {
            if (operand_same(old, op) && operand_is_def(old) == operand_is_def(op))
                return old->flags & kept;
        }
    }
    return 0;
}

/* Flags such as nsw were made of another operation, so they do not carry over. */
static void inherit(Draft *draft, const RuleMatch *match)
{
    Instr *mi = &draft->instr;
    const Instr *root = match->root;
    uint32_t kept = INSTR_FRAME_SETUP | INSTR_FRAME_DESTROY;
    mi->flags |= root->flags & (instr_is(mi, IS_FP_EXCEPTION) ? kept | INSTR_NOFPEXCEPT : kept);
    if (!mi->tail)
        mi->tail = debug_loc_tail(root);
    if (!mi->memory && instr_is(mi, IS_LOADS | IS_STORES) &&
        !((opcode_flags(mi->opcode) ^ opcode_flags(root->opcode)) & (IS_LOADS | IS_STORES)))
        mi->memory = root->memory;
    for (int i = 0; i < mi->count; i++) {
        Operand *op = &draft->operands[i];
        if (operand_is_reg(op) && !(op->flags & REG_IMPLICIT))
            op->flags = (op->flags & ~REG_KILLED) | inherited_flags(match, op);
    }
}

bool rewrite_parse(RuleRewrite *rewrite, const RuleMatch *match, Span text, GError **error)
{
    rewrite->match = match;
    rewrite->count = 0;
    for (Span line; build_next_line(&text, &line); rewrite->count++) {
        if (rewrite->count == REWRITE_MAX_LINES)
            return diag_fail(error, "a replacement has at most %d lines", REWRITE_MAX_LINES);
        Draft *draft = &rewrite->drafts[rewrite->count];
        if (!build_from_text(draft, match->fn, "replace", line, error))
            return false;
        inherit(draft, match);
        rewrite->vouches[rewrite->count] = span_find(line, "implicit-def");
    }
    return true;
}

bool rewrite_changes_nothing(const RuleRewrite *rewrite)
{
    const Instr *old = rewrite->match->root, *mi = &rewrite->drafts[0].instr;
    if (rewrite->count != 1 || mi->opcode != old->opcode || mi->flags & ~old->flags ||
        instr_explicit_count(mi) != instr_explicit_count(old))
        return false;
    for (int i = 0; i < instr_explicit_count(mi); i++) {
        if (!operand_same(&mi->operands[i], &old->operands[i]))
            return false;
    }
    return true;
}

static bool is_read_by_later_line(const RuleRewrite *rewrite, int line, Reg reg)
{
    while (++line < rewrite->count) {
        if (instr_reads(&rewrite->drafts[line].instr, reg))
            return true;
    }
    return false;
}

static void mark_dead_results(RuleRewrite *rewrite)
{
    const RuleMatch *match = rewrite->match;
    for (int line = 0; line < rewrite->count; line++) {
        Draft *draft = &rewrite->drafts[line];
        for (Operand *op = draft->operands; op < draft->operands + draft->instr.count; op++) {
            if (operand_is_def(op) && operand_is_physical(op) &&
                !is_read_by_later_line(rewrite, line, op->reg) &&
                !safety_is_needed_after(match->fn, match->root, op))
                op->flags |= REG_DEAD;
        }
    }
}

static bool has_use_of(const Instr *mi, Reg reg)
{
    FOR_OPERANDS (op, mi) {
        if (operand_reads(op) && op->reg == reg)
            return true;
    }
    return false;
}

static void extend_lives(const RuleRewrite *rewrite)
{
    const RuleMatch *match = rewrite->match;
    for (int line = 0; line < rewrite->count; line++) {
        FOR_OPERANDS (op, &rewrite->drafts[line].instr) {
            if (operand_reads(op) && !has_use_of(match->root, op->reg))
                between_clear_kills(match->fn, op->reg, match->root);
        }
    }
}

/* Debug uses of a register that has lost its last def become $noreg, as in LLVM. */
static void drop_debug_uses(Function *fn, const Instr *gone)
{
    FOR_OPERANDS (op, gone) {
        if (!operand_is_def(op) || !operand_is_virtual(op) || vreg_first_def(fn, op->reg))
            continue;
        const VReg *vreg = vreg_of(fn, op->reg);
        for (const RegOperand *use = vreg->uses.next; use != &vreg->uses;) {
            bool is_debug = instr_is_debug(use->instr);
            if (is_debug)
                edit_set_operand(fn, use->instr, use->index, operand_use(NO_REG));
            use = is_debug ? vreg->uses.next : use->next;
        }
    }
}

static bool is_unused(Function *fn, Instr *mi)
{
    if (instr_is(mi, IS_LOADS | IS_STORES | IS_SIDE_EFFECTS | IS_CALL | IS_TERMINATOR))
        return false;
    FOR_OPERANDS (op, mi) {
        if (operand_is_def(op) && safety_is_needed_after(fn, mi, op))
            return false;
    }
    return true;
}

void rewrite_apply(RuleRewrite *rewrite)
{
    const RuleMatch *match = rewrite->match;
    Function *fn = match->fn;
    Instr *root = match->root, old = *root;
    mark_dead_results(rewrite);
    extend_lives(rewrite);
    for (int line = 0; line < rewrite->count - 1; line++)
        edit_insert(fn, point_before(root), &rewrite->drafts[line]);
    if (rewrite->count > 0)
        edit_replace(fn, root, &rewrite->drafts[rewrite->count - 1]);
    else
        edit_erase(fn, root);
    drop_debug_uses(fn, &old);

    for (int line = match->pattern->line_count - 1; line-- > 0;) {
        Instr *mi = match->instrs[line];
        if (mi && mi->block && is_unused(fn, mi)) {
            edit_erase(fn, mi);
            drop_debug_uses(fn, mi);
        }
    }
}
