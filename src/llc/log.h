/* Opening a saved log of llc's or clang's passes. */
#pragma once

#include "base/input.h"
#include "ir/module.h"

/* It goes on from what the input has read. A log may be far larger than its history, so it is never
 * held whole. */
Module *log_read(Input *input, const TargetFlags *flags, GError **error);
