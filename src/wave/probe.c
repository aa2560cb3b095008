#include "wave/probe.h"

#include "wave/steps.h"

enum {
    REMEMBERED_BITS = 12,
    TRIES_PER_SITE = 6,
    LOOKS_PER_WAVE = 2, /* at one site, which may be in a loop */
    SHORT_LOOP = 3,
    LONG_LOOP = 16,
    COMMON_VALUES = 512, /* either side of zero */
    RECENT_WORK = 12,
    ORDERED = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER,
};

typedef struct Site {
    uint8_t seen, seen_in_wave; /* relations */
    uint8_t tries[2];           /* of guesses, and of likely proposals */
    bool was_shortened;
    uint32_t wave, runs_in_wave;
    Patch bound;    /* a large input that it compared when it first ran */
    Patch sentinel; /* would have made its sides equal when it ran again */
} Site;

typedef struct Reading {
    uint64_t address;
    uint32_t value, wave;
} Reading;

struct Probe {
    const Program *program;
    uint32_t wave;
    uint32_t *site_numbers; /* by step */
    Site *sites;
    GPtrArray *visited; /* the sites that have run in this wave */
    GArray *proposals;

    uint64_t last_address, last_work;       /* of the last input to be read */
    Reading readings[1 << REMEMBERED_BITS]; /* the latest for each hash of a value */
};

Probe *probe_new(const Program *program)
{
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
    probe->sites = g_new0(Site, count);
    probe->visited = g_ptr_array_new();
    probe->proposals = g_array_new(false, false, sizeof(Proposal));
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

void probe_begin_wave(Probe *probe)
{
    probe->wave++;

    probe->last_address = 0;
    g_ptr_array_set_size(probe->visited, 0);
    g_array_set_size(probe->proposals, 0);
}

bool probe_accept_wave(Probe *probe)
{
    bool news = false;
    for (unsigned i = 0; i < probe->visited->len; i++) {
        Site *site = probe->visited->pdata[i];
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
    Site *site = &probe->sites[proposal->site];
    if (site->seen == ORDERED || site->tries[proposal->is_likely] >= TRIES_PER_SITE)
        return false;
    site->tries[proposal->is_likely]++;
    return true;
}

bool probe_shorten(Probe *probe, Inputs *inputs)
{
    bool any = false;
    for (unsigned i = 0; i < probe->visited->len; i++) {
        Site *site = probe->visited->pdata[i];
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

static Reading *reading_for(Probe *probe, uint32_t value)
{
    return &probe->readings[value * 0x9e3779b1U >> (32 - REMEMBERED_BITS)];
}

void probe_input(Machine *machine, uint64_t address, uint32_t value)
{
    Probe *probe = machine->probe;
    *reading_for(probe, value) = (Reading){address, value, probe->wave};
    probe->last_address = address;
    probe->last_work = machine->work;
}

/* The latest input with that value if it is free, or 0. */
static uint64_t find_input(const Machine *machine, const Ref *ref, uint32_t value)
{
    const Reading *reading = reading_for(machine->probe, value);
    return ref->kind != REF_CONSTANT && reading->wave == machine->probe->wave &&
                   reading->value == value && inputs_is_free(machine->inputs, reading->address)
               ? reading->address
               : 0;
}

static Site *visit(Machine *machine, const Step *step)
{
    Probe *probe = machine->probe;
    if (machine->frame->program != probe->program)
        return NULL;
    Site *site = &probe->sites[probe->site_numbers[step - program_step(probe->program, 0)]];
    if (site->wave != probe->wave) {
        site->seen_in_wave = site->seen;
        site->wave = probe->wave;
        site->runs_in_wave = 0;
        site->bound = site->sentinel = (Patch){0};
        g_ptr_array_add(probe->visited, site);
    }
    /* There is no need to sit through the same long loop twice. */
    if (site->runs_in_wave++ == LONG_LOOP && site->was_shortened && site->bound.value > LONG_LOOP)
        machine_stop(machine, RUN_ENDLESS, "it does not end", 0);
    return site;
}

/* A loop's bound is an input that the same comparison meets each time round. */
static void look_for_bound(const Step *step, Site *site, const Patch *sides)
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

static void propose(Machine *machine, const Site *site, const Patch *sides)
{
    Probe *probe = machine->probe;
    unsigned missing = ORDERED & ~site->seen_in_wave;
    Proposal proposal = {.site = site - probe->sites};
    for (unsigned side = 0; missing && side < 2; side++) {
        int nudge = missing & RELATION_EQUAL ? 0 : (missing & RELATION_LESS) == side ? 1 : -1;
        proposal.patch = (Patch){sides[side].address, sides[!side].value + nudge};
        proposal.is_likely = sides[side].value + COMMON_VALUES > 2 * COMMON_VALUES;
        if (sides[side].address)
            add_proposal(probe, proposal);
    }
    /* Zero against zero may be a test of some bit of what has just been loaded. */
    proposal = (Proposal){{probe->last_address, UINT32_MAX}, proposal.site, false};
    if (missing && site->seen_in_wave == RELATION_EQUAL && !sides[0].value && probe->last_address &&
        machine->work - probe->last_work < RECENT_WORK &&
        inputs_is_free(machine->inputs, probe->last_address))
        add_proposal(probe, proposal);
}

static void look_at_sides(Machine *machine, const Step *step, Site *site, uint32_t first,
                          uint32_t second)
{
    Patch sides[] = {{find_input(machine, &step->in[0], first), first},
                     {find_input(machine, &step->in[1], second), second}};
    look_for_bound(step, site, sides);
    if (site->runs_in_wave == 1)
        propose(machine, site, sides);
    else if (predicate_is_equality(step->in[2].constant) && !(site->seen_in_wave & RELATION_EQUAL))
        site->sentinel =
            sides[0].address ? (Patch){sides[0].address, second} : (Patch){sides[1].address, first};
}

void probe_scalar_comparison(Machine *machine, const Step *step, const uint64_t *in)
{
    Site *site = visit(machine, step);
    for (unsigned each = RELATION_LESS; site && each < RELATION_UNORDERED; each <<= 1)
        if (!(site->seen_in_wave & each) &&
            step->arithmetic.flag->one((uint64_t[MAX_SOURCES]){in[0], in[1], each}))
            site->seen_in_wave |= each;
    if (site && site->runs_in_wave <= LOOKS_PER_WAVE)
        look_at_sides(machine, step, site, in[0], in[1]);
}

void probe_comparison(Machine *machine, const Step *step, const Batch *batch, LaneMask lanes)
{
    Site *site = lanes ? visit(machine, step) : NULL;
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
    unsigned lane = lanes_last(lanes); /* its inputs were read last */
    look_at_sides(machine, step, site, batch->in[0][0]->value[lane], batch->in[1][0]->value[lane]);
}
