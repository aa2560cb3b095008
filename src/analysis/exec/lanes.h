/* Where exec changes within a block.
 *
 * Each lane follows a path of the CFG, and is active in a block on that path from the block's
 * restore of exec to its closing branch. Liveness speaks for every lane only as long as exec
 * changes nowhere else; a write that no edge stands for is called stray.
 */
#pragma once

#include "analysis/cfg/point.h"

/* The points of a block between which all the lanes that pass through it are active. */
typedef struct ExecWindow {
    Point top, bottom;
    const Instr *restore; /* just above the top, or NULL */
    const Instr *closer;  /* a terminator that is the restore, so that there is no such point */
} ExecWindow;

ExecWindow lanes_window(Function *fn, Block *block);
/* Each stray write in turn from the last, and then NULL. Start with *passed at 0. */
Instr *lanes_stray_write(Function *fn, Block *block, unsigned *passed);
bool lanes_stray_anywhere(Function *fn);
/* Whether any path from an instruction comes to a stray write. */
bool lanes_stray_after(Function *fn, const Instr *mi);
/* Whether a physical dword that liveness calls unread after an instruction may be read even so,
 * since what overwrites it could follow a stray write and leave some lanes as they were. */
bool lanes_may_outlive(Function *fn, Reg dword, Instr *mi);
/* Whether anything writes exec between two points of a block. */
bool lanes_change_between(Function *fn, Point from, Point to);
