/* Functions, blocks and instructions. Everything outside ir/ only reads these: see edit.h.
 *
 * An Instr or Block lives as long as its function, even when erased or undone, so a pointer to one
 * is its identity and never dangles. Arrays of operands and edges are never changed in place.
 */
#pragma once

#include "base/arena.h"
#include "target/legal/legal.h"

typedef struct Block Block;
typedef struct Function Function;
typedef struct Instr Instr;

/* The words before an opcode, in the order that llc prints them. */
enum {
#define INSTR_FLAG(id, bit, word) INSTR_##id = 1 << (bit),
#include "ir/instr_flags.def"
#undef INSTR_FLAG
    INSTR_BUNDLED = 1 << 30, /* with the instruction before it */
};

/* Where an instruction names a virtual register: a link in that register's ring of defs or uses. */
typedef struct RegOperand {
    struct RegOperand *prev, *next;
    Instr *instr;
    int index; /* of the operand */
} RegOperand;

struct Instr {
    /* What it says, which an edit swaps as a whole. */
    Opcode opcode;
    uint16_t count;
    uint32_t flags;
    const Operand *operands;
    const char *tail;   /* "debug-location !7" and the like, or NULL */
    const char *memory; /* what follows "::", or NULL */
    RegOperand *reg_operands;

    /* Where it is. */
    Block *block; /* NULL while it is not in the function */
    Instr *prev, *next;
    uint64_t order; /* rises along the block; any insertion may renumber it */

    /* Who it is. */
    uint32_t id;    /* dense, below instr_count(fn): an index for side tables */
    uint32_t line;  /* the number that listings show: its line in the file, or a fresh one */
    uint32_t piece; /* 1 + its index in fn->pieces; 0 if it was not read */
    const Operand *operands_as_read; /* equal to `operands` while it is unedited */
};

typedef struct Edge {
    Block *to;
    uint32_t weight; /* out of 0x80000000, or EDGE_UNWEIGHTED */
} Edge;
#define EDGE_UNWEIGHTED UINT32_MAX

typedef struct LiveIn {
    Reg reg;
    PartMask parts; /* all ones unless a lane mask is written */
} LiveIn;

/* The lines that open a block. */
typedef struct BlockHead {
    uint32_t number;
    const char *label;     /* what follows the number up to the colon: ".entry (align 64)", or "" */
    bool lists_successors; /* if not, its branches imply them: ask analysis/cfg/cfg.h */
    uint32_t successor_count, live_in_count;
    const Edge *successors;
    const LiveIn *live_ins;
} BlockHead;

struct Block {
    const BlockHead *head;
    Instr *first, *last;
    bool placed; /* whether it is in the function */
    Block *prev, *next;
    uint32_t id; /* dense, below block_count(fn) */
    uint32_t line;
    uint32_t piece, piece_count;
    const BlockHead *head_as_read;
};

typedef struct VRegKind {
    RegClass rc;
    bool whole_wave;  /* flagged WWM_REG */
    const char *type; /* "s32", "p4", "<2 x s16>", or NULL */
} VRegKind;

static inline bool vreg_kind_same(const VRegKind *a, const VRegKind *b)
{
    return a->rc == b->rc && a->whole_wave == b->whole_wave &&
           (a->type == b->type || g_strcmp0(a->type, b->type) == 0);
}

typedef struct VReg {
    VRegKind kind;
    bool exists;           /* false once its making is undone; its index is never used again */
    uint32_t number;       /* unless it has a name */
    const char *name;      /* "foo" for %foo */
    RegOperand defs, uses; /* the heads of rings, oldest first; uses include undef and debug ones */
    VRegKind kind_as_read;
    uint32_t kills; /* how many of its uses are flagged `killed` */
    Span entry;     /* its entry under `registers:`, if it has one */
} VReg;

/* A top-level key of a function's YAML document. */
typedef struct Section {
    Span key, text; /* the text runs from the key to the next one */
    Source *source;
} Section;

/* The document in order. The writer fills in `body` and updates `registers`. See text/header.h. */
typedef struct Header {
    unsigned count;
    const Section *sections;
} Header;

struct Function {
    const char *name;
    Gpu gpu;
    const char *gpu_origin; /* "target-cpu", "-mcpu", "RUN line" or "default" */
    const Header *header;
    Block *first, *last;
    size_t size; /* how many instructions it has now */

    GPtrArray *instrs, *blocks; /* all that it ever had, by id */
    GPtrArray *vregs;           /* by index */
    GHashTable *vregs_by_number, *vregs_by_name;
    uint32_t next_line, next_vreg_number, next_block_number;

    uint64_t version; /* rises with every change, undo included */
    struct History *history;
    GArray *caches;
    Arena arena;

    /* The text that it came from. */
    struct Module *module; /* NULL if it stands alone */
    GPtrArray *sources;    /* those that it points into; it was read from the first */
    Span document;
    Span ir_definition, ir_attributes; /* its `define` line and attribute group, or empty */
    GArray *pieces;                    /* of Span: each line of the body that is not a comment */
    const Header *header_as_read;
};

