#include "wave/memory.h"

enum { FIRST_CAPACITY = 1 << 10 };

static Cell *cell_at(const Memory *memory, size_t index)
{
    return &g_array_index(memory->cells, Cell, index);
}

static void make_table(Memory *memory, size_t capacity)
{
    g_free(memory->table);
    memory->table = g_new0(MemoryEntry, capacity);
    memory->capacity = capacity;
}

void memory_init(Memory *memory)
{
    *memory = (Memory){.cells = g_array_new(false, false, sizeof(Cell)),
                       .pending = g_array_new(false, false, sizeof(uint32_t))};
    make_table(memory, FIRST_CAPACITY);
}

void memory_clear(Memory *memory)
{
    g_array_unref(memory->cells);
    g_array_unref(memory->pending);
    g_free(memory->table);
}

/* The next run is likely to store as much as the last. */
void memory_reset(Memory *memory)
{
    if (memory->capacity > FIRST_CAPACITY && memory->cells->len < memory->capacity / 32)
        make_table(memory, memory->capacity / 4);
    else if (memory->cells->len)
        memset(memory->table, 0, memory->capacity * sizeof *memory->table);
    g_array_set_size(memory->cells, 0);
    g_array_set_size(memory->pending, 0);
    memory->touched[0] = memory->touched[1] = 0;
}

static uint64_t hash_of(uint64_t address, unsigned owner)
{
    return scramble(owner, address << 10 | address >> 54);
}

/* An entry keeps some of the hash, so that a search seldom has to look at another address's cell.
 */
static MemoryEntry *entry_for(const Memory *memory, uint64_t address, unsigned owner)
{
    uint64_t hash = hash_of(address, owner);
    for (size_t index = hash >> 32;; index++) {
        MemoryEntry *entry = &memory->table[index & (memory->capacity - 1)];
        if (!entry->cell)
            return entry;
        if (entry->hash != (uint32_t)hash)
            continue;
        const Cell *cell = cell_at(memory, entry->cell - 1);
        if (cell->address == address && cell->owner == owner)
            return entry;
    }
}

static void enter(Memory *memory, MemoryEntry *entry, uint32_t index)
{
    const Cell *cell = cell_at(memory, index);
    *entry = (MemoryEntry){1 + index, hash_of(cell->address, cell->owner)};
}

static Cell *find(const Memory *memory, uint64_t address, unsigned owner)
{
    if (!(memory->touched[owner == ALL_LANES_SEE] & memory_area_bit(address)))
        return NULL;
    uint32_t entry = entry_for(memory, address, owner)->cell;
    return entry && cell_at(memory, entry - 1)->written ? cell_at(memory, entry - 1) : NULL;
}

const Cell *memory_find(const Memory *memory, uint64_t address, unsigned owner)
{
    return find(memory, address, owner);
}

static void overlay(const Cell *cell, Word *word)
{
    uint32_t bits = bytes_to_bits(cell->written);
    word->value = (word->value & ~bits) | (cell->value & bits);
    word->undefined = (word->undefined & ~bits) | bytes_to_bits(cell->undefined);
}

const Cell *memory_overlay(const Memory *memory, uint64_t address, unsigned lane, Word *word)
{
    const Cell *own = lane == ALL_LANES_SEE ? NULL : find(memory, address, lane);
    const Cell *shared =
        own && own->written == ALL_BYTES ? NULL : find(memory, address, ALL_LANES_SEE);
    if (shared)
        overlay(shared, word);
    if (own)
        overlay(own, word);
    return own ? own : shared;
}

bool memory_overlay_own(const Memory *memory, uint64_t address, unsigned lane, Word *word)
{
    const Cell *own = find(memory, address, lane);
    if (own)
        overlay(own, word);
    return own;
}

static void grow(Memory *memory)
{
    make_table(memory, 4 * memory->capacity);
    for (uint32_t i = 0; i < memory->cells->len; i++)
        enter(memory, entry_for(memory, cell_at(memory, i)->address, cell_at(memory, i)->owner), i);
}

static unsigned undefined_bytes(uint32_t bits)
{
    unsigned bytes = 0;
    for (unsigned byte = 0; bits; byte++, bits >>= 8)
        bytes |= ((bits & 0xff) != 0) << byte;
    return bytes;
}

void memory_store(Memory *memory, uint64_t address, unsigned owner, Word word, unsigned bytes,
                  const struct Write *write)
{
    if (memory->cells->len > memory->capacity / 2)
        grow(memory);
    MemoryEntry *entry = entry_for(memory, address, owner);
    if (!entry->cell) {
        g_array_append_vals(memory->cells, &(Cell){.address = address, .owner = owner}, 1);
        enter(memory, entry, memory->cells->len - 1);
    }
    Cell *cell = cell_at(memory, entry->cell - 1);
    cell->value ^= (cell->value ^ word.value) & bytes_to_bits(bytes);
    cell->undefined ^= (cell->undefined ^ undefined_bytes(word.undefined)) & bytes;
    cell->written |= bytes;
    cell->write = write;
    memory->touched[owner == ALL_LANES_SEE] |= memory_area_bit(address);
    if (owner != ALL_LANES_SEE && !cell->pending) {
        cell->pending = true;
        g_array_append_vals(memory->pending, &(uint32_t){entry->cell - 1}, 1);
    }
}

static void publish(Memory *memory, Cell *cell)
{
    Cell old = *cell;
    cell->written = cell->undefined = 0;
    if (old.written)
        memory_store(memory, old.address, ALL_LANES_SEE,
                     (Word){old.value, bytes_to_bits(old.undefined)}, old.written, old.write);
}

void memory_publish(Memory *memory, uint64_t address, unsigned lane)
{
    Cell *cell = find(memory, address, lane);
    if (cell)
        publish(memory, cell);
}

/* A counting sort, which keeps each owner's cells in order. */
static void sort_pending(Memory *memory)
{
    uint32_t *pending = (uint32_t *)memory->pending->data, count = memory->pending->len;
    if (count < 2)
        return;
    uint32_t starts[ALL_LANES_SEE + 1] = {0};
    g_autofree uint32_t *unsorted = g_memdup2(pending, count * sizeof *pending);
    for (uint32_t i = 0; i < count; i++)
        starts[cell_at(memory, unsorted[i])->owner + 1]++;
    for (unsigned owner = 1; owner < ALL_LANES_SEE; owner++)
        starts[owner] += starts[owner - 1];
    for (uint32_t i = 0; i < count; i++)
        pending[starts[cell_at(memory, unsorted[i])->owner]++] = unsorted[i];
}

/* The highest lane wins, in whatever order they stored. */
void memory_barrier(Memory *memory, unsigned wave)
{
    unsigned kept = 0;
    sort_pending(memory);
    for (unsigned i = 0; i < memory->pending->len; i++) {
        uint32_t index = g_array_index(memory->pending, uint32_t, i);
        Cell *cell = cell_at(memory, index);
        cell->pending = wave != ALL_WAVES && cell->owner / LANES != wave;
        if (cell->pending)
            g_array_index(memory->pending, uint32_t, kept++) = index;
        else
            publish(memory, cell);
    }
    g_array_set_size(memory->pending, kept);
    memory->touched[0] = kept ? memory->touched[0] : 0;
}
