/* A function and its passes as a test for LLVM's lit. */
#pragma once

#include "llc/capture.h"
#include "reduce/failure.h"

typedef struct LitTest {
    const Reduction *reduction;
    const Failure *failure;
    const Llc *llc;           /* NULL unless one of the passes is llc's */
    const GPtrArray *scripts; /* the Lua files that define passes, as the test should name them */
} LitTest;

/* The test passes as things stand. Its checks are of the passes' output, or if the failure is that
 * there is none, of the message. The caller frees it. */
char *lit_test_text(const LitTest *test, GError **error);

/* A shell's command line that shows the failure in a file. The caller frees it. */
char *lit_command_to_fail(const LitTest *test, const char *file);
/* The same for llc alone; NULL unless all of the passes are llc's. */
char *lit_command_of_llc(const LitTest *test, const char *file);
/* The command line that compiles IR with those flags and then runs one command. */
char *lit_command_on_ir(const TargetFlags *target, char *const *flags, const char *command,
                        const char *file);
