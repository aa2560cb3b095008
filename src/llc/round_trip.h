/* Running llc's passes on a function, and taking back what they do. */
#pragma once

#include "compare/adopt.h"
#include "llc/capture.h"

/* The passes are named as for -run-pass. Their work becomes pending edits. */
bool round_trip_passes(const Llc *llc, Function *fn, const char *passes, EditCounts *counts,
                       GError **error);
