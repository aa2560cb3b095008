/* The rows that show a function, with what some revisions changed among them. Rows are walked from
 * one to the next and never numbered, so a screenful costs the same in any function. */
#pragma once

#include "compare/diff.h"
#include "text/print.h"

enum {
    LISTING_BRIEF = PRINT_FOR_PEOPLE | PRINT_NO_IMPLICIT_STATE | PRINT_NO_MEMORY | PRINT_NO_TAIL,
    LISTING_EXTRA_WIDTH = 6, /* the least for a column that a script adds */
};

typedef enum RowKind {
    ROW_NONE,
    ROW_LABEL,
    ROW_SUCCESSORS,
    ROW_LIVE_INS,
    ROW_ERASED, /* where an instruction stood */
    ROW_SOURCE, /* the source line of the instructions below it */
    ROW_OLD,    /* what the instruction on the next row said before */
    ROW_INSTR,
} RowKind;

typedef struct Row {
    RowKind kind;
    Block *block;
    Instr *instr; /* NULL in the head of a block */
} Row;

typedef struct Listing {
    Function *fn;
    bool hides_debug, shows_old, shows_source;
    GHashTable *collapsed; /* the blocks that show only their label */

    GArray *touches;     /* of Touch */
    GHashTable *changes; /* Instr -> its Touch */
    GHashTable *erased;  /* Instr -> its place in a run of erased rows */
    GHashTable *runs;    /* the Instr or Block that a run of erased rows follows -> the first */

    /* When it is compared with another function, erased and old rows show that one's text. */
    Function *other;
    Diff *diff; /* `changes` then leads to its lines */
} Listing;

void listing_init(Listing *listing, Function *fn);
void listing_clear(Listing *listing);

/* Shows what has changed since `base`, or with NULL nothing. Call it again after any change. */
void listing_compare(Listing *listing, Revision *base);

/* Shows how it differs from another function, which must outlast the comparison. */
void listing_compare_with(Listing *listing, Function *other);
/* The function whose instruction a row shows. */
Function *listing_function_of(const Listing *listing, Row row);
/* The row itself if a cursor can rest on it, or else the nearest where one can. */
Row listing_resting_row(const Listing *listing, Row row);

/* These give ROW_NONE past either end. */
Row listing_first(const Listing *listing);
Row listing_last(const Listing *listing);
Row listing_next(const Listing *listing, Row row);
Row listing_previous(const Listing *listing, Row row);
/* The row of an instruction; if it has none, a row near where it is or was. */
Row listing_find(const Listing *listing, Instr *mi);

/* '+' added, '~' changed, '>' moved, '-' erased or old, or a space. */
char listing_mark(const Listing *listing, Row row);
/* What the row's instruction said at the base, or NULL if it was added since. */
const Instr *listing_before(const Listing *listing, Row row);
/* The gap just below a row. */
Point listing_point(const Listing *listing, Row row);
/* Appends the row's text with its indent. The style and extents are those of print_instr. */
void listing_print(GString *out, const Listing *listing, Row row, unsigned style, Extent *extents);

/* What an instruction's encoded fields say, such as "vmcnt(0)"; "" for any other row. */
Label listing_note(const Listing *listing, Row row);

/* Whether `a` is above `b`. */
bool listing_precedes(const Listing *listing, Row a, Row b);

static inline bool row_equals(Row a, Row b)
{
    return a.kind == b.kind && a.block == b.block && a.instr == b.instr;
}

/* Whether it only says something about the instruction below it. */
static inline bool row_is_preface(Row row)
{
    return row.kind == ROW_SOURCE || row.kind == ROW_OLD;
}

static inline Row row_of_label(Block *block)
{
    return (Row){block ? ROW_LABEL : ROW_NONE, block, NULL};
}

static inline Row row_of_instr(Instr *mi)
{
    return (Row){ROW_INSTR, mi->block, mi};
}

static inline int listing_digits(uint64_t number)
{
    int digits = 1;
    while (number /= 10)
        digits++;
    return digits;
}

/* Whether the instruction's number is its line in the open file. If not, it is only an identity,
 * in no order, and is shown as #123. */
bool listing_has_file_line(const Function *fn, const Instr *mi);

/* The number to show beside a row, or 0. */
static inline unsigned row_line(Row row)
{
    return row.kind == ROW_INSTR ? row.instr->line : 0;
}
