/* One state of a function, compiled to a list of small steps. It stays as it is when the function
 * changes, so two states can run side by side. */
#pragma once

#include "ir/module.h"
#include "wave/ops/payload.h"

typedef struct Machine Machine;
typedef struct Step Step;
typedef struct Library Library;

/* Where the mode register's bits for denormals start. Those for rounding lie below. */
enum { MODE_DENORMALS = 4 };

/* Registers are numbered slots of a dword, scalar or vector. The physical ones come first, in the
 * order of target/reg.h; then those that steps of one instruction pass values in; then the rest. */
enum {
    PHYSICAL_SCALARS = DWORD_VGPR0,
    PHYSICAL_VECTORS = DWORD_COUNT - DWORD_VGPR0,
    TEMPORARY_SLOTS = 16,
    SLOT_EXEC = (REG_EXEC & 0xffff) / 2,
    SLOT_VCC = (REG_VCC & 0xffff) / 2,
    SLOT_MODE = (REG_MODE & 0xffff) / 2,
    SLOT_SCC = (REG_SCC & 0xffff) / 2,
    SLOT_M0 = (REG_M0 & 0xffff) / 2,
    SLOT_STACK_POINTER = DWORD_SGPR0 + 32,
};

typedef enum __attribute__((packed)) RefKind {
    REF_NONE, /* reads as zero, and swallows what is written */
    REF_CONSTANT,
    REF_SCALAR,
    REF_VECTOR,
    REF_OBJECT,      /* the address of the stack object whose index is in `slot` */
    REF_LANES_BELOW, /* each lane's mask of those before it; `slot` says which half */
} RefKind;

enum {
    REF_UNDEF = 1 << 0,
    REF_MASK = 1 << 1,    /* a scalar with a bit for each lane */
    REF_BOOLEAN = 1 << 2, /* a vreg_1 */
    REF_NEGATE = 1 << 3,
    REF_ABSOLUTE = 1 << 4,
    REF_SIGNED = 1 << 5, /* a field is extended by its sign */
    /* Writing a field keeps the rest of its dword, unless: */
    REF_CLEARS = 1 << 6,
    REF_SPOILS = 1 << 7,
};

/* Where a step reads or writes. */
typedef struct Ref {
    RefKind kind : 4;
    uint16_t dwords : 12;
    uint8_t first_byte : 4, bytes : 4; /* a field of one dword, if `bytes` is not zero */
    uint8_t flags;
    uint32_t slot;
    int64_t constant;
} Ref;

typedef enum __attribute__((packed)) Space {
    SPACE_GLOBAL,
    SPACE_FLAT,
    SPACE_LOCAL, /* the base, if there is one, is a limit */
    SPACE_PRIVATE,
    SPACE_BUFFER, /* the base is a descriptor */
    SPACE_GDS,
    SPACE_NOWHERE, /* through a poison pointer; the base is the number of its address space */
} Space;

/* The inputs of a step that reaches memory. */
enum { IN_BASE, IN_INDEX, IN_SCALAR_OFFSET, IN_RECORD, IN_DATA, IN_DATA2, ACCESS_INPUTS };

/* What a memory operand says that an access cannot meet. Each number is 1 + a metadata node's. */
typedef struct AliasInfo {
    uint16_t type, scope;
    bool is_invariant;
} AliasInfo;

typedef struct Access {
    const Operation *atomic;
    int32_t offset;
    AliasInfo alias_info;
    Space space;
    uint8_t bytes;
    uint8_t scale;        /* of the index and the scalar offset */
    uint8_t scalar_shift; /* to the right: a stack pointer may count bytes of the whole wave */
    uint8_t format;       /* of a typed buffer access */
    bool has_format : 1, is_half : 1;
    bool is_shared : 1; /* all lanes see the store at once */
    bool signed_index : 1;
    bool signed_result : 1; /* of a byte or short */
    bool scalar : 1;        /* it happens once, whatever exec is */
    bool is_atomic : 1, is_volatile : 1;
} Access;

typedef struct PointerArgument {
    Ref value;
    Space space;
    bool is_written;
    uint16_t argument;
} PointerArgument;

/* A result that the callee promises to extend to its register. */
typedef struct ExtendedResult {
    Ref ref;
    uint8_t bits;
    bool is_signed;
} ExtendedResult;

