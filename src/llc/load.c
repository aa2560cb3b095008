#include "llc/load.h"

#include "base/input.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "llc/capture.h"
#include "llc/program.h"
#include "llc/timeline.h"

typedef enum Kind { KIND_MIR, KIND_IR, KIND_LOG, KIND_IR_LOG, KIND_ASSEMBLY, KIND_UNKNOWN } Kind;

/* A log may be far larger than its history, so it is never held whole. */
static bool pour_log(DumpReader *reader, void *data, GError **error)
{
    Input *input = data;
    for (size_t done = 0; dump_reader_feed(reader, input_text(input), error);) {
        if (input->has_ended)
            return true;
        progress_report("reading the log", done += input->length, 0);
        input->length = 0;
        if (!input_read_some(input, error))
            break;
    }
    return false;
}

/* What a binary file is, for the message; NULL for text and for bitcode. */
static const char *describe_binary(Span text, bool *is_bitcode)
{
    static const char *const magics[][2] = {
        {"\177ELF", "an ELF object"},
        {"\x1f\x8b", "compressed with gzip"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd"},
        {"\3757zXZ", "compressed with xz"},
        {"PK\3\4", "a zip archive"},
        {"__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle"},
        {"\xff\xfe", "UTF-16 text"},
        {"\xfe\xff", "UTF-16 text"},
    };
    *is_bitcode = span_starts(text, "BC\xc0\xde") || span_starts(text, "\xde\xc0\x17\x0b");
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (span_starts(text, magics[i][0]))
            return magics[i][1];
    enum { SNIFFED_BYTES = 512 };
    return !*is_bitcode && memchr(text.start, '\0', MIN(span_length(text), SNIFFED_BYTES))
               ? "a binary file"
               : NULL;
}

static bool is_dump_opening(Span line)
{
    line.start += span_length(line) && strchr(" +", *line.start);
    return span_starts(line, DUMP_OPENING);
}

typedef struct Guess {
    Kind kind;
    bool has_content; /* whether any line was more than a comment */
} Guess;

/* Returns whether the line settles it. Few do, since a log may hold IR, assembly or anything. */
static bool classify_line(Span line, Guess *guess)
{
    Span content = span_trim(line);
    bool opens_document = span_is(content, "---") || span_starts(line, "--- |");
    bool is_mir =
        guess->has_content ? guess->kind == KIND_MIR && span_starts(line, "body:") : opens_document;
    if (is_mir || is_dump_opening(line)) {
        guess->kind = is_mir ? KIND_MIR : KIND_LOG;
        return true;
    }
    guess->has_content |= span_length(content) && *content.start != '#';
    if (span_find(line, "*** IR Dump ") && guess->kind != KIND_MIR)
        guess->kind = KIND_IR_LOG;
    else if (guess->kind != KIND_UNKNOWN)
        return false;
    else if (opens_document || span_starts(line, "name:") || span_starts(content, "bb."))
        guess->kind = KIND_MIR;
    else if (span_starts(content, "define ") || span_starts(content, "declare ") ||
             span_starts(content, "target triple"))
        guess->kind = KIND_IR;
    else if (span_starts(content, ".amdgcn_target") || span_starts(content, ".globl"))
        guess->kind = KIND_ASSEMBLY;
    return false;
}

/* Reads as much as it takes. Far in, only a dump can still change the guess, and a file past the
 * size limit that is not yet known for a log is read no further. */
static bool classify(Input *input, Guess *guess, GError **error)
{
    enum { FAR_IN = 16 << 20 };
    *guess = (Guess){KIND_UNKNOWN, false};
    for (size_t done = 0; !input->has_ended;) {
        size_t searched = input->length;
        if (!input_read_some(input, error))
            return false;
        Span text = input_text(input);
        bool is_bitcode;
        const char *binary = describe_binary(text, &is_bitcode);
        if (binary)
            return diag_fail(error, "%s is %s; mirdbg reads .mir, .ll, .bc and llc's dumps",
                             input->name, binary);
        if (is_bitcode)
            return guess->kind = KIND_IR, true;
        const char *last = memrchr(text.start + searched, '\n', span_length(text) - searched);
        Span lines = {text.start + done, input->has_ended ? text.end
                                         : last           ? last + 1
                                                          : text.start + done};
        done = lines.end - text.start;
        bool is_far_in = searched > FAR_IN;
        if (is_far_in && input->size > LIMIT_FILE_BYTES && guess->kind != KIND_IR_LOG)
            return true;
        if (is_far_in && !span_find(lines, DUMP_OPENING))
            continue;
        while (span_length(lines))
            if (classify_line(span_take_line(&lines), guess))
                return true;
    }
    return true;
}

static Module *load_input(Input *input, const LoadOptions *options, GError **error)
{
    Guess guess;
    if (!classify(input, &guess, error))
        return NULL;
    Kind kind = guess.kind;
    if (kind == KIND_LOG)
        return timeline_read_log(input->name, options->target, pour_log, input, error);
    if (kind == KIND_IR_LOG)
        return diag_fail(
                   error,
                   "%s is a log of passes with no machine code in it; ask llc for -print-after-all",
                   input->name),
               NULL;
    if (kind == KIND_ASSEMBLY)
        return diag_fail(error, "%s is assembly; open the .ll or .mir that it came from",
                         input->name),
               NULL;

    g_autoptr(Source) source = input_read_rest(input, error);
    if (!source)
        return NULL;
    if (kind == KIND_MIR || (kind == KIND_UNKNOWN && !g_str_has_suffix(input->name, ".ll")))
        return read_module_into(source, options->target, options->sink, error);
    g_autofree char *program = program_find(options->llc, error);
    return program
               ? capture_open(&(Llc){program, options->llc_flags}, source, options->target, error)
               : NULL;
}

Module *load_file(const char *path, const LoadOptions *options, GError **error)
{
    g_auto(Input) input;
    return input_open(&input, path, error) ? load_input(&input, options, error) : NULL;
}
