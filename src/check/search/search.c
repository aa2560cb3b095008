/* The search for inputs. It starts from random waves, varies those that reached new code, and tries
 * what the probe proposes. A wave counts only if the first version finishes it without doing
 * anything undefined; if some lanes spoil it, it is tried again without them. */
#include "check/search/search.h"

#include "base/interrupt.h"
#include "check/audit.h"
#include "check/search/probe.h"

enum {
    USUAL_WAVES = 64,
    MOST_WAVES = 512,
    FRESH_WAVES = 16, /* before any is varied */
    PATIENCE = 96,    /* waves with no news */
    MOST_ATTEMPTS = 1024,
    ATTEMPTS_PER_WAVE = 4, /* that is wanted, as some do not count */
    ATTEMPTS_PER_ORDERED_WAVE = 16,
    RETRIES = 3, /* of one wave, with fewer lanes */
    LENIENT_WAVES = 32,
    LEADS_PER_WAVE = 16,
    REHEARSAL_ROUNDS = 2,

    /* Amounts of work: a base, and so much for each step of the program. */
    WAVE_WORK = 20000,
    WAVE_WORK_PER_STEP = 8,
    SPARE_WORK = 150000,
    SEARCH_WORK = 1000000,
    SEARCH_WORK_PER_STEP = 64,
    MOST_EXTENDED_WORK = 6 * SEARCH_WORK,
    LONG_WAVE_WORK = 3000000,
    LONG_WAVES = 4,
    SECOND_WORK_FACTOR = 32,
    WORK_BETWEEN_INTERRUPTS = 1 << 16,
};

/* A wave that ran out of time, but in code that no other has finished. */
typedef struct UnfinishedRun {
    Inputs inputs;
    uint8_t *visited;
} UnfinishedRun;

/* Inputs with a proposal made, that have yet to be tried. */
typedef struct Lead {
    Inputs inputs;
    Proposal proposal;
} Lead;

typedef struct Search {
    const Program *const *versions;
    const Interface *interface;
    Judgement *judgement;
    Machine *machines[2];
    uint8_t *reached[2];
    Comparison comparison;
    GArray *promising; /* of Inputs that found something new */
    GArray *leads, *unfinished_runs;
    uint64_t seed, work, work_limit, wave_limit, guard_work;
    bool is_slow; /* waves are so long that they get few lanes */
    unsigned attempts, last_news, aliasing_waves;
} Search;

static Inputs *inputs_at(GArray *array, unsigned index)
{
    return &g_array_index(array, Inputs, index);
}

static void keep_inputs(GArray *array, const Inputs *inputs)
{
    g_array_set_size(array, array->len + 1);
    inputs_copy(inputs_at(array, array->len - 1), inputs);
}

static void run(Search *search, unsigned side, const Inputs *inputs, uint64_t limit)
{
    Machine *machine = search->machines[side];
    if (machine->probe)
        probe_begin_wave(machine->probe);
    machine_start(machine, inputs);
    while (machine->state == RUN_GOING && machine->work < limit && !interrupt_requested())
        machine_run(machine, MIN(limit, machine->work + WORK_BETWEEN_INTERRUPTS));
    machine_give_up(machine, machine->exec);
    search->work += side ? 0 : machine->work;
}

static void set_cause(Search *search, unsigned side, const Program *program, Instr *mi,
                      const char *why)
{
    Judgement *judgement = search->judgement;
    judgement->cause = label_printf("in the %s version, %s", side ? "second" : "first", why);
    judgement->culprit = (Moment){mi ? program : NULL, mi, 0};
    judgement->culprit_side = side;
}

static void blame_run(Search *search, unsigned side)
{
    const Machine *machine = search->machines[side];
    if (search->judgement->verdict == VERDICT_SAME)
        set_cause(search, side, machine->fault_program,
                  machine->fault_step ? machine->fault_step->mi : NULL, machine->fault);
}

static bool add_coverage(Search *search, unsigned side)
{
    Coverage *coverage = &search->judgement->coverage[side];
    unsigned before = coverage->reached;
    for (unsigned block = 0; block < coverage->total; block++)
        if (search->machines[side]->visited[block] && !search->reached[side][block]) {
            search->reached[side][block] = true;
            coverage->reached++;
        }
    return coverage->reached > before;
}

