#include "wave/memory.h"

enum { FIRST_CAPACITY = 1 << 10, AREA_SHIFT = 32 };

static Cell *cell_at(const Memory *memory, size_t index)
{
    return &g_array_index(memory->cells, Cell, index);
}

static void make_table(Memory *memory, size_t capacity)
{
    g_free(memory->table);
    memory->table = g_new0(uint32_t, capacity);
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

void memory_reset(Memory *memory)
{
    if (memory->cells->len)
        make_table(memory, FIRST_CAPACITY);
    g_array_set_size(memory->cells, 0);
    g_array_set_size(memory->pending, 0);
    memory->touched[0] = memory->touched[1] = 0;
}

static uint64_t area_bit(uint64_t address)
{
    return UINT64_C(1) << ((address >> AREA_SHIFT) * 0x9e3779b97f4a7c15U >> 58);
}

static uint32_t *entry_for(const Memory *memory, uint64_t address, unsigned owner)
{
    size_t index = (address * (2 * ALL_LANES_SEE + 1) + owner) * 0x9e3779b97f4a7c15U >> 36;
    for (;; index++) {
        uint32_t *entry = &memory->table[index & (memory->capacity - 1)];
        if (!*entry)
            return entry;
        const Cell *cell = cell_at(memory, *entry - 1);
        if (cell->address == address && cell->owner == owner)
            return entry;
    }
}

bool memory_may_hold(const Memory *memory, uint64_t address)
{
    return (memory->touched[0] | memory->touched[1]) & area_bit(address);
}

static Cell *find(const Memory *memory, uint64_t address, unsigned owner)
{
    if (!(memory->touched[owner == ALL_LANES_SEE] & area_bit(address)))
        return NULL;
    uint32_t entry = *entry_for(memory, address, owner);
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
        *entry_for(memory, cell_at(memory, i)->address, cell_at(memory, i)->owner) = i + 1;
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
    uint32_t *entry = entry_for(memory, address, owner);
    if (!*entry) {
        g_array_append_vals(memory->cells, &(Cell){.address = address, .owner = owner}, 1);
        *entry = memory->cells->len;
    }
    Cell *cell = cell_at(memory, *entry - 1);
    cell->value ^= (cell->value ^ word.value) & bytes_to_bits(bytes);
    cell->undefined ^= (cell->undefined ^ undefined_bytes(word.undefined)) & bytes;
    cell->written |= bytes;
    cell->write = write;
    memory->touched[owner == ALL_LANES_SEE] |= area_bit(address);
    if (owner != ALL_LANES_SEE && !cell->pending) {
        cell->pending = true;
        g_array_append_vals(memory->pending, &(uint32_t){*entry - 1}, 1);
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

static int compare_owners(const void *a, const void *b, void *memory)
{
    return cell_at(memory, *(const uint32_t *)a)->owner -
           cell_at(memory, *(const uint32_t *)b)->owner;
}

/* The highest lane wins, in whatever order they stored. */
void memory_barrier(Memory *memory, unsigned wave)
{
    unsigned kept = 0;
    g_array_sort_with_data(memory->pending, compare_owners, memory);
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
