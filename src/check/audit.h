/* Memory operands promise that some accesses never meet, and a compiler may reorder those. Random
 * inputs can break the promise, with an index that runs into the next field or array. */
#pragma once

#include "wave/group.h"

/* Runs both again, for as much work as each has just done. It says whether the two reach some
 * dword in different orders where a promise is broken; the wave is then no evidence. */
bool audit_excuses(const WorkGroup *first, const WorkGroup *second);