/* Reading only: to edit on the way, take `next` first or collect the instructions. */
#define FOR_BLOCKS(block, fn) for (Block *block = (fn)->first; block; (block) = (block)->next)
#define FOR_INSTRS(mi, block) for (Instr *mi = (block)->first; mi; (mi) = (mi)->next)
#define FOR_ALL_INSTRS(mi, fn)                                                                     \
    for (Instr *mi = function_first_instr(fn); mi; (mi) = instr_after(mi))
#define FOR_OPERANDS(op, mi)                                                                       \
    for (const Operand *op = (mi)->operands; (op) < (mi)->operands + (mi)->count; (op)++)
#define FOR_REG_OPERANDS(m, ring)                                                                  \
    for (const RegOperand *m = (ring)->next; (m) != (ring); (m) = (m)->next)
#define FOR_DEFS(m, fn, reg) FOR_REG_OPERANDS (m, &vreg_of(fn, reg)->defs)
#define FOR_USES(m, fn, reg) FOR_REG_OPERANDS (m, &vreg_of(fn, reg)->uses)

/* Functions. */

/* Empty, for the generic GPU. Edits are not recorded until history_begin. */
Function *function_new(Span name);
void function_free(Function *fn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Function, function_free)

/* Keeps a source alive for as long as the function. */
void function_keep_source(Function *fn, Source *source);
Instr *function_first_instr(const Function *fn);
/* These search the function, and give NULL when it has none now. */
Block *function_find_block(const Function *fn, uint32_t number);
Instr *function_find_line(const Function *fn, uint32_t line);

static inline unsigned instr_count(const Function *fn)
{
    return fn->instrs->len;
}

static inline unsigned block_count(const Function *fn)
{
    return fn->blocks->len;
}

/* Registers. */

static inline unsigned vreg_count(const Function *fn)
{
    return fn->vregs->len;
}

static inline VReg *vreg_of(const Function *fn, Reg reg)
{
    return fn->vregs->pdata[reg_index(reg)];
}

static inline const Operand *reg_operand_of(const RegOperand *reg_operand)
{
    return &reg_operand->instr->operands[reg_operand->index];
}

/* The instruction of its oldest def, or NULL. */
static inline Instr *vreg_first_def(const Function *fn, Reg reg)
{
    return vreg_of(fn, reg)->defs.next->instr;
}

/* Whether any instruction names it. */
static inline bool vreg_has_operands(const Function *fn, Reg reg)
{
    return vreg_first_def(fn, reg) || vreg_of(fn, reg)->uses.next->instr;
}

/* NO_REG if there is none. */
Reg vreg_find_number(const Function *fn, uint32_t number);
Reg vreg_find_name(const Function *fn, Span name);
/* The instruction that holds all of its defs; NULL if there are several or none. */
Instr *vreg_sole_def(const Function *fn, Reg reg);
/* Debug uses count for neither. */
bool vreg_is_used(const Function *fn, Reg reg);
const RegOperand *vreg_sole_use(const Function *fn, Reg reg);

/* These take virtual and physical registers. */
RegClass reg_class(const Function *fn, Reg reg);
Bank reg_banks(const Function *fn, Reg reg);
/* From 1 to 64. */
unsigned reg_parts(const Function *fn, Reg reg);
/* "%5", "%foo" or "$vgpr0_vgpr1". */
Label reg_label(const Function *fn, Reg reg);
/* How many parts of its register a register operand names, and which. */
unsigned operand_width(const Function *fn, const Operand *op);
PartMask operand_parts(const Function *fn, const Operand *op);

/* Instructions. All but the first three also take a draft's instruction. */

/* The next and the previous in layout order, across blocks. */
Instr *instr_after(const Instr *mi);
Instr *instr_before(const Instr *mi);
/* For two in one block. */
static inline bool instr_precedes(const Instr *a, const Instr *b)
{
    return a->order < b->order;
}

static inline bool instr_is(const Instr *mi, OpcodeFlags flags)
{
    return opcode_is(mi->opcode, flags);
}

bool instr_is_debug(const Instr *mi);
bool instr_is_phi(const Instr *mi);
/* COPY, PRED_COPY or WWM_COPY. */
bool instr_is_copy(const Instr *mi);
/* Whether the table has its opcode with that many operands. If not, a pass must leave it alone. */
bool instr_is_understood(const Instr *mi);
/* How many operands come before the first implicit one. */
int instr_explicit_count(const Instr *mi);
/* NULL if it has none of that name. */
const Operand *instr_operand(const Instr *mi, OperandName name);
/* The index of the def that a use is tied to, by the text or by the table, or -1. */
int instr_tied_def(const Instr *mi, int use_index);
/* Whether it reads or writes any part of the register. A call writes what its mask does not keep.
 */
bool instr_reads(const Instr *mi, Reg reg);
bool instr_writes(const Instr *mi, Reg reg);
Candidate instr_candidate(const Function *fn, const Instr *mi);

/* Blocks. Both give NULL for the end of the block. */

Instr *block_first_terminator(const Block *block);
Instr *block_first_after_phis(const Block *block);
