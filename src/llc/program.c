#include "llc/program.h"

#include "base/file.h"
#include "llc/process.h"

static guint64 version_in_name(const char *name)
{
    guint64 version = 0;
    if (g_str_has_prefix(name, "llc-"))
        g_ascii_string_to_unsigned(name + strlen("llc-"), 10, 1, G_MAXUINT, &version, NULL);
    return version;
}

Label program_full_version(const char *path)
{
    static const char lead[] = "LLVM version ";
    g_autoptr(GPtrArray) command =
        process_command(path, &(TargetFlags){0}, (char *[]){"--version", NULL});
    g_autoptr(Source) nothing = source_from_text("", "");
    g_autoptr(Source) answer = process_run(command, nothing, NULL);
    const char *found = answer ? span_find(answer->text, lead) : NULL;
    const char *version = found ? found + strlen(lead) : "?";
    return label_printf("%.*s", (int)strcspn(version, "\r\n"), version);
}

static guint64 version_by_asking(const char *path)
{
    return g_ascii_strtoull(program_full_version(path).text, NULL, 10);
}

unsigned program_version(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    guint64 version = version_in_name(name);
    return version ? version : version_by_asking(path);
}

static char *find_newest(void)
{
    g_autofree char *plain = g_find_program_in_path("llc");
    g_autofree char *newest = NULL;
    guint64 newest_version = 0, plain_version = 0;
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) dir = g_dir_open(*folder, 0, NULL);
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            guint64 version = version_in_name(name);
            g_autofree char *path = version ? g_find_program_in_path(name) : NULL;
            if (file_is_same(path, plain))
                plain_version = version;
            if (path && version > newest_version) {
                newest_version = version;
                g_free(newest);
                newest = g_steal_pointer(&path);
            }
        }
    }
    if (plain && newest && !plain_version)
        plain_version = version_by_asking(plain);
    return newest_version > plain_version ? g_steal_pointer(&newest) : g_steal_pointer(&plain);
}

char *program_find(const char *chosen, GError **error)
{
    const char *name = chosen ? chosen : g_getenv("LLC");
    bool is_named = name && *name;
    char *path = is_named ? g_find_program_in_path(name) : find_newest();
    if (!path && is_named)
        diag_fail(error, "cannot find the program '%s', which %s names", name,
                  chosen ? "--llc" : "$LLC");
    else if (!path)
        diag_fail(error, "this needs llc, and PATH has none; name one with --llc or $LLC");
    return path;
}
