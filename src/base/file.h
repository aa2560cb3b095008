/* Writing files. The path "-" is standard output. */
#pragma once

#include "base/diag.h"
#include "base/patchwork.h"

/* Whatever goes wrong, the file holds either all of the old text or all of the new. */
bool file_replace(const char *path, const GString *text, GError **error);
/* The same, but without `force` it refuses a file that exists. */
bool file_create(const char *path, const GString *text, bool force, GError **error);

/* Quicker, for output that can be made again: a crash or a failing disk may leave some of each
 * text. */
bool file_overwrite(const char *path, const Patchwork *text, GError **error);

bool file_is_same(const char *a, const char *b);
