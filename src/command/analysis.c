/* The commands defs and uses. */
#include "command/analysis.h"

#include "analysis/live/references.h"
#include "command/groups.h"
#include "text/read/read.h"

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

/* `wanted` is NULL for a stack object. */
static json_t *describe_references(Function *fn, const GPtrArray *instrs, const Operand *wanted,
                                   bool as_def)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < instrs->len; i++) {
        const Instr *mi = instrs->pdata[i];
        json_t *entry = result_instr(fn, mi), *operands = json_array();
        FOR_OPERANDS (op, mi)
            if (wanted ? operand_is_def(op) == as_def && references_overlap(fn, mi, op, wanted)
                       : op->kind == OPERAND_FRAME)
                json_array_append_new(operands, json_integer(op - mi->operands));
        json_object_set_new(entry, "operands", operands);
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *blocks_with_live_in(const Function *fn, Reg reg)
{
    json_t *blocks = json_array();
    FOR_BLOCKS (block, fn)
        if (live_is_listed_in(block, reg))
            json_array_append_new(blocks, json_integer(block->head->number));
    return blocks;
}

static json_t *list_references(Call *call, bool as_def, GError **error)
{
    Function *fn = call->fn;
    const char *word = call->words[0];
    const FrameSlot *slot = NULL;
    Operand wanted = operand_use(NO_REG);
    if (frame_names_slot(word) ? !(slot = frame_find_named(fn, word, error))
                               : !analysis_find_register(fn, word, &wanted, error))
        return NULL;
    g_autoptr(GPtrArray) instrs =
        slot ? references_to_slot(fn, slot, as_def) : references_to_reg(fn, &wanted, as_def);
    json_t *result = json_pack("{so so}", "register", result_string(word), as_def ? "defs" : "uses",
                               describe_references(fn, instrs, slot ? NULL : &wanted, as_def));
    if (as_def && reg_is_physical(wanted.reg))
        json_object_set_new(result, "live_in", blocks_with_live_in(fn, wanted.reg));
    return result;
}

static json_t *run_defs(Call *call, GError **error)
{
    return list_references(call, true, error);
}

static json_t *run_uses(Call *call, GError **error)
{
    return list_references(call, false, error);
}

static void show_references(const json_t *result, GString *out)
{
    const json_t *defs = json_object_get(result, "defs");
    const json_t *instrs = defs ?: json_object_get(result, "uses");
    const json_t *live_in = json_object_get(result, "live_in"), *each;
    size_t i;
    if (!json_array_size(instrs))
        g_string_append_printf(out, "No instruction %s %s.\n", defs ? "defines" : "uses",
                               result_text(result, "register"));
    json_array_foreach (instrs, i, each)
        result_show_instr(each, out);
    json_array_foreach (live_in, i, each)
        g_string_append_printf(out, "%sbb.%lld%s", i ? ", " : "It is listed as live into ",
                               json_integer_value(each),
                               i + 1 == json_array_size(live_in) ? ".\n" : "");
}

const Command analysis_commands[] = {
    {.name = "defs",
     .usage = "REG",
     .summary = "List the instructions that write a register",
     .details = "REG may name a part, as in %5.sub1. For a physical register the list has every "
                "write that overlaps it, the calls that clobber it, and the blocks that name it as "
                "a live-in. For a stack object, such as %stack.2, it has the stores.",
     .flags = NEEDS_FUNCTION,
     .run = run_defs,
     .show = show_references},
    {.name = "uses",
     .usage = "REG",
     .summary = "List the instructions that read a register",
     .details = "REG may name a part, as in %5.sub1. Undef and debug uses are listed too. For a "
                "stack object, such as %stack.2, the list has every instruction that names it, in "
                "an operand or a memory operand.",
     .flags = NEEDS_FUNCTION,
     .run = run_uses,
     .show = show_references},
    {0},
};
