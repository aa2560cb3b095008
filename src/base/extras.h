/* Names that a fixed table lacks, numbered in the order met. They last as long as the process. */
#pragma once

#include "base/span.h"

#include <glib.h>

typedef struct Extras {
    GPtrArray *names;
    GHashTable *numbers;
} Extras;

/* The name's number, or -1 if it is new and `limit` names are there already. */
int extras_intern(Extras *extras, Span name, unsigned limit);

static inline const char *extras_name(const Extras *extras, unsigned number)
{
    return extras->names->pdata[number];
}
