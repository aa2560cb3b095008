#include "analysis/cfg/bundle.h"

#include "analysis/cfg/point.h"
#include "ir/cache.h"

typedef struct KnownBundles {
    GHashTable *by_member; /* of Bundle * */
    Arena arena;
} KnownBundles;

static void *make_bundles(G_GNUC_UNUSED Function *fn)
{
    KnownBundles *known = g_new0(KnownBundles, 1);
    known->by_member = g_hash_table_new(NULL, NULL);
    return known;
}

static void free_bundles(void *value)
{
    KnownBundles *known = value;
    g_hash_table_unref(known->by_member);
    arena_free(&known->arena);
    g_free(known);
}

static bool observe_bundles(G_GNUC_UNUSED void *value, const Event *event)
{
    return !event->instr || !instr_is_bundled(event->instr);
}

static const Bundle *learn_bundle(KnownBundles *known, Instr *member)
{
    Bundle *bundle = ARENA_NEW(&known->arena, Bundle, 1);
    const Instr *end = point_after_bundle(member).before;
    bundle->first = point_before_bundle(member).before;
    for (Instr *mi = bundle->first; mi != end; mi = mi->next) {
        g_hash_table_insert(known->by_member, mi, bundle);
        bundle->last = mi;
    }
    return bundle;
}

Bundle bundle_of(Function *fn, Instr *mi)
{
    static const CacheKind kind = {make_bundles, free_bundles, observe_bundles};
    if (!instr_is_bundled(mi))
        return (Bundle){mi, mi};
    KnownBundles *known = cache_get(fn, &kind);
    const Bundle *bundle = g_hash_table_lookup(known->by_member, mi);
    return bundle ? *bundle : *learn_bundle(known, mi);
}
