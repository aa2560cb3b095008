#include "text/document.h"

void document_reader_init(DocumentReader *reader, Source *source)
{
    *reader = (DocumentReader){.source = source, .rest = source_content(source), .line = 1};
    reader->document.sections = g_array_new(false, false, sizeof(Section));
}

void document_reader_clear(DocumentReader *reader)
{
    g_array_unref(reader->document.sections);
}

static bool is_marker(Span line, const char *marker)
{
    return span_starts(line, marker) &&
           (span_length(line) == strlen(marker) || g_ascii_isspace(line.start[strlen(marker)]));
}

static Span take_line(DocumentReader *reader)
{
    reader->line++;
    return span_take_line(&reader->rest);
}

static bool at_marker(const DocumentReader *reader)
{
    char first = *reader->rest.start;
    return (first == '-' || first == '.') &&
           (is_marker(reader->rest, "---") || is_marker(reader->rest, "..."));
}

static bool is_comment(Span line)
{
    line = span_trim(line);
    return !span_length(line) || *line.start == '#';
}

/* The "name" of "name: value", or an empty span. */
static Span key_of(Span content)
{
    const char *at = content.start;
    while (at < content.end && (g_ascii_isalnum(*at) || *at == '_' || *at == '-'))
        at++;
    Span key = {content.start, at}, after = span_trim((Span){at, content.end});
    return span_starts(after, ":") && g_ascii_isalpha(*key.start) ? key : (Span){0};
}

static void read_sections(DocumentReader *reader)
{
    Document *document = &reader->document;
    Section *section = NULL;
    size_t key_indent = SIZE_MAX;
    while (span_length(reader->rest) && !at_marker(reader)) {
        Span line = take_line(reader);
        size_t indent = 0;
        while (indent <= key_indent && line.start[indent] == ' ')
            indent++;
        Span key = indent <= key_indent ? key_of((Span){line.start + indent, line.end}) : (Span){0};
        if (span_length(key)) {
            key_indent = indent;
            g_array_append_vals(document->sections, &(Section){key, line, reader->source}, 1);
            section = &g_array_index(document->sections, Section, document->sections->len - 1);
            document->body_line = span_is(key, "body") ? reader->line - 1 : document->body_line;
        } else if (section) {
            section->text.end = line.end;
        } else if (!document->stray.start && !is_comment(line)) {
            document->stray = span_trim(line);
        }
    }
}

static void read_document(DocumentReader *reader)
{
    Document *document = &reader->document;
    *document = (Document){.text.start = reader->rest.start,
                           .sections = g_array_set_size(document->sections, 0)};
    Span opening = is_marker(reader->rest, "---") ? take_line(reader) : (Span){0};
    if (opening.start &&
        span_starts(span_trim((Span){opening.start + strlen("---"), opening.end}), "|")) {
        document->literal.start = reader->rest.start;
        while (span_length(reader->rest) && !at_marker(reader))
            take_line(reader);
        document->literal.end = reader->rest.start;
    } else {
        read_sections(reader);
    }
    document->is_closed = at_marker(reader);
    if (is_marker(reader->rest, "..."))
        take_line(reader);
    document->text.end = reader->rest.start;
}

const Document *document_next(DocumentReader *reader)
{
    const Document *document = &reader->document;
    while (span_length(reader->rest)) {
        read_document(reader);
        if (document->literal.start || document->stray.start || document->sections->len)
            return document;
    }
    return NULL;
}

const Section *document_section(const Document *document, const char *key)
{
    for (unsigned i = 0; i < document->sections->len; i++)
        if (span_is(g_array_index(document->sections, Section, i).key, key))
            return &g_array_index(document->sections, Section, i);
    return NULL;
}
