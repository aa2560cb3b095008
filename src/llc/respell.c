/* A dump gives only the first registers of a mask and how many more there are. That is enough to
 * know it again, so the calls of a function's first dump are paired with those of its MIR. */
#include "llc/respell.h"

#include <stdlib.h>

struct Respeller {
    GHashTable *mask_names; /* by the mask's text in a dump */
    GString *named, *numbered;
};

Respeller *respeller_new(void)
{
    Respeller *respeller = g_new(Respeller, 1);
    *respeller = (Respeller){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             g_string_new(NULL), g_string_new(NULL)};
    return respeller;
}

void respeller_free(Respeller *respeller)
{
    g_hash_table_unref(respeller->mask_names);
    g_string_free(respeller->named, true);
    g_string_free(respeller->numbered, true);
    g_free(respeller);
}

static Span text_of(const GString *string)
{
    return (Span){string->str, string->str + string->len};
}

static char *take_dumped_mask(Span *rest, Span *before)
{
    const char *start = span_find(*rest, "<regmask ");
    const char *end = start ? memchr(start, '>', rest->end - start) : NULL;
    *before = (Span){rest->start, end ? start : rest->end};
    rest->start = end ? end + 1 : rest->end;
    return end ? g_strndup(start, end + 1 - start) : NULL;
}

static void learn_masks(Respeller *respeller, Span dump, Span body)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Span before;
    for (char *text; (text = take_dumped_mask(&dump, &before));)
        g_ptr_array_add(texts, text);
    for (const char *at; (at = span_find(body, ", csr_")); body.start = at + 1)
        g_ptr_array_add(names, g_strndup(at + 2, strcspn(at + 2, ", \n")));
    for (unsigned i = 0; texts->len == names->len && i < texts->len; i++)
        g_hash_table_insert(respeller->mask_names, g_steal_pointer(&texts->pdata[i]),
                            g_steal_pointer(&names->pdata[i]));
}

static Span name_masks(Respeller *respeller, Span rest)
{
    g_string_truncate(respeller->named, 0);
    while (span_length(rest)) {
        Span before;
        g_autofree char *text = take_dumped_mask(&rest, &before);
        const char *name = text ? g_hash_table_lookup(respeller->mask_names, text) : "";
        g_string_append(span_append(respeller->named, before), name ? name : text);
    }
    return text_of(respeller->named);
}

static Span number_nodes(GString *out, Span rest, GHashTable *numbers)
{
    g_string_truncate(out, 0);
    for (const char *at; (at = memchr(rest.start, '!', span_length(rest)));) {
        char *end;
        unsigned number = strtoul(++at, &end, 10);
        void *known =
            g_ascii_isdigit(*at) ? g_hash_table_lookup(numbers, GUINT_TO_POINTER(number)) : NULL;
        span_append(out, (Span){rest.start, at});
        if (known)
            g_string_append_printf(out, "%u", GPOINTER_TO_UINT(known) - 1);
        rest.start = known ? end : at;
    }
    return text_of(span_append(out, rest));
}

Span respell(Respeller *respeller, const DumpEntry *entry, const Selected *selected,
             GHashTable *numbers)
{
    Span text = entry->text;
    if (span_find(text, "<regmask ")) {
        if (selected)
            learn_masks(respeller, text, selected->body);
        text = name_masks(respeller, text);
    }
    return numbers && g_hash_table_size(numbers) ? number_nodes(respeller->numbered, text, numbers)
                                                 : text;
}