static void judge_difference(Search *search, const Inputs *inputs)
{
    Judgement *judgement = search->judgement;
    const Program *const *versions = search->versions;
    if (search->comparison.takes_bits) {
        judgement->verdict = VERDICT_UNDECIDED;
    } else if (versions[0]->modelled & ~versions[1]->modelled) {
        judgement->verdict = VERDICT_UNDECIDED;
        set_cause(search, 1, NULL, NULL, "an operation that is only modelled has been replaced");
    } else {
        judgement->verdict = VERDICT_DIFFERS;
        judgement->witness.difference = search->comparison.difference;
        judgement->witness.work = search->machines[1]->work;
        inputs_copy(&judgement->witness.inputs, inputs);
    }
}

/* Whether a difference may be the fault of the inputs. */
static bool is_excused(Search *search)
{
    Machine *first = search->machines[0], *second = search->machines[1];
    /* A scalar register cannot hold a value for each lane, so any one lane's will do. */
    if (first->spread_scalars && (first->picked_one_lane || second->picked_one_lane))
        return true;
    bool excused = second->state == RUN_FINISHED && audit_excuses(first, second);
    search->aliasing_waves += excused;
    return excused;
}

static void take_leads(Search *search, const Inputs *inputs)
{
    const GArray *proposals = probe_proposals(search->machines[0]->probe);
    for (unsigned i = proposals->len - MIN(proposals->len, LEADS_PER_WAVE); i < proposals->len;
         i++) {
        Lead lead = {.proposal = g_array_index(proposals, Proposal, i)};
        inputs_copy(&lead.inputs, inputs);
        inputs_patch(&lead.inputs, lead.proposal.patch.address, lead.proposal.patch.value,
                     DWORD_BYTES);
        g_array_append_val(search->leads, lead);
    }
}

static void learn_from_wave(Search *search, const Inputs *inputs)
{
    bool new_block = add_coverage(search, 0) | add_coverage(search, 1);
    /* A search that is getting somewhere may go on a while longer. */
    if (new_block && search->work < MOST_EXTENDED_WORK)
        search->work_limit = MAX(search->work_limit, search->work + SEARCH_WORK);
    if (probe_accept_wave(search->machines[0]->probe) || new_block) {
        search->last_news = search->attempts;
        keep_inputs(search->promising, inputs);
        take_leads(search, inputs);
    } else if (!search->leads->len) {
        take_leads(search, inputs);
    }
}

/* The first version has finished this wave. */
static void compare_wave(Search *search, const Inputs *inputs)
{
    Machine *first = search->machines[0], *second = search->machines[1];
    bool may_end = search->judgement->verdict == VERDICT_SAME;
    run(search, 1, inputs,
        may_end ? SECOND_WORK_FACTOR * first->work + search->wave_limit : 2 * first->work + LANES);
    Probe *probe = g_steal_pointer(&first->probe);
    bool differs = outcome_differs(&search->comparison, first, second);
    first->probe = probe;
    if ((differs || second->state != RUN_FINISHED) && is_excused(search))
        return;
    if (!differs && second->state != RUN_FINISHED) {
        blame_run(search, 1);
        search->judgement->verdict = VERDICT_UNDECIDED;
    } else {
        search->judgement->waves++;
    }
    learn_from_wave(search, inputs);
    if (differs)
        judge_difference(search, inputs);
}

static unsigned count_unreached(const Search *search, const uint8_t *visited)
{
    unsigned count = 0;
    for (unsigned block = 0; block < search->judgement->coverage[0].total; block++)
        count += visited[block] && !search->reached[0][block];
    return count;
}

static void keep_unfinished_run(Search *search, const Inputs *inputs)
{
    const Machine *first = search->machines[0];
    UnfinishedRun unfinished_run;
    if (!count_unreached(search, first->visited))
        return;
    inputs_copy(&unfinished_run.inputs, inputs);
    unfinished_run.visited = g_memdup2(first->visited, search->judgement->coverage[0].total);
    /* One lane is the quickest. */
    unfinished_run.inputs.exec = lane_bit(
        lanes_first(first->exec & inputs->exec ? first->exec & inputs->exec : inputs->exec));
    g_array_append_val(search->unfinished_runs, unfinished_run);
}

