/* Giving registers, blocks and stack objects other numbers, wherever MIR text names them. */
#pragma once

#include "base/diag.h"

#include <stdint.h>

typedef enum Numbered {
    NUMBERED_VREG,
    NUMBERED_BLOCK,
    NUMBERED_STACK,
    NUMBERED_FIXED_STACK,
    NUMBERED_COUNT
} Numbered;

/* A zeroed one changes nothing. A number with no mapping stays, unless another has taken it. */
typedef struct Renumbering {
    struct NumberMap {
        GHashTable *numbers, *taken;
        uint32_t next_free;
    } maps[NUMBERED_COUNT];
} Renumbering;

void renumber_map(Renumbering *renumbering, Numbered kind, uint32_t from, uint32_t to);
void renumber_clear(Renumbering *renumbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Renumbering, renumber_clear)

/* Any part of a function's document. The caller frees the result. */
char *renumber_text(Renumbering *renumbering, Span text);
