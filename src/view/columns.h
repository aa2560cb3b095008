/* The liveness columns beside some rows of a listing: which register gets which column, and the
 * mark that it has on each row. `list` and the screen both draw this layout. */
#pragma once

#include "view/listing.h"

enum { COLUMNS_MOST_ROWS = 256 };

typedef enum Mark {
    MARK_NONE = ' ',
    MARK_WRITTEN = '^',
    MARK_READ = 'v',
    MARK_BOTH = 'x',
    MARK_LIVE = ':',
    MARK_PARTLY_LIVE = '.',
    MARK_WHOLE_WAVE = '#', /* live, with data in inactive lanes too */
} Mark;

/* A wide column has its register's name above it. A narrow one has a letter, which a key explains.
 */
typedef enum ColumnStyle { COLUMNS_AUTO, COLUMNS_WIDE, COLUMNS_NARROW, COLUMNS_OFF } ColumnStyle;

/* The life of one register, or of one dword of an opened tuple, over the rows. A physical one may
 * be a tuple that the rows name, or a run of registers that only pass by. */
typedef struct LiveTrack {
    Reg reg;
    int dword; /* -1 for all of it */
    unsigned first, last;
    bool touched; /* read or written on one of the rows */
    char *marks;  /* a Mark for each row */
    struct LiveTrack *next_in_column;

    /* While the rows are read. */
    char state;
    unsigned since, seen;
} LiveTrack;

typedef struct Column {
    LiveTrack *tracks;
    unsigned width;
    bool pinned;
    uint64_t busy[BITSET_WORDS(COLUMNS_MOST_ROWS)];
} Column;

typedef struct Pin {
    Reg reg;
    bool opened; /* a column for each dword */
} Pin;

typedef struct Columns {
    /* What the user chose. */
    ColumnStyle style;
    Bank banks;
    GArray *pins;    /* of Pin */
    unsigned scroll; /* how many unpinned columns lie off to the left */

    /* The layout. */
    GArray *shown; /* of Column */
    bool narrow;
    unsigned width; /* of all that are shown */
    unsigned
        hidden; /* how many tracks are in no column that is shown; past some hundreds, dwords */

    Function *fn;
    GHashTable *places; /* where each register was last time, so that scrolling keeps it there */
    Arena arena;
} Columns;

void columns_init(Columns *columns, Function *fn);
void columns_clear(Columns *columns);

/* Lays out at most `width` characters beside the rows. The registers of row `focus` are shown
 * whatever else is not. The automatic style starts wide, and stays narrow once it has had to be. */
void columns_lay_out(Columns *columns, const Listing *listing, const Row *rows, unsigned count,
                     unsigned focus, unsigned width);
/* Adds the pin, or removes it if it is there already. */
void columns_toggle_pin(Columns *columns, Pin pin);
/* Makes the next layout owe nothing to the last. */
void columns_forget(Columns *columns);

/* The track that is in a column on a row, or else the one nearest to it. NULL if it has none. */
const LiveTrack *column_track(const Column *column, unsigned row);
/* The letter above a narrow column. */
char columns_letter(unsigned index);
/* Whether the row reads or writes it. */
bool track_is_accessed(const LiveTrack *track, unsigned row);
/* "%5", "v12", "v4:7" or, in a wide column, ".1" for a later dword of an opened tuple. */
Label columns_name(const Columns *columns, const LiveTrack *track);
/* A wide column that is reused names each register where it starts: this gives the "12" of "^12".
 * It is empty anywhere else. */
Label columns_tag(const Columns *columns, const Column *column, unsigned row);
/* A mark as it is drawn in a UTF-8 locale, or NULL if it is drawn as itself. */
const char *columns_glyph(Mark mark);

/* For the words of the commands: "auto", "wide", "narrow", "off"; "all", "sgpr", "vgpr", "agpr". */
extern const char *const column_style_names[];
extern const char *const column_bank_names[];
extern const Bank column_banks[];

/* Orders pointers to LiveTrack by their first rows. */
int columns_compare_starts(const void *a, const void *b);
