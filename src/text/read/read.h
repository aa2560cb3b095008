/* Reading MIR. */
#pragma once

#include "ir/edit.h"
#include "ir/module.h"

/* A .mir file, or a bare function body. It fails only if no function can be read: the faults of
 * single functions are in module->errors. */
Module *read_module(Source *source, const TargetFlags *flags, GError **error);

/* Takes each function as soon as it is read, after which it is freed. Work that needs one at a time
 * then stays in the cache, and in the memory of the largest. Failing ends the reading. */
typedef struct FunctionSink {
    bool (*take)(Function *fn, void *data, GError **error);
    void *data;
} FunctionSink;

/* The sink may be NULL. A bare body does not go to it, and stays in the module. */
Module *read_module_into(Source *source, const TargetFlags *flags, const FunctionSink *sink,
                         GError **error);

/* Fills an empty function from the text of a body, which starts on that line of the source.
 * Instructions may also be spelled as in llc's dumps: see parse_instr. */
bool read_body(Function *fn, Source *source, Span body, unsigned first_line, GError **error);

/* The first RUN line at the top of its file that runs llc, or mirdbg in its place, with the lines
 * that continue it; or an empty span. */
Span read_run_line(const Module *module);
/* Sets module->flags from those given, and where they are silent from the first llc RUN line. */
void read_target_flags(Module *module, const TargetFlags *given);
/* Takes a word such as -mcpu=gfx900, and returns whether it is one of those flags. */
bool read_target_flag(TargetFlags *flags, const char *word);
/* The complaint about a name that is no GPU's, with any that is spelled like it. */
Label read_unknown_gpu(const char *cpu);
/* Decides fn->gpu from its module's flags and its IR attributes. */
void read_choose_gpu(Function *fn, bool cpu_from_run_line);

/* One instruction, for a function that exists. Registers that are new to it are declared, and
 * written classes applied, as pending edits. Implicit operands are not added.
 *
 * It also takes what llc's dumps have: classes on uses, all ties, <regmask ...> and the bracketed
 * operands of inline asm. A dump's slot index is the caller's to strip. */
bool parse_instr(Function *fn, Source *source, Span text, Draft *draft, GError **error);
bool parse_operand(Function *fn, Source *source, Span text, Operand *operand, GError **error);
/* "%5", "%foo" or "$vgpr0", which must exist. */
bool parse_reg(const Function *fn, const char *text, Reg *reg, GError **error);
