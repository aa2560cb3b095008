/* Boolean functions as reduced, ordered binary decision diagrams, so that equal functions are equal
 * numbers. A variable with a higher number is nearer the root. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Bdd;
enum { BDD_FALSE, BDD_TRUE };

typedef struct BddTable BddTable;

/* Past that much work it is exhausted, and its answers mean nothing. */
BddTable *bdd_table_new(size_t most_work);
void bdd_table_free(BddTable *table);
bool bdd_is_exhausted(const BddTable *table);
void bdd_give_up(BddTable *table);

Bdd bdd_variable(BddTable *table, uint32_t variable);
Bdd bdd_choose(BddTable *table, Bdd condition, Bdd then, Bdd otherwise);
/* Whether it can hold for some values of the variables from `first` up. */
Bdd bdd_forget_from(BddTable *table, Bdd function, uint32_t first);
/* For a variable that is no lower than any in the function. */
Bdd bdd_substitute_top(BddTable *table, Bdd function, uint32_t variable, Bdd value);

static inline Bdd bdd_and(BddTable *table, Bdd a, Bdd b)
{
    return bdd_choose(table, a, b, BDD_FALSE);
}

static inline Bdd bdd_or(BddTable *table, Bdd a, Bdd b)
{
    return bdd_choose(table, a, BDD_TRUE, b);
}

static inline Bdd bdd_and_not(BddTable *table, Bdd a, Bdd b)
{
    return bdd_choose(table, b, BDD_FALSE, a);
}
