/* Memory that is handed out in small pieces and freed all at once. A zeroed Arena is empty. */
#pragma once

#include "base/span.h"

typedef struct Arena {
    char *next, *end;
    struct ArenaChunk *chunks;
    size_t size;
} Arena;

/* The memory is zeroed, and aligned for pointers and 64-bit integers. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, Span text);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))
