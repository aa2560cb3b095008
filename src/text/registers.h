/* The `registers:` list. It is too long to give to libyaml: the MIR parser reads it. */
#pragma once

#include "base/patchwork.h"
#include "ir/edit.h"

/* Declares the listed registers. */
bool registers_read(Function *fn, const Section *section, GError **error);
/* Writes the section, brought up to date. If it is NULL, writes one only where one is needed. */
void registers_write(Patchwork *out, const Function *fn, const Section *section,
                     const char *newline);
