/* Finding the dumps in a log, among whatever else was printed there. */
#include "text/dump/dump.h"

#include "base/limits.h"
#include "text/margin.h"
#include "text/paste.h"

enum { COMPLAINT_BYTES = 4000 };

struct DumpReader {
    char *log;
    DumpListener *listener;
    void *data;

    GString *partial; /* a line whose end has not yet arrived */
    unsigned line;
    GString *margin; /* an example of what stands before each line, or empty */
    GString *uncoloured;

    GString *pass, *title; /* of the banner that waits for its function; empty if none does */
    DumpKind kind;
    bool has_seen_banner;

    GString *function, *text; /* the text is empty outside a function */
    GString *previous_text;
    unsigned first_line;
    bool is_diff; /* -print-changed=diff puts ' ', '+' or '-' before each line */

    GString *ir_text; /* the last dump of a module, or else the last `define` line */
    IrModule *ir;     /* its index, once an entry has needed it */
    bool has_module, is_in_module;

    TargetFlags target;
    char *ignored_cpu;
    GString *complaints;
};

DumpReader *dump_reader_new(const char *log, DumpListener *listener, void *data)
{
    DumpReader *reader = g_new(DumpReader, 1);
    *reader = (DumpReader){
        .log = g_strdup(log),
        .listener = listener,
        .data = data,
        .partial = g_string_new(NULL),
        .margin = g_string_new(NULL),
        .uncoloured = g_string_new(NULL),
        .ir_text = g_string_new(NULL),
        .pass = g_string_new(NULL),
        .title = g_string_new(NULL),
        .function = g_string_new(NULL),
        .text = g_string_new(NULL),
        .previous_text = g_string_new(NULL),
        .complaints = g_string_new(NULL),
    };
    return reader;
}

void dump_reader_free(DumpReader *reader)
{
    GString *strings[] = {reader->partial,    reader->pass,   reader->title,
                          reader->function,   reader->text,   reader->previous_text,
                          reader->complaints, reader->margin, reader->uncoloured,
                          reader->ir_text};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_string_free(strings[i], true);
    ir_module_free(reader->ir);
    target_flags_clear(&reader->target);
    g_free(reader->ignored_cpu);
    g_free(reader->log);
    g_free(reader);
}

const TargetFlags *dump_reader_target(const DumpReader *reader)
{
    return &reader->target;
}

const char *dump_reader_complaints(const DumpReader *reader)
{
    return reader->complaints->str;
}

static void assign(GString *string, Span text)
{
    span_append(g_string_truncate(string, 0), text);
}

static Span text_of(const GString *string)
{
    return (Span){string->str, string->str + string->len};
}

static const char *find_last(Span text, const char *wanted)
{
    return g_strrstr_len(text.start, (gssize)span_length(text), wanted);
}

static bool deliver(DumpReader *reader, DumpKind kind, GError **error)
{
    /* Under -debug, passes print the function halfway through their work. */
    bool is_stray = !reader->pass->len && reader->has_seen_banner;
    if (!reader->ir && reader->ir_text->len)
        reader->ir = ir_module_new(text_of(reader->ir_text));
    DumpEntry entry = {
        .kind = kind,
        .function = reader->function->str,
        .pass = reader->pass->len ? reader->pass->str : "unknown",
        .title = reader->title->str,
        .log = reader->log,
        .line = reader->first_line,
        .text = text_of(reader->text),
        .ir = reader->ir,
        .ignored_cpu = reader->ignored_cpu,
        .repeats = kind != DUMP_CUT_SHORT && g_string_equal(reader->text, reader->previous_text),
    };
    bool ok = is_stray || reader->listener(&entry, reader->data, error);
    if (!is_stray && reader->text->len) {
        GString *spare = reader->previous_text;
        reader->previous_text = reader->text;
        reader->text = spare;
    }
    g_string_truncate(reader->text, 0);
    g_string_truncate(reader->pass, 0);
    g_string_truncate(reader->title, 0);
    reader->kind = DUMP_AFTER;
    return ok;
}

/* "Greedy Register Allocator (greedy)", or only a title. */
static void name_pass(DumpReader *reader, Span words)
{
    const char *bracket = find_last(words, " (");
    Span pass = words;
    if (bracket && span_take_suffix(&pass, ")")) {
        pass.start = bracket + strlen(" (");
        words.end = bracket;
    }
    assign(reader->title, words);
    assign(reader->pass, pass);
    g_strdelimit(reader->pass->str, " ", '-');
}

