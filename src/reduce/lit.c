#include "reduce/lit.h"

#include "llc/selection.h"
#include "llc/timeline.h"
#include "reduce/checks.h"
#include "text/print.h"

/* Command lines. */

static void append_word(GString *out, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+,.:/%";
    g_autofree char *quoted = word[strspn(word, plain)] ? g_shell_quote(word) : g_strdup(word);
    g_string_append_printf(out, "%s%s", out->len ? " " : "", g_strdelimit(quoted, "\r\n", ' '));
}

static GString *join_words(const GPtrArray *words)
{
    GString *line = g_string_new(NULL);
    for (unsigned i = 0; i < words->len; i++)
        append_word(line, words->pdata[i]);
    return line;
}

/* NULL unless all of the passes are llc's. */
static GPtrArray *llc_words(const LitTest *test, const char *program)
{
    g_auto(GStrv) names = g_strsplit(test->failure->passes, ",", -1);
    g_autoptr(GString) bare = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        if (!g_str_has_prefix(*name, LLC_PREFIX))
            return NULL;
        g_string_append_printf(bare, "%s%s", bare->len ? "," : "", timeline_bare_name(*name));
    }
    if (!*names)
        return NULL;
    GPtrArray *words = process_command(program, &test->reduction->target, test->llc->flags);
    process_add(words, "-run-pass=%s", g_strdelimit(bare->str, "+", ','));
    if (test->failure->kind == FAILURE_VERIFY)
        process_add(words, "-verify-machineinstrs");
    return words;
}

char *lit_command_of_llc(const LitTest *test, const char *file)
{
    g_autoptr(GPtrArray) words = llc_words(test, "llc");
    if (!words)
        return NULL;
    GString *line = g_string_append(join_words(words), " -o -");
    append_word(line, file);
    return g_string_free(line, false);
}

static GString *start_mirdbg_line(const LitTest *test)
{
    g_autoptr(GPtrArray) words = process_command("mirdbg", &test->reduction->target, NULL);
    GString *line = join_words(words);
    for (unsigned i = 0; i < test->scripts->len; i++)
        append_word(g_string_append(line, " -l"), test->scripts->pdata[i]);
    for (const Switch *row = switch_table; row->name; row++) {
        const char *value = switch_value(&test->failure->set->switches, row);
        if (!g_str_equal(value, row->values[0]))
            g_string_append_printf(line, " --set %s=%s", row->name, value);
    }
    return line;
}

static char *end_with_flags(GString *line, const char *file, char *const *flags)
{
    append_word(line, file);
    g_string_append(line, flags ? " --" : "");
    for (; flags && *flags; flags++)
        append_word(line, *flags);
    return g_string_free(line, false);
}

static char *end_mirdbg_line(GString *line, const LitTest *test, const char *file)
{
    return end_with_flags(line, file, test->llc ? test->llc->flags : NULL);
}

char *lit_command_on_ir(const TargetFlags *target, char *const *flags, const char *command,
                        const char *file)
{
    g_autoptr(GPtrArray) words = process_command("mirdbg", target, NULL);
    GString *line = g_string_append(join_words(words), " --batch -e");
    append_word(line, command);
    return end_with_flags(line, file, flags);
}

char *lit_command_to_fail(const LitTest *test, const char *file)
{
    const Failure *failure = test->failure;
    GString *line = g_string_append(start_mirdbg_line(test), " --batch");
    g_autofree char *run = g_strconcat("run ", failure->passes, NULL);
    if (*failure->passes)
        append_word(g_string_append(line, " -e"), run);
    g_autofree char *ask = g_strconcat("lua print(", failure->expression, ")", NULL);
    if (failure->kind != FAILURE_CRASH)
        append_word(g_string_append(line, " -e"), failure->kind == FAILURE_LUA ? ask
                                                  : failure->kind == FAILURE_CHANGE
                                                      ? "diff"
                                                      : failure_names[failure->kind]);
    return end_mirdbg_line(line, test, file);
}

/* What the command of a RUN line gives: a body, or else an error. */

static char *body_from_llc(const LitTest *test, GError **error)
{
    g_autoptr(GPtrArray) command = llc_words(test, test->llc->program);
    process_add(command, "-x=mir");
    process_add(command, "-o=-");
    g_autoptr(Source) input = source_from_text("<the test>", test->reduction->text);
    g_autoptr(Source) output = process_run(command, input, error);
    g_autoptr(Selection) selection = output ? selection_new(output) : NULL;
    if (!selection || !selection->functions->len)
        return selection ? diag_fail(error, "llc wrote no function"), NULL : NULL;
    Span body = ((Selected *)selection->functions->pdata[0])->body;
    span_take_line(&body);
    return g_strndup(body.start, span_length(body));
}

