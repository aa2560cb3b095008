/* Which instruction moves a dword, a pair, a half or a condition. */
#include "analysis/live/liveness.h"
#include "pass/expand/expansion.h"
#include "target/modifiers.h"

enum {
    FIRST_SPECIAL_INDEX = 106,
    TRUE16_E32_VGPRS = 128, /* the short encoding spends an index bit on the half */
    PACKED_LOW_DWORD = MODIFIER_OP_SEL_HI,
    PACKED_HIGH_DWORD = MODIFIER_OP_SEL | MODIFIER_OP_SEL_HI,
    SDWA_LOW_HALF = 4,
    SDWA_HIGH_HALF = 5,
    SDWA_PRESERVE_UNUSED = 2,
};

unsigned expand_index(Reg reg)
{
    unsigned dword = phys_first_dword(reg);
    switch (phys_bank(reg)) {
    case BANK_AGPR: return dword - DWORD_AGPR0;
    case BANK_VGPR: return dword - DWORD_VGPR0;
    default: return dword >= DWORD_SPECIAL0 ? FIRST_SPECIAL_INDEX : dword % DWORD_TTMP0;
    }
}

Opcode expand_pair_opcode(const Gpu *gpu, Reg to, Reg from)
{
    if (expand_index(to) % 2 || expand_index(from) % 2 ||
        (phys_bank(to) | phys_bank(from)) & BANK_AGPR)
        return NO_OPCODE;
    if (phys_bank(to) == BANK_SGPR)
        return OP_S_MOV_B64;
    if (gpu_has(gpu, FEATURE_GFX940_INSTS) || gpu_has(gpu, FEATURE_GFX1250_INSTS))
        return OP_V_MOV_B64_e32;
    return gpu_has(gpu, FEATURE_GFX90A_INSTS) ? OP_V_PK_MOV_B32 : NO_OPCODE;
}

/* NO_OPCODE if the value must pass through a VGPR. */
static Opcode dword_opcode(const Gpu *gpu, Reg to, Reg from)
{
    if (phys_bank(to) == BANK_SGPR)
        return OP_S_MOV_B32;
    if (phys_bank(to) == BANK_VGPR)
        return phys_bank(from) == BANK_AGPR ? OP_V_ACCVGPR_READ_B32_e64 : OP_V_MOV_B32_e32;
    if (phys_bank(from) != BANK_VGPR && !gpu_has(gpu, FEATURE_GFX90A_INSTS))
        return NO_OPCODE;
    return phys_bank(from) == BANK_AGPR ? OP_V_ACCVGPR_MOV_B32 : OP_V_ACCVGPR_WRITE_B32_e64;
}

static void build_packed_move(Draft *move, const Expansion *expansion, const Piece *piece)
{
    Operand none = operand_imm(0);
    bool names_source_again = expansion->run->switches->copy_dead_parts && !piece->whole_use.reg;
    DRAFT_BUILD(move, expansion->fn, OP_V_PK_MOV_B32, operand_def(piece->to),
                operand_imm(PACKED_LOW_DWORD), operand_use(piece->from),
                operand_imm(PACKED_HIGH_DWORD),
                names_source_again ? operand_use(piece->from) : piece_source(piece), none, none,
                none, none, none);
    if (names_source_again)
        draft_add(move, operand_reg(piece->from, 0, REG_IMPLICIT | piece_source(piece).flags));
}

bool expand_piece(Expansion *expansion, const Piece *piece)
{
    const Gpu *gpu = &expansion->fn->gpu;
    Opcode opcode = phys_dwords(piece->to) == 2 ? expand_pair_opcode(gpu, piece->to, piece->from)
                                                : dword_opcode(gpu, piece->to, piece->from);
    if (!opcode)
        return expand_agpr_indirectly(expansion, piece);

    Draft move;
    if (opcode == OP_V_PK_MOV_B32)
        build_packed_move(&move, expansion, piece);
    else
        DRAFT_BUILD(&move, expansion->fn, opcode, operand_def(piece->to), piece_source(piece));
    /* The order means nothing, but following LLVM's keeps a diff against llc empty. */
    bool use_first = opcode == OP_V_PK_MOV_B32 || opcode_is(opcode, IS_SALU);
    piece_tie(&move, use_first ? piece->whole_use : piece->whole_def);
    piece_tie(&move, use_first ? piece->whole_def : piece->whole_use);
    return expansion_emit(expansion, &move);
}

