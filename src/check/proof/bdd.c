#include "check/proof/bdd.h"

#include "check/proof/triples.h"

/* Recursion goes as deep as a function has variables. */
enum { DEEPEST = 2048, FORGETTING = UINT32_MAX };

typedef struct BddNode {
    uint32_t variable;
    Bdd if_false, if_true;
} BddNode;

struct BddTable {
    GArray *nodes;
    TripleTable unique, results; /* results are kept plus 1 */
    size_t work_left;
    unsigned depth;
};

BddTable *bdd_table_new(size_t most_work)
{
    BddTable *table = g_new(BddTable, 1);
    *table = (BddTable){g_array_new(false, true, sizeof(BddNode)), .work_left = most_work};
    g_array_set_size(table->nodes, BDD_TRUE + 1);
    return table;
}

void bdd_table_free(BddTable *table)
{
    g_array_unref(table->nodes);
    triple_table_clear(&table->unique);
    triple_table_clear(&table->results);
    g_free(table);
}

bool bdd_is_exhausted(const BddTable *table)
{
    return !table->work_left;
}

void bdd_give_up(BddTable *table)
{
    table->work_left = 0;
}

static BddNode node_of(const BddTable *table, Bdd function)
{
    return g_array_index(table->nodes, BddNode, function);
}

static Bdd make_node(BddTable *table, BddNode node)
{
    if (node.if_false == node.if_true)
        return node.if_false;
    uint32_t *slot = triple_slot(&table->unique, node.variable, node.if_false, node.if_true);
    if (!*slot) {
        *slot = table->nodes->len;
        g_array_append_val(table->nodes, node);
    }
    return *slot;
}

Bdd bdd_variable(BddTable *table, uint32_t variable)
{
    return make_node(table, (BddNode){variable, BDD_FALSE, BDD_TRUE});
}

static Bdd cofactor(const BddTable *table, Bdd function, uint32_t variable, bool value)
{
    BddNode node = node_of(table, function);
    return function <= BDD_TRUE || node.variable != variable ? function
           : value                                           ? node.if_true
                                                             : node.if_false;
}

static bool descend(BddTable *table)
{
    table->work_left = table->work_left && table->depth < DEEPEST ? table->work_left - 1 : 0;
    table->depth += table->work_left > 0;
    return table->work_left;
}

Bdd bdd_choose(BddTable *table, Bdd condition, Bdd then, Bdd otherwise)
{
    then = then == condition ? BDD_TRUE : then;
    otherwise = otherwise == condition ? BDD_FALSE : otherwise;
    if (condition == BDD_TRUE || then == otherwise)
        return then;
    if (condition == BDD_FALSE)
        return otherwise;
    if (then == BDD_TRUE && otherwise == BDD_FALSE)
        return condition;
    uint32_t known = triple_find(&table->results, condition, then, otherwise);
    if (known || !descend(table))
        return known ? known - 1 : BDD_TRUE;
    uint32_t top = MAX(node_of(table, then).variable, node_of(table, otherwise).variable);
    top = MAX(top, node_of(table, condition).variable);
    Bdd sides[2];
    for (unsigned value = 0; value < 2; value++)
        sides[value] =
            bdd_choose(table, cofactor(table, condition, top, value),
                       cofactor(table, then, top, value), cofactor(table, otherwise, top, value));
    table->depth--;
    Bdd result = make_node(table, (BddNode){top, sides[0], sides[1]});
    *triple_slot(&table->results, condition, then, otherwise) = result + 1;
    return result;
}

Bdd bdd_forget_from(BddTable *table, Bdd function, uint32_t first)
{
    BddNode node = node_of(table, function);
    if (function <= BDD_TRUE || node.variable < first)
        return function;
    uint32_t known = triple_find(&table->results, FORGETTING, function, first);
    if (known || !descend(table))
        return known ? known - 1 : BDD_TRUE;
    Bdd if_false = bdd_forget_from(table, node.if_false, first);
    Bdd result = bdd_or(table, if_false, bdd_forget_from(table, node.if_true, first));
    table->depth--;
    *triple_slot(&table->results, FORGETTING, function, first) = result + 1;
    return result;
}

Bdd bdd_substitute_top(BddTable *table, Bdd function, uint32_t variable, Bdd value)
{
    return bdd_choose(table, value, cofactor(table, function, variable, true),
                      cofactor(table, function, variable, false));
}
