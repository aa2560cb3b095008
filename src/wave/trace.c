#include "wave/trace.h"

#include "wave/run/steps.h"

const Write *trace_writer(const Write *writes, unsigned lane, unsigned bytes)
{
    while (writes && !(writes->lanes >> lane & 1 && writes->bytes & bytes))
        writes = writes->older;
    return writes;
}

const Write *trace_spill(const Write *writes, unsigned lane)
{
    const Write *write = trace_writer(writes, lane, ALL_BYTES);
    while (write && write->step->run != run_write_lane)
        write = trace_writer(write->copied, lane, ALL_BYTES);
    return write;
}

static void see_step(Observer *self, Machine *machine, const Step *step)
{
    Trace *trace = (Trace *)self;
    trace->time += step->begins && machine->index == trace->wave;
    trace->origin = trace->copied = NULL;
    trace->steered = false;
}

static void discard_reads(Observer *self, G_GNUC_UNUSED Machine *machine)
{
    ((Trace *)self)->origin = NULL;
}

static void see_read(Observer *self, G_GNUC_UNUSED Machine *machine, const Write *writes,
                     LaneMask lanes, bool is_condition)
{
    Trace *trace = (Trace *)self;
    if (!(lanes >> trace->lane & 1))
        return;
    const Write *write = trace_writer(writes, trace->lane, ALL_BYTES);
    trace->copied = writes;
    if (!write || !write->origin)
        return;
    if (!trace->origin || write->origin->time < trace->origin->time)
        trace->origin = write->origin;
    trace->steered |= is_condition;
}

/* Blames the last write, if it passed that lane by. */
static void see_lost_lane(Observer *self, G_GNUC_UNUSED Machine *machine, const Write *writes,
                          unsigned lane)
{
    Trace *trace = (Trace *)self;
    if (!writes)
        return;
    /* Later copies may have moved the hole along. */
    const Write *write;
    while ((write = trace_writer(writes, lane, ALL_BYTES)) && write->copied)
        writes = write->copied;
    Write *origin = arena_copy(&trace->arena, write ? write : writes, sizeof(Write));
    origin->lane = lane;
    trace->origin = origin;
}

static const Write *see_write(Observer *self, Machine *machine, const Write *older, LaneMask lanes,
                              unsigned bytes, G_GNUC_UNUSED const Lanes *value)
{
    Trace *trace = (Trace *)self;
    const Step *step = machine->step;
    if (!lanes)
        return older;
    while (older && !(older->lanes & ~lanes & machine->all_lanes) && !(older->bytes & ~bytes))
        older = older->older;
    bool moves = step->run == run_move || step->run == run_load || step->run == run_store ||
                 (step->run == run_vector && step->count == 1 && step->arithmetic.value &&
                  step->arithmetic.value->spread & ROUTES(1));
    Write *write = ARENA_NEW(&trace->arena, Write, 1);
    *write = (Write){.older = older,
                     .copied = moves ? trace->copied : NULL,
                     .program = machine->frame->program,
                     .step = step,
                     .lanes = lanes,
                     .time = trace->time,
                     .bytes = bytes,
                     .wave = machine->index,
                     .lane = trace->lane};
    return write;
}

void trace_init(Trace *trace, unsigned wave, unsigned lane)
{
    *trace = (Trace){.wave = wave, .lane = lane};
    trace->observer = (Observer){.step = see_step,
                                 .write = see_write,
                                 .read = see_read,
                                 .discard_reads = discard_reads,
                                 .lost_lane = see_lost_lane};
}
