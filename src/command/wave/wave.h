/* The `wave` debugger's run, as an interface draws it. These are quick and change nothing. */
#pragma once

#include "session/session.h"
#include "wave/lanes.h"

typedef struct WaveView {
    Instr *next; /* NULL once the run has ended; within a callee, the call */
    Instr *last; /* the one that ran before it, or NULL */
    LaneMask exec;
    unsigned wave_size;
    uint64_t time; /* how many instructions have run */
    /* If it replays a witness: that, as `check` gives it, and the lane that went wrong first. */
    const json_t *witness;
    unsigned lane;
} WaveView;

/* False unless there is a run of the function in its present state. */
bool wave_view(Session *session, const Function *fn, WaveView *view);

typedef struct WaveLanes {
    bool scalar; /* then every lane says the same */
    uint32_t values[LANES];
    LaneMask undefined;    /* in any byte */
    Instr *writers[LANES]; /* NULL for what was there at the start */
    Reg spilled[LANES];    /* the scalar register that was put in the lane, or NO_REG */
} WaveLanes;

/* A dword of a register. False if there is no such run, or the function has no such dword. */
bool wave_lanes(Session *session, const Function *fn, Reg reg, unsigned dword, WaveLanes *lanes);
