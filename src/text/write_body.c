#include "text/write_body.h"

#include "text/print.h"

typedef struct BodyWriter {
    GString *out;
    const Function *fn;
    const char *newline;
    Span original;
    Span unwritten;      /* original text that is due, gathered so that it is copied in one go */
    const char *passed;  /* the original is dealt with up to here */
    unsigned next_piece; /* the first one after that */
    Span label_indent, indent;
    bool any_class_moved; /* whether unedited lines may show a class that is no longer right */
} BodyWriter;

static Span piece_at(const BodyWriter *writer, unsigned index)
{
    return g_array_index(writer->fn->pieces, Span, index);
}

static void flush(BodyWriter *writer)
{
    g_string_append_len(writer->out, writer->unwritten.start, span_length(writer->unwritten));
    writer->unwritten.start = writer->unwritten.end;
}

static void copy(BodyWriter *writer, Span text)
{
    if (!span_length(text))
        return;
    if (text.start != writer->unwritten.end) {
        flush(writer);
        writer->unwritten.start = text.start;
    }
    writer->unwritten.end = text.end;
}

static Span indent_of(Span piece)
{
    return (Span){piece.start, span_trim(piece).start};
}

static bool starts_line(const BodyWriter *writer, Span piece)
{
    return piece.start == writer->original.start || piece.start[-1] == '\n';
}

static GString *begin_line(BodyWriter *writer, Span indent)
{
    GString *out = writer->out;
    flush(writer);
    if (out->len && out->str[out->len - 1] != '\n')
        g_string_append(out, writer->newline);
    return g_string_append_len(out, indent.start, span_length(indent));
}

/* The "; comment" that ends a line, with the blanks before it. */
static Span comment_of(Span piece)
{
    Span line = span_trim(piece);
    bool quoted = false;
    const char *at = memchr(line.start, ';', span_length(line)) ? line.start : line.end;
    for (; at < line.end && (quoted || *at != ';'); at++)
        quoted ^= *at == '"';
    return (Span){span_trim((Span){line.start, at}).end, line.end};
}

static void end_line(const BodyWriter *writer, Span former)
{
    Span comment = former.start ? comment_of(former) : span_of("");
    g_string_append_len(writer->out, comment.start, span_length(comment));
    g_string_append(writer->out, writer->newline);
}

/* Copies the comments that lie before a piece. Pieces on the way were erased or have moved. */
static void advance_to(BodyWriter *writer, unsigned index)
{
    for (; writer->next_piece <= index; writer->next_piece++) {
        bool past_last = writer->next_piece == writer->fn->pieces->len;
        Span piece = past_last ? (Span){writer->original.end, writer->original.end}
                               : piece_at(writer, writer->next_piece);
        copy(writer, (Span){writer->passed, piece.start});
        writer->passed = piece.end;
    }
}

/* A register that is not in the `registers:` list gets its class only from the body. */
static bool class_moved(const VReg *vreg)
{
    return vreg->kind_as_read.rc &&
           (!vreg_kind_same(&vreg->kind, &vreg->kind_as_read) ||
            (!vreg->entry.start && vreg->defined_as_read && vreg->defs.next == &vreg->defs));
}

static bool shows_stale_class(const BodyWriter *writer, const Instr *mi, Span piece)
{
    FOR_OPERANDS (op, mi) {
        const VReg *vreg = operand_is_virtual(op) ? vreg_of(writer->fn, op->reg) : NULL;
        if (!vreg || !class_moved(vreg))
            continue;
        bool shown = span_find(piece, class_name(vreg->kind_as_read.rc));
        bool changed = !vreg_kind_same(&vreg->kind, &vreg->kind_as_read);
        if (changed ? shown || operand_is_def(op) || vreg->kind_as_read.type : !shown)
            return true;
    }
    return false;
}

static bool opens_bundle(const Instr *mi)
{
    return !(mi->flags & INSTR_BUNDLED) && mi->next && mi->next->flags & INSTR_BUNDLED;
}

static bool has_brace(Span piece)
{
    return comment_of(piece).start[-1] == '{';
}

/* Only an instruction whose neighbour in the text is no longer beside it can have lost its brace.
 */
static bool text_holds(const BodyWriter *writer, const Instr *mi, Span piece)
{
    bool same_next = mi->next && mi->next->piece == mi->piece + 1 &&
                     mi->next->operands == mi->next->operands_as_read;
    return mi->operands == mi->operands_as_read &&
           (same_next || has_brace(piece) == opens_bundle(mi)) &&
           !(writer->any_class_moved && shows_stale_class(writer, mi, piece));
}

