#include "target/spell.h"

#include "target/counters.h"
#include "target/modifiers.h"
#include "target/traits.h"

static void add_word(Label *words, const char *word)
{
    if (word && *word)
        *words = label_printf("%s%s%s", words->text, *words->text ? " " : "", word);
}

/* `names` has one for each bit from the lowest, "" for a bit that means nothing, and then NULL. */
static Label spell_bits(const char *const *names, uint64_t bits)
{
    Label words = {0};
    for (unsigned bit = 0; names[bit]; bit++)
        if (bits >> bit & 1)
            add_word(&words, names[bit]);
    return words;
}

#define BITS(bits, ...) spell_bits((const char *const[]){__VA_ARGS__, NULL}, bits)
#define CHOICE(names, index) ((index) < G_N_ELEMENTS(names) ? (names)[index] : "?")

/* Delays. */

/* LLVM 20 and later write these fields as .id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1. */
static const char *const delays[] = {"NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",
                                     "VALU_DEP_3",    "VALU_DEP_4",    "TRANS32_DEP_1",
                                     "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1",
                                     "SALU_CYCLE_1",  "SALU_CYCLE_2",  "SALU_CYCLE_3"};
static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
enum { DELAY_SKIP_SHIFT = 4, DELAY_SECOND_SHIFT = 7 };

static uint64_t read_delay_field(Span text, const char *key, const char *const *names, size_t count)
{
    const char *found = span_find(text, key);
    for (size_t i = 0; found && i < count; i++)
        if (span_starts((Span){found + strlen(key), text.end}, names[i]))
            return i;
    return 0;
}

static uint64_t read_delay(Span text)
{
    return read_delay_field(text, "id0_", delays, G_N_ELEMENTS(delays)) |
           read_delay_field(text, "skip_", skips, G_N_ELEMENTS(skips)) << DELAY_SKIP_SHIFT |
           read_delay_field(text, "id1_", delays, G_N_ELEMENTS(delays)) << DELAY_SECOND_SHIFT;
}

static Label spell_delay(uint64_t bits)
{
    uint64_t first = bits & 0xf, skip = bits >> DELAY_SKIP_SHIFT & 7;
    uint64_t second = bits >> DELAY_SECOND_SHIFT & 0xf;
    Label words = label_printf("instid0(%s)", CHOICE(delays, first));
    if (skip)
        add_word(&words, label_printf("instskip(%s)", CHOICE(skips, skip)).text);
    if (second)
        add_word(&words, label_printf("instid1(%s)", CHOICE(delays, second)).text);
    return words;
}

/* Cache policy. */

