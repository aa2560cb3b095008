/* Steers inputs toward code that chance would not reach. It watches the comparisons of a run, and
 * where one side is a word of input, proposes to set that word to the other side. */
#pragma once

#include "wave/machine.h"

/* A change to the inputs that should turn one comparison another way. */
typedef struct Proposal {
    Patch patch;
    uint32_t site;  /* the number of the comparison */
    bool is_likely; /* the input had a value that it would hardly share by chance */
} Proposal;

Probe *probe_new(const Program *program);
void probe_free(Probe *probe);
void probe_begin_wave(Probe *probe);
/* For a wave that counts: remembers how its comparisons came out, and says if any way was new. */
bool probe_accept_wave(Probe *probe);
/* Of Proposal, in the order of the run; lent until the next wave. */
const GArray *probe_proposals(const Probe *probe);
/* Whether a proposal is still worth a wave. If so, it counts as tried. */
bool probe_try(Probe *probe, const Proposal *proposal);
/* After a wave that was too long: makes small the inputs that bound its loops, and plants the
 * values that they search for. It returns
 * whether there were any. */
bool probe_shorten(Probe *probe, Inputs *inputs);

void probe_input(Machine *machine, uint64_t address, uint32_t value);
void probe_comparison(Machine *machine, const Step *step, const Batch *batch, LaneMask lanes);
void probe_scalar_comparison(Machine *machine, const Step *step, const uint64_t *in);