typedef struct CallSite {
    const char *callee; /* NULL if only its address tells */
    const RegMask *mask;
    const Ref *results;
    const Ref *shown; /* the parts of the arguments that mean something to a callee outside */
    const PointerArgument *pointers;
    const ExtendedResult *extended;
    unsigned result_count, shown_count, pointer_count, extended_count;
    bool is_tail, is_chain, has_special_inputs;
} CallSite;

typedef void StepRun(Machine *machine, const Step *step);

struct Step {
    StepRun *run;
    Instr *mi; /* NULL for the step that opens a block */
    Ref out, flag;
    const Ref *in;
    const void *payload; /* what only its `run` understands, in the program's arena */
    uint16_t count;
    bool begins;     /* its instruction */
    bool whole_wave; /* it ignores exec */
    bool gated;      /* it acts only in the lanes that the shuffle before it could serve */
    union {
        Arithmetic arithmetic;
        Access access;
        Permutation permutation;
        const CallSite *call;
        const char *words; /* why it stops the run, or what it shows to the outside */
        uint32_t block;    /* an index into the program's blocks */
        uint64_t tag;      /* tells one modelled function from another */
    };
};

typedef struct StackObject {
    uint32_t id;
    int32_t offset; /* from the stack pointer at entry, if it is fixed or the frame is laid out */
    int32_t local_offset;
    uint32_t size, alignment;
    bool fixed, has_local_offset, is_spill_slot;
} StackObject;

typedef struct VirtualSlots {
    uint32_t first;
    RefKind kind; /* REF_NONE if the register is never named */
    uint8_t flags;
    uint16_t parts;
} VirtualSlots;

typedef struct Program {
    Function *fn;
    Library *library;
    unsigned wave_size;
    GArray *steps, *objects;
    GArray *blocks;      /* of uint32_t: the index of the first step of each */
    GArray *names[2];    /* for each scalar and vector slot, a number that other states agree on */
    VirtualSlots *vregs; /* by index */
    unsigned vreg_count;
    GArray *constants; /* of int64_t: those that it compares with or computes with */
    GArray *sentinels; /* of uint32_t: the unusual ones that it tests for, each once */
    Arena arena;

    Instr *unsupported; /* the first that cannot be run */
    const char *why_unsupported;
    uint64_t modelled;       /* sums up the opcodes that are stood in for by a hash */
    uint32_t argument_bytes; /* on the stack */
    uint32_t frame_alignment;
    const RegMask *preserved; /* what it must keep for its caller; NULL until it has a prologue */
    unsigned stack_shift;     /* from the stack pointer to a lane's address */
    bool has_frame;           /* its stack objects are plain addresses by now */
    bool adjusts_stack;       /* for calls, in pseudos that are yet to be lowered */
    bool has_addressable_objects;
    bool has_dynamic_objects;
    bool keeps_fences;       /* it is known to be from before the memory legalizer */
    bool is_generic;         /* it has generic instructions */
    bool synchronizes;       /* it has a barrier, or calls a function that may */
    bool has_illegal_copies; /* from vector to scalar registers */
} Program;

/* The functions and variables of a module, as programs refer to them. */
Library *library_new(Module *module);
void library_free(Library *library);

/* The function's present state, compiled when first asked for; NULL if the module lacks it. */
const Program *library_program(Library *library, const char *name);
uint64_t library_address(Library *library, const char *name);
/* NULL if no symbol has that address. */
const char *library_name(const Library *library, uint64_t address);
/* Whether the address is in a variable that has an initial value. */
bool library_read(Library *library, uint64_t address, uint32_t *value);

/* The library must outlast it. */
Program *program_compile(Function *fn, Library *library);
void program_free(Program *program);

/* REF_NONE if the program never names the register, or it has no such part. */
Ref program_ref(const Program *program, Reg reg, SubReg subreg);

/* The reverse. *dword counts within the ref, and then within the register. */
Reg program_register(const Program *program, const Ref *ref, unsigned *dword);

typedef enum Support { SUPPORT_NONE, SUPPORT_MODELLED, SUPPORT_EXACT } Support;
Support opcode_support(Opcode opcode);
/* The first pattern in the table of control opcodes that matches none; its start is NULL if all do.
 */
Span program_stale_pattern(void);

static inline const Step *program_step(const Program *program, size_t index)
{
    return &g_array_index(program->steps, Step, index);
}

static inline const StackObject *program_object(const Program *program, size_t index)
{
    return &g_array_index(program->objects, StackObject, index);
}
