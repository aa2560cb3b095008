#include "check/search/probe.h"

#include "check/search/force.h"
#include "check/search/invert.h"
#include "wave/run/steps.h"

enum {
    REMEMBERED_BITS = 12,
    REMEMBERED_LOADS = 1024,
    TRIES_PER_SITE = 6,
    LOOKS_PER_WAVE = 2, /* at one site, which may be in a loop */
    SHORT_LOOP = 3,
    LONG_LOOP = 16,
    COMMON_VALUES = 512, /* either side of zero */
    RECENT_WORK = 12,
    MOST_FORCED_RUNS = 48,
    NEARBY_STEPS = 64,
    HASH_BITS = 20, /* a value that needs more, as a signed number, may be a hash */
    FORCED_RUNS_PER_SITE = 16,
    ORDERED = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER,
};

typedef struct ComparisonSite {
    uint8_t seen, seen_in_wave; /* relations */
    uint8_t tries[2];           /* of guesses, and of likely proposals */
    uint8_t forced_runs;
    bool was_shortened, tests_bit;
    uint32_t wave, runs_in_wave;
    Patch bound;    /* a large input that it compared when it first ran */
    Patch sentinel; /* would have made its sides equal when it ran again */
} ComparisonSite;

typedef struct InputRead {
    uint64_t address;
    uint32_t value, wave;
} InputRead;

struct Probe {
    Observer observer;
    bool is_watching; /* a run, and not the comparison of its results */
    const Program *program;
    Machine *machine; /* the wave that is making a comparison */
    unsigned lane;    /* of it, that is looked at */
    uint32_t wave;
    uint32_t *site_numbers; /* by step */
    ComparisonSite *sites;
    unsigned site_count;
    GPtrArray *visited; /* the sites that have run in this wave */
    GArray *proposals;
    const Step *guard; /* the last that this wave failed */
    const Step *forced_guard;
    bool has_met_guard;
    LaneMask guard_lane;
    unsigned forced_runs;
    GArray *wanted; /* of Patch, during a forced run; otherwise NULL */

    uint64_t last_address, last_work; /* of the last input to be read */
    uint32_t last_value;
    InputRead readings[1 << REMEMBERED_BITS]; /* the latest for each hash of a value */
    InputRead loads[REMEMBERED_LOADS];        /* and for each hash of a register */
};

static void observe(Probe *probe, WorkGroup *group);

Probe *probe_new(WorkGroup *group)
{
    const Program *program = group->program;
    Probe *probe = g_new0(Probe, 1);
    unsigned count = 0;
    probe->program = program;
    probe->site_numbers = g_new(uint32_t, program->steps->len);
    for (unsigned i = 0; i < program->steps->len; i++) {
        const Step *step = program_step(program, i);
        probe->site_numbers[i] = count;
        count += (step->run == run_scalar || step->run == run_vector) &&
                 step->arithmetic.options & MEANING_COMPARES;
    }
    probe->site_count = count;
    probe->sites = g_new0(ComparisonSite, count);
    probe->visited = g_ptr_array_new();
    probe->proposals = g_array_new(false, false, sizeof(Proposal));
    observe(probe, group);
    return probe;
}

void probe_free(Probe *probe)
{
    g_array_unref(probe->proposals);
    g_ptr_array_unref(probe->visited);
    g_free(probe->sites);
    g_free(probe->site_numbers);
    g_free(probe);
}

void probe_forget(Probe *probe)
{
    probe->forced_runs = 0;
    for (ComparisonSite *site = probe->sites; site < probe->sites + probe->site_count; site++)
        site->seen = site->tries[0] = site->tries[1] = site->forced_runs = 0;
}

void probe_begin_wave(Probe *probe)
{
    probe->wave++;
    probe->is_watching = true;
    probe->guard = NULL;
    probe->last_address = 0;
    g_ptr_array_set_size(probe->visited, 0);
    g_array_set_size(probe->proposals, 0);
}

void probe_end_wave(Probe *probe)
{
    probe->is_watching = false;
}

bool probe_accept_wave(Probe *probe)
{
    bool news = false;
    for (unsigned i = 0; i < probe->visited->len; i++) {
        ComparisonSite *site = probe->visited->pdata[i];
        news |= site->seen_in_wave != site->seen;
        site->seen = site->seen_in_wave;
    }
    return news;
}

const GArray *probe_proposals(const Probe *probe)
{
    return probe->proposals;
}

