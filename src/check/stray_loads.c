/* A compiler may widen a load or make one early, but only near data that the program does use. */
#include "check/stray_loads.h"

#include "check/tester.h"

enum { NEAR_BYTES = 64, MOST_STRAY_LOADS = 256, LEAST_WORK = 1 << 19 };

typedef struct LoadWatch {
    Observer observer;
    GHashTable *near; /* the set of each stretch of NEAR_BYTES that either version has touched */
    bool is_second;
    unsigned strays[GROUP_WAVES][LANES];
    Difference *difference;
} LoadWatch;

static void see_access(Observer *self, Machine *machine, const MemoryEvent *event)
{
    LoadWatch *watch = (LoadWatch *)self;
    FOR_LANES (lane, event->lanes & ~event->on_stack) {
        uint64_t address = event->addresses[lane];
        bool is_new = g_hash_table_add(watch->near, GSIZE_TO_POINTER(address / NEAR_BYTES));
        if (!is_new || !watch->is_second ||
            ++watch->strays[machine->index][lane] != MOST_STRAY_LOADS)
            continue;
        Side stray = {.program = machine->frame->program,
                      .step = event->step,
                      .event = "more and more loads from memory that the first never touches"};
        *watch->difference = (Difference){DIFFERS_IN_EVENT, lane, machine->index, address,
                                          .sides = {{.event = "the end"}, stray}};
    }
}

bool stray_loads_differ(const WorkGroup *first, const WorkGroup *second, Difference *difference)
{
    g_autoptr(GHashTable) near = g_hash_table_new(NULL, NULL);
    Difference found = {0};
    LoadWatch watch = {{.access = see_access}, near, .difference = &found};
    for (unsigned side = 0; side < 2; side++) {
        const WorkGroup *done = side ? second : first;
        g_autoptr(WorkGroup) again = work_group_new(done->program);
        watch.is_second = side;
        work_group_observe(again, &watch.observer);
        tester_run(again, done->inputs, MAX(done->work + 1, LEAST_WORK));
        if (side && again->state == RUN_FINISHED)
            return false;
    }
    if (found.sides[1].step)
        *difference = found;
    return found.sides[1].step;
}
