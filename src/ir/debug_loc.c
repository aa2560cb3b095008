#include "ir/debug_loc.h"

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
