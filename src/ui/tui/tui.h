/* The screen's state, and what its files do for each other. */
#pragma once

#include "ui/line.h"
#include "ui/tui/find.h"
#include "ui/tui/pen.h"
#include "ui/wait.h"

typedef struct Tui Tui;

typedef enum Motion {
    MOTION_DOWN,
    MOTION_UP,
    MOTION_LEFT,
    MOTION_RIGHT,
    MOTION_PAGE_DOWN,
    MOTION_PAGE_UP,
    MOTION_HALF_DOWN,
    MOTION_HALF_UP,
    MOTION_FIRST,
    MOTION_LAST,
} Motion;

typedef enum PaneId {
    PANE_LISTING,
    PANE_HISTORY,
    PANE_CFG,
    PANE_INSPECTOR,
    PANE_LANES,
    PANE_PEAK,
    PANE_SPILLS,
    PANE_COUNT,
} PaneId;

typedef struct Pane {
    void (*draw)(Tui *tui, Rect area);
    /* `rows` is how far a motion goes down, or up if negative; it is 0 for left and right, and as
     * far as can be for first and last. A pane without this never has the focus. */
    void (*move)(Tui *tui, Motion motion, int rows);
} Pane;

extern const Pane listing_pane, history_pane, cfg_pane, inspector_pane, lanes_pane, pressure_pane;
extern const Pane *const tui_panes[PANE_COUNT];
extern const char *const tui_pane_names[];

/* A part of a row that answers to a click, with a command or else by taking the cursor. */
typedef struct ClickArea {
    int y, left, right;
    char command[32];
    Row row;
    int operand;
} ClickArea;

typedef struct Message {
    Channel channel;
    char *text;
} Message;

/* A dialogue that a command has asked for, which starts once the command is over. */
typedef void Dialogue(Tui *tui, const char *argument);

struct Tui {
    Session *session;
    Line line;
    View view;
    SearchPattern pattern;
    Label spotlight; /* the name of the register under the cursor */

    bool is_open[PANE_COUNT];
    Rect areas[PANE_COUNT]; /* with no height where a pane is not shown */
    PaneId focus;
    PaneId newest; /* the last to be opened, which is the last to be left out */
    GArray *spots;
    bool is_clicked; /* the finer spots are worked out only then */
    unsigned lane;
    const json_t *witness; /* the last that chose the lane; only compared */

    /* The earliest step on the way here that the wave check has failed. */
    const Revision *failure;
    bool has_seen_failure;

    GArray *messages; /* all of them, oldest first */
    unsigned unread;  /* the index of the first that is still on show */

    /* What `why` says, which is asked only when the keys are idle. */
    char *why;
    Label origin; /* of the instruction's value */
    const Instr *why_instr;
    const Revision *why_revision;
    int why_milliseconds; /* what it last took */

    Dialogue *dialogue;
    char *dialogue_argument;
    FILE *input;
};

/* tui.c */
Tui *tui_of(Session *session);
/* Catches up with what commands have done: see view_sync. */
void tui_sync(Tui *tui, bool stays);
/* Runs a command line as if it were typed. */
bool tui_execute(Tui *tui, const char *text);
/* Runs one from inside another, and shows only its error. */
void tui_ask_quietly(Tui *tui, const char *text);
/* A byte, one of curses' keys, or one of these. KEY_RESIZE asks for a fresh drawing. */
enum { KEY_INTERRUPT = 3, KEY_ESCAPE = 27, KEY_IDLE = KEY_MAX + 1, KEY_GONE };
int tui_read_key(Tui *tui, int milliseconds);
/* Whether a key backs out of a dialogue. */
bool tui_key_cancels(int key);

/* screen.c */
void screen_draw(Tui *tui);
/* The whole of the last row, wiped. */
Pen screen_bottom_pen(void);
/* Wipes an area and frames it. It returns the inside. */
Rect screen_frame(Rect area, const char *title, bool has_focus);
/* A pen that picks out the register under the cursor. */
Pen screen_pen(const Tui *tui, Rect area, int row);

/* mouse.c */
enum { MOUSE_WHEEL_ROWS = 3 };

typedef struct Mouse {
    int y, x;
    int wheel; /* -1 for up, 1 for down */
    bool clicks;
} Mouse;

void mouse_listen(bool listens);
/* These follow KEY_MOUSE: the one gives the event, and the other acts on it in the panes. */
Mouse mouse_read(void);
void mouse_serve(Tui *tui);
/* Makes what a pen drew since `left` answer to a click. */
ClickArea *mouse_add_spot(Tui *tui, const Pen *pen, int left);
void mouse_add_button(Tui *tui, const Pen *pen, int left, Label command);

/* status.c */
void status_draw(Tui *tui, Rect area);
void status_draw_hints(Tui *tui, Pen *pen);

/* messages.c */
/* A Frontend's `print`; its data is the Tui. */
void messages_add(Channel channel, const char *text, void *data);
void messages_dismiss(Tui *tui);
/* How many rows they want at this width; it stops counting past `most`. */
int messages_height(Tui *tui, int width, int most);
void messages_draw(Tui *tui, Rect area);
/* Pages through the messages from that one on. */
void messages_page(Tui *tui, unsigned first, bool from_end);

/* pager.c */
void pager_show(Tui *tui, const char *title, const char *text, bool from_end);

/* picker.c; the argument is "function", "step", "run" or "state". */
Dialogue picker_run;

/* prompt.c */
Dialogue prompt_run;
/* Reads one line. NULL if the user backs out. `draw` paints the rest of the screen. */
char *prompt_read(Tui *tui, const char *prompt, const char *start, void (*draw)(Tui *tui));

/* keys.c */
/* The command line that a key runs, placeholders filled in; or NULL, maybe with an error. */
char *keys_command(Tui *tui, int key, GError **error);
/* The first key that runs a command line, or NULL. */
const char *keys_find(const Tui *tui, const char *command);
Dialogue keys_show;

/* commands.c */
extern const Command screen_commands[];

/* gutter.c: all that stands between the line numbers and the text. */
typedef struct Gutter {
    int count_width, bar_width; /* there is no bar on a narrow screen */
    Bank banks;                 /* those that are counted */
    Bank bar_bank;
    unsigned scale; /* the pressure that fills the bar */
    uint64_t steps; /* the bar's cells in which occupancy drops */
    int width;
} Gutter;

/* `room` is what it may take, beside any columns that a script adds. */
Gutter gutter_lay_out(Tui *tui, int room);
void gutter_draw_heading(Tui *tui, const Gutter *gutter, Pen *pen);
/* Says whose each narrow column is on the cursor's row, and returns how many rows it wants.
 * In an area with no height it only counts them. */
int gutter_draw_key(Tui *tui, Rect area);
void gutter_draw_row(Tui *tui, const Gutter *gutter, Pen *pen, int y);
void gutter_draw_overview(Tui *tui, const Gutter *gutter, Rect area);
Style gutter_bank_style(Bank banks);

/* lanes_pane.c */
/* After a `wave` command: opens the pane for a run, on the lane that a new witness is about. */
void lanes_notice_run(Tui *tui);
/* The instruction that the wave will run next, or NULL. */
Instr *lanes_next_instr(const Tui *tui);

/* pressure_panes.c */
bool pressure_panes_are_stale(const Tui *tui);
void pressure_panes_refresh(Tui *tui);

/* inspector_pane.c */
bool inspector_wants_why(const Tui *tui);
void inspector_ask_why(Tui *tui);
