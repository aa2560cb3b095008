#include "text/renumber.h"

#include <stdlib.h>

static const struct {
    const char *reference, *section;
} spellings[NUMBERED_COUNT] = {
    [NUMBERED_VREG] = {"%", "registers:"},
    [NUMBERED_BLOCK] = {"%bb.", "body:"},
    [NUMBERED_STACK] = {"%stack.", "stack:"},
    [NUMBERED_FIXED_STACK] = {"%fixed-stack.", "fixedStack:"},
};

void renumber_map(Renumbering *renumbering, Numbered kind, uint32_t from, uint32_t to)
{
    struct NumberMap *map = &renumbering->maps[kind];
    if (!map->numbers) {
        map->numbers = g_hash_table_new(NULL, NULL);
        map->taken = g_hash_table_new(NULL, NULL);
    }
    g_hash_table_insert(map->numbers, GUINT_TO_POINTER(from), GUINT_TO_POINTER(to));
    g_hash_table_add(map->taken, GUINT_TO_POINTER(to));
    map->next_free = MAX(map->next_free, to + 1);
}

void renumber_clear(Renumbering *renumbering)
{
    for (int kind = 0; kind < NUMBERED_COUNT; kind++) {
        g_clear_pointer(&renumbering->maps[kind].numbers, g_hash_table_unref);
        g_clear_pointer(&renumbering->maps[kind].taken, g_hash_table_unref);
    }
}

static uint32_t translate(Renumbering *renumbering, Numbered kind, uint32_t number)
{
    const struct NumberMap *map = &renumbering->maps[kind];
    void *mapped;
    if (!map->numbers)
        return number;
    if (g_hash_table_lookup_extended(map->numbers, GUINT_TO_POINTER(number), NULL, &mapped))
        return GPOINTER_TO_UINT(mapped);
    uint32_t to =
        g_hash_table_contains(map->taken, GUINT_TO_POINTER(number)) ? map->next_free : number;
    renumber_map(renumbering, kind, number, to);
    return to;
}

/* What a number stands for, given its line up to it and the section that it is in. */
static Numbered kind_of(Span before, Numbered section)
{
    for (int kind = 0; kind < NUMBERED_COUNT; kind++)
        if (span_ends(before, spellings[kind].reference))
            return kind;
    if (section == NUMBERED_BLOCK)
        return span_ends(before, " bb.") && span_is(span_trim(before), "bb.") ? section
                                                                              : NUMBERED_COUNT;
    while (span_take_suffix(&before, " "))
        ;
    return span_ends(before, " id:") || span_ends(before, "{id:") ? section : NUMBERED_COUNT;
}

static Numbered section_of(Span line, Numbered current)
{
    if (!g_ascii_isalpha(*line.start))
        return current;
    for (int kind = 0; kind < NUMBERED_COUNT; kind++)
        if (span_starts(line, spellings[kind].section))
            return kind;
    return NUMBERED_COUNT;
}

static void renumber_line(Renumbering *renumbering, GString *out, Span line, Numbered section)
{
    const char *copied = line.start;
    char quote = 0;
    for (const char *at = line.start; at < line.end; at++) {
        if ((*at == '"' || *at == '`') && (!quote || quote == *at))
            quote = quote ? 0 : *at;
        bool starts_number =
            !quote && g_ascii_isdigit(*at) && at > line.start && !g_ascii_isalnum(at[-1]);
        Numbered kind = starts_number ? kind_of((Span){line.start, at}, section) : NUMBERED_COUNT;
        if (kind == NUMBERED_COUNT)
            continue;
        char *end;
        uint32_t number = translate(renumbering, kind, strtoul(at, &end, 10));
        g_string_append_printf(out, "%.*s%u", (int)(at - copied), copied, number);
        copied = MIN(end, line.end);
    }
    g_string_append_len(out, copied, line.end - copied);
}

char *renumber_text(Renumbering *renumbering, Span text)
{
    GString *out = g_string_sized_new(span_length(text));
    for (Numbered section = NUMBERED_COUNT; span_length(text);) {
        Span line = span_take_line(&text);
        section = section_of(line, section);
        renumber_line(renumbering, out, line, section);
    }
    return g_string_free(out, false);
}
