/* The aimed search. A small change is worth more waves than the broad search gave it, and here the
 * probe learns only from those that reach it. */
#include "base/interrupt.h"
#include "check/search/state.h"

enum {
    AIMED_ATTEMPTS = 2048,
    ATTEMPTS_PER_ROUND = 128, /* after which the probe starts afresh */
    MOST_TURNS = 24,          /* of comparisons, one after another */
    FEW_CARRIED_WAVES = 64,
    ENOUGH_CARRIED_WAVES = 384,

    AIMED_WORK = 4000000,
    REACHING_WORK = 24000000, /* until a few waves have carried the change to an output */
    DEAR_WAVE_WORK = 30000,   /* at which most waves get one lane */
};

static bool has_aimed_enough(const Search *search)
{
    return search->judgement->verdict != VERDICT_SAME || interrupt_requested() ||
           (search->best_score == AIM_CARRIED && search->aimed->len >= ENOUGH_CARRIED_WAVES);
}

static LaneMask pick_lane(LaneMask lanes, uint64_t random)
{
    unsigned from = random % LANES;
    return lane_bit(lanes >> from ? from + lanes_first(lanes >> from) : lanes_first(lanes));
}

/* Changes the inputs of the last run so that one of its last comparisons comes out another way. */
static bool turn_comparison(Search *search, Inputs *inputs, bool takes_last)
{
    uint64_t random = scramble(search->seed, search->attempts);
    const GArray *proposals = probe_proposals(search->probe);
    if (probe_stopped_lane(search->probe, true))
        return search_solve_guards(search, inputs);
    if (!proposals->len)
        return false;
    unsigned back = takes_last ? 0 : (random >> 8) % MIN(proposals->len, LEADS_PER_WAVE);
    Patch patch = g_array_index(proposals, Proposal, proposals->len - 1 - back).patch;
    inputs_patch(inputs, patch.address, patch.value, DWORD_BYTES);
    return true;
}

/* The change was reached, and later comparisons may be what kept its result from an output. They
 * are turned for one lane that reached it, for as long as each turn takes the lane further. */
static void carry_on(Search *search, Inputs *inputs)
{
    const WorkGroup *first = search->first;
    uint64_t random = scramble(search->seed, search->attempts), work = 0;
    LaneMask lanes = aim_lanes(search->aim) & inputs->exec;
    inputs->exec = pick_lane(lanes ? lanes : inputs->exec, random);
    search_run_first(search, inputs, search->wave_limit);
    for (unsigned turn = 0;
         turn < MOST_TURNS && first->state == RUN_FINISHED && first->work > work &&
         search->last_score == AIM_REACHED && search_goes_on(search);
         turn++) {
        work = first->work;
        if (!turn_comparison(search, inputs, turn || random >> 32 & 1))
            return;
        search_try_wave(search, inputs, search->wave_limit);
    }
}

/* Half of the inputs are variations of those that showed the change best. */
static void choose_inputs(Search *search, Inputs *inputs, bool varies)
{
    uint64_t random = scramble(~search->seed, search->attempts);
    if (search->aimed->len && varies) {
        inputs_copy(inputs, &g_array_index(search->aimed, Inputs, random % search->aimed->len));
        inputs_vary(inputs, random);
    } else {
        search_next_inputs(search, inputs);
    }
    if (probe_has_met_guard(search->probe) && random >> 32 & 1)
        inputs_enrich(inputs, random);
    if (search->work / search->attempts > DEAR_WAVE_WORK && random >> 33 & 3)
        inputs->exec = pick_lane(inputs->exec, random >> 40);
}

static bool has_work_left(const Search *search, uint64_t start)
{
    bool is_shown = search->best_score == AIM_CARRIED && search->aimed->len >= FEW_CARRIED_WAVES;
    return search->work - start < (is_shown ? AIMED_WORK : REACHING_WORK);
}

void search_press_aim(Search *search)
{
    uint64_t start = search->work;
    search->is_aiming = true;
    for (unsigned i = 0;
         i < AIMED_ATTEMPTS && has_work_left(search, start) && !has_aimed_enough(search); i++) {
        g_auto(Inputs) inputs;
        if (i % ATTEMPTS_PER_ROUND == 0)
            probe_forget(search->probe);
        choose_inputs(search, &inputs, i % 2);
        search_try_wave(search, &inputs, search->wave_limit);
        if (search->last_score == AIM_REACHED) {
            carry_on(search, &inputs);
        } else if (search_goes_on(search) && search->best_score == AIM_MISSED) {
            search->guard_work = 0;
            search_pass_guard(search, &inputs);
        }
        progress_report("checking", search->judgement->waves, 0);
    }
}
