#include "script/rule/match.h"

#include "pass/commute.h"
#include "script/rule/between.h"
#include "text/print.h"

typedef struct MatchSearch {
    RuleMatch match;
    MatchFound *found;
    void *data;
    Label *why;
    int progress, furthest; /* in parts of the pattern that fit */
} MatchSearch;

/* An instruction as one line sees it. */
typedef struct LineCandidate {
    const PatternLine *line;
    Instr *mi;
    const Instr *form; /* the instruction itself, or its commuted draft */
} LineCandidate;

G_GNUC_PRINTF(3, 4)
static bool word_mismatch(MatchSearch *search, const PatternLine *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *search->why = label_printf("`%s` does not match: %s", line->source->text.start, cause);
    search->furthest = search->progress;
    return false;
}

#define MISMATCH(search, ...)                                                                      \
    ((search)->why && (search)->progress > (search)->furthest && word_mismatch(search, __VA_ARGS__))

/* A 32-bit operand may spell one value as -1 or as 4294967295. */
static bool same_operand(const Operand *a, const Operand *b, ValueType type)
{
    if (operand_is_imm(a) && operand_is_imm(b) && (type == TYPE_I32 || type == TYPE_F32))
        return a->imm == b->imm || a->imm == (int32_t)b->imm || b->imm == (int32_t)a->imm;
    return operand_same(a, b);
}

static bool is_in_class(const Function *fn, const Operand *op, RegClass rc)
{
    return operand_is_virtual(op) ? class_within(reg_class(fn, op->reg), rc)
                                  : operand_is_physical(op) && class_contains(rc, op->reg);
}

static bool has_form_of(const RuleMatch *match, const Term *term, const Operand *op, ValueType type)
{
    switch (term->kind) {
    case TERM_LITERAL: return same_operand(op, &term->literal, type);
    case TERM_IMMEDIATE: return operand_is_imm(op);
    case TERM_REGISTER:
        if (operand_is_imm(op))
            return !term->subreg && bitset_has(&match->pattern->constants, term->capture);
        return operand_is_reg(op) && op->reg && (!term->subreg || op->subreg == term->subreg) &&
               (!term->rc || is_in_class(match->fn, op, term->rc));
    default: return true;
    }
}

static bool match_term(MatchSearch *search, const LineCandidate *view, const Term *term, int index)
{
    static const char *const wanted[] = {[TERM_REGISTER] = "a register",
                                         [TERM_IMMEDIATE] = "an immediate"};
    RuleMatch *match = &search->match;
    Operand value = view->form->operands[index];
    ValueType type = opcode_operand(view->form->opcode, index)->type;
    if (!has_form_of(match, term, &value, type)) {
        bool is_literal = term->kind == TERM_LITERAL;
        return MISMATCH(search, view->line, "%s is %s, not %s%s%.*s",
                        legal_operand_label(view->form->opcode, index).text,
                        operand_label(match->fn, &value).text, is_literal ? "" : wanted[term->kind],
                        is_literal ? "" : " for ", SPAN_ARGS(term->text));
    }
    search->progress++;
    if (term->capture < 0)
        return true;

    value.subreg = term->subreg ? 0 : value.subreg;
    RuleCapture *capture = &match->captures[term->capture];
    if (!bitset_has(&match->bound, term->capture)) {
        int partner =
            view->form == view->mi ? -1 : commute_partner(&match->fn->gpu, view->mi, index);
        *capture = (RuleCapture){value, view->mi, partner < 0 ? index : partner};
        bitset_add(&match->bound, term->capture);
        return true;
    }
    if (capture->instr != view->mi && !operand_is_def(&value))
        bitset_add(&match->compared, term->capture);
    return same_operand(&capture->value, &value, type) ||
           MISMATCH(search, view->line, "%s is %s, but %.*s is %s",
                    legal_operand_label(view->form->opcode, index).text,
                    operand_label(match->fn, &value).text, SPAN_ARGS(term->text),
                    operand_label(match->fn, &capture->value).text);
}

static bool has_opcode(const PatternLine *line, Opcode opcode)
{
    for (unsigned i = 0; i < line->opcodes->len; i++) {
        if (g_array_index(line->opcodes, Opcode, i) == opcode)
            return true;
    }
    return false;
}

static bool has_implicit(const Instr *mi, const Operand *wanted)
{
    FOR_OPERANDS (op, mi) {
        if ((op->flags & (REG_IMPLICIT | REG_DEF)) == wanted->flags &&
            reg_overlaps(op->reg, wanted->reg))
            return true;
    }
    return false;
}

