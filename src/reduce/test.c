#include "reduce/test.h"

#include "base/file.h"
#include "llc/timeline.h"
#include "session/open.h"

static void append_word(GString *out, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+,.:/";
    g_autofree char *quoted = word[strspn(word, plain)] ? g_shell_quote(word) : g_strdup(word);
    g_string_append_printf(out, " %s", g_strdelimit(quoted, "\r\n", ' '));
}

/* As -run-pass names them, if all of the passes are llc's. */
static char *passes_of_llc(const char *passes)
{
    g_auto(GStrv) names = g_strsplit(passes, ",", -1);
    g_autoptr(GString) bare = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, LLC_PREFIX))
            return NULL;
        g_string_append_printf(bare, "%s%s", bare->len ? "," : "", timeline_bare_name(*name));
    }
    return *names ? g_strdelimit(g_strdup(bare->str), "+", ',') : NULL;
}

static char *const *flags_for_llc(const Failure *failure)
{
    const Llc *llc =
        strstr(failure->passes, LLC_PREFIX) ? session_llc(failure->session, NULL) : NULL;
    return llc ? llc->flags : NULL;
}

static void write_llc_line(GString *out, const Failure *failure, const TargetFlags *target,
                           const char *passes)
{
    g_autoptr(GPtrArray) command =
        process_command("llc", target, passes ? flags_for_llc(failure) : NULL);
    process_add(command, "-run-pass=%s", passes ? passes : "none");
    if (passes && failure->kind == FAILURE_VERIFY)
        process_add(command, "-verify-machineinstrs");
    g_string_append(out, "# RUN:");
    for (unsigned i = 0; i < command->len; i++)
        append_word(out, command->pdata[i]);
    g_string_append(out, " -o - %s\n");
}

static void write_mirdbg_line(GString *out, const Failure *failure)
{
    g_string_append(out, "# RUN: mirdbg --batch");
    for (const Switch *row = switch_table; row->name; row++) {
        const char *value = switch_value(&failure->session->passes.switches, row);
        if (!g_str_equal(value, row->values[0]))
            g_string_append_printf(out, " --set %s=%s", row->name, value);
    }
    g_autofree char *run = g_strconcat("run ", failure->passes, NULL);
    if (*failure->passes)
        append_word(g_string_append(out, " -e"), run);
    if (failure->kind == FAILURE_VERIFY || failure->kind == FAILURE_CHECK)
        append_word(g_string_append(out, " -e"), failure_names[failure->kind]);
    char *const *flags = flags_for_llc(failure);
    g_string_append(out, flags ? " %s --" : " %s");
    for (; flags && *flags; flags++)
        append_word(out, *flags);
    g_string_append_c(out, '\n');
}

bool reduce_write_test(const Failure *failure, const TargetFlags *target, const char *mir,
                       const char *path, bool force, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *passes = passes_of_llc(failure->passes);
    write_llc_line(out, failure, target, passes);
    if (failure->kind == FAILURE_CHECK ||
        (!passes && (*failure->passes || failure->kind == FAILURE_VERIFY)))
        write_mirdbg_line(out, failure);
    g_autofree char *signature = g_strdelimit(g_strdup(failure->signature), "\r\n", ' ');
    g_string_append_printf(out, "\n# Reduced for %s: %s\n\n%s", failure_names[failure->kind],
                           signature, mir);
    return file_create(path, out, force, error);
}
