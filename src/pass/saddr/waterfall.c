#include "pass/saddr/waterfall.h"

#include "analysis/cfg/cfg.h"
#include "analysis/live/liveness.h"
#include "pass/edits.h"
#include "pass/saddr/bridge.h"

#define ALWAYS UINT32_C(0x80000000)

static int bridged_index(const Fixer *fixer, const Instr *mi, OperandName name)
{
    const Operand *op = instr_operand(mi, name);
    return op && bridge_of(fixer, op) ? (int)(op - mi->operands) : -1;
}

int waterfall_operand(const Fixer *fixer, const Instr *mi)
{
    static const OperandName names[] = {OPND_SRSRC, OPND_RSRC, OPND_SSAMP, OPND_SAMP, OPND_SOFFSET};
    if (mi->opcode == OP_SI_CALL_ISEL)
        return bridge_of(fixer, &mi->operands[0]) ? 0 : -1;
    int index = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && index < 0; i++)
        if (instr_is(mi, IS_MUBUF | IS_MTBUF | IS_IMAGE))
            index = bridged_index(fixer, mi, names[i]);
    return index;
}

typedef struct Dwords {
    uint64_t bits[BITSET_WORDS(DWORD_COUNT)];
} Dwords;

/* The four blocks that one becomes. */
typedef struct Waterfall {
    Block *head, *pick, *body, *rest;
    Instr *first, *last;           /* of the body */
    Dwords body_reads, rest_reads; /* the physical registers that they need from before them */
} Waterfall;

/* A call takes along its stack adjustments, its arguments and the copies of its results. */
static bool find_body(Instr *mi, Waterfall *loop)
{
    loop->first = loop->last = mi;
    if (!instr_is(mi, IS_CALL))
        return true;
    while (loop->first && loop->first->opcode != OP_ADJCALLSTACKUP)
        loop->first = loop->first->prev;
    while (loop->last && loop->last->opcode != OP_ADJCALLSTACKDOWN)
        loop->last = loop->last->next;
    if (!loop->first || !loop->last)
        return false;
    for (Instr *next = loop->last->next; next && fixer_is_copy(next); next = next->next) {
        if (!operand_is_physical(&next->operands[1]) || !instr_writes(mi, next->operands[1].reg))
            break;
        loop->last = next;
    }
    return true;
}

/* Physical registers. In SSA form none may be live into a new block, so each waits in a virtual
 * register. */

static void mark(Dwords *set, Reg reg, bool is_in)
{
    for (unsigned i = 0; i < phys_dwords(reg); i++)
        (is_in ? bitset_add : bitset_remove)(set->bits, phys_first_dword(reg) + i);
}

static bool has(const Dwords *set, Reg reg)
{
    return bitset_has(set->bits, phys_first_dword(reg));
}

static void step_back(Dwords *live, const Instr *mi)
{
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_is_def(op) && phys_parts(op->reg) > 1)
            mark(live, op->reg, false);
    FOR_OPERANDS (op, mi)
        if (operand_is_physical(op) && operand_reads(op))
            mark(live, op->reg, true);
}

static bool needs_saving(Function *fn, Reg reg)
{
    return reg != REG_SCC && reg != REG_M0 && !(reg == REG_VCC_HI && fn->gpu.wave_size == 32) &&
           !live_is_reserved(fn, reg);
}

static bool is_defined_in(const Block *block, Reg reg)
{
    FOR_INSTRS (mi, block)
        FOR_OPERANDS (op, mi)
            if (operand_is_def(op) && reg_overlaps(op->reg, reg))
                return true;
    return false;
}

static EmitSite *at(EmitSite *site, Block *block, Instr *before)
{
    site->point = (Point){block, before};
    return site;
}

static void carry_physical_registers(EmitSite *site, const Waterfall *loop)
{
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++) {
        Reg reg = REG_OF_DWORDS(dword, 1);
        bool in_body = has(&loop->body_reads, reg), in_rest = has(&loop->rest_reads, reg);
        if ((!in_body && !in_rest) || !needs_saving(site->fixer->fn, reg))
            continue;
        if (in_rest && is_defined_in(loop->body, reg))
            emit_object(site, "%s would be live out of the loop", phys_label(reg).text);
        RegClass rc = class_for(site->fixer->gpu, phys_bank(reg), 32);
        Operand saved = emit_move(at(site, loop->head, NULL), OP_COPY, rc, operand_use(reg));
        if (in_body)
            EMIT_INSTR(at(site, loop->body, loop->first), OP_COPY, operand_def(reg), saved);
        if (in_rest)
            EMIT_INSTR(at(site, loop->rest, loop->rest->first), OP_COPY, operand_def(reg), saved);
    }
}

/* Blocks. */

