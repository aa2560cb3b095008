/* What an IR function's definition and attribute group say. Get the IrFunction from
 * ir_function_of(fn) or ir_find_function; one with no definition has no attributes. */
#pragma once

#include "llvmir/module.h"

typedef enum CallingConv {
    CC_C, /* any ordinary function: also fastcc and coldcc, and one with no IR */
    CC_KERNEL,
    CC_GFX,
    CC_GFX_WHOLE_WAVE,
    CC_VS, /* the graphics stages, to CC_PS */
    CC_LS,
    CC_HS,
    CC_ES,
    CC_GS,
    CC_PS,
    CC_CS,
    CC_CS_CHAIN,
    CC_CS_CHAIN_PRESERVE,
} CallingConv;

CallingConv ir_calling_convention(IrFunction function);
/* "amdgpu_kernel", "amdgpu_ps" and so on; "" for CC_C. */
const char *calling_conv_name(CallingConv convention);

static inline bool calling_conv_is_shader(CallingConv convention)
{
    return convention >= CC_VS;
}

/* Kernels, and the shaders that the hardware starts. */
static inline bool calling_conv_is_entry(CallingConv convention)
{
    return convention == CC_KERNEL || (convention >= CC_VS && convention <= CC_CS);
}

/* A string attribute such as "amdgpu-ieee"="false", by its name without quotes. One that has no
 * value gives an empty span. `value` may be NULL. */
bool ir_attribute(IrFunction function, const char *name, Span *value);
/* The numbers in one such as "64,256". It returns how many it read, at most `limit`: 0 if the
 * attribute is absent, or is not a list of numbers. */
unsigned ir_attribute_numbers(IrFunction function, const char *name, unsigned *numbers,
                              unsigned limit);
/* A bare word of the function itself, not of a parameter: "internal", "norecurse", "optnone". */
bool ir_has_keyword(IrFunction function, const char *word);
/* Whether its linkage is internal or private. */
bool ir_has_local_linkage(IrFunction function);
/* The node of an attachment such as `!dbg !7`, as written; the kind is "dbg". Empty if none. */
Span ir_attachment(IrFunction function, const char *kind);
