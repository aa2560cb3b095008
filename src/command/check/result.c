#include "command/check/result.h"

#include "check/source/source.h"
#include "session/result.h"

#include <inttypes.h>

json_t *version_instr(const Version *version, const Program *program, const Instr *mi)
{
    if (!program || !mi)
        return NULL;
    Revision *present = version_visit(version);
    json_t *instr = result_instr(program->fn, mi);
    history_visit(version->fn, present);
    if (program->fn != version->fn)
        json_object_set_new(instr, "in", result_string(program->fn->name));
    return instr;
}

void version_show_instr(const json_t *instr, GString *out)
{
    result_show_instr(instr, out);
    if (json_object_get(instr, "in"))
        g_string_append_printf(out, "        in %s\n", result_text(instr, "in"));
}

static json_t *describe_word(Word word)
{
    Label hex = label_printf("0x%08x", word.value), known = hex;
    for (unsigned digit = 0; digit < 2 * DWORD_BYTES; digit++)
        if (word.undefined << 4 * digit >> 28)
            known.text[strlen("0x") + digit] = '?';
    bool is_partial = word.undefined && word.undefined != UINT32_MAX;
    return json_pack("{sI ss so* ss*}", "value", (json_int_t)word.value, "hex", hex.text,
                     "undefined", word.undefined ? json_true() : NULL, "known",
                     is_partial ? known.text : NULL);
}

static json_t *describe_moment(const Trial *trial, unsigned side, Moment moment)
{
    return version_instr(trial->versions[side], moment.program, moment.mi);
}

static json_t *describe_side(const Trial *trial, unsigned index)
{
    const Witness *witness = &trial->judgement.witness;
    const Side *side = &witness->difference.sides[index];
    DifferenceKind kind = witness->difference.kind;
    bool has_value = kind != DIFFERS_IN_EVENT && kind != DIFFERS_IN_RACE &&
                     kind != DIFFERS_IN_TEXT && kind != DIFFERS_IN_ENDING;
    json_t *result = has_value ? describe_word(side->value) : json_object();
    if (kind == DIFFERS_IN_RACE) {
        json_object_set_new(result, "wave", json_integer(side->wave));
        index = 1;
    }
    if (side->reg)
        json_object_set_new(
            result, "register",
            result_string(trial_register(side->program, side->reg, side->dword).text));
    if (side->event)
        json_object_set_new(result, "event", result_string(side->event));
    if (side->step && side->step->mi)
        json_object_set_new(result, "at",
                            version_instr(trial->versions[index], side->program, side->step->mi));
    if (witness->writers[index].mi)
        json_object_set_new(result, "writer",
                            describe_moment(trial, index, witness->writers[index]));
    return result;
}

static json_t *describe_wrong_value(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    const WrongValue *wrong = &witness->wrong;
    json_t *result = describe_word(wrong->value);
    if (wrong->has_expected)
        json_object_set_new(result, "expected", describe_word((Word){wrong->expected, 0}));
    if (wrong->reg)
        json_object_set_new(
            result, "register",
            result_string(trial_register(witness->parting.program, wrong->reg, wrong->dword).text));
    json_object_set_new(result, "writer", describe_moment(trial, 1, wrong->writer));
    return result;
}

static json_t *describe_parting(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    json_t *parting = describe_moment(trial, witness->parting_side, witness->parting);
    if (!parting)
        return NULL;
    json_object_set_new(parting, "version",
                        json_string(witness->parting_side ? "second" : "first"));
    json_object_set_new(parting, "lane", json_integer(witness->parting_lane));
    if (inputs_wave_count(&witness->inputs) > 1)
        json_object_set_new(parting, "wave", json_integer(witness->parting_wave));
    if (witness->wrong.is_known)
        json_object_set_new(parting, "wrong", describe_wrong_value(trial));
    return parting;
}

/* The IR instruction that has the value which the compiled code gets wrong; "" if none is known. */
static json_t *describe_source(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    const Side *side = &witness->difference.sides[0];
    Moment places[] = {witness->maker,
                       witness->writers[0],
                       {side->program, side->step ? side->step->mi : NULL, 0}};
    Label text = {""};
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !*text.text; i++)
        if (places[i].mi)
            text = source_origin(places[i].program->fn, places[i].mi);
    return result_string(text.text);
}

