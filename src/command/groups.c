#include "command/groups.h"

void commands_install(Session *session)
{
    static const struct {
        const char *title;
        const Command *rows;
    } groups[] = {
        {"files", file_commands},      {"files", flags_commands},    {"look", list_commands},
        {"look", live_commands},       {"look", peak_commands},      {"look", resources_commands},
        {"look", spills_commands},     {"look", analysis_commands},  {"look", cfg_commands},
        {"look", verify_commands},     {"look", why_commands},       {"look", pipeline_commands},
        {"change", pass_commands},     {"change", break_commands},   {"change", split_commands},
        {"change", edit_commands},     {"change", rewrite_commands}, {"change", measure_commands},
        {"history", history_commands}, {"execute", wave_commands},   {"execute", check_commands},
        {"execute", reduce_commands},  {"execute", source_commands}, {"other", set_commands},
        {"other", help_commands},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        command_add_group(session, groups[i].title, groups[i].rows);
    llc_passes_install(session);
}
