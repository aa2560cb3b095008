#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

void memory_prefer_huge_pages(void)
{
#if defined M_TOP_PAD && defined MADV_HUGEPAGE
    enum { HUGE_PAGE = 2 << 20, HEAP = 30 << 20 };
    mallopt(M_MMAP_THRESHOLD, HEAP + HUGE_PAGE / 2);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP);
    /* The heap grows to hold this, and then stays that large. No page of it is touched yet. */
    char *room = malloc(HEAP);
    if (!room)
        return;
    size_t lead = -(uintptr_t)room % HUGE_PAGE;
    madvise(room + lead, HEAP - HUGE_PAGE, MADV_HUGEPAGE);
    /* What lies before the first huge page stays allocated, so that nothing lands there. */
    static char *volatile filler __attribute__((used));
    filler = realloc(room, lead + 1);
#endif
}
