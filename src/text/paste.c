#include "text/paste.h"

#include "text/kind.h"

static Source *source_of(const Source *original, GString *text)
{
    size_t length = text->len;
    return source_take(original->name, g_string_free(text, false), length);
}

/* Markdown. */

/* The line's indent and the marks of any quotation, which the lines inside a fence repeat. */
static size_t indent_length(Span line)
{
    const char *at = line.start;
    while (at < line.end && (*at == ' ' || *at == '>'))
        at++;
    return at - line.start;
}

/* Its three or more backticks or tildes; empty if the line is no fence. */
static Span fence_of(Span line)
{
    line.start += indent_length(line);
    Span marks = {line.start, line.start};
    if (span_starts(line, "```") || span_starts(line, "~~~"))
        while (marks.end < line.end && *marks.end == *marks.start)
            marks.end++;
    return marks;
}

bool paste_is_fence(Span line)
{
    return span_length(fence_of(line));
}

typedef struct FencedBlock {
    Span label;
    unsigned line; /* of its opening fence */
    GString *text;
} FencedBlock;

static bool closes(Span line, Span opening)
{
    Span marks = fence_of(line);
    return span_length(marks) >= span_length(opening) && *marks.start == *opening.start &&
           !span_length(span_trim((Span){marks.end, line.end}));
}

static bool take_block(Span *rest, unsigned *line_number, FencedBlock *block)
{
    Span opening = {0};
    while (span_length(*rest) && !paste_is_fence(opening)) {
        opening = span_take_line(rest);
        ++*line_number;
    }
    if (!paste_is_fence(opening))
        return false;
    Span marks = fence_of(opening);
    block->label = span_trim((Span){marks.end, opening.end});
    block->line = *line_number;
    g_string_truncate(block->text, 0);
    while (span_length(*rest)) {
        Span line = span_take_line(rest);
        ++*line_number;
        if (closes(line, marks))
            break;
        line.start += MIN(indent_length(line), indent_length(opening));
        span_append(block->text, line);
    }
    return true;
}

static Source *place_block(const Source *markdown, const FencedBlock *block)
{
    GString *text = g_string_new(NULL);
    memset(g_string_set_size(text, block->line)->str, '\n', block->line);
    return source_of(markdown, g_string_append_len(text, block->text->str, block->text->len));
}

Source *paste_unfence(const Source *markdown, unsigned *count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Source) fallback = NULL;
    Source *chosen = NULL;
    FencedBlock block = {.text = text};
    Span rest = source_content(markdown);
    *count = 0;
    for (unsigned line = 0; take_block(&rest, &line, &block);) {
        FileKind kind = kind_of_text((Span){text->str, text->str + text->len}).kind;
        bool is_code = span_is(block.label, "mir") ||
                       ((kind == KIND_MIR || kind == KIND_IR) && !span_is(block.label, "diff"));
        if (is_code && ++*count == 1)
            chosen = place_block(markdown, &block);
        else if (!fallback && !span_length(block.label))
            fallback = place_block(markdown, &block);
    }
    return chosen ? chosen : g_steal_pointer(&fallback);
}

/* Slot indexes. A browser or an editor may have turned the tab after one into spaces. */

size_t paste_slot_length(Span line)
{
    const char *at = line.start;
    while (at < line.end && *at == ' ')
        at++;
    const char *digits = at;
    while (at < line.end && g_ascii_isdigit(*at))
        at++;
    bool is_slot = at > digits && line.end - at > 1 && *at == 'B' && g_ascii_isspace(at[1]);
    return is_slot ? at + 1 - line.start : 0;
}

static bool is_preamble(Span line)
{
    static const char *const starts[] = {
        "Function Live Ins:",   "Frame Objects:", "fi#",
        "save/restore points:", "save points",    "restore points"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (span_starts(span_trim(line), starts[i]))
            return true;
    return false;
}

Source *paste_drop_slots(const Source *body)
{
    GString *text = g_string_sized_new(span_length(body->text));
    for (Span rest = source_content(body); span_length(rest);) {
        Span line = span_take_line(&rest);
        size_t start = text->len;
        span_append(text, is_preamble(line) ? span_of("\n") : line);
        memset(text->str + start, ' ', paste_slot_length(line));
    }
    return source_of(body, text);
}
