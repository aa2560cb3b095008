/* A run under the debugger. It goes back by starting again, as a run is always the same. */
#pragma once

#include "command/check/check.h"
#include "wave/trace.h"

typedef struct WaveRun {
    Version *version;
    Inputs inputs;
    WorkGroup *group;
    unsigned wave;    /* the one that is looked at and stepped */
    Machine *machine; /* that wave */
    Trace trace;
    const Program *last_program;
    Instr *last;
    /* For a witness. The inputs point into the trial's first version. */
    Trial *trial;
    json_t *witness;
} WaveRun;

/* Replaces the function's run. It takes over the inputs; the trial may be NULL. */
WaveRun *run_begin(Session *session, Function *fn, Version *version, Inputs inputs, unsigned wave,
                   Trial *trial);
/* NULL if the function has none. */
WaveRun *run_find(Session *session, const Function *fn);
void run_discard(Session *session, const Function *fn);
/* The set of the instructions to stop before. */
GHashTable *run_breakpoints(Session *session);

void run_restart(WaveRun *run);
/* Runs one instruction of its wave, and the other waves until it can go on. */
void run_advance(WaveRun *run);
/* Looks at another wave, from the moment that the run has come to. */
void run_pick_wave(WaveRun *run, unsigned wave);

static inline bool run_is_going(const WaveRun *run)
{
    return run->group->state == RUN_GOING && run->machine->state == RUN_GOING;
}

/* Who last wrote a dword of a register, newest first. */
const Write *run_writes(WaveRun *run, const Ref *ref, unsigned dword);
/* The scalar register that a lane holds for safe keeping, or NO_REG. */
Reg run_spilled(const Write *writes, unsigned lane);

/* values.c: how numbers are typed and shown. */
typedef struct NumberType {
    const char *name;
    uint8_t bytes;
    bool is_signed;
    Format format; /* AS_NONE for an integer */
} NumberType;

const NumberType *number_type(const char *name, GError **error);
/* Applies a word such as "arg1=7", "$vgpr0=0..63" or "*arg0:f32=1,2.5". */
bool wave_apply_setting(Inputs *inputs, const Version *version, const char *setting,
                        GError **error);
/* "*arg0", "*arg0+16", "@table", "lds+4", "%stack.0", "private+8" or an address. Only a stack
 * object needs the machine. */
bool wave_find_address(const Inputs *inputs, const Version *version, const Machine *machine,
                       const char *word, unsigned lane, uint64_t *address, GError **error);

/* look.c: the subcommands that show values. */
json_t *wave_print(Call *call, WaveRun *run, GError **error);
json_t *wave_who(Call *call, WaveRun *run, GError **error);
json_t *wave_memory(Call *call, WaveRun *run, GError **error);
void wave_show_register(const json_t *result, GString *out);
void wave_show_writers(const json_t *result, GString *out);
void wave_show_memory(const json_t *result, GString *out);

/* status.c. It moves the cursor to the run, and raises the exit status if that cannot go on. */
json_t *wave_describe(Session *session, WaveRun *run);
void wave_show_run(const json_t *result, GString *out);

/* opcodes.c */
json_t *wave_opcodes(Call *call, WaveRun *run, GError **error);
void wave_show_opcodes(const json_t *result, GString *out);
