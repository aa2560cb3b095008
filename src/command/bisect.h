/* The handlers of `bisect`, whose row is in check.c. */
#pragma once

#include "session/command.h"

json_t *bisect_command_run(Call *call, GError **error);
void bisect_command_show(const json_t *result, GString *out);
void bisect_command_tally(const json_t *result, json_t *totals);
void bisect_command_show_totals(const json_t *totals, GString *out);
