/* Hashing, for the keys by which instructions are paired. */
#pragma once

#include <stdint.h>

static inline uint64_t key_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
