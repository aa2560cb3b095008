#include "ir/debug_loc.h"

#include "ir/cache.h"
#include "ir/tokens.h"

#define KEYWORD "debug-location "

/* llc prints the location last. */
const char *debug_loc_tail(const Instr *mi)
{
    return mi->tail ? strstr(mi->tail, KEYWORD) : NULL;
}

Span debug_loc_node(const Instr *mi)
{
    const char *tail = debug_loc_tail(mi);
    return tail ? span_trim(span_of(tail + strlen(KEYWORD))) : (Span){0};
}

static void *make_comments(Function *fn G_GNUC_UNUSED)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static const CacheKind comments_kind = {make_comments, (GDestroyNotify)g_hash_table_unref,
                                        cache_always_holds};

void debug_loc_keep_comments(Function *fn, Span dump)
{
    for (const char *found; (found = span_find(dump, KEYWORD));) {
        dump.start = found + strlen(KEYWORD);
        Span line = span_trim(span_take_line(&dump));
        Label node = span_label(span_take_balanced(&line, "; "));
        GHashTable *comments = cache_get(fn, &comments_kind);
        if (g_hash_table_contains(comments, node.text))
            continue;
        span_take_balanced(&line, ";");
        if (!span_take_prefix(&line, "; "))
            continue;
        /* The line of a DBG_VALUE's variable, an address or a bundle's brace may follow. */
        static const char *const trailers[] = {" line no:", "; ", " {"};
        for (size_t i = 0; i < G_N_ELEMENTS(trailers); i++)
            line.end = span_find(line, trailers[i]) ?: line.end;
        line = span_trim(line);
        g_hash_table_insert(comments, g_strdup(node.text),
                            g_strndup(line.start, span_length(line)));
    }
}

const char *debug_loc_comment(const Function *fn, Span node)
{
    GHashTable *comments = cache_peek(fn, &comments_kind);
    return comments ? g_hash_table_lookup(comments, span_label(node).text) : NULL;
}
