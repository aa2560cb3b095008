/* The groups of commands, each in the file of its name. */
#pragma once

#include "command/command.h"

extern const Command file_commands[];     /* open functions function write source quit */
extern const Command list_commands[];     /* list */
extern const Command analysis_commands[]; /* live pressure peak defs uses cfg verify */
extern const Command pass_commands[];     /* step run next continue skip */
extern const Command break_commands[];    /* break */
extern const Command why_commands[];      /* why */
extern const Command set_commands[];      /* set */
extern const Command split_commands[];    /* split */
extern const Command edit_commands[];     /* edit insert erase */
extern const Command rewrite_commands[];  /* rewrite */
extern const Command history_commands[];  /* undo redo history goto */
extern const Command pipeline_commands[]; /* diff blame timeline */
extern const Command wave_commands[];     /* wave */
extern const Command check_commands[];    /* check compare bisect */
extern const Command reduce_commands[];   /* reduce */
extern const Command help_commands[];     /* help all */

/* Adds the "llc:" family of passes. */
void llc_passes_install(Session *session);
