/* Finds accesses to LDS and global memory that nothing orders against another wave's write. */
#pragma once

#include "wave/group.h"

typedef struct RacingAccess {
    const Program *program;
    const Step *step;
    uint8_t wave, lane;
    bool stores;
} RacingAccess;

typedef struct Race {
    uint64_t address; /* of a dword */
    RacingAccess earlier, later;
} Race;

Races *races_new(void);
void races_free(Races *races);
/* Forgets the last run, and returns the observer for the next. */
Observer *races_start(Races *races, unsigned wave_count);

/* Of Race: the first at each address, in the order of the run. NULL if there is none. */
const GArray *races_found(const WorkGroup *group);
bool races_at(const WorkGroup *group, uint64_t address);
