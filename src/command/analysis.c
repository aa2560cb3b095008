/* The commands defs, uses and verify. */
#include "command/analysis.h"

#include "analysis/cfg/cfg.h"
#include "analysis/verify/verify.h"
#include "command/groups.h"
#include "target/dwords.h"
#include "text/read.h"

bool analysis_find_register(const Function *fn, const char *word, Operand *found, GError **error)
{
    const char *dot = strchr(word, '.');
    g_autofree char *name = g_strndup(word, dot ? (size_t)(dot - word) : strlen(word));
    *found = operand_use(NO_REG);
    if (!parse_reg(fn, name, &found->reg, error))
        return false;
    if (dot && !(found->subreg = subreg_parse(span_of(dot + 1))))
        return diag_fail(error, "there is no subregister '%s'", dot + 1);
    if (!dot || !reg_is_physical(found->reg))
        return true;
    if (subreg_mask(found->subreg) & ~low_bits(phys_parts(found->reg)))
        return diag_fail(error, "%s has no part %s", name, dot + 1);
    *found = operand_use(phys_subreg(found->reg, found->subreg));
    return true;
}

/* defs and uses. */

static bool overlaps(const Function *fn, const Instr *mi, const Operand *op, const Operand *wanted)
{
    if (operand_is_physical(op))
        return reg_overlaps(dwords_of_operand(&fn->gpu, mi->opcode, op), wanted->reg);
    return operand_is_reg(op) && op->reg == wanted->reg &&
           subreg_mask(op->subreg) & subreg_mask(wanted->subreg);
}

/* NULL if the instruction has no such mention. */
static json_t *describe_reg_operand(const Function *fn, const Instr *mi, const Operand *wanted,
                                    bool as_def)
{
    json_t *operands = NULL;
    FOR_OPERANDS (op, mi)
        if (operand_is_def(op) == as_def && overlaps(fn, mi, op, wanted)) {
            operands = operands ?: json_array();
            json_array_append_new(operands, json_integer(op - mi->operands));
        }
    bool clobbers = !operands && as_def && instr_is(mi, IS_CALL) && instr_writes(mi, wanted->reg);
    if (!operands && !clobbers)
        return NULL;
    json_t *reg_operand = result_instr(fn, mi);
    json_object_set_new(reg_operand, "operands", operands ?: json_array());
    return reg_operand;
}

static json_t *blocks_with_live_in(const Function *fn, Reg reg)
{
    json_t *blocks = json_array();
    FOR_BLOCKS (block, fn)
        for (unsigned i = 0; i < block->head->live_in_count; i++)
            if (reg_overlaps(block->head->live_ins[i].reg, reg)) {
                json_array_append_new(blocks, json_integer(block->head->number));
                break;
            }
    return blocks;
}

static int compare_layout(const void *a, const void *b, void *fn)
{
    return cfg_compare_instrs(fn, *(Instr *const *)a, *(Instr *const *)b);
}

/* In layout order, with repeats: the instructions that may mention a register. */
static GPtrArray *candidates(Function *fn, Reg reg, bool as_def)
{
    GPtrArray *found = g_ptr_array_new();
    if (reg_is_virtual(reg)) {
        const RegOperand *ring = as_def ? &vreg_of(fn, reg)->defs : &vreg_of(fn, reg)->uses;
        FOR_REG_OPERANDS (reg_operand, ring)
            g_ptr_array_add(found, reg_operand->instr);
        g_ptr_array_sort_with_data(found, compare_layout, fn);
    } else {
        FOR_ALL_INSTRS (mi, fn)
            g_ptr_array_add(found, mi);
    }
    return found;
}

static json_t *list_reg_operands(Call *call, bool as_def, GError **error)
{
    Operand wanted;
    if (!analysis_find_register(call->fn, call->words[0], &wanted, error))
        return NULL;
    g_autoptr(GPtrArray) instrs = candidates(call->fn, wanted.reg, as_def);
    json_t *reg_operands = json_array();
    for (unsigned i = 0; i < instrs->len; i++) {
        if (i && instrs->pdata[i] == instrs->pdata[i - 1])
            continue;
        json_t *reg_operand = describe_reg_operand(call->fn, instrs->pdata[i], &wanted, as_def);
        if (reg_operand)
            json_array_append_new(reg_operands, reg_operand);
    }
    json_t *result = json_pack("{so so}", "register", result_string(call->words[0]),
                               as_def ? "defs" : "uses", reg_operands);
    if (as_def && reg_is_physical(wanted.reg))
        json_object_set_new(result, "live_in", blocks_with_live_in(call->fn, wanted.reg));
    return result;
}

