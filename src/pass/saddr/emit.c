#include "pass/saddr/emit.h"

#include "ir/debug_loc.h"
#include "pass/commute.h"
#include "pass/edits.h"

enum { SOURCE_COUNT = 3, MOST_COPIES_FOLLOWED = 64 };

EmitSite emit_before(Fixer *fixer, Instr *mi)
{
    Instr *before = instr_is(mi, IS_TERMINATOR) ? block_first_terminator(mi->block) : mi;
    return (EmitSite){
        .fixer = fixer,
        .point = point_before(before ? before : mi),
        .location = debug_loc_tail(mi),
        .is_for_other_gpu = !opcode_exists_on(mi->opcode, fixer->gpu),
    };
}

Operand emit_part(Operand whole, SubReg part)
{
    if (operand_is_physical(&whole))
        return operand_reg(phys_subreg(whole.reg, part), 0, whole.flags & REG_UNDEF);
    return operand_reg(whole.reg, subreg_compose(whole.subreg, part), whole.flags & REG_UNDEF);
}

Instr *emit_draft(EmitSite *site, Draft *draft)
{
    draft->instr.tail = site->location;
    return edit_insert(site->fixer->fn, site->point, draft);
}

Instr *emit_instr(EmitSite *site, Opcode opcode, const Operand *operands, int count)
{
    Draft draft;
    draft_build(&draft, site->fixer->fn, opcode, operands, count);
    return emit_draft(site, &draft);
}

Operand emit_move(EmitSite *site, Opcode opcode, RegClass rc, Operand source)
{
    Reg reg = edit_new_vreg(site->fixer->fn, rc);
    EMIT_INSTR(site, opcode, operand_def(reg),
               operand_is_reg(&source) ? emit_part(source, 0) : source);
    return operand_use(reg);
}

static void draft_sequence(EmitSite *site, Draft *draft, Operand result, const Operand *pieces,
                           unsigned count)
{
    DRAFT_BUILD(draft, site->fixer->fn, OP_REG_SEQUENCE, result);
    for (unsigned i = 0, first = 0; i < count; i++) {
        unsigned parts = fixer_bits(site->fixer, &pieces[i]) / 16;
        draft_add(draft, pieces[i]);
        draft_add(draft, operand_subreg_index(SUBREG_OF_PARTS(first, parts)));
        first += parts;
    }
}

Operand emit_sequence(EmitSite *site, RegClass rc, const Operand *pieces, unsigned count)
{
    Reg reg = edit_new_vreg(site->fixer->fn, rc);
    Draft draft;
    draft_sequence(site, &draft, operand_def(reg), pieces, count);
    emit_draft(site, &draft);
    return operand_use(reg);
}

Expr emit_pair(Operand low, Operand high, unsigned half_bits)
{
    unsigned parts = half_bits / 16;
    return EXPR(OP_REG_SEQUENCE, low, operand_subreg_index(SUBREG_OF_PARTS(0, parts)), high,
                operand_subreg_index(SUBREG_OF_PARTS(parts, parts)));
}

Expr emit_widened(EmitSite *site, Operand half)
{
    Reg rest = edit_new_vreg(site->fixer->fn, CLASS_vgpr_16);
    EMIT_INSTR(site, OP_IMPLICIT_DEF, operand_def(rest));
    return emit_pair(emit_part(half, 0), operand_use(rest), 16);
}

/* Operands. */

static RegClass wanted_class(const EmitSite *site, const Draft *draft, int index)
{
    return opcode_operand_class(draft->instr.opcode, index, site->fixer->gpu);
}

void emit_fit(EmitSite *site, Draft *draft, int index)
{
    Fixer *fixer = site->fixer;
    Operand *op = &draft->operands[index];
    if (op->subreg == SUBREG_LO16 && reg_parts(fixer->fn, op->reg) == 1)
        op->subreg = 0;
    RegClass wanted = wanted_class(site, draft, index);
    if (!wanted || !(class_banks(wanted) & BANK_VECTOR))
        return;

    /* A 16-bit value has a whole SGPR, but may have only half a VGPR. */
    uint16_t tied = op->tied;
    unsigned bits = fixer_bits(fixer, op);
    if (bits == 32 && class_bits(wanted) == 16)
        *op = emit_part(*op, SUBREG_LO16);
    else if (bits == 16 && class_bits(wanted) == 32)
        *op = emit_value(site, emit_widened(site, *op));

    RegClass vgpr = fixer_class(fixer, BANK_VGPR, fixer_bits(fixer, op));
    if (!fixer_constrain(fixer, op, wanted) && vgpr && class_narrow(vgpr, 0, wanted)) {
        *op = emit_move(site, OP_COPY, vgpr, *op);
        fixer_constrain(fixer, op, wanted);
    }
    op->tied = tied;
}

static void move_to_vgpr(EmitSite *site, Draft *draft, int index)
{
    Operand *op = &draft->operands[index];
    bool is_wide = class_bits(wanted_class(site, draft, index)) == 64;
    Opcode move = operand_is_reg(op) ? OP_COPY : is_wide ? OP_V_MOV_B64_PSEUDO : OP_V_MOV_B32_e32;
    *op = emit_move(site, move, fixer_class(site->fixer, BANK_VGPR, is_wide ? 64 : 32), *op);
    emit_fit(site, draft, index);
    site->moves++;
}

