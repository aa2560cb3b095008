/* The search for inputs. It starts from random waves, varies those that reached new code, and tries
 * what the probe proposes. A wave counts only if the first version finishes it without doing
 * anything undefined; if some lanes spoil it, it is tried again without them. */
#include "check/search/search.h"

#include "base/interrupt.h"
#include "check/search/state.h"

enum {
    FEWEST_WAVES = 8, /* that a small budget may not cut short */
    USUAL_WAVES = 64,
    MOST_WAVES = 512,
    FRESH_WAVES = 16, /* before any is varied */
    PATIENCE = 96,    /* waves with no news */
    MOST_ATTEMPTS = 1024,
    ATTEMPTS_PER_WAVE = 4, /* that is wanted, as some do not count */
    ATTEMPTS_PER_ORDERED_WAVE = 16,
    RETRIES = 3, /* of one wave, with fewer lanes */
    LENIENT_WAVES = 32,
    FORCED_ROUNDS = 2,

    /* Amounts of work: a base, and so much for each step of the program. */
    SEARCH_WORK = 1000000,
    SEARCH_WORK_PER_STEP = 64,
    LEAST_STAGE_WORK = 60000, /* for one of the searches of a bisection */
    STAGE_WORK_PER_STEP = 256,
    SPARE_SHARE = 6,     /* of its budget, that a search may spend on more than the usual waves */
    MOST_EXTENSIONS = 6, /* of its budget, while it finds new blocks */
    LONG_WAVE_WORK = 3000000,
    LONG_WAVES = 4,
};

/* A wave that ran out of time, but in code that no other has finished. */
typedef struct UnfinishedRun {
    Inputs inputs;
    uint8_t *visited;
} UnfinishedRun;

/* Inputs with a proposal made, that have yet to be tried. */
typedef struct PendingInputs {
    Inputs inputs;
    Proposal proposal;
} PendingInputs;

static Inputs *inputs_at(GArray *array, unsigned index)
{
    return &g_array_index(array, Inputs, index);
}

static void keep_inputs(GArray *array, const Inputs *inputs)
{
    g_array_set_size(array, array->len + 1);
    inputs_copy(inputs_at(array, array->len - 1), inputs);
}

void search_run_first(Search *search, const Inputs *inputs, uint64_t limit)
{
    probe_begin_wave(search->probe);
    tester_run_waves(search->first, inputs, limit);
    probe_end_wave(search->probe);
    search->work += search->first->work;
}

static void fresh_inputs(Search *search, Inputs *inputs)
{
    inputs_init(inputs, search->interface, search->seed++);
    inputs->all_waves = search->all_waves;
}

static void take_leads(Search *search, const Inputs *inputs)
{
    const GArray *proposals = probe_proposals(search->probe);
    for (unsigned i = proposals->len - MIN(proposals->len, LEADS_PER_WAVE); i < proposals->len;
         i++) {
        PendingInputs lead = {.proposal = g_array_index(proposals, Proposal, i)};
        inputs_copy(&lead.inputs, inputs);
        inputs_patch(&lead.inputs, lead.proposal.patch.address, lead.proposal.patch.value,
                     DWORD_BYTES);
        g_array_append_val(search->leads, lead);
    }
}

static void learn_from_wave(Search *search, const Inputs *inputs, bool new_block)
{
    /* A search that is getting somewhere may go on a while longer. */
    if (new_block && search->work < MOST_EXTENSIONS * search->budget)
        search->work_limit = MAX(search->work_limit, search->work + search->budget);
    if (probe_accept_wave(search->probe) || new_block) {
        search->last_news = search->attempts;
        keep_inputs(search->promising, inputs);
        take_leads(search, inputs);
    } else if (!search->leads->len) {
        take_leads(search, inputs);
    }
}

static void score_wave(Search *search, const Inputs *inputs)
{
    AimScore score = search->last_score =
        aim_score(search->aim, search->first, search->tester.second);
    if (score > search->best_score)
        g_array_set_size(search->aimed, 0);
    search->best_score = MAX(search->best_score, score);
    if (score == search->best_score && score != AIM_MISSED)
        keep_inputs(search->aimed, inputs);
}

