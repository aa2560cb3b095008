/* What the files of fold-copies share.
 *
 * The pass visits each instruction once. If it is a move, its value is then offered to each user,
 * and the move is erased if that leaves it unused. Each function that returns bool and takes a Fold
 * or a FoldSite makes one rewrite, or refuses and leaves the function as it was.
 */
#pragma once

#include "analysis/cfg/point.h"
#include "analysis/exec/divergence.h"
#include "pass/pass.h"
#include "text/print.h"

/* A value that a user could read in place of a register. */
typedef struct Offer {
    Instr *user;
    Reg reg;
    Operand value;
    /* The REG_SEQUENCE that it came through, or NULL if `reg` is the move's own result. */
    const Instr *sequence;
    SubReg part;         /* after a sequence: the part of `reg` that holds the value */
    unsigned splat_bits; /* if not 0, every element of that size holds it */
    unsigned splat_banks;
} Offer;

typedef enum FoldStage { STAGE_SELF, STAGE_USERS, STAGE_LEFTOVER, STAGE_PHIS } FoldStage;

typedef struct Fold {
    PassRun *run;
    Function *fn;
    const Gpu *gpu;

    /* The walk. */
    GPtrArray *blocks;
    unsigned next_block;
    Block *block;
    Instr *subject, *upcoming;
    FoldStage stage;
    Instr *m0_writer; /* the move that m0 was last set by in this block, or NULL */
    Instr *last_phi;  /* for point_after_phis */

    /* While the subject is a move. */
    GArray *offers; /* sorted by user */
    unsigned first_offer;
    Instr *user;
    bool has_folded;
    const Instr *commuted; /* the last user that a refused fold has left commuted */

    uint64_t version; /* of the function after the last visit, to notice edits by others */
} Fold;

/* An operand that an offer is for. */
typedef struct FoldSite {
    Fold *fold;
    const Offer *offer;
    Instr *move, *user;
    int index;
    Operand value; /* the offer's, cut down to the part that the operand reads */
} FoldSite;

/* A function's classes as they would be if one register were given another. */
typedef struct Reclassing {
    const Function *fn;
    Reg reg;
    RegClass rc;
} Reclassing;

Candidate fold_candidate(const Reclassing *change, const Instr *mi);

/* words.c */