/* The short encoding has room for a scalar only in src0. */
static void commute_if_useful(EmitSite *site, Draft *draft)
{
    const Instr *mi = &draft->instr;
    if (instr_is(mi, IS_VOP2) && instr_is(mi, IS_COMMUTABLE) && !instr_reads(mi, REG_VCC) &&
        fixer_is_vector(site->fixer, instr_operand(mi, OPND_SRC0)) &&
        !fixer_is_vector(site->fixer, instr_operand(mi, OPND_SRC1)))
        commute_draft(draft);
}

/* Scalars and constants are let in from the left for as long as there is room for them. */
static void admit_scalars(EmitSite *site, Draft *draft)
{
    int indices[SOURCE_COUNT], count = 0;
    Operand held[SOURCE_COUNT];
    for (int name = OPND_SRC0; name <= OPND_SRC2; name++) {
        int index = opcode_operand_index(draft->instr.opcode, name);
        if (index < 0 || fixer_is_vector(site->fixer, &draft->operands[index]) ||
            !(class_banks(wanted_class(site, draft, index)) & BANK_VGPR))
            continue;
        indices[count] = index;
        held[count++] = draft->operands[index];
        draft->operands[index] = operand_imm(0);
    }
    Candidate candidate = instr_candidate(site->fixer->fn, &draft->instr);
    for (int i = 0; i < count; i++) {
        draft->operands[indices[i]] = held[i];
        if (!legal_operand(&candidate, indices[i], NULL))
            move_to_vgpr(site, draft, indices[i]);
    }
}

static void make_legal(EmitSite *site, Draft *draft)
{
    const Instr *mi = &draft->instr;
    for (int index = 0; index < mi->count; index++)
        if (operand_is_use(&mi->operands[index]) &&
            fixer_is_vector(site->fixer, &mi->operands[index]))
            emit_fit(site, draft, index);
    if (instr_is(mi, IS_VOP1 | IS_VOP2 | IS_VOP3)) {
        commute_if_useful(site, draft);
        admit_scalars(site, draft);
    }
    Candidate candidate = instr_candidate(site->fixer->fn, mi);
    /* Where V_ADD_CO_U32 and its kin have no short form, finalize-isel gives them the long one. */
    Opcode longer = opcode_form(mi->opcode, FORM_E64);
    bool can_grow = longer && opcode_exists_on(longer, site->fixer->gpu);
    if (!emit_objects(site))
        (can_grow || site->is_for_other_gpu ? legal_encoding : legal_instr)(&candidate, NULL,
                                                                            &site->obstacle);
    site->writes_vcc |= instr_writes(mi, REG_VCC);
}

Operand emit_whole(const Fixer *fixer, const Operand *op)
{
    return operand_reg(op->reg, 0, vreg_first_def(fixer->fn, op->reg) ? 0 : REG_UNDEF);
}

static bool is_undefined(const Fixer *fixer, const Operand *op)
{
    const Instr *def = fixer_def(fixer, op);
    for (int i = 0; def && fixer_is_copy(def) && i < MOST_COPIES_FOLLOWED; i++)
        def = fixer_def(fixer, &def->operands[1]);
    return op->flags & REG_UNDEF || (def && def->opcode == OP_IMPLICIT_DEF);
}

/* The move that would make a constant input afresh in that class; COPY if it is better shared. */
static Opcode move_for_input(const Fixer *fixer, const Operand *input, RegClass rc)
{
    const Operand *constant = fixer_constant(fixer, input);
    unsigned bits = class_bits(rc);
    if (!constant || !operand_is_imm(constant) || bits != fixer_whole_bits(fixer, input))
        return OP_COPY;
    if (bits == 64 && class_banks(rc) == BANK_VGPR)
        return OP_V_MOV_B64_PSEUDO;
    bool is_inline = legal_inline_constant(fixer->gpu, TYPE_I32, constant->imm);
    if (bits != 32)
        return OP_COPY;
    if (class_banks(rc) == BANK_AGPR)
        return is_inline ? OP_V_ACCVGPR_WRITE_B32_e64 : OP_COPY;
    return is_inline || vreg_sole_use(fixer->fn, input->reg) ? OP_V_MOV_B32_e32 : OP_COPY;
}

bool emit_convert(EmitSite *site, Operand *op, RegClass rc)
{
    Fixer *fixer = site->fixer;
    if (!rc || !operand_is_virtual(op) || !fixer_banks(fixer, op) ||
        reg_class(fixer->fn, op->reg) == rc)
        return false;
    const Instr *def = fixer_def(fixer, op);
    if (def && def->block == site->point.block && instr_is(def, IS_TERMINATOR))
        return false;
    Operand input = emit_whole(fixer, op);
    Opcode opcode = move_for_input(fixer, &input, rc);
    op->reg = edit_new_vreg(fixer->fn, rc);
    Draft move;
    DRAFT_BUILD(&move, fixer->fn, opcode, operand_def(op->reg),
                opcode == OP_COPY ? input : *fixer_constant(fixer, &input));
    if (opcode == OP_COPY && !is_undefined(fixer, &input))
        draft_add(&move, operand_reg(REG_EXEC, 0, REG_IMPLICIT));
    emit_draft(site, &move);
    return true;
}

