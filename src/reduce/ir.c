/* llvm-reduce knows how to simplify IR, and mirdbg knows whether a candidate is still compiled
 * wrongly. Because the source is the reference, a candidate that gains undefined behaviour stops
 * failing, so the result is a real miscompile. The programs get their arguments as words, and no
 * shell comes between. */
#include "reduce/ir.h"

#include "base/interrupt.h"
#include "check/bisect.h"
#include "llc/timeline.h"
#include "llvmir/module.h"
#include "reduce/failure.h"

#include <glib/gstdio.h>

static Revision *last_state(const Function *fn)
{
    const GArray *records = timeline_records(fn);
    return records && records->len
               ? history_revision(fn, g_array_index(records, PassRecord, records->len - 1).revision)
               : history_current(fn);
}

static char *guilty_pass(Function *fn, GError **error)
{
    g_auto(Bisection) bisection = {0};
    if (!bisect_run(fn, last_state(fn), (Effort){0}, &bisection, error) || !bisection.culprit)
        return NULL;
    const PassRecord *record = timeline_record_of(bisection.fn, bisection.culprit);
    return g_strconcat(LLC_PREFIX,
                       record ? record->name : timeline_bare_name(bisection.culprit->pass), NULL);
}

char *ir_failure_of(Module *module, Function *fn, GError **error)
{
    const Capture *capture = capture_of(module);
    if (capture->failure)
        return failure_sign_crash(capture->failure->message);
    g_autoptr(GError) fault = NULL;
    char *pass = NULL;
    for (unsigned i = 0; i < module->functions->len && !pass && !fault; i++)
        if (!fn || fn == module->functions->pdata[i])
            pass = guilty_pass(module->functions->pdata[i], &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    return pass;
}

/* An older llvm-reduce cannot read newer IR, nor an older llc what a newer one writes. */
static char *find_llvm_reduce(const char *llc, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(llc), *base = g_path_get_basename(llc);
    g_autofree char *name =
        g_strconcat("llvm-reduce", g_str_has_prefix(base, "llc") ? base + strlen("llc") : "", NULL);
    g_autofree char *sibling = g_build_filename(folder, name, NULL);
    char *path = g_find_program_in_path(g_file_test(sibling, G_FILE_TEST_EXISTS) ? sibling : name);
    if (!path)
        diag_fail(error, "reducing IR needs %s, beside %s or on PATH", name, base);
    return path;
}

/* llc's flags, with the target named outright, since llvm-reduce takes it out of the IR. */
static GPtrArray *compile_flags(Module *module, const Function *fn)
{
    const Capture *capture = capture_of(module);
    g_autoptr(IrModule) ir = ir_module_new(capture->input->text);
    Span triple = span_length(ir_triple(ir)) ? ir_triple(ir) : ir_triple(ir_module_in(module));
    g_autofree char *named =
        span_length(triple) ? g_strndup(triple.start, span_length(triple)) : NULL;
    TargetFlags target = module->flags;
    target.triple = target.triple || target.arch ? target.triple : named;
    target.cpu = target.cpu || !fn ? target.cpu : (char *)fn->gpu.name;
    GPtrArray *flags = process_command("", &target, capture->flags);
    g_ptr_array_remove_index(flags, 0);
    return flags;
}

static GPtrArray *reduce_command(Module *module, const Function *fn, const char *failure,
                                 const char *output, GError **error)
{
    const Capture *capture = capture_of(module);
    g_autofree char *program = find_llvm_reduce(capture->command->pdata[0], error);
    g_autofree char *self = program ? g_file_read_link("/proc/self/exe", error) : NULL;
    if (!self)
        return NULL;
    GPtrArray *command = process_command(program, &(TargetFlags){0}, NULL);
    g_autoptr(GPtrArray) flags = compile_flags(module, fn);
    process_add(command, "--test=%s", self);
    process_add(command, "--test-arg=--batch");
    process_add(command, "--test-arg=--llc=%s", (char *)capture->command->pdata[0]);
    process_add(command, "--test-arg=--execute=fails %s", failure);
    if (fn && !capture->failure)
        process_add(command, "--test-arg=--function=%s", fn->name);
    for (unsigned i = 0; i < flags->len; i++)
        process_add(command, "--test-arg=%s", (char *)flags->pdata[i]);
    process_add(command, "-o=%s", output);
    process_add(command, "-");
    return command;
}

static size_t count_instructions(Span text)
{
    g_autoptr(IrModule) ir = ir_module_new(text);
    size_t count = 0;
    for (unsigned i = 0; i < ir_functions(ir)->len; i++)
        for (Span body = ir_function_body(ir, *(IrFunction *)ir_functions(ir)->pdata[i]);
             span_length(body);) {
            Span line = span_take_line(&body), words = span_trim(line);
            count +=
                span_length(words) && words.start != line.start && !strchr(";#]", *words.start);
        }
    return count;
}

static bool hear_progress(Span bytes, void *said, G_GNUC_UNUSED GError **error)
{
    enum { KEPT_BYTES = 4096 };
    GString *text = span_append(said, bytes);
    g_string_erase(text, 0, MAX(text->len, KEPT_BYTES) - KEPT_BYTES);
    progress_report("llvm-reduce is at work", 0, 0);
    return true;
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

/* llvm-reduce writes each candidate to a temporary file, which goes in a folder of our own so that
 * none is left if it is stopped. */
static Process *start_in(const char *folder, const GPtrArray *command, const Source *input,
                         GError **error)
{
    g_autofree char *usual = g_strdup(g_get_tmp_dir());
    g_setenv("TMPDIR", folder, true);
    Process *process = process_start(command, input, error);
    g_setenv("TMPDIR", usual, true);
    return process;
}

static Source *run_llvm_reduce(Module *module, const Function *fn, const char *failure,
                               const char *folder, GError **error)
{
    const Capture *capture = capture_of(module);
    g_autofree char *output = g_build_filename(folder, "reduced.ll", NULL);
    g_autoptr(GPtrArray) command = reduce_command(module, fn, failure, output, error);
    g_autoptr(Process) process = command ? start_in(folder, command, capture->input, error) : NULL;
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GError) fault = NULL;
    if (!process)
        return NULL;
    bool finished = process_wait(process, hear_progress, said, &fault) &&
                    process_check(process, said->str, &fault);
    /* It saves each improvement, so even one that crashes late has left something worth having. */
    if (g_file_test(output, G_FILE_TEST_EXISTS))
        return source_read(output, error);
    if (!finished)
        g_propagate_error(error, g_steal_pointer(&fault));
    return finished ? source_ref(capture->input) : NULL;
}

static void append_word(GString *line, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+=_.,:/";
    g_autofree char *quoted = word[strspn(word, plain)] ? g_shell_quote(word) : g_strdup(word);
    g_string_append_printf(line, " %s", g_strdelimit(quoted, "\n", ' '));
}

/* The test passes for as long as the bug is there. */
static char *as_lit_test(Module *module, const Function *fn, const char *failure, Span ir)
{
    const Capture *capture = capture_of(module);
    g_autofree char *llc = g_path_get_basename(capture->command->pdata[0]);
    g_autoptr(GPtrArray) flags = compile_flags(module, fn);
    g_autoptr(GString) words = g_string_new(NULL);
    for (unsigned i = 0; i < flags->len; i++)
        append_word(words, flags->pdata[i]);
    GString *text = g_string_new("; RUN: mirdbg --batch --llc");
    g_autofree char *command = g_strconcat("fails ", failure, NULL);
    append_word(text, llc);
    g_string_append_printf(text, "%s -e", words->str);
    append_word(text, command);
    g_string_append(text, " %s\n\n");
    for (bool was_blank = true; span_length(ir);) {
        Span line = span_take_line(&ir);
        bool is_blank = !span_length(span_trim(line));
        if (!span_starts(line, ";") && !span_starts(line, "source_filename") &&
            !span_starts(line, "target datalayout") && !(is_blank && was_blank)) {
            span_append(text, line);
            was_blank = is_blank;
        }
    }
    return g_string_free(text, false);
}

bool ir_reduce(Module *module, const Function *fn, const char *failure, IrReduction *reduction,
               GError **error)
{
    const Source *input = capture_of(module)->input;
    g_autofree char *folder = g_dir_make_tmp("mirdbg-XXXXXX", error);
    if (!folder)
        return false;
    g_autoptr(Source) reduced = run_llvm_reduce(module, fn, failure, folder, error);
    remove_folder(folder);
    if (reduced && memchr(reduced->text.start, '\0', span_length(reduced->text)))
        return diag_fail(error, "llvm-reduce left bitcode; run llvm-dis on %s and open that",
                         input->name);
    if (reduced)
        *reduction = (IrReduction){as_lit_test(module, fn, failure, reduced->text),
                                   count_instructions(input->text),
                                   count_instructions(reduced->text), interrupt_requested()};
    return reduced;
}
