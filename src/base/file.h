/* Writing files. The path "-" is standard output. */
#pragma once

#include "base/diag.h"
#include "base/patchwork.h"

#include <sys/stat.h>

/* Whether to wait for the disk, so that the file also outlives a crash of the machine. */
typedef enum Durability { FILE_CACHED, FILE_SYNCED } Durability;

/* It renames a finished copy, so whatever goes wrong, the file holds either all of the old text or
 * all of the new. A link stays a link, and the file keeps its mode. */
bool file_write(const char *path, const Patchwork *text, Durability durability, GError **error);
/* Without `force` it refuses a file that exists. */
bool file_may_replace(const char *path, bool force, GError **error);
/* Both in one, for what a user asks to keep. */
bool file_create(const char *path, const GString *text, bool force, GError **error);

bool file_is_same(const char *a, const char *b);
/* Whether the path still names that file, with the same size and time of change. */
bool file_is_unchanged(const char *path, const struct stat *then);
