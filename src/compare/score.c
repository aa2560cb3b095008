#include "compare/score.h"

#include "target/traits.h"

/* Passes leave most definitions alone, so a name that keeps changing its opcode is a new name. */
static bool names_agree(const Match *match)
{
    unsigned shared = 0, agreeing = 0;
    for (unsigned i = 0; i < vreg_count(match->after); i++) {
        const Instr *later = vreg_first_def(match->after, reg_of_index(i));
        Reg namesake =
            later ? match_namesake(match->after, reg_of_index(i), match->before) : NO_REG;
        const Instr *earlier = namesake ? vreg_first_def(match->before, namesake) : NULL;
        if (!earlier || instr_is_copy(earlier) || earlier->opcode == OP_REG_SEQUENCE ||
            instr_is_phi(earlier) || instr_is_copy(later))
            continue;
        shared++;
        agreeing += earlier->opcode == later->opcode ||
                    opcode_form(earlier->opcode, FORM_E32) == later->opcode;
    }
    enum { FEW = 4 };
    return shared < FEW || 2 * agreeing >= shared;
}

void evidence_init(MatchEvidence *evidence, const Match *match)
{
    *evidence = (MatchEvidence){
        .match = match,
        .trusts_names = !match->dataflows[0] && names_agree(match),
        .renamings = g_hash_table_new(NULL, NULL),
        .is_renamed = g_new0(bool, vreg_count(match->before)),
    };
}

void evidence_clear(MatchEvidence *evidence)
{
    g_hash_table_unref(evidence->renamings);
    g_free(evidence->is_renamed);
}

/* Keys. */

static uint64_t mix_text(uint64_t hash, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    for (; length >= sizeof(uint64_t); text += sizeof(uint64_t), length -= sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        hash = key_mix(hash, word);
    }
    while (length--)
        hash = key_mix(hash, (unsigned char)text[length]);
    return hash;
}

static uint64_t mix_reg(uint64_t hash, const Function *fn, const Operand *op)
{
    if (!reg_is_virtual(op->reg))
        return key_mix(hash, op->reg == REG_VCC_LO ? REG_VCC : op->reg);
    const VReg *vreg = vreg_of(fn, op->reg);
    return key_mix(mix_text(key_mix(hash, reg_of_index(vreg->number)), vreg->name), op->subreg);
}

static uint64_t mix_constant(uint64_t hash, const Operand *op)
{
    switch (op->kind) {
    case OPERAND_IMM: return key_mix(hash, op->imm);
    case OPERAND_SUBREG_INDEX: return key_mix(hash, op->subreg);
    case OPERAND_FRAME:
    case OPERAND_SYMBOL:
    case OPERAND_TEXT: return mix_text(hash, op->symbol->text);
    default: return key_mix(hash, op->kind);
    }
}

uint64_t key_of_shape(const MatchEvidence *evidence G_GNUC_UNUSED, const Function *fn G_GNUC_UNUSED,
                      const Instr *mi)
{
    uint64_t hash = mix_text(key_mix(1, mi->opcode), mi->memory);
    FOR_OPERANDS (op, mi)
        if (!(op->flags & REG_IMPLICIT))
            hash = mix_constant(hash, op);
    return hash;
}

uint64_t key_of_text(const MatchEvidence *evidence, const Function *fn, const Instr *mi)
{
    uint64_t hash = key_of_shape(evidence, fn, mi);
    FOR_OPERANDS (op, mi)
        if (operand_is_reg(op) && (evidence->trusts_names || !reg_is_virtual(op->reg)))
            hash = mix_reg(hash, fn, op);
    return hash;
}

static const Operand *result_of(const Instr *mi)
{
    return mi->count && operand_is_def(mi->operands) && !(mi->operands->flags & REG_IMPLICIT)
               ? mi->operands
               : NULL;
}

/* Not for copies: coalescing gives one copy's name to the result of another. */
uint64_t key_of_definition(const MatchEvidence *evidence, const Function *fn, const Instr *mi)
{
    const Operand *result = result_of(mi);
    if (!evidence->trusts_names || !result || !operand_is_virtual(result) || instr_is_copy(mi))
        return 0;
    uint64_t hash = mix_reg(1, fn, result);
    Span operation = opcode_family(mi->opcode);
    for (const char *at = operation.start; at < operation.end; at++)
        hash = key_mix(hash, (unsigned char)*at);
    return hash;
}

uint64_t key_of_dataflow(const MatchEvidence *evidence, const Function *fn, const Instr *mi)
{
    const Match *match = evidence->match;
    return dataflow_key(match->dataflows[fn == match->after], mi, evidence->reach);
}

/* Registers. */

/* It stands for all of the earlier register lying at some offset in the later one. */
static void *renaming_key(const Operand *earlier, const Operand *later)
{
    bool is_virtual = reg_is_virtual(later->reg);
    unsigned first = is_virtual ? subreg_first(later->subreg) : phys_first_part(later->reg);
    uint64_t key = key_mix(key_mix(1, earlier->reg), is_virtual ? later->reg : 0);
    return GSIZE_TO_POINTER(key_mix(key, first - subreg_first(earlier->subreg)));
}

static bool keeps_name(const MatchEvidence *evidence, Reg earlier, Reg later)
{
    return evidence->trusts_names && reg_is_virtual(later) &&
           match_namesake(evidence->match->after, later, evidence->match->before) == earlier;
}

