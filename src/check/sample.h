/* A few of a search's waves, kept to test other versions against the same first version. Together
 * they reach every block of it that the search did. The first version runs each only once. */
#pragma once

#include "check/judgement.h"
#include "check/version.h"

typedef struct Sample Sample;

Sample *sample_new(void);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* Offers a run that the first version has finished, and in which that many values were compared. */
void sample_offer(Sample *sample, const WorkGroup *first, uint64_t values);
/* Ends the offers. A witness that the search found is always kept, and goes first. */
void sample_close(Sample *sample, const Judgement *judgement);

/* The first version must be the search's. It fails only on Ctrl-C. */
bool sample_judge(Sample *sample, Version *const *versions, Judgement *judgement, GError **error);
