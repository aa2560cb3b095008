/* Running totals along a function's layout, which stay cheap to read while it is edited.
 *
 * A total changes at each instruction and on entry to each block. A Point stands for the change
 * that comes just before it. Consecutive points form chunks, so that an edit costs a walk over one
 * chunk and a sum over the chunks. */
#pragma once

#include "analysis/live/liveness.h"

/* In the order of the bits of a Bank. */
enum { PROFILE_SGPRS, PROFILE_VGPRS, PROFILE_AGPRS, PROFILE_BANKS };

/* The totals are each bank's virtual dwords, then each bank's physical ones. */
typedef enum Counter {
    COUNTER_VIRTUAL = 0,
    COUNTER_PHYSICAL = PROFILE_BANKS,
    COUNTER_COUNT = 2 * PROFILE_BANKS,
    NO_COUNTER = COUNTER_COUNT,
} Counter;

typedef struct Profile Profile;

/* All zero. It must hear of each instruction that enters or leaves, and lasts as long as the layout
 * of the blocks. An instruction leaves only once its changes have been taken back. */
Profile *profile_new(Function *fn);
void profile_free(Profile *profile);
void profile_enter(Profile *profile, Instr *mi);
void profile_leave(Profile *profile, Instr *mi);

void profile_add(Profile *profile, Point point, Counter counter, int change);

/* A number that never falls along the layout, and that a point keeps through all edits. */
unsigned profile_zone(const Profile *profile, Point point);

Pressure profile_at(Profile *profile, Point point, Counted counted);
/* The first point at which a bank's total is highest, after an instruction if there is a choice. */
Point profile_peak(Profile *profile, unsigned bank, Counted counted);
void profile_overview(Profile *profile, Counted counted, Pressure *slices, unsigned count);
unsigned profile_slice_of(Profile *profile, Point point, unsigned count);
Point profile_slice_start(Profile *profile, unsigned slice, unsigned count);
