/* The commands live, pressure and peak, and why a register is live. */
#include "analysis/cfg/cfg.h"
#include "analysis/exec/whole_wave.h"
#include "analysis/live/liveness.h"
#include "analysis/live/tracker.h"
#include "base/interrupt.h"
#include "command/analysis.h"
#include "command/groups.h"
#include "session/place.h"
#include "text/print.h"

enum { LINE_WIDTH = 78 };

static const struct {
    Bank bank;
    const char *key, *title;
} banks[] = {{BANK_SGPR, "sgpr", "SGPR"}, {BANK_VGPR, "vgpr", "VGPR"}, {BANK_AGPR, "agpr", "AGPR"}};

static Counted counted_by(const Call *call)
{
    Counted counted = (call_option(call, "virtual") ? COUNT_VIRTUAL : 0) |
                      (call_option(call, "physical") ? COUNT_PHYSICAL : 0);
    return counted ?: COUNT_ALL;
}

static long pressure_in(const json_t *result, const char *key, size_t bank)
{
    return (long)json_integer_value(json_array_get(json_object_get(result, key), bank));
}

static const char *bank_key(const Function *fn, Reg reg)
{
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++)
        if (pressure_counts(reg) && pressure_bank(fn, reg) == banks[b].bank)
            return banks[b].key;
    return "other";
}

static json_t *describe_live(Function *fn, LiveReg live)
{
    json_t *result =
        json_pack("{so so ss si}", "register", result_string(reg_label(fn, live.reg).text), "live",
                  result_string(live_label(fn, live.reg, live.parts).text), "bank",
                  bank_key(fn, live.reg), "dwords", pressure_of_parts(live.parts));
    if (reg_is_virtual(live.reg) && reg_class(fn, live.reg))
        json_object_set_new(result, "class", result_string(class_name(reg_class(fn, live.reg))));
    if (whole_wave_reason(fn, live.reg))
        json_object_set_new(result, "whole_wave", json_true());
    return result;
}

/* Of LiveReg. */
static GArray *counted_live_at(Function *fn, Point point, Counted counted)
{
    GArray *live = g_array_new(false, false, sizeof(LiveReg));
    unsigned kept = 0;
    live_at(fn, point, live);
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        if (counted & (reg_is_virtual(each.reg) ? COUNT_VIRTUAL : COUNT_PHYSICAL))
            g_array_index(live, LiveReg, kept++) = each;
    }
    return g_array_set_size(live, kept);
}

/* live. */

static json_t *run_live(Call *call, GError **error)
{
    Function *fn = call->fn;
    Instr *mi = place_find(call, call->words[0], error);
    if (!mi || !tracker_prepare(tracker_of(fn), COUNT_ALL, error))
        return NULL;
    bool before = call_option(call, "before");
    Point point = before ? point_before(mi) : point_after(mi);
    Counted counted = counted_by(call);
    g_autoptr(GArray) live = counted_live_at(fn, point, counted);
    json_t *list = json_array();
    for (unsigned i = 0; i < live->len; i++)
        json_array_append_new(list, describe_live(fn, g_array_index(live, LiveReg, i)));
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
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++) {
        Label heading = label_printf(
            "%5ld %s ", pressure_in(result, result_text(result, "where"), b), banks[b].title);
        show_live_bank(list, banks[b].key, heading.text, out);
    }
    show_live_bank(list, "other", "     other ", out);
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++)
        if (pressure_in(result, "during", b) >
            MAX(pressure_in(result, "before", b), pressure_in(result, "after", b)))
            g_string_append_printf(out, "While it runs, %s pressure is %ld.\n", banks[b].title,
                                   pressure_in(result, "during", b));
}

/* pressure. */