static void enter_from_rest(Function *fn, Waterfall *loop, Block *successor)
{
    for (unsigned i = 0; i < successor->head->live_in_count; i++)
        mark(&loop->rest_reads, successor->head->live_ins[i].reg, true);
    for (Instr *phi = successor->first; phi && instr_is_phi(phi); phi = phi->next)
        for (int index = 0; index < phi->count; index++)
            if (phi->operands[index].kind == OPERAND_BLOCK &&
                phi->operands[index].block == loop->head)
                edit_set_operand(fn, phi, index, operand_block(loop->rest));
}

/* Moves `first` and all after it to an empty block, and takes `live` back over them. */
static void move_tail(Function *fn, Instr *first, Block *to, Dwords *live)
{
    bool was_bundled = false;
    for (Instr *mi = first, *next; mi; mi = next) {
        next = mi->next;
        bool next_was_bundled = next && next->flags & INSTR_BUNDLED;
        edit_move(fn, mi, point_at_end(to));
        edit_set_bundled(fn, mi, was_bundled);
        was_bundled = next_was_bundled;
    }
    for (const Instr *mi = to->last; mi; mi = mi->prev)
        step_back(live, mi);
}

static void set_successors(Function *fn, Block *block, bool are_listed, const Edge *edges,
                           unsigned count)
{
    BlockHead head = *block->head;
    head.lists_successors = are_listed;
    head.successors = edges;
    head.successor_count = count;
    edit_set_head(fn, block, &head);
}

static void split_block(Function *fn, Waterfall *loop)
{
    g_autoptr(GPtrArray) successors = g_ptr_array_new();
    cfg_find_successors(loop->head, successors);
    loop->pick = edit_new_block(fn, loop->head);
    loop->body = edit_new_block(fn, loop->pick);
    loop->rest = edit_new_block(fn, loop->body);
    for (unsigned i = 0; i < successors->len; i++)
        enter_from_rest(fn, loop, successors->pdata[i]);
    move_tail(fn, loop->last->next, loop->rest, &loop->rest_reads);
    move_tail(fn, loop->first, loop->body, &loop->body_reads);
    /* What the body reads it reads again in the next round. */
    FOR_INSTRS (mi, loop->body)
        edits_drop_flags(fn, mi, NO_REG, REG_KILLED);

    const BlockHead *old = loop->head->head;
    Edge from_body[] = {{loop->pick, ALWAYS / 2}, {loop->rest, ALWAYS / 2}};
    set_successors(fn, loop->rest, old->lists_successors, old->successors, old->successor_count);
    set_successors(fn, loop->head, true, &(Edge){loop->pick, ALWAYS}, 1);
    set_successors(fn, loop->pick, true, &(Edge){loop->body, ALWAYS}, 1);
    set_successors(fn, loop->body, true, from_body, G_N_ELEMENTS(from_body));
}

/* The loop. */

static Operand new_mask(EmitSite *site)
{
    return operand_use(edit_new_vreg(site->fixer->fn, fixer_mask_class(site->fixer)));
}

/* Narrows `matching`, which starts as no register, to the lanes where the two are equal. */
static void require_equal(EmitSite *site, Operand scalar, Operand vector, Operand *matching)
{
    bool is_wide = fixer_bits(site->fixer, &scalar) == 64;
    Operand equal =
        emit_value(site, EXPR(is_wide ? OP_V_CMP_EQ_U64_e64 : OP_V_CMP_EQ_U32_e64, scalar, vector));
    if (matching->reg) {
        Operand both = new_mask(site);
        EMIT_INSTR(site, BY_WAVE_SIZE(site->fixer->gpu, S_AND), operand_def(both.reg), *matching,
                   equal);
        equal = both;
    }
    *matching = equal;
}

/* Reads the first active lane's value, and finds the lanes that share it. */
static Operand pick_value(EmitSite *site, Operand vector, RegClass wanted, Operand *matching)
{
    unsigned dwords = CLAMP(fixer_bits(site->fixer, &vector) / 32, 1, MOST_DWORDS);
    Operand pieces[MOST_DWORDS] = {0};
    for (unsigned first = 0; first < dwords; first += 2) {
        unsigned count = MIN(dwords - first, 2);
        for (unsigned i = first; i < first + count; i++) {
            Operand dword = emit_part(vector, dwords > 1 ? SUBREG_DWORD(i) : 0);
            pieces[i] = emit_value(site, EXPR(OP_V_READFIRSTLANE_B32, dword));
        }
        Operand scalar =
            count == 2 ? emit_sequence(site, CLASS_sgpr_64, &pieces[first], count) : pieces[first];
        require_equal(site, scalar,
                      emit_part(vector, dwords > 2 ? SUBREG_OF_DWORDS(first, count) : 0), matching);
    }
    RegClass rc = fixer_class(site->fixer, BANK_SGPR, 32 * dwords);
    Operand value = dwords > 1 && rc ? emit_sequence(site, rc, pieces, dwords) : pieces[0];
    if (!fixer_constrain(site->fixer, &value, wanted))
        emit_object(site, "the operand has the wrong size");
    return value;
}

