/* What a search should spend its waves on, when only a few instructions are in doubt. */
#pragma once

#include "check/version.h"
#include "wave/group.h"

typedef struct Aim Aim;

/* At the suspect, an instruction of the second version; without one, at what the second changed.
 * NULL if that is nothing, or is too much to aim at. */
Aim *aim_new(Version *const *versions, const Instr *suspect);
void aim_free(Aim *aim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Aim, aim_free)

typedef enum AimScore {
    AIM_MISSED,
    AIM_REACHED,
    AIM_CARRIED, /* a wrong result there would have shown in what is compared */
} AimScore;

/* For two runs that have come out the same. It may run the second once more. */
AimScore aim_score(Aim *aim, WorkGroup *first, const WorkGroup *second);
/* The lanes that ran what is aimed at, after a score of AIM_REACHED. */
LaneMask aim_lanes(const Aim *aim);
