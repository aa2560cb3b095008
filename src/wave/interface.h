/* What a function expects to find when it starts: which registers and words hold what. */
#pragma once

#include "function/work_group.h"
#include "wave/address.h"
#include "wave/program.h"

typedef enum __attribute__((packed)) Content {
    CONTENT_UNDEFINED,
    CONTENT_FIXED, /* the `value` */
    /* Data, which could as well be any other. */
    CONTENT_ANY,
    CONTENT_INTEGER, /* if there is a `span`, one of so many from `value` on */
    CONTENT_SHORTS,
    CONTENT_BYTES,
    CONTENT_LONG_LOW,
    CONTENT_LONG_HIGH,
    CONTENT_FLOAT,
    CONTENT_HALVES,
    CONTENT_BFLOATS,
    CONTENT_DOUBLE_LOW,
    CONTENT_DOUBLE_HIGH,
    /* The `value` of a pointer is its alignment, or 0. */
    CONTENT_POINTER_LOW,
    CONTENT_POINTER_HIGH,
    CONTENT_FLAT_POINTER_LOW, /* which may point into LDS or the stack */
    CONTENT_FLAT_POINTER_HIGH,
    CONTENT_LOCAL_POINTER,
    CONTENT_PRIVATE_POINTER,
    /* The `value` says which dword of a buffer's descriptor it is. */
    CONTENT_DESCRIPTOR,
    CONTENT_MAYBE_DESCRIPTOR,
    /* The `value` of ids has a byte for each of x, y and z: 1 + its shift, or 0. */
    CONTENT_GROUP_IDS,
    CONTENT_ITEM_IDS,
    CONTENT_WAVE_ID,
    /* A register whose input has an address of its own, so that it may be in any register. */
    CONTENT_PASSED,    /* the `value` is an index into `passed` */
    CONTENT_PRELOADED, /* the `value` is an offset in the kernarg segment */
} Content;

/* A dword of input. */
typedef struct InputRegister {
    Content content;
    bool is_uniform : 1; /* all lanes have the same */
    bool is_plain : 1;   /* a float that is finite, normal and not zero */
    uint16_t argument;
    uint32_t value, span;
} InputRegister;

/* Where one number or pointer among the arguments is. */
typedef struct ArgumentPlace {
    uint16_t argument;
    uint8_t bytes;
    bool is_float, is_pointer, is_private, per_lane;
    bool is_packed;   /* it may share its register */
    uint64_t address; /* in lane 0 */
} ArgumentPlace;

typedef struct Interface {
    InputRegister registers[DWORD_COUNT];
    GArray *kernarg, *stack, *passed; /* of InputRegister, by dword */
    GArray *places;
    const GArray *constants, *sentinels;
    uint32_t stack_start, stack_argument_bytes;
    uint32_t kernarg_start, implicit_start; /* of the explicit arguments and the hidden ones */
    WorkGroupSize group_size;
    unsigned group_counts[3];
    unsigned wave_size, generation, argument_count;
    bool knows_specials, knows_arguments; /* what the file says of its registers */
    bool is_kernel, has_work_group;
    bool synchronizes; /* so a work-group of one wave would show little */
} Interface;

/* Private memory below this is the caller's. */
static inline uint32_t interface_stack_bottom(const Interface *interface)
{
    return interface->stack_start + interface->stack_argument_bytes;
}

/* The function must be in the state that the program was compiled from. */
Interface *interface_new(const Program *program);
/* For a version that is run on the reference's inputs: it gets each where it expects it. */
Interface *interface_match(const Interface *own, const Interface *reference);
void interface_free(Interface *interface);
