#include "text/parse/parser.h"
#include "text/read/read.h"

static unsigned instr_flag(Span word)
{
#define INSTR_FLAG(id, bit, text)                                                                  \
    if (span_is(word, text))                                                                       \
        return INSTR_##id;
#include "ir/instr_flags.def"
#undef INSTR_FLAG
    return 0;
}

static bool at_register(const Parser *p)
{
    Parser ahead = *p;
    return peek(p) == '%' || peek(p) == '$' || peek(p) == '_' ||
           (g_ascii_islower(peek(p)) && parser_reg_flag(take_word(&ahead)));
}

/* An operand is parsed in its place: copying one that was just filled in stalls the processor. */
static Operand *add_operand(Parser *p, Draft *draft)
{
    if (draft->instr.count == LIMIT_OPERANDS)
        return parser_fail(p, (Span){p->at, p->at}, "this is past the limit of %d operands",
                           LIMIT_OPERANDS),
               NULL;
    return draft_extend(draft);
}

static bool parse_defs(Parser *p, Draft *draft)
{
    if (!at_register(p))
        return true;
    do {
        skip_blanks(p);
        Operand *def = add_operand(p, draft);
        if (!def || !parser_operand(p, REG_DEF, def))
            return false;
    } while (take(p, ","));
    return take(p, "=") || parser_expected(p, "'=' after the registers that are written");
}

static bool parse_opcode(Parser *p, Instr *mi)
{
    for (;;) {
        skip_blanks(p);
        Span word = take_word(p);
        if (span_length(word) && g_ascii_isupper(*word.start)) {
            mi->opcode = opcode_intern(word);
            return mi->opcode || parser_fail(p, word, "there are too many unknown opcodes");
        }
        unsigned flag = instr_flag(word);
        mi->flags |= flag;
        if (!flag) {
            p->at = word.start;
            return parser_expected(p, "an opcode");
        }
    }
}

static inline bool at_tail(const Parser *p)
{
    switch (peek(p)) {
    case 'c': return looking_at(p, "cfi-type ");
    case 'd':
        return looking_at(p, "debug-location ") || looking_at(p, "debug-instr-number ") ||
               looking_at(p, "deactivation-symbol ");
    case 'h': return looking_at(p, "heap-alloc-marker ");
    case 'm': return looking_at(p, "mmra ");
    case 'p':
        return looking_at(p, "pre-instr-symbol ") || looking_at(p, "post-instr-symbol ") ||
               looking_at(p, "pcsections ");
    default: return false;
    }
}

static inline bool at_operands_end(const Parser *p)
{
    return at_line_end(p) || peek(p) == '{' || looking_at(p, "::");
}

/* A CFI directive has commas of its own, and llc explains the numbers in inline asm by comments. */
static bool parse_odd_operand(Parser *p, Opcode opcode, Operand *operand)
{
    const char *start = p->at;
    bool is_asm = opcode_is_assembly(opcode);
    if (is_asm && !g_ascii_isdigit(peek(p)))
        return parser_operand(p, 0, operand);
    Span text;
    for (Parser ahead = *p;; *p = ahead) {
        if (!parser_verbatim(p, ",", &text))
            return false;
        ahead = *p;
        if (is_asm || !take(&ahead, ",") || (skip_blanks(&ahead), at_tail(&ahead)))
            break;
    }
    *operand = parser_text_operand(p, (Span){start, text.end});
    return true;
}

static bool keep_verbatim(Parser *p, const char **kept)
{
    Span text;
    if (!parser_verbatim(p, "", &text))
        return false;
    *kept = arena_string(&p->fn->arena, text);
    return true;
}

/* A short cut for the three that make up half of all operands, as llc spaces them. */
static bool take_usual_operand(Parser *p, Draft *draft)
{
    Parser ahead = {.at = p->at, .end = p->end};
    Operand operand = take(&ahead, "0")                ? operand_imm(0)
                      : take(&ahead, "implicit $exec") ? operand_reg(REG_EXEC, 0, REG_IMPLICIT)
                      : take(&ahead, "implicit $mode") ? operand_reg(REG_MODE, 0, REG_IMPLICIT)
                                                       : (Operand){0};
    if (ahead.at == p->at || (ahead.at < ahead.end && !take(&ahead, ", ")) ||
        draft->instr.count == LIMIT_OPERANDS)
        return false;
    draft_add(draft, operand);
    p->at = ahead.at;
    return true;
}

