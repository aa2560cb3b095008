/* The `flags` command, through which the options for llc reach a session and a replay script. */
#include "command/groups.h"
#include "text/read/read.h"

static const struct {
    const char *prefix;
    size_t offset;
} target_flags[] = {
    {"-mcpu=", offsetof(TargetFlags, cpu)},
    {"-mattr=", offsetof(TargetFlags, attributes)},
    {"-mtriple=", offsetof(TargetFlags, triple)},
    {"-march=", offsetof(TargetFlags, arch)},
};

static char **value_of(TargetFlags *flags, size_t row)
{
    return &G_STRUCT_MEMBER(char *, flags, target_flags[row].offset);
}

static void replace_flags(Session *session, char **words)
{
    TargetFlags flags = {0};
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    for (char **word = words; *word; word++)
        if (!read_target_flag(&flags, *word))
            g_strv_builder_add(others, *word);
    target_flags_clear(&session->flags);
    session->flags = flags;
    g_strfreev(session->extra_args);
    session->extra_args = g_strv_builder_end(others);
}

static json_t *run_flags(Call *call, GError **error G_GNUC_UNUSED)
{
    Session *session = call->session;
    if (call->count || call_option(call, "clear"))
        replace_flags(session, call->words);
    if (call_option(call, "llc")) {
        g_free(session->llc);
        session->llc = g_strdup(call_option(call, "llc"));
    }
    json_t *flags = json_array();
    for (size_t row = 0; row < G_N_ELEMENTS(target_flags); row++) {
        const char *value = *value_of(&session->flags, row);
        g_autofree char *word = g_strconcat(target_flags[row].prefix, value, NULL);
        if (value)
            json_array_append_new(flags, result_string(word));
    }
    for (char **word = session->extra_args; word && *word; word++)
        json_array_append_new(flags, result_string(*word));
    return json_pack("{so so*}", "flags", flags, "llc",
                     session->llc ? result_string(session->llc) : NULL);
}

static void show_flags(const json_t *result, GString *out)
{
    size_t index;
    const json_t *flag;
    g_string_append(out, json_object_get(result, "llc") ? result_text(result, "llc") : "llc");
    json_array_foreach (json_object_get(result, "flags"), index, flag)
        g_string_append_printf(out, " %s", json_string_value(flag));
}

const Command flags_commands[] = {
    {"flags", "[--llc=PATH] [--clear] [LLC-FLAG...]", "Show or set the llc to run, and its flags",
     "The flags, -mcpu among them, replace those from the command line, and --clear leaves none. "
     "They hold for files that are opened from now on, so 'flags -mcpu=gfx942 -O1' and then "
     "'reload' compiles the open file again.",
     LOGGED, .run = run_flags, .show = show_flags},
    {0},
};
