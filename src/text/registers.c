#include "text/registers.h"

#include "text/parse/parser.h"

typedef struct Entry {
    Span text, id, rc, flags;
} Entry;

/* Here the parser's line is the whole list. Flow and block style differ only in punctuation. */
static bool skip_punctuation(Parser *p)
{
    bool starts_entry = false;
    const char *at = p->at;
    for (; at < p->end && !g_ascii_isalpha(*at); at++) {
        starts_entry |= *at == '-' || *at == '{';
        if (*at == '#')
            at = span_take_line(&(Span){at, p->end}).end - 1;
    }
    p->at = at;
    return starts_entry;
}

static Span take_value(Parser *p)
{
    while (peek(p) == ' ' || peek(p) == '\t')
        p->at++;
    Span list = peek(p) < ' ' ? span_trim(rest_of_line(p)) : span_of("");
    if (span_starts(list, "- WWM_REG")) { /* flags in block style */
        const char *start = p->at;
        p->at = list.start + strlen("- WWM_REG");
        return (Span){start, p->at};
    }
    char first = peek(p);
    if (first != '\'' && first != '"' && first != '[') {
        Span word = take_word(p);
        while (peek(p) != ',' && !strchr("}#\r\n", peek(p)))
            p->at++;
        return word;
    }
    const char *start = p->at;
    const char *close = memchr(start + 1, first == '[' ? ']' : first, p->end - start - 1);
    p->at = close ? close + 1 : p->end;
    return first == '[' ? (Span){start, p->at} : (Span){start + 1, MAX(start + 1, p->at - 1)};
}

/* A short cut for the line that llc writes for nearly every register: half of a file's lines. */
static bool take_usual_entry(Parser *list, Entry *entry)
{
    Parser p = *list;
    take(&p, "  - { ");
    if (!take(&p, "id: "))
        return false;
    entry->text.start = p.at - strlen("id: ");
    entry->id = take_word(&p);
    if (!take(&p, ", class: "))
        return false;
    entry->rc = take_word(&p);
    if (!take(&p, ", preferred-register: '', flags: [  ] }\n"))
        return false;
    entry->flags = (Span){p.at - strlen("[  ] }\n"), p.at - strlen(" }\n")};
    entry->text.end = entry->flags.end;
    list->at = p.at;
    return true;
}

static bool next_entry(Parser *p, Entry *entry)
{
    if (take_usual_entry(p, entry))
        return true;
    skip_punctuation(p);
    *entry = (Entry){.text = {p->at, p->at}};
    while (p->at < p->end) {
        Span key = take_word(p);
        skip_blanks(p);
        Span value = take(p, ":") ? take_value(p) : (Span){0};
        if (span_is(key, "id"))
            entry->id = value;
        else if (span_is(key, "class"))
            entry->rc = value;
        else if (span_is(key, "flags"))
            entry->flags = value;
        entry->text.end = p->at;
        if (skip_punctuation(p))
            break;
    }
    return span_length(entry->text);
}

static Span list_of(const Section *section)
{
    return (Span){section->key.end, section->text.end};
}

static bool is_flagged(const Entry *entry)
{
    return span_length(entry->flags) > strlen("WWM_REG") && span_find(entry->flags, "WWM_REG");
}

static bool read_id(const Parser *list, const Entry *entry, uint32_t *number)
{
    Parser p = {
        .source = list->source, .at = entry->id.start, .end = entry->id.end, .error = list->error};
    if (entry->id.start && entry->rc.start && span_length(entry->rc))
        return parser_number(&p, "register", number);
    parser_fail(&p, entry->text, "a register needs an id and a class");
    return false;
}

bool registers_read(Function *fn, const Section *section, GError **error)
{
    Span list = list_of(section);
    Parser p = {
        .fn = fn, .source = section->source, .at = list.start, .end = list.end, .error = error};
    for (Entry entry; next_entry(&p, &entry);) {
        uint32_t number = 0;
        if (!read_id(&p, &entry, &number))
            return false;
        if (vreg_find_number(fn, number))
            return parser_fail(&p, entry.id, "%%%u is listed twice", number);
        VReg *vreg = vreg_of(fn, edit_declare_vreg(fn, (Span){0}, number));
        vreg->kind = (VRegKind){.rc = class_intern(entry.rc), .whole_wave = is_flagged(&entry)};
        vreg->entry = entry.text;
    }
    return true;
}

typedef struct ListWriter {
    Patchwork *out;
    const Function *fn;
    const char *copied; /* how far the section has been written */
    const char *newline;
    uint64_t *listed; /* by index */
} ListWriter;

static void substitute(ListWriter *writer, Span former, const char *text)
{
    patchwork_append(writer->out, (Span){writer->copied, former.start});
    g_string_append(writer->out->text, text);
    writer->copied = former.end;
}

static void update_flags(ListWriter *writer, const Entry *entry, const VReg *vreg)
{
    if (is_flagged(entry) == vreg->kind.whole_wave)
        return;
    if (entry->flags.start) {
        const char *none = *entry->flags.start == '[' ? "[  ]" : " [  ]";
        substitute(writer, entry->flags, vreg->kind.whole_wave ? "[ WWM_REG ]" : none);
        return;
    }
    const char *key = entry->text.start, *line = key;
    while (line[-1] == ' ' || line[-1] == '-')
        line--;
    Label separator = line[-1] == '\n'
                          ? label_printf("%s%*s", writer->newline, (int)(key - line), "")
                          : (Label){", "};
    Span end = {entry->text.end, entry->text.end};
    substitute(writer, end, label_printf("%sflags: [ WWM_REG ]", separator.text).text);
}

