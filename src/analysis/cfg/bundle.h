/* The ends of a bundle, for those who ask about many of its members. point.h walks to them. */
#pragma once

#include "ir/ir.h"

typedef struct Bundle {
    Instr *first, *last;
} Bundle;

/* An instruction that is in no bundle is both ends. */
Bundle bundle_of(Function *fn, Instr *mi);