static char *body_from_mirdbg(const LitTest *test, Function *fn, GError **error)
{
    if (!passes_run(fn, test->failure->set, test->failure->passes, error))
        return NULL;
    GString *body = g_string_new(NULL);
    print_body(body, fn);
    return g_string_free(body, false);
}

/* The words of an error that stay the same from one machine to another. */
static Span essence_of(const char *message)
{
    static const char *const signs[] = {"Bad machine code", "LLVM ERROR", "Assertion ",
                                        "UNREACHABLE",      "error: ",    "Running pass '"};
    const char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(signs) && !found; i++)
        found = strstr(message, signs[i]);
    Span essence = {found, found ? found + strcspn(found, "%/\n") : NULL};
    span_take_suffix(&essence, " ***");
    return span_trim(essence);
}

static void append_refusal(GString *out, const char *command, bool is_llc, const GError *refusal)
{
    Span essence = essence_of(refusal->message);
    g_string_append_printf(out, "# RUN: not %s%s",
                           is_llc && refusal->code == PROCESS_CRASHED ? "--crash " : "", command);
    g_string_append(out, span_length(essence) ? " 2>&1 | FileCheck %s\n\n# CHECK: " : "");
    checks_append_literal(out, essence);
    g_string_append_c(out, '\n');
}

static void append_comment(GString *out, const char *lead, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_string_append_printf(out, "# %s %s\n", lead, line);
}

static void append_preface(GString *out, const LitTest *test)
{
    const Failure *failure = test->failure;
    if (failure->kind == FAILURE_CHANGE)
        return;
    append_comment(g_string_append_c(out, '\n'),
                   label_printf("Reduced for %s:", failure_names[failure->kind]).text,
                   failure->signature);
    if (failure->kind == FAILURE_CRASH || !*failure->passes)
        return;
    g_autofree char *command = lit_command_to_fail(test, "%s");
    append_comment(out, "The checks record that failure, which this shows:", command);
}

/* With no pass, the fault is in the function itself. */
static char *test_of_fault(const LitTest *test)
{
    GString *out = g_string_new(NULL);
    g_autofree char *command = lit_command_to_fail(test, "%s");
    g_string_printf(out, "# RUN: not %s | FileCheck %%s\n\n# CHECK: {{[1-9][0-9]* faults? in}}\n",
                    command);
    append_preface(out, test);
    g_string_append_printf(out, "\n%s", test->reduction->text);
    return g_string_free(out, false);
}

static char *filter_command(const LitTest *test)
{
    GString *line = start_mirdbg_line(test);
    const char *passes = test->failure->passes;
    g_autofree char *flag = g_strconcat("-run-pass=", *passes ? passes : "none", NULL);
    append_word(line, flag);
    /* Without --reprint, the checks themselves would be in the output. */
    return end_mirdbg_line(g_string_append(line, " --reprint -o -"), test, "%s");
}

char *lit_test_text(const LitTest *test, GError **error)
{
    if (test->failure->kind == FAILURE_VERIFY && !*test->failure->passes)
        return test_of_fault(test);
    g_autoptr(Module) module = reduction_read(test->reduction, error);
    if (!module)
        return NULL;
    Function *fn = module->functions->pdata[0];
    g_autoptr(GError) refusal = NULL;
    g_autofree char *command = lit_command_of_llc(test, "%s");
    bool is_llc = command;
    g_autofree char *result =
        is_llc ? body_from_llc(test, &refusal) : body_from_mirdbg(test, fn, &refusal);
    if (refusal && !process_gave_up(refusal))
        return g_propagate_error(error, g_steal_pointer(&refusal)), NULL;
    command = is_llc ? command : filter_command(test);

    GString *out = g_string_new(NULL);
    if (refusal)
        append_refusal(out, command, is_llc, refusal);
    else
        g_string_printf(out, "# RUN: %s | FileCheck %%s\n", command);
    append_preface(out, test);
    Span text = module->source->text;
    const char *key = result ? span_find(fn->document, "\nbody:") : NULL;
    Span body = {key ? key + 1 : text.end, text.end};
    span_take_line(&body);
    span_take_suffix(&body, "...\n");
    span_append(g_string_append_c(out, '\n'), (Span){text.start, body.start});
    if (key)
        checks_insert(out, fn->name, body, span_of(result));
    return g_string_free(span_append(out, (Span){body.end, text.end}), false);
}