static void update_entries(ListWriter *writer, Source *source, Span entries)
{
    Parser p = {.source = source, .at = entries.start, .end = entries.end};
    for (Entry entry; next_entry(&p, &entry);) {
        uint32_t number = 0;
        Reg reg = read_id(&p, &entry, &number) ? vreg_find_number(writer->fn, number) : NO_REG;
        if (!reg)
            continue;
        const VReg *vreg = vreg_of(writer->fn, reg);
        bool flags_first = entry.flags.start && entry.flags.start < entry.rc.start;
        bitset_add(writer->listed, reg_index(reg));
        if (flags_first)
            update_flags(writer, &entry, vreg);
        substitute(writer, entry.rc, class_name(vreg->kind.rc));
        if (!flags_first)
            update_flags(writer, &entry, vreg);
    }
}

/* In the list as it was read, each register knows its entry, and few of them change. */
static void update_changed_entries(ListWriter *writer, Source *source)
{
    for (unsigned i = 0; i < vreg_count(writer->fn); i++) {
        const VReg *vreg = vreg_of(writer->fn, reg_of_index(i));
        if (!vreg->entry.start)
            continue;
        bitset_add(writer->listed, i);
        if (!vreg_kind_same(&vreg->kind, &vreg->kind_as_read))
            update_entries(writer, source, vreg->entry);
    }
}

/* Where there is a list, new registers join it, for llc renumbers those that it lacks. */
static bool needs_entry(const Function *fn, Reg reg, bool has_list, bool as_read)
{
    const VReg *vreg = vreg_of(fn, reg);
    bool mentioned = vreg_has_operands(fn, reg);
    if (!vreg->exists || vreg->name || !vreg->kind.rc)
        return false;
    if (vreg->kind.whole_wave && mentioned)
        return true;
    return has_list && (as_read ? !vreg->kind_as_read.rc : mentioned);
}

static void print_entry(GString *out, const VReg *vreg, bool lists_flags)
{
    g_string_append_printf(out, "{ id: %u, class: %s%s }", vreg->number, class_name(vreg->kind.rc),
                           vreg->kind.whole_wave ? ", preferred-register: '', flags: [ WWM_REG ]"
                           : lists_flags         ? ", preferred-register: '', flags: [  ]"
                                                 : "");
}

/* The end of the list's last line, before any comments; and the "  - " that starts an entry. */
static const char *find_end(Span text, Span *dash)
{
    const char *end = text.start;
    while (text.start < text.end) {
        Span line = span_take_line(&text), content = span_trim(line);
        if (span_length(content) && *content.start != '#')
            end = content.end;
        if (!dash->start && span_starts(content, "- "))
            *dash = (Span){line.start, content.start + strlen("- ")};
    }
    return end;
}

static void add_entries(ListWriter *writer, const Section *section, const GPtrArray *missing)
{
    Span dash = {0}, list = section ? list_of(section) : (Span){0};
    const char *end = section ? find_end(list, &dash) : NULL;
    Parser p = {.at = list.start, .end = list.end};
    Entry first;
    bool has_entries = next_entry(&p, &first), is_flow = has_entries && !dash.start;
    if (!section) {
        g_string_append(writer->out->text, "registers:");
    } else if (!has_entries) {
        substitute(writer, (Span){list.start, end}, ":");
    } else {
        const char *close = is_flow ? memrchr(list.start, ']', end - list.start) : NULL;
        end = MAX(close ? close : end, writer->copied);
        substitute(writer, (Span){end, end}, "");
    }
    for (unsigned i = 0; i < missing->len; i++) {
        if (is_flow)
            g_string_append(writer->out->text, ", ");
        else
            g_string_append_printf(writer->out->text, "%s%.*s", writer->newline,
                                   SPAN_ARGS(dash.start ? dash : span_of("  - ")));
        print_entry(writer->out->text, missing->pdata[i], first.flags.start);
    }
    if (!section)
        g_string_append(writer->out->text, writer->newline);
}

void registers_write(Patchwork *out, const Function *fn, const Section *section,
                     const char *newline)
{
    g_autofree uint64_t *listed = g_new0(uint64_t, BITSET_WORDS(vreg_count(fn)) + 1);
    ListWriter writer = {out, fn, section ? section->text.start : NULL, newline, listed};
    bool as_read = section && section->text.start >= fn->document.start &&
                   section->text.start < fn->document.end;
    if (as_read)
        update_changed_entries(&writer, section->source);
    else if (section)
        update_entries(&writer, section->source, list_of(section));

    bool has_list = section && span_find(list_of(section), "id:");
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (unsigned i = 0; i < vreg_count(fn); i++)
        if (!bitset_has(listed, i) && needs_entry(fn, reg_of_index(i), has_list, as_read))
            g_ptr_array_add(missing, fn->vregs->pdata[i]);
    if (missing->len)
        add_entries(&writer, section, missing);
    if (section)
        patchwork_append(out, (Span){writer.copied, section->text.end});
}
