/* What the two analyses behind timing.h share. */
#pragma once

#include "analysis/verify/verify.h"
#include "target/traits.h"

typedef enum TimingCheck { CHECK_WAITS, CHECK_WAIT_STATES, TIMING_CHECKS } TimingCheck;

typedef struct TimingFinding {
    Fault fault;
    unsigned key; /* the same for its counterpart in another version of the function */
} TimingFinding;

/* An array of TimingFinding that frees its messages. */
GArray *findings_new(void);
/* It takes the message. The operand may be NULL. */
void findings_add(GArray *findings, Instr *mi, const Operand *op, const char *kind, unsigned key,
                  char *message);
/* A key that stays the same when registers and encodings change. The cause may be NULL. */
unsigned findings_key(const Instr *mi, const Instr *cause);

/* The memory accesses that may be outstanding where other waves are told to look. */
typedef struct OpenAccesses {
    GArray *findings;
    uint64_t sequence; /* a hash of the accesses; keys compare only where it is the same */
} OpenAccesses;

/* Both take the code to be past the pass, and go on from a fault as if it had been mended.
 * `open` may be NULL; otherwise its findings are added to. */
GArray *find_missing_waits(Function *fn, OpenAccesses *open);
GArray *find_missing_wait_states(Function *fn);

static inline GArray *find_missing(Function *fn, TimingCheck check)
{
    return check == CHECK_WAITS ? find_missing_waits(fn, NULL) : find_missing_wait_states(fn);
}

/* Code that is written by hand with no word on the matter is not held to the calling convention. */
bool timing_has_caller(Function *fn);

/* Whether it becomes no machine instruction. */
static inline bool timing_skips(const Instr *mi)
{
    return instr_is(mi, IS_META) || mi->opcode == OP_BUNDLE;
}

/* The physical register that the hardware reads or writes for an operand, or NO_REG. Most implicit
 * operands that name a tuple are there only for liveness. */
Reg timing_register(const Gpu *gpu, const Instr *mi, const Operand *op);
