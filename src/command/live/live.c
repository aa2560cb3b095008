/* The commands live and pressure, and why a register is live. */
#include "analysis/live/tracker.h"
#include "analysis/resources/resources.h"
#include "base/interrupt.h"
#include "command/analysis.h"
#include "command/groups.h"
#include "command/live/results.h"
#include "session/place.h"
#include "text/print.h"

enum { LINE_WIDTH = 78 };

/* live. */

static json_t *run_live(Call *call, GError **error)
{
    Function *fn = call->fn;
    Instr *mi = place_find(call, call->words[0], error);
    if (!mi || !tracker_prepare(tracker_of(fn), COUNT_ALL, error))
        return NULL;
    bool before = call_option(call, "before");
    Point point = before ? point_before(mi) : point_after(mi);
    Counted counted = live_counted_by(call);
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    live_counted_at(fn, point, counted, live);
    json_t *list = json_array();
    for (unsigned i = 0; i < live->len; i++)
        json_array_append_new(list, live_describe(fn, g_array_index(live, LiveReg, i)));
    return json_pack("{so ss so so so so}", "instr", result_instr(fn, mi), "where",
                     before ? "before" : "after", "live", list, "before",
                     result_pressure(pressure_at(fn, point_before(mi), counted)), "during",
                     result_pressure(pressure_during(fn, mi, counted)), "after",
                     result_pressure(pressure_at(fn, point_after(mi), counted)));
}

static void show_live_bank(const json_t *list, const char *key, const char *heading, GString *out)
{
    const json_t *live;
    size_t i, column = 0;
    json_array_foreach (list, i, live) {
        if (!g_str_equal(result_text(live, "bank"), key))
            continue;
        Label word = label_printf(" %s%s", result_text(live, "live"),
                                  json_object_get(live, "whole_wave") ? "(whole-wave)" : "");
        if (!column || column + strlen(word.text) > LINE_WIDTH) {
            g_string_append_printf(out, "%s%*s", column ? "\n" : "", (int)strlen(heading),
                                   column ? "" : heading);
            column = strlen(heading);
        }
        g_string_append(out, word.text);
        column += strlen(word.text);
    }
    g_string_append(out, column ? "\n" : "");
}

static void show_live(const json_t *result, GString *out)
{
    const json_t *list = json_object_get(result, "live");
    g_string_append_printf(out, "%s %s\n", json_array_size(list) ? "Live" : "Nothing is live",
                           result_text(result, "where"));
    result_show_instr(json_object_get(result, "instr"), out);
    for (size_t b = 0; b < BANK_NAME_COUNT; b++) {
        Label heading =
            label_printf("%5ld %s ", live_pressure_in(result, result_text(result, "where"), b),
                         live_banks[b].title);
        show_live_bank(list, live_banks[b].key, heading.text, out);
    }
    show_live_bank(list, "other", "     other ", out);
    for (size_t b = 0; b < BANK_NAME_COUNT; b++)
        if (live_pressure_in(result, "during", b) >
            MAX(live_pressure_in(result, "before", b), live_pressure_in(result, "after", b)))
            g_string_append_printf(out, "While it runs, %s pressure is %ld.\n", live_banks[b].title,
                                   live_pressure_in(result, "during", b));
}

/* pressure. */

/* NULL after Ctrl-C. */
static json_t *pressure_table(Function *fn, Counted counted, const Peak *peak)
{
    g_autoptr(GString) out = g_string_new("  line  SGPR  VGPR  AGPR\n");
    FOR_BLOCKS (block, fn) {
        Pressure entry = pressure_at(fn, (Point){block, block->first}, counted);
        g_string_append_printf(out, "%6u %5u %5u %5u  ", block->line, entry.sgprs, entry.vgprs,
                               entry.agprs);
        print_block_label(out, block);
        g_string_append_c(out, '\n');
        FOR_INSTRS (mi, block) {
            if (interrupt_requested())
                return NULL;
            if (instr_is_debug(mi))
                continue;
            Pressure after = pressure_at(fn, point_after(mi), counted);
            g_string_append_printf(out, "%6u %5u %5u %5u    ", mi->line, after.sgprs, after.vgprs,
                                   after.agprs);
            print_instr(out, fn, mi, PRINT_FOR_PEOPLE | PRINT_NO_MEMORY | PRINT_NO_TAIL, NULL);
            g_string_append_c(out, '\n');
        }
    }
    return result_string(g_string_append(out, live_summarize_peak(fn, peak).text)->str);
}

enum { SHARED_SLOTS = 2048, MIXER = 97 };

/* There are far fewer pressures than instructions, so equal entries are one shared value. */
typedef struct SharedPressures {
    Pressure keys[SHARED_SLOTS];
    json_t *values[SHARED_SLOTS];
} SharedPressures;

