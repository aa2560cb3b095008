/* Finding rows to go to: by what they say, by the registers that they name, and by their changes.
 * Each search wraps round the ends of the function, and gives ROW_NONE if it finds nothing. */
#pragma once

#include "ui/tui/view.h"

typedef enum PatternKind { PATTERN_NONE, PATTERN_TEXT, PATTERN_REG, PATTERN_VALUE } PatternKind;

typedef struct SearchPattern {
    PatternKind kind;
    char *text;
    bool ignores_case, is_real;
    Reg reg;
    int64_t value;
    double real;
} SearchPattern;

/* A register of the function, a number in any base or with a decimal point, or else text.
 * With no function it is always text. */
void pattern_set(SearchPattern *pattern, const Function *fn, const char *text);
void pattern_clear(SearchPattern *pattern);
/* Where a text pattern first occurs, or NULL. */
const char *pattern_in_text(const SearchPattern *pattern, const char *text);
bool pattern_matches_operand(const SearchPattern *pattern, const Instr *mi, int index);

typedef struct Found {
    Row row;
    int operand;
} Found;

Found find_pattern(const View *view, const SearchPattern *pattern, bool backwards);
/* The nearest write or read of a register in layout order. A physical register has no list of
 * them, so the search gives up after `reach` instructions. */
Found find_reg_operand(const View *view, Reg reg, bool wants_def, bool backwards, size_t reach);
Row find_change(const View *view, bool backwards);
