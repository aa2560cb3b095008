/* Splitting one live range. Every shape of split is a set of cuts: the register is copied at each,
 * and each piece between them gets a register of its own. */
#pragma once

#include "analysis/cfg/cfg.h"
#include "pass/split/interval.h"
#include "pass/switches.h"

typedef struct Split {
    Function *fn;
    Reg reg;
    bool ssa;         /* whether each register must be left with one def */
    Opcode opcode;    /* of its copies */
    Label whole_wave; /* why the register is, or empty */
    LiveInterval interval;

    Label refusal; /* a clause, once a function below has returned false */
    /* What it made. */
    GArray *new_regs;
    GPtrArray *copies; /* of Instr */
    unsigned phi_count;
    GString *remarks; /* sentences on single cuts, each with a space before it */
} Split;

/* It must be cleared whatever this returns. */
bool split_begin(Split *split, Function *fn, Reg reg, const Switches *switches);
void split_clear(Split *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)

/* The shapes. Each makes its edits and returns true, or makes none. Only one may be tried. */

bool split_at(Split *split, Point point);
/* Isolates what lies between two points of a block. */
bool split_between(Split *split, Point from, Point to);
bool split_around_block(Split *split, Block *block);
bool split_around_loop(Split *split, const Loop *loop);
/* Isolates the blocks around this one through which the register passes untouched. */
bool split_around_idle_region(Split *split, Block *block, unsigned *block_count);

/* "%5 -> %8, %9" */
Label split_summary(const Split *split);
/* Sentences on the copies made, each with a space before it. */
void split_explain(const Split *split, GString *out);

/* For the shapes: makes the edits for the range's cuts. */
bool split_rewrite(Split *split);
/* For a vector range that is not whole-wave: whether its cuts keep all that is read later. */
bool split_keeps_lanes(const LiveInterval *interval, Label *why_not);
/* Sets the refusal, and is false. */
#define split_refuse(split, ...) ((split)->refusal = label_printf(__VA_ARGS__), false)
