#include "check/search/force.h"

#include "check/search/invert.h"
#include "wave/run/steps.h"

enum { DWORD_BITS = 32, FARTHEST_DEFINITION = 1024 /* in steps */ };

/* If the value is an input, even rotated or with its bytes swapped: what makes it as wanted. */
static Patch solve(Probe *probe, const Ref *ref, unsigned dword, uint32_t value, uint32_t wanted)
{
    for (unsigned turn = 0; turn < DWORD_BITS; turn++) {
        uint64_t address = probe_find_input(probe, ref, dword, value);
        if (address)
            return (Patch){address, wanted};
        value = value << 1 | value >> (DWORD_BITS - 1);
        wanted = wanted << 1 | wanted >> (DWORD_BITS - 1);
    }
    return (Patch){probe_find_input(probe, ref, dword, GUINT32_SWAP_LE_BE(value)),
                   GUINT32_SWAP_LE_BE(wanted)};
}

static uint32_t value_in(Machine *machine, const Ref *ref, unsigned dword)
{
    Lanes room;
    return machine_read(machine, ref, dword, &room)->value[lanes_last(machine->exec)];
}

static void force(Probe *probe, Machine *machine, const Ref *ref, unsigned dword, uint32_t wanted,
                  GArray *patches)
{
    Patch patch = solve(probe, ref, dword, value_in(machine, ref, dword), wanted);
    if (patch.address)
        g_array_append_val(patches, patch);
    Lanes lanes;
    lanes_fill(&lanes, (Word){wanted, 0});
    machine_write(machine, ref, dword, &lanes, machine->exec);
}

static bool is_same_register(const Ref *a, const Ref *b)
{
    return a->kind == b->kind && a->slot == b->slot;
}

/* The register of a step that combines one with a constant to make another, or NULL. */
static const Ref *sole_source(const Step *step)
{
    if ((step->run != run_scalar && step->run != run_vector) || step->count != 2 ||
        !step->arithmetic.value ||
        (step->in[0].kind == REF_CONSTANT) == (step->in[1].kind == REF_CONSTANT))
        return NULL;
    const Ref *source = &step->in[step->in[0].kind == REF_CONSTANT];
    return is_same_register(source, &step->out) ? NULL : source;
}

/* Compilers fold constants, so where a side is x + 1, later code may use x or 2 - x instead. */
static void force_addend(Probe *probe, Machine *machine, const Step *comparison, const Ref *ref,
                         uint32_t wanted, GArray *patches)
{
    const Step *first =
        comparison - MIN(comparison - program_step(machine->program, 0), FARTHEST_DEFINITION);
    const Step *sum = invert_find_writer(machine, comparison, ref, FARTHEST_DEFINITION);
    const Ref *addend = sum ? sole_source(sum) : NULL;
    if (!addend)
        return;
    uint32_t value = value_in(machine, addend, 0) + wanted - value_in(machine, ref, 0);
    uint64_t in[MAX_SOURCES] = {(uint32_t)sum->in[0].constant, (uint32_t)sum->in[1].constant};
    in[addend - sum->in] = value;
    if ((uint32_t)sum->arithmetic.value->one(in) != wanted)
        return;
    force(probe, machine, addend, 0, value, patches);
    for (const Step *step = first; step < comparison; step++) {
        const Ref *source = sole_source(step);
        if (source && is_same_register(source, addend))
            step->run(machine, step);
    }
    machine->work += comparison - first;
}

/* The register itself must change, as code behind a guard may use either side for the other. */
void force_equal_sides(Probe *probe, Machine *machine, const Step *comparison, const uint64_t *in,
                       unsigned suggested, GArray *patches)
{
    unsigned other = !suggested;
    unsigned side =
        solve(probe, &comparison->in[other], 0, in[other], 0).address ? other : suggested;
    const Ref *ref = &comparison->in[side];
    unsigned dwords = format_bytes(comparison->arithmetic.flag->sources[side]) / DWORD_BYTES;
    if (dwords == 1)
        force_addend(probe, machine, comparison, ref, in[!side], patches);
    for (unsigned dword = 0; dword < dwords; dword++)
        force(probe, machine, ref, dword, in[!side] >> DWORD_BITS * dword, patches);
}
