/* The search for inputs. It starts from random waves, varies those that reached new code, and tries
 * what the probe proposes. A wave counts only if the first version finishes it without doing
 * anything undefined; if some lanes spoil it, it is tried again without them. */
#include "wave/judge.h"

#include "base/interrupt.h"
#include "wave/probe.h"

enum {
    USUAL_WAVES = 64,
    FRESH_WAVES = 16, /* before any is varied */
    PATIENCE = 96,    /* waves with no news, while blocks remain unreached */
    MOST_ATTEMPTS = 1024,
    RETRIES = 3, /* of one wave, with fewer lanes */
    LENIENT_WAVES = 32,
    MOST_PENDING = 256,

    /* Amounts of work: a base, and so much for each step of the program. */
    WAVE_WORK = 20000,
    WAVE_WORK_PER_STEP = 8,
    SEARCH_WORK = 1000000,
    SEARCH_WORK_PER_STEP = 64,
    LONG_WAVE_WORK = 3000000,
    LONG_WAVES = 4,
    SECOND_WORK_FACTOR = 32,
    WORK_BETWEEN_INTERRUPTS = 1 << 16,
};

/* A wave that ran out of time, but in code that no other has finished. */
typedef struct Straggler {
    Inputs inputs;
    uint8_t *visited;
} Straggler;

typedef struct Search {
    const Program *const *versions;
    const Interface *interface;
    Judgement *judgement;
    Machine *machines[2];
    uint8_t *reached[2];
    Comparison comparison;
    GArray *promising, *pending; /* of Inputs: those to vary, and those to try as they are */
    GArray *stragglers;
    uint64_t seed, work, wave_limit;
    unsigned attempts, last_news;
} Search;

static Inputs *inputs_at(GArray *array, unsigned index)
{
    return &g_array_index(array, Inputs, index);
}

static Inputs *keep_inputs(GArray *array, const Inputs *inputs)
{
    g_array_set_size(array, array->len + 1);
    inputs_copy(inputs_at(array, array->len - 1), inputs);
    return inputs_at(array, array->len - 1);
}

static void run(Search *search, unsigned side, const Inputs *inputs, uint64_t limit)
{
    Machine *machine = search->machines[side];
    if (machine->probe)
        probe_begin_wave(machine->probe);
    machine_start(machine, inputs);
    while (machine->state == RUN_GOING && machine->work < limit && !interrupt_requested())
        machine_run(machine, MIN(limit, machine->work + WORK_BETWEEN_INTERRUPTS));
    machine_stop(machine, RUN_ENDLESS, "it does not end", machine->exec);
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
        inputs_copy(&judgement->witness.inputs, inputs);
    }
}

/* The first version has finished this wave. */
static void compare_wave(Search *search, const Inputs *inputs)
{
    Machine *first = search->machines[0], *second = search->machines[1];
    run(search, 1, inputs, SECOND_WORK_FACTOR * first->work + search->wave_limit);
    if (second->state != RUN_FINISHED) {
        blame_run(search, 1);
        search->judgement->verdict = VERDICT_UNDECIDED;
        search->work += second->work;
        return;
    }
    Probe *probe = g_steal_pointer(&first->probe);
    bool differs = outcome_differs(&search->comparison, first, second);
    first->probe = probe;
    /* A scalar register cannot hold a value for each lane, so any one lane's will do. */
    if (differs && first->spread_scalars && second->picked_one_lane)
        return;
    search->judgement->waves++;
    if (add_coverage(search, 0) | add_coverage(search, 1) || (probe && probe_saw_news(probe))) {
        search->last_news = search->attempts;
        keep_inputs(search->promising, inputs);
    }
    if (differs)
        judge_difference(search, inputs);
}

static void take_proposals(Search *search, const Inputs *inputs)
{
    const GArray *proposals = probe_proposals(search->machines[0]->probe);
    for (unsigned i = proposals->len; i-- > 0 && search->pending->len < MOST_PENDING;) {
        const Patch *patch = &g_array_index(proposals, Proposal, i).patch;
        inputs_patch(keep_inputs(search->pending, inputs), patch->address, patch->value);
    }
}

static unsigned count_unreached(const Search *search, const uint8_t *visited)
{
    unsigned count = 0;
    for (unsigned block = 0; block < search->judgement->coverage[0].total; block++)
        count += visited[block] && !search->reached[0][block];
    return count;
}

