/* The state and the smallest steps of the MIR parser, private to text/. It works a line at a time.
 */
#pragma once

#include "base/limits.h"
#include "ir/assembly.h"
#include "ir/edit.h"

typedef struct Parser {
    Function *fn;
    Source *source;
    const char *at, *end; /* what is left of the line */
    GError **error;
    /* While a whole body is read, a block may be named before its label. */
    Block *(*find_block)(struct Parser *parser, uint32_t number, Span where);
    bool may_change_classes;
    const char *last_type; /* shared, since most registers have the type of the one before */
} Parser;

static inline char peek(const Parser *p)
{
    return p->at < p->end ? *p->at : '\0';
}

static inline Span rest_of_line(const Parser *p)
{
    return (Span){p->at, p->end};
}

/* These are inlined so that the text's length and bytes are constants. */
G_ALWAYS_INLINE static inline bool looking_at(const Parser *p, const char *text)
{
    return (size_t)(p->end - p->at) >= strlen(text) && *p->at == *text &&
           memcmp(p->at, text, strlen(text)) == 0;
}

G_ALWAYS_INLINE static inline bool take(Parser *p, const char *text)
{
    bool found = looking_at(p, text);
    p->at += found ? strlen(text) : 0;
    return found;
}

void parser_skip_unusual_blanks(Parser *p);

/* Spaces, and comments in the style of C. */
static inline void skip_blanks(Parser *p)
{
    p->at += peek(p) == ' ';
    if (p->at < p->end && (*p->at <= ' ' || *p->at == '/'))
        parser_skip_unusual_blanks(p);
}

static inline bool at_line_end(const Parser *p)
{
    return p->at == p->end || *p->at == ';';
}

/* Letters, digits, '_' and '-'. */
extern const bool parser_word_bytes[UINT8_MAX + 1];

static inline Span take_word(Parser *p)
{
    const char *start = p->at, *at = start;
    while (at < p->end && parser_word_bytes[(unsigned char)*at])
        at++;
    p->at = at;
    return (Span){start, at};
}

/* These return false. The second says "expected WHAT", and what is there instead. */
bool parser_fail(Parser *p, Span where, const char *format, ...) G_GNUC_PRINTF(3, 4)
    __attribute__((cold));
bool parser_expected(Parser *p, const char *what) __attribute__((cold));
/* Takes the text, after any blanks. */
bool parser_expect(Parser *p, const char *text);

/* Decimal or 0x hex, with a sign if need be, that fits 64 bits. */
bool parser_integer(Parser *p, int64_t *value);
/* For parser_number, when the digits from `start` are none or too many. */
bool parser_refuse_number(Parser *p, const char *start, const char *of_what) __attribute__((cold));

/* The number of a register, a block or a stack object. */
static inline bool parser_number(Parser *p, const char *of_what, uint32_t *number)
{
    const char *start = p->at, *at = start;
    uint64_t value = 0;
    for (; at < p->end && *at >= '0' && *at <= '9' && value <= LIMIT_NUMBER; at++)
        value = value * 10 + (*at - '0');
    p->at = at;
    *number = value;
    return (at > start && value <= LIMIT_NUMBER) || parser_refuse_number(p, start, of_what);
}

/* Text that we keep as it is, up to one of the `stops` outside quotes and brackets, or a comment.
 */
bool parser_verbatim(Parser *p, const char *stops, Span *text);

/* "$vgpr0" and "%bb.2". */
bool parser_physical(Parser *p, Reg *reg);
bool parser_block(Parser *p, Block **block);
/* The flags are those that the operand's position implies. */
bool parser_operand(Parser *p, unsigned flags, Operand *operand);
/* The flags that a word such as "killed" stands for, or 0. */
unsigned parser_reg_flag(Span word);
bool parser_at_mask(const Parser *p);
bool parser_mask(Parser *p, Operand *operand);
Operand parser_text_operand(Parser *p, Span text);
/* It stops at the end of the line, at a comment, or at the brace that opens a bundle. */
bool parser_instr(Parser *p, Draft *draft);

/* A dump prints the flags of inline asm as part of its first operand, but counts them as one of
 * their own. So there the index of a tied def is one more than its place. */
static inline int unlisted_operands(const Instr *mi)
{
    bool is_asm = opcode_is_assembly(mi->opcode);
    return is_asm && mi->count > 1 && mi->operands[1].kind == OPERAND_TEXT &&
           *mi->operands[1].symbol->text == '$';
}

/* LLVM's lane masks have the high half of each dword first. This converts either way. */
static inline PartMask swap_halves(PartMask mask)
{
    const PartMask low_halves = 0x5555555555555555;
    return (mask & low_halves) << 1 | (mask >> 1 & low_halves);
}
