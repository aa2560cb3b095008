/* Which variable an instruction computes, where no DBG_VALUE says so. Instruction selection drops
 * those of vectors, and the optimizer those of arrays that it keeps in registers: the very values
 * that fill a register file. */
#pragma once

#include "ir/ir.h"

/* By the IR: a #dbg_value names the result of an IR instruction with the same location. */
const char *variable_by_ir(Function *fn, const Instr *mi);
/* By the source file: the statement at its location assigns to a local variable that the IR does
 * not track. The instruction may
 * compute only a part of what is assigned. */
const char *variable_by_source(Function *fn, const Instr *mi);

/* The name of the IR's one load through a pointer; NULL if there is none, or more than one. Neither
 * name has its sigil. */
const char *variable_loaded_from(Function *fn, Span pointer);