static Label spell_temporal_hint(Opcode opcode, unsigned hint, bool is_system)
{
    static const char *const plain[] = {"", "NT", "HT", "", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    static const char *const atomic[] = {"",           "RETURN",         "NT",         "NT_RETURN",
                                         "CASCADE_RT", "CASCADE_RETURN", "CASCADE_NT", "?"};
    if (!hint)
        return (Label){0};
    if (opcode_is(opcode, IS_ATOMIC))
        return label_printf("th:TH_ATOMIC_%s", atomic[hint]);
    bool stores = opcode_is(opcode, IS_STORES) && !opcode_has(opcode, TRAIT_LOADS_TO_LDS);
    const char *third = is_system ? "BYPASS" : stores ? "WB" : "LU";
    return label_printf("th:TH_%s_%s", stores ? "STORE" : "LOAD", hint == 3 ? third : plain[hint]);
}

static Label spell_cache_policy(const Gpu *gpu, Opcode opcode, uint64_t bits)
{
    static const char *const scopes[] = {"", "scope:SCOPE_SE", "scope:SCOPE_DEV",
                                         "scope:SCOPE_SYS"};
    if (gpu->generation < 12)
        return gpu_has(gpu, FEATURE_GFX940_INSTS) && !opcode_is(opcode, IS_SMEM)
                   ? BITS(bits, "sc0", "nt", "", "", "sc1")
                   : BITS(bits, "glc", "slc", "dlc", "", "scc");
    unsigned scope = bits >> 3 & 3;
    Label words = {0};
    add_word(&words, bits & CPOL_SCALE_OFFSET ? "scale_offset" : "");
    add_word(&words, spell_temporal_hint(opcode, bits & 7, scope == 3).text);
    add_word(&words, scopes[scope]);
    add_word(&words, bits >> 5 & 1 ? "nv" : "");
    return words;
}

/* Lanes and sources. */

static Label spell_dpp_control(const Gpu *gpu, uint64_t control)
{
    static const char *const shifts[] = {"row_shl", "row_shr", "row_ror"};
    static const char *const wave_shifts[] = {"wave_shl:1", "wave_rol:1", "wave_shr:1",
                                              "wave_ror:1"};
    static const char *const others[] = {"row_mirror", "row_half_mirror", "row_bcast:15",
                                         "row_bcast:31"};
    unsigned low = control & 0xf;
    switch (control >> 4) {
    case 0x10:
    case 0x11:
    case 0x12: return label_printf("%s:%u", shifts[(control >> 4) - 0x10], low);
    case 0x13: return label_printf("%s", low % 4 ? "?" : wave_shifts[low / 4]);
    case 0x14: return label_printf("%s", CHOICE(others, low));
    case 0x15:
        return label_printf("%s:%u", gpu->generation < 10 ? "row_newbcast" : "row_share", low);
    case 0x16: return label_printf("row_xmask:%u", low);
    default: break;
    }
    unsigned lanes = control;
    return control > UINT8_MAX ? label_printf("?")
                               : label_printf("quad_perm:[%u,%u,%u,%u]", lanes & 3, lanes >> 2 & 3,
                                              lanes >> 4 & 3, lanes >> 6);
}

/* Some bits mean one thing for a packed source and another for a plain one. */
static Label spell_modifiers(Opcode opcode, int index, uint64_t bits)
{
    if (opcode_has(opcode, TRAIT_MIX))
        return BITS(bits, "neg", "abs", "op_sel", "op_sel_hi");
    /* A packed source's high lane reads the high half unless it is told otherwise. */
    if (opcode_is(opcode, IS_VOP3P))
        return BITS(bits ^ MODIFIER_OP_SEL_HI, "neg_lo", "neg_hi", "op_sel", "op_sel_hi=0");
    ValueType type = opcode_operand(opcode, index + 1)->type;
    /* LLVM 19 and older put sext in the bit of neg. */
    if (opcode_is(opcode, IS_SDWA) && (type == TYPE_I16 || type == TYPE_I32))
        return label_printf("%s", bits ? "sext" : "");
    if (opcode_has(opcode, TRAIT_PERMLANE))
        return opcode_operand(opcode, index)->name == OPND_SRC0_MODIFIERS
                   ? BITS(bits, "", "", "fi")
                   : BITS(bits, "", "", "bound_ctrl");
    return BITS(bits, "neg", "abs", "op_sel", "dst_op_sel", "sext");
}

static Label unless_default(const char *name, uint64_t value, uint64_t usual)
{
    return value == usual ? (Label){0} : label_printf("%s:0x%x", name, (unsigned)value);
}

static bool spell_named(const Candidate *candidate, int index, uint64_t value, Label *words)
{
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                          "WORD_0", "WORD_1", ""};
    static const char *const unused[] = {"", "dst_unused:UNUSED_SEXT",
                                         "dst_unused:UNUSED_PRESERVE"};
    static const char *const scales[] = {"", "mul:2", "mul:4", "div:2"};
    OperandName name = opcode_operand(candidate->opcode, index)->name;
    const char *text = operand_name_text(name);
    switch (name) {
    case OPND_CPOL: *words = spell_cache_policy(candidate->gpu, candidate->opcode, value); break;
    case OPND_DPP_CTRL: *words = spell_dpp_control(candidate->gpu, value); break;
    case OPND_ROW_MASK:
    case OPND_BANK_MASK: *words = unless_default(text, value, 0xf); break;
    case OPND_BOUND_CTRL: add_word(words, value ? "bound_ctrl:1" : ""); break;
    case OPND_SRC0_MODIFIERS:
    case OPND_SRC1_MODIFIERS:
    case OPND_SRC2_MODIFIERS: *words = spell_modifiers(candidate->opcode, index, value); break;
    case OPND_CLAMP:
    case OPND_GDS: add_word(words, value ? text : ""); break;
    case OPND_OMOD: add_word(words, CHOICE(scales, value)); break;
    case OPND_DST_UNUSED: add_word(words, CHOICE(unused, value)); break;
    case OPND_DST_SEL:
    case OPND_SRC0_SEL:
    case OPND_SRC1_SEL:
        if (*CHOICE(selects, value))
            *words = label_printf("%s:%s", text, CHOICE(selects, value));
        break;
    default: return false;
    }
    return true;
}

/* An older LLVM gave some opcodes other operands, which the table would then misname. */
static bool has_table_shape(const Candidate *candidate)
{
    int count = 0;
    while (count < candidate->count && !(candidate->operands[count].flags & REG_IMPLICIT))
        count++;
    return count == opcode_operand_count(candidate->opcode);
}

bool spell_operand(const Candidate *candidate, int index, Label *words)
{
    const Operand *op = &candidate->operands[index];
    Opcode opcode = candidate->opcode;
    *words = (Label){0};
    if (opcode == OP_S_DELAY_ALU && op->kind == OPERAND_TEXT) {
        *words = spell_delay(read_delay(span_of(op->symbol->text)));
        return true;
    }
    if (!operand_is_imm(op) || !has_table_shape(candidate))
        return false;
    Waits waits;
    if (index == opcode_operand_count(opcode) - 1 &&
        waits_decode(candidate->gpu, opcode, candidate->operands, candidate->count, &waits))
        *words = waits_label(candidate->gpu, waits);
    else if (opcode == OP_S_WAITCNT_DEPCTR)
        *words = dependency_label(candidate->gpu, op->imm);
    else if (opcode == OP_S_DELAY_ALU)
        *words = spell_delay(op->imm);
    else
        return spell_named(candidate, index, op->imm, words);
    return true;
}

Label spell_instr(const Candidate *candidate)
{
    Label all = {0}, words;
    for (int index = 0; index < candidate->count; index++) {
        if (!spell_operand(candidate, index, &words) || !*words.text)
            continue;
        OperandName name = opcode_operand(candidate->opcode, index)->name;
        if (name >= OPND_SRC0_MODIFIERS && name <= OPND_SRC2_MODIFIERS)
            words = label_printf("src%d:%s", name - OPND_SRC0_MODIFIERS,
                                 g_strdelimit(words.text, " ", ','));
        add_word(&all, words.text);
    }
    return all;
}
