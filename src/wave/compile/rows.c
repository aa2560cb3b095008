/* The opcodes that copy, branch, call or do nothing. */
#include "wave/compile/compile.h"

const OpcodeRow machine_rows[] = {
    {"COPY COPY_TO_REGCLASS ARITH_FENCE", compile_plain_copy, false},
    {"WWM_COPY", compile_whole_wave_copy, false},
    {"PRED_COPY", compile_predicated_copy, false},
    {"IMPLICIT_DEF INIT_UNDEF SI_ILLEGAL_COPY", compile_undefined, false},
    {"KILL", compile_kill, false},
    {"REG_SEQUENCE", compile_sequence, false},
    {"INSERT_SUBREG", compile_insert, false},
    {"EXTRACT_SUBREG", compile_extract, false},
    {"SUBREG_TO_REG", compile_widen, false},
    {"V_SWAP_B16 V_SWAP_B32", compile_swap, false},
    {"V_PK_MOV_B32", compile_move_pair, false},
    {"S_CMOV_* S_CMOVK_I32", compile_conditional_move, false},
    {"S_ALLOC_VGPR", compile_success, true},
    {"SI_SPILL_*", compile_spill, false},
    {"S_BRANCH S_CBRANCH_SCC* S_CBRANCH_VCC* S_CBRANCH_EXEC* SI_WATERFALL_LOOP SI_BR_UNDEF SI_IF "
     "SI_ELSE SI_LOOP",
     compile_branch, false},
    {"SI_WHOLE_WAVE_FUNC_RETURN SI_TCRETURN_GFX_WholeWave", compile_leave_whole_wave, false},
    {"SI_CS_CHAIN_TC_*", compile_chain_call, false},
    {"S_SETPC_B64_return SI_RETURN SI_RETURN_TO_EPILOG", compile_return, false},
    {"S_SETPC_B64 S_ADD_PC_I64", compile_long_branch, false},
    {"SI_IF_BREAK", compile_if_break, false},
    {"SI_CALL SI_CALL_ISEL SI_TCRETURN SI_TCRETURN_GFX SI_TCRETURN_CHAIN S_SWAPPC_B64",
     compile_call, false},
    {"ENDPGM_TRAP S_ENDPGM S_ENDPGM_SAVED S_ENDPGM_ORDERED_PS_DONE", compile_end, false},
    {"S_TRAP SIMULATED_TRAP", compile_trap, true},
    {"SI_MASKED_UNREACHABLE", compile_unreachable, false},
    {"S_BARRIER", compile_barrier, false},
    {"S_BARRIER_SIGNAL_IMM S_BARRIER_WAIT", compile_split_barrier, false},
    {"S_BARRIER_SIGNAL_ISFIRST_IMM", compile_split_barrier, true},
    {"S_BARRIER_* S_GET_BARRIER_STATE_* S_WAKEUP_BARRIER_* S_GET_WAVEID_IN_WORKGROUP S_SETHALT "
     "DS_GWS_* DS_ORDERED_COUNT DS_*_GS_REG_RTN DS_BVH_STACK_* DS_ATOMIC_*BARRIER_ARRIVE_* "
     "TENSOR_* GLOBAL_ATOMIC_ORDERED_ADD_* DS_CONDXCHG32_*",
     compile_opaque, true},
    {"DS_APPEND DS_CONSUME", compile_append, true},
    {"GET_SHADERCYCLESHILO", compile_zero, true},
    {"GET_GROUPSTATICSIZE", compile_static_lds_size, false},
    {"WAVE_BARRIER", compile_wave_barrier, false},
    {"S_SENDMSG S_SENDMSGHALT", compile_message, true},
    {"INLINEASM", compile_assembly, true},
    {"S_MEMTIME S_MEMREALTIME S_GET_SHADER_CYCLES_U64 S_SENDMSG_RTN_*", compile_clock, true},
    {"S_GETPC_B64", compile_zero, false},
    {"SI_PC_ADD_REL_OFFSET*", compile_pc_relative, false},
    {"S_SETREG_* S_DENORM_MODE S_ROUND_MODE", compile_set_mode, true},
    {"S_GETREG_B32", compile_get_register, true},
    {"S_NOP V_NOP", compile_nop, false},
    /* The compiler's own order of steps deals with these. */
    {"PHI G_PHI SI_END_CF BUNDLE ADJCALLSTACK*", compile_nothing, false},
    /* Markers. */
    {"DBG_* CFI_INSTRUCTION LIFETIME_* FAKE_USE EH_LABEL GC_LABEL ANNOTATION_LABEL PSEUDO_PROBE "
     "CONVERGENCECTRL_* RELOC_NONE S_CODE_END S_VERSION",
     compile_nothing, false},
    /* Timing and scheduling. */
    {"S_WAIT* S_CLAUSE S_DELAY_ALU SCHED_* IGLP_OPT S_SETPRIO* S_SLEEP* S_MONITOR_SLEEP S_WAKEUP "
     "DS_NOP V_PIPEFLUSH S_TTRACEDATA* S_INCPERFLEVEL S_DECPERFLEVEL",
     compile_nothing, false},
    /* Caches. */
    {"ATOMIC_FENCE", compile_fence, true},
    {"MEMBARRIER *_PREFETCH* S_ATC_PROBE*", compile_nothing, false},
    {"S_DCACHE_* S_ICACHE_INV S_GL1_INV BUFFER_GL* BUFFER_INV* BUFFER_WB* GLOBAL_INV GLOBAL_WB*",
     compile_cache_control, true},
    /* The operands of the instructions that these affect already say it all. */
    {"S_SET_VGPR_MSB S_SET_GPR_IDX_OFF", compile_nothing, false},
    {0},
};

Span program_stale_pattern(void)
{
    Span stale = decode_stale_pattern();
    for (const OpcodeRow *row = machine_rows; row->names && !stale.start; row++)
        stale = opcode_stale_pattern(row->names);
    return stale;
}