/* The first version has finished this wave. */
static void compare_wave(Search *search, const Inputs *inputs)
{
    uint64_t compared = search->tester.comparison.compared;
    bool new_block;
    if (!tester_compare(&search->tester, search->first, &new_block))
        return;
    if (search->sample)
        sample_offer(search->sample, search->first, search->tester.comparison.compared - compared);
    if (search->aim && search->judgement->verdict == VERDICT_SAME)
        score_wave(search, inputs);
    if (!search->is_aiming || search->last_score || !search->best_score)
        learn_from_wave(search, inputs, new_block);
}

static unsigned count_unreached(const Search *search, const uint8_t *visited)
{
    unsigned count = 0;
    for (unsigned block = 0; block < search->judgement->coverage[0].total; block++)
        count += visited[block] && !search->tester.reached[0][block];
    return count;
}

static void keep_unfinished_run(Search *search, const Inputs *inputs)
{
    const WorkGroup *first = search->first;
    UnfinishedRun unfinished_run;
    if (!count_unreached(search, first->visited))
        return;
    inputs_copy(&unfinished_run.inputs, inputs);
    unfinished_run.visited = g_memdup2(first->visited, search->judgement->coverage[0].total);
    /* One lane is the quickest. */
    LaneMask looping = work_group_running(first)->exec & inputs->exec;
    unfinished_run.inputs.exec = lane_bit(lanes_first(looping ? looping : inputs->exec));
    g_array_append_val(search->unfinished_runs, unfinished_run);
}

void search_try_wave(Search *search, Inputs *inputs, uint64_t limit)
{
    WorkGroup *first = search->first;
    search->attempts++;
    search->last_score = AIM_MISSED;
    for (unsigned retry = 0; retry <= RETRIES; retry++) {
        search_run_first(search, inputs, limit);
        if (first->state == RUN_FINISHED) {
            compare_wave(search, inputs);
            return;
        }
        if (first->strict)
            tester_blame(&search->tester, 0, first);
        if (first->state == RUN_UNSUPPORTED)
            search->judgement->verdict = VERDICT_UNDECIDED;
        if (first->state == RUN_ENDLESS && limit == search->wave_limit) {
            if (probe_shorten(search->probe, inputs))
                continue;
            keep_unfinished_run(search, inputs);
            retry = MAX(retry, RETRIES - 1); /* each try is dear */
        }
        LaneMask innocent = inputs->exec & ~first->fault.lanes;
        if (!innocent || innocent == inputs->exec)
            return;
        inputs->exec = innocent;
    }
}

/* The latest lead comes first, as it goes deepest. */
static bool follow_lead(Search *search, Inputs *inputs)
{
    bool found = false;
    while (!found && search->leads->len) {
        const PendingInputs *lead =
            &g_array_index(search->leads, PendingInputs, search->leads->len - 1);
        found = probe_try(search->probe, &lead->proposal);
        if (found)
            inputs_copy(inputs, &lead->inputs);
        g_array_set_size(search->leads, search->leads->len - 1);
    }
    return found;
}

static bool is_covered(const Search *search)
{
    return search->judgement->coverage[0].reached == search->judgement->coverage[0].total;
}

void search_next_inputs(Search *search, Inputs *inputs)
{
    bool warm = search->attempts >= FRESH_WAVES;
    unsigned turn = search->attempts % 3, kept = search->promising->len;
    uint64_t random = scramble(search->seed, search->attempts);
    if (warm && (turn == 2 || search->attempts - search->last_news < 2) &&
        follow_lead(search, inputs))
        return;
    if (warm && turn == 1 && kept) {
        /* The latest have got furthest. */
        inputs_copy(inputs,
                    inputs_at(search->promising,
                              kept - 1 - random % (random >> 32 & 1 ? kept : MIN(kept, 3))));
        inputs_vary(inputs, random);
    } else {
        fresh_inputs(search, inputs);
        if (search->tester.comparison.compared)
            return;
        /* Some code has a result only for an index of 0 or 1, or ends only after a few turns. It
         * may want a larger count or mask as well. */
        if ((warm && random % 2) || search->first->state == RUN_ENDLESS)
            inputs_make_tiny(inputs);
        if (warm && random % 4 == 3)
            inputs_vary(inputs, random);
    }
}

bool search_goes_on(const Search *search)
{
    return search->judgement->verdict != VERDICT_DIFFERS && !interrupt_requested();
}

