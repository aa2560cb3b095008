/* Text that is mostly long runs of other text, which it points to and does not copy. */
#pragma once

#include "base/span.h"

#include <glib.h>
#include <stdio.h>

typedef struct Patchwork {
    GString *text; /* all that is not on loan, which includes the last byte; append to it freely */
    GArray *loans; /* if NULL there are none, and `text` is the whole */
    Span lasting;  /* the text that may be borrowed, since it outlives the patchwork */
} Patchwork;

Patchwork patchwork_new(void);
void patchwork_clear(Patchwork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Patchwork, patchwork_clear)

void patchwork_append(Patchwork *work, Span text);
/* Adds the newline unless the text is empty or ends with one. */
void patchwork_end_line(Patchwork *work, const char *newline);
/* The caller checks the stream for errors. */
void patchwork_print(const Patchwork *work, FILE *stream);
