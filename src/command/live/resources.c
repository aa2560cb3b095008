/* The command resources. */
#include "analysis/resources/resources.h"
#include "analysis/live/tracker.h"
#include "analysis/resources/shortage.h"
#include "analysis/resources/usage.h"
#include "command/groups.h"
#include "command/live/results.h"
#include "function/budget.h"
#include "llc/capture.h"

/* The budget. */

static void explain_budget(GString *out, Function *fn, Budget budget)
{
    const WaveLimits *limits = occupancy_limits(fn);
    bool is_shared = gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS) && budget.agprs;
    g_string_append_printf(out, "The budget is %u %s", budget.vectors,
                           is_shared ? "VGPRs and AGPRs together" : "VGPRs");
    switch (budget.vector_cause) {
    case BUDGET_HARDWARE: g_string_append(out, ", all that a wave can have."); break;
    case BUDGET_ATTRIBUTE: g_string_append(out, " because of amdgpu-num-vgpr."); break;
    case BUDGET_WAVES_PER_EU:
        g_string_append_printf(out, " because amdgpu-waves-per-eu asks for at least %u waves.",
                               limits->target.least);
        break;
    case BUDGET_WORK_GROUP:
        g_string_append_printf(
            out, " because a work-group of %u work-items needs %u waves on each SIMD. %s",
            limits->work_group.most, limits->target.least,
            limits->work_group.is_given ? "That size is the largest in amdgpu-flat-work-group-size."
            : fn->ir_definition.start
                ? "That size is the default, as amdgpu-flat-work-group-size is not given."
                : "That size is the default, assumed because the file has no IR for the function.");
        break;
    }
    if (limits->requested.least && !limits->is_granted)
        g_string_append_printf(out, " LLVM ignores the request of amdgpu-waves-per-eu for %u.",
                               limits->requested.least);
    if (budget.sgpr_cause == BUDGET_ATTRIBUTE)
        g_string_append_printf(out, " amdgpu-num-sgpr leaves %u SGPRs.", budget.sgprs);
}

static void suggest_larger_budget(GString *out, Function *fn, Budget budget)
{
    unsigned waves = occupancy_limits(fn)->target.least - 1;
    unsigned half = (waves + 1) / 2;
    if (budget.vector_cause == BUDGET_WORK_GROUP)
        g_string_append_printf(out, " A work-group of at most %u would get %u%s.",
                               occupancy_largest_group(&fn->gpu, waves),
                               occupancy_most_vectors(fn, waves),
                               half < waves ? label_printf(", and one of %u would get %u",
                                                           occupancy_largest_group(&fn->gpu, half),
                                                           occupancy_most_vectors(fn, half))
                                                  .text
                                            : "");
    else if (budget.vector_cause == BUDGET_WAVES_PER_EU)
        g_string_append_printf(out, " For %u wave%s it would be %u.", waves, result_plural(waves),
                               occupancy_most_vectors(fn, waves));
}

static json_t *describe_budget(Function *fn, const Resources *resources)
{
    Budget budget = budget_of(fn);
    g_autoptr(GString) text = g_string_new(NULL);
    explain_budget(text, fn, budget);
    if (resources->spilled_vgprs || resources->vgprs >= budget.vgprs)
        suggest_larger_budget(text, fn, budget);
    return json_pack("{si si si ss ss ss}", "vgprs", budget.vgprs, "agprs", budget.agprs, "sgprs",
                     budget.sgprs, "cause", budget_cause_name(budget.vector_cause), "sgpr_cause",
                     budget_cause_name(budget.sgpr_cause), "text", text->str);
}

/* Running out of registers. */

static json_t *describe_shortage(Function *fn, const RegisterShortage *shortage,
                                 const Revision *state)
{
    json_t *values = json_array();
    for (unsigned i = 0; i < shortage->values->len; i++) {
        LiveReg each = g_array_index(shortage->values, LiveReg, i);
        json_t *value = live_describe(fn, each);
        bool is_read = live_parts(fn, each.reg, point_before(shortage->instr)) & each.parts;
        Point point = is_read ? point_before(shortage->instr) : point_after(shortage->instr);
        Storage first = storage_of_reg(each.reg, __builtin_ctzll(each.parts) / 2);
        json_object_set_new(value, "origin", live_describe_origin(fn, origin_of(fn, first, point)));
        json_array_append_new(values, value);
    }
    return json_pack("{so ss si si so si}", "instr", result_instr(fn, shortage->instr), "bank",
                     live_bank_name(shortage->bank)->title, "needed", shortage->needed, "limit",
                     shortage->limit, "values", values, "state", state->number);
}

/* llc names the function in only some of these errors. */
static bool llc_ran_out(const Function *fn, bool *in_this_function)
{
    const Capture *capture = capture_of(fn->module);
    const char *message = capture && capture->failure ? capture->failure->message : "";
    bool ran_out =
        strstr(message, "ran out of registers") || strstr(message, "more registers than");
    g_autofree char *naming = g_strdup_printf("function '%s'", fn->name);
    *in_this_function = ran_out && (fn->module->functions->len == 1 || strstr(message, naming));
    return ran_out;
}