static void write_instr(BodyWriter *writer, const Instr *mi)
{
    Span piece = writer->original.start && mi->piece ? piece_at(writer, mi->piece - 1) : (Span){0};
    bool bundled = mi->flags & INSTR_BUNDLED;
    if (piece.start)
        advance_to(writer, mi->piece - 1);
    if (piece.start && text_holds(writer, mi, piece)) {
        if (piece.start != writer->unwritten.end)
            begin_line(writer, starts_line(writer, piece) ? span_of("") : writer->indent);
        copy(writer, piece);
    } else {
        GString *out = begin_line(writer, writer->indent);
        print_instr(g_string_append(out, bundled ? "  " : ""), writer->fn, mi, 0, NULL);
        g_string_append(out, opens_bundle(mi) ? " {" : "");
        end_line(writer, piece);
    }
    if (bundled && !(mi->next && mi->next->flags & INSTR_BUNDLED)) {
        g_string_append(begin_line(writer, writer->indent), "}");
        end_line(writer, (Span){0});
    }
}

static bool print_head_line(BodyWriter *writer, const Block *block,
                            bool (*print)(GString *, const Block *))
{
    size_t start = begin_line(writer, span_of(""))->len;
    bool printed = print(begin_line(writer, writer->indent), block);
    if (printed)
        end_line(writer, (Span){0});
    else
        g_string_truncate(writer->out, start);
    return printed;
}

/* An empty list says something only where llc would infer a successor. */
static bool shows_successors(const Block *block)
{
    if (block->head->successor_count ||
        (block->head_as_read && block->head_as_read->lists_successors && block->piece_count))
        return true;
    for (const Instr *mi = block_first_terminator(block); mi; mi = mi->next)
        if (instr_is(mi, IS_BRANCH))
            return true;
    return block->next && !(block->last && instr_is(block->last, IS_BARRIER));
}

static void write_head(BodyWriter *writer, const Block *block)
{
    unsigned count = writer->original.start ? block->piece_count : 0;
    bool has_label = count && span_starts(span_trim(piece_at(writer, block->piece - 1)), "bb.");
    bool holds = has_label && block->head == block->head_as_read;
    for (unsigned i = 0; i < (holds ? count : has_label); i++) {
        advance_to(writer, block->piece - 1 + i);
        if (holds)
            copy(writer, piece_at(writer, block->piece - 1 + i));
    }
    if (holds)
        return;
    if (!count && block->prev)
        g_string_append(begin_line(writer, span_of("")), writer->newline);
    print_block_label(begin_line(writer, writer->label_indent), block);
    end_line(writer, has_label ? piece_at(writer, block->piece - 1) : (Span){0});
    if (count)
        advance_to(writer, block->piece + count - 2);
    bool has_lists = shows_successors(block) && print_head_line(writer, block, print_successors);
    has_lists |= print_head_line(writer, block, print_live_ins);
    if (has_lists && !count && block->first)
        g_string_append(writer->out, writer->newline);
}

/* New lines are indented as the first label and the first instruction were. */
static void learn_indents(BodyWriter *writer)
{
    const Function *fn = writer->fn;
    const Instr *first = instr_count(fn) ? fn->instrs->pdata[0] : NULL;
    if (!fn->pieces->len)
        return;
    writer->indent = writer->label_indent = indent_of(piece_at(writer, 0));
    if (first && first->piece && starts_line(writer, piece_at(writer, first->piece - 1)))
        writer->indent = indent_of(piece_at(writer, first->piece - 1));
}

void write_body(GString *out, const Function *fn, Span original, const char *newline)
{
    BodyWriter writer = {out,
                         fn,
                         newline,
                         original,
                         .passed = original.start,
                         .label_indent = span_of("  "),
                         .indent = span_of("    ")};
    if (original.start && fn->document.start)
        learn_indents(&writer);
    for (unsigned i = 0; original.start && i < vreg_count(fn); i++)
        writer.any_class_moved |= class_moved(fn->vregs->pdata[i]);
    FOR_BLOCKS (block, fn) {
        write_head(&writer, block);
        FOR_INSTRS (mi, block)
            write_instr(&writer, mi);
    }
    if (original.start)
        advance_to(&writer, fn->pieces->len);
    flush(&writer);
}

void print_body(GString *out, const Function *fn)
{
    write_body(out, fn, (Span){0}, "\n");
}
