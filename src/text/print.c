#include "text/print.h"

#include "text/parse/parser.h"

static inline GString *put(GString *out, const char *text)
{
    return span_append(out, span_of(text));
}

void print_number(GString *out, int64_t value)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *at = end;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--at = '0' + magnitude % 10;
    while (magnitude /= 10);
    if (value < 0)
        *--at = '-';
    span_append(out, (Span){at, end});
}

static void print_block_name(GString *out, const Block *block)
{
    put(out, "%bb.");
    print_number(out, block->head->number);
}

static void print_reg(GString *out, const Function *fn, const Operand *op)
{
    if (!reg_is_virtual(op->reg)) {
        put(out, phys_label(op->reg).text);
    } else if (vreg_of(fn, op->reg)->name) {
        put(g_string_append_c(out, '%'), vreg_of(fn, op->reg)->name);
    } else {
        print_number(g_string_append_c(out, '%'), vreg_of(fn, op->reg)->number);
    }
    if (op->subreg)
        put(g_string_append_c(out, '.'), subreg_label(op->subreg).text);
}

static void print_mask(GString *out, const RegMask *mask, unsigned style)
{
    enum { LONGEST_SHOWN = 60 };
    if (mask->name)
        put(out, mask->name);
    else if (style & PRINT_SHORT_MASKS && span_length(mask->text) > LONGEST_SHOWN)
        put(out, "CustomRegMask(...)");
    else
        span_append(out, mask->text);
}

static void print_value(GString *out, const Function *fn, const Operand *op, unsigned style)
{
    switch (op->kind) {
    case OPERAND_REG: print_reg(out, fn, op); break;
    case OPERAND_IMM: print_number(out, op->imm); break;
    case OPERAND_BLOCK: print_block_name(out, op->block); break;
    case OPERAND_REG_MASK: print_mask(out, op->mask, style); break;
    case OPERAND_SUBREG_INDEX: put(put(out, "%subreg."), subreg_label(op->subreg).text); break;
    default: put(out, op->symbol->text);
    }
}

void print_operand(GString *out, const Function *fn, const Operand *op)
{
    print_value(out, fn, op, PRINT_FOR_PEOPLE);
}

typedef struct Printer {
    GString *out;
    const Function *fn;
    const Instr *mi;
    unsigned style;
    Extent *extents;
    uint64_t types_shown; /* a generic opcode shows each of its types once */
} Printer;

static void print_reg_flags(GString *out, const Operand *op, bool is_leading)
{
    static const struct {
        unsigned flag;
        const char *word;
    } words[] = {
        {REG_INTERNAL, "internal "},
        {REG_DEAD, "dead "},
        {REG_KILLED, "killed "},
        {REG_UNDEF, "undef "},
        {REG_EARLY_CLOBBER, "early-clobber "},
        {REG_RENAMABLE, "renamable "},
    };
    if (op->flags & REG_IMPLICIT)
        put(out, operand_is_def(op) ? "implicit-def " : "implicit ");
    else if (operand_is_def(op) && !is_leading)
        put(out, "def ");
    unsigned flags = op->flags & ~(reg_is_virtual(op->reg) ? REG_RENAMABLE : 0);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (flags & words[i].flag)
            put(out, words[i].word);
}

static bool shows_type(Printer *printer, int index)
{
    unsigned shared = opcode_operand(printer->mi->opcode, index)->generic_type;
    if (!shared || instr_is(printer->mi, IS_VARIADIC))
        return true;
    bool shown = bitset_has(&printer->types_shown, shared);
    bitset_add(&printer->types_shown, shared);
    return !shown;
}

static void print_suffixes(Printer *printer, int index, bool is_leading)
{
    const Operand *op = &printer->mi->operands[index];
    const VReg *vreg = reg_is_virtual(op->reg) ? vreg_of(printer->fn, op->reg) : NULL;
    bool is_plain = printer->style & PRINT_PLAIN_USES && !(op->flags & REG_UNDEF);
    bool shows_class =
        vreg && (is_leading || (!vreg_first_def(printer->fn, op->reg) && !is_plain) ||
                 (operand_is_def(op) && !vreg->entry.start));
    if (shows_class && vreg->kind.rc)
        put(g_string_append_c(printer->out, ':'), class_name(vreg->kind.rc));
    if (op->tied)
        g_string_append_printf(printer->out, "(tied-def %d)",
                               op->tied - 1 + unlisted_operands(printer->mi));
    /* llc leaves out a repeated type even where it then cannot read the line back. */
    if (vreg && vreg->kind.type &&
        (shows_type(printer, index) || (shows_class && !vreg->entry.start))) {
        put(g_string_append_c(printer->out, '('), vreg->kind.type);
        g_string_append_c(printer->out, ')');
    }
}

