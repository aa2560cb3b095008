#include "command/live/results.h"

#include "analysis/exec/whole_wave.h"
#include "analysis/resources/resources.h"
#include "ir/tokens.h"

const BankName live_banks[] = {
    {BANK_SGPR, "sgpr", "SGPR"}, {BANK_VGPR, "vgpr", "VGPR"}, {BANK_AGPR, "agpr", "AGPR"}};

const BankName *live_bank_name(Bank bank)
{
    return &live_banks[bank == BANK_SGPR ? 0 : bank == BANK_AGPR ? 2 : 1];
}

Counted live_counted_by(const Call *call)
{
    Counted counted = (call_option(call, "virtual") ? COUNT_VIRTUAL : 0) |
                      (call_option(call, "physical") ? COUNT_PHYSICAL : 0);
    return counted ?: COUNT_ALL;
}

long live_pressure_in(const json_t *result, const char *key, size_t bank)
{
    return (long)json_integer_value(json_array_get(json_object_get(result, key), bank));
}

Label live_summarize_peak(Function *fn, const Peak *peak)
{
    Pressure most = peak->pressure;
    return label_printf("Peak: %u SGPR, %u VGPR, %u AGPR, which allows %u of %u waves on %s.",
                        most.sgprs, most.vgprs, most.agprs, resources_waves_at_peak(fn, peak),
                        fn->gpu.max_waves, fn->gpu.name);
}

json_t *live_describe(Function *fn, LiveReg live)
{
    const char *bank =
        pressure_counts(live.reg) ? live_bank_name(pressure_bank(fn, live.reg))->key : "other";
    json_t *result =
        json_pack("{so so ss si}", "register", result_string(reg_label(fn, live.reg).text), "live",
                  result_string(live_label(fn, live.reg, live.parts).text), "bank", bank, "dwords",
                  pressure_of_parts(live.parts));
    if (reg_is_virtual(live.reg) && reg_class(fn, live.reg))
        json_object_set_new(result, "class", result_string(class_name(reg_class(fn, live.reg))));
    if (whole_wave_reason(fn, live.reg))
        json_object_set_new(result, "whole_wave", json_true());
    return result;
}

void live_add_cause(json_t *result, const Function *fn, const LiveCause *cause)
{
    if (cause->def)
        json_object_set_new(result, "def", result_instr(fn, cause->def));
    else
        json_object_set_new(result, "live_in", json_integer(cause->def_block->head->number));
    json_object_set_new(result, "use", result_instr(fn, cause->use));
}

static json_t *string_unless_empty(const char *text)
{
    return text && *text ? result_string(text) : NULL;
}

json_t *live_describe_loc(Function *fn, const SourceLoc *loc)
{
    if (!loc)
        return NULL;
    return json_pack("{so sI sI so* so* so*}", "file", result_string(loc->file), "line",
                     (json_int_t)loc->line, "column", (json_int_t)loc->column, "function",
                     string_unless_empty(loc->function), "text",
                     string_unless_empty(span_label(source_loc_text(fn, loc)).text), "inlined_at",
                     live_describe_loc(fn, loc->inlined_at));
}

json_t *live_describe_origin(Function *fn, ValueOrigin origin)
{
    return json_pack(
        "{so so so* so* so* so* so* so*}", "label", result_string(origin_label(fn, origin).text),
        "place", result_string(origin_place(fn, origin).text), "def",
        origin.def ? result_instr(fn, origin.def) : NULL, "source",
        live_describe_loc(fn, origin.loc), "needed_at", live_describe_loc(fn, origin.needed_at),
        "variable", string_unless_empty(origin.variable), "inferred",
        origin.is_inferred ? json_true() : NULL, "ir_name",
        origin.def ? string_unless_empty(origin_ir_name(fn, origin.def).text) : NULL);
}

const char *live_origin_text(const json_t *origin)
{
    const json_t *loc = json_object_get(origin, "source") ?: json_object_get(origin, "needed_at");
    while (json_object_get(json_object_get(loc, "inlined_at"), "text"))
        loc = json_object_get(loc, "inlined_at");
    return result_text(loc, "text");
}
