#include "text/header.h"

#include "ir/cache.h"
#include "ir/edit.h"
#include "text/yaml.h"

const Section *header_section(const Function *fn, const char *key)
{
    for (unsigned i = 0; i < fn->header->count; i++)
        if (span_is(fn->header->sections[i].key, key))
            return &fn->header->sections[i];
    return NULL;
}

static void *make_values(Function *fn G_GNUC_UNUSED)
{
    return json_object();
}

static void free_values(void *values)
{
    json_decref(values);
}

static bool values_hold(void *values G_GNUC_UNUSED, const Event *event)
{
    return event->kind != EVENT_HEADER;
}

static json_t *parsed_values(Function *fn)
{
    static const CacheKind kind = {make_values, free_values, values_hold};
    return cache_get(fn, &kind);
}

static json_t *remember(json_t *values, const char *key, json_t *value)
{
    json_object_set_new(values, key, value ? value : json_null());
    return value;
}

json_t *header_value(Function *fn, const char *key)
{
    json_t *values = parsed_values(fn), *value = json_object_get(values, key);
    if (value)
        return json_is_null(value) ? NULL : value;
    const Section *section = header_section(fn, key);
    return remember(values, key, section ? yaml_value_of(section->text) : NULL);
}

/* The lines of one member of a mapping in block style: its own, and those that are indented more.
 */
static Span find_member(Span lines, const char *member)
{
    Span found = {0};
    for (size_t indent = SIZE_MAX; lines.start < lines.end;) {
        Span line = span_take_line(&lines), content = span_trim(line);
        if (!span_length(content) || strchr("#-", *content.start) ||
            (size_t)(content.start - line.start) > indent)
            continue;
        if (found.start)
            return (Span){found.start, line.start};
        indent = content.start - line.start;
        if (span_starts(content, member) && strchr(": ", content.start[strlen(member)]))
            found = (Span){line.start, lines.end};
    }
    return found;
}

json_t *header_member(Function *fn, const char *key, const char *member)
{
    g_autofree char *path = g_strconcat(key, " ", member, NULL);
    json_t *values = parsed_values(fn), *value = json_object_get(values, path);
    if (value)
        return json_is_null(value) ? NULL : value;
    const Section *section = header_section(fn, key);
    if (!section)
        return NULL;
    Span lines = section->text, first = span_take_line(&lines);
    if (span_find(first, "{") || span_starts(span_trim(lines), "{"))
        return json_object_get(header_value(fn, key), member);
    Span text = find_member(lines, member);
    return remember(values, path, text.start ? yaml_value_of(text) : NULL);
}

bool header_flag(const Function *fn, const char *key, bool fallback)
{
    const Section *section = header_section(fn, key);
    if (!section)
        return fallback;
    Span value = span_trim((Span){section->key.end, section->text.end});
    value = span_trim((Span){value.start + strlen(":"), value.end});
    return span_starts(value, "true") || (fallback && !span_starts(value, "false"));
}

const char *header_info(Function *fn, const char *key)
{
    return json_string_value(header_member(fn, "machineFunctionInfo", key));
}

Reg header_info_reg(Function *fn, const char *key)
{
    return header_reg(header_member(fn, "machineFunctionInfo", key));
}

Reg header_reg(const json_t *scalar)
{
    const char *text = json_string_value(scalar);
    Reg reg;
    return text && *text == '$' && phys_parse(span_of(text + 1), &reg) ? reg : NO_REG;
}

/* The comments after a section's value are about what follows, and stay when it is replaced. */
static Span trailing_comments(Span text)
{
    Span comments = {text.end, text.end};
    while (text.start < text.end) {
        Span content = span_trim(span_take_line(&text));
        if (span_length(content) && *content.start != '#')
            comments.start = text.start;
    }
    return comments;
}

static Section make_section(Function *fn, const char *text, Span comments)
{
    char *joined = g_strdup_printf("%s%.*s", text, SPAN_ARGS(comments));
    g_autoptr(Source) source = source_take("<header>", joined, strlen(joined));
    function_keep_source(fn, source);
    const char *key = joined + strspn(joined, " ");
    return (Section){{key, key + (*text ? strcspn(key, ": ") : 0)}, source->text, source};
}

void header_set(Function *fn, const char *key, const char *text)
{
    const Header *former = fn->header;
    const Section *replaced = header_section(fn, key), *body = header_section(fn, "body");
    if (!replaced && !text)
        return;
    const Section *at = replaced ? replaced : body;
    unsigned index = at ? at - former->sections : former->count;
    Section *sections = ARENA_NEW(&fn->arena, Section, former->count + 1);
    unsigned count = 0;
    for (unsigned i = 0; i <= former->count; i++) {
        Span comments = replaced && i == index ? trailing_comments(replaced->text) : span_of("");
        if (i == index && (text || span_length(comments)))
            sections[count++] = make_section(fn, text ? text : "", comments);
        if (i < former->count && &former->sections[i] != replaced)
            sections[count++] = former->sections[i];
    }
    edit_set_header(fn, arena_copy(&fn->arena, &(Header){count, sections}, sizeof(Header)));
}
