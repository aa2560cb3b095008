#include "check/source.h"

#include "llc/capture.h"
#include "llc/source.h"
#include "wave/generic/origin.h"

Version *source_version(Function *fn, Label *why_not, GError **error)
{
    g_autoptr(GError) fault = NULL;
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

Label source_origin(const Function *fn, const Instr *mi)
{
    Arena arena = {0};
    Span line = source_compiled(fn) ? origins_find(fn, &arena)[mi->id] : (Span){0};
    arena_free(&arena);
    if (!span_length(line))
        return (Label){""};
    const char *metadata = span_find(line, ", !amdgpu.");
    return label_printf("%.*s", SPAN_ARGS(((Span){line.start, metadata ? metadata : line.end})));
}
