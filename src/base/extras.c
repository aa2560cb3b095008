#include "base/extras.h"

int extras_intern(Extras *extras, Span name, unsigned limit)
{
    if (!extras->names)
        *extras = (Extras){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_autofree char *text = g_strndup(name.start, span_length(name));
    void *number;
    if (g_hash_table_lookup_extended(extras->numbers, text, NULL, &number))
        return GPOINTER_TO_INT(number);
    if (extras->names->len == limit)
        return -1;
    g_hash_table_insert(extras->numbers, text, GINT_TO_POINTER(extras->names->len));
    g_ptr_array_add(extras->names, g_steal_pointer(&text));
    return extras->names->len - 1;
}
