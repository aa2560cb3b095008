#include "text/repair.h"

#include "ir/edit.h"
#include "ir/module.h"
#include "text/detach.h"
#include "text/header.h"
#include "text/ir_stub.h"
#include "text/renumber.h"

#include <stdlib.h>

/* Instructions. */

static void add_listed_regs(GHashTable *regs, Function *fn, const char *key)
{
    json_t *list = json_object_get(header_value(fn, "machineFunctionInfo"), key);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_hash_table_add(regs, GUINT_TO_POINTER(header_reg(json_array_get(list, i))));
}

/* Those that hold data in inactive lanes without being flagged so. */
static GHashTable *find_whole_wave_regs(Function *fn)
{
    GHashTable *regs = g_hash_table_new(NULL, NULL);
    add_listed_regs(regs, fn, "wwmReservedRegs");
    add_listed_regs(regs, fn, "spillPhysVGPRs");
    FOR_ALL_INSTRS (mi, fn)
        if (mi->opcode == OP_SI_SPILL_S32_TO_VGPR && mi->count && operand_is_reg(mi->operands))
            g_hash_table_add(regs, GUINT_TO_POINTER(mi->operands->reg));
    return regs;
}

static bool holds_whole_wave(const Function *fn, GHashTable *regs, const Operand *op)
{
    if (operand_is_virtual(op))
        return vreg_of(fn, op->reg)->kind.whole_wave ||
               g_hash_table_contains(regs, GUINT_TO_POINTER(op->reg));
    for (unsigned i = 0; operand_is_physical(op) && i < phys_dwords(op->reg); i++)
        if (g_hash_table_contains(
                regs, GUINT_TO_POINTER(REG_OF_DWORDS(phys_first_dword(op->reg) + i, 1))))
            return true;
    return false;
}

/* PRED_COPY never landed in LLVM, which tells the two kinds of copy apart by opcode. */
static void replace_pred_copies(Function *fn)
{
    g_autoptr(GHashTable) regs = NULL;
    FOR_ALL_INSTRS (mi, fn) {
        if (mi->opcode != OP_PRED_COPY)
            continue;
        regs = regs ? regs : find_whole_wave_regs(fn);
        Draft draft;
        draft_copy(&draft, fn, mi);
        draft.instr.opcode = OP_COPY;
        FOR_OPERANDS (op, mi)
            if (holds_whole_wave(fn, regs, op))
                draft.instr.opcode = OP_WWM_COPY;
        edit_replace(fn, mi, &draft);
    }
}

static int find_implicit(const Instr *mi, Reg reg, bool is_def)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && op->reg == reg && op->flags & REG_IMPLICIT &&
            operand_is_def(op) == is_def)
            return (int)(op - mi->operands);
    return -1;
}

/* On wave32 llc narrows an implicit $vcc once it has read it, but insists on reading $vcc. */
static void widen_implicit_vcc(Function *fn, Instr *mi)
{
    const Implicits *implicits = opcode_implicits(mi->opcode);
    for (int i = 0; i < implicits->def_count + implicits->use_count; i++) {
        bool is_def = i < implicits->def_count;
        if (implicits->regs[i] != REG_VCC || find_implicit(mi, REG_VCC, is_def) >= 0)
            continue;
        int index = find_implicit(mi, REG_VCC_LO, is_def);
        if (index >= 0) {
            Operand wide = mi->operands[index];
            wide.reg = REG_VCC;
            edit_set_operand(fn, mi, index, wide);
        }
    }
}

static const char *unreadable_because(const Operand *op)
{
    if (op->kind == OPERAND_REG_MASK && !op->mask->name && span_starts(op->mask->text, "<regmask"))
        return "a dump does not give the whole of a call's register mask";
    if (op->kind != OPERAND_SYMBOL && op->kind != OPERAND_TEXT)
        return NULL;
    if (op->kind == OPERAND_TEXT && *op->symbol->text == '$')
        return "a dump does not give the numbers that describe the operands of inline asm";
    if (strstr(op->symbol->text, "<unknown") || strstr(op->symbol->text, "<mcsymbol >"))
        return "llc prints the symbols of a long branch without their names";
    return NULL;
}

static bool repair_instr(Function *fn, Instr *mi, GError **error)
{
    FOR_OPERANDS (op, mi) {
        const char *reason = unreadable_because(op);
        if (reason)
            return diag_fail(error, "%s cannot go back to llc: %s (line %u, %s)", fn->name, reason,
                             mi->line, opcode_name(mi->opcode));
    }
    widen_implicit_vcc(fn, mi);
    return true;
}

/* Stack ids. llc numbers the objects afresh as it reads them, which closes the gaps that dead ones
 * left. It follows that in operands but not in scavengeFI, so we close the gaps for it. */

static const char *renumbered(Function *fn, Renumbering *renumbering, Span text)
{
    g_autofree char *result = renumber_text(renumbering, text);
    return arena_string(&fn->arena, span_of(result));
}

static void renumber_instr(Function *fn, Renumbering *renumbering, Instr *mi)
{
    Draft draft;
    draft_copy(&draft, fn, mi);
    bool changed = mi->memory && strstr(mi->memory, "%stack.");
    if (changed)
        draft.instr.memory = renumbered(fn, renumbering, span_of(mi->memory));
    for (int i = 0; i < mi->count; i++) {
        Operand *op = &draft.operands[i];
        if (op->kind != OPERAND_FRAME || op->symbol->fixed)
            continue;
        Symbol *symbol = arena_copy(&fn->arena, op->symbol, sizeof *symbol);
        symbol->text = renumbered(fn, renumbering, span_of(symbol->text));
        symbol->number = strtoll(symbol->text + strlen("%stack."), NULL, 10);
        op->symbol = symbol;
        changed = true;
    }
    if (changed)
        edit_replace(fn, mi, &draft);
}

