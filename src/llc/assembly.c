#include "llc/assembly.h"

static Span without_comment(Span line)
{
    const char *comment = memchr(line.start, ';', span_length(line));
    return span_trim((Span){line.start, comment ? comment : line.end});
}

static gboolean number_label(const GMatchInfo *match, GString *out, gpointer numbers)
{
    char *label = g_match_info_fetch(match, 0);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, label));
    number = number ? number : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, label, GUINT_TO_POINTER(number));
    g_string_append_printf(out, ".L%u", number);
    return false;
}

static bool is_label_of(Span line, const char *function)
{
    if (!span_length(line) || line.end[-1] != ':')
        return false;
    Span name = {line.start, line.end - 1};
    if (span_starts(name, "\"") && span_length(name) > 1)
        name = (Span){name.start + 1, name.end - 1};
    name.start += span_starts(name, ".L") ? strlen(".L") : 0;
    return span_is(name, function);
}

static void add_line(Assembly *assembly, AssemblyPart part, Span line)
{
    char *text = g_strndup(line.start, span_length(line));
    g_ptr_array_add(assembly->parts[part], g_strdelimit(text, "\t", ' '));
}

static void read_code(Assembly *assembly, Span text, const char *function)
{
    g_autoptr(GRegex) label = g_regex_new("\\.L(BB\\d+_|post_getpc|tmp)\\d+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (span_length(text) && !is_label_of(without_comment(span_take_line(&text)), function))
        continue;
    while (span_length(text)) {
        Span line = without_comment(span_take_line(&text));
        if (span_starts(line, ".Lfunc_end"))
            return;
        if (span_starts(line, ".amdhsa_"))
            add_line(assembly, ASSEMBLY_DESCRIPTOR, line);
        if (!span_length(line) || (*line.start == '.' && !span_starts(line, ".LBB")))
            continue;
        g_autofree char *numbered = g_regex_replace_eval(
            label, line.start, (gssize)span_length(line), 0, 0, number_label, numbers, NULL);
        add_line(assembly, ASSEMBLY_CODE, numbered ? span_of(numbered) : line);
        assembly->instr_count += line.end[-1] != ':';
    }
}

static void read_resources(Assembly *assembly, Span text, const char *function)
{
    g_autofree char *plain = g_strdup_printf(".set %s.", function);
    g_autofree char *local = g_strdup_printf(".set .L%s.", function);
    while (span_length(text)) {
        Span line = without_comment(span_take_line(&text));
        if (span_starts(line, plain) || span_starts(line, local))
            add_line(assembly, ASSEMBLY_DESCRIPTOR, line);
    }
}

/* Each kernel is an item of a YAML list, whose .name comes some way down. */
static void read_metadata(Assembly *assembly, Span text, const char *function)
{
    static const char name_key[] = "    .name:";
    const char *list = span_find(text, "\namdhsa.kernels:\n");
    text.start = list ? list + strlen("\namdhsa.kernels:\n") : text.end;
    for (bool is_ours = false; span_length(text);) {
        Span line = span_take_line(&text);
        if (!span_starts(line, "    ")) {
            if (is_ours)
                return;
            g_ptr_array_set_size(assembly->parts[ASSEMBLY_METADATA], 0);
        }
        if (span_starts(line, name_key))
            is_ours = span_is(span_trim((Span){line.start + strlen(name_key), line.end}), function);
        add_line(assembly, ASSEMBLY_METADATA, span_trim(line));
    }
    g_ptr_array_set_size(assembly->parts[ASSEMBLY_METADATA], 0);
}

void assembly_read(Assembly *assembly, Span text, const char *function)
{
    *assembly = (Assembly){0};
    for (int part = 0; part < ASSEMBLY_PART_COUNT; part++)
        assembly->parts[part] = g_ptr_array_new_with_free_func(g_free);
    read_code(assembly, text, function);
    read_resources(assembly, text, function);
    read_metadata(assembly, text, function);
}

void assembly_clear(Assembly *assembly)
{
    for (int part = 0; part < ASSEMBLY_PART_COUNT; part++)
        g_clear_pointer(&assembly->parts[part], g_ptr_array_unref);
}

static void add_surplus(GPtrArray *out, const char *mark, const GPtrArray *lines,
                        const GPtrArray *others)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < others->len; i++) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, others->pdata[i]));
        g_hash_table_insert(counts, others->pdata[i], GUINT_TO_POINTER(count + 1));
    }
    for (unsigned i = 0; i < lines->len; i++) {
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, lines->pdata[i]));
        if (count)
            g_hash_table_insert(counts, lines->pdata[i], GUINT_TO_POINTER(count - 1));
        else
            g_ptr_array_add(out, g_strconcat(mark, lines->pdata[i], NULL));
    }
}

GPtrArray *assembly_differences(const Assembly *before, const Assembly *after, AssemblyPart part)
{
    GPtrArray *out = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *old = before->parts[part], *now = after->parts[part];
    add_surplus(out, "- ", old, now);
    add_surplus(out, "+ ", now, old);
    for (unsigned i = 0; !out->len && i < old->len; i++)
        if (!g_str_equal(old->pdata[i], now->pdata[i])) {
            g_ptr_array_add(out, g_strconcat("- ", old->pdata[i], NULL));
            g_ptr_array_add(out, g_strconcat("+ ", now->pdata[i], NULL));
        }
    return out;
}
