/* Writing files. The path "-" is standard output. */
#pragma once

#include "base/diag.h"

#include <stdio.h>

/* Whatever goes wrong, the file holds either all of the old text or all of the new. */
bool file_replace(const char *path, const GString *text, GError **error);
/* The same, but without `force` it refuses a file that exists. */
bool file_create(const char *path, const GString *text, bool force, GError **error);

/* Quicker, for output that can be made again. Closing reports any failure to write. */
FILE *file_open_output(const char *path, GError **error);
bool file_close_output(FILE *stream, const char *path, GError **error);

bool file_is_same(const char *a, const char *b);
