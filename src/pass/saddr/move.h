/* What becomes of an instruction once one of its inputs is in a VGPR. */
#pragma once

#include "pass/saddr/fixer.h"

/* For one that was queued. It defers those that may need a waterfall loop. */
FixerAction move_queued;
FixerAction move_deferred;
