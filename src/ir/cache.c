#include "ir/cache.h"

typedef struct CacheSlot {
    const CacheKind *kind;
    void *value;
    bool holds;
} CacheSlot;

static CacheSlot *find_slot(const Function *fn, const CacheKind *kind)
{
    for (unsigned i = 0; fn->caches && i < fn->caches->len; i++)
        if (g_array_index(fn->caches, CacheSlot, i).kind == kind)
            return &g_array_index(fn->caches, CacheSlot, i);
    return NULL;
}

bool cache_always_holds(void *value G_GNUC_UNUSED, const Event *event G_GNUC_UNUSED)
{
    return true;
}

bool cache_holds_until_header(void *value G_GNUC_UNUSED, const Event *event)
{
    return event->kind != EVENT_HEADER;
}

void *cache_peek(const Function *fn, const CacheKind *kind)
{
    const CacheSlot *slot = find_slot(fn, kind);
    return slot && slot->holds ? slot->value : NULL;
}

static void empty_slot(CacheSlot *slot)
{
    if (slot->value)
        slot->kind->free(g_steal_pointer(&slot->value));
}

void *cache_get(Function *fn, const CacheKind *kind)
{
    CacheSlot *slot = find_slot(fn, kind);
    if (slot && slot->holds)
        return slot->value;
    if (!fn->caches)
        fn->caches = g_array_new(false, false, sizeof(CacheSlot));
    if (slot)
        empty_slot(slot);
    else
        g_array_append_vals(fn->caches, &(CacheSlot){.kind = kind}, 1);
    void *value = kind->make(fn); /* which may add slots, and so move this one */
    *find_slot(fn, kind) = (CacheSlot){kind, value, true};
    return value;
}

void cache_notify(Function *fn, const Event *event)
{
    for (unsigned i = 0; fn->caches && i < fn->caches->len; i++) {
        CacheSlot *slot = &g_array_index(fn->caches, CacheSlot, i);
        slot->holds = slot->holds && slot->kind->observe && slot->kind->observe(slot->value, event);
    }
}

void cache_free_all(Function *fn)
{
    for (unsigned i = 0; fn->caches && i < fn->caches->len; i++)
        empty_slot(&g_array_index(fn->caches, CacheSlot, i));
    g_clear_pointer(&fn->caches, g_array_unref);
}
