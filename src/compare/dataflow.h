/* A function as a graph of which instruction reads what another wrote. It has no register names in
 * it, so it is the same for two compiles that differ only in numbering or in allocation. */
#pragma once

#include "ir/ir.h"

typedef struct Dataflow Dataflow;

/* It holds until the function changes. */
Dataflow *dataflow_new(Function *fn);
void dataflow_free(Dataflow *dataflow);

enum { DATAFLOW_REACHES = 5 };

/* A hash of an instruction with the graph round it. Reach 0 is the instruction alone, and each
 * further one sees about twice as far. It is 0 for a debug instruction. */
uint64_t dataflow_key(const Dataflow *dataflow, const Instr *mi, unsigned reach);

/* A hash of where an instruction's operands come from. `identities`, by id, says what to call each
 * instruction, so that those of two functions can be called alike. */
uint64_t dataflow_sources(const Dataflow *dataflow, const Instr *mi, const uint64_t *identities);
