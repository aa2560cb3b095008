#include "text/write/write.h"

#include "ir/history.h"
#include "text/header.h"
#include "text/print.h"
#include "text/producer.h"
#include "text/registers.h"
#include "text/repair.h"
#include "text/unnamed.h"
#include "text/write/body.h"

static const char *newline_of(Span text)
{
    Span line = span_take_line(&text);
    return span_length(line) > 1 && line.end[-2] == '\r' ? "\r\n" : "\n";
}

static const Section *body_as_read(const Function *fn)
{
    for (unsigned i = 0; fn->document.start && i < fn->header_as_read->count; i++)
        if (span_is(fn->header_as_read->sections[i].key, "body"))
            return &fn->header_as_read->sections[i];
    return NULL;
}

/* A body that was pasted bare keeps its text, with the indents that YAML needs. */
static void write_bare_body(GString *out, const Function *fn)
{
    g_autoptr(GString) text = g_string_new(NULL);
    write_body(&(Patchwork){.text = text}, fn, source_content(fn->sources->pdata[0]), "\n");
    const char *indent = "  ";
    for (Span rest = {text->str, text->str + text->len}; rest.start < rest.end;) {
        Span line = span_trim(span_take_line(&rest));
        bool is_label = span_starts(line, "bb.");
        g_string_append(out, is_label ? "  " : span_length(line) ? indent : "");
        g_string_append(out, span_starts(line, "#") ? "; " : "");
        span_append(out, line);
        g_string_append_c(out, '\n');
        indent = is_label ? "    " : indent;
    }
}

static void write_body_section(Patchwork *out, const Function *fn, unsigned options,
                               const char *newline)
{
    const Section *section = body_as_read(fn);
    Span lines = section ? section->text : (Span){0}, key_line = span_take_line(&lines);
    bool is_bare = fn->module && fn->module->is_bare_body;
    if (!section && !fn->first)
        return;
    if (span_find(key_line, "|") || !fn->first)
        patchwork_append(out, key_line);
    else
        g_string_append_printf(out->text, "body:             |%s", newline);
    if (is_bare && !(options & WRITE_REPRINT))
        write_bare_body(out->text, fn);
    else
        write_body(out, fn, options & WRITE_REPRINT ? (Span){0} : lines, newline);
}

static void write_sections(Patchwork *out, const Function *fn, unsigned options,
                           const char *newline)
{
    bool has_body = false;
    if (!header_section(fn, "name")) {
        json_auto_t *name = json_string(fn->name);
        g_autofree char *quoted = json_dumps(name, JSON_ENCODE_ANY);
        g_string_append_printf(out->text, "name: %s%s", quoted ? quoted : fn->name, newline);
    }
    for (unsigned i = 0; i < fn->header->count || !has_body; i++) {
        const Section *section = i < fn->header->count ? &fn->header->sections[i] : NULL;
        patchwork_end_line(out, newline);
        if (!has_body && (!section || span_is(section->key, "body"))) {
            if (!header_section(fn, "registers"))
                registers_write(out, fn, NULL, newline);
            write_body_section(out, fn, options, newline);
            has_body = true;
        } else if (span_is(section->key, "registers")) {
            registers_write(out, fn, section, newline);
        } else {
            patchwork_append(out, section->text);
        }
    }
}

/* What comes before the first key and after the last one. */
static void find_margins(const Function *fn, Span *opening, Span *closing)
{
    const Header *header = fn->header_as_read;
    *opening = span_of("---\n");
    *closing = span_of("...\n");
    if (fn->document.start) {
        *opening = (Span){fn->document.start, header->sections[0].text.start};
        *closing = (Span){header->sections[header->count - 1].text.end, fn->document.end};
    }
}

static void write_document(Patchwork *out, const Function *fn, unsigned options)
{
    bool is_as_read = history_current(fn) == history_root(fn) && !history_has_pending(fn);
    if (is_as_read && fn->document.start && !(options & WRITE_REPRINT)) {
        patchwork_append(out, fn->document);
        return;
    }
    const char *newline = fn->document.start ? newline_of(fn->document) : "\n";
    Span opening, closing;
    find_margins(fn, &opening, &closing);
    patchwork_append(out, opening);
    producer_write(out->text, fn, newline);
    write_sections(out, fn, options, newline);
    if (span_length(closing))
        patchwork_end_line(out, newline);
    patchwork_append(out, closing);
}

static bool needs_names(Module *module, unsigned options)
{
    return options & WRITE_FOR_LLC && module && unnamed_any(module);
}

static void write_named(GString *out, Function *fn, unsigned options)
{
    g_autofree char *name = unnamed_new_name(fn);
    if (name)
        header_set(fn, "name", label_printf("name: %s\n", name).text);
    g_autoptr(GString) text = g_string_new(NULL);
    write_document(&(Patchwork){.text = text}, fn, options);
    unnamed_append_named(out, fn->module, (Span){text->str, text->str + text->len});
}

static bool write_repaired(Patchwork *out, Function *fn, unsigned options, GError **error)
{
    EditMark mark = edit_mark(fn);
    bool repaired = !(options & WRITE_FOR_LLC) || repair_for_llc(fn, error);
    if (repaired && needs_names(fn->module, options))
        write_named(out->text, fn, options);
    else if (repaired)
        write_document(out, fn, options);
    edit_rollback(fn, mark);
    return repaired;
}

bool write_function(GString *out, Function *fn, unsigned options, GError **error)
{
    if (fn->document.start && !span_starts(fn->document, "---"))
        g_string_append(out, "---\n");
    return write_repaired(&(Patchwork){.text = out}, fn, options, error);
}

static void append_shared(ModuleWriter *writer, Module *module, Span text)
{
    if (needs_names(module, writer->options))
        unnamed_append_named(writer->out.text, module, text);
    else
        patchwork_append(&writer->out, text);
}

/* Copies what lies between functions: comments, the IR, and functions that could not be read. */
static void copy_up_to(ModuleWriter *writer, Module *module, const char *end)
{
    Span whole = writer->out.lasting = module->source->text;
    append_shared(writer, module, (Span){whole.start + writer->copied, end});
}

bool write_next_function(ModuleWriter *writer, Function *fn, GError **error)
{
    if (fn->module->keeps_text) {
        copy_up_to(writer, fn->module, fn->document.start);
        writer->copied = fn->document.end - fn->module->source->text.start;
    }
    return write_repaired(&writer->out, fn, writer->options, error);
}

bool write_rest_of_module(ModuleWriter *writer, Module *module, GError **error)
{
    if (!module->keeps_text && span_length(module->ir)) {
        g_string_append(writer->out.text, "--- |\n");
        append_shared(writer, module, module->ir);
        patchwork_end_line(&writer->out, "\n");
        g_string_append(writer->out.text, "...\n");
    }
    for (unsigned i = 0; i < module->functions->len; i++)
        if (!write_next_function(writer, module->functions->pdata[i], error))
            return false;
    if (module->keeps_text)
        copy_up_to(writer, module, module->source->text.end);
    return true;
}

bool write_module(GString *out, Module *module, unsigned options, GError **error)
{
    return write_rest_of_module(&(ModuleWriter){.out.text = out, .options = options}, module,
                                error);
}
