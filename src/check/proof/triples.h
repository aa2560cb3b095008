/* A hash table from three numbers to one that is not 0. The proof makes millions of look-ups, and
 * GHashTable would need each key allocated. A zeroed table is empty. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct TripleTable {
    struct TripleEntry *entries;
    size_t size, count;
} TripleTable;

/* Where the key's value is kept, until the next call. It is 0 if the key is new. */
uint32_t *triple_slot(TripleTable *table, uint32_t a, uint32_t b, uint32_t c);
uint32_t triple_find(const TripleTable *table, uint32_t a, uint32_t b, uint32_t c);
void triple_table_clear(TripleTable *table);
