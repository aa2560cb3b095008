/* What a function expects to find when it starts: which registers and words hold what. */
#pragma once

#include "wave/address.h"
#include "wave/program.h"

typedef enum __attribute__((packed)) Content {
    CONTENT_UNDEFINED,
    CONTENT_FIXED, /* the port's value */
    CONTENT_ANY,
    CONTENT_INTEGER,
    CONTENT_LONG_LOW,
    CONTENT_LONG_HIGH,
    CONTENT_FLOAT,
    CONTENT_HALVES,
    CONTENT_DOUBLE_LOW,
    CONTENT_DOUBLE_HIGH,
    CONTENT_POINTER_LOW,
    CONTENT_POINTER_HIGH,
    CONTENT_LOCAL_POINTER,
    CONTENT_PRIVATE_POINTER,
    CONTENT_GROUP_ID,
    CONTENT_WORK_ITEM, /* the value has a byte for each of x, y and z: 1 + its shift, or 0 */
} Content;

/* A dword of input. */
typedef struct InputRegister {
    Content content;
    uint16_t argument;
    uint32_t value;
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
    GArray *kernarg, *stack; /* of InputRegister, by dword */
    GArray *places;
    const GArray *constants, *sentinels;
    const RegMask *callee_saved; /* NULL if it owes its caller no registers */
    uint32_t stack_start, stack_argument_bytes;
    unsigned wave_size, most_work_items, argument_count;
    bool is_kernel, is_pixel_shader;
} Interface;

/* Private memory below this is the caller's. */
static inline uint32_t interface_stack_bottom(const Interface *interface)
{
    return interface->stack_start + interface->stack_argument_bytes;
}

/* The function must be in the state that the program was compiled from. */
Interface *interface_new(const Program *program);
void interface_free(Interface *interface);
