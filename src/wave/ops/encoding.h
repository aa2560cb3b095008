/* What an instruction's encoding does to its sources before the operation, and to its result. */
#pragma once

#include "wave/compile/compile.h"

typedef struct Sources {
    Ref refs[MAX_SOURCES];
    unsigned modifiers[MAX_SOURCES];
    bool has_modifiers;
    unsigned count;
} Sources;

static inline const Operation *meaning_shape(const Meaning *meaning)
{
    return meaning->value ? meaning->value : meaning->flag;
}

/* The sources of a meaning, from explicit operands at *index on and from those that it implies. */
Sources encoding_take_sources(Compiler *compiler, const Meaning *meaning, int *index);
/* The same, for an instruction with one meaning. */
Sources encoding_sources(Compiler *compiler, const Meaning *meaning);
/* Shuffles the first source if the instruction has DPP, and says so: its step is then gated. */
bool encoding_shuffle(Compiler *compiler, Ref *source);
/* Applies SDWA, op_sel, neg and abs. */
void encoding_modify(Compiler *compiler, const Meaning *meaning, Sources *sources);
Ref encoding_signs(Ref ref, unsigned modifiers);
Ref encoding_sdwa_source(Compiler *compiler, Ref ref, unsigned source);

/* Where the value goes, and where the carry or comparison does. Either may be REF_NONE. */
Ref encoding_result(Compiler *compiler, const Meaning *meaning);
Ref encoding_flag(Compiler *compiler, const Meaning *meaning);
Ref encoding_half_result(Compiler *compiler, Ref out);
/* Gives the step the instruction's clamp, omod and rounding. */
void encoding_finish(Compiler *compiler, const Meaning *meaning, Step *step);
bool encoding_defines(Opcode opcode, Reg reg);

static inline Ref ref_as_mask(Ref ref)
{
    return ref.kind == REF_VECTOR ? ref : ref_with(ref, REF_MASK);
}
