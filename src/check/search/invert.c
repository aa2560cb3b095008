/* No operation has a stated inverse. Each is instead tried on a few values that would be the
 * inverse for an addition, a logical operation or a shift, and one that gives the result is kept.
 */
#include "check/search/invert.h"

#include "wave/run/steps.h"

enum { DEEPEST = 3, FARTHEST_STEP = 48 };

typedef struct Inversion {
    Probe *probe;
    Machine *machine;
    unsigned lane;
} Inversion;

static bool is_written_by(const Step *step, const Ref *ref)
{
    return step->out.kind == ref->kind && ref->slot - step->out.slot < step->out.dwords;
}

const Step *invert_find_writer(const Machine *machine, const Step *reader, const Ref *ref,
                               unsigned farthest)
{
    const Step *first = reader - MIN(reader - program_step(machine->program, 0), farthest);
    for (const Step *step = reader; step > first && ref->kind != REF_CONSTANT;)
        if (is_written_by(--step, ref))
            return step;
    return NULL;
}

static uint32_t value_now(const Inversion *inversion, const Ref *ref)
{
    Lanes room;
    return machine_read(inversion->machine, ref, 0, &room)->value[inversion->lane];
}

static bool is_dword_arithmetic(const Step *step)
{
    const Operation *operation = step->arithmetic.value;
    if ((step->run != run_scalar && step->run != run_vector) || !operation ||
        step->arithmetic.is_float)
        return false;
    for (unsigned i = 0; i < step->count; i++)
        if (format_bytes(operation->sources[i]) > DWORD_BYTES)
            return false;
    return format_bytes(operation->result) <= DWORD_BYTES;
}

static Patch invert(const Inversion *inversion, const Step *reader, const Ref *ref, uint32_t wanted,
                    unsigned depth);

/* The sources are read now, so they must not have been written since. */
static Patch invert_step(const Inversion *inversion, const Step *step, uint32_t wanted,
                         unsigned depth)
{
    uint64_t in[MAX_SOURCES] = {0};
    for (unsigned i = 0; i < step->count; i++)
        in[i] = value_now(inversion, &step->in[i]);
    uint32_t got = step->arithmetic.value->one(in), wrong = got ^ wanted;
    for (unsigned i = 0; i < step->count && got == value_now(inversion, &step->out); i++) {
        uint32_t now = in[i];
        unsigned shift = in[!i] % 32;
        const uint32_t guesses[] = {now ^ wrong,          now + wanted - got,   now - wanted + got,
                                    now ^ wrong << shift, now ^ wrong >> shift, wanted};
        for (size_t guess = 0; guess < G_N_ELEMENTS(guesses); guess++) {
            in[i] = guesses[guess];
            if ((uint32_t)step->arithmetic.value->one(in) != wanted)
                continue;
            Patch patch = invert(inversion, step, &step->in[i], in[i], depth + 1);
            if (patch.address)
                return patch;
            break;
        }
        in[i] = now;
    }
    return (Patch){0};
}

static Patch invert(const Inversion *inversion, const Step *reader, const Ref *ref, uint32_t wanted,
                    unsigned depth)
{
    if (ref->kind == REF_CONSTANT || ref->bytes)
        return (Patch){0};
    const Step *step = invert_find_writer(inversion->machine, reader, ref, FARTHEST_STEP);
    if (!step || !is_dword_arithmetic(step))
        return (Patch){probe_find_input(inversion->probe, ref, 0, value_now(inversion, ref)),
                       wanted};
    return depth < DEEPEST ? invert_step(inversion, step, wanted, depth) : (Patch){0};
}

Patch invert_source(Probe *probe, Machine *machine, const Step *step, unsigned source,
                    unsigned lane, uint32_t wanted)
{
    return invert(&(Inversion){probe, machine, lane}, step, &step->in[source], wanted, 0);
}
