/* Adding a computation to a graph: begin it, add its words and uses, describe it, and finish it.
 * The words say what tells its operation from others, and two are compared word by word. */
#pragma once

#include "check/proof/builder.h"

/* Each of these starts a few words. */
enum { WORD_FIELD = 1, WORD_USE, WORD_DEF, WORD_TEXT, WORD_PLACE };

void computation_add_word(GraphBuilder *builder, uint32_t word);
void computation_add_number(GraphBuilder *builder, uint32_t tag, int64_t number);
void computation_add_bytes(GraphBuilder *builder, const void *bytes, size_t size);
void computation_add_use(GraphBuilder *builder, TermUse use);
Computation computation_begin(const GraphBuilder *builder, ComputationKind kind, Opcode opcode);
void computation_describe(const GraphBuilder *builder, Computation *computation);
/* It returns its index. */
uint32_t computation_finish(GraphBuilder *builder, const Computation *computation);

/* A whole one, on scalar dwords. It returns its result. */
TermRef computation_simple(GraphBuilder *builder, ComputationKind kind, Opcode opcode,
                           const TermUse *uses, unsigned count);
/* A stack object or a symbol, with all that says which address it is. The caller frees it. */
char *computation_spell_address(GraphBuilder *builder, const Operand *op);
