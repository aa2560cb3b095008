/* The `match` of a rule: lines of MIR with captures in place of operands.
 *
 *     line  = [terms "="] {flag} opcode {"|" opcode} [terms]
 *     terms = term {"," term} [", ..."]
 *     term  = "%" name ["." subreg] [":" class] | "#" name | "?" name | "_"
 *           | integer | "$" register | "%subreg." subreg
 *           | ("implicit" | "implicit-def") "$" register
 */
#pragma once

#include "ir/ir.h"

enum { PATTERN_MAX_LINES = 8, PATTERN_MAX_CAPTURES = 64 };

typedef enum TermKind {
    TERM_WILDCARD,
    TERM_LITERAL,
    TERM_REGISTER,  /* %name */
    TERM_IMMEDIATE, /* #name */
    TERM_OPERAND,   /* ?name */
} TermKind;

typedef struct Term {
    TermKind kind;
    int capture;
    RegClass rc;
    SubReg subreg;
    Operand literal;
    Span text;
} Term;

typedef struct PatternLine {
    Source *source;
    Span opcodes_text;
    GArray *opcodes;
    uint32_t flags;
    GArray *terms, *implicits; /* of Term */
    unsigned def_count;
    bool is_open; /* it ends with "..." */
    int link;     /* the capture by which a later line reads its result; -1 in the last line */
} PatternLine;

typedef struct RulePattern {
    int line_count, capture_count;
    PatternLine lines[PATTERN_MAX_LINES];
    Span captures[PATTERN_MAX_CAPTURES]; /* each with its sigil */
    uint64_t constants; /* the captures that a line defines by moving an immediate */
    bool commutes;
} RulePattern;

RulePattern *pattern_new(void);
void pattern_free(RulePattern *pattern);
bool pattern_add_line(RulePattern *pattern, Span text, GError **error);
/* Checks that the lines form a chain of definitions that leads to the last. */
bool pattern_finish(RulePattern *pattern, GError **error);

/* Takes letters, digits and underscores off the front of *rest. */
Span pattern_take_word(Span *rest);
