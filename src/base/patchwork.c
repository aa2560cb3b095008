#include "base/patchwork.h"

typedef struct Loan {
    size_t at; /* where it belongs in the patchwork's own text */
    Span text;
} Loan;

Patchwork patchwork_new(void)
{
    return (Patchwork){.text = g_string_new(NULL),
                       .loans = g_array_new(false, false, sizeof(Loan))};
}

void patchwork_clear(Patchwork *work)
{
    g_string_free(work->text, true);
    g_clear_pointer(&work->loans, g_array_unref);
}

void patchwork_append(Patchwork *work, Span text)
{
    enum { SHORTEST_LOAN = 64 };
    if (work->loans && span_length(text) >= SHORTEST_LOAN && span_holds(work->lasting, text)) {
        g_array_append_vals(work->loans, &(Loan){work->text->len, {text.start, text.end - 1}}, 1);
        text.start = text.end - 1;
    }
    span_append(work->text, text);
}

void patchwork_end_line(Patchwork *work, const char *newline)
{
    if (work->text->len && work->text->str[work->text->len - 1] != '\n')
        g_string_append(work->text, newline);
}

void patchwork_print(const Patchwork *work, FILE *stream)
{
    size_t done = 0;
    for (unsigned i = 0; work->loans && i < work->loans->len; i++) {
        const Loan *loan = &g_array_index(work->loans, Loan, i);
        fwrite(work->text->str + done, 1, loan->at - done, stream);
        fwrite(loan->text.start, 1, span_length(loan->text), stream);
        done = loan->at;
    }
    fwrite(work->text->str + done, 1, work->text->len - done, stream);
}
