/* The sizes of work-group that a function is compiled for. */
#pragma once

#include "ir/ir.h"

enum { LARGEST_WORK_GROUP = 1024 };

typedef struct WorkGroupSize {
    unsigned least, most; /* work-items */
    bool is_given;        /* by amdgpu-flat-work-group-size; if not, these are LLVM's defaults */
    unsigned required[3]; /* reqd_work_group_size's x, y and z, or all 0 */
} WorkGroupSize;

WorkGroupSize work_group_size_of(const Function *fn);
