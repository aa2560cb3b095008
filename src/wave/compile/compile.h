/* Turning instructions into steps. Each opcode is decoded once, to the function that compiles it.
 */
#pragma once

#include "target/modifiers.h"
#include "target/traits.h"
#include "wave/compile/arithmetic.h"
#include "wave/compile/lanes.h"
#include "wave/run/steps.h"

/* What is known of an opcode, worked out once. */
typedef struct Decoded {
    CompileInstr *compile; /* NULL if it is not supported */
    Support support;
    bool counts_operands;    /* its `compile` does, as older LLVMs gave it others */
    Span family;             /* the name without its encoding */
    Meaning meaning, second; /* the second is the other half of a dual instruction */
    MemoryShape memory;
    const Operation *atomic;
    const void *detail; /* whatever else its decoder leaves for its `compile` */
} Decoded;

/* A kind of instruction that needs more than a row for each opcode. Any hook may be NULL. */
typedef struct CompilerPart {
    bool (*decode)(Decoded *decoded, Opcode opcode); /* asked before the tables */
    /* Before any block. It may make slots for state of its own, and steps that set them. */
    void (*begin)(Compiler *compiler);
    /* Between a block's scalar and vector PHIs, which is where exec is restored. */
    void (*open_block)(Compiler *compiler, const Block *block);
    /* Around the steps of each instruction. `compile` returns whether it has made them itself. */
    CompileInstr *before, *after;
    bool (*compile)(Compiler *compiler);
    /* Has the last word on the Ref of a register operand, and may make a step for it. */
    Ref (*adapt)(Compiler *compiler, const Operand *operand, Ref ref);
    void (*end)(Compiler *compiler);
} CompilerPart;

extern const CompilerPart generic_part, shader_part;

struct Compiler {
    Program *program;
    Function *fn;
    Instr *mi;
    const Decoded *decoded;
    const char *problem; /* why the instruction cannot be run */
    bool whole_wave;
    unsigned temporaries[2];
    uint32_t bytes_past_pc;  /* of code, since S_GETPC */
    uint32_t *block_indices; /* by id */
    GHashTable *meanings, *objects;
    Reg scratch_descriptor;
    const Ref *given;       /* if set, what the register operands of `mi` stand for, by index */
    void *generic, *shader; /* the state of those parts */
};

/* compile.c */

/* For an instruction that cannot be run; `why` completes "OPCODE ...". */
void compile_refuse(Compiler *compiler, const char *why);
const Decoded *compile_decoding(Compiler *compiler, Opcode opcode);
Ref compile_adapt(Compiler *compiler, const Operand *operand, Ref ref);
/* The step lasts until the next is made. */
Step *compile_step(Compiler *compiler, StepRun *run, Ref out, const Ref *in, unsigned count);
#define REFS(...) (const Ref[]){__VA_ARGS__}, sizeof((const Ref[]){__VA_ARGS__}) / sizeof(Ref)
#define COMPILE_PAYLOAD(compiler, Type) ARENA_NEW(&(compiler)->program->arena, Type, 1)
/* Of the instruction's family, and the same in any state. */
uint64_t compile_tag(Compiler *compiler, Span family);

/* refs.c */
Ref compile_ref(Compiler *compiler, const Operand *operand);
/* REF_NONE where there is no such operand. */
Ref compile_operand(Compiler *compiler, int index);
Ref compile_named(Compiler *compiler, OperandName name);
int64_t compile_field(const Compiler *compiler, OperandName name, int64_t fallback);
/* The use that is tied to the first def. */
Ref compile_tied(Compiler *compiler);
Ref compile_physical(Reg reg);
Ref compile_exec(const Compiler *compiler);
Ref compile_vcc(const Compiler *compiler);
Ref compile_temporary(Compiler *compiler, RefKind kind, unsigned dwords);
Ref compile_new_slots(Compiler *compiler, RefKind kind, unsigned dwords, uint32_t name);
/* Gives a virtual register its slots, in place of those that its class would. */
void compile_place(Compiler *compiler, Reg reg, RefKind kind, unsigned dwords, unsigned flags);
uint64_t compile_symbol(Compiler *compiler, const Symbol *symbol);
void compile_read_frame(Compiler *compiler);
/* The registers among the implicit uses or defs that carry data; the caller frees the array. */
GArray *compile_implicits(Compiler *compiler, bool defs);

static inline Ref ref_constant(int64_t value)
{
    return (Ref){REF_CONSTANT, 2, .constant = value};
}

Ref ref_dwords(Ref ref, unsigned first, unsigned count);
Ref ref_part(Ref ref, SubReg subreg);
/* Some bytes of its first dword, or of its field if it is one. */
Ref ref_field(Ref ref, unsigned first_byte, unsigned bytes);
Ref ref_with(Ref ref, unsigned flags);

/* copies.c */
void compile_copy(Compiler *compiler, Ref to, Ref from);
/* Gives the result its old value, where an instruction writes only some of it. */
void compile_keep(Compiler *compiler, Ref to, Ref old);
CompileInstr compile_plain_copy, compile_whole_wave_copy, compile_predicated_copy,
    compile_undefined, compile_kill, compile_sequence, compile_insert, compile_extract,
    compile_widen, compile_swap, compile_move_pair, compile_conditional_move;

/* memory.c */
bool decode_memory(Decoded *decoded, Opcode opcode);
/* A step of run_load, run_store or run_atomic, with what the instruction's memory operands add. */
Step *compile_access(Compiler *compiler, StepRun *run, Access access, Ref out,
                     const Ref in[ACCESS_INPUTS]);
/* The first of those operands that it has; the list ends with OPND_NONE. */
Ref compile_first_named(Compiler *compiler, const OperandName *names);
/* NULL, and a refusal, if there is no such operation. */
const Operation *compile_atomic(Compiler *compiler, MemoryShape shape);
CompileInstr compile_append, compile_spill;

/* control.c */
void compile_jump(Compiler *compiler, StepRun *run, const Block *target, Ref condition);
/* The part of SI_END_CF or SI_ELSE that switches lanes back on; `saved` gets exec as it was. */
void compile_restore_exec(Compiler *compiler, Ref saved);
/* The step before a branch that SI_IF, SI_ELSE or SI_LOOP ends with; then that branch. */
void compile_masking(Compiler *compiler, Ref saved);
CompileInstr compile_branch, compile_long_branch, compile_if_break, compile_end, compile_trap,
    compile_unreachable, compile_nothing, compile_nop, compile_barrier, compile_signal,
    compile_wait, compile_split_barrier, compile_wave_barrier, compile_cache_control, compile_fence,
    compile_message, compile_opaque, compile_clock, compile_success, compile_zero,
    compile_static_lds_size, compile_pc_relative, compile_set_mode, compile_get_register;

/* calls.c */
/* A shader returns by running off its end. Returns false if this one has no results. */
bool compile_fall_into_epilog(Compiler *compiler);
CompileInstr compile_call, compile_chain_call, compile_return, compile_leave_whole_wave;

/* assembly.c */
CompileInstr compile_assembly;

/* legacy.c */
Opcode legacy_opcode(const Function *fn, const Instr *mi);
/* Whether an older LLVM's instruction differs from today's only in what does not matter. */
bool legacy_operands_fit(const Function *fn, const Instr *mi);

/* image.c */
bool decode_image(Decoded *decoded, Opcode opcode);

/* rows.c: copies, control flow and the like. */
extern const OpcodeRow machine_rows[];

/* decode.c */
void decode(Decoded *decoded, Opcode opcode);