static void note_extent(const Printer *printer, int index, size_t start)
{
    if (printer->extents)
        printer->extents[index] = (Extent){start, printer->out->len};
}

static void print_full_operand(Printer *printer, int index, bool is_leading)
{
    const Operand *op = &printer->mi->operands[index];
    size_t start = printer->out->len;
    if (op->flags)
        print_reg_flags(printer->out, op, is_leading);
    print_value(printer->out, printer->fn, op, printer->style);
    if (operand_is_reg(op))
        print_suffixes(printer, index, is_leading);
    note_extent(printer, index, start);
}

static void print_opcode(const Printer *printer)
{
#define INSTR_FLAG(id, bit, word)                                                                  \
    if (printer->mi->flags & INSTR_##id)                                                           \
        put(printer->out, word " ");
#include "ir/instr_flags.def"
#undef INSTR_FLAG
    size_t start = printer->out->len;
    put(printer->out, opcode_name(printer->mi->opcode));
    note_extent(printer, printer->mi->count, start);
}

static bool is_hidden(const Operand *op, unsigned style)
{
    return style & PRINT_NO_IMPLICIT_STATE &&
           (op->flags & (REG_IMPLICIT | REG_DEF)) == REG_IMPLICIT &&
           (op->reg == REG_EXEC || op->reg == REG_EXEC_LO || op->reg == REG_MODE);
}

void print_instr(GString *out, const Function *fn, const Instr *mi, unsigned style, Extent *extents)
{
    Printer printer = {out, fn, mi, style, extents, 0};
    int index = 0;
    for (; index < mi->count && (mi->operands[index].flags & (REG_DEF | REG_IMPLICIT)) == REG_DEF;
         index++) {
        if (index)
            put(out, ", ");
        print_full_operand(&printer, index, true);
    }
    if (index)
        put(out, " = ");
    print_opcode(&printer);

    const char *separator = " ";
    for (; index < mi->count; index++) {
        if (is_hidden(&mi->operands[index], style)) {
            note_extent(&printer, index, out->len);
            continue;
        }
        put(out, separator);
        print_full_operand(&printer, index, false);
        separator = ", ";
    }
    if (mi->tail && !(style & PRINT_NO_TAIL))
        put(put(out, separator), mi->tail);
    if (mi->memory && !(style & PRINT_NO_MEMORY))
        put(put(out, " :: "), mi->memory);
}

void print_block_label(GString *out, const Block *block)
{
    g_string_append_printf(out, "bb.%u%s:", block->head->number, block->head->label);
}

bool print_successors(GString *out, const Block *block)
{
    const BlockHead *head = block->head;
    if (!head->lists_successors)
        return false;
    put(out, "successors:");
    for (unsigned i = 0; i < head->successor_count; i++) {
        print_block_name(put(out, i ? ", " : " "), head->successors[i].to);
        if (head->successors[i].weight != EDGE_UNWEIGHTED)
            g_string_append_printf(out, "(0x%08x)", head->successors[i].weight);
    }
    return true;
}

bool print_live_ins(GString *out, const Block *block)
{
    const BlockHead *head = block->head;
    for (unsigned i = 0; i < head->live_in_count; i++) {
        put(out, i ? ", " : "liveins: ");
        put(out, phys_label(head->live_ins[i].reg).text);
        if (head->live_ins[i].parts != UINT64_MAX)
            g_string_append_printf(out, ":0x%016" G_GINT64_MODIFIER "X",
                                   swap_halves(head->live_ins[i].parts));
    }
    return head->live_in_count;
}

Label operand_label(const Function *fn, const Operand *op)
{
    g_autoptr(GString) text = g_string_new(NULL);
    print_operand(text, fn, op);
    return label_printf("%s", text->str);
}

Label instr_label(const Function *fn, const Instr *mi)
{
    g_autoptr(GString) text = g_string_new(NULL);
    print_instr(text, fn, mi,
                PRINT_FOR_PEOPLE | PRINT_NO_IMPLICIT_STATE | PRINT_NO_MEMORY | PRINT_NO_TAIL, NULL);
    return label_printf("%s", text->str);
}

char *instr_text(const Function *fn, const Instr *mi)
{
    GString *text = g_string_new(NULL);
    print_instr(text, fn, mi, PRINT_FOR_PEOPLE, NULL);
    return g_string_free(text, false);
}
