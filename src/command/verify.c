/* verify, and opcode. */
#include "analysis/verify/verify.h"

#include "command/groups.h"
#include "target/traits.h"

static json_t *describe_fault(const Function *fn, const Fault *fault)
{
    json_t *result =
        json_pack("{ss so}", "kind", fault->kind, "message", result_string(fault->message));
    json_object_set_new(result, "block", json_integer(fault->block->head->number));
    json_object_set_new(result, "line",
                        json_integer(fault->instr ? fault->instr->line : fault->block->line));
    if (fault->instr)
        json_object_set_new(result, "instr", result_instr(fn, fault->instr));
    if (fault->is_unsure)
        json_object_set_new(result, "sure", json_false());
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
    bool is_sure = false;
    for (unsigned i = 0; i < faults->len; i++) {
        const Fault *fault = &g_array_index(faults, Fault, i);
        json_array_append_new(list, describe_fault(call->fn, fault));
        is_sure |= !fault->is_unsure;
    }
    if (faults->len) {
        session_raise_status(call->session, is_sure ? STATUS_FAULT : STATUS_UNDECIDED);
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

/* opcode. */

static json_t *describe_opcode(Opcode opcode)
{
    json_t *traits = json_object();
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (opcode_has(opcode, trait))
            json_object_set_new(traits, trait_name(trait), json_string(trait_meaning(trait)));
    Span family = opcode_family(opcode);
    json_t *result = json_pack("{ss ss% so}", "opcode", opcode_name(opcode), "family", family.start,
                               span_length(family), "traits", traits);
    MemoryShape shape = opcode_memory_shape(opcode);
    if (shape.bytes)
        json_object_set_new(result, "bytes", json_integer(shape.bytes));
    return result;
}

static json_t *run_opcode(Call *call, GError **error)
{
    if (call->count) {
        Opcode opcode = opcode_find(span_of(call->words[0]));
        if (opcode)
            return describe_opcode(opcode);
        diag_fail(error, "LLVM %s has no opcode %s", FACTS_LLVM_VERSION, call->words[0]);
        return NULL;
    }
    Span stale = traits_stale_pattern();
    if (stale.start) {
        diag_fail(error, "the pattern %.*s matches no opcode of LLVM %s", SPAN_ARGS(stale),
                  FACTS_LLVM_VERSION);
        return NULL;
    }
    json_t *traits = json_object();
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
        json_object_set_new(traits, trait_name(trait), json_string(trait_meaning(trait)));
    return json_pack("{so}", "traits", traits);
}

static void show_opcode(const json_t *result, GString *out)
{
    const char *name;
    json_t *meaning;
    if (json_object_get(result, "opcode"))
        g_string_append_printf(out, "%s is of the family %s.\n", result_text(result, "opcode"),
                               result_text(result, "family"));
    if (json_object_get(result, "bytes"))
        g_string_append_printf(out, "Each access moves %ld byte%s.\n",
                               result_number(result, "bytes"),
                               result_plural(result_number(result, "bytes")));
    json_object_foreach (json_object_get(result, "traits"), name, meaning)
        g_string_append_printf(out, "  %-18s %s\n", name, json_string_value(meaning));
}

const Command verify_commands[] = {
    {.name = "verify",
     .usage = "",
     .summary = "Find what is wrong with the function",
     .details =
         "Checks operands, register classes, ties, SSA form, PHIs, terminators, successor lists, "
         "live-ins and kill flags, as LLVM's verifier does. It also finds faults that LLVM's lets "
         "through: using a part of a tuple that nothing defines, copying whole-wave data while "
         "exec may have lanes switched off, and a 64-bit value that its literal cannot hold. In "
         "code that is past the passes which insert them, it finds missing waits and wait states. "
         "See mirdbg-verify(7).\n\n"
         "A fault moves the cursor to it and makes the exit status 1. The status is 3 if the only "
         "faults are ones that a pass of llc's may have yet to mend, or doubts about how far back "
         "XNACK replays a clause.",
     .flags = NEEDS_FUNCTION,
     .run = run_verify,
     .show = show_verify},
    {.name = "opcode",
     .usage = "[OPCODE]",
     .summary = "Say what mirdbg knows of an opcode",
     .details = "Gives the opcode's family, the size of its memory access, and its traits, such as "
                "its effect on exec. With no opcode it lists all the traits, and fails if one of "
                "them names an opcode that the target table lacks.",
     .run = run_opcode,
     .show = show_opcode},
    {0},
};
