/* What a function's YAML keys say. Values are parsed when first asked for. */
#pragma once

#include "ir/ir.h"

#include <jansson.h>

/* NULL if the document lacks the key. */
const Section *header_section(const Function *fn, const char *key);
/* The value of a top-level key, in which every scalar is a string; NULL if it is absent or is not
 * YAML. It is lent until the header changes. */
json_t *header_value(Function *fn, const char *key);
/* One member of such a value, parsed without the rest. */
json_t *header_member(Function *fn, const char *key, const char *member);
/* A top-level boolean such as tracksRegLiveness. */
bool header_flag(const Function *fn, const char *key, bool fallback);
/* A scalar under machineFunctionInfo, or NULL; and one that names a register, or NO_REG. */
const char *header_info(Function *fn, const char *key);
Reg header_info_reg(Function *fn, const char *key);
/* The physical register in a scalar such as '$sgpr4', or NO_REG. */
Reg header_reg(const json_t *scalar);

/* A pending edit that replaces or adds a section. The text is all of it: "isSSA: false\n".
 * NULL removes the section. */
void header_set(Function *fn, const char *key, const char *text);
