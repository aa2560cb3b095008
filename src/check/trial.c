#include "check/trial.h"

#include "check/search/search.h"
#include "check/source/source.h"

Trial *trial_new(Version *first, Version *second)
{
    Trial *trial = g_rc_box_new0(Trial);
    trial->versions[0] = g_rc_box_acquire(first);
    trial->versions[1] = g_rc_box_acquire(second);
    trial->proof.status = PROOF_UNSUPPORTED;
    return trial;
}

static bool find_timing_fault(Trial *trial, Version *earlier)
{
    const Fault *fault =
        timing_new_fault(version_timing(earlier), version_timing(trial->versions[1]));
    if (fault && fault->is_unsure)
        trial->doubt = fault;
    if (!fault || fault->is_unsure)
        return false;
    Witness *witness = &trial->judgement.witness;
    trial->judgement.verdict = VERDICT_DIFFERS;
    witness->fault_kind = fault->kind;
    witness->fault = label_printf("%s", fault->message);
    witness->parting = (Moment){trial->versions[1]->program, fault->instr, 0};
    witness->parting_side = 1;
    /* For the debugger, any wave will do. */
    inputs_init(&witness->inputs, trial->versions[0]->interface, 0);
    witness->second_interface =
        interface_match(trial->versions[1]->interface, trial->versions[0]->interface);
    return true;
}

bool trial_inspect(Trial *trial, Version *equal, Effort effort)
{
    /* A wait that a fence needs can be missed only by a state that had it. */
    if (find_timing_fault(trial, trial->versions[0]) || (equal && find_timing_fault(trial, equal)))
        return true;
    if (!equal || effort.skips_proof || equal->program->is_generic || trial->doubt)
        return false;
    trial->proof = proof_compare(version_graph(equal), version_graph(trial->versions[1]));
    return trial->judgement.proved = trial->proof.status == PROOF_HOLDS;
}

bool trial_prove_from(Trial *trial, Version *equal)
{
    if (equal->program->is_generic)
        return false;
    Proof proof = proof_compare(version_graph(equal), version_graph(trial->versions[1]));
    if (proof.status == PROOF_HOLDS)
        trial->proof = proof;
    return trial->judgement.proved = proof.status == PROOF_HOLDS;
}

bool trial_is_unproved(const Trial *trial)
{
    return trial->proof.status == PROOF_WRONG_VALUE;
}

void trial_raise_doubt(Trial *trial, const Fault *doubt)
{
    Judgement *judgement = &trial->judgement;
    if (!doubt || judgement->verdict != VERDICT_SAME)
        return;
    judgement->verdict = VERDICT_UNDECIDED;
    judgement->cause = label_printf("%s", doubt->message);
    judgement->culprit = (Moment){trial->versions[1]->program, doubt->instr, 0};
    judgement->culprit_side = 1;
}

bool trial_search(Trial *trial, Effort effort, Sample *sample, GError **error)
{
    Judgement *judgement = &trial->judgement;
    const Instr *suspect = trial_is_unproved(trial) ? trial->proof.mi : NULL;
    if (!search_judge(trial->versions, effort, suspect, sample, judgement, error))
        return false;
    /* The waves may just have missed the path or the value that shows it. */
    if (trial_is_unproved(trial) && judgement->verdict == VERDICT_SAME) {
        judgement->verdict = VERDICT_UNDECIDED;
        judgement->cause =
            label_printf("no wave differs, but the proof fails: %s", trial->proof.cause);
        judgement->culprit = (Moment){0};
        judgement->culprit_side = 1;
    }
    trial_raise_doubt(trial, trial->doubt);
    return true;
}

bool trial_replay(Trial *trial, Sample *sample, GError **error)
{
    return sample_judge(sample, trial->versions, &trial->judgement, error);
}

Trial *trial_run(Version *first, Version *second, Effort effort, GError **error)
{
    g_autoptr(Trial) trial = trial_new(first, second);
    bool done = trial_inspect(trial, first, effort) || trial_search(trial, effort, NULL, error);
    return done ? g_steal_pointer(&trial) : NULL;
}

void trial_witness_inputs(const Trial *trial, unsigned side, Inputs *inputs)
{
    inputs_copy(inputs, &trial->judgement.witness.inputs);
    if (side)
        inputs->interface = trial->judgement.witness.second_interface;
}

