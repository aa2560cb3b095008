/* What the steps that reach memory share. */
#pragma once

#include "wave/run/steps.h"

/* Where each lane's access goes, as a flat address. */
typedef struct Addresses {
    uint64_t of[LANES];
    LaneMask lanes, undefined, on_stack;
    LaneMask clipped;    /* these fail a range check, wholly or in part */
    uint8_t room[LANES]; /* how many bytes of a clipped access pass it */
} Addresses;

static inline unsigned access_dwords(const Access *access)
{
    return (access->bytes + DWORD_BYTES - 1) / DWORD_BYTES;
}

/* address.c */
/* The lanes that take part: for a scalar access, one. */
LaneMask access_lanes(const Machine *machine, const Step *step);
/* What a pointer of that space stands for in a lane. */
uint64_t access_flat_address(Space space, uint64_t pointer, unsigned lane);
/* `access` is the step's own, or a copy with the size that a descriptor has given it. */
void access_locate(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                   Addresses *addresses);

/* memory.c */
void access_load(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                 Lanes *data);
void access_store(Machine *machine, const Step *step, const Access *access, LaneMask lanes,
                  const Lanes *const *data, unsigned bytes);
/* For memory that something other than an instruction reads or writes. */
void access_read(Machine *machine, const Addresses *addresses, unsigned dwords, Lanes *data);
void access_write(Machine *machine, const Addresses *addresses, unsigned bytes, const Lanes *data);

/* effects.c. `data` is NULL for a load. */
void effects_add_volatile(Machine *machine, const Access *access, const Addresses *addresses,
                          const Lanes *const *data);
