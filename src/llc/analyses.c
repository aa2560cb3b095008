#include "llc/analyses.h"

bool analyses_include(const char *pass)
{
    static const char *const analyses[] = {
        "edge-bundles",
        "lazy-machine-block-freq",
        "liveregmatrix",
        "livestacks",
        "machine-block-freq",
        "machine-cycles",
        "machine-loops",
        "machine-opt-remark-emitter",
        "machinedomtree",
        "machinepostdomtree",
        "spill-code-placement",
        "virtregmap",
        NULL,
    };
    return g_strv_contains(analyses, pass);
}

static bool keep(Span bytes, void *said, GError **error G_GNUC_UNUSED)
{
    return span_append(said, bytes);
}

/* The pipeline does not depend on the input, so llc lists it for an empty module. A pass with no
 * name is not listed, and the empty name in the flag stands for it. */
char *analyses_filter(const Capture *capture, const TargetFlags *target)
{
    static const char lead[] = "Pass Arguments: ";
    g_autoptr(Source) empty = source_from_text(
        "", target->triple || target->arch ? "" : "target triple = \"" DEFAULT_TRIPLE "\"");
    g_autoptr(Process) process = capture_start(
        capture, empty, (const char *[]){"-debug-pass=Arguments", "-filetype=null", NULL}, NULL);
    g_autoptr(GString) said = g_string_new(NULL);
    if (!process || !process_wait(process, keep, said, NULL) || !process_check(process, "", NULL) ||
        !g_str_has_prefix(said->str, lead))
        return NULL;
    g_auto(GStrv) words = g_strsplit_set(said->str, " \n", -1);
    GString *flag = g_string_new("-filter-passes=");
    for (char **word = words; *word; word++)
        if (**word == '-' && !analyses_include(*word + 1))
            g_string_append_printf(flag, ",%s", *word + 1);
    return g_string_free(flag, false);
}
