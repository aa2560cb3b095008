#include "base/arena.h"

#include <glib.h>
#include <sanitizer/asan_interface.h>

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    char data[];
} ArenaChunk;

enum { SMALLEST_CHUNK = 4096, LARGEST_CHUNK = 1 << 20 };

/* AddressSanitizer is told which bytes are handed out, and a gap lets it see an overrun. */
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
enum { GAP = 16 };
#else
enum { GAP = 0 };
#endif

/* Chunks grow with the arena, so that 10,000 small functions waste little and a huge one is quick.
 */
G_GNUC_NO_INLINE static void add_chunk(Arena *arena, size_t needed)
{
    size_t size = MAX(needed, CLAMP(arena->size / 16, SMALLEST_CHUNK, LARGEST_CHUNK));
    ArenaChunk *chunk = g_malloc0(sizeof *chunk + size);
    chunk->older = arena->chunks;
    ASAN_POISON_MEMORY_REGION(chunk->data, size);
    *arena = (Arena){chunk->data, chunk->data + size, chunk, arena->size + size};
}

void *arena_alloc(Arena *arena, size_t size)
{
    size_t taken = (MAX(size, 1) + GAP + sizeof(void *) - 1) & -sizeof(void *);
    if (taken > (size_t)(arena->end - arena->next))
        add_chunk(arena, taken);
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(arena->next - taken, size);
    return arena->next - taken;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, Span text)
{
    char *copy = arena_alloc(arena, span_length(text) + 1);
    return text.start ? memcpy(copy, text.start, span_length(text)) : copy;
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        g_free(chunk);
    }
    *arena = (Arena){0};
}
