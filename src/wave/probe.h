/* Steers inputs toward code that chance would not reach. It watches the comparisons of a run, and
 * where one side is a word of input, proposes to set that word to the other side. */
#pragma once

#include "wave/machine.h"

/* A change to the inputs that should turn one comparison another way. */
typedef struct Proposal {
    Patch patch;
    uint32_t site; /* the index of its step */
} Proposal;

Probe *probe_new(const Program *program);
void probe_free(Probe *probe);
void probe_begin_wave(Probe *probe);
/* Whether some comparison came out in a new way, since the wave began. */
bool probe_saw_news(const Probe *probe);
/* Of Proposal; lent until the next wave. */
const GArray *probe_proposals(const Probe *probe);

void probe_input(Probe *probe, uint64_t address, uint32_t value);
void probe_comparison(Machine *machine, const Step *step, const Batch *batch, LaneMask lanes);
void probe_scalar_comparison(Machine *machine, const Step *step, const uint64_t *in);
