/* Branches, barriers and caches. */
#include "wave/group.h"
#include "wave/run/steps.h"

void run_block(Machine *machine, const Step *step)
{
    machine->frame->block = step->block;
    if (machine->exec && machine->frame->program == machine->program)
        machine->group->visited[step->block] = true;
}

void run_jump(Machine *machine, const Step *step)
{
    const Program *program = machine->frame->program;
    machine->next = program_step(program, g_array_index(program->blocks, uint32_t, step->block));
}

static bool is_zero(Machine *machine, const Ref *ref)
{
    Word low = machine_read_word(machine, ref, 0), high = machine_read_word(machine, ref, 1);
    machine->picked_one_lane |= machine_is_vector(machine, ref);
    bool known_set = (low.value & ~low.undefined) | (high.value & ~high.undefined);
    if (!known_set && low.undefined | high.undefined)
        machine_fault(machine, "a branch depends on an undefined value", 0);
    return !(low.value | high.value);
}

void run_jump_if_zero(Machine *machine, const Step *step)
{
    if (is_zero(machine, &step->in[0]))
        run_jump(machine, step);
}

void run_jump_unless_zero(Machine *machine, const Step *step)
{
    if (!is_zero(machine, &step->in[0]))
        run_jump(machine, step);
}

void run_unreachable(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        machine_fault(machine, "it reaches code that is marked unreachable", machine->exec);
}

void run_meaningless(Machine *machine, const Step *step)
{
    if (machine->exec)
        machine_fault(machine, step->words, 0);
}

void run_unsupported(Machine *machine, const Step *step)
{
    machine_stop(machine, RUN_UNSUPPORTED, step->words, 0);
}

void run_signal(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        work_group_signal(machine);
}

void run_wait(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        work_group_wait(machine);
}

void run_wave_barrier(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    if (machine->exec)
        memory_barrier(machine->memory, machine->index);
}

void run_cache_control(Machine *machine, G_GNUC_UNUSED const Step *step)
{
    machine->cache_controls += machine->exec != 0;
}

/* A stronger ordering has a higher number. */
void run_fence(Machine *machine, const Step *step)
{
    machine->fence_strength += machine->exec ? (uint8_t)step->in[0].constant : 0;
}
