/* Where mirdbg's own files are. */
#pragma once

/* A file or folder under lua/ or examples/, as installed or as linked into the build folder. */
char *paths_data(const char *relative);
