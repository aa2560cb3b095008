/* What the files of saddr-to-vaddr share.
 *
 * A value moves to the VALU one instruction at a time. Between steps, a user that still needs it in
 * an SGPR reads it through a VGPR-to-SGPR copy, called a bridge, and waits in a queue. So the copy
 * sinks along the scalar code, and after each step the function is legal and means what it did. A
 * bridge that cannot sink any further becomes a readfirstlane.
 */
#pragma once

#include "analysis/cfg/point.h"
#include "pass/pass.h"

enum { MOST_DWORDS = 32 }; /* in a register */

/* What the pass knows of one instruction. It must hold even if a step is taken back. */
typedef struct InstrNote {
    bool is_bridge, is_queued, is_deferred;
    bool is_adopted; /* a bridge that was a copy before, so its source may be killed early */
    Instr *last_phi; /* of the block that it opens */
    struct M0Init *m0_init;

    struct Score *score; /* of a VGPR-to-SGPR copy */
    GPtrArray *feeders;  /* of Score *: the copies whose scalar chains it is in */
    const struct Score *marked_by;

    bool vcc_is_live;  /* after it */
    bool scc_escapes;  /* the SCC that it writes has readers that are not listed */
    Instr *scc_writer; /* whose SCC is live on reaching it */
    Instr *last_scc_reader, *earlier_scc_reader;
    Instr *scc_bridge; /* the copy that sets SCC for it, now that it is a vector compare */
} InstrNote;

typedef struct Fixer {
    PassRun *run;
    Function *fn;
    const Gpu *gpu;
    Arena arena;
    GPtrArray *notes; /* by instruction id */

    GQueue movers;       /* those that read a bridge, and copies that lost */
    GPtrArray *deferred; /* those that may need a waterfall loop, which waits for the movers */
    GQueue revisits;     /* what the current phase must see again before it goes on */
    GPtrArray *bridges;  /* and other copies that must not be left illegal */
    const Instr *cause;  /* the bridge that set off the current step */
    bool surveyed;       /* whether the notes say where SCC and VCC are live */
    struct Scoring *scoring;
    struct M0Map *m0;
} Fixer;

/* One rewrite at most, as a Pass's `visit` makes. */
typedef bool FixerAction(Fixer *fixer, Instr *mi);

void fixer_init(Fixer *fixer, PassRun *run);
void fixer_clear(Fixer *fixer);
InstrNote *fixer_note(Fixer *fixer, const Instr *mi);
/* The same for reading, which makes no note. */
const InstrNote *fixer_peek(const Fixer *fixer, const Instr *mi);
void fixer_queue(Fixer *fixer, Instr *mi);

/* 0 for a constant, $noreg, and a register whose class the table lacks. */
Bank fixer_banks(const Fixer *fixer, const Operand *op);
/* Neither holds for vreg_1, which is a lane mask that has yet to get its class. */
bool fixer_is_scalar(const Fixer *fixer, const Operand *op);
bool fixer_is_vector(const Fixer *fixer, const Operand *op);
/* The size of a register operand, or of its subregister. */
unsigned fixer_bits(const Fixer *fixer, const Operand *op);
unsigned fixer_whole_bits(const Fixer *fixer, const Operand *op);
/* The class of that size in another bank, or NO_CLASS. */
RegClass fixer_class(const Fixer *fixer, Bank bank, unsigned bits);
RegClass fixer_mask_class(const Fixer *fixer);
/* Narrows a virtual register's class until the operand is in `wanted`, if that can be done. */
bool fixer_constrain(Fixer *fixer, const Operand *op, RegClass wanted);

/* Whether the pass may rewrite it: the table knows it, and it is in no bundle. */
bool fixer_may_edit(const Instr *mi);
/* Whether it is a COPY that the pass may rewrite, between two registers. */
bool fixer_is_copy(const Instr *mi);
/* The instruction that defines the whole of a virtual register, if nothing else defines any. */
Instr *fixer_def(const Fixer *fixer, const Operand *op);
/* The constant that a move puts in the operand's whole register, or NULL. */
const Operand *fixer_constant(const Fixer *fixer, const Operand *op);
/* Erases a definition whose result only debug instructions read. Returns whether it did. */
bool fixer_erase_if_unused(Fixer *fixer, Instr *def);
/* Each instruction that reads a virtual register, once, oldest first. The caller frees the array.
 */
GPtrArray *fixer_users(const Fixer *fixer, Reg reg);
/* Orders an array of instructions by age. */
int fixer_compare_ids(const void *a, const void *b);

/* Whether 16-bit values get halves of VGPRs. */
static inline bool fixer_has_true16(const Gpu *gpu)
{
    return gpu_has(gpu, FEATURE_TRUE16) && gpu_has(gpu, FEATURE_REAL_TRUE16);
}

#define BY_WAVE_SIZE(gpu, name) ((gpu)->wave_size == 32 ? OP_##name##_B32 : OP_##name##_B64)
#define SUBREG_LO16 SUBREG_OF_PARTS(0, 1)
#define SUBREG_HI16 SUBREG_OF_PARTS(1, 1)
#define SUBREG_DWORD(index) SUBREG_OF_DWORDS(index, 1)
