/* What an opcode's name says of it, stated once. Nothing else may look inside an opcode's name.
 *
 * A list of patterns is parted by spaces. A pattern matches an opcode's whole name or its family,
 * * stands for any text, and a leading ! takes opcodes out again. The `opcode` command fails if a
 * pattern matches no opcode, so a name that LLVM changes or drops is found by the tests.
 * An opcode's traits are worked out when first asked for. Any thread may ask. */
#pragma once

#include "target/opcode.h"

typedef enum Trait {
#define TRAIT(id, meaning, patterns) TRAIT_##id,
#include "target/traits.def"
#undef TRAIT
    TRAIT_COUNT
} Trait;

bool opcode_has(Opcode opcode, Trait trait);
/* "SAVEEXEC" */
const char *trait_name(Trait trait);
const char *trait_meaning(Trait trait);

/* The name without what gives only its encoding: V_ADD_F32 for V_ADD_F32_e64_dpp, S_MOV_B64 for
 * S_MOV_B64_term and S_MOV_B64_IMM_PSEUDO. */
Span opcode_family(Opcode opcode);
/* The family of the X (0) or Y (1) half of a TRAIT_DUAL opcode, with no V_: "ADD_F32". */
Span opcode_dual_family(Opcode opcode, unsigned half);
/* The first type in the name, which is the result's: "F32" for V_CVT_F32_U32. It may be empty. */
Span opcode_result_type(Opcode opcode);

/* For an engine's own table of opcodes, whose test should then ask opcode_stale_pattern. */
bool opcode_matches(Opcode opcode, const char *patterns);
/* The first pattern of the list that matches no known opcode; its start is NULL if none. */
Span opcode_stale_pattern(const char *patterns);
/* The same, over every list in target/. */
Span traits_stale_pattern(void);

typedef enum __attribute__((packed)) AtomicOp {
    ATOMIC_NONE,
    ATOMIC_SWAP,
    ATOMIC_CMPSWAP,
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_RSUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_COND_SUB,
    ATOMIC_CLAMPED_SUB,
    ATOMIC_MSKOR,
    ATOMIC_WRAP,
} AtomicOp;

/* What a DS, FLAT, buffer or scalar memory opcode moves. Its traits say how it is addressed. */
typedef struct MemoryShape {
    uint8_t bytes;    /* of a lane's access, or of each of a pair; for a format, in the registers */
    uint8_t channels; /* of a TRAIT_FORMAT opcode, from 1 to 4 */
    AtomicOp atomic;  /* of an image opcode too */
    ValueType type;   /* of an atomic: I32, I64, F32, F64, V2F16 or V2BF16 */
    bool is_signed;   /* an integer ATOMIC_MIN or ATOMIC_MAX compares with signs */
} MemoryShape;

/* All zero unless it is a plain load, a plain store or one of those atomics. It is not cached. */
MemoryShape opcode_memory_shape(Opcode opcode);

/* D is m by n, and A is m by k. */
typedef struct MatrixSize {
    unsigned m, n, k;
} MatrixSize;

/* All zero unless it is an MFMA, SMFMAC, WMMA or SWMMAC. */
MatrixSize opcode_matrix_size(Opcode opcode);