/* Once all blocks are reached, late news is of a comparison that came out a new way. It shows that
 * the function has rare cases, which selects may hold as well as blocks. */
static bool may_find_more(const Search *search)
{
    unsigned quiet = search->attempts - search->last_news;
    if (!is_covered(search))
        return quiet < (search->tester.comparison.compared ? PATIENCE : MOST_ATTEMPTS);
    return quiet < PATIENCE && search->last_news > FRESH_WAVES && search->work < search->budget;
}

static bool wants_more(const Search *search, Effort effort)
{
    const Judgement *judgement = search->judgement;
    if (effort.waves)
        return (judgement->waves < effort.waves || !search->tester.comparison.compared) &&
               search->attempts / ATTEMPTS_PER_ORDERED_WAVE < effort.waves;
    uint64_t limit = MAX(search->work_limit, judgement->waves < FEWEST_WAVES ? SEARCH_WORK : 0);
    if (search->attempts >= MOST_ATTEMPTS || search->work >= limit)
        return false;

    /* The more there is to a function, the more corner cases it has. */
    unsigned wanted = search->work < search->budget / SPARE_SHARE
                          ? CLAMP(2 * search->first->program->steps->len, USUAL_WAVES, MOST_WAVES)
                          : USUAL_WAVES;
    return (judgement->waves < wanted && search->attempts < ATTEMPTS_PER_WAVE * wanted) ||
           may_find_more(search);
}

/* What one guard wants may change what the next is given. */
bool search_solve_guards(Search *search, Inputs *inputs)
{
    Probe *probe = search->probe;
    for (unsigned round = 0; round < FORCED_ROUNDS; round++) {
        probe_begin_forcing(probe);
        search_run_first(search, inputs, search->wave_limit);
        if (!probe_end_forcing(probe, inputs))
            return round;
    }
    return true;
}

void search_pass_guard(Search *search, Inputs *inputs)
{
    const WorkGroup *first = search->first;
    if (first->state != RUN_FINISHED || search->guard_work >= search->budget)
        return;
    uint64_t work = search->work;
    inputs->exec = probe_stopped_lane(search->probe, !is_covered(search));
    /* A hash of small values hides many faults. */
    uint64_t random = scramble(search->seed, search->attempts);
    if (random % 4)
        inputs_enrich(inputs, random);
    if (inputs->exec && search_solve_guards(search, inputs))
        search_try_wave(search, inputs, search->wave_limit);
    search->guard_work += search->work - work;
    search->work = work;
}

static void explore(Search *search, Effort effort)
{
    while (search_goes_on(search) && wants_more(search, effort)) {
        g_auto(Inputs) inputs;
        search_next_inputs(search, &inputs);
        if (search->is_slow)
            inputs.exec = lane_bit(lanes_last(inputs.exec));
        search_try_wave(search, &inputs, search->wave_limit);
        if (search_goes_on(search) && wants_more(search, effort))
            search_pass_guard(search, &inputs);
        progress_report("checking", search->judgement->waves, 0);
    }
}

static UnfinishedRun *best_unfinished_run(const Search *search)
{
    UnfinishedRun *best = NULL;
    unsigned most = 0;
    for (unsigned i = 0; i < search->unfinished_runs->len; i++) {
        UnfinishedRun *each = &g_array_index(search->unfinished_runs, UnfinishedRun, i);
        unsigned count = count_unreached(search, each->visited);
        best = count > most ? each : best;
        most = MAX(most, count);
    }
    return best;
}

static uint64_t longest_wave(const WorkGroup *group)
{
    uint64_t most = 0;
    for (unsigned i = 0; i < group->wave_count; i++)
        most = MAX(most, group->waves[i]->work);
    return most;
}

