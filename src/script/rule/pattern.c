#include "script/rule/pattern.h"

#include <errno.h>

typedef struct PatternParser {
    RulePattern *pattern;
    PatternLine *line;
    Span rest;
    GError **error;
} PatternParser;

#define FAIL(parser, where, ...)                                                                   \
    diag_at((parser)->error, (parser)->line->source, where, __VA_ARGS__)

RulePattern *pattern_new(void)
{
    return g_new0(RulePattern, 1);
}

void pattern_free(RulePattern *pattern)
{
    for (int i = 0; pattern && i < pattern->line_count; i++) {
        PatternLine *line = &pattern->lines[i];
        source_unref(line->source);
        g_array_unref(line->opcodes);
        g_array_unref(line->terms);
        g_array_unref(line->implicits);
    }
    g_free(pattern);
}

/* The name has no sigil. */
static int find_capture(const RulePattern *pattern, Span name)
{
    for (int i = 0; i < pattern->capture_count; i++) {
        if (span_equals((Span){pattern->captures[i].start + 1, pattern->captures[i].end}, name))
            return i;
    }
    return -1;
}

Span pattern_take_word(Span *rest)
{
    Span word = {rest->start, rest->start};
    while (word.end < rest->end && (g_ascii_isalnum(*word.end) || *word.end == '_'))
        word.end++;
    rest->start = word.end;
    return word;
}

static void skip_blanks(PatternParser *parser)
{
    while (span_length(parser->rest) && g_ascii_isspace(*parser->rest.start))
        parser->rest.start++;
}

static bool take(PatternParser *parser, const char *text)
{
    bool found = span_starts(parser->rest, text);
    parser->rest.start += found ? strlen(text) : 0;
    return found;
}

static bool take_token(PatternParser *parser, const char *text)
{
    skip_blanks(parser);
    return take(parser, text);
}

static bool take_keyword(PatternParser *parser, const char *word)
{
    Span before = parser->rest;
    if (take_token(parser, word) && take(parser, " "))
        return true;
    parser->rest = before;
    return false;
}

static Span here(const PatternParser *parser)
{
    return (Span){parser->rest.start, parser->rest.start};
}

static bool parse_capture(PatternParser *parser, Term *term, TermKind kind)
{
    RulePattern *pattern = parser->pattern;
    Span name = pattern_take_word(&parser->rest), whole = {name.start - 1, name.end};
    if (!span_length(name))
        return FAIL(parser, whole, "expected a name after '%c'", *whole.start);
    term->kind = kind;
    term->capture = find_capture(pattern, name);
    if (term->capture >= 0) {
        Span first = pattern->captures[term->capture];
        return span_equals(first, whole) ||
               FAIL(parser, whole, "this name is already captured as %.*s", SPAN_ARGS(first));
    }
    if (pattern->capture_count == PATTERN_MAX_CAPTURES)
        return FAIL(parser, whole, "a pattern has at most %d captures", PATTERN_MAX_CAPTURES);
    term->capture = pattern->capture_count++;
    pattern->captures[term->capture] = whole;
    return true;
}

static bool parse_subreg(PatternParser *parser, SubReg *subreg)
{
    Span name = pattern_take_word(&parser->rest);
    *subreg = subreg_parse(name);
    return *subreg || FAIL(parser, name, "unknown subregister '%.*s'", SPAN_ARGS(name));
}

static bool parse_register_capture(PatternParser *parser, Term *term)
{
    if (!parse_capture(parser, term, TERM_REGISTER))
        return false;
    if (take(parser, ".") && !parse_subreg(parser, &term->subreg))
        return false;
    if (!take(parser, ":"))
        return true;
    Span name = pattern_take_word(&parser->rest);
    term->rc = class_intern(name);
    return class_is_known(term->rc) ||
           FAIL(parser, name, "unknown register class '%.*s'", SPAN_ARGS(name));
}

static bool parse_physical(PatternParser *parser, Term *term)
{
    Span name = pattern_take_word(&parser->rest);
    term->literal = operand_use(NO_REG);
    return span_is(name, "noreg") || phys_parse(name, &term->literal.reg) ||
           FAIL(parser, name, "unknown register '$%.*s'", SPAN_ARGS(name));
}

