/* Telling what kind of file some text is, from its content alone. */
#pragma once

#include "base/input.h"

typedef enum FileKind {
    KIND_UNKNOWN,
    KIND_MIR,
    KIND_IR, /* as text or as bitcode */
    KIND_LOG,
    KIND_IR_LOG, /* a log of passes that has no machine code */
    KIND_ASSEMBLY,
} FileKind;

typedef struct KindGuess {
    FileKind kind;
    bool has_content; /* some line was more than a comment */
    bool has_fence;   /* as Markdown puts round code */
    bool has_slots;   /* some line starts with a slot index */
} KindGuess;

/* Reads only as much as it takes, and leaves that in the input. It refuses binary files. */
bool kind_of_input(Input *input, KindGuess *guess, GError **error);
KindGuess kind_of_text(Span text);
bool kind_is_bitcode(Span text);
