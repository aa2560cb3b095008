#include "check/proof/triples.h"

typedef struct TripleEntry {
    uint32_t a, b, c, value;
} TripleEntry;

static TripleEntry *probe(const TripleTable *table, uint32_t a, uint32_t b, uint32_t c)
{
    uint64_t hash =
        (((uint64_t)a << 32 | b) + c * UINT64_C(0xc2b2ae3d27d4eb4f)) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 32;; at++) {
        TripleEntry *entry = &table->entries[at & (table->size - 1)];
        if (!entry->value || (entry->a == a && entry->b == b && entry->c == c))
            return entry;
    }
}

static void grow(TripleTable *table)
{
    TripleTable old = *table;
    *table = (TripleTable){.size = MAX(4 * old.size, 64)};
    table->entries = g_new0(TripleEntry, table->size);
    for (const TripleEntry *entry = old.entries; old.size--; entry++)
        if (entry->value) {
            *probe(table, entry->a, entry->b, entry->c) = *entry;
            table->count++;
        }
    g_free(old.entries);
}

uint32_t *triple_slot(TripleTable *table, uint32_t a, uint32_t b, uint32_t c)
{
    if (2 * table->count >= table->size)
        grow(table);
    TripleEntry *entry = probe(table, a, b, c);
    if (!entry->value) {
        *entry = (TripleEntry){a, b, c, 0};
        table->count++;
    }
    return &entry->value;
}

uint32_t triple_find(const TripleTable *table, uint32_t a, uint32_t b, uint32_t c)
{
    return table->size ? probe(table, a, b, c)->value : 0;
}

void triple_table_clear(TripleTable *table)
{
    g_free(table->entries);
    *table = (TripleTable){0};
}