static bool parse_integer(PatternParser *parser, Term *term)
{
    enum { DECIMAL = 10, HEXADECIMAL = 16 };
    bool is_hexadecimal = span_starts(parser->rest, "0x");
    char *end;
    errno = 0;
    term->literal = operand_imm(
        is_hexadecimal ? (int64_t)g_ascii_strtoull(parser->rest.start, &end, HEXADECIMAL)
                       : g_ascii_strtoll(parser->rest.start, &end, DECIMAL));
    Span number = {parser->rest.start, end};
    if (!span_length(number))
        return FAIL(parser, number,
                    "expected an operand: %%name, #name, ?name, _, a number or a "
                    "physical register");
    parser->rest.start = end;
    return !errno || FAIL(parser, number, "this number does not fit in 64 bits");
}

static bool parse_term(PatternParser *parser, Term *term)
{
    if (take(parser, "%subreg.")) {
        term->literal = operand_subreg_index(0);
        return parse_subreg(parser, &term->literal.subreg);
    }
    if (take(parser, "%"))
        return parse_register_capture(parser, term);
    if (take(parser, "#"))
        return parse_capture(parser, term, TERM_IMMEDIATE);
    if (take(parser, "?"))
        return parse_capture(parser, term, TERM_OPERAND);
    if (take(parser, "$"))
        return parse_physical(parser, term);
    if (!take(parser, "_"))
        return parse_integer(parser, term);
    term->kind = TERM_WILDCARD;
    return true;
}

/* A line pasted from a listing has these, and they say nothing of what it computes. */
static void skip_liveness_flags(PatternParser *parser)
{
    while (take_keyword(parser, "killed") || take_keyword(parser, "dead") ||
           take_keyword(parser, "renamable") || take_keyword(parser, "early-clobber"))
        continue;
}

static bool parse_operand_term(PatternParser *parser)
{
    unsigned flags = take_keyword(parser, "implicit-def") ? REG_IMPLICIT | REG_DEF
                     : take_keyword(parser, "implicit")   ? REG_IMPLICIT
                                                          : 0;
    skip_liveness_flags(parser);
    skip_blanks(parser);
    Term term = {.kind = TERM_LITERAL, .capture = -1, .text = here(parser)};
    if (!parse_term(parser, &term))
        return false;
    term.text.end = parser->rest.start;
    if (flags && (term.kind != TERM_LITERAL || !operand_is_physical(&term.literal)))
        return FAIL(parser, term.text, "an implicit operand in a pattern is a physical register");
    term.literal.flags = flags;
    g_array_append_val(flags ? parser->line->implicits : parser->line->terms, term);
    return true;
}

static bool parse_defs(PatternParser *parser)
{
    if (!span_find(parser->rest, "="))
        return true;
    do {
        if (!parse_operand_term(parser))
            return false;
    } while (take_token(parser, ","));
    parser->line->def_count = parser->line->terms->len;
    return take_token(parser, "=") || FAIL(parser, here(parser), "expected ',' or '='");
}

static void parse_flags(PatternParser *parser)
{
    static const struct {
        const char *word;
        uint32_t flag;
    } flags[] = {
#define INSTR_FLAG(id, bit, word) {word, INSTR_##id},
#include "ir/instr_flags.def"
#undef INSTR_FLAG
    };
    const char *before;
    do {
        before = parser->rest.start;
        for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
            parser->line->flags |= take_keyword(parser, flags[i].word) ? flags[i].flag : 0;
    } while (parser->rest.start != before);
}

static bool refuse_opcode(PatternParser *parser, Span name)
{
    if (!span_length(name))
        return FAIL(parser, name, "expected an opcode");
    g_autofree char *typed = g_strndup(name.start, span_length(name));
    const char *best = NULL;
    for (unsigned opcode = 1; opcode < opcode_known_end(); opcode++)
        diag_consider(&best, typed, opcode_name(opcode));
    return FAIL(parser, name, "unknown opcode '%s'%s", typed, diag_suggestion(best).text);
}

static bool parse_opcodes(PatternParser *parser)
{
    PatternLine *line = parser->line;
    skip_blanks(parser);
    line->opcodes_text = here(parser);
    do {
        skip_blanks(parser);
        Span name = pattern_take_word(&parser->rest);
        Opcode opcode = opcode_find(name);
        if (!opcode)
            return refuse_opcode(parser, name);
        g_array_append_val(line->opcodes, opcode);
        line->opcodes_text.end = name.end;
    } while (take_token(parser, "|"));
    return true;
}

