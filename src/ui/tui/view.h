/* Where the user is in a function, and how it is shown. It knows nothing of the terminal. */
#pragma once

#include "session/session.h"
#include "view/columns.h"

typedef enum DiffStyle { DIFF_INLINE, DIFF_SIDE, DIFF_OFF } DiffStyle;

typedef enum ValueStyle { VALUES_HEX, VALUES_INT, VALUES_FLOAT } ValueStyle;

/* What the user has chosen, which holds for every function. */
typedef struct Settings {
    unsigned columns; /* a ColumnStyle */
    unsigned bank;    /* an index into column_banks */
    unsigned diff;    /* a DiffStyle */
    unsigned values;  /* a ValueStyle */
    unsigned shows_implicit, shows_memory, shows_debug;
    unsigned shows_source;
    unsigned shows_classes; /* even on a line that does not fit */
} Settings;

typedef struct Cursor {
    Row row;
    Instr *home; /* the instruction that it belongs to, even while that is erased or hidden */
    int operand;
} Cursor;

typedef struct View {
    Session *session;
    Settings settings;

    Function *fn; /* NULL while there is none; the rest then means nothing */
    unsigned opened_count;
    Revision *revision;
    Revision *base;       /* the user's choice of a state to show changes from, or NULL */
    Revision *usual_base; /* without that */
    Function *other;      /* its counterpart in the compile that `against` opened, or NULL */
    uint64_t other_version;
    Listing listing;
    Columns columns;

    Cursor cursor;
    Instr *told;    /* what session->cursor was last set to */
    bool following; /* the cursor goes to each rewrite, until the user moves it */
    GArray *trail;  /* of Cursor: where jumps came from */

    /* The rows that were last on the screen. */
    Row rows[COLUMNS_MOST_ROWS];
    int row_count, height;
    int cursor_y;
    int gutter_width, key_height; /* these only grow, so that the text stays still */
} View;

void view_clear(View *view);
/* Catches up with what commands have done. With `stays`, a change of state leaves the cursor on its
 * instruction even if the command led elsewhere. Returns whether the state is another. */
bool view_sync(View *view, bool stays);
/* Call this after a change to the settings or the base. */
void view_refresh(View *view);
/* Fills view->rows round the cursor. */
void view_frame(View *view, int height);
/* The row's place on the screen, or -1. */
int view_find_row(const View *view, Row row);

/* Whether it is all that one of LLVM's passes did, rather than one rewrite. */
bool view_is_whole_pass(const Revision *revision);
/* The bank whose pressure is drawn. */
Bank view_bank(const View *view);
/* Where that bank's pressure is highest. */
Point view_peak_point(Function *fn, Bank bank);
/* The flags for print_instr. */
unsigned view_print_style(const View *view);
/* What the cursor's row says, and the operand and register under it; or NULL and NO_REG. */
const Instr *view_instr(const View *view);
const Operand *view_operand(const View *view);
Reg view_reg(const View *view);

/* Moves the cursor, leaving a trail for view_back, and opening the block if it is collapsed. */
void view_jump(View *view, Row row, int operand);
bool view_back(View *view);
/* Moves by rows; with `scrolls`, the text moves under the cursor. */
void view_move(View *view, int rows, bool scrolls);
void view_move_operand(View *view, int direction);
