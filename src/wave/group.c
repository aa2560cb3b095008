#include "wave/group.h"

#include "wave/races.h"
#include "wave/run/steps.h"

WorkGroup *work_group_new(const Program *program)
{
    WorkGroup *group = g_new0(WorkGroup, 1);
    group->program = program;
    group->visited = g_malloc0(program->blocks->len + 1);
    memory_init(&group->memory);
    group->waves[0] = machine_new(group, 0);
    return group;
}

void work_group_free(WorkGroup *group)
{
    for (unsigned i = 0; i < GROUP_WAVES; i++)
        g_clear_pointer(&group->waves[i], machine_free);
    g_clear_pointer(&group->races, races_free);
    memory_clear(&group->memory);
    g_free(group->visited);
    g_free(group);
}

void work_group_observe(WorkGroup *group, Observer *observer)
{
    observer->next = group->observers;
    group->observers = observer;
}

void work_group_unobserve(WorkGroup *group, Observer *observer)
{
    for (Observer **link = &group->observers; *link; link = &(*link)->next)
        if (*link == observer) {
            *link = observer->next;
            return;
        }
}

/* Seed 0 keeps the waves in order. */
static void shuffle_waves(WorkGroup *group)
{
    uint64_t seed = group->inputs->seed;
    for (unsigned i = 0; i < group->wave_count; i++) {
        unsigned other = seed ? scramble(seed, group->barriers * GROUP_WAVES + i) % (i + 1) : i;
        group->order[i] = group->order[other];
        group->order[other] = i;
    }
    group->turn = 0;
}

static Observer *observers_for_run(WorkGroup *group)
{
    if (group->wave_count > 1 && !group->races)
        group->races = races_new();
    if (!group->races)
        return group->observers;
    Observer *detector = races_start(group->races, group->wave_count);
    detector->next = group->observers;
    return group->wave_count > 1 ? detector : group->observers;
}

/* A wave that has ended is no longer waited for. */
static void complete_barriers(WorkGroup *group, Machine *last)
{
    uint32_t least = UINT32_MAX;
    for (unsigned i = 0; i < group->wave_count; i++)
        if (group->waves[i]->state != RUN_FINISHED)
            least = MIN(least, group->waves[i]->signals);
    if (least == UINT32_MAX || least <= group->barriers)
        return;
    group->barriers = least;
    memory_barrier(&group->memory, ALL_WAVES);
    OBSERVE(last, barrier, BARRIER_COMPLETE);
}

static bool can_resume(const Machine *wave)
{
    return wave->state == RUN_GOING || wave->state == RUN_YIELDING ||
           (wave->state == RUN_AT_BARRIER && wave->signals <= wave->group->barriers);
}

static void resume(Machine *wave)
{
    if (wave->state == RUN_AT_BARRIER)
        OBSERVE(wave, barrier, BARRIER_PASSED);
    wave->state = RUN_GOING;
}

/* Of the waves that wait, the one with the fewest signals can always go on. */
static void pass_turn(WorkGroup *group)
{
    unsigned first = group->turn + 1;
    if (group->shuffled_at != group->barriers) {
        group->shuffled_at = group->barriers;
        shuffle_waves(group);
        first = 0;
    }
    for (unsigned i = 0; i < group->wave_count; i++) {
        unsigned turn = (first + i) % group->wave_count;
        if (can_resume(group->waves[group->order[turn]])) {
            group->turn = turn;
            resume(work_group_running(group));
            return;
        }
    }
    group->state = RUN_FINISHED;
}

/* After a wave has run, from when it had done `before` work. */
static void take_stock(WorkGroup *group, Machine *wave, uint64_t before)
{
    group->work += wave->work - before;
    group->spread_scalars |= wave->spread_scalars;
    group->picked_one_lane |= wave->picked_one_lane;
    if (wave->state == RUN_GOING || group->state != RUN_GOING)
        return;
    if (wave->state == RUN_FINISHED)
        complete_barriers(group, wave);
    pass_turn(group);
}

void work_group_start(WorkGroup *group, const Inputs *inputs)
{
    unsigned wave_size = group->program->wave_size;
    unsigned work_items = inputs->group_size[0] * inputs->group_size[1] * inputs->group_size[2];
    group->inputs = inputs;
    group->state = RUN_GOING;
    group->fault = (RunFault){0};
    group->work = group->barriers = group->shuffled_at = 0;
    group->spread_scalars = group->picked_one_lane = group->lost_stores =
        group->guessed_descriptor = false;
    group->wave_count =
        group->all_waves ? CLAMP((work_items + wave_size - 1) / wave_size, 1, GROUP_WAVES) : 1;
    memset(group->visited, 0, group->program->blocks->len);
    memory_reset(&group->memory);
    shuffle_waves(group);
    Observer *observers = observers_for_run(group);
    for (unsigned i = 0; i < group->wave_count; i++) {
        if (!group->waves[i])
            group->waves[i] = machine_new(group, i);
        Inputs own = *inputs;
        if (group->wave_count > 1) {
            LaneMask present = low_bits(MIN(work_items - i * wave_size, wave_size));
            own.first_work_item = i * wave_size;
            own.exec = own.exec & present ? own.exec & present : present;
        }
        machine_start(group->waves[i], &own, observers);
        group->work += group->waves[i]->work;
    }
}

void work_group_run(WorkGroup *group, uint64_t work)
{
    while (group->state == RUN_GOING && group->work < work) {
        Machine *wave = work_group_running(group);
        uint64_t before = wave->work;
        machine_run(wave, before + MIN(work - group->work, UINT64_MAX - before));
        take_stock(group, wave, before);
    }
}

void work_group_give_up(WorkGroup *group)
{
    Machine *wave = work_group_running(group);
    if (group->state == RUN_GOING)
        machine_give_up(wave, wave->exec);
}

void work_group_signal(Machine *wave)
{
    wave->signals++;
    OBSERVE(wave, barrier, BARRIER_SIGNALLED);
    complete_barriers(wave->group, wave);
}

/* Even the last wave to come gives way, so that any may be the first to go on. */
void work_group_wait(Machine *wave)
{
    if (wave->group->wave_count > 1)
        wave->state = RUN_AT_BARRIER;
}

void work_group_yield(Machine *wave)
{
    if (wave->group->wave_count > 1 && wave->state == RUN_GOING)
        wave->state = RUN_YIELDING;
}