static void keep_straggler(Search *search, const Inputs *inputs)
{
    const Machine *first = search->machines[0];
    Straggler straggler;
    if (!count_unreached(search, first->visited))
        return;
    inputs_copy(&straggler.inputs, inputs);
    straggler.visited = g_memdup2(first->visited, search->judgement->coverage[0].total);
    /* One lane is the quickest. */
    straggler.inputs.exec = lane_bit(
        lanes_first(first->exec & inputs->exec ? first->exec & inputs->exec : inputs->exec));
    g_array_append_val(search->stragglers, straggler);
}

static void try_wave(Search *search, Inputs *inputs, uint64_t limit)
{
    Machine *first = search->machines[0];
    search->attempts++;
    for (unsigned retry = 0; retry <= RETRIES; retry++) {
        run(search, 0, inputs, limit);
        take_proposals(search, inputs);
        if (first->state == RUN_FINISHED) {
            compare_wave(search, inputs);
            return;
        }
        if (first->strict)
            blame_run(search, 0);
        if (first->state == RUN_UNSUPPORTED)
            search->judgement->verdict = VERDICT_UNDECIDED;
        if (first->state == RUN_ENDLESS && limit == search->wave_limit)
            keep_straggler(search, inputs);
        LaneMask innocent = inputs->exec & ~first->fault_lanes;
        if (!innocent || innocent == inputs->exec || search->interface->is_pixel_shader)
            return;
        inputs->exec = innocent;
    }
}

static void next_inputs(Search *search, Inputs *inputs)
{
    unsigned turn = search->attempts % 4, kept = search->promising->len;
    uint64_t random = scramble(search->seed, search->attempts);
    if (search->attempts >= FRESH_WAVES && turn % 2 && search->pending->len) {
        inputs_copy(inputs, inputs_at(search->pending, search->pending->len - 1));
        g_array_set_size(search->pending, search->pending->len - 1);
    } else if (search->attempts >= FRESH_WAVES && turn && kept) {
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

static bool wants_more(const Search *search, Effort effort)
{
    const Judgement *judgement = search->judgement;
    if (effort.waves)
        return judgement->waves < effort.waves && search->attempts / 16 < effort.waves;
    if (search->attempts >= MOST_ATTEMPTS ||
        search->work >=
            SEARCH_WORK + (uint64_t)SEARCH_WORK_PER_STEP * search->versions[0]->steps->len)
        return false;
    bool covered = judgement->coverage[0].reached == judgement->coverage[0].total;
    return (judgement->waves < USUAL_WAVES && search->attempts < 4 * USUAL_WAVES) ||
           (!covered && search->attempts - search->last_news < PATIENCE);
}

static void give_stragglers_time(Search *search)
{
    for (unsigned round = 0; round < LONG_WAVES && goes_on(search); round++) {
        Straggler *best = NULL;
        unsigned most = 0;
        for (unsigned i = 0; i < search->stragglers->len; i++) {
            Straggler *each = &g_array_index(search->stragglers, Straggler, i);
            unsigned count = count_unreached(search, each->visited);
            best = count > most ? each : best;
            most = MAX(most, count);
        }
        if (!best)
            return;
        memset(best->visited, 0, search->judgement->coverage[0].total);
        try_wave(search, &best->inputs, search->wave_limit + LONG_WAVE_WORK);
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
        Inputs inputs;
        inputs_init(&inputs, search->interface, search->seed++);
        try_wave(search, &inputs, search->wave_limit);
    }
}

static void look(Search *search, Effort effort)
{
    Judgement *judgement = search->judgement;
    while (goes_on(search) && wants_more(search, effort)) {
        Inputs inputs;
        next_inputs(search, &inputs);
        try_wave(search, &inputs, search->wave_limit);
        inputs_clear(&inputs);
        progress_report("checking", judgement->waves, 0);
    }
    if (judgement->verdict == VERDICT_SAME)
        give_stragglers_time(search);
    if (!judgement->waves && search->machines[0]->state == RUN_UNDEFINED)
        assume_bits(search);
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

static void clear_inputs(void *inputs)
{
    inputs_clear(inputs);
}

static void clear_straggler(void *data)
{
    Straggler *straggler = data;
    inputs_clear(&straggler->inputs);
    g_free(straggler->visited);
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
        .pending = array_with_clear(sizeof(Inputs), clear_inputs),
        .stragglers = array_with_clear(sizeof(Straggler), clear_straggler),
        .seed = effort.seed,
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
    g_array_unref(search.pending);
    g_array_unref(search.stragglers);
    if (judgement->verdict == VERDICT_DIFFERS)
        witness_explain(&judgement->witness, versions);
    return interrupt_check(error);
}

void judgement_clear(Judgement *judgement)
{
    inputs_clear(&judgement->witness.inputs);
}