static Label summarize_peak(const Function *fn, const Peak *peak)
{
    Pressure most = peak->pressure;
    return label_printf("Peak: %u SGPR, %u VGPR, %u AGPR, which allows %u of %u waves on %s.",
                        most.sgprs, most.vgprs, most.agprs, peak->waves, fn->gpu.max_waves,
                        fn->gpu.name);
}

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
    return result_string(g_string_append(out, summarize_peak(fn, peak).text)->str);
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
    Counted counted = counted_by(call);
    Tracker *tracker = tracker_of(call->fn);
    bool was_counting = tracker->counted;
    if (!tracker_prepare(tracker, counted, error))
        return NULL;
    Peak peak = pressure_peak(call->fn, counted);
    json_auto_t *result = json_pack("{so so si}", "after", pressure_list(call, counted), "peak",
                                    result_pressure(peak.pressure), "waves", peak.waves);
    /* Printing the whole function costs more than the analysis, and a script has no use for it. */
    if (!call->session->json)
        json_object_set_new(result, "text", pressure_table(call->fn, counted, &peak));
    /* Under `all`, the next function can then work in the same memory. */
    if (!was_counting && call->session->module->functions->len > 1)
        tracker_reset(tracker);
    return interrupt_check(error) ? json_incref(result) : NULL;
}

/* peak. */

static void add_cause(json_t *result, const Function *fn, const LiveCause *cause)
{
    if (cause->def)
        json_object_set_new(result, "def", result_instr(fn, cause->def));
    else
        json_object_set_new(result, "live_in", json_integer(cause->def_block->head->number));
    json_object_set_new(result, "use", result_instr(fn, cause->use));
}

static json_t *describe_peak(Function *fn, Bank bank, Point point, Instr *mi, Counted counted)
{
    g_autoptr(GArray) live = counted_live_at(fn, point, counted);
    json_t *list = json_array();
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        if (!pressure_counts(each.reg) || pressure_bank(fn, each.reg) != bank)
            continue;
        json_t *entry = describe_live(fn, each);
        LiveCause cause = live_cause(fn, each.reg, point);
        add_cause(entry, fn, &cause);
        json_array_append_new(list, entry);
    }
    return json_pack("{so ss so}", "instr", result_instr(fn, mi), "where",
                     point.before == mi ? "before" : "after", "live", list);
}

/* The most VGPRs that would allow one more wave; 0 if fewer VGPRs alone would not. */
static unsigned vgprs_for_next_wave(const Gpu *gpu, const Peak *peak)
{
    unsigned vgprs = peak->pressure.vgprs;
    while (vgprs &&
           gpu_occupancy(gpu, peak->pressure.sgprs, vgprs, peak->pressure.agprs) <= peak->waves)
        vgprs--;
    return vgprs;
}

/* It names an instruction for each bank that goes higher within one than between any two. */
static void add_peak_during(json_t *result, Function *fn, Counted counted)
{
    Peak peak = pressure_peak_during(fn, counted);
    Instr *const instrs[] = {peak.sgpr_at, peak.vgpr_at, peak.agpr_at};
    json_t *during =
        json_pack("{so si}", "peak", result_pressure(peak.pressure), "waves", peak.waves);
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++)
        if (pressure_in(during, "peak", b) > pressure_in(result, "peak", b))
            json_object_set_new(during, banks[b].key, result_instr(fn, instrs[b]));
    json_object_set_new(result, "during", during);
}

static json_t *run_peak(Call *call, GError **error)
{
    Function *fn = call->fn;
    if (!tracker_prepare(tracker_of(fn), COUNT_ALL, error))
        return NULL;
    Peak peak = pressure_peak(fn, counted_by(call));
    json_t *result =
        json_pack("{so si so}", "peak", result_pressure(peak.pressure), "waves", peak.waves,
                  "summary", result_string(summarize_peak(fn, &peak).text));
    const Point points[] = {peak.sgpr_point, peak.vgpr_point, peak.agpr_point};
    Instr *const instrs[] = {peak.sgpr_at, peak.vgpr_at, peak.agpr_at};
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++)
        if (instrs[b] && pressure_in(result, "peak", b))
            json_object_set_new(
                result, banks[b].key,
                describe_peak(fn, banks[b].bank, points[b], instrs[b], counted_by(call)));
    add_peak_during(result, fn, counted_by(call));
    unsigned goal = vgprs_for_next_wave(&fn->gpu, &peak);
    if (goal)
        json_object_set_new(result, "vgprs_for_next_wave", json_integer(goal));
    call->session->cursor = peak.vgpr_at ?: call->session->cursor;
    return result;
}

