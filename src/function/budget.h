/* How many VGPRs a function has to work with, by its attributes. */
#pragma once

#include "ir/ir.h"

/* The most that it may use, given that a work group must fit on one CU. */
unsigned budget_of_vgprs(const Function *fn);
/* How many it can use without lowering the occupancy that its work groups and LDS already set. */
unsigned budget_at_no_cost(Function *fn);
