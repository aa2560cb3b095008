/* PHIs of values that live in AGPRs. */
#include "pass/fold/fold.h"

static bool is_phi(const Instr *mi)
{
    if (mi->opcode != OP_PHI || mi->count % 2 == 0 || !operand_is_def(mi->operands))
        return false;
    for (int i = 1; i < mi->count; i += 2)
        if (!operand_is_virtual(&mi->operands[i]) || mi->operands[i + 1].kind != OPERAND_BLOCK ||
            !mi->operands[i + 1].block->placed)
            return false;
    return true;
}

/* The AGPR that an input was copied from, by one copy or two; or no register. */
static Operand agpr_behind(const Fold *fold, const Operand *input)
{
    const Operand *source = fold_copied_from(fold, input);
    if (!source)
        return operand_use(NO_REG);
    SubReg part = subreg_compose(source->subreg, input->subreg);
    const Operand *farther = fold_copied_from(fold, source);
    if (!fold_is_in(fold, source, BANK_AGPR) && farther && !farther->subreg)
        source = farther;
    return operand_reg(fold_is_in(fold, source, BANK_AGPR) ? source->reg : NO_REG, part, 0);
}

static RegClass common_agpr_class(Fold *fold, const Instr *phi)
{
    RegClass common = NO_CLASS;
    for (int i = 1; i < phi->count; i += 2) {
        Operand agpr = agpr_behind(fold, &phi->operands[i]);
        if (!agpr.reg)
            continue;
        RegClass rc = class_of_part(reg_class(fold->fn, agpr.reg), agpr.subreg);
        if (!rc || (common && !class_within(rc, common))) {
            pass_refuse(fold->run, "the PHI stays in VGPRs: its AGPR inputs differ in class");
            return NO_CLASS;
        }
        common = rc;
    }
    return common;
}

static Point point_after_def(Fold *fold, Instr *def)
{
    Instr *before = instr_is_phi(def) ? point_after_phis(def, &fold->last_phi).before : def->next;
    while (before && (instr_is_debug(before) || before->flags & INSTR_BUNDLED))
        before = before->next;
    return (Point){def->block, before};
}

static Reg copy_to_agpr(Fold *fold, const Instr *phi, const Operand *input, RegClass rc)
{
    Instr *def = fold_def(fold, input);
    Point point = def && !instr_is(def, IS_TERMINATOR) ? point_after_def(fold, def)
                                                       : point_before_terminators(input[1].block);
    /* A COPY would be folded into one from the SGPR, for which gfx908 needs a VGPR again. */
    const Operand *source = fold_copied_from(fold, input);
    bool keeps_vgpr = rc == CLASS_agpr_32 && !gpu_has(fold->gpu, FEATURE_GFX90A_INSTS) && source &&
                      fold_is_in(fold, source, BANK_SGPR) && fold_is_in(fold, input, BANK_VGPR) &&
                      !vreg_sole_use(fold->fn, input->reg);
    return fold_insert_move(fold, point, phi, keeps_vgpr ? OP_V_ACCVGPR_WRITE_B32_e64 : OP_COPY, rc,
                            *input);
}

bool fold_agpr_phi(Fold *fold, Instr *phi)
{
    Function *fn = fold->fn;
    if (!is_phi(phi) || !fold_is_in(fold, phi->operands, BANK_VGPR))
        return false;
    RegClass rc = common_agpr_class(fold, phi);
    if (!rc)
        return false;
    Draft draft;
    draft_copy(&draft, fn, phi);
    for (int i = 1; i < draft.instr.count; i += 2) {
        Operand *input = &draft.operands[i], agpr = agpr_behind(fold, input);
        *input = agpr.reg ? agpr : operand_use(copy_to_agpr(fold, phi, input, rc));
        fold_clear_kills(fold, input);
    }
    Reg former = phi->operands[0].reg, result = edit_new_vreg(fn, rc);
    draft.operands[0] = operand_def(result);
    edit_replace(fn, phi, &draft);
    DRAFT_BUILD(&draft, fn, OP_COPY, operand_def(former), operand_use(result));
    draft.instr.tail = phi->tail;
    edit_insert(fn, point_after_phis(phi, &fold->last_phi), &draft);
    return pass_rewrote(fold->run, phi, label_printf("AGPR PHI %s", reg_label(fn, former).text),
                        "The PHI now joins AGPRs, since an input was copied from one. %s is a copy "
                        "of its result.",
                        reg_label(fn, former).text);
}

