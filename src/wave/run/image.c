/* The hash that picks a texel. */
#include "wave/group.h"
#include "wave/run/steps.h"

/* The first two inputs are descriptors, and the rest coordinates. Each dword adds a term that
 * depends on its place, so it does not matter how the coordinates are grouped into registers. A
 * zero adds nothing. Nor does an undefined byte of a descriptor, as tests often have, or of a
 * coordinate marked REF_CLEARS, which may have padding. */
void run_texel(Machine *machine, const Step *step)
{
    enum { DESCRIPTORS = 2, PLACES_PER_DESCRIPTOR = 8 };
    uint32_t sums[LANES] = {0}, uniform = 0;
    LaneMask undefined = 0;
    for (unsigned i = 0, place = 0; i < step->count; i++) {
        const Ref *ref = &step->in[i];
        place = i <= DESCRIPTORS ? i * PLACES_PER_DESCRIPTOR : place;
        for (unsigned dword = 0; dword < ref->dwords; dword++) {
            Lanes room;
            const Lanes *value = machine_read(machine, ref, dword, &room);
            bool is_vector = machine_is_vector(machine, ref), has_gaps = lanes_undefined(value);
            uint64_t zero = scramble(++place, 0);
            for (unsigned lane = 0; lane < (is_vector ? machine->program->wave_size : 1); lane++) {
                uint32_t bits =
                    value->value[lane] & ~(has_gaps ? lanes_get(value, lane).undefined : 0);
                *(is_vector ? &sums[lane] : &uniform) += scramble(place, bits) - zero;
            }
            undefined |= i < DESCRIPTORS || ref->flags & REF_CLEARS ? 0 : lanes_undefined(value);
            machine->group->guessed_descriptor |=
                i < DESCRIPTORS && lanes_undefined(value) & machine->exec;
            machine->work++;
        }
    }
    for (unsigned dword = 0; dword < step->out.dwords; dword++) {
        Lanes result;
        for (unsigned lane = 0; lane < LANES; lane++)
            result.value[lane] = scramble(step->tag + dword, (uint32_t)(sums[lane] + uniform));
        lanes_mark_all(&result, undefined);
        machine_write(machine, &step->out, dword, &result, step_lanes(machine, step));
    }
}