static bool parse_uses(PatternParser *parser)
{
    if (!span_length(parser->rest))
        return true;
    do {
        parser->line->is_open = take_token(parser, "...");
        if (!parser->line->is_open && !parse_operand_term(parser))
            return false;
    } while (!parser->line->is_open && take_token(parser, ","));
    skip_blanks(parser);
    return !span_length(parser->rest) ||
           FAIL(parser, parser->rest, "expected %sthe end of the line",
                parser->line->is_open ? "" : "',' or ");
}

static void append_operand_names(GString *out, Opcode opcode, int first, int end)
{
    for (int i = first; i < end; i++) {
        const char *name = operand_name_text(opcode_operand(opcode, i)->name);
        g_string_append_printf(out, "%s%s", i > first ? ", " : "", name ? name : "_");
    }
}

static bool refuse_shape(PatternParser *parser, Opcode opcode)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    int defs = opcode_def_count(opcode);
    append_operand_names(shape, opcode, 0, defs);
    g_string_append_printf(shape, "%s%s ", defs ? " = " : "", opcode_name(opcode));
    append_operand_names(shape, opcode, defs, opcode_operand_count(opcode));
    return FAIL(parser, parser->line->opcodes_text, "the operands do not fit '%s'",
                g_strchomp(shape->str));
}

/* A line of the wrong shape would never match, and never say so. */
static bool check_shapes(PatternParser *parser)
{
    const PatternLine *line = parser->line;
    for (unsigned i = 0; i < line->opcodes->len; i++) {
        Opcode opcode = g_array_index(line->opcodes, Opcode, i);
        int surplus = (int)line->terms->len - opcode_operand_count(opcode);
        bool fits = (int)line->def_count == opcode_def_count(opcode) &&
                    (line->is_open ? surplus <= 0 : surplus == 0);
        if (!fits && !opcode_is(opcode, IS_VARIADIC))
            return refuse_shape(parser, opcode);
    }
    return true;
}

bool pattern_add_line(RulePattern *pattern, Span text, GError **error)
{
    if (pattern->line_count == PATTERN_MAX_LINES)
        return diag_fail(error, "a pattern has at most %d lines", PATTERN_MAX_LINES);
    char *copy = g_strndup(text.start, span_length(text));
    PatternLine *line = &pattern->lines[pattern->line_count++];
    *line = (PatternLine){
        .source = source_take("match", copy, strlen(copy)),
        .opcodes = g_array_new(false, false, sizeof(Opcode)),
        .terms = g_array_new(false, false, sizeof(Term)),
        .implicits = g_array_new(false, false, sizeof(Term)),
        .link = -1,
    };
    PatternParser parser = {pattern, line, line->source->text, error};
    if (!parse_defs(&parser))
        return false;
    parse_flags(&parser);
    return parse_opcodes(&parser) && parse_uses(&parser) && check_shapes(&parser);
}

static bool moves_an_immediate(const PatternLine *line)
{
    for (unsigned i = 0; i < line->opcodes->len; i++) {
        if (!opcode_is(g_array_index(line->opcodes, Opcode, i), IS_MOVE_IMMEDIATE))
            return false;
    }
    if (line->terms->len != 2)
        return false;
    const Term *source = &g_array_index(line->terms, Term, 1);
    return source->kind == TERM_IMMEDIATE ||
           (source->kind == TERM_LITERAL && operand_is_imm(&source->literal));
}

bool pattern_finish(RulePattern *pattern, GError **error)
{
    if (!pattern->line_count)
        return diag_fail(error, "the pattern is empty");
    uint64_t read = 0;
    for (int i = pattern->line_count; i-- > 0;) {
        PatternLine *line = &pattern->lines[i];
        for (unsigned t = 0; t < line->terms->len; t++) {
            const Term *term = &g_array_index(line->terms, Term, t);
            if (term->kind != TERM_REGISTER)
                continue;
            if (t >= line->def_count)
                bitset_add(&read, term->capture);
            else if (line->link < 0 && bitset_has(&read, term->capture))
                line->link = term->capture;
        }
        if (line->link < 0 && i < pattern->line_count - 1)
            return diag_at(error, line->source, line->source->text,
                           "no later line reads a register that this one defines");
        if (line->link >= 0 && moves_an_immediate(line))
            bitset_add(&pattern->constants, line->link);
    }
    return true;
}
