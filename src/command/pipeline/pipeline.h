/* What the files of against, diff, blame, timeline and finish share, and their handlers. */
#pragma once

#include "llc/figures.h"
#include "session/command.h"

/* {"state": 12, "pass": "llc:greedy,1"} */
json_t *pipeline_describe(const Revision *revision);

/* Where the user's own work on the present state began. */
Revision *pipeline_baseline(const Function *fn);

/* The result of `diff`, with that many lines round each change. */
json_t *pipeline_describe_diff(Function *fn, Revision *before, Revision *after, size_t context);
void pipeline_add_figures(json_t *row, const Figures *figures);

json_t *pipeline_against(Call *call, GError **error);
json_t *pipeline_paired_timeline(Call *call, GError **error);
void pipeline_show_paired_timeline(const json_t *result, GString *out);
json_t *pipeline_diff(Call *call, GError **error);
void pipeline_show_diff(const json_t *result, GString *out);
json_t *pipeline_blame(Call *call, GError **error);
void pipeline_show_blame(const json_t *result, GString *out);
json_t *pipeline_timeline(Call *call, GError **error);
void pipeline_show_timeline(const json_t *result, GString *out);
json_t *pipeline_finish(Call *call, GError **error);
void pipeline_show_finish(const json_t *result, GString *out);
