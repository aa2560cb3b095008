/* Whether a second version that has run out of time is stuck, and not just slower. */
#pragma once

#include "check/outcome.h"

/* The first has finished. It runs both again, and describes the loop if it finds one. */
bool hang_find(const WorkGroup *first, const WorkGroup *second, Difference *difference);
