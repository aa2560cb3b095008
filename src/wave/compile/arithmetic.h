/* Steps that compute. They work on Refs, so generic and machine instructions share them. */
#pragma once

#include "wave/program.h"

typedef struct Compiler Compiler;
typedef struct Decoded Decoded;

typedef void CompileInstr(Compiler *compiler);

/* A table of these ends with a row of zeros. The first row that matches counts. */
typedef struct OpcodeRow {
    const char *names; /* opcodes or families; a last * stands for anything */
    CompileInstr *compile;
    bool modelled;
} OpcodeRow;

bool decode_row(Decoded *decoded, Opcode opcode, const OpcodeRow *rows);
/* The first pattern of the lane, shader and variant tables that names no opcode; its start is NULL
 * if none.
 */
Span decode_stale_pattern(void);
bool decode_arithmetic(Decoded *decoded, Opcode opcode);

/* What a family such as "ADD_F32" or "V_CMP_LT_I32" computes; NULL if the tables of wave/ops/ have
 * no row for it. */
const Meaning *compile_find_meaning(Compiler *compiler, const char *family);
/* One step of a meaning, which may be the caller's own. `out` gets the value and `flag` the carry
 * or comparison; either may be REF_NONE. A comparison's third source is its predicate. */
Step *compile_meaning(Compiler *compiler, const Meaning *meaning, Ref out, Ref flag, const Ref *in,
                      unsigned count);
/* The same for a family that is known to have a meaning, with no flag. */
Step *compile_operation(Compiler *compiler, const char *family, Ref out, const Ref *in,
                        unsigned count);
/* The same for "AND" and the like, on masks of the wave's size. */
Step *compile_mask_operation(Compiler *compiler, const char *stem, Ref out, Ref a, Ref b);
/* For an opcode with no meaning here: a hash of its operands, in order, stands in. */
CompileInstr compile_hashed;
/* With its neg and abs bits, if there are any. */
Ref compile_modified(Compiler *compiler, OperandName source, OperandName modifiers);
