/* What a value in a register or a spill slot is, in the source's terms. */
#pragma once

#include "analysis/resources/storage.h"
#include "function/source_loc.h"

typedef struct ValueOrigin {
    /* The instruction that is to blame for the value, through any copies and spills. Of several,
     * it is the one in the deepest loop. NULL for an input of the function. */
    Instr *def;
    Reg reg; /* what that instruction writes, or the input; NO_REG if nothing is there */
    const SourceLoc *loc; /* of the def, or NULL */
    /* Hoisting drops an instruction's location. If the def has none, this is its first user's. */
    const SourceLoc *needed_at;
    const char *variable; /* or NULL */
    bool is_inferred;     /* the variable is read off the source line, not the debug information */
} ValueOrigin;

ValueOrigin origin_of(Function *fn, Storage storage, Point point);
/* Of the first live dword of a register at a point, or else of its first dword. */
ValueOrigin origin_of_reg(Function *fn, Reg reg, Point point);
/* Of what a register operand names at an instruction: after it, unless the register is live only
 * before it. Where it is live at neither, or for NULL, a virtual
 * register is taken at its first def. */
ValueOrigin origin_near(Function *fn, const Operand *op, Instr *mi);
/* Of an instruction's first result, or of what a save stores. */
ValueOrigin origin_of_instr(Function *fn, Instr *mi);

/* What MIR keeps of the IR's names for an instruction: "%sum" for a named register or for
 * the IR's only load through a pointer, "*%p" for what
 * is loaded from or stored to %p, "@table", or an alloca's name. It is "" if there is none. */
Label origin_ir_name(Function *fn, const Instr *mi);
/* The variable; or else that name, for a value that has no source line. */
Label origin_name(Function *fn, ValueOrigin origin);
/* The source line with its inlined-at chain. Without one it is "for gemm.cl:9", the line that needs
 * the value; or the opcode and the block, "V_FMAC_F32 in bb.1.loop"; or "input $vgpr0". */
Label origin_place(Function *fn, ValueOrigin origin);
/* The name and the place together: "tile (gemm.cl:18)". */
Label origin_label(Function *fn, ValueOrigin origin);
