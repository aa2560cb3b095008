#include "check/source/source.h"

#include "llc/capture.h"
#include "llc/source.h"
#include "wave/generic/origin.h"

Version *source_version(Function *fn, Label *why_not, GError **error)
{
    g_autoptr(GError) fault = NULL;
    /* After an error that is not fatal llc goes on, with stubs for what it could not compile. */
    const GError *failure = capture_made(fn) ? capture_of(fn->module)->failure : NULL;
    if (failure && strstr(failure->message, "\nerror: ")) {
        *why_not = label_printf("llc reported an error, so its code need not be that of the IR");
        return NULL;
    }
    if (capture_made(fn) && !span_length(fn->ir_definition)) {
        *why_not = label_printf("llc failed before it could say where the arguments are");
        return NULL;
    }
    Function *source = capture_made(fn) ? source_of(fn, &fault) : NULL;
    *why_not = label_printf("%s", fault ? fault->message : "");
    if (g_error_matches(fault, DIAG_ERROR, DIAG_INTERRUPTED))
        g_propagate_error(error, g_steal_pointer(&fault));
    if (!source)
        return NULL;
    g_autoptr(Version) version = version_new(source, history_root(source), NULL);
    version->is_source = true;
    if (!version->program->unsupported)
        return g_steal_pointer(&version);
    *why_not = label_printf("%s", version->program->why_unsupported);
    return NULL;
}

/* IRTranslator puts these at the top of the function, away from the instructions that use them. */
static bool is_constant(const Instr *mi)
{
    return mi->opcode == OP_G_CONSTANT || mi->opcode == OP_G_FCONSTANT ||
           mi->opcode == OP_G_GLOBAL_VALUE;
}

/* A store, and what only passes a result, have the value of their first operand. */
static const Instr *maker_of(const Function *fn, const Instr *mi)
{
    enum { MOST_HOPS = 8 };
    for (unsigned hop = 0; hop < MOST_HOPS; hop++) {
        int index = mi->opcode == OP_G_STORE ? 0
                    : mi->opcode == OP_COPY || mi->opcode == OP_G_ANYEXT ||
                            mi->opcode == OP_G_UNMERGE_VALUES
                        ? mi->count - 1
                        : -1;
        const Instr *def =
            index >= 0 && index < mi->count && operand_is_virtual(&mi->operands[index])
                ? vreg_sole_def(fn, mi->operands[index].reg)
                : NULL;
        if (!def || is_constant(def))
            break;
        mi = def;
    }
    return mi;
}

Label source_origin(const Function *fn, const Instr *mi)
{
    if (!source_compiled(fn) || is_constant(mi))
        return (Label){""};
    Arena arena = {0};
    Span line = origins_find(fn, &arena)[maker_of(fn, mi)->id];
    arena_free(&arena);
    if (!span_length(line))
        return (Label){""};
    const char *metadata = span_find(line, ", !amdgpu.");
    return label_printf("%.*s", SPAN_ARGS(((Span){line.start, metadata ? metadata : line.end})));
}