/* "%5", or the opcode of an instruction that has no result. */
Label fold_name(const Fold *fold, const Instr *mi);
Label fold_label(const Fold *fold, const Operand *op);
/* "src1 of %5" */
Label site_label(const FoldSite *site);
/* "64 -> %5" */
Label site_summary(const FoldSite *site);
bool site_word_refusal(const FoldSite *site, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define site_refuse(site, ...)                                                                     \
    ((site)->fold->run->refusals ? site_word_refusal(site, __VA_ARGS__) : pass_no())
#define site_rewrote(site, ...)                                                                    \
    pass_rewrote((site)->fold->run, (site)->user, site_summary(site), __VA_ARGS__)
/* Room for a reason, or NULL if nobody will read one. */
#define FOLD_WHY(fold) ((fold)->run->refusals ? &(Label){{0}} : NULL)

/* move.c: moves, and the registers that they define. */

/* What it copies, or NULL if it is no move. */
const Operand *move_source(const Instr *mi);
/* NULL unless it is a virtual register with a def. */
Instr *fold_def(const Fold *fold, const Operand *op);
/* The same, if the register is that instruction's first result. */
Instr *fold_maker(const Fold *fold, const Operand *op);
/* The source of the COPY that makes it, or NULL. */
const Operand *fold_copied_from(const Fold *fold, const Operand *op);
/* That part of an immediate, sign-extended; false if it is no part that an operand can read. */
bool move_constant_part(int64_t *value, SubReg part);
/* Whether the operand is an immediate or comes straight from a move of one. */
bool fold_constant(const Fold *fold, const Operand *op, int64_t *value);
/* The source at the far end of a chain of moves, or the operand itself. */
const Operand *fold_origin(const Fold *fold, const Operand *op);
/* The value of a field such as clamp: 0 if the opcode lacks it, and -1 if it is malformed. */
int64_t fold_field(const Instr *mi, OperandName name);
/* A def besides the first that is not marked dead, or NULL. */
const Operand *fold_live_side_result(const Instr *mi);
/* Whether it is a virtual register that only that bank can hold. */
bool fold_is_in(const Fold *fold, const Operand *op, Bank bank);
/* Whether nothing but the one instruction reads the register. */
bool fold_has_sole_user(const Fold *fold, Reg reg, const Instr *user);
/* Call it once a register has been given a later use. */
void fold_clear_kills(Fold *fold, const Operand *op);
void fold_draft_move(const Fold *fold, Draft *draft, Opcode opcode, Operand result, Operand source);
/* Gives the new move's result. It takes its debug location from the model. */
Reg fold_insert_move(Fold *fold, Point point, const Instr *model, Opcode opcode, RegClass rc,
                     Operand source);
/* Makes the instruction a move or copy with the same result. */
void fold_become(Fold *fold, Instr *mi, Opcode opcode, Operand source);
/* Erases it, and makes its users read another register. False if their classes do not allow it. */
bool fold_bypass(Fold *fold, Instr *mi, Reg reg);

bool fold_repeated_m0(Fold *fold, Instr *mi);
void fold_track_m0(Fold *fold, Instr *mi);
bool fold_scalar_half(Fold *fold, Instr *move);
/* Adds to the step just made the erasure of a move that it left unused, unless more would follow.
 */
void fold_sweep(Fold *fold, Instr *move);
bool fold_unused_move(Fold *fold, Instr *move);

/* offer.c */

/* Replaces fold->offers with those of an instruction, and returns whether it is a move that can be
 * folded. `only` may name the one user that matters. */
bool offer_plan(Fold *fold, Instr *move, const Instr *only);
/* Folds it into the first operand of its user that will take it. */
bool offer_make(Fold *fold, Instr *move, const Offer *offer);
/* The moves that may have an offer for the instruction. */
GPtrArray *offer_find_moves(const Fold *fold, const Instr *user);
/* Whether it is a REG_SEQUENCE with pairs of a virtual register and a part not yet filled. */
bool offer_is_sequence(const Instr *mi);

/* vcc.c */

bool fold_vcc_is_dead(Fold *fold, Instr *before);

/* The families of rewrites at a site. */

bool fold_into_operand(FoldSite *site);
/* Puts the value in that operand of a draft of the user, and makes the edit if it is legal. */
bool site_place(FoldSite *site, Draft *draft, int index, Label *why);
bool fold_into_packed(FoldSite *site);
bool fold_into_copy(FoldSite *site);
bool fold_keeps_aperture_whole(const FoldSite *site);
bool fold_reads_one_lane(const FoldSite *site);
bool fold_into_lane_read(FoldSite *site);
bool fold_takes_frame_index(const FoldSite *site);
bool fold_into_frame_user(FoldSite *site);
/* Changes a draft of V_MAC or V_FMAC to the form whose addend is not tied, if there is one. */
bool fold_untie_accumulator(Draft *draft);

/* The families of rewrites of one instruction. */

bool fold_evaluate(Fold *fold, Instr *mi);
bool fold_select(Fold *fold, Instr *mi);
bool fold_high_bits(Fold *fold, Instr *mi);
bool fold_output_modifier(Fold *fold, Instr *mi);
bool fold_frame_sum(Fold *fold, Instr *copy);
bool fold_agpr_copy(Fold *fold, Instr *copy);
bool fold_agpr_sequence(Fold *fold, Instr *sequence);
bool fold_agpr_load(Fold *fold, Instr *load);
bool fold_agpr_phi(Fold *fold, Instr *phi);
bool fold_shared_phi_input(Fold *fold, Instr *phi);
