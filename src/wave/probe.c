#include "wave/probe.h"

enum {
    REMEMBERED_INPUTS = 1 << 12,
    PROPOSALS_PER_SITE = 3,
    LOOKS_PER_SITE = 24,
    LOOKS_PER_WAVE = 2, /* at one site, which may be in a loop */
    ORDERED = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER,
};

typedef struct Site {
    uint8_t seen; /* relations */
    uint8_t proposals, looks, looks_in_wave;
    uint32_t wave;
} Site;

struct Probe {
    const Program *program;
    Site *sites; /* by step */
    uint32_t wave;
    bool news;
    GArray *proposals;
    size_t input_count;
    uint64_t addresses[REMEMBERED_INPUTS];
    uint32_t values[REMEMBERED_INPUTS];
};

Probe *probe_new(const Program *program)
{
    Probe *probe = g_new0(Probe, 1);
    probe->program = program;
    probe->sites = g_new0(Site, program->steps->len);
    probe->proposals = g_array_new(false, false, sizeof(Proposal));
    return probe;
}

void probe_free(Probe *probe)
{
    g_array_unref(probe->proposals);
    g_free(probe->sites);
    g_free(probe);
}

void probe_begin_wave(Probe *probe)
{
    probe->wave++;
    probe->news = false;
    probe->input_count = 0;
    g_array_set_size(probe->proposals, 0);
}

bool probe_saw_news(const Probe *probe)
{
    return probe->news;
}

const GArray *probe_proposals(const Probe *probe)
{
    return probe->proposals;
}

void probe_input(Probe *probe, uint64_t address, uint32_t value)
{
    size_t index = probe->input_count++ % REMEMBERED_INPUTS;
    probe->addresses[index] = address;
    probe->values[index] = value;
}

/* The latest free input with that value, or 0. */
static uint64_t find_input(const Machine *machine, uint32_t value)
{
    const Probe *probe = machine->probe;
    for (size_t age = 1; age <= MIN(probe->input_count, REMEMBERED_INPUTS); age++) {
        size_t index = (probe->input_count - age) % REMEMBERED_INPUTS;
        if (probe->values[index] == value &&
            inputs_is_free(machine->inputs, probe->addresses[index]))
            return probe->addresses[index];
    }
    return 0;
}

static unsigned relation_of(const Operation *comparison, uint64_t a, uint64_t b)
{
    for (unsigned relation = RELATION_LESS; relation < RELATION_UNORDERED; relation <<= 1)
        if (comparison->one((uint64_t[MAX_SOURCES]){a, b, relation}))
            return relation;
    return 0;
}

static Site *site_of(Machine *machine, const Step *step)
{
    Probe *probe = machine->probe;
    if (machine->frame->program != probe->program)
        return NULL;
    Site *site = &probe->sites[step - program_step(probe->program, 0)];
    if (site->wave != probe->wave)
        site->looks_in_wave = 0;
    site->wave = probe->wave;
    return site->seen == ORDERED || site->looks_in_wave++ >= LOOKS_PER_WAVE ? NULL : site;
}

static void see(Probe *probe, Site *site, unsigned relations)
{
    probe->news |= (relations & ~site->seen) != 0;
    site->seen |= relations;
}

static void propose(Machine *machine, const Step *step, Site *site, const uint64_t *in)
{
    Probe *probe = machine->probe;
    unsigned missing = ORDERED & ~site->seen;
    if (!missing || site->proposals >= PROPOSALS_PER_SITE || site->looks >= LOOKS_PER_SITE)
        return;
    site->looks++;
    for (unsigned side = 0; side < 2; side++) {
        uint64_t address = step->in[side].kind == REF_CONSTANT ? 0 : find_input(machine, in[side]);
        if (!address)
            continue;
        int nudge = missing & RELATION_EQUAL ? 0 : (missing & RELATION_LESS) == side ? 1 : -1;
        Proposal proposal = {{address, in[!side] + nudge}, site - probe->sites};
        g_array_append_val(probe->proposals, proposal);
        site->proposals++;
    }
}

void probe_scalar_comparison(Machine *machine, const Step *step, const uint64_t *in)
{
    Site *site = site_of(machine, step);
    if (!site)
        return;
    see(machine->probe, site, relation_of(step->arithmetic.flag, in[0], in[1]));
    propose(machine, step, site, in);
}

void probe_comparison(Machine *machine, const Step *step, const Batch *batch, LaneMask lanes)
{
    Site *site = lanes ? site_of(machine, step) : NULL;
    if (!site)
        return;
    Lanes relation;
    Batch tried;
    memcpy(tried.in, batch->in, sizeof tried.in);
    tried.in[2][0] = &relation;
    for (unsigned each = RELATION_LESS; each < RELATION_UNORDERED; each <<= 1)
        if (!(site->seen & each)) {
            lanes_fill(&relation, (Word){each, 0});
            operation_run(step->arithmetic.flag, &tried, lanes);
            see(machine->probe, site, lanes_to_mask(&tried.out[0]) & lanes ? each : 0);
        }
    unsigned lane = LANES - 1 - __builtin_clzll(lanes); /* its inputs were read last */
    propose(machine, step, site,
            (uint64_t[]){batch->in[0][0]->value[lane], batch->in[1][0]->value[lane]});
}
