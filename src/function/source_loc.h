/* Where in the program's source an instruction came from, for code that was compiled with -g. All
 * that these return is lent for as long as the function lives, and each look-up is made once. */
#pragma once

#include "ir/ir.h"

typedef struct SourceLoc {
    const char *file;      /* as the compiler was given it */
    const char *directory; /* where the compiler ran, or "" */
    const char *md5;       /* of the file as it was compiled, or "" */
    const char *function;  /* "" if the IR is not at hand, as in a log */
    Span subprogram;       /* that function's node, or empty */
    unsigned line, column;
    const struct SourceLoc *inlined_at; /* the call that this code was inlined into, or NULL */
} SourceLoc;

/* NULL if it has no location, or the compiler's "line 0". */
const SourceLoc *source_loc_of(Function *fn, const Instr *mi);
/* How many calls it was inlined through. It also knows that for line 0. */
unsigned source_loc_inline_depth(Function *fn, const Instr *mi);
/* Whether both have the same file and line all along the chain. Either may be NULL. */
bool source_loc_same_line(const SourceLoc *a, const SourceLoc *b);

/* "gemm.cl:9", without the file's folders. */
Label source_loc_label(const SourceLoc *loc);
/* "gemm.cl:9 < gemm.cl:26": with the calls that it was inlined into, innermost first. */
Label source_loc_chain_label(const SourceLoc *loc);
/* The text of the line, trimmed; empty if the file is not found. The file is looked for where the
 * compiler saw it, and then beside the open file. The text may hold any bytes. */
Span source_loc_text(Function *fn, const SourceLoc *loc);
/* The same with its indentation, so that columns can be counted in it. */
Span source_loc_line(Function *fn, const SourceLoc *loc);

/* Whether a location, or a call that it was inlined into, is at that line of a file. The file may
 * be given by any of the last parts of its path. */
bool source_loc_is_at(const SourceLoc *loc, const char *file, unsigned line);
/* The first instruction for which that holds, or NULL. */
Instr *source_loc_find(Function *fn, const char *file, unsigned line);

/* The name of a DILocalVariable, from "!12", or from `!"sum"` as a dump has it. NULL if unknown. */
const char *source_variable_name(Function *fn, const char *node);