Trial *trial_of_states(Function *fn, Revision *before, Revision *after, GError **error)
{
    g_autoptr(Version) first = version_new(fn, before, NULL);
    g_autoptr(Version) second = version_beside(first, after);
    return trial_run(first, second, (Effort){0}, error);
}

Trial *trial_from_start(Function *fn, Revision *revision, Effort effort, GError **error)
{
    Label why_not;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Version) source = source_version(fn, &why_not, &fault);
    if (fault)
        return g_propagate_error(error, g_steal_pointer(&fault)), NULL;
    g_autoptr(Version) root = version_new(fn, history_root(fn), NULL);
    g_autoptr(Version) last = version_beside(root, revision);
    g_autoptr(Trial) whole = source ? trial_run(source, last, effort, error) : NULL;
    if (source && (!whole || whole->judgement.verdict == VERDICT_DIFFERS))
        return g_steal_pointer(&whole);

    /* Machine code leaves less open than the source does, so this is the stricter test of it. */
    g_autoptr(Trial) rest = trial_run(root, last, effort, error);
    if (!rest || rest->judgement.verdict != VERDICT_SAME)
        return g_steal_pointer(&rest);
    if (*why_not.text) {
        rest->judgement.verdict = VERDICT_UNDECIDED;
        rest->judgement.proved = false;
        rest->judgement.cause = label_printf("the source cannot be run: %s", why_not.text);
    }
    return whole ? g_steal_pointer(&whole) : g_steal_pointer(&rest);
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

Label trial_register(const Program *program, Reg reg, unsigned dword)
{
    Label name = reg_label(program->fn, reg);
    return reg_parts(program->fn, reg) > 2 ? label_printf("%s.sub%u", name.text, dword) : name;
}

const char *trial_kind(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    return witness->fault_kind ? witness->fault_kind : outcome_kind_name(witness->difference.kind);
}

Label trial_subject(const Trial *trial)
{
    if (trial->judgement.witness.fault_kind)
        return trial->judgement.witness.fault;
    const Difference *difference = &trial->judgement.witness.difference;
    const Side *side = &difference->sides[difference->sides[1].reg != NO_REG];
    Label name =
        side->reg ? trial_register(side->program, side->reg, side->dword) : (Label){"an operand"};
    switch (difference->kind) {
    case DIFFERS_IN_OPERAND:
        return label_printf("%s at %s",
                            *difference->operand.text ? difference->operand.text : name.text,
                            side->event);
    case DIFFERS_IN_MEMORY:
        return label_printf("memory at %s",
                            version_address(trial->versions[0], difference->address).text);
    case DIFFERS_IN_RACE:
        return label_printf("waves %u and %u race for %s", difference->sides[0].wave,
                            difference->sides[1].wave,
                            version_address(trial->versions[0], difference->address).text);
    case DIFFERS_IN_TEXT: return label_printf("the text of inline assembly");
    case DIFFERS_IN_EXEC: return label_printf("exec at %s", side->event);
    case DIFFERS_IN_ENDING: return label_printf("a loop no longer ends");
    case DIFFERS_IN_EVENT: return label_printf("what comes next");
    default: return label_printf("%s, which the caller relies on", name.text);
    }
}

static bool trial_is_of_one_lane(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    return !witness->fault_kind && witness->difference.kind != DIFFERS_IN_RACE;
}

Label trial_summary(const Trial *trial)
{
    const Judgement *judgement = &trial->judgement;
    switch (judgement->verdict) {
    case VERDICT_SAME:
        return judgement->proved ? label_printf("proved the same")
                                 : label_printf("same on %u wave%s", judgement->waves,
                                                judgement->waves == 1 ? "" : "s");
    case VERDICT_DIFFERS:
        if (!trial_is_of_one_lane(trial))
            return label_printf("differs: %s", trial_subject(trial).text);
        return label_printf("differs in lane %u: %s", judgement->witness.difference.lane,
                            trial_subject(trial).text);
    default: return label_printf("undecided: %s", judgement->cause.text);
    }
}

Label trial_signature(const Trial *trial)
{
    const Witness *witness = &trial->judgement.witness;
    Label opcode = {""};
    if (witness->parting.mi) {
        const Version *version = trial->versions[witness->parting_side];
        Revision *present = version_visit(version);
        opcode = label_printf(", starting at %s", opcode_name(witness->parting.mi->opcode));
        history_visit(version->fn, present);
    }
    return label_printf("%s differs%s", trial_kind(trial), opcode.text);
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"same", "differs", "undecided"};
    return names[verdict];
}
