/* The order of effects: which store, call or branch of one function is which of the other, and
 * whether each load still sees the same stores. */
#pragma once

#include "check/proof/graph.h"

enum { NO_PARTNER = UINT32_MAX };

typedef struct EffectOrder {
    const ValueGraph *before, *after;
    uint32_t *partners; /* by effect of `after`: its effect in `before`, or NO_PARTNER for a wait */
    uint32_t *places;   /* by effect of `before`: its effect in `after` */
    uint32_t *passed;   /* by effect of `after`, and one more: how many before it have partners */
    uint32_t reach;     /* the farthest that an effect has moved */
    uint32_t *visits, visit; /* by segment, for walks */
    size_t work_left;
    const Computation *stranger; /* the effect of `after` where the pairing failed, or NULL */
} EffectOrder;

/* For graphs with the same segments. It returns false unless both have the same effects, and only
 * those that cannot touch the same memory have changed places. */
bool order_pair_effects(EffectOrder *order, const ValueGraph *before, const ValueGraph *after);
void order_clear(EffectOrder *order);

/* Whether two loads, one of each graph, would read the same from the same address. */
bool order_loads_agree(EffectOrder *order, const Computation *a, const Computation *b);
/* Whether a load is known not to fault wherever it is put. */
bool order_is_dereferenceable(const Computation *load);
