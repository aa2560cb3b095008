#include "script/pool.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { GRAIN = 8, LARGEST_POOLED = 128 };

#ifdef __SANITIZE_ADDRESS__
enum { POOL_BYTES = GRAIN }; /* so that it sees the use of a freed object */
#else
enum { POOL_BYTES = 8 << 20 };
#endif

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

struct Pool {
    FreeBlock *free[LARGEST_POOLED / GRAIN + 1]; /* by size, in grains */
    size_t used;
    char *bytes;
};

static size_t grains(size_t size)
{
    return (size + GRAIN - 1) / GRAIN;
}

static bool is_pooled(const Pool *pool, const void *block)
{
    return (uintptr_t)block - (uintptr_t)pool->bytes < POOL_BYTES;
}

static void *take(Pool *pool, size_t size)
{
    FreeBlock *block = size <= LARGEST_POOLED ? pool->free[grains(size)] : NULL;
    if (block) {
        pool->free[grains(size)] = block->next;
        return block;
    }
    if (size > LARGEST_POOLED || pool->used + size > POOL_BYTES)
        return malloc(size);
    char *fresh = pool->bytes + pool->used;
    pool->used += grains(size) * GRAIN;
    return fresh;
}

static void give_back(Pool *pool, FreeBlock *block, size_t size)
{
    if (is_pooled(pool, block)) {
        block->next = pool->free[grains(size)];
        pool->free[grains(size)] = block;
    } else {
        free(block);
    }
}

void *pool_reallocate(void *data, void *block, size_t old_size, size_t size)
{
    Pool *pool = data;
    if (!size) {
        give_back(pool, block, old_size);
        return NULL;
    }
    if (block && !is_pooled(pool, block))
        return realloc(block, size);
    void *fresh = take(pool, size);
    if (block && fresh) {
        memcpy(fresh, block, MIN(old_size, size));
        give_back(pool, block, old_size);
    }
    return fresh;
}

Pool *pool_new(void)
{
    Pool *pool = g_new0(Pool, 1);
    pool->bytes = g_malloc(POOL_BYTES);
    return pool;
}

void pool_free(Pool *pool)
{
    g_free(pool->bytes);
    g_free(pool);
}
