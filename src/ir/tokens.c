#include "ir/tokens.h"

Span span_take_balanced(Span *rest, const char *stops)
{
    *rest = span_trim(*rest);
    const char *at = rest->start;
    char quote = 0;
    for (unsigned depth = 0; at < rest->end; at++) {
        if (quote)
            quote = *at == quote ? 0 : quote;
        else if (g_ascii_isalnum(*at))
            continue;
        else if (!depth && *at && strchr(stops, *at))
            break;
        else if (*at == '"' || *at == '`')
            quote = *at;
        else if (*at == '(' || *at == '[' || *at == '{' || *at == '<')
            depth++;
        else if (depth && (*at == ')' || *at == ']' || *at == '}' || *at == '>'))
            depth--;
    }
    Span taken = {rest->start, at};
    rest->start = at;
    return taken;
}

Label span_label(Span text)
{
    Label label;
    size_t length = MIN(span_length(text), sizeof label.text - 1);
    if (length)
        memcpy(label.text, text.start, length);
    label.text[length] = '\0';
    return label;
}
