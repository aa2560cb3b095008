/* Inline assembly. With side effects it is like a call. Without, it may be moved or merged, so its
 * results are a hash of its text and its inputs. */
#include "ir/assembly.h"
#include "function/conventions.h"
#include "function/frame.h"
#include "wave/compile/compile.h"

enum { GROUP_KIND_BITS = 3, GROUP_CLOBBER = 4, DWORDS_PER_RESULT = 32 };

typedef struct AssemblyOperands {
    GArray *in, *out, *clobbers; /* of Ref */
} AssemblyOperands;

static bool is_data(const Operand *op)
{
    return operand_is_reg(op) && op->reg && !reg_overlaps(op->reg, REG_EXEC) && op->reg != REG_MODE;
}

/* What allocation adds after the last group is implicit, and is no operand of the text. */
static void sort_operands(Compiler *compiler, const AssemblyOperands *operands)
{
    const Instr *mi = compiler->mi;
    bool is_clobber = false;
    unsigned left = 0; /* of the group */
    for (int i = 1 + assembly_is_numbered(mi); i < mi->count; i++) {
        const Operand *op = &mi->operands[i];
        const char *text = assembly_text(op);
        uint64_t number = g_ascii_strtoull(text, NULL, 10);
        bool is_number = g_ascii_isdigit(*text);
        if (*text == '$' || (is_number && !left && assembly_is_numbered(mi))) {
            is_clobber = is_number ? (number & low_bits(GROUP_KIND_BITS)) == GROUP_CLOBBER
                                   : strstr(text, "[clobber") != NULL;
            left = is_number ? (uint16_t)number >> GROUP_KIND_BITS : 1;
            continue;
        }
        bool is_added = !left && op->flags & REG_IMPLICIT;
        left -= left > 0;
        if (is_added ||
            !(is_number || is_data(op) || operand_is_imm(op) || op->kind == OPERAND_FRAME))
            continue;
        Ref ref = is_number ? ref_constant(number) : compile_ref(compiler, op);
        g_array_append_val(!operand_is_def(op) ? operands->in
                           : is_clobber        ? operands->clobbers
                                               : operands->out,
                           ref);
    }
}

/* With no text, each tied input passes through. */
static void pass_through(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    for (int i = 0; i < mi->count; i++) {
        int def = operand_is_use(&mi->operands[i]) ? instr_tied_def(mi, i) : -1;
        if (def >= 0)
            compile_keep(compiler, compile_operand(compiler, def), compile_operand(compiler, i));
    }
}

static bool has_tied_input(const Instr *mi)
{
    for (int i = 0; i < mi->count; i++)
        if (operand_is_use(&mi->operands[i]) && instr_tied_def(mi, i) >= 0)
            return true;
    return false;
}

/* Those registers are reserved, so nothing saves them, and a function with calls needs both. */
static bool overwrites_frame_pointer(const Compiler *compiler, const GArray *results)
{
    for (unsigned i = 0; i < results->len; i++) {
        const Ref *result = &g_array_index(results, Ref, i);
        if (result->kind == REF_SCALAR && result->slot - SLOT_STACK_POINTER < 2)
            return frame_of(compiler->fn)->has_calls && conventions_of(compiler->fn)->has_caller;
    }
    return false;
}

void compile_assembly(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    if (!mi->count || mi->operands[0].kind != OPERAND_SYMBOL) {
        compile_refuse(compiler, "has no text");
        return;
    }
    const char *text = mi->operands[0].symbol->name ? mi->operands[0].symbol->name : "";
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    g_autoptr(GArray) out = g_array_new(false, false, sizeof(Ref));
    g_autoptr(GArray) clobbers = g_array_new(false, false, sizeof(Ref));
    sort_operands(compiler, &(AssemblyOperands){in, out, clobbers});
    if (overwrites_frame_pointer(compiler, out))
        compile_step(compiler, run_meaningless, (Ref){0}, NULL, 0)->words =
            "inline assembly overwrites the stack or frame pointer";
    bool is_pure = !(assembly_flags(mi) & ASSEMBLY_SIDE_EFFECTS);
    Ref digest = compile_temporary(compiler, REF_VECTOR, 1);
    if (!is_pure)
        compile_step(compiler, run_assembly, (Ref){0}, (Ref *)in->data, in->len)->words = text;
    if (!*text && has_tied_input(mi)) {
        pass_through(compiler);
        return;
    }
    if (is_pure)
        compile_step(compiler, run_hash, digest, (Ref *)in->data, in->len)->tag =
            scramble_text(span_of(text));
    for (unsigned i = 0; i < clobbers->len; i++)
        compile_step(compiler, run_forget, g_array_index(clobbers, Ref, i), NULL, 0);
    for (unsigned i = 0; i < out->len; i++)
        compile_step(compiler, is_pure ? run_hash : run_result, g_array_index(out, Ref, i), &digest,
                     is_pure)
            ->tag = i * DWORDS_PER_RESULT;
}
