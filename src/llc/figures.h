/* Figures of a function's states, and where those of two compiles part. */
#pragma once

#include "llc/align.h"

typedef enum Figure {
    FIGURE_INSTRS,
    FIGURE_COPIES,
    FIGURE_SPILLS, /* saves and reloads */
    FIGURE_SGPRS,  /* the peaks of pressure */
    FIGURE_VGPRS,
    FIGURE_AGPRS,
    FIGURE_COUNT
} Figure;

typedef struct Figures {
    unsigned values[FIGURE_COUNT];
} Figures;

extern const char *const figure_names[FIGURE_COUNT];

Figures figures_of(Function *fn);

typedef struct PairedRow {
    PassPair pair;
    Figures figures[2];
} PairedRow;

typedef struct PairedTimeline {
    GArray *rows;           /* of PairedRow */
    int code_parts;         /* the first row whose code differs, or -1 */
    int pressure_parts;     /* the row that opens the gap in pressure, or -1 */
    Figure pressure_figure; /* the bank of that gap */
} PairedTimeline;

/* There is a row for each pass that changed either function, or with `all` for every pass. The
 * functions are left as they were. It fails only on Ctrl-C. */
bool figures_pair(PairedTimeline *timeline, Function *const fns[2], bool all, GError **error);
void paired_timeline_clear(PairedTimeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PairedTimeline, paired_timeline_clear)
