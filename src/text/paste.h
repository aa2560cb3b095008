/* Code as people paste it: in a Markdown fence, or cut from a dump with its slot indexes. What is
 * taken out leaves blanks, so that errors still name the right line. */
#pragma once

#include "base/source.h"

bool paste_is_fence(Span line);
/* The first fenced block that holds MIR or IR, and how many do. Failing that, the first that has
 * no label or the label "mir". NULL if there is none. */
Source *paste_unfence(const Source *markdown, unsigned *count);

/* The length of the slot index that starts a line, as in "1232B", or 0. */
size_t paste_slot_length(Span line);
/* Without slot indexes, and without the lines that come before the first block of a dump. */
Source *paste_drop_slots(const Source *body);