static void try_wave(Search *search, Inputs *inputs, uint64_t limit)
{
    Machine *first = search->machines[0];
    search->attempts++;
    for (unsigned retry = 0; retry <= RETRIES; retry++) {
        run(search, 0, inputs, limit);
        if (first->state == RUN_FINISHED) {
            compare_wave(search, inputs);
            return;
        }
        if (first->strict)
            blame_run(search, 0);
        if (first->state == RUN_UNSUPPORTED)
            search->judgement->verdict = VERDICT_UNDECIDED;
        if (first->state == RUN_ENDLESS && limit == search->wave_limit) {
            if (probe_shorten(first->probe, inputs))
                continue;
            keep_unfinished_run(search, inputs);
            retry = MAX(retry, RETRIES - 1); /* each try is dear */
        }
        LaneMask innocent = inputs->exec & ~first->fault_lanes;
        if (!innocent || innocent == inputs->exec || search->interface->is_pixel_shader)
            return;
        inputs->exec = innocent;
    }
}

/* The latest lead comes first, as it goes deepest. */
static bool follow_lead(Search *search, Inputs *inputs)
{
    bool found = false;
    while (!found && search->leads->len) {
        const Lead *lead = &g_array_index(search->leads, Lead, search->leads->len - 1);
        found = probe_try(search->machines[0]->probe, &lead->proposal);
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

static void next_inputs(Search *search, Inputs *inputs)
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
        inputs_init(inputs, search->interface, search->seed++);
    }
}

static bool goes_on(const Search *search)
{
    return search->judgement->verdict != VERDICT_DIFFERS && !interrupt_requested();
}

/* Once all blocks are reached, late news is of a comparison that came out a new way. It shows that
 * the function has rare cases, which selects may hold as well as blocks. */
static bool may_find_more(const Search *search)
{
    unsigned quiet = search->attempts - search->last_news;
    if (!is_covered(search))
        return quiet < (search->comparison.compared ? PATIENCE : MOST_ATTEMPTS);
    return quiet < PATIENCE && search->last_news > FRESH_WAVES && search->work < SEARCH_WORK;
}

static bool wants_more(const Search *search, Effort effort)
{
    const Judgement *judgement = search->judgement;
    if (effort.waves)
        return judgement->waves < effort.waves &&
               search->attempts / ATTEMPTS_PER_ORDERED_WAVE < effort.waves;
    if (search->attempts >= MOST_ATTEMPTS || search->work >= search->work_limit)
        return false;

    /* The more there is to a function, the more corner cases it has. */
    unsigned wanted = search->work < SPARE_WORK
                          ? CLAMP(2 * search->versions[0]->steps->len, USUAL_WAVES, MOST_WAVES)
                          : USUAL_WAVES;
    return (judgement->waves < wanted && search->attempts < ATTEMPTS_PER_WAVE * wanted) ||
           may_find_more(search);
}

/* Returns whether it changed the inputs. What one guard wants may change what the next is given. */
static bool rehearse(Search *search, Inputs *inputs)
{
    Probe *probe = search->machines[0]->probe;
    for (unsigned round = 0; round < REHEARSAL_ROUNDS; round++) {
        probe_begin_rehearsal(probe);
        run(search, 0, inputs, search->wave_limit);
        if (!probe_end_rehearsal(probe, inputs))
            return round;
    }
    return true;
}

/* Follows a wave with one that may pass the guard which stopped it, on a budget of its own. */
static void try_passing_guard(Search *search, Inputs *inputs)
{
    const Machine *first = search->machines[0];
    if (first->state != RUN_FINISHED || search->guard_work >= SEARCH_WORK ||
        search->interface->is_pixel_shader)
        return;
    uint64_t work = search->work;
    inputs->exec = probe_stopped_lane(first->probe, !is_covered(search));
    /* A hash of small values hides many faults. */
    uint64_t random = scramble(search->seed, search->attempts);
    if (random % 4)
        inputs_enrich(inputs, random);
    if (inputs->exec && rehearse(search, inputs))
        try_wave(search, inputs, search->wave_limit);
    search->guard_work += search->work - work;
    search->work = work;
}