/* Before gfx90a, each copy between AGPRs needs a VGPR, so one is set aside for those that repeat.
 */

typedef struct PhiReader {
    Instr *phi;
    int index;
} PhiReader;

static void add_if_reader(const Fold *fold, PhiReader reader, const Operand *part, GArray *readers)
{
    const Operand *operands = reader.phi->operands;
    if (reader.phi->opcode == OP_PHI && operand_is_use(&operands[reader.index]) &&
        operand_same(&operands[reader.index], part) && fold_is_in(fold, operands, BANK_AGPR))
        g_array_append_val(readers, reader);
}

static PhiReader next_phi_operand(PhiReader reader)
{
    return ++reader.index < reader.phi->count ? reader : (PhiReader){reader.phi->next, 0};
}

/* Either the register's uses or the operands of the block's PHIs may be very many, so it walks both
 * in step, and goes by the list that ends first. */
static GArray *find_readers(const Fold *fold, const Block *block, const Operand *part)
{
    g_autoptr(GArray) among_uses = g_array_new(false, false, sizeof(PhiReader));
    g_autoptr(GArray) among_phis = g_array_new(false, false, sizeof(PhiReader));
    PhiReader operand = {block->first, 0};
    FOR_USES (use, fold->fn, part->reg) {
        if (!operand.phi || !instr_is_phi(operand.phi))
            return g_steal_pointer(&among_phis);
        if (operand.index < operand.phi->count)
            add_if_reader(fold, operand, part, among_phis);
        operand = next_phi_operand(operand);
        if (use->instr->block == block)
            add_if_reader(fold, (PhiReader){use->instr, use->index}, part, among_uses);
    }
    return g_steal_pointer(&among_uses);
}

static bool share_input(Fold *fold, Instr *phi, Operand part)
{
    Function *fn = fold->fn;
    Instr *def = fold_def(fold, &part);
    if (subreg_parts(part.subreg) != 2 || !def || instr_is(def, IS_TERMINATOR) ||
        !fold_is_in(fold, &part, BANK_AGPR))
        return false;
    g_autoptr(GArray) readers = find_readers(fold, phi->block, &part);
    if (readers->len < 2)
        return false;
    Point point = point_after_def(fold, def);
    Reg vgpr = fold_insert_move(fold, point, def, OP_V_ACCVGPR_READ_B32_e64, CLASS_vgpr_32, part);
    Reg agpr = fold_insert_move(fold, point, def, OP_COPY, CLASS_agpr_32, operand_use(vgpr));
    for (unsigned i = 0; i < readers->len; i++) {
        const PhiReader *reader = &g_array_index(readers, PhiReader, i);
        edit_set_operand(fn, reader->phi, reader->index, operand_use(agpr));
    }
    return pass_rewrote(fold->run, phi, label_printf("share %s", fold_label(fold, &part).text),
                        "%u PHI inputs read %s, so it is put in the VGPR %s once: %s has no move "
                        "between AGPRs.",
                        readers->len, fold_label(fold, &part).text, reg_label(fn, vgpr).text,
                        fold->gpu->name);
}

bool fold_shared_phi_input(Fold *fold, Instr *phi)
{
    if (gpu_has(fold->gpu, FEATURE_GFX90A_INSTS) || !is_phi(phi) ||
        !fold_is_in(fold, phi->operands, BANK_AGPR))
        return false;
    for (int i = 1; i < phi->count; i += 2)
        if (share_input(fold, phi, phi->operands[i]))
            return true;
    return false;
}
