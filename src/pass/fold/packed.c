/* Reaching an inline constant in a packed 16-bit operand by choosing which half each lane reads. */
#include "pass/fold/fold.h"
#include "target/modifiers.h"

typedef struct PackedHalves {
    uint16_t low, high;
} PackedHalves;

typedef struct Encoding {
    int64_t value;
    int64_t selects;
} Encoding;

static PackedHalves lanes_of(Encoding encoding)
{
    uint32_t bits = encoding.value;
    return (PackedHalves){encoding.selects & MODIFIER_OP_SEL ? bits >> 16 : bits,
                          encoding.selects & MODIFIER_OP_SEL_HI ? bits >> 16 : bits};
}

static uint32_t pack(uint16_t low, uint16_t high)
{
    return (uint32_t)high << 16 | low;
}

static bool find_encoding(const Gpu *gpu, ValueType type, PackedHalves wanted, Encoding *found)
{
    const Encoding choices[] = {
        {pack(wanted.low, wanted.high), MODIFIER_OP_SEL_HI},
        {wanted.low, 0},
        {(int16_t)wanted.low, 0},
        {pack(0, wanted.low), MODIFIER_OP_SEL | MODIFIER_OP_SEL_HI},
        {pack(wanted.high, wanted.low), MODIFIER_OP_SEL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        PackedHalves given = lanes_of(choices[i]);
        if (given.low == wanted.low && given.high == wanted.high &&
            legal_inline_constant(gpu, type, choices[i].value)) {
            *found = choices[i];
            return true;
        }
    }
    return false;
}

static bool selects_halves(const FoldSite *site, const OperandInfo *info)
{
    const Gpu *gpu = site->fold->gpu;
    const Instr *user = site->user;
    bool dot_ignores_op_sel = gpu_has(gpu, FEATURE_GFX940_INSTS) || gpu->generation == 11;
    return (info->type == TYPE_V2I16 || info->type == TYPE_V2F16 || info->type == TYPE_V2BF16) &&
           info->name >= OPND_SRC0 && info->name <= OPND_SRC2 && instr_is(user, IS_PACKED) &&
           instr_is(user, IS_VOP3P) &&
           !instr_is(user, IS_MAI | IS_WMMA | (dot_ignores_op_sel ? IS_DOT : 0));
}

/* Adding is subtracting the negation, unless the result saturates. */
static Opcode negated_form(const FoldSite *site, OperandName name)
{
    if (name != OPND_SRC1 || fold_field(site->user, OPND_CLAMP))
        return NO_OPCODE;
    return site->user->opcode == OP_V_PK_ADD_U16   ? OP_V_PK_SUB_U16
           : site->user->opcode == OP_V_PK_SUB_U16 ? OP_V_PK_ADD_U16
                                                   : NO_OPCODE;
}

bool fold_into_packed(FoldSite *site)
{
    const Gpu *gpu = site->fold->gpu;
    const OperandInfo *info = opcode_operand(site->user->opcode, site->index);
    if (!operand_is_imm(&site->value) || !selects_halves(site, info) ||
        legal_inline_constant(gpu, info->type, site->value.imm))
        return false;
    Draft draft;
    draft_copy(&draft, site->fold->fn, site->user);
    Operand *modifiers = draft_operand(&draft, OPND_SRC0_MODIFIERS + (info->name - OPND_SRC0));
    if (!modifiers || !operand_is_imm(modifiers))
        return false;

    Encoding found;
    PackedHalves wanted = lanes_of((Encoding){site->value.imm, modifiers->imm});
    bool negates = !find_encoding(gpu, info->type, wanted, &found);
    if (negates) {
        draft.instr.opcode = negated_form(site, info->name);
        if (!draft.instr.opcode ||
            !find_encoding(gpu, info->type, (PackedHalves){-wanted.low, -wanted.high}, &found))
            return false;
    }
    modifiers->imm = (modifiers->imm & ~(MODIFIER_OP_SEL | MODIFIER_OP_SEL_HI)) | found.selects;
    FoldSite encoded = *site;
    encoded.value = operand_imm(found.value);
    return site_place(&encoded, &draft, site->index, NULL) &&
           site_rewrote(site,
                        "Folded %s into %s as the inline constant %s, with op_sel set so "
                        "that its lanes get %s0x%04x and 0x%04x%s.",
                        fold_label(site->fold, &site->value).text, site_label(site).text,
                        fold_label(site->fold, &encoded.value).text,
                        negates ? "the negations of " : "", wanted.low, wanted.high,
                        negates ? ", and the opcode reversed" : "");
}
