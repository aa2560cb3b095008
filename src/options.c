#include "options.h"

#include "session/command.h"

static gboolean add_command(const char *option, const char *value, void *data, GError **error)
{
    Options *options = data;
    g_autofree char *path = command_quote(value);
    if (g_str_equal(option, "--lua") && !g_str_has_suffix(value, ".lua"))
        return diag_fail(error, "-l takes a file whose name ends in .lua, not %s", value);
    bool is_line = g_str_equal(option, "--execute");
    g_ptr_array_add(options->commands,
                    is_line ? g_strdup(value) : g_strdup_printf("source %s", path));
    return true;
}

static const GOptionEntry *find_entry(const GOptionEntry *entries, const char *argument)
{
    const char *name = argument + strspn(argument, "-");
    Span given = {name, name + strcspn(name, "=")};
    for (const GOptionEntry *entry = entries; entry->long_name; entry++)
        if (span_is(given, entry->long_name) ||
            (span_length(given) == 1 && *name == entry->short_name))
            return entry;
    return NULL;
}

/* llc spells long options with one dash. Ours get a second one, and the rest are kept for llc. */
static void sort_arguments(char **argv, const GOptionEntry *entries, GPtrArray *ours,
                           GPtrArray *extra)
{
    g_ptr_array_add(ours, g_strdup(*argv++));
    for (; *argv && !g_str_equal(*argv, "--"); argv++) {
        bool is_option = **argv == '-' && (*argv)[1], has_one_dash = is_option && (*argv)[1] != '-';
        const GOptionEntry *entry = is_option ? find_entry(entries, *argv) : NULL;
        const char *value = strchr(*argv, '=');
        if (!entry) {
            bool is_help = g_str_equal(*argv, "-h") || g_str_equal(*argv, "-help");
            g_ptr_array_add(has_one_dash && !is_help ? extra : ours,
                            g_strdup(is_help ? "--help" : *argv));
            continue;
        }
        g_ptr_array_add(ours, g_strconcat("--", entry->long_name, value, NULL));
        if (entry->arg != G_OPTION_ARG_NONE && !value && argv[1])
            g_ptr_array_add(ours, g_strdup(*++argv));
    }
    for (argv += *argv != NULL; *argv; argv++)
        g_ptr_array_add(extra, g_strdup(*argv));
    g_ptr_array_add(ours, NULL);
    g_ptr_array_add(extra, NULL);
}

static bool check(const Options *options, char **files, GError **error)
{
    if (files[0] && files[1])
        return diag_fail(error, "give one file, not both %s and %s", files[0], files[1]);
    if (options->passes && !options->file)
        return diag_fail(error, "-run-pass needs a file, or - for standard input");
    if (options->output && !options->passes)
        return diag_fail(error, "-o goes with -run-pass; otherwise use the command 'write'");
    return true;
}

static void add_word(GString *line, const char *prefix, const char *value)
{
    g_autofree char *quoted = value ? command_quote(value) : NULL;
    if (quoted)
        g_string_append_printf(line, " %s%s", prefix, quoted);
}

/* As a command, they get into replay scripts. */
static char *make_flags_command(const Options *options)
{
    g_autofree char *attributes = options->attributes ? g_strjoinv(",", options->attributes) : NULL;
    g_autoptr(GString) words = g_string_new(NULL);
    add_word(words, "--llc=", options->llc);
    add_word(words, "-mcpu=", options->flags.cpu);
    add_word(words, "-mattr=", attributes);
    add_word(words, "-mtriple=", options->flags.triple);
    add_word(words, "-march=", options->flags.arch);
    for (char **word = options->extra_args; *word; word++)
        add_word(words, "", *word);
    return words->len ? g_strconcat("flags", words->str, NULL) : NULL;
}

/* Values are bytes, as file names are, so that no locale gets a say in them. */
#define FLAG(name, field, help) {name, 0, 0, G_OPTION_ARG_NONE, &options->field, help, NULL}
#define VALUE(name, letter, field, value, help)                                                    \
    {name, letter, 0, G_OPTION_ARG_FILENAME, &options->field, help, value}
#define VALUES(name, field, value, help)                                                           \
    {name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->field, help, value}
#define COMMAND(name, letter, value, help)                                                         \
    {name, letter, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_command, help, value}
#define HIDDEN(name, field)                                                                        \
    {name, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->field, NULL, NULL}

bool options_parse(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        FLAG("repl", repl, "Use the line interface, not the screen"),
        FLAG("batch", batch, "Exit after -e, -x and -l"),
        FLAG("json", json, "Print each result as a line of JSON"),
        COMMAND("execute", 'e', "COMMAND", "Run a command"),
        COMMAND("script", 'x', "FILE", "Run a file of commands"),
        COMMAND("lua", 'l', "FILE.lua", "Run a Lua script"),
        VALUE("function", 0, function, "NAME", "Start in this function"),
        VALUES("set", settings, "SWITCH=VALUE", "Set a switch of the passes"),
        VALUE("like", 0, like, "llvm22", "Set every switch as LLVM 22 behaves"),
        VALUE("llc", 0, llc, "PATH", "The llc to run"),
        VALUE("mcpu", 0, flags.cpu, "GPU", "As in llc; so are -mattr, -mtriple and -march"),
        {"mattr", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &options->attributes, NULL,
         NULL},
        HIDDEN("mtriple", flags.triple),
        HIDDEN("march", flags.arch),
        VALUES("run-pass", passes, "A,B", "Run passes on every function and exit"),
        VALUE("output", 'o', output, "FILE", "Where -run-pass writes"),
        FLAG("reprint", reprint, "Print each body afresh, as llc would"),
        FLAG("for-llc", for_llc, "Repair the output so that llc reads it"),
        FLAG("version", version, "Show the version"),
        {0},
    };
    GPtrArray *ours = g_ptr_array_new(), *extra = g_ptr_array_new();
    sort_arguments(argv, entries, ours, extra);
    g_auto(GStrv) arguments = (char **)g_ptr_array_free(ours, false);
    options->extra_args = (char **)g_ptr_array_free(extra, false);
    options->commands = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GOptionContext) context = g_option_context_new("[FILE] [-- LLC-FLAGS]");
    GOptionGroup *group = g_option_group_new("", "", "", options, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    if (g_strv_contains((const char *const *)arguments, "--help")) {
        g_set_prgname("mirdbg");
        g_option_context_set_description(
            context, "FILE is .mir, .ll, .bc, a dump of llc's, or -. See mirdbg(1).");
        options->help = g_option_context_get_help(context, true, NULL);
        return true;
    }
    if (!g_option_context_parse_strv(context, &arguments, error))
        return false;
    options->flags_command = make_flags_command(options);
    options->file = g_strdup(arguments[1]);
    return check(options, arguments + 1, error);
}

void options_clear(Options *options)
{
    char *strings[] = {options->file,   options->function, options->like,         options->llc,
                       options->output, options->help,     options->flags_command};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(options->settings);
    g_strfreev(options->passes);
    g_strfreev(options->attributes);
    g_strfreev(options->extra_args);
    g_clear_pointer(&options->commands, g_ptr_array_unref);
    target_flags_clear(&options->flags);
}
