#include "script/pool.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { GRAIN = 8, CHUNK_BYTES = 1 << 16 };

#ifdef __SANITIZE_ADDRESS__
enum { LARGEST_POOLED = 1 }; /* so that it sees the use of a freed object */
#else
enum { LARGEST_POOLED = 128 };
#endif

/* The start of a free block, or of a chunk. */
typedef struct Link {
    struct Link *next;
} Link;

struct Pool {
    Link *free[(LARGEST_POOLED + GRAIN - 1) / GRAIN + 1]; /* by size, in grains */
    Link *chunks;
    size_t left; /* in the newest chunk */
};

static size_t grains(size_t size)
{
    return (size + GRAIN - 1) / GRAIN;
}

static void push(Link **list, Link *link)
{
    link->next = *list;
    *list = link;
}

static void *carve(Pool *pool, size_t size)
{
    if (pool->left < size) {
        Link *chunk = malloc(CHUNK_BYTES);
        if (!chunk)
            return NULL;
        push(&pool->chunks, chunk);
        pool->left = CHUNK_BYTES - GRAIN;
    }
    char *block = (char *)pool->chunks + CHUNK_BYTES - pool->left;
    pool->left -= size;
    return block;
}

static void *take(Pool *pool, size_t size)
{
    if (size > LARGEST_POOLED)
        return malloc(size);
    Link *block = pool->free[grains(size)];
    if (!block)
        return carve(pool, grains(size) * GRAIN);
    pool->free[grains(size)] = block->next;
    return block;
}

void *pool_reallocate(void *data, void *block, size_t old_size, size_t size)
{
    Pool *pool = data;
    if (block && old_size > LARGEST_POOLED && size > LARGEST_POOLED)
        return realloc(block, size);
    void *fresh = size ? take(pool, size) : NULL;
    if (!block || (size && !fresh))
        return fresh;
    if (fresh)
        memcpy(fresh, block, MIN(old_size, size));
    if (old_size > LARGEST_POOLED)
        free(block);
    else
        push(&pool->free[grains(old_size)], block);
    return fresh;
}

Pool *pool_new(void)
{
    return g_new0(Pool, 1);
}

void pool_free(Pool *pool)
{
    for (Link *chunk = pool->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    g_free(pool);
}
