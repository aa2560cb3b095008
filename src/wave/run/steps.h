/* What steps do, and what they share. */
#pragma once

#include "wave/machine.h"

enum { MOST_ACCESS_DWORDS = 32 };

/* Each writes `out`, if it has one, from its inputs. */
StepRun run_nothing, run_move, run_forget; /* registers.c */
StepRun run_texel;                         /* image.c */
StepRun run_scalar, run_vector;            /* arithmetic.c */
StepRun run_hash;                          /* a stand-in for any function of the inputs */
StepRun run_load, run_store, run_atomic;   /* memory.c; see IN_BASE */
StepRun run_load_format, run_store_format; /* format.c; a dword for each channel */

/* lanes.c */
StepRun run_read_lane;     /* a value and a lane; or, with no lane, the first active one */
StepRun run_write_lane;    /* a value and a lane */
StepRun run_shuffle;       /* a value, and up to two selectors */
StepRun run_reduce;        /* a value, by its `arithmetic` */
StepRun run_indexed_read;  /* a tuple, an index and an offset */
StepRun run_indexed_write; /* a value, an index and an offset */

/* control.c */
StepRun run_block, run_jump, run_jump_if_zero, run_jump_unless_zero;
StepRun run_signal, run_wait, run_wave_barrier, run_cache_control, run_fence;
StepRun run_unreachable, run_meaningless, run_unsupported;

/* calls.c */
StepRun run_call;   /* an address, then the arguments */
StepRun run_return; /* the results */
StepRun run_leave_room;

/* effects.c. The first three show their inputs to the outside, under their `words`. */
StepRun run_show, run_assembly, run_end;
StepRun run_result;  /* takes the value that the last effect gives back under its `tag` */
StepRun run_receive; /* takes the next of the values that come from nowhere, such as a clock's */

static inline LaneMask step_lanes(const Machine *machine, const Step *step)
{
    LaneMask lanes = step->whole_wave ? machine->all_lanes : machine->exec;
    return step->gated ? lanes & machine->gate : lanes;
}

static inline uint32_t machine_stack_pointer(const Machine *machine)
{
    return machine->frame->scalars[SLOT_STACK_POINTER].value >>
           machine->frame->program->stack_shift;
}

/* For the tracer, if there is one. */
static inline void machine_note_read(Machine *machine, const Write *writes, LaneMask lanes,
                                     bool is_condition)
{
    if (G_UNLIKELY(machine->tracer) && machine->tracer->read)
        machine->tracer->read(machine->tracer, machine, writes, lanes, is_condition);
}

static inline const Write *machine_note_write(Machine *machine, const Write *older, LaneMask lanes,
                                              unsigned bytes, const Lanes *value)
{
    Observer *tracer = machine->tracer;
    return G_UNLIKELY(tracer) ? tracer->write(tracer, machine, older, lanes, bytes, value) : NULL;
}

/* machine.c */
const Write *machine_note_word(Machine *machine, LaneMask lanes, Word word);
/* For what has no meaning. Unless the machine is strict, it goes on with the bits that it has. */
void machine_fault(Machine *machine, const char *why, LaneMask lanes);
Frame *machine_push_frame(Machine *machine, const Program *program, uint32_t stack_base);
void machine_pop_frame(Machine *machine);
void *pool_take(Pool *pool, size_t size);
/* Undefined in every lane, with bits that depend only on the seed and the name. */
void machine_garbage(const Machine *machine, Lanes *lanes, uint32_t name);

/* registers.c */
Lanes *frame_vector(Machine *machine, Frame *frame, uint32_t slot);
/* What a physical vector register held when the wave started. */
void machine_initial_vector(Machine *machine, uint32_t slot, Lanes *lanes);
Word machine_initial_scalar(Machine *machine, uint32_t slot);
void machine_write(Machine *machine, const Ref *ref, unsigned dword, const Lanes *value,
                   LaneMask lanes);
Word machine_read_word(Machine *machine, const Ref *ref, unsigned dword);
void machine_write_word(Machine *machine, const Ref *ref, unsigned dword, Word word);
/* machine_read, for a register that is being spilled. Lanes know only whole bytes to be undefined,
 * so of a scalar mask a byte with any defined bit is taken to be defined. */
const Lanes *machine_read_spilled(Machine *machine, const Ref *ref, unsigned dword, Lanes *room);
/* Whether its lanes may differ just now. */
bool machine_is_vector(const Machine *machine, const Ref *ref);

/* stack.c. The addresses are in each lane's private memory. */
uint32_t stack_object_address(const Frame *frame, uint32_t index);
/* The same, or its place in the frame once that is laid out. */
uint32_t stack_object_place(const Frame *frame, uint32_t index);
/* From the address to the end of its object; 0 if it is in none. */
uint32_t stack_bytes_left(const Machine *machine, uint32_t address);
/* base + offset, where the offset may lead from one stack object to its neighbour in the frame. */
uint32_t stack_offset_address(const Machine *machine, uint32_t base, int32_t offset);
/* Whether the address is in memory that the caller owns, and not on this wave's stack. */
bool stack_is_outside(const Machine *machine, uint32_t address);
/* The dword that holds some bytes; NULL if they are out of bounds. */
Lanes *stack_cell(Machine *machine, uint32_t address, unsigned bytes);
Lanes *stack_cell_to_store(Machine *machine, uint32_t address, unsigned bytes);
/* NULL unless it has been stored to since the last call returned, which calls the next. */
const Lanes *stack_fresh_cell(const Machine *machine, uint32_t address);
void stack_forget_arguments(Machine *machine);

/* memory.c */
/* A word as it was before the wave started. */
uint32_t machine_initial_word(const Machine *machine, uint64_t address);
/* The same, as something that the wave reads. */
uint32_t machine_input(Machine *machine, uint64_t address);
/* machine_peek, for an address that is not on the stack. */
Word machine_stored(Machine *machine, uint64_t address, unsigned lane, const struct Write **write);
