/* Which opcodes can be run, and by what. Arithmetic is in integers.c and floats.c, and memory in
 * compile_memory.c; the rest is here. */
#include "wave/compile/compile.h"

typedef struct Row {
    const char *names; /* opcodes or families; a last * stands for anything */
    CompileInstr *compile;
    bool modelled;
} Row;

static const Row rows[] = {
    {"COPY WQM SOFT_WQM STRICT_WQM STRICT_WWM COPY_TO_REGCLASS ARITH_FENCE", compile_plain_copy,
     false},
    {"WWM_COPY", compile_whole_wave_copy, false},
    {"PRED_COPY", compile_predicated_copy, false},
    {"IMPLICIT_DEF INIT_UNDEF", compile_undefined, false},
    {"KILL", compile_kill, false},
    {"REG_SEQUENCE", compile_sequence, false},
    {"INSERT_SUBREG", compile_insert, false},
    {"EXTRACT_SUBREG", compile_extract, false},
    {"SUBREG_TO_REG", compile_widen, false},
    {"V_SWAP_B16 V_SWAP_B32", compile_swap, false},
    {"V_PK_MOV_B32", compile_move_pair, false},
    {"V_SET_INACTIVE_B32", compile_set_inactive, false},
    {"S_CMOV_* S_CMOVK_I32", compile_conditional_move, false},
    {"V_READLANE_B32 V_READFIRSTLANE_B32 SI_RESTORE_S32_FROM_VGPR", compile_read_lane, false},
    {"V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR", compile_write_lane, false},
    {"DS_PERMUTE_B32 DS_BPERMUTE_*", compile_permute, false},
    {"V_PERMLANE16_SWAP_B32 V_PERMLANE32_SWAP_B32", compile_swap_rows, false},
    {"S_ALLOC_VGPR", compile_success, true},
    {"DS_SWIZZLE_B32", compile_swizzle, false},
    {"V_PERMLANE16_B32 V_PERMLANEX16_* V_PERMLANE16_VAR_B32 V_PERMLANE64_B32", compile_permute_rows,
     false},
    {"WAVE_REDUCE_ADD* WAVE_REDUCE_AND* WAVE_REDUCE_M* WAVE_REDUCE_OR* WAVE_REDUCE_U* "
     "WAVE_REDUCE_XOR*",
     compile_reduce, false},
    {"SI_INDIRECT_SRC_* V_INDIRECT_REG_READ_*", compile_indirect_read, false},
    {"SI_INDIRECT_DST_* V_INDIRECT_REG_WRITE_* S_INDIRECT_REG_WRITE_*", compile_indirect_write,
     false},
    {"V_MOVRELS_B32_e32 V_MOVRELS_B32_e64 S_MOVRELS_B* V_MOV_B32_indirect_read",
     compile_relative_read, false},
    {"V_MOVRELD_B32_e32 V_MOVRELD_B32_e64 S_MOVRELD_B* V_MOV_B32_indirect_write",
     compile_relative_write, false},
    {"SI_INIT_M0 S_SET_GPR_IDX_ON S_SET_GPR_IDX_IDX", compile_set_m0, false},
    {"SI_SPILL_*", compile_spill, false},
    {"EXP EXP_DONE", compile_export, true},
    {"S_BRANCH S_CBRANCH_SCC* S_CBRANCH_VCC* S_CBRANCH_EXEC* SI_WATERFALL_LOOP SI_BR_UNDEF SI_IF "
     "SI_ELSE SI_LOOP",
     compile_branch, false},
    {"S_SETPC_B64_return SI_RETURN SI_RETURN_TO_EPILOG", compile_return, false},
    {"S_SETPC_B64 S_ADD_PC_I64", compile_long_branch, false},
    {"SI_IF_BREAK", compile_if_break, false},
    {"ENTER_STRICT_*", compile_enter_strict, false},
    {"EXIT_STRICT_* SI_INIT_EXEC", compile_set_exec, false},
    {"SI_CALL SI_CALL_ISEL SI_TCRETURN SI_TCRETURN_GFX S_SWAPPC_B64", compile_call, false},
    {"S_ENDPGM S_ENDPGM_SAVED S_ENDPGM_ORDERED_PS_DONE", compile_end, false},
    {"S_TRAP ENDPGM_TRAP", compile_trap, true},
    {"SI_MASKED_UNREACHABLE", compile_unreachable, false},
    {"S_BARRIER S_BARRIER_WAIT WAVE_BARRIER", compile_barrier, true},
    {"S_SENDMSG S_SENDMSGHALT", compile_message, true},
    {"INLINEASM", compile_assembly, true},
    {"S_MEMTIME S_MEMREALTIME S_GET_SHADER_CYCLES_U64 S_SENDMSG_RTN_*", compile_clock, true},
    {"S_GETPC_B64", compile_get_pc, false},
    {"SI_PC_ADD_REL_OFFSET*", compile_pc_relative, false},
    {"S_SETREG_* S_DENORM_MODE S_ROUND_MODE", compile_set_mode, true},
    {"S_GETREG_B32", compile_get_register, true},
    {"S_NOP V_NOP", compile_nop, false},
    {"PHI SI_END_CF BUNDLE ADJCALLSTACK* ATOMIC_FENCE MEMBARRIER DBG_* CFI_INSTRUCTION LIFETIME_* "
     "FAKE_USE EH_LABEL GC_LABEL ANNOTATION_LABEL PSEUDO_PROBE CONVERGENCECTRL_* SCHED_* IGLP_OPT "
     "S_WAIT* S_CLAUSE S_DELAY_ALU S_INST_PREFETCH S_PREFETCH_* S_BUFFER_PREFETCH_DATA "
     "GLOBAL_PREFETCH_* FLAT_PREFETCH_* S_SETPRIO* S_SLEEP* S_SET_VGPR_MSB S_SET_GPR_IDX_OFF "
     "S_CODE_END S_VERSION S_TTRACEDATA* S_INCPERFLEVEL S_DECPERFLEVEL S_BARRIER_SIGNAL_IMM "
     "S_BARRIER_SIGNAL_M0 S_DCACHE_INV* S_DCACHE_WB* S_ICACHE_INV S_GL1_INV BUFFER_GL* "
     "BUFFER_INV* BUFFER_WB* GLOBAL_INV GLOBAL_WB* DS_NOP V_PIPEFLUSH",
     compile_nothing, false},
};

