/* Lua's allocator. A walk makes and drops a small handle for each operand, and with malloc that is
 * a quarter of its time. The pool is bounded, so what a runaway script took can be given back. */
#pragma once

#include <stddef.h>

typedef struct Pool Pool;

Pool *pool_new(void);
/* After the Lua state has closed. */
void pool_free(Pool *pool);
/* A lua_Alloc, whose data is the pool. It also takes blocks that came from malloc. */
void *pool_reallocate(void *data, void *block, size_t old_size, size_t size);
