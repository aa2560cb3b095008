/* Errors, which travel as GError, and the safe display of text that came from a file. */
#pragma once

#include "base/source.h"

#include <glib.h>

#define DIAG_ERROR diag_quark()
GQuark diag_quark(void);

typedef enum DiagCode {
    DIAG_PLAIN,       /* the message is only the cause */
    DIAG_LOCATED,     /* "file:line:column: error: cause", the line and a caret */
    DIAG_INTERRUPTED, /* Ctrl-C */
} DiagCode;

/* Both return false, so that a caller can report and leave in one statement. */
bool diag_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool diag_at(GError **error, const Source *source, Span where, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
bool diag_at_valist(GError **error, const Source *source, Span where, const char *format,
                    va_list arguments) G_GNUC_PRINTF(4, 0);

/* Valid UTF-8 in which each control code but newline and tab is spelled out, as \x1b.
 * All that reaches a terminal goes through here. */
char *diag_printable(Span text);

/* A short text that is returned by value: printf("%s", reg_label(reg).text). */
typedef struct Label {
    char text[320]; /* room for the name of a 32-register tuple */
} Label;

Label label_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Keeps in *best the candidate that is spelled most like a mistyped word, if any is close.
 * Start with a NULL *best, and offer each candidate in turn. */
void diag_consider(const char **best, const char *typed, const char *candidate);
/* "; did you mean 'best'?", or nothing for NULL. */
Label diag_suggestion(const char *best);