static void pick_operand(EmitSite *site, Instr *mi, int index, Operand *matching)
{
    Fixer *fixer = site->fixer;
    Operand vector = bridge_bypass(fixer, mi->operands[index]);
    RegClass wanted = opcode_operand_class(mi->opcode, index, fixer->gpu);
    edit_set_operand(fixer->fn, mi, index, pick_value(site, vector, wanted, matching));
}

static void emit_rounds(EmitSite *site, const Waterfall *loop, Instr *mi, int index)
{
    const Gpu *gpu = site->fixer->gpu;
    Operand matching = {0};
    pick_operand(at(site, loop->pick, NULL), mi, index, &matching);
    int offset = bridged_index(site->fixer, mi, OPND_SOFFSET);
    if (offset >= 0)
        pick_operand(site, mi, offset, &matching);
    Operand waiting = new_mask(site);
    EMIT_INSTR(site, BY_WAVE_SIZE(gpu, S_AND_SAVEEXEC), operand_def(waiting.reg), matching);

    EMIT_INSTR(at(site, loop->body, NULL),
               gpu->wave_size == 32 ? OP_S_XOR_B32_term : OP_S_XOR_B64_term,
               operand_def(gpu_exec(gpu)), operand_use(gpu_exec(gpu)), waiting);
    EMIT_INSTR(site, OP_SI_WATERFALL_LOOP, operand_block(loop->pick));
}

static void emit_save_and_restore(EmitSite *site, const Waterfall *loop, bool needs_scc)
{
    Fixer *fixer = site->fixer;
    Reg scc = needs_scc ? edit_new_vreg(fixer->fn, CLASS_sreg_32) : NO_REG;
    Opcode move = BY_WAVE_SIZE(fixer->gpu, S_MOV);
    at(site, loop->head, NULL);
    if (needs_scc)
        EMIT_INSTR(site, OP_S_CSELECT_B32, operand_def(scc), operand_imm(1), operand_imm(0));
    Operand exec =
        emit_move(site, move, fixer_mask_class(fixer), operand_use(gpu_exec(fixer->gpu)));

    at(site, loop->rest, loop->rest->first);
    if (needs_scc)
        EMIT_INSTR(site, OP_S_CMP_LG_U32, operand_use(scc), operand_imm(0));
    EMIT_INSTR(site, move, operand_def(gpu_exec(fixer->gpu)), exec);
}

/* The save of SCC is a reader that the survey has not listed. */
static void note_scc_escapes(Fixer *fixer, const Block *rest)
{
    FOR_INSTRS (mi, rest) {
        const Instr *writer = fixer_peek(fixer, mi)->scc_writer;
        if (writer && writer->block != rest)
            fixer_note(fixer, writer)->scc_escapes = true;
    }
}

/* The loop reads the callee before the body runs, so the body cannot be what sets it. */
static bool is_defined_in_body(const Waterfall *loop, const Instr *def)
{
    return def->block == loop->head && !instr_precedes(def, loop->first);
}

bool waterfall_wrap(Fixer *fixer, Instr *mi)
{
    int index = waterfall_operand(fixer, mi);
    Operand vector = bridge_bypass(fixer, mi->operands[index]);
    Waterfall loop = {.head = mi->block};
    if (!find_body(mi, &loop))
        return pass_warn(fixer->run, mi,
                         "the call gets no waterfall loop, as its block lacks ADJCALLSTACKUP or "
                         "ADJCALLSTACKDOWN");
    if (is_defined_in_body(&loop, fixer_def(fixer, &vector)))
        return pass_warn(fixer->run, mi, "it gets no waterfall loop, as %s is set inside its body",
                         reg_label(fixer->fn, vector.reg).text);
    EmitSite site = emit_before(fixer, mi);
    split_block(fixer->fn, &loop);
    carry_physical_registers(&site, &loop);
    bool needs_scc = has(&loop.rest_reads, REG_SCC);
    if (needs_scc)
        note_scc_escapes(fixer, loop.rest);
    emit_save_and_restore(&site, &loop, needs_scc);
    emit_rounds(&site, &loop, mi, index);
    if (emit_objects(&site))
        return pass_warn(fixer->run, mi, "it gets no waterfall loop: %s", site.obstacle.text);
    return pass_rewrote(fixer->run, mi,
                        label_printf("waterfall on %s", reg_label(fixer->fn, vector.reg).text),
                        "%s %s needs %s in SGPRs, and its lanes may differ. A waterfall loop runs "
                        "it once for each value, on the lanes that hold that value%s.",
                        bridge_cause(fixer).text, opcode_name(mi->opcode),
                        legal_operand_label(mi->opcode, index).text,
                        needs_scc ? ", and SCC is saved across the loop" : "");
}
