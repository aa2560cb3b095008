/* All that one wave is given. Memory has no bounds: each word is worked out from the seed and its
 * address when it is first read, so the same few numbers feed any version of the function. */
#pragma once

#include "wave/interface.h"

enum { INPUT_GROUPS = 128 };

typedef struct Patch {
    uint64_t address;
    uint32_t value;
} Patch;

typedef struct Inputs {
    const Interface *interface;
    uint64_t seed;
    LaneMask exec;
    uint8_t rolls[INPUT_GROUPS]; /* pick the kind of values in each argument and buffer */
    uint16_t group_size[3];
    uint16_t first_work_item;
    bool uniform;        /* every lane has the same arguments */
    bool all_waves;      /* of the work-group run, and not just that work-item's */
    bool lockstep;       /* a lane sees the others' stores at once; see memory.h */
    GHashTable *patches; /* the set of each Patch, a word that is set outright; or NULL */
    uint64_t patched;    /* a quick test of whether an address may be among them */
} Inputs;

/* Seed 0 is the plain wave: all lanes, the first work-group, and lane n is work-item n. */
void inputs_init(Inputs *inputs, const Interface *interface, uint64_t seed);
void inputs_copy(Inputs *to, const Inputs *from);
void inputs_clear(Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)
/* How many waves a run on them has. */
unsigned inputs_wave_count(const Inputs *inputs);
/* Gives a few arguments and buffers another kind of values. */
void inputs_vary(Inputs *inputs, uint64_t random);

/* Makes every integer one from 0 to 3, for the shortest loops. */
void inputs_make_tiny(Inputs *inputs);
/* Fills about half of the buffers and other kinds of memory with random bits. */
void inputs_enrich(Inputs *inputs, uint64_t random);
/* Sets some bytes at any alignment. */
void inputs_patch(Inputs *inputs, uint64_t address, uint64_t value, unsigned bytes);

/* For the rest, the address is a multiple of four. */
bool inputs_is_patched(const Inputs *inputs, uint64_t address);
uint32_t inputs_word(const Inputs *inputs, uint64_t address);
/* Whether it is data, that could as well be another value, and not a pointer or an id. */
bool inputs_is_free(const Inputs *inputs, uint64_t address);
