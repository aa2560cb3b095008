/* Tells a second version whose loop has run off its data from one that is only slow. */
#pragma once

#include "check/outcome.h"

/* The first has finished, and the second was stopped. If by then one lane of the second had loaded
 * from hundreds of places that the first never comes near, that is a difference. */
bool stray_loads_differ(const WorkGroup *first, const WorkGroup *second, Difference *difference);