/* Once llc has failed, its later states no longer show why. */
static json_t *find_shortage(Call *call)
{
    Function *fn = call->fn;
    Revision *present = history_current(fn);
    bool is_to_blame, ran_out = llc_ran_out(fn, &is_to_blame);
    for (int or_nearest = 0; or_nearest <= is_to_blame; or_nearest++) {
        g_auto(RegisterShortage) shortage = shortage_find(fn, or_nearest);
        Revision *state = shortage.instr ? present
                          : ran_out      ? shortage_visit_allocations(fn, or_nearest, &shortage)
                                         : NULL;
        if (!state)
            continue;
        json_t *result = describe_shortage(fn, &shortage, state);
        history_visit(fn, present);
        call->session->cursor = shortage.instr->block ? shortage.instr : call->session->cursor;
        return result;
    }
    return NULL;
}

static void show_shortage(const json_t *shortage, GString *out)
{
    long needed = result_number(shortage, "needed"), limit = result_number(shortage, "limit");
    g_string_append_printf(
        out, "Allocation fails. In state %ld this needs %ld %ss at once, and the limit is %ld%s:\n",
        result_number(shortage, "state"), needed, result_text(shortage, "bank"), limit,
        needed > limit ? "" : ", less what alignment and reserved registers take");
    result_show_instr(json_object_get(shortage, "instr"), out);
    const json_t *value;
    size_t i;
    json_array_foreach (json_object_get(shortage, "values"), i, value)
        g_string_append_printf(out, "    %-17s %2ld  %s\n", result_text(value, "live"),
                               result_number(value, "dwords"),
                               result_text(json_object_get(value, "origin"), "label"));
}

/* The figures. */

static json_t *describe_next_wave(Function *fn, const Resources *resources)
{
    NextWave next = resources_next_wave(fn, resources);
    const struct {
        const char *key, *unit;
        unsigned most;
    } goals[] = {{"vgprs", "VGPRs", next.vgprs},
                 {"agprs", "AGPRs", next.agprs},
                 {"sgprs", "SGPRs", next.sgprs},
                 {"lds", "bytes of LDS", next.lds}};
    const unsigned *allowed = resources->occupancy.allowed, waves = resources->occupancy.waves;
    if (waves >= allowed[LIMITER_HARDWARE])
        return NULL;
    json_t *result = json_object();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++)
        if (goals[i].most) {
            json_object_set_new(result, goals[i].key, json_integer(goals[i].most));
            g_strv_builder_add(builder,
                               label_printf("at most %u %s", goals[i].most, goals[i].unit).text);
        }
    if (allowed[LIMITER_WORK_GROUP] <= waves)
        g_strv_builder_add(builder, "another work-group size");
    if (allowed[LIMITER_WAVES_PER_EU] <= waves)
        g_strv_builder_add(builder, "a higher maximum in amdgpu-waves-per-eu");
    g_auto(GStrv) needs = g_strv_builder_end(builder);
    g_autofree char *text = g_strjoinv(" and ", needs);
    json_object_set_new(result, "text", json_string(text));
    return result;
}

static json_t *list_estimates(unsigned estimated)
{
    static const char *const keys[] = {"sgprs", "vgprs", "agprs", "scratch", "occupancy", "lds"};
    json_t *list = json_array();
    for (size_t bit = 0; bit < G_N_ELEMENTS(keys); bit++)
        if (estimated >> bit & 1)
            json_array_append_new(list, json_string(keys[bit]));
    return list;
}

static json_t *run_resources(Call *call, GError **error)
{
    Function *fn = call->fn;
    if (usage_of(fn).has_virtual && !tracker_prepare(tracker_of(fn), COUNT_ALL, error))
        return NULL;
    Resources resources = resources_of(fn);
    json_t *allowed = json_object();
    for (Limiter each = 0; each < LIMITER_COUNT; each++)
        json_object_set_new(allowed, limiter_name(each),
                            json_integer(resources.occupancy.allowed[each]));
    json_t *result = json_pack(
        "{si si si si sI sI ss so}", "occupancy", resources.occupancy.waves, "vgprs",
        resources.vgprs, "agprs", resources.agprs, "sgprs", resources.sgprs, "scratch",
        (json_int_t)resources.scratch, "lds", (json_int_t)resources.lds, "limiter",
        limiter_name(resources.occupancy.limiter), "budget", describe_budget(fn, &resources));
    json_object_update_new(
        result,
        json_pack("{ss so si si si sb so so* so*}", "gpu", fn->gpu.name, "allowed", allowed,
                  "extra_sgprs", resources.extra_sgprs, "spilled_vgprs", resources.spilled_vgprs,
                  "spilled_sgprs", resources.spilled_sgprs, "unknown_callee",
                  resources.has_unknown_callee, "estimated", list_estimates(resources.estimated),
                  "next_wave", describe_next_wave(fn, &resources), "peak",
                  resources.is_allocated ? NULL
                                         : result_pressure(pressure_peak(fn, COUNT_ALL).pressure)));
    json_t *shortage = find_shortage(call);
    if (shortage)
        json_object_set_new(result, "shortage", shortage);
    return result;
}

