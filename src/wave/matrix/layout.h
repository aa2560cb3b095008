/* Where the elements of a matrix are.
 *
 * Every layout is the same idea. The wave is cut into groups of lanes. Within a group, each lane
 * has one row of A, or one column of B, C or D. The other index (k, or the row of C and D) is dealt
 * out to the groups like cards, some consecutive values at a time, and each lane packs what it is
 * dealt into its registers in order. */
#pragma once

#include "wave/matrix/matrix.h"

typedef struct Deal {
    uint8_t run;     /* how many consecutive values a group gets in its turn */
    uint8_t groups;  /* how many take turns; with one, every group holds all the values */
    bool alternates; /* the turns go to groups 0, 2, 1 and 3 */
} Deal;

typedef struct MatrixLayout {
    Deal a, b, d;    /* a sparse A is dealt by its packed elements, and its index with it */
    unsigned blocks; /* an MFMA may make several products, side by side in each group of A and B */
    unsigned
        blocks_abreast; /* how many of them are side by side in D; the rest follow in registers */
} MatrixLayout;

typedef struct Dealt {
    unsigned group, element;
} Dealt;

static inline Dealt deal_place(Deal deal, unsigned index)
{
    unsigned turn = index / deal.run, group = turn % deal.groups;
    return (Dealt){deal.alternates ? group >> 1 | (group & 1) << 1 : group,
                   turn / deal.groups * deal.run + index % deal.run};
}

/* `d_dwords` tells how many blocks there are. It fails if the GPU has no such instruction. */
bool matrix_layout(const Gpu *gpu, const MatrixKind *kind, unsigned d_dwords, MatrixLayout *layout);

/* The lane whose part of B is used in place of this one's. */
unsigned matrix_blgp_lane(unsigned blgp, unsigned lane);
