/* The types of an IR function's parameters and result, and what a module's variables start as. */
#pragma once

#include "llvmir/module.h"

enum { NOT_A_POINTER = -1 };

/* A number or pointer within a value. One of more than 64 bits is several leaves, and a buffer
 * pointer is one for each dword. */
typedef struct Leaf {
    uint32_t offset; /* in memory */
    uint8_t bytes, bits;
    uint8_t part; /* of a buffer pointer: which dword it is */
    bool is_float, is_bfloat;
    bool packed; /* it is an element of a vector, after the first */
    int address_space;
} Leaf;

typedef struct IrParameter {
    GArray *leaves;
    uint32_t size, alignment;
    Span name;       /* with its sigil, or empty */
    bool in_scalars; /* inreg */
    bool is_hidden;  /* a hidden kernel argument that is preloaded */
    /* For byval, and for a kernel's byref, the leaves are those of what it points to. */
    bool in_memory;

    /* What its attributes promise of its value. */
    bool is_extended;  /* zeroext or signext, so it fills its register */
    bool is_signed;    /* signext */
    bool is_read_only; /* nothing is written through it */
    uint32_t pointee_alignment;
    uint32_t least, span; /* an integer is one of `span` values from `least` on; 0 for any */
    bool excludes_float_classes;
} IrParameter;

/* Of IrParameter; NULL if the definition cannot be understood. */
GArray *ir_parameters(IrModule *ir, IrFunction function);
/* Only its leaves, which the caller frees, and its extension are set. It has no leaves if it is
 * void or cannot be understood. */
IrParameter ir_result(IrModule *ir, IrFunction function);
/* Whether the function's body names the parameter, or is not known. */
bool ir_parameter_is_used(IrModule *ir, IrFunction function, const IrParameter *parameter);
/* NULL if the variable is not there, has no initial value, or has one that is not plain data. */
GByteArray *ir_initial_value(IrModule *ir, const char *name);
