/* One operand of an instruction: a small value that is copied freely. */
#pragma once

#include "target/opcode.h"

typedef enum __attribute__((packed)) OperandKind {
    OPERAND_REG,
    OPERAND_IMM,
    OPERAND_BLOCK,
    OPERAND_SUBREG_INDEX, /* %subreg.sub0, in the `subreg` field */
    OPERAND_REG_MASK,
    OPERAND_FRAME,  /* %stack.N or %fixed-stack.N */
    OPERAND_SYMBOL, /* @global, &external or <mcsymbol name>, maybe with target flags */
    OPERAND_TEXT,   /* anything else, such as metadata or a typed constant: kept as written */
} OperandKind;

enum {
    REG_DEF = 1 << 0,
    REG_IMPLICIT = 1 << 1,
    REG_DEAD = 1 << 2,
    REG_KILLED = 1 << 3,
    REG_UNDEF = 1 << 4,
    REG_INTERNAL = 1 << 5, /* reads a value made earlier in its bundle */
    REG_EARLY_CLOBBER = 1 << 6,
    REG_DEBUG = 1 << 7, /* in a DBG_* instruction, so no real use */
    REG_RENAMABLE = 1 << 8,
};

typedef struct Symbol {
    const char *text;         /* the whole operand as written */
    const char *name;         /* of a symbol, with no sigil or quotes */
    const char *target_flags; /* "amdgpu-rel32-lo", or NULL */
    int64_t number;           /* a symbol's offset, or a stack object's id */
    bool fixed;               /* %fixed-stack */
} Symbol;

typedef struct Operand {
    OperandKind kind;
    uint16_t flags;
    uint16_t tied; /* on a use whose tie is written out, 1 + its def's index; see instr_tied_def */
    SubReg subreg;
    union {
        Reg reg;
        int64_t imm;
        struct Block *block;
        const RegMask *mask;
        const Symbol *symbol; /* for FRAME, SYMBOL and TEXT; owned by the function */
    };
} Operand;

static inline Operand operand_reg(Reg reg, SubReg subreg, unsigned flags)
{
    return (Operand){.kind = OPERAND_REG, .flags = flags, .subreg = subreg, .reg = reg};
}

static inline Operand operand_use(Reg reg)
{
    return operand_reg(reg, 0, 0);
}

static inline Operand operand_def(Reg reg)
{
    return operand_reg(reg, 0, REG_DEF);
}

static inline Operand operand_imm(int64_t value)
{
    return (Operand){.kind = OPERAND_IMM, .imm = value};
}

static inline Operand operand_block(struct Block *block)
{
    return (Operand){.kind = OPERAND_BLOCK, .block = block};
}

static inline Operand operand_subreg_index(SubReg subreg)
{
    return (Operand){.kind = OPERAND_SUBREG_INDEX, .subreg = subreg};
}

/* True for $noreg too. */
static inline bool operand_is_reg(const Operand *op)
{
    return op->kind == OPERAND_REG;
}

static inline bool operand_is_imm(const Operand *op)
{
    return op->kind == OPERAND_IMM;
}

static inline bool operand_is_virtual(const Operand *op)
{
    return operand_is_reg(op) && reg_is_virtual(op->reg);
}

static inline bool operand_is_physical(const Operand *op)
{
    return operand_is_reg(op) && reg_is_physical(op->reg);
}

static inline bool operand_is_def(const Operand *op)
{
    return op->flags & REG_DEF;
}

static inline bool operand_is_use(const Operand *op)
{
    return operand_is_reg(op) && !(op->flags & REG_DEF);
}

/* A use whose value matters. */
static inline bool operand_reads(const Operand *op)
{
    return operand_is_reg(op) && op->reg && !(op->flags & (REG_DEF | REG_UNDEF | REG_DEBUG));
}

/* The same register and subregister, or the same value. Flags do not count. */
bool operand_same(const Operand *a, const Operand *b);