bool expand_is_condition(Reg to, Reg from)
{
    bool from_vgpr = phys_bank(from) == BANK_VGPR && phys_parts(from) == 2;
    return (to == REG_SCC && phys_bank(from) == BANK_SGPR) || from == REG_SCC ||
           ((to == REG_VCC || to == REG_VCC_LO) && from_vgpr);
}

bool expand_condition(Expansion *expansion)
{
    Function *fn = expansion->fn;
    Reg to = expansion->to, from = expansion->from;
    Operand source = piece_source(&(Piece){.from = from, .kills = expansion->kills});
    Draft move;
    if (from == REG_SCC) {
        if (phys_bank(to) != BANK_SGPR)
            return pass_warn(expansion->run, expansion->copy,
                             "only a scalar instruction can read SCC, and %s is a vector register",
                             phys_label(to).text);
        DRAFT_BUILD(&move, fn, phys_dwords(to) == 1 ? OP_S_CSELECT_B32 : OP_S_CSELECT_B64,
                    operand_def(to), operand_imm(1), operand_imm(0));
        expansion_say(expansion, "No move reads SCC, so a select sets %s to 1 or 0.",
                      phys_label(to).text);
    } else if (to == REG_SCC) {
        DRAFT_BUILD(&move, fn, phys_dwords(from) == 1 ? OP_S_CMP_LG_U32 : OP_S_CMP_LG_U64, source,
                    operand_imm(0));
        expansion_say(expansion, "No move writes SCC, so a compare sets it if %s is not 0.",
                      phys_label(from).text);
    } else {
        if (to != gpu_vcc(&fn->gpu) && to != REG_VCC)
            return pass_warn(expansion->run, expansion->copy,
                             "a compare would write all of $vcc in wave64, not only $vcc_lo");
        DRAFT_BUILD(&move, fn, OP_V_CMP_NE_U32_e32, operand_imm(0), source);
        expansion_say(expansion,
                      "VCC is a lane mask, so a compare sets the bit of each active lane "
                      "in which %s is not 0.",
                      phys_label(from).text);
    }
    return expansion_emit(expansion, &move);
}

static Reg dword_of(Reg reg)
{
    return REG_OF_DWORDS(phys_first_dword(reg), 1);
}

/* A 32-bit register stands for its low half. */
static Reg half_of(Reg reg)
{
    return REG_OF_PARTS(phys_first_part(reg), 1);
}

static bool is_high(Reg half)
{
    return phys_first_part(half) % 2;
}

static Reg other_half(Reg reg)
{
    return REG_OF_PARTS(phys_first_part(reg) ^ 1, 1);
}

static bool other_half_is_live(const Expansion *expansion)
{
    return phys_parts(expansion->to) == 1 &&
           live_parts(expansion->fn, other_half(expansion->to), point_after(expansion->copy));
}

/* What stops the GPU from moving only 16 bits between these, or NULL. */
static const char *half_move_obstacle(const Gpu *gpu, Reg to, Reg from)
{
    if (phys_bank(to) == BANK_SGPR)
        return "no 16-bit move writes an SGPR";
    if ((phys_bank(to) | phys_bank(from)) & BANK_AGPR)
        return "no 16-bit move takes an AGPR";
    if (phys_bank(from) == BANK_SGPR && !gpu_has(gpu, FEATURE_SDWA_SCALAR) &&
        !gpu_has(gpu, FEATURE_TRUE16))
        return "this GPU's SDWA move cannot read an SGPR";
    return NULL;
}

