#include "check/trial.h"

Trial *trial_run(Version *first, Version *second, Effort effort, GError **error)
{
    g_autoptr(Trial) trial = g_rc_box_new0(Trial);
    trial->versions[0] = g_rc_box_acquire(first);
    trial->versions[1] = g_rc_box_acquire(second);
    const Program *programs[] = {first->program, second->program};
    return judge(programs, first->interface, effort, &trial->judgement, error)
               ? g_steal_pointer(&trial)
               : NULL;
}

Trial *trial_of_states(Function *fn, Revision *before, Revision *after, GError **error)
{
    g_autoptr(Version) first = version_new(fn, before, NULL);
    g_autoptr(Version) second = version_new(fn, after, NULL);
    return trial_run(first, second, (Effort){0}, error);
}

static void clear_trial(void *data)
{
    Trial *trial = data;
    judgement_clear(&trial->judgement);
    version_release(trial->versions[0]);
    version_release(trial->versions[1]);
}

void trial_release(Trial *trial)
{
    g_rc_box_release_full(trial, clear_trial);
}

Label trial_register(const Side *side)
{
    Label name = reg_label(side->program->fn, side->reg);
    return reg_parts(side->program->fn, side->reg) > 2
               ? label_printf("%s.sub%u", name.text, side->dword)
               : name;
}

Label trial_subject(const Trial *trial)
{
    const Difference *difference = &trial->judgement.witness.difference;
    const Side *side = &difference->sides[difference->sides[1].reg != NO_REG];
    switch (difference->kind) {
    case DIFFERS_IN_OPERAND:
        return label_printf("%s at %s", side->reg ? trial_register(side).text : "an operand",
                            side->event);
    case DIFFERS_IN_MEMORY:
        return label_printf("memory at %s",
                            version_address(trial->versions[0], difference->address).text);
    case DIFFERS_IN_EXEC: return label_printf("exec at %s", side->event);
    case DIFFERS_IN_EVENT: return label_printf("what comes next");
    default: return label_printf("%s, which the caller relies on", trial_register(side).text);
    }
}

Label trial_summary(const Trial *trial)
{
    const Judgement *judgement = &trial->judgement;
    switch (judgement->verdict) {
    case VERDICT_SAME:
        return label_printf("same on %u wave%s%s", judgement->waves,
                            judgement->waves == 1 ? "" : "s",
                            judgement->values ? "" : ", with no value to compare");
    case VERDICT_DIFFERS:
        return label_printf("differs in lane %u: %s", judgement->witness.difference.lane,
                            trial_subject(trial).text);
    default: return label_printf("undecided: %s", judgement->cause.text);
    }
}

Label trial_signature(const Trial *trial)
{
    static const char *const kinds[] = {"operand", "memory", "exec", "event", "saved-register"};
    const Witness *witness = &trial->judgement.witness;
    Label opcode = {""};
    if (witness->parting.mi) {
        const Version *version = trial->versions[witness->parting_side];
        Revision *present = version_visit(version);
        opcode = label_printf(", starting at %s", opcode_name(witness->parting.mi->opcode));
        history_visit(version->fn, present);
    }
    return label_printf("%s differs%s", kinds[witness->difference.kind], opcode.text);
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"same", "differs", "undecided"};
    return names[verdict];
}
