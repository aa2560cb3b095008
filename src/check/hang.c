/* A loop that a compiler adds turns once for each lane, bit or byte, and a loop that it keeps turns
 * no more often than before. So no right compile takes a branch back many thousands of times more
 * often than the first version took any. */
#include "check/hang.h"

#include "check/tester.h"
#include "wave/run/steps.h"

enum {
    SPARE_TURNS = 1 << 14,
    TURNS_PER_TURN = 2 * LANES,
    MOST_WORK = 1 << 24,
    SOURCE_RERUNS = 7,
};

typedef struct LoopWatch {
    Observer observer;
    GHashTable *turns; /* by the step that branches back */
    const Step *last, *busiest;
    const Program *program; /* of the busiest */
    const Machine *last_wave;
    uint64_t last_frame, most, limit;
} LoopWatch;

static void see_step(Observer *self, Machine *machine, const Step *step)
{
    LoopWatch *watch = (LoopWatch *)self;
    const Step *last = watch->last;
    bool turns_back =
        watch->last_wave == machine && watch->last_frame == machine->frame->serial && step <= last;
    watch->last = step;
    watch->last_wave = machine;
    watch->last_frame = machine->frame->serial;
    if (!turns_back)
        return;
    uint64_t turns = GPOINTER_TO_SIZE(g_hash_table_lookup(watch->turns, last)) + 1;
    g_hash_table_insert(watch->turns, (Step *)last, GSIZE_TO_POINTER(turns));
    if (turns > watch->most) {
        watch->most = turns;
        watch->busiest = last;
        watch->program = machine->frame->program;
    }
    if (turns > watch->limit)
        machine_give_up(machine, machine->exec);
}

static WorkGroup *count_turns(LoopWatch *watch, const WorkGroup *earlier, uint64_t limit)
{
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    WorkGroup *group = work_group_new(earlier->program);
    *watch = (LoopWatch){{.step = see_step}, turns, .limit = limit};
    work_group_observe(group, &watch->observer);
    tester_run(group, earlier->inputs, MOST_WORK);
    return group;
}

/* A loop's end may hang on a frozen value, or on how a float is rounded. */
static bool has_open_path(const WorkGroup *source)
{
    g_autoptr(WorkGroup) rerun = work_group_new(source->program);
    rerun->strict = true;
    for (rerun->choices = 1; rerun->choices <= SOURCE_RERUNS; rerun->choices++) {
        tester_run(rerun, source->inputs, tester_rerun_limit(source));
        if (rerun->state != RUN_FINISHED ||
            memcmp(rerun->visited, source->visited, source->program->blocks->len) != 0)
            return true;
    }
    return false;
}

/* How long an atomic is tried again depends on the other lanes and waves. */
static bool is_polling(const WorkGroup *group, uint64_t turns)
{
    return work_group_running(group)->polls > turns / (TURNS_PER_TURN * group->wave_count);
}

bool hang_find(const WorkGroup *first, const WorkGroup *second, Difference *difference)
{
    bool is_generic = first->program->is_generic;
    if (is_generic && has_open_path(first))
        return false;
    LoopWatch watch;
    work_group_free(count_turns(&watch, first, UINT64_MAX));
    /* One generic instruction, such as a wide division, may stand for a loop. */
    uint64_t allowed = SPARE_TURNS + TURNS_PER_TURN * (is_generic ? first->work : watch.most);
    g_autoptr(WorkGroup) stuck = count_turns(&watch, second, allowed);
    if (watch.most <= allowed || is_polling(stuck, allowed))
        return false;
    Side loop = {.program = watch.program, .step = watch.busiest, .event = "a loop that goes on"};
    *difference = (Difference){DIFFERS_IN_ENDING, lanes_first(stuck->fault.lanes),
                               stuck->fault.wave, .sides = {{.event = "the end"}, loop}};
    return true;
}