static bool matches(const char *patterns, Span name, Span family)
{
    while (*patterns) {
        Span pattern = {patterns, patterns + strcspn(patterns, " ")};
        size_t stem = span_length(pattern) - 1;
        if (pattern.end[-1] == '*'
                ? span_length(name) >= stem && !memcmp(name.start, patterns, stem)
                : span_equals(pattern, name) || span_equals(pattern, family))
            return true;
        patterns = pattern.end + (*pattern.end == ' ');
    }
    return false;
}

/* Encodings are spelled in lower case: _e64, _sdwa, _gfx9, _term. */
Span decode_family(Span name)
{
    static const char *const endings[] = {"_IMM_PSEUDO", "_DPP_PSEUDO", "_PSEUDO"};
    for (const char *at = name.start; at + 1 < name.end; at++)
        if (at[0] == '_' && g_ascii_islower(at[1]))
            name.end = at;
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t length = strlen(endings[i]);
        if (span_length(name) > length && memcmp(name.end - length, endings[i], length) == 0)
            name.end -= length;
    }
    return name;
}

void decode(Decoded *decoded, Opcode opcode)
{
    Span name = span_of(opcode_name(opcode));
    *decoded = (Decoded){.support = SUPPORT_EXACT, .family = decode_family(name)};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (matches(rows[i].names, name, decoded->family)) {
            decoded->compile = rows[i].compile;
            decoded->support = rows[i].modelled ? SUPPORT_MODELLED : SUPPORT_EXACT;
            return;
        }
    if (!opcode_is_known(opcode) || opcode_is(opcode, IS_GENERIC) ||
        !(decode_memory(decoded, opcode) || decode_arithmetic(decoded, opcode)))
        *decoded = (Decoded){.support = SUPPORT_NONE};
}

Support program_support(Opcode opcode)
{
    Decoded decoded;
    decode(&decoded, opcode);
    return decoded.support;
}
