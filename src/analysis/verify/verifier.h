/* The checks behind verify.h. Each looks at one instruction or block, and answers from the cached
 * analyses, so checking a step and checking the function are the same code. */
#pragma once

#include "analysis/verify/verify.h"
#include "target/traits.h"

typedef struct Verifier {
    Function *fn;
    GArray *faults;
    /* What the function's header declares. */
    bool tracks_liveness, declares_ssa, denies_ssa, declares_no_phis, declares_no_vregs,
        is_selected;
    bool allows_phis;              /* it says so, or it is known to have one */
    struct KnownFill *known_fills; /* for verify_lanes; NULL until needed */
    struct KnownDrop *known_drops; /* for verify_value, likewise */
    uint64_t *whole_wave_use;      /* for verifier_may_be_reserved, likewise */
} Verifier;

/* The operand may be NULL. */
void verifier_report(Verifier *verifier, Instr *mi, const Operand *op, const char *kind,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);
void verifier_report_block(Verifier *verifier, Block *block, const char *kind, const char *format,
                           ...) G_GNUC_PRINTF(4, 5);

/* Its operands taken alone. */
void verify_operands(Verifier *verifier, Instr *mi);
/* Where it stands in its block, and a PHI's inputs. */
void verify_position(Verifier *verifier, Instr *mi);
/* Its successors against its terminators, and its live-ins. */
void verify_edges(Verifier *verifier, Block *block);
/* Whether ADJCALLSTACKUP and ADJCALLSTACKDOWN take turns on every path. It walks the function. */
void verify_call_frames(Verifier *verifier);
/* Whether a register operand has the value, and the flags, that it should. */
void verify_value(Verifier *verifier, Instr *mi, const Operand *op);
/* llc reserves the registers of whole-wave code, which then need no def or live-in, but its dumps
 * do not say which they are. This is whether the code of a dump uses the register in that way. */
bool verifier_may_be_reserved(Verifier *verifier, Reg reg);
/* Missing waits and wait states: all of them, or those that an earlier state lacked. */
void verify_timing(Verifier *verifier);
void verify_timing_after(Verifier *verifier, Revision *start);
/* Whether it copies whole-wave data and loses lanes. */
void verify_lanes(Verifier *verifier, Instr *mi);
