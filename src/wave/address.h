/* Where things lie. Everything that a wave is given has an address, even its registers, so that one
 * function of addresses describes all of its inputs. */
#pragma once

#include <stdint.h>

/* The top byte of an address. */
typedef enum Region {
    REGION_ORDINARY,
    REGION_SYMBOLS,
    REGION_SYMBOL_TABLE, /* holds the addresses of symbols */
    REGION_KERNARG,
    REGION_DISPATCH,
    REGION_QUEUE,
    REGION_IMPLICIT_ARGUMENTS,
    REGION_REGISTERS,
    REGION_RESULTS, /* of what is outside the module */
    REGION_IMAGES,
    REGION_NOWHERE, /* what a poison pointer or an undefined descriptor leads to */
    REGION_STRAY,   /* the global memory that an aperture hides */
    REGION_GDS,
    REGION_EXPORTS, /* 2 KB for each target: 32 bytes for each lane, of which four dwords are data
                     */
    REGION_LOCAL = 0x10,
    REGION_PRIVATE = 0x20,
} Region;

enum {
    REGION_SHIFT = 56,
    SYMBOL_SHIFT = 24, /* symbols are this far apart */
    BUFFER_SHIFT = 40, /* and so are the buffers that arguments point to */

    /* Within a lane's private memory. */
    STACK_AT_ENTRY = 0x8000, /* the stack pointer of a function that is not a kernel */
    STACK_FRAME_ROOM = 1 << 17,
    DEEPEST_CALL = 64,
    STACK_END = (DEEPEST_CALL + 3) * STACK_FRAME_ROOM,
    CALLERS_PRIVATE_BYTES = 1 << 17, /* from STACK_END on: what a kernel's pointers may point to */
    STACK_OBJECTS = 1 << 27, /* stack objects that have no place in a frame yet lie from here on, */
    STACK_OBJECT_GAP = 0x53000, /* so far apart that running off one does not reach the next */
};

static inline uint64_t address_in(Region region, uint64_t offset)
{
    return (uint64_t)region << REGION_SHIFT | offset;
}

static inline Region address_region(uint64_t address)
{
    return address >> REGION_SHIFT;
}

static inline uint64_t address_offset(uint64_t address)
{
    return address & ((UINT64_C(1) << REGION_SHIFT) - 1);
}

/* 1 + the number of the argument whose buffer it would be in. An index may be negative, so a buffer
 * reaches both ways from its pointer. */
static inline uint64_t address_buffer(uint64_t address)
{
    return ((address >> (BUFFER_SHIFT - 1)) + 1) >> 1;
}

/* A lane's own memory and its registers keep the lane above the offset. */
static inline uint64_t address_in_lane(Region region, unsigned lane, uint32_t offset)
{
    return address_in(region, (uint64_t)lane << 32 | offset);
}

static inline unsigned address_lane(uint64_t address)
{
    return address >> 32 & 0x3f;
}

static inline uint64_t address_of_register(unsigned dword, unsigned lane)
{
    return address_in_lane(REGION_REGISTERS, lane, 4 * dword);
}