bool probe_try(Probe *probe, const Proposal *proposal)
{
    ComparisonSite *site = &probe->sites[proposal->site];
    if (site->seen == ORDERED || site->tries[proposal->is_likely] >= TRIES_PER_SITE)
        return false;
    site->tries[proposal->is_likely]++;
    return true;
}

bool probe_shorten(Probe *probe, Inputs *inputs)
{
    bool any = false;
    for (unsigned i = 0; i < probe->visited->len; i++) {
        ComparisonSite *site = probe->visited->pdata[i];
        Patch patch = site->bound.address
                          ? (Patch){site->bound.address, 1 + scramble(probe->wave, i) % SHORT_LOOP}
                          : site->sentinel;
        if (site->runs_in_wave > LONG_LOOP && patch.address) {
            inputs_patch(inputs, patch.address, patch.value, DWORD_BYTES);
            any = site->was_shortened = true;
        }
    }
    return any;
}

static ComparisonSite *site_of(const Probe *probe, const Step *step)
{
    return &probe->sites[probe->site_numbers[step - program_step(probe->program, 0)]];
}

LaneMask probe_stopped_lane(Probe *probe, bool takes_new_guard)
{
    ComparisonSite *site = probe->guard ? site_of(probe, probe->guard) : NULL;
    if (!site || !(site->forced_runs || takes_new_guard) || probe->forced_runs == MOST_FORCED_RUNS)
        return 0;
    site->forced_runs++;
    probe->forced_guard = probe->guard;
    probe->forced_runs++;
    return probe->guard_lane;
}

bool probe_has_met_guard(const Probe *probe)
{
    return probe->has_met_guard;
}

void probe_begin_forcing(Probe *probe)
{
    probe->wanted = g_array_new(false, false, sizeof(Patch));
}

bool probe_end_forcing(Probe *probe, Inputs *inputs)
{
    g_autoptr(GArray) wanted = g_steal_pointer(&probe->wanted);
    for (unsigned i = 0; i < wanted->len; i++) {
        const Patch *patch = &g_array_index(wanted, Patch, i);
        inputs_patch(inputs, patch->address, patch->value, DWORD_BYTES);
    }
    return wanted->len;
}

static InputRead *reading_for(Probe *probe, uint32_t value)
{
    return &probe->readings[value * 0x9e3779b1U >> (32 - REMEMBERED_BITS)];
}

static void see_input(Observer *self, Machine *machine, uint64_t address, uint32_t value)
{
    Probe *probe = (Probe *)self;
    if (!probe->is_watching)
        return;
    *reading_for(probe, value) = (InputRead){address, value, probe->wave};
    probe->last_address = address;
    probe->last_value = value;
    probe->last_work = machine->work;
}

static InputRead *load_into(Probe *probe, const Ref *ref, unsigned dword)
{
    return &probe->loads[(2 * (ref->slot + dword) + (ref->kind == REF_VECTOR)) % REMEMBERED_LOADS];
}

static void see_access(Observer *self, Machine *machine, const MemoryEvent *event)
{
    Probe *probe = (Probe *)self;
    if (event->stores || !event->data || !event->lanes || event->on_stack)
        return;
    unsigned lane = lanes_last(event->lanes);
    for (unsigned dword = 0; dword < event->access->bytes / DWORD_BYTES; dword++) {
        uint64_t address = event->addresses[lane] + dword * DWORD_BYTES;
        if (!memory_may_hold(machine->memory, address))
            *load_into(probe, &event->step->out, dword) =
                (InputRead){address, event->data[dword]->value[lane], probe->wave};
    }
}

/* Many inputs may share a value, so the one that was loaded into that very register comes first. */
uint64_t probe_find_input(Probe *probe, const Ref *ref, unsigned dword, uint32_t value)
{
    const InputRead *readings[] = {load_into(probe, ref, dword), reading_for(probe, value)};
    for (size_t i = 0; ref->kind != REF_CONSTANT && i < G_N_ELEMENTS(readings); i++)
        if (readings[i]->wave == probe->wave && readings[i]->value == value &&
            inputs_is_free(probe->machine->inputs, readings[i]->address))
            return readings[i]->address;
    return 0;
}

static ComparisonSite *visit(Probe *probe, const Step *step)
{
    if (probe->machine->frame->program != probe->program)
        return NULL;
    ComparisonSite *site = site_of(probe, step);
    if (site->wave != probe->wave) {
        site->seen_in_wave = site->seen;
        site->wave = probe->wave;
        site->runs_in_wave = 0;
        site->bound = site->sentinel = (Patch){0};
        g_ptr_array_add(probe->visited, site);
    }
    /* There is no need to sit through the same long loop twice. */
    if (site->runs_in_wave++ == LONG_LOOP && site->was_shortened && site->bound.value > LONG_LOOP)
        machine_give_up(probe->machine, 0);
    return site;
}