static void explore(Search *search, Effort effort)
{
    while (goes_on(search) && wants_more(search, effort)) {
        g_auto(Inputs) inputs;
        next_inputs(search, &inputs);
        if (search->is_slow)
            inputs.exec = lane_bit(lanes_last(inputs.exec));
        try_wave(search, &inputs, search->wave_limit);
        if (goes_on(search) && wants_more(search, effort))
            try_passing_guard(search, &inputs);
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

/* If one of them does end, the function is just slow, and the search goes on with more time. */
static void give_unfinished_runs_time(Search *search, Effort effort)
{
    const Machine *first = search->machines[0];
    UnfinishedRun *unfinished_run;
    for (unsigned round = 0;
         round < LONG_WAVES && goes_on(search) && (unfinished_run = best_unfinished_run(search));
         round++) {
        if (round % 2)
            memset(unfinished_run->visited, 0, search->judgement->coverage[0].total);
        g_auto(Inputs) inputs;
        inputs_copy(&inputs, &unfinished_run->inputs);
        if (round % 2 == 0)
            inputs_make_tiny(&inputs);
        try_wave(search, &inputs, search->wave_limit + LONG_WAVE_WORK);
        if (first->state == RUN_FINISHED && first->work > search->wave_limit && !search->is_slow) {
            search->is_slow = true;
            search->guard_work = 0;
            search->wave_limit = 2 * first->work;
            search->work_limit = search->work + LONG_WAVE_WORK;
            explore(search, effort);
        }
    }
}

/* Tests often store through, or branch on, an IMPLICIT_DEF. If both versions do just the same with
 * whatever bits it has, that is worth saying; if not, nothing follows. */
static void assume_bits(Search *search)
{
    search->machines[0]->strict = false;
    search->comparison.takes_bits = search->judgement->assumed_bits = true;
    for (unsigned wave = 0;
         wave < LENIENT_WAVES && search->judgement->verdict == VERDICT_SAME && goes_on(search);
         wave++) {
        g_auto(Inputs) inputs;
        inputs_init(&inputs, search->interface, search->seed++);
        try_wave(search, &inputs, search->wave_limit);
    }
}

static void look(Search *search, Effort effort)
{
    Judgement *judgement = search->judgement;
    explore(search, effort);
    if (judgement->verdict == VERDICT_SAME)
        give_unfinished_runs_time(search, effort);
    if (!judgement->waves && search->machines[0]->state == RUN_UNDEFINED)
        assume_bits(search);
    if (judgement->verdict == VERDICT_SAME && search->aliasing_waves > judgement->waves / 4) {
        judgement->verdict = VERDICT_UNDECIDED;
        set_cause(search, 1, NULL, NULL,
                  "results differ where accesses meet that are said not to alias");
    }
    if (!judgement->waves)
        judgement->verdict = VERDICT_UNDECIDED;
    if (!judgement->waves && !*judgement->cause.text)
        set_cause(search, 0, NULL, NULL, "lanes that disagree are copied to a scalar register");
    for (unsigned side = 2; side-- > 0;) {
        const Program *program = search->versions[side];
        if (program->unsupported && judgement->verdict != VERDICT_DIFFERS) {
            judgement->verdict = VERDICT_UNDECIDED;
            set_cause(search, side, program, program->unsupported, program->why_unsupported);
        }
    }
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

bool judge(const Program *const *versions, const Interface *interface, Effort effort,
           Judgement *judgement, GError **error)
{
    *judgement = (Judgement){.verdict = VERDICT_SAME};
    if (versions[0]->wave_size != versions[1]->wave_size) {
        *judgement = (Judgement){VERDICT_UNDECIDED,
                                 .cause = label_printf("the versions have different wave sizes")};
        return true;
    }
    Search search = {
        .versions = versions,
        .interface = interface,
        .judgement = judgement,
        .promising = array_with_clear(sizeof(Inputs), clear_inputs),
        .leads = array_with_clear(sizeof(Lead), clear_inputs),
        .unfinished_runs = array_with_clear(sizeof(UnfinishedRun), clear_unfinished_run),
        .seed = effort.seed,
        .work_limit = SEARCH_WORK + (uint64_t)SEARCH_WORK_PER_STEP * versions[0]->steps->len,
        .wave_limit = WAVE_WORK + (uint64_t)WAVE_WORK_PER_STEP * versions[0]->steps->len,
    };
    for (unsigned side = 0; side < 2; side++) {
        search.machines[side] = machine_new(versions[side]);
        judgement->coverage[side].total = versions[side]->blocks->len;
        search.reached[side] = g_malloc0(judgement->coverage[side].total);
    }
    search.machines[0]->strict = true;
    search.machines[0]->probe = probe_new(versions[0]);
    look(&search, effort);
    judgement->values = search.comparison.compared;
    probe_free(search.machines[0]->probe);
    for (unsigned side = 0; side < 2; side++) {
        machine_free(search.machines[side]);
        g_free(search.reached[side]);
    }
    g_array_unref(search.promising);
    g_array_unref(search.leads);
    g_array_unref(search.unfinished_runs);
    if (judgement->verdict == VERDICT_DIFFERS)
        witness_explain(&judgement->witness, versions);
    return interrupt_check(error);
}

void judgement_clear(Judgement *judgement)
{
    inputs_clear(&judgement->witness.inputs);
}
