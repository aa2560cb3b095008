#include "text/yaml.h"

#include "base/limits.h"

#include <glib.h>
#include <yaml.h>

/* It reads events, not a document, so that aliases cannot multiply and nesting is limited. */
typedef struct Reader {
    yaml_parser_t parser;
    yaml_event_t event;
} Reader;

static yaml_event_type_t advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_parse(&reader->parser, &reader->event);
    return reader->event.type;
}

static json_t *read_value(Reader *reader, int depth);

static json_t *read_sequence(Reader *reader, int depth)
{
    json_auto_t *sequence = json_array();
    while (advance(reader) != YAML_SEQUENCE_END_EVENT)
        if (json_array_append_new(sequence, read_value(reader, depth)))
            return NULL;
    return json_incref(sequence);
}

static json_t *read_mapping(Reader *reader, int depth)
{
    json_auto_t *mapping = json_object();
    while (advance(reader) == YAML_SCALAR_EVENT) {
        g_autofree char *key = g_strdup((const char *)reader->event.data.scalar.value);
        advance(reader);
        if (json_object_set_new(mapping, key, read_value(reader, depth)))
            return NULL;
    }
    return reader->event.type == YAML_MAPPING_END_EVENT ? json_incref(mapping) : NULL;
}

static json_t *read_value(Reader *reader, int depth)
{
    if (depth > LIMIT_NESTING)
        return NULL;
    switch (reader->event.type) {
    case YAML_SCALAR_EVENT: return json_string((const char *)reader->event.data.scalar.value);
    case YAML_SEQUENCE_START_EVENT: return read_sequence(reader, depth + 1);
    case YAML_MAPPING_START_EVENT: return read_mapping(reader, depth + 1);
    default: return NULL;
    }
}

/* Most values are a word, perhaps in quotes, and libyaml is slow to start. */
static json_t *read_word(Span line)
{
    const char *colon = span_find(line, ": ");
    Span word = colon ? span_trim((Span){colon + 1, line.end}) : (Span){0};
    bool quoted = span_length(word) >= 2 && *word.start == '\'' && word.end[-1] == '\'';
    word = quoted ? (Span){word.start + 1, word.end - 1} : word;
    for (const char *at = word.start; at < word.end; at++)
        if (!g_ascii_isalnum(*at) && *at != '_' && *at != '$')
            return NULL;
    bool is_one_line = colon && !memchr(line.start, '\n', word.start - line.start);
    return is_one_line ? json_stringn(word.start, span_length(word)) : NULL;
}

json_t *yaml_value_of(Span key_and_value)
{
    json_t *word = read_word(key_and_value);
    if (word)
        return word;
    g_autofree char *text = g_utf8_make_valid(key_and_value.start, span_length(key_and_value));
    Reader reader = {0};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    while (advance(&reader) == YAML_STREAM_START_EVENT ||
           reader.event.type == YAML_DOCUMENT_START_EVENT)
        ;
    json_auto_t *pair = read_value(&reader, 0);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return json_incref(json_object_iter_value(json_object_iter(pair)));
}