static bool is_estimated(const json_t *result, const char *key)
{
    const json_t *each;
    size_t i;
    json_array_foreach (json_object_get(result, "estimated"), i, each)
        if (g_str_equal(json_string_value(each), key))
            return true;
    return false;
}

static void show_figure(const json_t *result, const char *title, const char *key, GString *out)
{
    Label figure =
        label_printf("%s%ld", is_estimated(result, key) ? "~" : "", result_number(result, key));
    g_string_append_printf(out, "  %-10s %6s", title, figure.text);
}

static void show_bank(const json_t *result, size_t bank, GString *out)
{
    Label key = label_printf("%ss", live_banks[bank].key);
    long budget = result_number(json_object_get(result, "budget"), key.text);
    long peak = live_pressure_in(result, "peak", bank);
    long spilled = result_number(result, label_printf("spilled_%s", key.text).text);
    if (!budget && !result_number(result, key.text))
        return;
    show_figure(result, label_printf("%ss", live_banks[bank].title).text, key.text, out);
    g_string_append_printf(out, " of a budget of %ld", budget);
    if (live_banks[bank].bank == BANK_SGPR && result_number(result, "extra_sgprs"))
        g_string_append_printf(out, " + %ld extra", result_number(result, "extra_sgprs"));
    if (peak > budget)
        g_string_append_printf(out, "; pressure peaks at %ld, which is %ld too many", peak,
                               peak - budget);
    if (spilled)
        g_string_append_printf(out, "; %ld spilled", spilled);
    g_string_append_c(out, '\n');
}

static const char *limiter_phrase(const char *name)
{
    static const char *const phrases[] = {
        [LIMITER_HARDWARE] = "the most that fit",
        [LIMITER_WORK_GROUP] = "limited by the work-group size",
        [LIMITER_LDS] = "limited by LDS",
        [LIMITER_VGPRS] = "limited by VGPRs",
        [LIMITER_SGPRS] = "limited by SGPRs",
        [LIMITER_WAVES_PER_EU] = "limited by amdgpu-waves-per-eu",
    };
    Limiter limiter = 0;
    while (limiter + 1 < LIMITER_COUNT && !g_str_equal(name, limiter_name(limiter)))
        limiter++;
    return phrases[limiter];
}

/* A sentence a line. */
static void show_sentences(const char *text, GString *out)
{
    g_auto(GStrv) sentences = g_strsplit(text, ". ", -1);
    g_autofree char *lines = g_strjoinv(".\n", sentences);
    g_string_append_printf(out, "%s\n", lines);
}

static void show_resources(const json_t *result, GString *out)
{
    g_string_append_printf(out, "%s on %s:\n", result_text(result, "function"),
                           result_text(result, "gpu"));
    show_figure(result, "Occupancy", "occupancy", out);
    g_string_append_printf(out, " of %ld waves, %s\n",
                           result_number(json_object_get(result, "allowed"), "hardware"),
                           limiter_phrase(result_text(result, "limiter")));
    show_bank(result, 1, out);
    show_bank(result, 2, out);
    show_bank(result, 0, out);
    show_figure(result, "Scratch", "scratch", out);
    show_figure(result, "LDS", "lds", g_string_append(out, " bytes per lane\n"));
    g_string_append(out, " bytes per work-group\n");
    show_sentences(result_text(json_object_get(result, "budget"), "text"), out);
    if (json_object_get(result, "next_wave"))
        g_string_append_printf(out, "More waves would take %s.\n",
                               result_text(json_object_get(result, "next_wave"), "text"));
    if (is_estimated(result, "lds"))
        g_string_append(out,
                        "The log does not give the size of its LDS, so fewer waves may run.\n");
    if (is_estimated(result, "scratch"))
        g_string_append_printf(out, "Figures marked ~ are estimates, as %s.\n",
                               json_object_get(result, "peak") ? "registers are not yet allocated"
                                                               : "the frame is not yet laid out");
    if (json_is_true(json_object_get(result, "unknown_callee")))
        g_string_append(
            out, "It makes a call that is indirect or leaves the file, and may need more.\n");
    if (json_object_get(result, "shortage"))
        show_shortage(json_object_get(result, "shortage"), out);
}

const Command resources_commands[] = {
    {.name = "resources",
     .usage = "",
     .summary = "Show occupancy, registers, scratch and LDS, and what limits them",
     .details = "The figures are those that llc prints below the assembly, for the present state. "
                "With them come the register budget and what set it, and what would let more waves "
                "run. Before allocation, a figure marked ~ is an estimate.\n\n"
                "If allocation fails, it shows the instruction that needs too many registers, its "
                "values and the limit. See mirdbg-resources(7).",
     .flags = NEEDS_FUNCTION,
     .run = run_resources,
     .show = show_resources},
    {0},
};
