#include "text/kind.h"

#include "base/limits.h"
#include "text/dump/dump.h"
#include "text/paste.h"

bool kind_is_bitcode(Span text)
{
    return span_starts(text, "BC\xc0\xde") || span_starts(text, "\xde\xc0\x17\x0b");
}

/* What a binary file is, for the message; NULL for text. */
static const char *describe_binary(Span text)
{
    static const char *const magics[][2] = {
        {"\177ELF", "an ELF object"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd"},
        {"\3757zXZ", "compressed with xz"},
        {"PK\3\4", "a zip archive"},
        {"__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle"},
        {"\xff\xfe", "UTF-16 text"},
        {"\xfe\xff", "UTF-16 text"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (span_starts(text, magics[i][0]))
            return magics[i][1];
    enum { SNIFFED_BYTES = 512 };
    return memchr(text.start, '\0', MIN(span_length(text), SNIFFED_BYTES)) ? "a binary file" : NULL;
}

static FileKind kind_suggested(Span line)
{
    Span content = span_trim(line);
    if (span_starts(line, "name:") || span_starts(content, "bb.") || paste_slot_length(line))
        return KIND_MIR;
    if (span_starts(content, "define ") || span_starts(content, "declare ") ||
        span_starts(content, "target triple"))
        return KIND_IR;
    if (span_starts(content, ".amdgcn_target") || span_starts(content, ".globl"))
        return KIND_ASSEMBLY;
    return KIND_UNKNOWN;
}

/* Returns whether the line settles it. Few do, since a log may hold IR, assembly or anything. */
static bool consider_line(KindGuess *guess, Span line)
{
    span_take_prefix(&line, "\xef\xbb\xbf");
    Span content = span_trim(line);
    bool opens_document = span_is(content, "---") || span_starts(line, "--- |");
    bool is_mir =
        guess->has_content ? guess->kind == KIND_MIR && span_starts(line, "body:") : opens_document;
    if (is_mir || dump_opens_function(line)) {
        guess->kind = is_mir ? KIND_MIR : KIND_LOG;
        return true;
    }
    guess->has_content |= span_length(content) && *content.start != '#';
    guess->has_fence |= paste_is_fence(line);
    guess->has_slots |= paste_slot_length(line) > 0;
    if (span_find(line, "*** IR Dump ") && guess->kind != KIND_MIR)
        guess->kind = KIND_IR_LOG;
    else if (guess->kind == KIND_UNKNOWN)
        guess->kind = opens_document ? KIND_MIR : kind_suggested(line);
    return false;
}

static bool consider_lines(KindGuess *guess, Span lines)
{
    while (span_length(lines))
        if (consider_line(guess, span_take_line(&lines)))
            return true;
    return false;
}

KindGuess kind_of_text(Span text)
{
    KindGuess guess = {0};
    consider_lines(&guess, text);
    return guess;
}

/* Far in, only a dump can still change the guess, and a file past the size limit that is not yet
 * known for a log is read no further. */
bool kind_of_input(Input *input, KindGuess *guess, GError **error)
{
    enum { FAR_IN = 16 << 20 };
    *guess = (KindGuess){0};
    for (size_t done = 0; !input->has_ended;) {
        size_t searched = input->length;
        if (!input_read_some(input, error))
            return false;
        Span text = input_text(input);
        if (kind_is_bitcode(text))
            return guess->kind = KIND_IR, true;
        const char *binary = describe_binary(text);
        if (binary)
            return diag_fail(error, "%s is %s; mirdbg reads .mir, .ll, .bc and llc's dumps",
                             input->name, binary);
        const char *last = memrchr(text.start + searched, '\n', span_length(text) - searched);
        Span lines = {text.start + done, input->has_ended ? text.end
                                         : last           ? last + 1
                                                          : text.start + done};
        done = lines.end - text.start;
        bool is_far_in = searched > FAR_IN;
        if (is_far_in && input->size > LIMIT_FILE_BYTES && guess->kind != KIND_IR_LOG)
            return true;
        if ((!is_far_in || span_find(lines, DUMP_OPENING)) && consider_lines(guess, lines))
            return true;
    }
    return true;
}