static void renumber_section(Function *fn, Renumbering *renumbering, const char *key)
{
    const Section *section = header_section(fn, key);
    if (section)
        header_set(fn, key, renumbered(fn, renumbering, section->text));
}

/* The slot itself may be dead, and then there is nothing to point at. */
static void drop_scavenge_slot(Function *fn)
{
    g_autoptr(GRegex) entry =
        g_regex_new("^ +scavengeFI:.*\n", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    Span text = header_section(fn, "machineFunctionInfo")->text;
    g_autofree char *rest =
        g_regex_replace_literal(entry, text.start, (gssize)span_length(text), 0, "", 0, NULL);
    header_set(fn, "machineFunctionInfo", rest);
}

static void close_stack_gaps(Function *fn)
{
    const Section *info = header_section(fn, "machineFunctionInfo");
    const char *slot =
        info && span_find(info->text, "scavengeFI") ? header_info(fn, "scavengeFI") : NULL;
    if (!slot || !g_str_has_prefix(slot, "%stack."))
        return;

    g_auto(Renumbering) renumbering = {0};
    json_t *objects = header_value(fn, "stack");
    bool has_gaps = false, has_slot = false;
    for (unsigned i = 0; i < json_array_size(objects); i++) {
        const char *text = json_string_value(json_object_get(json_array_get(objects, i), "id"));
        uint32_t id = text ? strtoul(text, NULL, 10) : i;
        renumber_map(&renumbering, NUMBERED_STACK, id, i);
        has_gaps |= id != i;
        has_slot |= id == strtoul(slot + strlen("%stack."), NULL, 10);
    }
    if (!has_slot)
        drop_scavenge_slot(fn);
    if (!has_gaps)
        return;

    renumber_section(fn, &renumbering, "stack");
    renumber_section(fn, &renumbering, "frameInfo");
    renumber_section(fn, &renumbering, "machineFunctionInfo");
    FOR_ALL_INSTRS (mi, fn)
        renumber_instr(fn, &renumbering, mi);
}

/* Properties. llc refuses a function that claims one which edits have made untrue. */

static bool has_phis(const Function *fn)
{
    FOR_ALL_INSTRS (mi, fn)
        if (instr_is_phi(mi))
            return true;
    return false;
}

static bool has_vregs(const Function *fn)
{
    for (unsigned i = 0; i < vreg_count(fn); i++)
        if (vreg_has_operands(fn, reg_of_index(i)))
            return true;
    return false;
}

static bool breaks_ssa(const Function *fn)
{
    for (unsigned i = 0; i < vreg_count(fn); i++) {
        const RegOperand *defs = &vreg_of(fn, reg_of_index(i))->defs;
        if (defs->next != defs && (defs->next->next != defs || reg_operand_of(defs->next)->subreg))
            return true;
    }
    return false;
}

static void withdraw_claim(Function *fn, const char *key, bool (*is_untrue)(const Function *fn))
{
    if (header_flag(fn, key, false) && is_untrue(fn))
        header_set(fn, key, label_printf("%s: false\n", key).text);
}

/* llc counts a register that is only listed, so one that has gone must leave the lists too. */

static gboolean keep_if_known(const GMatchInfo *match, GString *out, gpointer fn)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    Reg reg = vreg_find_number(fn, strtoul(text + strlen("%"), NULL, 10));
    const VReg *vreg = reg ? vreg_of(fn, reg) : NULL;
    bool is_listed = vreg && vreg->entry.start && header_section(fn, "registers");
    if (is_listed || (reg && vreg_has_operands(fn, reg)))
        g_string_append(out, text);
    return false;
}

static void forget_lost_vregs(Function *fn)
{
    const Section *list = header_section(fn, "registers");
    if (list && header_flag(fn, "noVRegs", false) && span_find(list->text, "id:"))
        header_set(fn, "registers", NULL);
    const Section *live_ins = header_section(fn, "liveins");
    if (!live_ins || !span_find(live_ins->text, "'%"))
        return;
    g_autoptr(GRegex) vreg = g_regex_new("(?<=')%\\d+(?=')", G_REGEX_RAW, 0, NULL);
    g_autofree char *text =
        g_regex_replace_eval(vreg, live_ins->text.start, (gssize)span_length(live_ins->text), 0, 0,
                             keep_if_known, fn, NULL);
    if (text && !span_is(live_ins->text, text))
        header_set(fn, "liveins", text);
}

/* A dump numbers metadata in its own way, and a saved one has at most the outline of its IR. */
static bool repair_dumped(Function *fn, GError **error)
{
    bool has_ir = span_length(fn->module->ir);
    if (has_ir && !ir_stub_is(fn)) {
        detach_from_metadata(fn);
        return true;
    }
    const Instr *user = has_ir ? NULL : detach_find_global(fn);
    if (user)
        return diag_fail(
            error,
            "%s cannot go back to llc: line %u names a global, and there is no IR to declare it",
            fn->name, user->line);
    detach_from_ir(fn);
    return true;
}

bool repair_for_llc(Function *fn, GError **error)
{
    if (fn->module && !fn->module->keeps_text && !repair_dumped(fn, error))
        return false;
    FOR_ALL_INSTRS (mi, fn)
        if (!repair_instr(fn, mi, error))
            return false;
    replace_pred_copies(fn);
    close_stack_gaps(fn);
    withdraw_claim(fn, "noPhis", has_phis);
    withdraw_claim(fn, "noVRegs", has_vregs);
    withdraw_claim(fn, "isSSA", breaks_ssa);
    forget_lost_vregs(fn);
    return true;
}
