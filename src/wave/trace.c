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

void trace_begin_step(Trace *trace, const Step *step)
{
    trace->time += step->begins;
    trace->origin = trace->copied = NULL;
    trace->steered = false;
}

void trace_read(Trace *trace, const Write *writes, bool is_condition)
{
    const Write *write = trace_writer(writes, trace->lane, ALL_BYTES);
    trace->copied = writes;
    if (!write || !write->origin)
        return;
    if (!trace->origin || write->origin->time < trace->origin->time)
        trace->origin = write->origin;
    trace->steered |= is_condition;
}

void trace_lost_lane(Trace *trace, const Write *writes, unsigned lane)
{
    if (!writes || trace->learns)
        return;
    /* Later copies may have moved the hole along. */
    const Write *write;
    while ((write = trace_writer(writes, lane, ALL_BYTES)) && write->copied)
        writes = write->copied;
    Write *origin = arena_copy(&trace->arena, write ? write : writes, sizeof(Write));
    origin->lane = lane;
    trace->origin = origin;
}

static bool is_constant(const Step *step)
{
    for (unsigned i = 0; i < step->count; i++)
        if (step->in[i].kind == REF_SCALAR || step->in[i].kind == REF_VECTOR)
            return false;
    return true;
}

static const Write *origin_of(Trace *trace, const Write *write, uint32_t value)
{
    const Step *step = write->step;
    if (!trace->familiar || !(write->lanes >> trace->lane & 1))
        return NULL;
    if (trace->learns) {
        g_hash_table_add(trace->familiar, GUINT_TO_POINTER(value));
        return NULL;
    }
    /* A condition has too few values to look strange. Constants and stack addresses may rightly
     * be new. */
    if (trace->steered || (step->flag.kind && !step->out.kind))
        return trace->origin;
    if (g_hash_table_contains(trace->familiar, GUINT_TO_POINTER(value)) || is_constant(step))
        return NULL;
    return trace->origin ? trace->origin : write;
}

const Write *trace_write(const Machine *machine, const Write *older, LaneMask lanes, unsigned bytes,
                         uint32_t value)
{
    Trace *trace = machine->trace;
    const Step *step = machine->step;
    if (!lanes)
        return older;
    while (older && !(older->lanes & ~lanes & machine->all_lanes) && !(older->bytes & ~bytes))
        older = older->older;
    bool moves = step->run == run_move || step->run == run_load || step->run == run_store ||
                 (step->run == run_vector && step->count == 1 && step->arithmetic.value &&
                  step->arithmetic.value->spread);
    Write *write = ARENA_NEW(&trace->arena, Write, 1);
    *write = (Write){.older = older,
                     .copied = moves ? trace->copied : NULL,
                     .program = machine->frame->program,
                     .step = step,
                     .lanes = lanes,
                     .time = trace->time,
                     .bytes = bytes,
                     .lane = trace->lane};
    write->origin = origin_of(trace, write, value);
    return write;
}
