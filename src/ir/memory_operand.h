/* What follows "::" on an instruction, as values: LLVM's MachineMemOperand.
 *
 * An instruction keeps the text, so that reading and writing a file costs nothing here. It is
 * parsed when asked for, with no allocation, and the spans point into that text. */
#pragma once

#include "ir/ir.h"

typedef enum AddressSpace {
    ADDRSPACE_FLAT = 0, /* also what an operand that names none has */
    ADDRSPACE_GLOBAL = 1,
    ADDRSPACE_REGION = 2, /* GDS */
    ADDRSPACE_LOCAL = 3,  /* LDS */
    ADDRSPACE_CONSTANT = 4,
    ADDRSPACE_PRIVATE = 5,
    ADDRSPACE_CONSTANT_32BIT = 6,
    ADDRSPACE_BUFFER_FAT_POINTER = 7,
    ADDRSPACE_BUFFER_RESOURCE = 8,
    ADDRSPACE_BUFFER_STRIDED_POINTER = 9,
} AddressSpace;

typedef enum AtomicOrdering {
    ORDERING_NOT_ATOMIC,
    ORDERING_UNORDERED,
    ORDERING_MONOTONIC,
    ORDERING_ACQUIRE,
    ORDERING_RELEASE,
    ORDERING_ACQ_REL,
    ORDERING_SEQ_CST,
} AtomicOrdering;

/* From the narrowest to the widest. */
typedef enum SyncScope {
    SYNCSCOPE_SINGLE_THREAD,
    SYNCSCOPE_WAVEFRONT,
    SYNCSCOPE_WORKGROUP,
    SYNCSCOPE_CLUSTER,
    SYNCSCOPE_AGENT,
    SYNCSCOPE_SYSTEM,
} SyncScope;

enum {
    MEM_LOAD = 1 << 0,
    MEM_STORE = 1 << 1,
    MEM_VOLATILE = 1 << 2,
    MEM_NON_TEMPORAL = 1 << 3,
    MEM_DEREFERENCEABLE = 1 << 4,
    MEM_INVARIANT = 1 << 5,
    MEM_NO_CLOBBER = 1 << 6,        /* "amdgpu-noclobber" */
    MEM_LAST_USE = 1 << 7,          /* "amdgpu-last-use" */
    MEM_ONE_ADDRESS_SPACE = 1 << 8, /* its scope ends in "one-as" */
};

/* What the address is an offset from. */
typedef enum MemBase {
    MEM_BASE_UNKNOWN,
    MEM_BASE_IR_VALUE,     /* %ir.name */
    MEM_BASE_GLOBAL,       /* @name */
    MEM_BASE_CONSTANT,     /* an IR constant in backquotes, such as `ptr addrspace(1) poison` */
    MEM_BASE_STACK_OBJECT, /* %stack.N */
    MEM_BASE_FIXED_OBJECT, /* %fixed-stack.N */
    MEM_BASE_STACK,        /* "stack": the arguments of a call */
    MEM_BASE_PSEUDO,       /* got, constant-pool, jump-table, call-entry or custom */
} MemBase;

typedef struct MemOperand {
    Span text; /* all of it, with its parentheses */
    unsigned flags;
    AtomicOrdering ordering, failure_ordering; /* only a cmpxchg has the second */
    SyncScope scope;
    Span type;     /* "s32", "p1", "<4 x s16>"; empty if only a size is written, or none */
    uint64_t bits; /* 0 if the size is unknown */
    uint64_t alignment, base_alignment; /* in bytes, at least 1 */
    AddressSpace address_space;
    MemBase base;
    Span name;       /* of the value, global, object or pseudo-source, with no sigil or quotes */
    uint32_t object; /* the N of a stack object */
    int64_t offset;
    /* Metadata as written, such as "!7", or empty. Two are the same node if span_equals says so. */
    Span tbaa, alias_scope, noalias, noalias_address_spaces, range;
} MemOperand;

/* Takes the next operand off the front of *rest. It returns false at the end, and at text that is
 * not a memory operand. */
bool memory_operand_next(Span *rest, MemOperand *operand);

static inline Span memory_operands_text(const Instr *mi)
{
    return span_of(mi->memory ? mi->memory : "");
}

/* `mem` is a MemOperand, not a pointer. `break` and `continue` work. */
#define FOR_MEMORY_OPERANDS(mem, mi)                                                               \
    for (Span mem##_rest = memory_operands_text(mi); mem##_rest.start; mem##_rest.start = NULL)    \
        for (MemOperand mem; memory_operand_next(&mem##_rest, &(mem));)

/* The first one. It returns false if there is none. */
bool memory_operand_first(const Instr *mi, MemOperand *operand);
/* The flags of all its operands together. */
unsigned memory_operand_flags(const Instr *mi);
/* Whether any of its operands is in that address space. */
bool memory_operand_in_space(const Instr *mi, AddressSpace space);

static inline uint64_t memory_operand_bytes(const MemOperand *operand)
{
    return (operand->bits + 7) / 8;
}

/* As MIR spells them: "acquire", or NULL if not atomic; "agent", or "system". */
const char *atomic_ordering_name(AtomicOrdering ordering);
const char *sync_scope_name(SyncScope scope);

unsigned address_space_pointer_bits(AddressSpace space);
/* The size of a low-level type such as "s32", "p3" or "<2 x s16>"; 0 if it is none. */
uint64_t low_level_type_bits(Span type);