/* A loop's bound is an input that the same comparison meets each time round. */
static void look_for_bound(const Step *step, ComparisonSite *site, const Patch *sides)
{
    if (site->runs_in_wave > 1 && sides[0].value != site->bound.value &&
        sides[1].value != site->bound.value)
        site->bound = (Patch){0};
    for (unsigned side = 0; side < 2 && site->runs_in_wave == 1 && !step->arithmetic.is_float;
         side++)
        if (sides[side].address && sides[side].value > MAX(site->bound.value, SHORT_LOOP))
            site->bound = sides[side];
}

static void add_proposal(Probe *probe, Proposal proposal)
{
    if (probe->sites[proposal.site].tries[proposal.is_likely] < TRIES_PER_SITE)
        g_array_append_val(probe->proposals, proposal);
}

/* Zero against zero may be a test of some bit of what has just been loaded. */
static bool may_test_bit(Probe *probe, uint64_t first, uint64_t second)
{
    return !first && !second && probe->last_address &&
           probe->machine->work - probe->last_work < RECENT_WORK &&
           inputs_is_free(probe->machine->inputs, probe->last_address);
}

static void propose(Probe *probe, const Step *step, const ComparisonSite *site, const Patch *sides)
{
    unsigned missing = ORDERED & ~site->seen_in_wave;
    Proposal proposal = {.site = site - probe->sites};
    for (unsigned side = 0; missing && side < 2; side++) {
        int nudge = missing & RELATION_EQUAL ? 0 : (missing & RELATION_LESS) == side ? 1 : -1;
        proposal.patch = (Patch){sides[side].address, sides[!side].value + nudge};
        proposal.is_likely = sides[side].value + COMMON_VALUES > 2 * COMMON_VALUES;
        if (!sides[side].address && site->tries[proposal.is_likely] < TRIES_PER_SITE)
            proposal.patch =
                invert_source(probe, probe->machine, step, side, probe->lane, proposal.patch.value);
        if (proposal.patch.address)
            add_proposal(probe, proposal);
    }
    proposal = (Proposal){{probe->last_address, UINT32_MAX}, proposal.site, false};
    if (missing && site->seen_in_wave == RELATION_EQUAL &&
        may_test_bit(probe, sides[0].value, sides[1].value))
        add_proposal(probe, proposal);
}

static void look_at_sides(Probe *probe, const Step *step, ComparisonSite *site, uint32_t first,
                          uint32_t second)
{
    Patch sides[] = {{probe_find_input(probe, &step->in[0], 0, first), first},
                     {probe_find_input(probe, &step->in[1], 0, second), second}};
    look_for_bound(step, site, sides);
    if (site->runs_in_wave == 1)
        propose(probe, step, site, sides);
    else if (predicate_is_equality(step->in[2].constant) && !(site->seen_in_wave & RELATION_EQUAL))
        site->sentinel =
            sides[0].address ? (Patch){sides[0].address, second} : (Patch){sides[1].address, first};
}

static bool looks_like_hash(Probe *probe, const Ref *ref, uint32_t value)
{
    return (value + (1U << (HASH_BITS - 1))) >> HASH_BITS &&
           !probe_find_input(probe, ref, 0, value);
}

static bool is_guard(Probe *probe, const Step *step, const ComparisonSite *site, const uint64_t *in)
{
    if (site->runs_in_wave > 1 || step->arithmetic.is_float || in[0] == in[1] ||
        step->in[0].kind == REF_CONSTANT || step->in[1].kind == REF_CONSTANT)
        return false;
    bool first = looks_like_hash(probe, &step->in[0], in[0]),
         second = looks_like_hash(probe, &step->in[1], in[1]);
    if (predicate_is_equality(step->in[2].constant))
        return first || second;
    /* A search in a sorted table tests for equality with less and greater. But such a test well
     * before the one that stopped the lane is a bound, which the lane was within. */
    return first != second && probe_find_input(probe, &step->in[first], 0, in[first]) &&
           (!probe->wanted || probe->forced_guard - step < NEARBY_STEPS);
}

