/* The bytes of a file or of typed text, which parsed objects point into. Reference counted. */
#pragma once

#include "base/span.h"

#include <glib.h>

typedef struct Source {
    char *name;
    Span text; /* a NUL follows it */
    struct SourceLine {
        const char *start;
        unsigned number;
    } last_counted;
} Source;

/* The path "-" is standard input. Refuses a folder, and a file past LIMIT_FILE_BYTES. */
Source *source_read(const char *path, GError **error);
/* Takes over the text, which g_malloc gave and a NUL ends. */
Source *source_take(const char *name, char *text, size_t length);
Source *source_from_text(const char *name, const char *text);
Source *source_ref(Source *source);
void source_unref(Source *source);

/* The text after any byte-order mark. */
Span source_content(const Source *source);
/* Counts from 1, and reads the text up to there: for errors, not for loops. */
unsigned source_line_number(const Source *source, const char *at);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)
