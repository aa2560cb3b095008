/* Where a function finds each of its inputs: the values that the hardware or the ABI provides, and
 * the arguments of its IR signature. Two versions of a function may keep one input in different
 * places, so an input is named here by its meaning. */
#pragma once

#include "llvmir/signature.h"

typedef enum SpecialInput {
    /* A kernel's user SGPRs, in their order. */
    INPUT_SCRATCH_DESCRIPTOR,
    INPUT_DISPATCH_POINTER,
    INPUT_QUEUE_POINTER,
    INPUT_KERNARG_POINTER,
    INPUT_DISPATCH_ID,
    INPUT_FLAT_SCRATCH_INIT,
    INPUT_PRIVATE_SEGMENT_SIZE,

    INPUT_LDS_KERNEL_ID,
    INPUT_GROUP_ID_X,
    INPUT_GROUP_ID_Y,
    INPUT_GROUP_ID_Z,
    INPUT_GROUP_INFO,
    INPUT_SCRATCH_WAVE_OFFSET,
    INPUT_IMPLICIT_ARGUMENT_POINTER,
    INPUT_IMPLICIT_BUFFER_POINTER,
    INPUT_ITEM_ID_X,
    INPUT_ITEM_ID_Y,
    INPUT_ITEM_ID_Z,
    INPUT_WAVE_ID, /* within the work-group */
    SPECIAL_INPUT_COUNT
} SpecialInput;

typedef struct InputField {
    Reg reg;        /* NO_REG if the function is not given it */
    unsigned shift; /* of an id that shares its register */
} InputField;

typedef enum ArgumentHome {
    ARGUMENT_IN_REGISTER,
    ARGUMENT_ON_STACK,
    ARGUMENT_IN_KERNARG,
    ARGUMENT_NOT_PASSED, /* an input of a pixel shader that is switched off */
} ArgumentHome;

/* One leaf of an argument, or one dword of a leaf that has two. */
typedef struct ArgumentPart {
    const IrParameter *parameter; /* NULL for the pointer to a result too large for registers */
    unsigned argument;
    Leaf leaf;
    bool is_high;
    ArgumentHome home;
    uint32_t
        at; /* in bytes: along the line of registers, or into the stack or the kernarg segment */
    /* Counts the dwords that are passed by value, so it is the same wherever they are passed. */
    unsigned ordinal;
} ArgumentPart;

typedef struct FunctionInputs {
    bool knows_specials; /* if not, the file does not say what the live-in registers mean */
    InputField specials[SPECIAL_INPUT_COUNT];

    GArray *parameters; /* of IrParameter; NULL if there is no signature */
    GArray *parts;      /* of ArgumentPart, in order */
    IrParameter result;
    GArray *result_parts;    /* of ArgumentPart; empty unless it is returned in registers */
    uint32_t kernarg_start;  /* of the explicit arguments */
    uint32_t implicit_start; /* of the hidden ones, in the kernarg segment */
    /* These SGPRs hold the kernarg segment's dwords from kernarg_start on. */
    unsigned first_preloaded, preloaded_count;
} FunctionInputs;

/* It lasts until an EVENT_HEADER. */
const FunctionInputs *function_inputs_of(Function *fn);
/* The arguments and result of any function of the caller's module, also one that is only declared.
 */
FunctionInputs *function_inputs_of_callee(Function *caller, IrFunction callee);
void function_inputs_free(FunctionInputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionInputs, function_inputs_free)
