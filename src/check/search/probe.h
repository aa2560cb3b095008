/* Steers inputs toward code that chance would not reach. It watches the comparisons of a run, and
 * where one side is a word of input, proposes to set that word to the other side. */
#pragma once

#include "wave/group.h"

typedef struct Probe Probe;

/* A change to the inputs that should turn one comparison another way. */
typedef struct Proposal {
    Patch patch;
    uint32_t site;  /* the number of the comparison */
    bool is_likely; /* the input had a value that it would hardly share by chance */
} Proposal;

/* It watches the group's runs, and must last as long as they do. */
Probe *probe_new(WorkGroup *group);
void probe_free(Probe *probe);
/* Forgets how comparisons have come out, and what has been tried on them. */
void probe_forget(Probe *probe);
void probe_begin_wave(Probe *probe);
void probe_end_wave(Probe *probe);
/* For a wave that counts: remembers how its comparisons came out, and says if any way was new. */
bool probe_accept_wave(Probe *probe);
/* Of Proposal, in the order of the run; lent until the next wave. */
const GArray *probe_proposals(const Probe *probe);
/* Whether a proposal is still worth a wave. If so, it counts as tried. */
bool probe_try(Probe *probe, const Proposal *proposal);
/* After a wave that was too long: makes small the inputs that bound its loops, and plants the
 * values that they search for. It returns whether there were any. */
bool probe_shorten(Probe *probe, Inputs *inputs);

/* A guard compares a value that looks like a hash, so chance never makes its sides equal. Some test
 * the input only indirectly, ahead of the plain comparison. In a forced run every guard is made to
 * let the lane pass. It is no evidence, but shows what the inputs should be. */

/* The lane that got to the last guard that this wave failed, if that is worth a forced run; or 0.
 * Each gets several, as a wave that passes shows only the code and the values that it had. */
LaneMask probe_stopped_lane(Probe *probe, bool takes_new_guard);
bool probe_has_met_guard(const Probe *probe);
void probe_begin_forcing(Probe *probe);
/* Sets the inputs that guards met to what they were compared with. It returns whether any were. */
bool probe_end_forcing(Probe *probe, Inputs *inputs);

/* The address of the free input that a dword of a source seems to have its value from, or 0. */
uint64_t probe_find_input(Probe *probe, const Ref *ref, unsigned dword, uint32_t value);
