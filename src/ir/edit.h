/* The only way to change a function. Each edit is pending until history_commit or edit_rollback. */
#pragma once

#include "ir/draft.h"

/* A gap between instructions. */
typedef struct Point {
    Block *block;
    Instr *before; /* NULL for the end of the block */
} Point;

static inline Point point_before(Instr *mi)
{
    return (Point){mi->block, mi};
}

static inline Point point_after(Instr *mi)
{
    return (Point){mi->block, mi->next};
}

/* One that lands inside a bundle joins it. */
Instr *edit_insert(Function *fn, Point point, const Draft *draft);
/* The instruction keeps its identity, its line and its place in a bundle. */
void edit_replace(Function *fn, Instr *mi, const Draft *draft);
void edit_set_operand(Function *fn, Instr *mi, int index, Operand operand);
void edit_set_bundled(Function *fn, Instr *mi, bool with_previous);
void edit_move(Function *fn, Instr *mi, Point point);
void edit_erase(Function *fn, Instr *mi);

/* Gives the register the next free number. */
Reg edit_new_vreg(Function *fn, RegClass rc);
/* For readers: a register that does not exist yet, named if `name` is not empty, else numbered. */
Reg edit_declare_vreg(Function *fn, Span name, uint32_t number);
void edit_set_vreg(Function *fn, Reg reg, VRegKind kind);
void edit_set_class(Function *fn, Reg reg, RegClass rc);
/* Makes all that read `former` read that part of another virtual register instead, with no kill
 * flag. The flags on the uses that it already had are the caller's to clear. */
void edit_replace_uses(Function *fn, Reg former, Reg reg, SubReg subreg);
/* Drops the `killed` flags on a virtual register, whose life has been made longer. */
void edit_clear_kills(Function *fn, Reg reg);

/* An empty block with the next free number and no successors. NULL puts it first. */
Block *edit_new_block(Function *fn, Block *after);
/* Copies the head and its arrays; the label must last, as one from fn->arena does. */
void edit_set_head(Function *fn, Block *block, const BlockHead *head);
void edit_move_block(Function *fn, Block *block, Block *after);
/* With its instructions. Edges and operands that name it are the caller's to remove. */
void edit_erase_block(Function *fn, Block *block);

/* The header must last as long as the function. */
void edit_set_header(Function *fn, const Header *header);

typedef size_t EditMark;
EditMark edit_mark(const Function *fn);
/* Takes back the pending edits made since the mark, exactly. */
void edit_rollback(Function *fn, EditMark mark);
