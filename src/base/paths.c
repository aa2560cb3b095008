#include "base/paths.h"

#include <glib.h>
#include <stdbool.h>

char *paths_data(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
    g_autofree char *library = folder ? g_build_filename(folder, "lua", NULL) : NULL;
    bool is_build_folder = library && g_file_test(library, G_FILE_TEST_IS_DIR);
    return g_build_filename(is_build_folder ? folder : PKGDATADIR, relative, NULL);
}