/* Expressions. */

static Operand modifier(const Expr *expr, OperandName name)
{
    const Operand *given = expr->modifiers_from ? instr_operand(expr->modifiers_from, name) : NULL;
    return given ? *given : operand_imm(name == OPND_CLAMP && expr->clamps);
}

static void draft_expr(EmitSite *site, Draft *draft, Operand result, const Expr *expr)
{
    draft_begin(draft, site->fixer->fn, expr->opcode);
    draft_add(draft, result);
    draft->instr.flags = expr->flags;
    if (expr->opcode == OP_REG_SEQUENCE) {
        for (size_t i = 0; i < G_N_ELEMENTS(expr->sources); i++)
            draft_add(draft, expr->sources[i]);
        return;
    }
    const Operand *source = expr->sources;
    for (int index = 1; index < opcode_operand_count(expr->opcode); index++) {
        const OperandInfo *info = opcode_operand(expr->opcode, index);
        if (index < opcode_def_count(expr->opcode))
            draft_add(draft, expr->carry_out);
        else
            draft_add(draft,
                      info->takes == TAKES_IMMEDIATE ? modifier(expr, info->name) : *source++);
    }
    draft_add_implicits(draft);
    make_legal(site, draft);
}

static RegClass result_class(const EmitSite *site, const Expr *expr, unsigned copied_bits)
{
    const Fixer *fixer = site->fixer;
    if (expr->opcode == OP_REG_SEQUENCE)
        return fixer_class(fixer, BANK_VGPR, 2 * 16 * subreg_parts(expr->sources[1].subreg));
    if (expr->opcode == OP_COPY)
        return fixer_class(fixer, BANK_VGPR, copied_bits);
    if (opcode_is(expr->opcode, IS_COMPARE))
        return fixer_mask_class(fixer);
    RegClass rc = opcode_operand_class(expr->opcode, 0, fixer->gpu);
    if (class_banks(rc) & BANK_VGPR)
        return fixer_class(fixer, BANK_VGPR, class_bits(rc));
    return class_bits(rc) == 32 ? CLASS_sreg_32_xm0 : CLASS_sreg_64;
}

Operand emit_value(EmitSite *site, Expr expr)
{
    Reg reg = edit_new_vreg(site->fixer->fn, result_class(site, &expr, 32));
    Draft draft;
    draft_expr(site, &draft, operand_def(reg), &expr);
    emit_draft(site, &draft);
    return operand_use(reg);
}

static void replace(EmitSite *site, Instr *mi, Draft *draft)
{
    draft->instr.tail = mi->tail;
    edit_replace(site->fixer->fn, mi, draft);
}

void emit_in_place(EmitSite *site, Instr *mi, Operand result, Expr expr)
{
    Fixer *fixer = site->fixer;
    RegClass rc = result_class(site, &expr, fixer_bits(fixer, &result));
    if (!rc) {
        emit_object(site, "no VGPR class has the size of its result");
        return;
    }
    edit_set_class(fixer->fn, result.reg, rc);
    Draft draft;
    draft_expr(site, &draft, result, &expr);
    replace(site, mi, &draft);
}

/* Readfirstlanes. */

static void draft_first_lane(EmitSite *site, Draft *draft, Operand result, Operand vector,
                             bool copies_dwords)
{
    unsigned dwords = MIN(fixer_bits(site->fixer, &vector) / 32, MOST_DWORDS);
    if (dwords <= 1) {
        fixer_constrain(site->fixer, &result, CLASS_sreg_32_xm0);
        draft_expr(site, draft, result, &EXPR(OP_V_READFIRSTLANE_B32, emit_part(vector, 0)));
        return;
    }
    Operand pieces[MOST_DWORDS];
    for (unsigned i = 0; i < dwords; i++) {
        Operand dword = emit_part(vector, SUBREG_DWORD(i));
        if (copies_dwords)
            dword = emit_move(site, OP_COPY, CLASS_vgpr_32, dword);
        pieces[i] = emit_value(site, EXPR(OP_V_READFIRSTLANE_B32, dword));
    }
    draft_sequence(site, draft, result, pieces, dwords);
}

Operand emit_first_lane(EmitSite *site, RegClass rc, Operand vector)
{
    Reg reg = edit_new_vreg(site->fixer->fn, rc);
    Draft draft;
    draft_first_lane(site, &draft, operand_def(reg), vector, false);
    emit_draft(site, &draft);
    return operand_use(reg);
}

void emit_first_lane_in_place(EmitSite *site, Instr *mi, Operand vector)
{
    Draft draft;
    draft_first_lane(site, &draft, mi->operands[0], vector, true);
    replace(site, mi, &draft);
}