/* A bitmap that filters hashes is a guard too. A word that is not zero gives it away. */
static bool is_filter(Probe *probe, const Step *step, ComparisonSite *site, const uint64_t *in)
{
    if (site->runs_in_wave > 1 || step->run != run_vector || step->arithmetic.is_float ||
        !predicate_is_equality(step->in[2].constant) || !may_test_bit(probe, in[0], in[1]))
        return false;
    site->tests_bit |= probe->last_value != 0;
    return site->tests_bit;
}

static void note_guard(Probe *probe, const Step *step, const ComparisonSite *site, unsigned lane)
{
    probe->has_met_guard = true;
    if (site->forced_runs < FORCED_RUNS_PER_SITE) {
        probe->guard = step;
        probe->guard_lane = lane_bit(lane) & probe->machine->inputs->exec;
    }
}

typedef enum Forcing { FORCE_NOTHING, FORCE_EQUAL, FORCE_UNEQUAL } Forcing;

static Forcing meet_guard(Probe *probe, const Step *step, ComparisonSite *site, const uint64_t *in,
                          unsigned lane)
{
    bool filters = is_filter(probe, step, site, in);
    if (!filters && !is_guard(probe, step, site, in))
        return FORCE_NOTHING;
    if (!probe->wanted) {
        note_guard(probe, step, site, lane);
        return FORCE_NOTHING;
    }
    if (filters) {
        g_array_append_val(probe->wanted, ((Patch){probe->last_address, UINT32_MAX}));
        return FORCE_UNEQUAL;
    }
    /* Forced runs change the first side of every guard, then the second, then a mixture. */
    uint64_t turn = probe->forced_runs % 4 < 2 ? probe->forced_runs
                                               : scramble(probe->forced_runs, site - probe->sites);
    force_equal_sides(probe, probe->machine, step, in, turn % 2, probe->wanted);
    return FORCE_EQUAL;
}

static void see_scalar_comparison(Observer *self, Machine *machine, const Step *step, uint64_t *in)
{
    Probe *probe = (Probe *)self;
    probe->machine = machine;
    probe->lane = lanes_last(machine->exec);
    ComparisonSite *site = visit(probe, step);
    for (unsigned each = RELATION_LESS; site && each < RELATION_UNORDERED; each <<= 1)
        if (!(site->seen_in_wave & each) &&
            step->arithmetic.flag->one((uint64_t[MAX_SOURCES]){in[0], in[1], each}))
            site->seen_in_wave |= each;
    if (site && site->runs_in_wave <= LOOKS_PER_WAVE)
        look_at_sides(probe, step, site, in[0], in[1]);
    if (site && probe->machine->exec &&
        meet_guard(probe, step, site, in, lanes_last(probe->machine->exec)) == FORCE_EQUAL)
        in[1] = in[0];
}

static void see_comparison(Observer *self, Machine *machine, const Step *step, Batch *batch,
                           LaneMask lanes)
{
    Probe *probe = (Probe *)self;
    probe->machine = machine;
    ComparisonSite *site = lanes ? visit(probe, step) : NULL;
    if (!site || site->runs_in_wave > LOOKS_PER_WAVE)
        return;
    Lanes relation;
    Batch tried;
    memcpy(tried.in, batch->in, sizeof tried.in);
    tried.in[2][0] = &relation;
    for (unsigned each = RELATION_LESS; each < RELATION_UNORDERED; each <<= 1)
        if (!(site->seen_in_wave & each)) {
            lanes_fill(&relation, (Word){each, 0});
            operation_run(step->arithmetic.flag, &tried, lanes);
            site->seen_in_wave |= lanes_to_mask(&tried.out[0]) & lanes ? each : 0;
        }
    unsigned lane = probe->lane = lanes_last(lanes); /* its inputs were read last */
    uint64_t in[2];
    for (unsigned side = 0; side < 2; side++)
        in[side] = lanes_join(batch->in[side][0], batch->in[side][1], lane);
    look_at_sides(probe, step, site, in[0], in[1]);
    static const Lanes ones = {.value = {[0 ... LANES - 1] = 1}};
    Forcing forcing = meet_guard(probe, step, site, in, lane);
    if (forcing == FORCE_EQUAL)
        memcpy(batch->in[1], batch->in[0], sizeof batch->in[1]);
    else if (forcing == FORCE_UNEQUAL)
        batch->in[1][0] = &ones;
}

static void observe(Probe *probe, WorkGroup *group)
{
    probe->observer = (Observer){.input = see_input,
                                 .access = see_access,
                                 .comparison = see_comparison,
                                 .scalar_comparison = see_scalar_comparison};
    work_group_observe(group, &probe->observer);
}
