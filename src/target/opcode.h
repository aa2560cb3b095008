/* Opcodes, and what LLVM's tables say of them. An opcode that the table lacks gets a number when
 * first named; it has no operands, and of the flags only those that its name makes plain. */
#pragma once

#include "target/class.h"

/* Only pseudos have names here. Images and dual issue follow them, and then unknown opcodes. */
typedef enum __attribute__((packed)) Opcode {
    NO_OPCODE,
#define OP(name, shape, families) OP_##name,
#include "target/facts/opcodes.def"
#undef OP
    OPCODE_PSEUDO_END,
    OPCODE_LIMIT = UINT16_MAX,
} Opcode;

typedef enum __attribute__((packed)) OperandName {
    OPND_NONE,
#define OPERAND_NAME(id, name, witness, index) OPND_##id,
#include "target/operand_names.def"
#undef OPERAND_NAME
} OperandName;

typedef enum __attribute__((packed)) OperandTakes {
    TAKES_ANY,
    TAKES_IMMEDIATE, /* a field of the encoding, such as an offset or modifiers */
    TAKES_REGISTER,
    TAKES_BLOCK,
    TAKES_LITERAL, /* a register, an inline constant or a literal */
    TAKES_INLINE,  /* a register or an inline constant */
    TAKES_KIMM,    /* always a literal */
} OperandTakes;

typedef enum __attribute__((packed)) ValueType {
    TYPE_NONE,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_V2I16,
    TYPE_V2F16,
    TYPE_V2F16_SPLAT,
    TYPE_V2F16_NO_INLINE,
    TYPE_V2BF16,
    TYPE_V2I32,
    TYPE_V2F32,
} ValueType;

#include "target/facts/version.def"

typedef struct OperandInfo {
    OperandName name;
    OperandTakes takes;
    ValueType type;
    int8_t tied_to; /* on a use, the index of its def; else -1 */
    bool early_clobber;
    uint8_t generic_type;               /* G_* operands with the same nonzero number share a type */
    uint16_t classes[FACTS_MODE_COUNT]; /* read it with opcode_operand_class */
} OperandInfo;

typedef uint64_t OpcodeFlags;
#define OPCODE_FLAG(bit) (UINT64_C(1) << (bit))
#define IS_TERMINATOR OPCODE_FLAG(0)
#define IS_BRANCH OPCODE_FLAG(1)
#define IS_BARRIER OPCODE_FLAG(2) /* control never reaches the next instruction */
#define IS_RETURN OPCODE_FLAG(3)
#define IS_CALL OPCODE_FLAG(4)
#define IS_LOADS OPCODE_FLAG(5)
#define IS_STORES OPCODE_FLAG(6)
#define IS_SIDE_EFFECTS OPCODE_FLAG(7)
#define IS_VARIADIC OPCODE_FLAG(8)
#define IS_COMMUTABLE OPCODE_FLAG(9)
#define IS_MOVE_IMMEDIATE OPCODE_FLAG(10)
#define IS_COMPARE OPCODE_FLAG(11)
#define IS_CONVERGENT OPCODE_FLAG(12)
#define IS_META OPCODE_FLAG(13) /* emits no code */
#define IS_FP_EXCEPTION OPCODE_FLAG(14)
#define IS_GENERIC OPCODE_FLAG(15)
#define IS_SALU OPCODE_FLAG(16)
#define IS_VALU OPCODE_FLAG(17)
#define IS_SOP1 OPCODE_FLAG(18)
#define IS_SOP2 OPCODE_FLAG(19)
#define IS_SOPC OPCODE_FLAG(20)
#define IS_SOPK OPCODE_FLAG(21)
#define IS_SOPP OPCODE_FLAG(22)
#define IS_VOP1 OPCODE_FLAG(23)
#define IS_VOP2 OPCODE_FLAG(24)
#define IS_VOPC OPCODE_FLAG(25)
#define IS_VOP3 OPCODE_FLAG(26)
#define IS_VOP3P OPCODE_FLAG(27)
#define IS_SDWA OPCODE_FLAG(28)
#define IS_DPP OPCODE_FLAG(29)
#define IS_MUBUF OPCODE_FLAG(30)
#define IS_MTBUF OPCODE_FLAG(31)
#define IS_SMEM OPCODE_FLAG(32)
#define IS_IMAGE OPCODE_FLAG(33)
#define IS_EXPORT OPCODE_FLAG(34)
#define IS_FLAT OPCODE_FLAG(35)
#define IS_DS OPCODE_FLAG(36)
#define IS_SPILL OPCODE_FLAG(37)
#define IS_OP_SEL OPCODE_FLAG(38)
#define IS_FP_CLAMP OPCODE_FLAG(39)
#define IS_INT_CLAMP OPCODE_FLAG(40)
#define IS_CLAMP_LO OPCODE_FLAG(41)
#define IS_CLAMP_HI OPCODE_FLAG(42)
#define IS_PACKED OPCODE_FLAG(43)
#define IS_GLOBAL OPCODE_FLAG(44)
#define IS_MAI OPCODE_FLAG(45)
#define IS_DOT OPCODE_FLAG(46)
#define IS_SCRATCH OPCODE_FLAG(47)
#define IS_ATOMIC OPCODE_FLAG(48)
#define IS_WMMA OPCODE_FLAG(49)

typedef enum OpcodeForm {
    FORM_E32,
    FORM_E64,
    FORM_GLOBAL_VADDR,  /* of a global or flat SADDR form */
    FORM_SCRATCH_VADDR, /* of a scratch SADDR form */
    FORM_SCRATCH_SADDR, /* of a scratch VADDR form */
    FORM_SCRATCH_SV,    /* of a scratch SVS form */
    FORM_UNTIED_MFMA,
    FORM_ADDR64,
    FORM_COMMUTED, /* where swapping the sources needs another opcode */
} OpcodeForm;

/* NO_OPCODE if the table lacks the name. */
Opcode opcode_find(Span name);
/* NO_OPCODE only when there is no room for another name. */
Opcode opcode_intern(Span name);
const char *opcode_name(Opcode opcode);
bool opcode_is_known(Opcode opcode);
/* The known opcodes are 1 up to, but not including, this. */
unsigned opcode_known_end(void);

OpcodeFlags opcode_flags(Opcode opcode);
/* Whether it has any of the flags. */
static inline bool opcode_is(Opcode opcode, OpcodeFlags flags)
{
    return opcode_flags(opcode) & flags;
}

/* Whether the GPU's family has an encoding for it, as LLVM's pseudoToMCOpcode says. */
bool opcode_exists_on(Opcode opcode, const Gpu *gpu);
/* The same operation in another form, or NO_OPCODE. */
Opcode opcode_form(Opcode opcode, OpcodeForm form);

/* Explicit operands: the defs come first. A variadic opcode may have more than these. */
int opcode_def_count(Opcode opcode);
int opcode_operand_count(Opcode opcode);
/* Past the last one: an operand with no name that takes anything. */
const OperandInfo *opcode_operand(Opcode opcode, int index);
/* -1 if it has no such operand. */
int opcode_operand_index(Opcode opcode, OperandName name);
/* NO_CLASS if any will do. */
RegClass opcode_operand_class(Opcode opcode, int index, const Gpu *gpu);
/* "src0", or NULL for OPND_NONE. */
const char *operand_name_text(OperandName name);

typedef struct Implicits {
    uint8_t def_count, use_count;
    Reg regs[8]; /* the defs, then the uses; $vcc and $exec are never narrowed for wave32 */
} Implicits;

const Implicits *opcode_implicits(Opcode opcode);