static bool move_whole_dword(Expansion *expansion, const char *obstacle)
{
    Reg to = expansion->to, from = expansion->from;
    if (is_high(to) || is_high(from))
        return pass_warn(expansion->run, expansion->copy, "%s is a high half, and %s",
                         phys_label(is_high(to) ? to : from).text, obstacle);
    if (other_half_is_live(expansion))
        return pass_warn(expansion->run, expansion->copy,
                         "%s, and a 32-bit one would overwrite the live high half of %s", obstacle,
                         phys_label(dword_of(to)).text);
    expansion_say(expansion, "All of %s is moved to %s, as %s.", phys_label(dword_of(from)).text,
                  phys_label(dword_of(to)).text, obstacle);
    Piece piece = {.to = dword_of(to), .from = dword_of(from), .kills = expansion->kills};
    if (!expand_piece(expansion, &piece))
        return false;
    expand_explain_agprs(expansion);
    return true;
}

static bool move_true16(Expansion *expansion, Reg to, Reg from)
{
    bool from_sgpr = phys_bank(from) == BANK_SGPR;
    if (from_sgpr && is_high(from))
        return pass_warn(expansion->run, expansion->copy,
                         "V_MOV_B16 cannot name the high half of an SGPR");
    Operand source = operand_use(from_sgpr ? dword_of(from) : from);
    bool is_short =
        expand_index(to) < TRUE16_E32_VGPRS && (from_sgpr || expand_index(from) < TRUE16_E32_VGPRS);
    Draft move;
    if (is_short)
        DRAFT_BUILD(&move, expansion->fn, OP_V_MOV_B16_t16_e32, operand_def(to), source);
    else
        DRAFT_BUILD(&move, expansion->fn, OP_V_MOV_B16_t16_e64, operand_def(to), operand_imm(0),
                    source, operand_imm(0));
    expansion_say(expansion, "With real true16, V_MOV_B16 moves %s to %s%s.", phys_label(from).text,
                  phys_label(to).text,
                  is_short ? "" : ", in its long encoding since the short one stops at $vgpr127");
    return expansion_emit(expansion, &move);
}

static bool move_sdwa(Expansion *expansion, Reg to, Reg from)
{
    Draft move;
    DRAFT_BUILD(&move, expansion->fn, OP_V_MOV_B32_sdwa, operand_def(dword_of(to)), operand_imm(0),
                operand_use(dword_of(from)), operand_imm(0),
                operand_imm(is_high(to) ? SDWA_HIGH_HALF : SDWA_LOW_HALF),
                operand_imm(SDWA_PRESERVE_UNUSED),
                operand_imm(is_high(from) ? SDWA_HIGH_HALF : SDWA_LOW_HALF));
    /* LLVM 22 always marks this use undef, after which the other half looks dead above the move. */
    bool keeps_value =
        !expansion->run->switches->copy_dead_parts && other_half_is_live(expansion) &&
        live_declared_parts(expansion->fn, other_half(to), point_before(expansion->copy));
    Operand kept = operand_reg(dword_of(to), 0, REG_IMPLICIT | (keeps_value ? 0 : REG_UNDEF));
    kept.tied = 1;
    draft_add(&move, kept);
    expansion_say(expansion,
                  "An SDWA move selects %s, writes it to %s and preserves the other half.",
                  phys_label(from).text, phys_label(to).text);
    return expansion_emit(expansion, &move);
}

static bool stay_in_place(Expansion *expansion)
{
    expansion_say(expansion, "Only the low half of %s is copied, and to itself.",
                  phys_label(dword_of(expansion->to)).text);
    if (!expansion->run->switches->copy_dead_parts)
        return true;
    Draft empty;
    draft_begin(&empty, expansion->fn, OP_BUNDLE);
    expansion_say(expansion, " LLVM 22 leaves an empty BUNDLE in its place.");
    return expansion_emit(expansion, &empty);
}

bool expand_half(Expansion *expansion)
{
    const Gpu *gpu = &expansion->fn->gpu;
    Reg to = half_of(expansion->to), from = half_of(expansion->from);
    if (to == from)
        return stay_in_place(expansion);
    const char *obstacle = half_move_obstacle(gpu, to, from);
    if (obstacle)
        return move_whole_dword(expansion, obstacle);
    return gpu_has(gpu, FEATURE_REAL_TRUE16) ? move_true16(expansion, to, from)
                                             : move_sdwa(expansion, to, from);
}