json_t *trial_witness(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    const Difference *difference = &witness->difference;
    json_t *result =
        json_pack("{ss so so*}", "kind", trial_kind(trial), "what",
                  result_string(trial_subject(trial).text), "parting", describe_parting(trial));
    if (witness->fault_kind)
        return result;
    json_object_update_new(result,
                           json_pack("{sI ss si so so}", "seed", (json_int_t)witness->inputs.seed,
                                     "exec", label_printf("0x%" PRIx64, witness->inputs.exec).text,
                                     "lane", difference->lane, "first", describe_side(trial, 0),
                                     "second", describe_side(trial, 1)));
    if (trial->versions[0]->is_source)
        json_object_set_new(result, "ir", describe_source(trial));
    if (inputs_wave_count(&witness->inputs) > 1)
        json_object_set_new(result, "wave", json_integer(difference->wave));
    if (difference->kind == DIFFERS_IN_MEMORY || difference->kind == DIFFERS_IN_RACE)
        json_object_set_new(result, "address", json_sprintf("0x%" PRIx64, difference->address));
    return result;
}

static json_t *describe_coverage(Coverage coverage)
{
    return json_pack("{si si}", "reached", coverage.reached, "blocks", coverage.total);
}

static json_t *describe_unproved(const Trial *trial)
{
    const Version *second = trial->versions[1];
    const Proof *proof = &trial->proof;
    json_t *place = version_instr(second, second->program, proof->mi);
    place = place ? place : json_object();
    json_object_update_new(place, json_pack("{si so so so*}", "operand", proof->operand, "register",
                                            result_string(proof->reg.text), "cause",
                                            result_string(proof->cause), "source",
                                            version_instr(second, second->program, proof->source)));
    return place;
}

json_t *trial_result(const Trial *trial)
{
    const Judgement *judgement = &trial->judgement;
    json_t *result =
        json_pack("{ss so si sI s{so so}}", "verdict", verdict_name(judgement->verdict), "summary",
                  result_string(trial_summary(trial).text), "waves", judgement->waves, "values",
                  (json_int_t)judgement->values, "coverage", "first",
                  describe_coverage(judgement->coverage[0]), "second",
                  describe_coverage(judgement->coverage[1]));
    if (trial->versions[0]->is_source)
        json_object_set_new(result, "reference", json_string("source"));
    if (trial_is_unproved(trial))
        json_object_set_new(result, "unproved", describe_unproved(trial));
    if (judgement->proved)
        json_object_set_new(result, "proved", json_true());
    if (judgement->verdict == VERDICT_DIFFERS)
        json_object_set_new(result, "witness", trial_witness(trial));
    if (judgement->verdict == VERDICT_SAME && judgement->assumed_bits)
        json_object_set_new(result, "assumed", result_string(judgement->cause.text));
    if (judgement->verdict == VERDICT_UNDECIDED) {
        json_object_set_new(result, "cause", result_string(judgement->cause.text));
        if (judgement->culprit.mi)
            json_object_set_new(
                result, "at", describe_moment(trial, judgement->culprit_side, judgement->culprit));
    }
    return result;
}

static void show_word(const json_t *word, GString *out)
{
    if (json_object_get(word, "known"))
        g_string_append(out, result_text(word, "known"));
    else if (json_object_get(word, "undefined"))
        g_string_append(out, "undefined");
    else
        g_string_append_printf(out, "%s (%d)", result_text(word, "hex"),
                               (int32_t)result_number(word, "value"));
}

static void show_side(const json_t *witness, const char *name, GString *out)
{
    const json_t *side = json_object_get(witness, name), *instr = json_object_get(side, "writer");
    bool is_first = g_str_equal(name, "first"), has_source = json_object_get(witness, "ir");
    g_string_append_printf(out, "  %-*s ", has_source ? 8 : 6,
                           !has_source ? name
                           : is_first  ? "source"
                                       : "compiled");
    if (json_object_get(side, "hex"))
        show_word(side, out);
    else
        g_string_append(out, result_text(side, "event"));
    if (is_first && *result_text(witness, "ir")) {
        g_string_append_printf(out, ", from %s\n", result_text(witness, "ir"));
        return;
    }
    if (instr)
        g_string_append_printf(out, ", written at line %ld", result_number(instr, "line"));
    if (json_object_get(instr, "in"))
        g_string_append_printf(out, " in %s", result_text(instr, "in"));
    g_string_append_c(out, '\n');
}

