/* A function's spill slots and spill lanes, with what each holds and what it costs. */
#pragma once

#include "analysis/resources/origin.h"

typedef struct SpillAccess {
    Instr *instr;
    SpillRole role;
    unsigned loop_depth;
} SpillAccess;

typedef struct SpillPlace {
    Storage place;    /* its first dword: a STORAGE_SLOT or a STORAGE_LANE */
    unsigned dwords;  /* neighbouring lanes that hold one value are one place */
    Bank bank;        /* of the registers that it stands in for */
    GArray *accesses; /* of SpillAccess, in layout order */
    GArray *values;   /* of ValueOrigin, one for each source line and name: a slot can be reused */
    unsigned saves, reloads, loop_depth; /* the deepest */
    /* Dwords moved, times ten for each loop around the move, and ten again if it goes to memory. */
    uint64_t cost;
} SpillPlace;

/* Of SpillPlace *, costliest first. It is lent until the function changes. */
const GPtrArray *spills_of(Function *fn);
/* "%stack.3", "$vgpr40 lane 2" or "$vgpr40 lanes 2-3". */
Label spills_place_label(const Function *fn, const SpillPlace *spill);

typedef struct SpillTotal {
    ValueOrigin value;
    unsigned places, dwords;
    uint64_t cost;
} SpillTotal;

/* Of SpillTotal, costliest first: the places summed up by source line and name. A slot that holds
 * several values counts for each, and they share its cost. */
GArray *spills_by_value(Function *fn);

/* From a reload, the nearest save whose value it gets; from a save, the first reload that gets its
 * value. NULL if there is none, or the instruction is neither. */
Instr *spills_counterpart(Function *fn, Instr *mi);
