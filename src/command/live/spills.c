/* The commands spills and origin. */
#include "analysis/resources/spills.h"
#include "command/analysis.h"
#include "command/groups.h"
#include "command/live/results.h"
#include "session/place.h"

enum { MOST_SHOWN = 4, MOST_VALUES_SHOWN = 3 };

/* spills. */

static json_t *describe_accesses(Function *fn, const SpillPlace *spill, SpillRole role)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < spill->accesses->len; i++) {
        SpillAccess access = g_array_index(spill->accesses, SpillAccess, i);
        if (access.role != role)
            continue;
        json_t *entry = result_instr(fn, access.instr);
        json_object_set_new(entry, "loop_depth", json_integer(access.loop_depth));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_spill(Function *fn, const SpillPlace *spill)
{
    json_t *values = json_array();
    for (unsigned i = 0; i < spill->values->len; i++)
        json_array_append_new(
            values, live_describe_origin(fn, g_array_index(spill->values, ValueOrigin, i)));
    return json_pack(
        "{so ss si sI so so so}", "slot", result_string(spills_place_label(fn, spill).text), "bank",
        live_bank_name(spill->bank)->key, "dwords", spill->dwords, "cost", (json_int_t)spill->cost,
        "values", values, "saves", describe_accesses(fn, spill, SPILL_SAVE), "reloads",
        describe_accesses(fn, spill, SPILL_RELOAD));
}

static json_t *run_spills(Call *call, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *spills = spills_of(call->fn);
    json_t *list = json_array();
    for (unsigned i = 0; i < spills->len; i++)
        json_array_append_new(list, describe_spill(call->fn, spills->pdata[i]));
    g_autoptr(GArray) totals = spills_by_value(call->fn);
    json_t *by_value = json_array();
    for (unsigned i = 0; i < totals->len; i++) {
        SpillTotal total = g_array_index(totals, SpillTotal, i);
        json_array_append_new(by_value, json_pack("{so si si sI}", "value",
                                                  live_describe_origin(call->fn, total.value),
                                                  "places", total.places, "dwords", total.dwords,
                                                  "cost", (json_int_t)total.cost));
    }
    return json_pack("{so so sb}", "spills", list, "by_value", by_value, "all",
                     call_option(call, "all") != NULL);
}

/* "saved 4x at depth 1 (line 40), 1x at depth 0 (line 12)", with the first line at each depth. */
static void show_accesses(const json_t *list, const char *verb, GString *out)
{
    g_string_append_printf(out, json_array_size(list) ? "          %s" : "          never %s",
                           verb);
    for (long above = LONG_MAX;;) {
        long depth = -1, count = 0, line = 0;
        const json_t *access;
        size_t i;
        json_array_foreach (list, i, access) {
            long its_depth = result_number(access, "loop_depth");
            if (its_depth < above && its_depth > depth)
                depth = its_depth, count = 0, line = result_number(access, "line");
            count += its_depth == depth;
        }
        if (!count)
            break;
        g_string_append_printf(out, "%s %ldx %s (line %ld%s)", above == LONG_MAX ? "" : ",", count,
                               depth ? label_printf("at loop depth %ld", depth).text
                                     : "outside loops",
                               line, count > 1 ? ", ..." : "");
        above = depth;
    }
    g_string_append_c(out, '\n');
}

static void show_spill(const json_t *spill, GString *out)
{
    const json_t *values = json_object_get(spill, "values");
    size_t count = json_array_size(values), shown = MIN(count, MOST_VALUES_SHOWN);
    g_autofree char *bank = g_ascii_strup(result_text(spill, "bank"), -1);
    g_string_append_printf(out, "%6ld  %s, %ld %s%s", result_number(spill, "cost"),
                           result_text(spill, "slot"), result_number(spill, "dwords"), bank,
                           result_plural(result_number(spill, "dwords")));
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(out, "%s %s", i ? ";" : ":",
                               result_text(json_array_get(values, i), "label"));
    if (count > shown)
        g_string_append_printf(out, "; and %zu more", count - shown);
    show_accesses(json_object_get(spill, "saves"), "saved", g_string_append_c(out, '\n'));
    show_accesses(json_object_get(spill, "reloads"), "reloaded", out);
}

static void show_by_value(const json_t *totals, bool all, GString *out)
{
    size_t count = json_array_size(totals), shown = all ? count : MIN(count, MOST_SHOWN);
    g_string_append(out, count ? "  cost  dwords  value, over all places\n" : "");
    for (size_t i = 0; i < shown; i++) {
        const json_t *total = json_array_get(totals, i), *value = json_object_get(total, "value");
        const char *text = live_origin_text(value);
        g_string_append_printf(out, "%6ld  %6ld  %s%s%s\n", result_number(total, "cost"),
                               result_number(total, "dwords"), result_text(value, "label"),
                               *text ? ":  " : "", text);
    }
}

static void show_spills(const json_t *result, GString *out)
{
    const json_t *spills = json_object_get(result, "spills"), *spill;
    size_t i, count = json_array_size(spills), saves = 0, reloads = 0;
    bool all = json_is_true(json_object_get(result, "all"));
    size_t shown = all ? count : MIN(count, MOST_SHOWN);
    if (!count) {
        g_string_append_printf(out, "%s spills nothing in this state.\n",
                               result_text(result, "function"));
        return;
    }
    g_string_append(out, "  cost  place and value\n");
    json_array_foreach (spills, i, spill) {
        saves += json_array_size(json_object_get(spill, "saves"));
        reloads += json_array_size(json_object_get(spill, "reloads"));
        if (i < shown)
            show_spill(spill, out);
    }
    show_by_value(json_object_get(result, "by_value"), all, out);
    g_string_append_printf(out, "%zu place%s, %zu save%s and %zu reload%s.%s\n", count,
                           result_plural((long)count), saves, result_plural((long)saves), reloads,
                           result_plural((long)reloads),
                           count > shown ? " `spills --all` lists every one." : "");
}

/* origin. */

static json_t *origin_of_register(Call *call, GError **error)
{
    Function *fn = call->fn;
    Operand wanted;
    Instr *mi = place_find(call, NULL, error);
    if (!mi || !analysis_find_register(fn, call->words[0], &wanted, error))
        return NULL;
    return json_pack("{so so}", "register", result_string(call->words[0]), "value",
                     live_describe_origin(fn, origin_near(fn, &wanted, mi)));
}

static json_t *run_origin(Call *call, GError **error)
{
    Function *fn = call->fn;
    const char *word = call->words[0];
    if (word && (*word == '$' || (*word == '%' && !g_str_has_prefix(word, "%bb."))))
        return origin_of_register(call, error);
    Instr *mi = place_find(call, word, error);
    if (!mi)
        return NULL;
    ValueOrigin origin = origin_of_instr(fn, mi);
    Instr *counterpart = spills_counterpart(fn, mi);
    bool is_save = storage_spill_move(fn, mi).role == SPILL_SAVE;
    return json_pack("{so so* so* so*}", "instr", result_instr(fn, mi), "source",
                     live_describe_loc(fn, source_loc_of(fn, mi)), "value",
                     origin.reg ? live_describe_origin(fn, origin) : NULL,
                     is_save ? "reload" : "save",
                     counterpart ? result_instr(fn, counterpart) : NULL);
}

static void show_chain(const json_t *loc, GString *out)
{
    for (const char *lead = "at"; loc;
         loc = json_object_get(loc, "inlined_at"), lead = "inlined at") {
        const char *function = result_text(loc, "function"), *text = result_text(loc, "text");
        g_string_append_printf(out, "  %s %s:%ld:%ld%s%s%s%s\n", lead, result_text(loc, "file"),
                               result_number(loc, "line"), result_number(loc, "column"),
                               *function ? " in " : "", function, *text ? ":  " : "", text);
    }
}

static void show_origin(const json_t *result, GString *out)
{
    const json_t *instr = json_object_get(result, "instr"),
                 *value = json_object_get(result, "value");
    const json_t *def = json_object_get(value, "def");
    if (instr)
        result_show_instr(instr, out);
    show_chain(json_object_get(result, "source"), out);
    if (instr && !json_object_get(result, "source"))
        g_string_append(out, "It has no source line.\n");
    if (value)
        g_string_append_printf(out, "%s is %s.\n",
                               instr ? "Its value" : result_text(result, "register"),
                               result_text(value, "label"));
    if (def && !json_equal(def, instr)) {
        result_show_instr(def, out);
        show_chain(json_object_get(value, "source"), out);
    }
    if (json_object_get(result, "save"))
        result_show_instr(json_object_get(result, "save"),
                          g_string_append(out, "It was saved by\n"));
    if (json_object_get(result, "reload"))
        result_show_instr(json_object_get(result, "reload"),
                          g_string_append(out, "It is first reloaded by\n"));
}

const Command spills_commands[] = {
    {.name = "spills",
     .usage = "[--all]",
     .summary = "List the spill slots and lanes, costliest first",
     .details =
         "For each stack slot, and each VGPR lane that holds an SGPR, it gives the value, the "
         "source line that computes it, and the lines of its saves and reloads with their "
         "loop depth. The cost is the dwords moved, times ten for each loop around the move, "
         "and times ten again if it goes to memory.\n\n"
         "The text has the four costliest, and the costliest values, unless --all is given. JSON "
         "always has them all.",
     .flags = NEEDS_FUNCTION,
     .run = run_spills,
     .show = show_spills},
    {.name = "origin",
     .usage = "[PLACE]",
     .summary = "Show the source line and variable of an instruction or a register",
     .details =
         "For an instruction it gives the source line, each call that it was inlined through, "
         "and the value that it computes, copies, saves or reloads. For a register it gives "
         "the value that it holds at the cursor. A value is followed back through copies and "
         "spills to the instruction that computed it.\n\n"
         "Lines and variables need -g. Without it, a value gets its IR name if MIR kept one.",
     .flags = NEEDS_FUNCTION,
     .run = run_origin,
     .show = show_origin},
    {0},
};
