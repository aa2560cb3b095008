#include "command/wave/run.h"

#include "command/wave/wave.h"

typedef struct WaveRuns {
    GHashTable *by_function, *breakpoints;
} WaveRuns;

static void run_free(void *data)
{
    WaveRun *run = data;
    work_group_free(run->group);
    arena_free(&run->trace.arena);
    inputs_clear(&run->inputs);
    json_decref(run->witness);
    g_clear_pointer(&run->trial, trial_release);
    version_release(run->version);
    g_free(run);
}

static void clear_runs(void *part)
{
    WaveRuns *runs = part;
    g_hash_table_unref(runs->by_function);
    g_hash_table_unref(runs->breakpoints);
}

static WaveRuns *runs_of(Session *session)
{
    static const SessionPart part = {
        .size = sizeof(WaveRuns), .clear = clear_runs, .per_module = true};
    WaveRuns *runs = session_part(session, &part);
    if (!runs->by_function)
        *runs = (WaveRuns){g_hash_table_new_full(NULL, NULL, NULL, run_free),
                           g_hash_table_new(NULL, NULL)};
    return runs;
}

WaveRun *run_begin(Session *session, Function *fn, Version *version, Inputs inputs, unsigned wave,
                   Trial *trial)
{
    WaveRun *run = g_new(WaveRun, 1);
    *run = (WaveRun){.version = g_rc_box_acquire(version),
                     .inputs = inputs,
                     .group = work_group_new(version->program),
                     .wave = wave,
                     .trial = trial ? g_rc_box_acquire(trial) : NULL,
                     .witness = trial ? trial_witness(trial) : NULL};
    run->group->all_waves = inputs.all_waves;
    run_restart(run);
    g_hash_table_insert(runs_of(session)->by_function, fn, run);
    return run;
}

WaveRun *run_find(Session *session, const Function *fn)
{
    return g_hash_table_lookup(runs_of(session)->by_function, fn);
}

void run_discard(Session *session, const Function *fn)
{
    g_hash_table_remove(runs_of(session)->by_function, fn);
}

GHashTable *run_breakpoints(Session *session)
{
    return runs_of(session)->breakpoints;
}

static bool is_at_instruction(const WaveRun *run)
{
    return work_group_running(run->group) == run->machine && run->machine->next->begins;
}

static void run_step(WaveRun *run)
{
    const Machine *machine = run->machine;
    if (is_at_instruction(run)) {
        run->last = machine->next->mi;
        run->last_program = machine->frame->program;
    }
    work_group_run(run->group, run->group->work + 1);
}

static void run_to_instruction(WaveRun *run)
{
    enum { MOST_WORK_OF_OTHERS = 20 * 1000 * 1000 };
    WorkGroup *group = run->group;
    for (uint64_t limit = group->work + MOST_WORK_OF_OTHERS;
         group->state == RUN_GOING && !is_at_instruction(run); run_step(run))
        if (group->work > limit)
            work_group_give_up(group);
}

static void rewind_run(WaveRun *run)
{
    arena_free(&run->trace.arena);
    work_group_unobserve(run->group, &run->trace.observer);
    trace_init(&run->trace, run->wave, 0);
    work_group_observe(run->group, &run->trace.observer);
    work_group_start(run->group, &run->inputs);
    run->machine = run->group->waves[run->wave];
    run->last = NULL;
}

void run_restart(WaveRun *run)
{
    rewind_run(run);
    run_to_instruction(run);
}

void run_advance(WaveRun *run)
{
    run_step(run);
    run_to_instruction(run);
}

void run_pick_wave(WaveRun *run, unsigned wave)
{
    uint64_t work = run->group->work;
    run->wave = wave;
    for (rewind_run(run); run->group->state == RUN_GOING && run->group->work < work;)
        run_step(run);
    run_to_instruction(run);
}

const Write *run_writes(WaveRun *run, const Ref *ref, unsigned dword)
{
    const Frame *frame = run->machine->frame;
    if (ref->kind == REF_SCALAR)
        return frame->scalar_writes[ref->slot + dword];
    const Lanes *lanes = ref->kind == REF_VECTOR ? frame->vectors[ref->slot + dword] : NULL;
    return lanes ? lanes->writes : NULL;
}

Reg run_spilled(const Write *writes, unsigned lane)
{
    const Write *write = trace_spill(writes, lane);
    return write ? program_register(write->program, &write->step->in[0], &(unsigned){0}) : NO_REG;
}

static WaveRun *present_run(Session *session, const Function *fn)
{
    WaveRun *run = run_find(session, fn);
    return run && run->version->fn == fn && run->version->revision == history_current(fn) ? run
                                                                                          : NULL;
}

bool wave_view(Session *session, const Function *fn, WaveView *view)
{
    const WaveRun *run = present_run(session, fn);
    if (!run)
        return false;
    const Machine *machine = run->machine;
    const Step *next = run_is_going(run) ? machine->next : NULL;
    const Frame *frame = machine->frame;
    for (; frame->caller; frame = frame->caller)
        next = frame->call;
    *view = (WaveView){
        .next = next && frame->program == machine->program ? next->mi : NULL,
        .last = run->last_program == machine->program ? run->last : NULL,
        .exec = machine->exec,
        .wave_size = machine->program->wave_size,
        .time = run->trace.time,
        .witness = run->witness,
        .lane = run->trial ? run->trial->judgement.witness.parting_lane : 0,
    };
    return true;
}

bool wave_lanes(Session *session, const Function *fn, Reg reg, unsigned dword, WaveLanes *lanes)
{
    WaveRun *run = present_run(session, fn);
    if (!run || (reg_is_virtual(reg) && run->machine->frame->program != run->machine->program))
        return false;
    Ref ref = program_ref(run->machine->program, reg, 0);
    if (!ref.kind || dword >= ref.dwords)
        return false;
    Lanes room;
    const Lanes *values = machine_read(run->machine, &ref, dword, &room);
    const Write *writes = run_writes(run, &ref, dword);
    lanes->scalar = ref.kind != REF_VECTOR;
    lanes->undefined = lanes_undefined(values);
    for (unsigned lane = 0; lane < LANES; lane++) {
        const Write *write = trace_writer(writes, lane, ALL_BYTES);
        lanes->values[lane] = values->value[lane];
        lanes->writers[lane] = write && write->program->fn == fn ? write->step->mi : NULL;
        lanes->spilled[lane] = run_spilled(writes, lane);
    }
    return true;
}