static void show_race(const json_t *witness, GString *out)
{
    g_string_append_printf(out, "Differs: in the second version, %s (seed %ld).\n",
                           result_text(witness, "what"), result_number(witness, "seed"));
    for (unsigned i = 0; i < 2; i++) {
        const json_t *access = json_object_get(witness, i ? "second" : "first");
        g_string_append_printf(out, "%s wave %ld runs:\n",
                               i ? "With nothing to order them," : "First",
                               result_number(access, "wave"));
        version_show_instr(json_object_get(access, "at"), out);
    }
}

static void show_lane(const json_t *place, GString *out)
{
    g_string_append_printf(out, " in lane %ld", result_number(place, "lane"));
    if (json_object_get(place, "wave"))
        g_string_append_printf(out, " of wave %ld", result_number(place, "wave"));
}

static void show_wrong_value(const json_t *wrong, GString *out)
{
    const char *reg = result_text(wrong, "register");
    const json_t *writer = json_object_get(wrong, "writer");
    g_string_append_printf(out, "The first wrong value is its %s%s, ", *reg ? "source " : "result",
                           reg);
    show_word(wrong, out);
    if (json_object_get(wrong, "expected")) {
        g_string_append(out, ", where the first has ");
        show_word(json_object_get(wrong, "expected"), out);
    }
    g_string_append(out, writer ? ". It comes from:\n" : ".\n");
    if (writer)
        version_show_instr(writer, out);
}

static void show_values(const json_t *witness, GString *out)
{
    const json_t *parting = json_object_get(witness, "parting");
    g_string_append(out, "Differs");
    show_lane(witness, out);
    g_string_append_printf(out, ": %s (seed %ld, exec %s).\n", result_text(witness, "what"),
                           result_number(witness, "seed"), result_text(witness, "exec"));
    show_side(witness, "first", out);
    show_side(witness, "second", out);
    if (!parting)
        return;
    const char *version = result_text(parting, "version");
    if (json_object_get(witness, "ir"))
        version = g_str_equal(version, "first") ? "source" : "compiled code";
    g_string_append(out, "They part");
    show_lane(parting, out);
    g_string_append_printf(out, " at this instruction of the %s:\n", version);
    version_show_instr(parting, out);
    if (json_object_get(parting, "wrong"))
        show_wrong_value(json_object_get(parting, "wrong"), out);
}

void trial_show_witness(const json_t *witness, GString *out)
{
    if (!json_object_get(witness, "seed")) {
        g_string_append_printf(out, "Differs: %s\n", result_text(witness, "what"));
        if (json_object_get(witness, "parting"))
            version_show_instr(json_object_get(witness, "parting"), out);
    } else if (g_str_equal(result_text(witness, "kind"), outcome_kind_name(DIFFERS_IN_RACE))) {
        show_race(witness, out);
    } else {
        show_values(witness, out);
    }
}

static void show_same(const json_t *result, GString *out)
{
    const json_t *coverage = json_object_get(json_object_get(result, "coverage"), "second");
    bool as_source = json_object_get(result, "reference") && !json_object_get(result, "checks");
    long waves = result_number(result, "waves"), blocks = result_number(coverage, "blocks");
    g_string_append_printf(out, "Same%s on %ld wave%s, which reached %ld of %ld block%s.\n",
                           as_source ? " as the source" : "", waves, result_plural(waves),
                           result_number(coverage, "reached"), blocks, result_plural(blocks));
    if (json_object_get(result, "assumed"))
        g_string_append_printf(out, "Undefined values were taken as inputs, since %s.\n",
                               result_text(result, "assumed"));
}

void trial_show(const json_t *result, GString *out)
{
    if (json_object_get(result, "witness")) {
        trial_show_witness(json_object_get(result, "witness"), out);
        if (json_object_get(result, "unproved"))
            g_string_append_printf(out, "The proof fails too: %s.\n",
                                   result_text(json_object_get(result, "unproved"), "cause"));
        if (json_object_get(json_object_get(result, "witness"), "seed"))
            g_string_append(out, "'wave witness' replays it.\n");
    } else if (json_object_get(result, "cause")) {
        g_string_append_printf(out, "Undecided: %s.\n", result_text(result, "cause"));
        if (json_object_get(result, "at"))
            version_show_instr(json_object_get(result, "at"), out);
        if (json_object_get(result, "unproved"))
            version_show_instr(json_object_get(result, "unproved"), out);
    } else if (json_object_get(result, "proved")) {
        g_string_append(out, "Same, and proved so on every path.\n");
    } else {
        show_same(result, out);
    }
}
