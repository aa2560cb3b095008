/* What llc's assembly says of one function, in a form that two compiles can be compared in. */
#pragma once

#include "base/diag.h"

typedef enum AssemblyPart {
    ASSEMBLY_CODE,       /* instructions and labels, with the labels numbered in order */
    ASSEMBLY_DESCRIPTOR, /* the kernel descriptor, and the symbols that count its resources */
    ASSEMBLY_METADATA,
    ASSEMBLY_PART_COUNT
} AssemblyPart;

typedef struct Assembly {
    GPtrArray *parts[ASSEMBLY_PART_COUNT]; /* of lines, with no comments */
    unsigned instr_count;
} Assembly;

void assembly_read(Assembly *assembly, Span text, const char *function);
void assembly_clear(Assembly *assembly);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Assembly, assembly_clear)

/* The lines that only one has, each with "- " or "+ " before it; for code that differs only in
 * order, the first line where it does. Empty if that part is the same. */
GPtrArray *assembly_differences(const Assembly *before, const Assembly *after, AssemblyPart part);
