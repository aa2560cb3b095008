/* Memory operands promise that some accesses never meet, and a compiler may reorder those. Random
 * inputs can break the promise, with an index that runs into the next field or array. An audit
 * counts such meetings: if two versions have them in different orders, the wave is no evidence. */
#pragma once

#include "wave/machine.h"

/* `memory` is what follows an instruction's "::", or NULL. */
AliasInfo audit_promise(const char *memory);
/* `data` is NULL for a load. */
void audit_access(Audit *audit, const Access *access, const uint64_t *addresses, LaneMask lanes,
                  const Lanes *const *data);
/* Runs both again, for as much work as each has just done. */
bool audit_excuses(Machine *first, Machine *second);
