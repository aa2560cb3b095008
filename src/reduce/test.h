/* The lit test that `reduce` writes. */
#pragma once

#include "reduce/failure.h"

/* Puts RUN lines that provoke the failure before the MIR. `force` is as for file_create. */
bool reduce_write_test(const Failure *failure, const TargetFlags *target, const char *mir,
                       const char *path, bool force, GError **error);
