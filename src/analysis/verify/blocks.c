/* What can be wrong with the order of instructions, and with the edges between blocks. */
#include "analysis/cfg/cfg.h"
#include "analysis/cfg/point.h"
#include "analysis/live/liveness.h"
#include "analysis/verify/verifier.h"

static unsigned number_of(const Block *block)
{
    return block->head->number;
}

static bool includes(BlockList list, const Block *block)
{
    for (unsigned i = 0; i < list.count; i++)
        if (list.blocks[i] == block)
            return true;
    return false;
}

/* PHIs. */

static bool is_well_formed_phi(const Instr *phi)
{
    if (phi->count % 2 == 0 || !operand_is_virtual(&phi->operands[0]) ||
        !operand_is_def(&phi->operands[0]))
        return false;
    for (int i = 1; i < phi->count; i += 2)
        if (!operand_is_use(&phi->operands[i]) || phi->operands[i + 1].kind != OPERAND_BLOCK)
            return false;
    return true;
}

static void check_phi_inputs(Verifier *verifier, Instr *phi)
{
    Function *fn = verifier->fn;
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    for (const Operand *op = phi->operands + 2; op < phi->operands + phi->count; op += 2) {
        g_hash_table_add(sources, op->block);
        if (!includes(cfg_successors(fn, op->block), phi->block))
            verifier_report(verifier, phi, op, "bad-phi", "bb.%u is not a predecessor of bb.%u",
                            number_of(op->block), number_of(phi->block));
    }
    BlockList predecessors = cfg_predecessors(fn, phi->block);
    for (unsigned i = 0; i < predecessors.count; i++)
        if (g_hash_table_add(sources, predecessors.blocks[i]) && cfg_is_reachable(fn, phi->block))
            verifier_report(verifier, phi, NULL, "bad-phi", "the PHI has no input from bb.%u",
                            number_of(predecessors.blocks[i]));
}

static void check_phi(Verifier *verifier, Instr *phi)
{
    if (verifier->declares_no_phis)
        verifier_report(verifier, phi, NULL, "wrong-property",
                        "there is a PHI, but noPhis is true");
    if (phi->prev && !instr_is_phi(phi->prev))
        verifier_report(verifier, phi, NULL, "misplaced", "PHIs must come first in their block");
    if (is_well_formed_phi(phi))
        check_phi_inputs(verifier, phi);
    else
        verifier_report(verifier, phi, NULL, "bad-phi",
                        "a PHI takes a virtual result and then pairs of a register and a block");
}

/* Terminators. */

static bool bundle_terminates(const Instr *start)
{
    for (const Instr *mi = start; mi && (mi == start || mi->flags & INSTR_BUNDLED); mi = mi->next)
        if (instr_is(mi, IS_TERMINATOR))
            return true;
    return false;
}

void verify_position(Verifier *verifier, Instr *mi)
{
    if (instr_is_phi(mi))
        check_phi(verifier, mi);
    if (mi->prev && !(mi->flags & INSTR_BUNDLED) && opcode_is_known(mi->opcode) &&
        bundle_terminates(point_before_bundle(mi->prev).before) && !bundle_terminates(mi))
        verifier_report(verifier, mi, NULL, "misplaced",
                        "%s is no terminator, but follows the one on line %u",
                        opcode_name(mi->opcode), mi->prev->line);
    else if (mi->prev && instr_is(mi->prev, IS_BRANCH) && instr_is(mi->prev, IS_BARRIER) &&
             !instr_is(mi, IS_META))
        verifier_report(verifier, mi, NULL, "misplaced",
                        "%s can never run, as the branch on line %u is always taken",
                        opcode_name(mi->opcode), mi->prev->line);
}

/* Edges. */

static bool is_plain_branch(Opcode opcode)
{
    return opcode == OP_S_BRANCH || opcode == OP_S_CBRANCH_SCC0 || opcode == OP_S_CBRANCH_SCC1 ||
           opcode == OP_S_CBRANCH_VCCZ || opcode == OP_S_CBRANCH_VCCNZ ||
           opcode == OP_S_CBRANCH_EXECZ || opcode == OP_S_CBRANCH_EXECNZ;
}

/* How control leaves a block. */
typedef struct Exits {
    Block *targets[2];
    unsigned target_count;
    bool falls_through;
    bool understood; /* whether those are all the ways out */
} Exits;

/* Moves that are terminators only so that nothing is put after them are passed over. */
static Exits find_exits(const Block *block)
{
    Exits exits = {.falls_through = true, .understood = true};
    for (const Instr *mi = block_first_terminator(block); mi; mi = mi->next) {
        if (opcode_has(mi->opcode, TRAIT_TERMINATOR_MOVE) && !exits.target_count)
            continue;
        if (!is_plain_branch(mi->opcode) || !mi->count || mi->operands[0].kind != OPERAND_BLOCK ||
            (exits.target_count && (mi->opcode != OP_S_BRANCH || !exits.falls_through)))
            return (Exits){.understood = false};
        exits.targets[exits.target_count++] = mi->operands[0].block;
        exits.falls_through = mi->opcode != OP_S_BRANCH;
    }
    exits.understood = !block->last || opcode_is_known(block->last->opcode);
    return exits;
}