static void clear_shared(void *part)
{
    for (unsigned slot = 0; slot < SHARED_SLOTS; slot++)
        json_decref(((SharedPressures *)part)->values[slot]);
}

static json_t *shared_pressure(SharedPressures *shared, Pressure pressure)
{
    unsigned slot =
        ((pressure.agprs * MIXER + pressure.sgprs) * MIXER + pressure.vgprs) % SHARED_SLOTS;
    if (!shared->values[slot] || memcmp(&shared->keys[slot], &pressure, sizeof pressure) != 0) {
        json_decref(shared->values[slot]);
        shared->keys[slot] = pressure;
        shared->values[slot] = result_pressure(pressure);
    }
    return shared->values[slot];
}

static json_t *pressure_list(const Call *call, Counted counted)
{
    static const SessionPart part = {.size = sizeof(SharedPressures), .clear = clear_shared};
    SharedPressures *shared = session_part(call->session, &part);
    json_t *list = json_array();
    FOR_ALL_INSTRS (mi, call->fn)
        if (!instr_is_debug(mi))
            json_array_append(
                list, shared_pressure(shared, pressure_at(call->fn, point_after(mi), counted)));
    return list;
}

static json_t *run_pressure(Call *call, GError **error)
{
    Counted counted = live_counted_by(call);
    Tracker *tracker = tracker_of(call->fn);
    bool was_counting = tracker->counted;
    if (!tracker_prepare(tracker, counted, error))
        return NULL;
    Peak peak = pressure_peak(call->fn, counted);
    json_auto_t *result = json_pack("{so so si}", "after", pressure_list(call, counted), "peak",
                                    result_pressure(peak.pressure), "waves",
                                    resources_waves_at_peak(call->fn, &peak));
    /* Printing the whole function costs more than the analysis, and a script has no use for it. */
    if (!call->session->json)
        json_object_set_new(result, "text", pressure_table(call->fn, counted, &peak));
    /* Under `all`, the next function can then work in the same memory. */
    if (!was_counting && call->session->module->functions->len > 1)
        tracker_reset(tracker);
    return interrupt_check(error) ? json_incref(result) : NULL;
}

/* why. */

static void explain_use(GString *out, const Function *fn, Reg reg, const Instr *use)
{
    const char *verb = instr_reads(use, reg) ? "reads it" : "hands it on without naming it";
    g_string_append_printf(out, "line %u (%s) %s", use->line, instr_label(fn, use).text, verb);
}

json_t *analysis_why_live(Function *fn, Reg reg, Instr *at)
{
    bool after = live_parts(fn, reg, point_after(at));
    LiveCause cause = live_cause(fn, reg, after ? point_after(at) : point_before(at));
    if (!cause.parts)
        return NULL;
    g_autoptr(GString) text = g_string_new(live_label(fn, reg, cause.parts).text);
    g_string_append_printf(text, " is live %s line %u because ", after ? "after" : "up to",
                           at->line);
    if (cause.def)
        g_string_append_printf(text, "line %u (%s) defines it and ", cause.def->line,
                               instr_label(fn, cause.def).text);
    else
        g_string_append_printf(text, "it is live into bb.%u and ", cause.def_block->head->number);
    explain_use(text, fn, reg, cause.use);
    if (after && live_cause_goes_round(fn, &cause, at))
        g_string_append(text, " on the next trip round the loop");
    json_t *result = live_describe(fn, (LiveReg){reg, cause.parts});
    live_add_cause(result, fn, &cause);
    json_object_set_new(result, "text", result_string(g_string_append_c(text, '.')->str));
    return result;
}

const Command live_commands[] = {
    {.name = "live",
     .usage = "[--before] [--virtual] [--physical] [PLACE]",
     .summary = "List the registers that are live after an instruction",
     .details =
         "Liveness is by 16-bit part. A part is live where it is both needed later and possibly "
         "defined, so the half of a tuple that nothing wrote takes no room. A PHI reads each input "
         "at the end of the block that it comes from.\n\n"
         "--before looks just before the instruction. --virtual and --physical keep to one kind of "
         "register. The result also gives the pressure while the instruction runs, which counts "
         "its dead results and early clobbers.",
     .flags = NEEDS_FUNCTION,
     .run = run_live,
     .show = show_live},
    {.name = "pressure",
     .usage = "[--virtual] [--physical]",
     .summary = "Count the live SGPRs, VGPRs and AGPRs after each instruction",
     .details = "The counts are in dwords. Registers of an av_ class count as VGPRs and vcc as "
                "SGPRs. With --virtual they are those of llc's amdgpu-print-rp.\n\n"
                "In JSON, \"after\" holds [sgpr, vgpr, agpr] for each instruction but DBG_ ones.",
     .flags = NEEDS_FUNCTION,
     .run = run_pressure},
    {0},
};
