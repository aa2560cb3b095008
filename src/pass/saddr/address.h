/* Memory instructions that have another form for an address in VGPRs. */
#pragma once

#include "pass/saddr/emit.h"

/* These are like valu_move. The first is for a FLAT instruction whose saddr reads a bridge, the
 * second for a buffer instruction whose descriptor does. */
bool address_drop_saddr(EmitSite *site, Instr *mi);
bool address_use_addr64(EmitSite *site, Instr *mi);