/* Whether two entries are neighbouring dwords of one physical value. */
static bool continues(const json_t *live, const json_t *next)
{
    Reg reg, next_reg;
    const char *name = result_text(live, "live"), *next_name = result_text(next, "live");
    return *name == '$' && *next_name == '$' && phys_parse(span_of(name + 1), &reg) &&
           phys_parse(span_of(next_name + 1), &next_reg) &&
           next_reg == REG_OF_DWORDS(phys_first_dword(reg) + 1, 1) &&
           result_number(json_object_get(live, "def"), "line") ==
               result_number(json_object_get(next, "def"), "line") &&
           result_number(live, "live_in") == result_number(next, "live_in");
}

static void show_peak_registers(const json_t *list, GString *out)
{
    for (size_t first = 0, last = 0; first < json_array_size(list); first = ++last) {
        while (continues(json_array_get(list, last), json_array_get(list, last + 1)))
            last++;
        const json_t *live = json_array_get(list, first), *def = json_object_get(live, "def");
        Label name =
            label_printf("%s%s%s", result_text(live, "live"), last > first ? "-" : "",
                         last > first ? result_text(json_array_get(list, last), "live") : "");
        g_string_append_printf(out, "    %-17s %2ld  ", name.text,
                               result_number(live, "dwords") + (long)(last - first));
        const char *text = result_text(def, "text"), *memory = strstr(text, " :: ");
        if (def)
            g_string_append_printf(out, "line %ld: %.*s\n", result_number(def, "line"),
                                   (int)(memory ? (size_t)(memory - text) : strlen(text)), text);
        else
            g_string_append_printf(out, "live into bb.%ld\n", result_number(live, "live_in"));
    }
}

static void show_peak_during(const json_t *result, GString *out)
{
    const json_t *during = json_object_get(result, "during");
    for (size_t b = 0; b < G_N_ELEMENTS(banks); b++)
        if (json_object_get(during, banks[b].key))
            g_string_append_printf(
                out,
                "While line %ld runs, dead results or early clobbers take %s pressure to %ld.\n",
                result_number(json_object_get(during, banks[b].key), "line"), banks[b].title,
                pressure_in(during, "peak", b));
    if (result_number(during, "waves") < result_number(result, "waves"))
        g_string_append_printf(out, "That allows only %ld.\n", result_number(during, "waves"));
}

/* VGPRs come last, where the prompt leaves them in sight. */
static void show_peak(const json_t *result, GString *out)
{
    static const size_t order[] = {0, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        const json_t *peak = json_object_get(result, banks[order[i]].key);
        if (!peak)
            continue;
        g_string_append_printf(out, "%s pressure peaks at %ld %s\n", banks[order[i]].title,
                               pressure_in(result, "peak", order[i]), result_text(peak, "where"));
        result_show_instr(json_object_get(peak, "instr"), out);
        show_peak_registers(json_object_get(peak, "live"), out);
    }
    g_string_append(out, result_text(result, "summary"));
    if (result_number(result, "vgprs_for_next_wave"))
        g_string_append_printf(out, " %ld VGPRs would allow more.",
                               result_number(result, "vgprs_for_next_wave"));
    g_string_append_c(out, '\n');
    show_peak_during(result, out);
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
    if (after && (cause.use->block == at->block ? !instr_precedes(at, cause.use)
                                                : cfg_dominates(fn, cause.use->block, at->block)))
        g_string_append(text, " on the next trip round the loop");
    json_t *result = describe_live(fn, (LiveReg){reg, cause.parts});
    add_cause(result, fn, &cause);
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
    {.name = "peak",
     .usage = "[--virtual] [--physical]",
     .summary = "Show where each bank's pressure is highest, and what is live there",
     .details = "Lists each live register with the instruction that defines it, and moves the "
                "cursor to the VGPR peak. The occupancy is the most that this pressure allows: an "
                "allocator may need more registers, and LDS use is not counted.\n\n"
                "The peak is taken between instructions. If one needs more while it runs, for dead "
                "results or early clobbers, that is reported too.",
     .flags = NEEDS_FUNCTION,
     .run = run_peak,
     .show = show_peak},
    {0},
};