/* What follows "*** IR Dump ": "After TITLE (NAME) on FUNCTION omitted because no change ***". */
static bool read_banner(DumpReader *reader, Span words, GError **error)
{
    reader->kind = span_take_prefix(&words, "Before ") ? DUMP_BEFORE : DUMP_AFTER;
    span_take_prefix(&words, "After ");
    bool names_function = !span_take_suffix(&words, ":");
    span_take_suffix(&words, " ***");
    bool is_unchanged = span_take_suffix(&words, " omitted because no change");
    bool is_filtered = span_take_suffix(&words, " filtered out");
    const char *on = span_find(words, ") on ");
    on = on ? on + 1 : names_function ? span_find(words, " on ") : NULL;
    name_pass(reader, (Span){words.start, on ? on : words.end});
    reader->has_seen_banner = true;
    if (!(is_unchanged || is_filtered) || !on)
        return true;
    assign(reader->function, (Span){on + strlen(" on "), words.end});
    return deliver(reader, is_filtered ? DUMP_FILTERED : DUMP_UNCHANGED, error);
}

static void note_value(char **value, Span line, const char *key, const char *ends)
{
    const char *start = *value ? NULL : span_find(line, key), *end;
    if (!start)
        return;
    for (end = start += strlen(key); end < line.end && !strchr(ends, *end);)
        end++;
    *value = end > start ? g_strndup(start, end - start) : NULL;
}

/* In a command line, as a crash prints it; in the IR's attributes; or in the assembly. */
static void note_target(TargetFlags *target, Span line)
{
    if (target->cpu)
        return;
    note_value(&target->cpu, line, "-mcpu=", " \"':");
    note_value(&target->cpu, line, "-target-cpu ", " ");
    note_value(&target->cpu, line, "\"target-cpu\"=\"", "\"");
    if (span_find(line, ".amdgcn_target"))
        note_value(&target->cpu, line, "--", ":\"");
    if (target->cpu && !g_str_has_prefix(target->cpu, "gfx"))
        g_clear_pointer(&target->cpu, g_free);
    if (!target->cpu)
        return;
    note_value(&target->attributes, line, "-mattr=", " \"'");
    note_value(&target->attributes, line, "\"target-features\"=\"", "\"");
}

