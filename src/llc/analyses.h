/* Sparing llc the work of printing a function round passes that cannot change it. Under
 * -print-changed it prints before and after each, and a third of the passes are such analyses. */
#pragma once

#include "llc/capture.h"

bool analyses_include(const char *pass);
/* A -filter-passes flag that names all other passes of the compile's pipeline, or NULL if llc will
 * not list them. It costs a start of llc. The caller frees it. */
char *analyses_filter(const Capture *capture, const TargetFlags *target);
