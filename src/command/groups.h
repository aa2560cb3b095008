/* The groups of commands, each in the file of its name. */
#pragma once

#include "session/command.h"

extern const Command file_commands[];
extern const Command flags_commands[];
extern const Command list_commands[];
extern const Command live_commands[];
extern const Command peak_commands[];
extern const Command resources_commands[];
extern const Command spills_commands[];
extern const Command analysis_commands[];
extern const Command cfg_commands[];
extern const Command verify_commands[];
extern const Command pass_commands[];
extern const Command break_commands[];
extern const Command why_commands[];
extern const Command set_commands[];
extern const Command split_commands[];
extern const Command edit_commands[];
extern const Command rewrite_commands[];
extern const Command measure_commands[];
extern const Command history_commands[];
extern const Command pipeline_commands[];
extern const Command wave_commands[];
extern const Command check_commands[];
extern const Command reduce_commands[];
extern const Command source_commands[];
extern const Command help_commands[];

/* Adds all of those, and the next. */
void commands_install(Session *session);
/* Adds the "llc:" family of passes. */
void llc_passes_install(Session *session);
