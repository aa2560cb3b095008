#include "check/tester.h"

#include "base/interrupt.h"
#include "check/audit.h"
#include "check/hang.h"
#include "check/source/leeway.h"
#include "check/witness.h"

enum {
    WAVE_WORK = 20000,
    WAVE_WORK_PER_STEP = 8,
    SECOND_WORK_FACTOR = 32,
    MOST_ENDLESS_WAVES = 4, /* of the second, before it is given little time */
    WORK_BETWEEN_INTERRUPTS = 1 << 16,
};

static const char aliasing[] = "results differ where accesses meet that are said not to alias";

bool tester_init(Tester *tester, Version *const *versions, Judgement *judgement)
{
    *judgement = (Judgement){.verdict = VERDICT_SAME};
    if (versions[0]->program->wave_size != versions[1]->program->wave_size) {
        judgement->verdict = VERDICT_UNDECIDED;
        judgement->cause = label_printf("the versions have different wave sizes");
        return false;
    }
    *tester = (Tester){.versions = versions,
                       .judgement = judgement,
                       .interface = interface_match(versions[1]->interface, versions[0]->interface),
                       .second = work_group_new(versions[1]->program)};
    for (unsigned side = 0; side < 2; side++) {
        judgement->coverage[side].total = versions[side]->program->blocks->len;
        tester->reached[side] = g_malloc0(judgement->coverage[side].total + 1);
    }
    return true;
}

static void run_within(WorkGroup *group, const Inputs *inputs, uint64_t limit, uint64_t wave_limit)
{
    group->all_waves = inputs->all_waves;
    work_group_start(group, inputs);
    while (group->state == RUN_GOING && group->work < limit &&
           work_group_running(group)->work < wave_limit && !interrupt_requested()) {
        uint64_t left = MIN(limit - group->work, wave_limit - work_group_running(group)->work);
        work_group_run(group, group->work + MIN(left, WORK_BETWEEN_INTERRUPTS));
    }
    work_group_give_up(group);
}

void tester_run(WorkGroup *group, const Inputs *inputs, uint64_t limit)
{
    run_within(group, inputs, limit, UINT64_MAX);
}

void tester_run_waves(WorkGroup *group, const Inputs *inputs, uint64_t wave_limit)
{
    run_within(group, inputs, UINT64_MAX, wave_limit);
}

uint64_t tester_wave_limit(const Program *program)
{
    return WAVE_WORK + (uint64_t)WAVE_WORK_PER_STEP * program->steps->len;
}

uint64_t tester_rerun_limit(const WorkGroup *usual)
{
    return 8 * usual->work + tester_wave_limit(usual->program);
}

static void set_cause(Tester *tester, unsigned side, Moment culprit, const char *why)
{
    static const char *const names[][2] = {{"first version", "second version"},
                                           {"source", "compiled code"}};
    Judgement *judgement = tester->judgement;
    judgement->cause =
        label_printf("in the %s, %s", names[tester->versions[0]->is_source][side], why);
    judgement->culprit = culprit;
    judgement->culprit_side = side;
}

static void leave_undecided(Judgement *judgement, unsigned side, const char *why)
{
    judgement->verdict = VERDICT_UNDECIDED;
    judgement->cause = label_printf("%s", why);
    judgement->culprit = (Moment){0};
    judgement->culprit_side = side;
}

void tester_blame(Tester *tester, unsigned side, const WorkGroup *group)
{
    Instr *mi = group->fault.step ? group->fault.step->mi : NULL;
    if (tester->judgement->verdict == VERDICT_SAME)
        set_cause(tester, side, (Moment){mi ? group->fault.program : NULL, mi, 0},
                  group->fault.why);
}

static bool add_coverage(Tester *tester, unsigned side, const uint8_t *visited)
{
    Coverage *coverage = &tester->judgement->coverage[side];
    unsigned before = coverage->reached;
    for (unsigned block = 0; block < coverage->total; block++)
        if (visited[block] && !tester->reached[side][block]) {
            tester->reached[side][block] = true;
            coverage->reached++;
        }
    return coverage->reached > before;
}

/* A stand-in says nothing of how its result compares with another operation's. */
static bool replaces_stand_in(const Program *first, const Program *second)
{
    return first->is_generic ? first->modelled != second->modelled
                             : first->modelled & ~second->modelled;
}

static void judge_difference(Tester *tester, const WorkGroup *first)
{
    Judgement *judgement = tester->judgement;
    if (tester->comparison.takes_bits) {
        judgement->verdict = VERDICT_UNDECIDED;
    } else if (replaces_stand_in(first->program, tester->second->program)) {
        leave_undecided(judgement, 1, "an operation that is only modelled has been replaced");
    } else {
        judgement->verdict = VERDICT_DIFFERS;
        judgement->witness.difference = tester->comparison.difference;
        judgement->witness.work = tester->second->work;
        inputs_copy(&judgement->witness.inputs, first->inputs);
    }
}