/* If one of them does end, the function is just slow, and the search goes on with more time. */
static void give_unfinished_runs_time(Search *search, Effort effort)
{
    const WorkGroup *first = search->first;
    UnfinishedRun *unfinished_run;
    for (unsigned round = 0; round < LONG_WAVES && search_goes_on(search) &&
                             (unfinished_run = best_unfinished_run(search));
         round++) {
        if (round % 2)
            memset(unfinished_run->visited, 0, search->judgement->coverage[0].total);
        g_auto(Inputs) inputs;
        inputs_copy(&inputs, &unfinished_run->inputs);
        if (round % 2 == 0)
            inputs_make_tiny(&inputs);
        search_try_wave(search, &inputs, search->wave_limit + LONG_WAVE_WORK);
        if (first->state == RUN_FINISHED && longest_wave(first) > search->wave_limit &&
            !search->is_slow) {
            search->is_slow = true;
            search->guard_work = 0;
            search->wave_limit = 2 * longest_wave(first);
            search->work_limit = search->work + LONG_WAVE_WORK;
            explore(search, effort);
        }
    }
}

/* Tests often store through, or branch on, an IMPLICIT_DEF. If both versions do just the same with
 * whatever bits it has, that is worth saying; if not, nothing follows. */
static void assume_bits(Search *search)
{
    search->first->strict = false;
    search->tester.comparison.takes_bits = true;
    for (unsigned wave = 0; wave < LENIENT_WAVES && search->judgement->verdict == VERDICT_SAME &&
                            search_goes_on(search);
         wave++) {
        g_auto(Inputs) inputs;
        fresh_inputs(search, &inputs);
        search_try_wave(search, &inputs, search->wave_limit);
    }
}

static void look(Search *search, Effort effort)
{
    Judgement *judgement = search->judgement;
    explore(search, effort);
    if (judgement->verdict == VERDICT_SAME)
        give_unfinished_runs_time(search, effort);
    if (search->aim && judgement->waves)
        search_press_aim(search);
    if (!judgement->waves && search->first->state == RUN_UNDEFINED &&
        !search->first->program->is_generic)
        assume_bits(search);
}

/* Also for what begins with Inputs. */
static void clear_inputs(void *inputs)
{
    inputs_clear(inputs);
}

static void clear_unfinished_run(void *data)
{
    UnfinishedRun *unfinished_run = data;
    inputs_clear(&unfinished_run->inputs);
    g_free(unfinished_run->visited);
}

static GArray *array_with_clear(size_t size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, true, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void begin_search(Search *search, Effort effort)
{
    Version *const *versions = search->tester.versions;
    const Program *program = versions[0]->program;
    search->interface = versions[0]->interface;
    search->first = work_group_new(program);
    search->first->strict = true;
    search->probe = probe_new(search->first);
    /* A sample is for many versions, and a number of waves that is given is kept to. */
    search->aim = search->sample || effort.waves ? NULL : aim_new(versions, search->tester.suspect);
    search->promising = array_with_clear(sizeof(Inputs), clear_inputs);
    search->aimed = array_with_clear(sizeof(Inputs), clear_inputs);
    search->leads = array_with_clear(sizeof(PendingInputs), clear_inputs);
    search->unfinished_runs = array_with_clear(sizeof(UnfinishedRun), clear_unfinished_run);
    search->seed = effort.seed;
    /* A bisection has several searches for each function of a file, so they go by its size. */
    uint64_t stage_work = (uint64_t)STAGE_WORK_PER_STEP * versions[1]->program->steps->len;
    search->budget =
        search->sample ? CLAMP(stage_work, LEAST_STAGE_WORK, SEARCH_WORK) : SEARCH_WORK;
    search->work_limit = search->budget + (uint64_t)SEARCH_WORK_PER_STEP * program->steps->len;
    search->wave_limit = tester_wave_limit(program);
    search->all_waves = search->interface->has_work_group &&
                        (program->synchronizes || versions[1]->program->synchronizes);
}

static void end_search(Search *search)
{
    g_array_unref(search->promising);
    g_array_unref(search->aimed);
    g_array_unref(search->leads);
    g_array_unref(search->unfinished_runs);
    g_clear_pointer(&search->aim, aim_free);
    work_group_free(search->first);
    probe_free(search->probe);
}

bool search_judge(Version *const *versions, Effort effort, const Instr *suspect, Sample *sample,
                  Judgement *judgement, GError **error)
{
    Search search = {.judgement = judgement, .sample = sample};
    if (tester_init(&search.tester, versions, judgement)) {
        search.tester.suspect = suspect;
        begin_search(&search, effort);
        look(&search, effort);
        tester_finish(&search.tester);
        end_search(&search);
    }
    if (sample)
        sample_close(sample, judgement);
    return interrupt_check(error);
}
