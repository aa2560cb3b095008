/* The little that a wave needs from the LLVM IR beside a function: what its arguments are, and what
 * the module's variables start as. */
#pragma once

#include "base/span.h"
#include "wave/ops/operation.h"

#include <glib.h>

enum { NOT_A_POINTER = -1 };

/* A number or pointer within a value. */
typedef struct Leaf {
    uint32_t offset;
    uint8_t bytes;
    bool is_float;
    bool packed; /* it is an element of a vector, after the first */
    int address_space;
} Leaf;

typedef struct IrParameter {
    GArray *leaves;
    uint32_t size, alignment;
    bool in_scalars; /* inreg */
    bool in_memory;  /* byval or byref: the leaves are those of what it points to */
} IrParameter;

/* Of IrParameter; NULL if the definition cannot be understood. */
GArray *irtext_parameters(Span module, Span definition);
/* NULL if the variable is not there, has no initial value, or has one that is not plain data. */
GByteArray *irtext_initial_value(Span module, const char *name);
