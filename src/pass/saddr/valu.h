/* What the VALU does in place of each scalar operation. */
#pragma once

#include "pass/saddr/emit.h"

/* How to do an operation that needs more than a change of opcode. */
typedef struct Recipe {
    Opcode scalar;
    /* Emits all but the last instruction, and returns that. */
    Expr (*lower)(EmitSite *site, const struct Recipe *recipe, const Operand *sources);
    Opcode part; /* the operation that it is made of, where `lower` serves several */
    int amount;  /* likewise a number */
    const char *reason;
} Recipe;

/* Each ends with a row that has no opcode. */
extern const Recipe idiom_recipes[], wide_recipes[];
/* The first source in the lanes of the mask, and the second in the others. */
Expr wide_select(EmitSite *site, const Operand *sources, Operand mask);

/* The explicit inputs of an instruction without its modifiers, read from VGPRs where they have
 * moved there. */
typedef struct ValuSources {
    Operand at[3];
} ValuSources;

ValuSources valu_sources(const Fixer *fixer, const Instr *mi);
/* Its opcode is NO_OPCODE, and the site objects, if the VALU has no such operation. */
Expr valu_lower(EmitSite *site, Opcode scalar, const Operand *sources);
/* Emits it too. */
#define VALU_VALUE(site, scalar, ...)                                                              \
    emit_value(site, valu_lower(site, scalar, (const Operand[3]){__VA_ARGS__}))

/* Turns an instruction with a virtual result into the expression, and bridges that result. */
void valu_replace(EmitSite *site, Instr *mi, Expr expr);
/* Ends a step that moved `mi`, which was a `scalar`, unless the site objects. */
bool valu_conclude(EmitSite *site, Instr *mi, Opcode scalar, const char *reason);

/* Moves a scalar instruction that neither reads SCC nor is there to write it. On failure the site
 * says why, and edits may be left to take back. */
bool valu_move(EmitSite *site, Instr *mi);

/* The offset and the width in the second operand of S_BFE. */
typedef struct BitField {
    unsigned offset, width;
} BitField;

BitField valu_bit_field(EmitSite *site, const Operand *packed);