static bool parse_operands(Parser *p, Draft *draft)
{
    Opcode opcode = draft->instr.opcode;
    bool is_plain = opcode != OP_CFI_INSTRUCTION && !opcode_is_assembly(opcode);
    for (skip_blanks(p); !at_operands_end(p); skip_blanks(p)) {
        if (is_plain && take_usual_operand(p, draft))
            continue;
        if (at_tail(p))
            return keep_verbatim(p, &draft->instr.tail);
        Operand *operand = add_operand(p, draft);
        if (!operand ||
            !(is_plain ? parser_operand(p, 0, operand) : parse_odd_operand(p, opcode, operand)))
            return false;
        skip_blanks(p);
        if (!take(p, ",") && !at_operands_end(p))
            return parser_expected(p, "',' before the next operand");
    }
    return true;
}

static bool parse_memory(Parser *p, Instr *mi)
{
    if (!take(p, "::"))
        return true;
    skip_blanks(p);
    if (peek(p) != '(')
        return parser_expected(p, "a memory operand in parentheses");
    return keep_verbatim(p, &mi->memory);
}

/* Dumps spell out the ties that the table implies; a .mir file does so only beside other ties. */
static bool settle_ties(Parser *p, Draft *draft, Span where)
{
    bool any = false, all_implied = true;
    for (int i = 0; i < draft->instr.count; i++) {
        int def = draft->operands[i].tied - 1;
        if (def < 0)
            continue;
        if (def > 0 && unlisted_operands(&draft->instr))
            draft->operands[i].tied = def--;
        if (def >= draft->instr.count || !operand_is_def(&draft->operands[def]))
            return parser_fail(p, where, "operand %d is tied to operand %d, which is no def", i,
                               def);
        any = true;
        all_implied &= opcode_operand(draft->instr.opcode, i)->tied_to == def;
    }
    for (int i = 0; any && all_implied && i < draft->instr.count; i++)
        draft->operands[i].tied = 0;
    return true;
}

/* Old tests give subregister indices as numbers. */
static void name_subreg_indices(Draft *draft)
{
    Opcode opcode = draft->instr.opcode;
    bool ends_with_one = opcode == OP_INSERT_SUBREG || opcode == OP_SUBREG_TO_REG;
    if (opcode != OP_REG_SEQUENCE && !ends_with_one)
        return;
    for (int i = 2 + ends_with_one; i < draft->instr.count; i += 2)
        if (operand_is_imm(&draft->operands[i]) && subreg_of_llvm_index(draft->operands[i].imm))
            draft->operands[i] = operand_subreg_index(subreg_of_llvm_index(draft->operands[i].imm));
}

/* llc lets implicit operands be written anywhere, and moves them to the end. */
static void put_implicits_last(Draft *draft)
{
    Operand *operands = draft->operands;
    if (opcode_is_assembly(draft->instr.opcode))
        return;
    for (int gap = instr_explicit_count(&draft->instr), i = gap; i < draft->instr.count; i++) {
        Operand moved = operands[i];
        if (moved.flags & REG_IMPLICIT)
            continue;
        memmove(operands + gap + 1, operands + gap, (i - gap) * sizeof moved);
        operands[gap++] = moved;
    }
}

bool parser_instr(Parser *p, Draft *draft)
{
    const char *start = p->at;
    draft_begin(draft, p->fn, NO_OPCODE);
    if (!parse_defs(p, draft) || !parse_opcode(p, &draft->instr) || !parse_operands(p, draft) ||
        !parse_memory(p, &draft->instr))
        return false;
    put_implicits_last(draft);
    name_subreg_indices(draft);
    return settle_ties(p, draft, (Span){start, p->at});
}

static Parser parser_for(Function *fn, Source *source, Span text, GError **error)
{
    text = span_trim(text);
    return (Parser){fn, source, text.start, text.end, error, .may_change_classes = true};
}

static bool expect_end(Parser *p)
{
    skip_blanks(p);
    return at_line_end(p) || parser_expected(p, "the end of the line");
}

bool parse_instr(Function *fn, Source *source, Span text, Draft *draft, GError **error)
{
    Parser p = parser_for(fn, source, text, error);
    const char *newline = memchr(p.at, '\n', p.end - p.at);
    if (newline)
        return parser_fail(&p, (Span){newline, newline}, "an instruction must be on one line");
    return parser_instr(&p, draft) && expect_end(&p);
}

bool parse_operand(Function *fn, Source *source, Span text, Operand *operand, GError **error)
{
    Parser p = parser_for(fn, source, text, error);
    return parser_operand(&p, 0, operand) && expect_end(&p);
}