static void note_complaint(GString *complaints, Span line)
{
    static const char *const signs[] = {
        "error: ",        "LLVM ERROR",           "Bad machine code",
        "Assertion ",     "UNREACHABLE",          "Running pass '",
        "- instruction:", "Unknown command line", "*** stack smashing"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (complaints->len + span_length(line) < COMPLAINT_BYTES && span_find(line, signs[i]) &&
            !span_find(line, "Pass Manager'")) {
            span_append(complaints, line);
            g_string_append_c(complaints, '\n');
            return;
        }
}

static void open_function(DumpReader *reader, Span line)
{
    const char *colon = find_last(line, ":"), *name = line.start + strlen(DUMP_OPENING);
    assign(reader->function, (Span){name, colon && colon >= name ? colon : line.end});
    reader->first_line = reader->line;
    span_append(reader->text, line);
    g_string_append_c(reader->text, '\n');
}

/* What stands before the opening of a function, less the mark of a diff. */
static Span margin_of_opening(Span line, const char *opening)
{
    Span before = {line.start, opening};
    span_take_prefix(&before, "\xef\xbb\xbf");
    if (span_length(before) == 1 || span_ends(before, "+"))
        before.end--;
    return before;
}

bool dump_opens_function(Span line)
{
    if (!span_find(line, DUMP_OPENING))
        return false;
    g_autoptr(GString) room = g_string_new(NULL);
    line = margin_strip_colours(line, room);
    const char *opening = span_find(line, DUMP_OPENING);
    Span before = opening ? margin_of_opening(line, opening) : line;
    return opening && (!span_length(before) || margin_is_plausible(before));
}

static void learn_margin(DumpReader *reader, Span before)
{
    assign(reader->margin, margin_is_plausible(before) ? before : span_of(""));
}

static Span without_margin(const DumpReader *reader, Span line)
{
    return reader->margin->len ? margin_strip(text_of(reader->margin), line) : line;
}

/* A banner shows the margin best, since no mark of a diff stands before it. */
static void read_opening(DumpReader *reader, Span whole, const char *opening)
{
    ptrdiff_t offset = opening - without_margin(reader, whole).start;
    if (offset < 0 || offset > 1)
        learn_margin(reader, margin_of_opening(whole, opening));
    int mark = opening - without_margin(reader, whole).start == 1 ? opening[-1] : 0;
    reader->is_diff = mark == ' ' || mark == '+';
    if (mark != '-')
        open_function(reader, (Span){opening, whole.end});
}

/* Only the lines that define things are kept. A dump of one IR function may number its attribute
 * groups otherwise than the module's did, so it counts only in a log that has no module. */
static void note_ir(DumpReader *reader, Span line)
{
    bool opens_module = span_starts(line, "; ModuleID"), defines = span_starts(line, "define ");
    if (opens_module || defines)
        g_string_truncate(reader->pass, 0); /* the banner was an IR pass's */
    reader->has_module |= opens_module;
    reader->is_in_module |= opens_module;
    if (reader->is_in_module ? span_starts(line, " ") || span_starts(line, "!")
                             : !defines || reader->has_module)
        return;
    g_clear_pointer(&reader->ir, ir_module_free);
    if (opens_module || !reader->has_module)
        g_string_truncate(reader->ir_text, 0);
    g_string_append_c(span_append(reader->ir_text, line), '\n');
}

static bool read_outside(DumpReader *reader, Span whole, GError **error)
{
    static const char banner[] = "*** IR Dump ";
    Span line = without_margin(reader, whole);
    const char *found = span_find(whole, banner);
    if (found) {
        Span before = {whole.start, found};
        if (!span_take_suffix(&before, "# "))
            span_take_suffix(&before, "; ");
        learn_margin(reader, before);
        reader->is_in_module = false;
        return read_banner(reader, (Span){found + strlen(banner), whole.end}, error);
    }
    if ((found = span_find(whole, DUMP_OPENING))) {
        reader->is_in_module = false;
        read_opening(reader, whole, found);
    } else if (span_take_prefix(&line,
                                "# After ")) { /* the verifier's way, when it finds a fault */
        name_pass(reader, line);
    } else {
        note_ir(reader, line);
        if (span_starts(line, "  %") || span_starts(line, "@") || span_starts(line, "!"))
            return true; /* IR, which is most of a log, and whose strings may say anything */
        if (span_find(line, "' is not a recognized processor"))
            note_value(&reader->ignored_cpu, line, "'", "'");
        note_target(&reader->target, line);
        note_complaint(reader->complaints, line);
    }
    return true;
}

static bool read_inside(DumpReader *reader, Span whole, GError **error)
{
    Span line = without_margin(reader, whole);
    if (reader->is_diff && span_take_prefix(&line, "-"))
        line.end = line.start;
    else if (reader->is_diff && !span_take_prefix(&line, "+"))
        span_take_prefix(&line, " ");

    if (span_length(line) && !g_ascii_isspace(*line.start) && !paste_slot_length(line)) {
        if (span_starts(line, "# End machine code"))
            return deliver(reader, reader->kind, error);
        if (span_find(line, "*** IR Dump ") || span_find(line, DUMP_OPENING) ||
            span_find(line, "PLEASE submit a bug report") || span_starts(line, "Stack dump:"))
            return deliver(reader, DUMP_CUT_SHORT, error) && read_outside(reader, whole, error);
    }

    span_append(reader->text, line);
    g_string_append_c(reader->text, '\n');
    return true;
}

static bool read_line(DumpReader *reader, Span line, GError **error)
{
    line = margin_strip_colours(line, reader->uncoloured);
    span_take_suffix(&line, "\r");
    reader->line++;
    return reader->text->len ? read_inside(reader, line, error) : read_outside(reader, line, error);
}

static bool read_partial(DumpReader *reader, GError **error)
{
    bool ok = read_line(reader, text_of(reader->partial), error);
    g_string_truncate(reader->partial, 0);
    return ok;
}

bool dump_reader_feed(DumpReader *reader, Span bytes, GError **error)
{
    for (const char *end; (end = memchr(bytes.start, '\n', span_length(bytes)));
         bytes.start = end + 1) {
        Span line = {bytes.start, end};
        if (reader->partial->len)
            span_append(reader->partial, line);
        if (reader->partial->len ? !read_partial(reader, error) : !read_line(reader, line, error))
            return false;
    }
    span_append(reader->partial, bytes);
    if (reader->partial->len + reader->text->len > LIMIT_FILE_BYTES)
        return diag_fail(error, "%s:%u: one dump or line is longer than %d bytes", reader->log,
                         reader->line, LIMIT_FILE_BYTES);
    return true;
}

bool dump_reader_finish(DumpReader *reader, GError **error)
{
    if (reader->partial->len && !read_partial(reader, error))
        return false;
    return !reader->text->len || deliver(reader, DUMP_CUT_SHORT, error);
}
