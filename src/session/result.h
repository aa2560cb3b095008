/* The parts that many results share. */
#pragma once

#include "analysis/live/liveness.h"
#include "ir/history.h"

#include <jansson.h>

/* A JSON string of any bytes, with those that are not UTF-8 replaced. */
json_t *result_string(const char *text);
/* {"line": 12, "block": 2, "text": "..."} */
json_t *result_instr(const Function *fn, const Instr *mi);
/* Prints one of those as a line of a listing. */
void result_show_instr(const json_t *instr, GString *out);

/* What some steps did, from history_touches: an array of those, each with a "mark" of "+", "-" or
 * "~", and for "~" the text "before". A long list is cut short, and ends with {"more": N}. */
json_t *result_changes(const Function *fn, const GArray *touches);
void result_show_changes(const json_t *changes, GString *out);
/* {"number", "pass", "summary", "reason"} */
json_t *result_revision(const Revision *revision);
/* [sgprs, vgprs, agprs] */
json_t *result_pressure(Pressure pressure);
/* A result that is only a "text". */
json_t *result_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

static inline const char *result_plural(long count)
{
    return count == 1 ? "" : "s";
}

/* Appends it as one line of ASCII. */
void result_encode(const json_t *result, GString *out);

/* Short ways to read a member of a result. A missing one is "" or 0. */
const char *result_text(const json_t *result, const char *key);
long result_number(const json_t *result, const char *key);