static void check_exits(Verifier *verifier, Block *block, BlockList successors)
{
    Exits exits = find_exits(block);
    if (!exits.understood)
        return;
    for (unsigned i = 0; i < exits.target_count; i++)
        if (!includes(successors, exits.targets[i]))
            verifier_report_block(verifier, block, "bad-successor",
                                  "it branches to bb.%u, which is not among its successors",
                                  number_of(exits.targets[i]));
    /* With no branch and no successor, the end of the block is taken to be unreachable. */
    if (exits.falls_through && exits.target_count && !block->next)
        verifier_report_block(verifier, block, "bad-successor",
                              "it runs off the end of the function when its branch is not taken");
    else if (exits.falls_through && exits.target_count && !includes(successors, block->next))
        verifier_report_block(verifier, block, "bad-successor",
                              "it falls through to bb.%u, which is not among its successors",
                              number_of(block->next));
    for (unsigned i = 0; i < successors.count; i++) {
        const Block *to = successors.blocks[i];
        if (!includes((BlockList){exits.target_count, exits.targets}, to) &&
            !(exits.falls_through && to == block->next) &&
            !strstr(to->head->label, "landing-pad") &&
            !strstr(to->head->label, "inlineasm-br-indirect-target"))
            verifier_report_block(verifier, block, "bad-successor",
                                  "bb.%u is a successor, but nothing leads there", number_of(to));
    }
}

static void check_repeats(Verifier *verifier, Block *block, BlockList successors)
{
    if (successors.count < 2)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < successors.count; i++)
        if (!g_hash_table_add(seen, successors.blocks[i]))
            verifier_report_block(verifier, block, "bad-successor", "bb.%u is a successor twice",
                                  number_of(successors.blocks[i]));
}

/* Other registers may be live into a block and undefined on some of the ways there. */
static void check_scc_live_in(Verifier *verifier, Block *block)
{
    BlockList predecessors = cfg_predecessors(verifier->fn, block);
    for (unsigned i = 0; i < predecessors.count; i++)
        if (!live_declared_parts(verifier->fn, REG_SCC, point_at_end(predecessors.blocks[i])))
            verifier_report_block(verifier, block, "bad-live-in",
                                  "$scc is a live-in, but is not live out of bb.%u",
                                  number_of(predecessors.blocks[i]));
}

static void check_live_in(Verifier *verifier, Block *block, Reg reg)
{
    if (reg == REG_SCC)
        check_scc_live_in(verifier, block);
    else if (verifier->allows_phis && block->prev && reg_is_physical(reg) &&
             !live_is_reserved(verifier->fn, reg) && !strstr(block->head->label, "landing-pad"))
        verifier_report_block(
            verifier, block, "bad-live-in",
            "%s is a live-in, which only the entry block may have until PHIs are gone",
            phys_label(reg).text);
}

void verify_edges(Verifier *verifier, Block *block)
{
    BlockList successors = cfg_successors(verifier->fn, block);
    check_repeats(verifier, block, successors);
    check_exits(verifier, block, successors);
    for (unsigned i = 0; verifier->tracks_liveness && i < block->head->live_in_count; i++)
        check_live_in(verifier, block, block->head->live_ins[i].reg);
}

/* Call frames. */

typedef enum FrameState { FRAME_UNSEEN, FRAME_CLOSED, FRAME_OPEN } FrameState;

static FrameState follow_frames(Verifier *verifier, const Block *block, FrameState state)
{
    FOR_INSTRS (mi, block) {
        FrameState after = mi->opcode == OP_ADJCALLSTACKUP     ? FRAME_OPEN
                           : mi->opcode == OP_ADJCALLSTACKDOWN ? FRAME_CLOSED
                                                               : FRAME_UNSEEN;
        if (after == state || (instr_is(mi, IS_RETURN) && state == FRAME_OPEN))
            verifier_report(verifier, mi, NULL, "bad-call-frame",
                            "%s comes while %s call frame is open", opcode_name(mi->opcode),
                            state == FRAME_OPEN ? "a" : "no");
        state = after ?: state;
    }
    return state;
}

void verify_call_frames(Verifier *verifier)
{
    Function *fn = verifier->fn;
    g_autofree FrameState *on_entry = g_new0(FrameState, block_count(fn));
    BlockList order = cfg_preorder(fn);
    for (unsigned b = 0; b < order.count; b++) {
        Block *block = order.blocks[b];
        on_entry[block->id] = on_entry[block->id] ?: FRAME_CLOSED;
        FrameState state = follow_frames(verifier, block, on_entry[block->id]);
        BlockList successors = cfg_successors(fn, block);
        for (unsigned i = 0; i < successors.count; i++) {
            FrameState *next = &on_entry[successors.blocks[i]->id];
            if (*next && *next != state)
                verifier_report_block(verifier, successors.blocks[i], "bad-call-frame",
                                      "a call frame is open on only some of the ways here");
            *next = *next ?: state;
        }
    }
}