static json_t *run_defs(Call *call, GError **error)
{
    return list_reg_operands(call, true, error);
}

static json_t *run_uses(Call *call, GError **error)
{
    return list_reg_operands(call, false, error);
}

static void show_reg_operands(const json_t *result, GString *out)
{
    const json_t *defs = json_object_get(result, "defs");
    const json_t *reg_operands = defs ?: json_object_get(result, "uses");
    const json_t *live_in = json_object_get(result, "live_in"), *each;
    size_t i;
    if (!json_array_size(reg_operands))
        g_string_append_printf(out, "No instruction %s %s.\n", defs ? "defines" : "uses",
                               result_text(result, "register"));
    json_array_foreach (reg_operands, i, each)
        result_show_instr(each, out);
    json_array_foreach (live_in, i, each)
        g_string_append_printf(out, "%sbb.%lld%s", i ? ", " : "It is listed as live into ",
                               json_integer_value(each),
                               i + 1 == json_array_size(live_in) ? ".\n" : "");
}

/* verify. */

static json_t *describe_fault(const Function *fn, const Fault *fault)
{
    json_t *result =
        json_pack("{ss so}", "kind", fault->kind, "message", result_string(fault->message));
    json_object_set_new(result, "block", json_integer(fault->block->head->number));
    json_object_set_new(result, "line",
                        json_integer(fault->instr ? fault->instr->line : fault->block->line));
    if (fault->instr)
        json_object_set_new(result, "instr", result_instr(fn, fault->instr));
    if (fault->operand >= 0)
        json_object_set_new(result, "operand", json_integer(fault->operand));
    return result;
}

static void show_fault(const json_t *fault, GString *out)
{
    g_string_append_printf(out, "line %ld, bb.%ld: ", result_number(fault, "line"),
                           result_number(fault, "block"));
    g_string_append_printf(out, "%s [%s]\n", result_text(fault, "message"),
                           result_text(fault, "kind"));
    if (json_object_get(fault, "instr"))
        result_show_instr(json_object_get(fault, "instr"), out);
}

static json_t *run_verify(Call *call, GError **error)
{
    g_autoptr(GArray) faults = verify_unless_interrupted(call->fn, error);
    if (!faults)
        return NULL;
    json_t *list = json_array();
    for (unsigned i = 0; i < faults->len; i++)
        json_array_append_new(list, describe_fault(call->fn, &g_array_index(faults, Fault, i)));
    if (faults->len) {
        session_raise_status(call->session, STATUS_FAULT);
        call->session->cursor = g_array_index(faults, Fault, 0).instr ?: call->session->cursor;
    }
    return json_pack("{so}", "faults", list);
}

static void show_verify(const json_t *result, GString *out)
{
    const json_t *faults = json_object_get(result, "faults"), *fault;
    size_t i, count = json_array_size(faults);
    json_array_foreach (faults, i, fault)
        show_fault(fault, out);
    if (count)
        g_string_append_printf(out, "%zu fault%s", count, result_plural((long)count));
    else
        g_string_append(out, "No faults");
    g_string_append_printf(out, " in %s.\n", result_text(result, "function"));
}

const Command analysis_commands[] = {
    {.name = "defs",
     .usage = "REG",
     .summary = "List the instructions that write a register",
     .details = "REG may name a part, as in %5.sub1. For a physical register the list has every "
                "write that overlaps it, the calls that clobber it, and the blocks that name it as "
                "a live-in.",
     .flags = NEEDS_FUNCTION,
     .run = run_defs,
     .show = show_reg_operands},
    {.name = "uses",
     .usage = "REG",
     .summary = "List the instructions that read a register",
     .details = "REG may name a part, as in %5.sub1. Undef and debug uses are listed too.",
     .flags = NEEDS_FUNCTION,
     .run = run_uses,
     .show = show_reg_operands},
    {.name = "verify",
     .usage = "",
     .summary = "Find what is wrong with the function",
     .details =
         "Checks operands, register classes, ties, SSA form, PHIs, terminators, successor lists, "
         "live-ins and kill flags, as LLVM's verifier does. It also finds two faults that LLVM's "
         "lets through: using a part of a tuple that nothing defines, and copying whole-wave data "
         "while exec may have lanes switched off.\n\n"
         "A fault moves the cursor to it and makes the exit status 1.",
     .flags = NEEDS_FUNCTION,
     .run = run_verify,
     .show = show_verify},
    {0},
};