void evidence_learn(MatchEvidence *evidence, const Instr *earlier, const Instr *later)
{
    int count = earlier->opcode == later->opcode ? MIN(earlier->count, later->count)
                                                 : result_of(earlier) && result_of(later);
    for (int i = 0; i < count; i++) {
        const Operand *from = &earlier->operands[i], *to = &later->operands[i];
        if (!operand_is_virtual(from) || !operand_is_reg(to) ||
            keeps_name(evidence, from->reg, to->reg))
            continue;
        g_hash_table_add(evidence->renamings, renaming_key(from, to));
        evidence->is_renamed[reg_index(from->reg)] = true;
    }
}

typedef enum Likeness { DIFFERENT = -1, PLAUSIBLE = 1, SAME = 3 } Likeness;

static bool is_absent(const MatchEvidence *evidence, const Function *fn, Reg reg,
                      const Function *other)
{
    Reg namesake = evidence->trusts_names ? match_namesake(fn, reg, other) : NO_REG;
    return !namesake || !vreg_has_operands(other, namesake);
}

static Likeness compare_regs(const MatchEvidence *evidence, const Operand *earlier,
                             const Operand *later)
{
    const Match *match = evidence->match;
    if (!reg_is_virtual(earlier->reg))
        return earlier->reg == later->reg ? SAME : DIFFERENT;
    if (keeps_name(evidence, earlier->reg, later->reg))
        return earlier->subreg == later->subreg ? SAME : PLAUSIBLE;
    bool is_renamed = evidence->is_renamed[reg_index(earlier->reg)];
    if (is_renamed && g_hash_table_contains(evidence->renamings, renaming_key(earlier, later)))
        return SAME;
    if (!is_absent(evidence, match->before, earlier->reg, match->after))
        return DIFFERENT;
    /* Splitting a live range gives one register several new names. */
    bool may_be_piece = evidence->trusts_names && reg_is_virtual(later->reg) &&
                        earlier->subreg == later->subreg &&
                        is_absent(evidence, match->after, later->reg, match->before);
    return !is_renamed || may_be_piece ? PLAUSIBLE : DIFFERENT;
}

static Likeness compare_operands(const MatchEvidence *evidence, const Operand *earlier,
                                 const Operand *later)
{
    if (earlier->kind != later->kind || operand_is_def(earlier) != operand_is_def(later))
        return DIFFERENT;
    if (operand_is_reg(earlier))
        return compare_regs(evidence, earlier, later);
    if (earlier->kind == OPERAND_BLOCK)
        return evidence->match->later_blocks[earlier->block->id] == later->block ? SAME : PLAUSIBLE;
    return match_same_constant(earlier, later) ? PLAUSIBLE : DIFFERENT;
}

/* Scores. */

/* Enough to tell instructions apart, and a bound on the cost of a pair. */
enum { OPERANDS_COMPARED = 8 };

static int sources_end(const Instr *mi)
{
    return MIN(instr_explicit_count(mi), OPERANDS_COMPARED);
}

/* For opcodes whose operands do not line up. */
static int shared_sources(const MatchEvidence *evidence, const Instr *earlier, const Instr *later)
{
    int shared = 0, earlier_end = sources_end(earlier), later_end = sources_end(later);
    for (int i = 0; i < earlier_end; i++)
        for (int j = 0; j < later_end && operand_is_use(&earlier->operands[i]); j++)
            if (compare_operands(evidence, &earlier->operands[i], &later->operands[j]) == SAME) {
                shared++;
                break;
            }
    return shared;
}

static int score_same_opcode(const MatchEvidence *evidence, const Instr *earlier,
                             const Instr *later)
{
    int score = 0, end = MIN(sources_end(earlier), sources_end(later));
    for (int i = 0; i < end; i++) {
        Likeness likeness = compare_operands(evidence, &earlier->operands[i], &later->operands[i]);
        score += likeness * (operand_is_def(&earlier->operands[i]) ? 2 : 1);
    }
    if (earlier->memory && g_strcmp0(earlier->memory, later->memory) == 0)
        score += SCORE_CONVINCING;
    /* Copies and moves are so many that their opcode says nothing. */
    if (instr_is_copy(earlier) || instr_is(earlier, IS_MOVE_IMMEDIATE))
        return MAX(score, 0);
    return end ? MAX(score + SAME, 1) : SCORE_CONVINCING;
}

static bool share_tag(const Match *match, const Instr *earlier, const Instr *later)
{
    return match->later_tags && match->later_tags[later->id] &&
           match->later_tags[later->id] == match->earlier_tags[earlier->id];
}

int evidence_score(const MatchEvidence *evidence, const Instr *earlier, const Instr *later)
{
    if (earlier->opcode == later->opcode) {
        int score = score_same_opcode(evidence, earlier, later);
        return score && share_tag(evidence->match, earlier, later) ? score + SCORE_CERTAIN : score;
    }
    /* A copy that takes the place of a PHI, or of anything else, is the work of that pass. */
    if (instr_is_copy(later) && !instr_is_copy(earlier))
        return 0;

    const Operand *from = result_of(earlier), *to = result_of(later);
    bool same_result = from && to && compare_operands(evidence, from, to) == SAME;
    bool same_operation = span_equals(opcode_family(earlier->opcode), opcode_family(later->opcode));
    bool same_access = earlier->memory && g_strcmp0(earlier->memory, later->memory) == 0;
    if (!same_result && !same_operation && !same_access)
        return 0;
    int shared = shared_sources(evidence, earlier, later);
    /* A physical register holds one value after another, so it takes more than the same result. */
    if (!same_operation && !same_access && !shared && !operand_is_virtual(from) &&
        !(instr_is(earlier, IS_MOVE_IMMEDIATE) && instr_is(later, IS_MOVE_IMMEDIATE)))
        return 0;
    return 2 * SAME * same_result + SAME * (same_operation + same_access) + shared;
}
