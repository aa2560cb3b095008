/* Reaching an instruction is not enough, as a select or a mask may then throw its result away. So a
 * wave that reaches it is run again with that result corrupted. If the outcome changes, the wave
 * carries the result to an output, and is worth varying. */
#include "check/search/aim.h"

#include "check/tester.h"
#include "wave/run/steps.h"

enum { MOST_BLOCKS = 4, MOST_INSTRS = 16 };

struct Aim {
    Observer observer;
    uint8_t *blocks; /* of the second version */
    GPtrArray *instrs;
    WorkGroup *corrupted;
    const Step *last; /* that ran, if its result is to be corrupted */
    const Machine *last_wave;
    LaneMask last_lanes, all_lanes;
};

static void corrupt(Machine *machine, const Ref *ref, LaneMask lanes)
{
    for (unsigned dword = 0; ref->kind && dword < ref->dwords; dword++) {
        Lanes room, wrong = *machine_read(machine, ref, dword, &room);
        uint32_t bits = ref->flags & REF_MASK ? 1 : scramble(machine->inputs->seed, dword) | 1;
        for (unsigned lane = 0; lane < LANES; lane++)
            wrong.value[lane] ^= bits;
        machine_write(machine, ref, dword, &wrong, lanes);
    }
}

static void see_step(Observer *self, Machine *machine, const Step *step)
{
    Aim *aim = (Aim *)self;
    if (aim->last && aim->last_wave == machine)
        corrupt(machine, aim->last->out.kind ? &aim->last->out : &aim->last->flag, aim->last_lanes);
    aim->last = g_ptr_array_find(aim->instrs, step->mi, NULL) ? step : NULL;
    aim->last_wave = machine;
    aim->last_lanes = step_lanes(machine, step);
    aim->all_lanes |= aim->last ? machine->exec : 0;
}

/* Whether each of them only computes, so that its result is all that it can get wrong. */
static bool only_compute(const Aim *aim, const Program *program)
{
    for (unsigned i = 0; i < program->steps->len; i++) {
        const Step *step = program_step(program, i);
        if (!step->out.kind && !step->flag.kind && g_ptr_array_find(aim->instrs, step->mi, NULL))
            return false;
    }
    return aim->instrs->len;
}

Aim *aim_new(Version *const *versions, const Instr *suspect)
{
    const Outline *outline = versions[1]->outline;
    const Program *program = versions[1]->program;
    g_autoptr(Aim) aim = g_new0(Aim, 1);
    aim->blocks = g_malloc0(program->blocks->len + 1);
    if (suspect) {
        aim->instrs = g_ptr_array_new();
        g_ptr_array_add(aim->instrs, (Instr *)suspect);
        aim->blocks[outline_block_of(outline, suspect)] = true;
    } else {
        aim->instrs = outline_changed_instrs(outline, versions[0]->outline);
        unsigned blocks = outline_changed_blocks(outline, versions[0]->outline, aim->blocks);
        if (!blocks || blocks > MOST_BLOCKS || aim->instrs->len > MOST_INSTRS)
            return NULL;
    }
    if (only_compute(aim, program)) {
        aim->observer.step = see_step;
        aim->corrupted = work_group_new(program);
        work_group_observe(aim->corrupted, &aim->observer);
    }
    return g_steal_pointer(&aim);
}

void aim_free(Aim *aim)
{
    g_clear_pointer(&aim->corrupted, work_group_free);
    g_ptr_array_unref(aim->instrs);
    g_free(aim->blocks);
    g_free(aim);
}

LaneMask aim_lanes(const Aim *aim)
{
    return aim->all_lanes;
}

AimScore aim_score(Aim *aim, WorkGroup *first, const WorkGroup *second)
{
    bool is_reached = false;
    for (unsigned block = 0; block < second->program->blocks->len; block++)
        is_reached |= aim->blocks[block] && second->visited[block];
    if (!is_reached || !aim->corrupted)
        return is_reached ? AIM_CARRIED : AIM_MISSED;
    aim->last = NULL;
    aim->all_lanes = 0;
    tester_run(aim->corrupted, second->inputs, 2 * second->work);
    return aim->corrupted->state != RUN_FINISHED ||
                   outcomes_differ(&(Comparison){0}, first, aim->corrupted)
               ? AIM_CARRIED
               : AIM_REACHED;
}
