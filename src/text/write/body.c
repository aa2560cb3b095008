#include "text/write/body.h"

#include "text/print.h"

typedef struct BodyWriter {
    Patchwork *out;
    const Function *fn;
    const char *newline;
    Span original;
    Span unwritten;      /* original text that is due, gathered so that it is copied in one go */
    const char *passed;  /* the original is dealt with up to here */
    unsigned next_piece; /* the first one after that */
    Span label_indent, indent;
    uint64_t *stale; /* by instruction id */
} BodyWriter;

static Span piece_at(const BodyWriter *writer, unsigned index)
{
    return g_array_index(writer->fn->pieces, Span, index);
}

static void flush(BodyWriter *writer)
{
    patchwork_append(writer->out, writer->unwritten);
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
    flush(writer);
    patchwork_end_line(writer->out, writer->newline);
    return span_append(writer->out->text, indent);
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
    span_append(span_append(writer->out->text, comment), span_of(writer->newline));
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

static bool is_unedited(const Instr *mi)
{
    return mi->piece && mi->operands == mi->operands_as_read;
}

/* Whether an instruction's original text has "%5:class" or "%5.sub0:class". */
static bool spelled_class(const BodyWriter *writer, const RegOperand *reg_operand)
{
    Label name = reg_label(writer->fn, reg_operand_of(reg_operand)->reg);
    Span rest = piece_at(writer, reg_operand->instr->piece - 1);
    rest.end = comment_of(rest).start;
    while ((rest.start = span_find(rest, name.text))) {
        rest.start += strlen(name.text);
        Span after = {rest.start + (*rest.start == '.' ? strcspn(rest.start, ":,( \n") : 0),
                      rest.end};
        if (after.start < after.end && span_starts(span_trim(after), ":") &&
            !span_starts(span_trim(after), "::"))
            return true;
    }
    return false;
}

static bool will_spell_class(const BodyWriter *writer, const RegOperand *ring, bool printing_does)
{
    FOR_REG_OPERANDS (reg_operand, ring) {
        bool is_copied =
            is_unedited(reg_operand->instr) && !bitset_has(writer->stale, reg_operand->instr->id);
        if (is_copied ? spelled_class(writer, reg_operand) : printing_does)
            return true;
    }
    return false;
}

static void mark_changed_class(BodyWriter *writer, const VReg *vreg)
{
    FOR_REG_OPERANDS (def, &vreg->defs)
        bitset_add(writer->stale, def->instr->id);
    FOR_REG_OPERANDS (use, &vreg->uses)
        if (is_unedited(use->instr) && (vreg->kind_as_read.type || spelled_class(writer, use)))
            bitset_add(writer->stale, use->instr->id);
}

/* Marks the unedited lines that must be printed afresh: those that show a class which has changed,
 * and one for each register whose class was spelled only on lines that are gone. */
static void find_stale_lines(BodyWriter *writer)
{
    for (unsigned i = 0; i < vreg_count(writer->fn); i++) {
        const VReg *vreg = writer->fn->vregs->pdata[i];
        if (!vreg->kind_as_read.rc)
            continue;
        if (!vreg_kind_same(&vreg->kind, &vreg->kind_as_read))
            mark_changed_class(writer, vreg);
        bool has_def = vreg->defs.next != &vreg->defs;
        const RegOperand *first = has_def ? vreg->defs.next : vreg->uses.next;
        if (!vreg->entry.start && first != &vreg->uses &&
            !will_spell_class(writer, &vreg->defs, true) &&
            !will_spell_class(writer, &vreg->uses, !has_def))
            bitset_add(writer->stale, first->instr->id);
    }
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
    bool same_next = mi->next && mi->next->piece == mi->piece + 1 && is_unedited(mi->next);
    return is_unedited(mi) && (same_next || has_brace(piece) == opens_bundle(mi)) &&
           !bitset_has(writer->stale, mi->id);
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
        g_string_truncate(writer->out->text, start);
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
    /* llc indents even its blank lines, and checks made from its output expect that. */
    Span blank = span_of(writer->original.start ? "" : "  ");
    if (!count && block->prev)
        g_string_append(begin_line(writer, blank), writer->newline);
    print_block_label(begin_line(writer, writer->label_indent), block);
    end_line(writer, has_label ? piece_at(writer, block->piece - 1) : (Span){0});
    if (count)
        advance_to(writer, block->piece + count - 2);
    bool has_lists = shows_successors(block) && print_head_line(writer, block, print_successors);
    has_lists |= print_head_line(writer, block, print_live_ins);
    if (has_lists && !count && block->first)
        g_string_append(begin_line(writer, blank), writer->newline);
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

void write_body(Patchwork *out, const Function *fn, Span original, const char *newline)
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
    writer.stale = g_new0(uint64_t, BITSET_WORDS(instr_count(fn)));
    if (original.start)
        find_stale_lines(&writer);
    FOR_BLOCKS (block, fn) {
        write_head(&writer, block);
        FOR_INSTRS (mi, block)
            write_instr(&writer, mi);
    }
    if (original.start)
        advance_to(&writer, fn->pieces->len);
    flush(&writer);
    g_free(writer.stale);
}

void print_body(GString *out, const Function *fn)
{
    write_body(&(Patchwork){.text = out}, fn, (Span){0}, "\n");
}
