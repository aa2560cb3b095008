/* Making a dump say what the MIR of the whole module says, where llc prints less or other numbers.
 */
#pragma once

#include "llc/selection.h"
#include "text/dump/dump.h"

typedef struct Respeller Respeller;

Respeller *respeller_new(void);
void respeller_free(Respeller *respeller);

/* The entry's text, lent until the next call. Register masks get their names, and metadata its
 * numbers if there are `numbers` from selection_agrees. `selected` comes with a function's first
 * dump, and is otherwise NULL. */
Span respell(Respeller *respeller, const DumpEntry *entry, const Selected *selected,
             GHashTable *numbers);