static bool match_operands(MatchSearch *search, const LineCandidate *view)
{
    const PatternLine *line = view->line;
    int count = instr_explicit_count(view->form), terms = line->terms->len;
    if (!instr_is_understood(view->form) || count < terms || (count > terms && !line->is_open))
        return MISMATCH(search, line, "line %u has %d operands", view->mi->line, count);
    if (line->flags & ~view->form->flags)
        return MISMATCH(search, line, "line %u lacks a flag that it asks for", view->mi->line);
    for (int i = 0; i < terms; i++) {
        if (operand_is_def(&view->form->operands[i]) != (i < (int)line->def_count))
            return MISMATCH(search, line, "line %u has other results", view->mi->line);
        if (!match_term(search, view, &g_array_index(line->terms, Term, i), i))
            return false;
    }
    for (unsigned i = 0; i < line->implicits->len; i++) {
        const Term *term = &g_array_index(line->implicits, Term, i);
        if (!has_implicit(view->form, &term->literal))
            return MISMATCH(search, line, "line %u has no such implicit %.*s", view->mi->line,
                            SPAN_ARGS(term->text));
    }
    return true;
}

static bool match_earlier_lines(MatchSearch *search, int number);

/* On failure it takes back what it captured. */
static bool match_form(MatchSearch *search, int number, Instr *mi, const Instr *form)
{
    RuleMatch *match = &search->match;
    LineCandidate view = {&match->pattern->lines[number], mi, form};
    if (!has_opcode(view.line, form->opcode))
        return false;
    uint64_t bound = match->bound, compared = match->compared;
    int progress = search->progress++;
    match->instrs[number] = mi;
    match->opcodes[number] = form->opcode;
    if (match_operands(search, &view) && match_earlier_lines(search, number))
        return true;
    match->bound = bound;
    match->compared = compared;
    search->progress = progress;
    return false;
}

static bool match_line(MatchSearch *search, int number, Instr *mi)
{
    const RuleMatch *match = &search->match;
    const PatternLine *line = &match->pattern->lines[number];
    if (match_form(search, number, mi, mi))
        return true;
    if (match->pattern->commutes && instr_is(mi, IS_COMMUTABLE)) {
        Draft commuted;
        draft_copy(&commuted, match->fn, mi);
        if (commute_draft(&commuted) && match_form(search, number, mi, &commuted.instr))
            return true;
    }
    return MISMATCH(search, line, "line %u is %s, not %.*s", mi->line, opcode_name(mi->opcode),
                    SPAN_ARGS(line->opcodes_text));
}

/* So that a rule fires whether or not fold-copies has reached the move first. */
static bool match_folded_constant(MatchSearch *search, int number, const RuleCapture *link)
{
    RuleMatch *match = &search->match;
    const PatternLine *line = &match->pattern->lines[number];
    Operand operands[] = {[1] = link->value};
    Instr move = {
        .opcode = g_array_index(line->opcodes, Opcode, 0), .count = 2, .operands = operands};
    match->instrs[number] = NULL;
    match->opcodes[number] = move.opcode;
    return match_term(search, &(LineCandidate){line, link->instr, &move},
                      &g_array_index(line->terms, Term, 1), 1) &&
           match_earlier_lines(search, number);
}

static bool match_earlier_lines(MatchSearch *search, int number)
{
    RuleMatch *match = &search->match;
    if (number-- == 0) {
        if (search->why)
            search->why->text[0] = '\0';
        search->furthest = INT_MAX;
        return search->found(match, search->data);
    }
    const PatternLine *line = &match->pattern->lines[number];
    const RuleCapture *link = &match->captures[line->link];
    search->progress++;
    if (operand_is_imm(&link->value))
        return match_folded_constant(search, number, link);
    Instr *def = link->value.flags & REG_UNDEF
                     ? NULL
                     : between_find_def(match->fn, link->value.reg, link->instr);
    if (!def)
        return MISMATCH(search, line, "no single definition of %s is known to reach line %u",
                        operand_label(match->fn, &link->value).text, link->instr->line);
    return match_line(search, number, def);
}

bool match_search(Function *fn, const RulePattern *pattern, Instr *mi, MatchFound *found,
                  void *data, Label *why)
{
    /* Most searches end at once, so the captures are not cleared: `bound` tells which are set. */
    MatchSearch search;
    search.match.fn = fn;
    search.match.pattern = pattern;
    search.match.root = mi;
    search.match.bound = search.match.compared = 0;
    search.found = found;
    search.data = data;
    search.why = why;
    search.progress = 0;
    search.furthest = -1;
    return match_line(&search, pattern->line_count - 1, mi);
}
