/* The command peak. */
#include "analysis/live/tracker.h"
#include "analysis/resources/live_groups.h"
#include "analysis/resources/resources.h"
#include "command/groups.h"
#include "command/live/results.h"
#include "function/budget.h"

enum { MOST_GROUPS_SHOWN = 12 };

static const char *const groupings[] = {"line", "variable", "loop", NULL};

static json_t *list_registers(Function *fn, Bank bank, Point point, Counted counted)
{
    g_autoptr(GArray) live = g_array_new(false, false, sizeof(LiveReg));
    live_in_bank(fn, point, bank, counted, live);
    json_t *list = json_array();
    for (unsigned i = 0; i < live->len; i++) {
        LiveReg each = g_array_index(live, LiveReg, i);
        json_t *entry = live_describe(fn, each);
        LiveCause cause = live_cause(fn, each.reg, point);
        live_add_cause(entry, fn, &cause);
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_group(Function *fn, const LiveGroup *group)
{
    json_t *registers = json_array();
    for (unsigned i = 0; i < group->regs->len; i++) {
        LiveReg each = g_array_index(group->regs, LiveReg, i);
        json_array_append_new(registers, result_string(live_label(fn, each.reg, each.parts).text));
    }
    return json_pack("{so si sb so so}", "label", result_string(group->label), "dwords",
                     group->dwords, "used", group->is_used, "registers", registers, "origin",
                     live_describe_origin(fn, group->origin));
}

static void add_groups(json_t *peak, Function *fn, Bank bank, Point point, Counted counted,
                       GroupBy by)
{
    const GPtrArray *groups = live_groups_at(fn, point, bank, counted, by);
    json_t *list = json_array();
    for (unsigned i = 0; i < groups->len; i++)
        json_array_append_new(list, describe_group(fn, groups->pdata[i]));
    json_object_set_new(peak, "groups", list);
    const Loop *loop = cfg_loop_of(fn, point.block);
    if (loop)
        json_object_set_new(peak, "loop", result_string(live_groups_loop_label(fn, loop).text));
}

/* It names an instruction for each bank that goes higher within one than between any two. */
static void add_peak_during(json_t *result, Function *fn, Counted counted)
{
    Peak peak = pressure_peak_during(fn, counted);
    Instr *const instrs[] = {peak.sgpr_at, peak.vgpr_at, peak.agpr_at};
    json_t *during = json_pack("{so si}", "peak", result_pressure(peak.pressure), "waves",
                               resources_waves_at_peak(fn, &peak));
    for (size_t b = 0; b < BANK_NAME_COUNT; b++)
        if (live_pressure_in(during, "peak", b) > live_pressure_in(result, "peak", b))
            json_object_set_new(during, live_banks[b].key, result_instr(fn, instrs[b]));
    json_object_set_new(result, "during", during);
}

static void add_goals(json_t *result, Function *fn)
{
    Resources resources = resources_of(fn);
    NextWave next = resources_next_wave(fn, &resources);
    if (resources_only_vgprs_limit(next))
        json_object_set_new(result, "vgprs_for_next_wave", json_integer(next.vgprs));
    Budget budget = budget_of(fn);
    json_object_set_new(result, "budget",
                        result_pressure((Pressure){budget.sgprs, budget.vgprs, budget.agprs}));
    json_object_set_new(result, "spilled_vgprs", json_integer(resources.spilled_vgprs));
}

static json_t *run_peak(Call *call, GError **error)
{
    Function *fn = call->fn;
    const char *grouping = call_option(call, "by");
    unsigned by = GROUP_BY_LINE;
    if (!call_choice(grouping, groupings, &by, error) ||
        !tracker_prepare(tracker_of(fn), COUNT_ALL, error))
        return NULL;
    Counted counted = live_counted_by(call);
    Peak peak = pressure_peak(fn, counted);
    json_t *result = json_pack("{so si so ss*}", "peak", result_pressure(peak.pressure), "waves",
                               resources_waves_at_peak(fn, &peak), "summary",
                               result_string(live_summarize_peak(fn, &peak).text), "by", grouping);
    const Point points[] = {peak.sgpr_point, peak.vgpr_point, peak.agpr_point};
    Instr *const instrs[] = {peak.sgpr_at, peak.vgpr_at, peak.agpr_at};
    for (size_t b = 0; b < BANK_NAME_COUNT; b++) {
        if (!instrs[b] || !live_pressure_in(result, "peak", b))
            continue;
        json_t *entry = json_pack("{so ss so}", "instr", result_instr(fn, instrs[b]), "where",
                                  points[b].before == instrs[b] ? "before" : "after", "live",
                                  list_registers(fn, live_banks[b].bank, points[b], counted));
        if (grouping)
            add_groups(entry, fn, live_banks[b].bank, points[b], counted, by);
        json_object_set_new(result, live_banks[b].key, entry);
    }
    add_peak_during(result, fn, counted);
    add_goals(result, fn);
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
    for (size_t b = 0; b < BANK_NAME_COUNT; b++)
        if (json_object_get(during, live_banks[b].key))
            g_string_append_printf(
                out,
                "While line %ld runs, dead results or early clobbers take %s pressure to %ld.\n",
                result_number(json_object_get(during, live_banks[b].key), "line"),
                live_banks[b].title, live_pressure_in(during, "peak", b));
    if (result_number(during, "waves") < result_number(result, "waves"))
        g_string_append_printf(out, "That allows only %ld.\n", result_number(during, "waves"));
}

static void show_groups(const json_t *peak, bool used, bool with_text, GString *out)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    const json_t *group;
    size_t index, count = 0;
    long total = 0, unshown = 0;
    json_array_foreach (json_object_get(peak, "groups"), index, group) {
        if (json_is_true(json_object_get(group, "used")) != used)
            continue;
        const char *text = with_text ? live_origin_text(json_object_get(group, "origin")) : "";
        total += result_number(group, "dwords");
        if (++count > MOST_GROUPS_SHOWN)
            unshown += result_number(group, "dwords");
        else
            g_string_append_printf(rows, "  %5ld  %-*s%s%s\n", result_number(group, "dwords"),
                                   *text ? 26 : 0, result_text(group, "label"), *text ? "  " : "",
                                   text);
    }
    if (unshown)
        g_string_append_printf(rows, "  %5ld  in %zu more\n", unshown, count - MOST_GROUPS_SHOWN);
    const char *around = json_object_get(peak, "loop") ? result_text(peak, "loop") : "its block";
    if (count)
        g_string_append_printf(out, "  %ld %s %s:\n%s", total,
                               used ? "used in" : "only passing through", around, rows->str);
}

static void show_bank(const json_t *result, size_t bank, GString *out)
{
    const json_t *peak = json_object_get(result, live_banks[bank].key);
    const char *by = result_text(result, "by");
    long most = live_pressure_in(result, "peak", bank);
    long over = most - live_pressure_in(result, "budget", bank);
    g_string_append_printf(out, "%s pressure peaks at %ld%s %s", live_banks[bank].title, most,
                           over > 0 ? label_printf(", %ld over the budget,", over).text : "",
                           result_text(peak, "where"));
    if (*by) {
        g_string_append_printf(out, " line %ld.\n",
                               result_number(json_object_get(peak, "instr"), "line"));
        show_groups(peak, true, g_str_equal(by, "line"), out);
        show_groups(peak, false, g_str_equal(by, "line"), out);
    } else {
        result_show_instr(json_object_get(peak, "instr"), g_string_append_c(out, '\n'));
        show_peak_registers(json_object_get(peak, "live"), out);
    }
}

/* VGPRs come last, where the prompt leaves them in sight. */
static void show_peak(const json_t *result, GString *out)
{
    static const size_t order[] = {0, 2, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (json_object_get(result, live_banks[order[i]].key))
            show_bank(result, order[i], out);
    g_string_append(out, result_text(result, "summary"));
    if (result_number(result, "vgprs_for_next_wave"))
        g_string_append_printf(out, " %ld VGPRs would allow more.",
                               result_number(result, "vgprs_for_next_wave"));
    g_string_append_c(out, '\n');
    show_peak_during(result, out);
    if (result_number(result, "spilled_vgprs"))
        g_string_append(out,
                        "Spilled values are not counted: see `spills`, or go to a state before "
                        "allocation.\n");
}

const Command peak_commands[] = {
    {.name = "peak",
     .usage = "[--by=line|variable|loop] [--virtual] [--physical]",
     .summary = "Show where each bank's pressure is highest, and what is live there",
     .details = "Lists each live register with the instruction that defines it, and moves the "
                "cursor to the "
                "VGPR peak. Before allocation, the occupancy is the most that this pressure "
                "allows. After it, "
                "it is the one that llc reports.\n\n"
                "--by groups the live values instead, largest first, by the source line that "
                "computes them, "
                "by variable, or by the loop that computes them. Values that the peak's loop uses "
                "are listed "
                "apart from those that only pass through it. See mirdbg-resources(7).\n\n"
                "The peak is taken between instructions. If one needs more while it runs, for dead "
                "results or "
                "early clobbers, that is reported too.",
     .flags = NEEDS_FUNCTION,
     .run = run_peak,
     .show = show_peak},
    {0},
};