/* Why a difference may be the fault of the inputs, or NULL. */
static const char *find_excuse(Tester *tester, const WorkGroup *first)
{
    const WorkGroup *second = tester->second;
    /* A scalar register cannot hold a value for each lane, so any one lane's will do. */
    bool spreads = first->spread_scalars || (first->program->is_generic && second->spread_scalars);
    if (spreads && (first->picked_one_lane || second->picked_one_lane))
        return "lanes that disagree are copied to a scalar register";
    if (second->state != RUN_FINISHED || !audit_excuses(first, second))
        return NULL;
    tester->aliasing_waves++;
    return aliasing;
}

Evidence tester_weigh(Comparison *comparison, WorkGroup *first, WorkGroup *second)
{
    uint64_t compared = comparison->compared;
    if (!outcomes_differ(comparison, first, second))
        return EVIDENCE_SAME;
    if (!first->program->is_generic)
        return EVIDENCE_DIFFERS;
    comparison->compared = compared;
    switch (source_judge_difference(comparison, first, second)) {
    case LEEWAY_NONE: return EVIDENCE_DIFFERS;
    case LEEWAY_ALLOWED: return EVIDENCE_SAME;
    default: return EVIDENCE_NONE;
    }
}

bool tester_compare(Tester *tester, WorkGroup *first, bool *news)
{
    Judgement *judgement = tester->judgement;
    WorkGroup *second = tester->second;
    uint64_t limit = tester->endless_waves < MOST_ENDLESS_WAVES
                         ? SECOND_WORK_FACTOR * first->work +
                               tester_wave_limit(second->program) * first->wave_count
                         : 2 * first->work + LANES;
    tester->inputs = *first->inputs;
    tester->inputs.interface = tester->interface;
    tester_run(second, &tester->inputs, limit);

    uint64_t compared = tester->comparison.compared;
    Evidence evidence = tester_weigh(&tester->comparison, first, second);
    bool differs = evidence == EVIDENCE_DIFFERS;
    if (evidence == EVIDENCE_SAME && second->state == RUN_ENDLESS &&
        tester->endless_waves++ < MOST_ENDLESS_WAVES)
        differs = hang_find(first, second, &tester->comparison.difference);
    const char *excuse = evidence == EVIDENCE_NONE
                             ? "results differ only where the IR leaves the behaviour open"
                         : differs || second->state != RUN_FINISHED ? find_excuse(tester, first)
                                                                    : NULL;
    if (excuse) {
        tester->why_dropped = excuse;
        tester->comparison.compared = compared;
        return false;
    }
    if (!differs && second->state != RUN_FINISHED) {
        tester_blame(tester, 1, second);
        judgement->verdict = VERDICT_UNDECIDED;
    } else {
        judgement->waves++;
    }
    *news = add_coverage(tester, 0, first->visited) | add_coverage(tester, 1, second->visited);
    if (differs)
        judge_difference(tester, first);
    return true;
}

static bool is_covered(Coverage coverage)
{
    return coverage.reached == coverage.total;
}

/* "Same" promises that waves ran changed code, and compared something defined. */
static void keep_promise_of_same(Tester *tester)
{
    Judgement *judgement = tester->judgement;
    Outline *outlines[] = {tester->versions[0]->outline, tester->versions[1]->outline};
    if (tester->aliasing_waves > judgement->waves / 4)
        leave_undecided(judgement, 1, aliasing);
    else if (!judgement->waves && tester->why_dropped)
        leave_undecided(judgement, 0, tester->why_dropped);
    else if (!judgement->waves)
        judgement->verdict = VERDICT_UNDECIDED;
    else if (tester->comparison.doubt)
        leave_undecided(judgement, 1, tester->comparison.doubt);
    else if (!judgement->values)
        leave_undecided(judgement, 0, "no wave gave a defined value to compare");
    else if (!tester->is_on_the_way &&
             !(is_covered(judgement->coverage[0]) && is_covered(judgement->coverage[1])) &&
             outline_changes_unreached(outlines, tester->reached))
        leave_undecided(judgement, 1, "no wave reached the instructions that changed");
}

void tester_finish(Tester *tester)
{
    Judgement *judgement = tester->judgement;
    judgement->values = tester->comparison.compared;
    judgement->assumed_bits = tester->comparison.takes_bits;
    if (judgement->verdict == VERDICT_SAME)
        keep_promise_of_same(tester);
    for (unsigned side = 2; side-- > 0;) {
        const Program *program = tester->versions[side]->program;
        if (program->unsupported && judgement->verdict != VERDICT_DIFFERS) {
            judgement->verdict = VERDICT_UNDECIDED;
            set_cause(tester, side, (Moment){program, program->unsupported, 0},
                      program->why_unsupported);
        }
    }
    if (judgement->verdict == VERDICT_DIFFERS) {
        judgement->witness.second_interface = g_steal_pointer(&tester->interface);
        witness_explain(&judgement->witness, tester);
    }
    work_group_free(tester->second);
    g_clear_pointer(&tester->interface, interface_free);
    g_free(tester->reached[0]);
    g_free(tester->reached[1]);
}
