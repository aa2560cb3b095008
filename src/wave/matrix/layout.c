#include "wave/matrix/layout.h"

enum { ANY = 0, DENSE = 0, SPARSE = 1, WMMA_GROUP = 16 };
enum { MOST_BITS = 256 }; /* of an MFMA's source in a lane */

typedef struct WmmaLayout {
    uint8_t generation, wave_size, sparse, bits, k;
    Deal a, b, d;
} WmmaLayout;

#define TWO(run) {run, 2, false}
#define FOUR(run) {run, 4, false}
#define ALTERNATE(run) {run, 4, true}
#define REPEATED {16, 1, false}

static const WmmaLayout wmma_layouts[] = {
    {11, 32, DENSE, ANY, 16, REPEATED, REPEATED, TWO(1)},
    {11, 64, DENSE, ANY, 16, REPEATED, REPEATED, FOUR(1)},

    {12, 32, DENSE, 16, 16, TWO(4), TWO(4), TWO(8)},
    {12, 32, DENSE, 8, 16, TWO(8), TWO(8), TWO(8)},
    {12, 32, DENSE, 4, 16, TWO(8), TWO(8), TWO(8)},
    {12, 32, DENSE, 4, 32, TWO(16), TWO(16), TWO(8)},
    {12, 32, SPARSE, 16, 32, TWO(4), TWO(8), TWO(8)},
    {12, 32, SPARSE, 8, 32, TWO(8), TWO(16), TWO(8)},
    {12, 32, SPARSE, 4, 32, TWO(8), TWO(16), TWO(8)},
    {12, 32, SPARSE, 4, 64, TWO(16), TWO(32), TWO(8)},

    {12, 64, DENSE, 16, 16, FOUR(4), FOUR(4), ALTERNATE(4)},
    {12, 64, DENSE, 8, 16, ALTERNATE(4), ALTERNATE(4), ALTERNATE(4)},
    {12, 64, DENSE, 4, 16, TWO(8), TWO(8), ALTERNATE(4)},
    {12, 64, DENSE, 4, 32, ALTERNATE(8), ALTERNATE(8), ALTERNATE(4)},
    {12, 64, SPARSE, 16, 32, FOUR(4), FOUR(8), ALTERNATE(4)},
    {12, 64, SPARSE, 8, 32, ALTERNATE(4), ALTERNATE(8), ALTERNATE(4)},
    {12, 64, SPARSE, 4, 32, TWO(8), ALTERNATE(8), ALTERNATE(4)},
    {12, 64, SPARSE, 4, 64, ALTERNATE(8), ALTERNATE(16), ALTERNATE(4)},

    /* The larger ones of gfx1250 are modelled on these, as no manual gives them. */
    {12, 32, DENSE, 32, 4, TWO(2), TWO(2), TWO(8)},
    {12, 32, DENSE, ANY, ANY, TWO(8), TWO(8), TWO(8)},
    {12, 32, SPARSE, ANY, ANY, TWO(8), TWO(16), TWO(8)},
};

/* Each group gets an equal share of k in one turn; but eight registers are filled four at a time.
 */
static Deal mfma_deal(unsigned k, unsigned groups, Element type)
{
    unsigned share = k / groups;
    return (Deal){share * element_bits(type) == MOST_BITS ? share / 2 : share, groups, false};
}

static bool mfma_layout(const MatrixKind *kind, unsigned d_dwords, MatrixLayout *layout)
{
    unsigned rows_at_a_time = kind->d == ELEMENT_F64 ? 1 : 4;
    unsigned elements = d_dwords * 32 / element_bits(kind->d);
    layout->blocks = elements * LANES / (kind->m * kind->n);
    if (!layout->blocks || kind->m * layout->blocks > LANES)
        return false;
    unsigned groups = LANES / (kind->m * layout->blocks);
    layout->blocks_abreast = MAX(LANES * rows_at_a_time / (kind->m * kind->n), 1);
    layout->a = mfma_deal(kind->k >> kind->is_sparse, groups, kind->a);
    layout->b = mfma_deal(kind->k, groups, kind->b);
    layout->d = (Deal){rows_at_a_time, LANES / (kind->n * layout->blocks_abreast), false};
    return layout->a.run && !(layout->blocks & (layout->blocks - 1)) &&
           layout->blocks >= layout->blocks_abreast &&
           kind->k / groups * MAX(element_bits(kind->a), element_bits(kind->b)) <= MOST_BITS;
}

bool matrix_layout(const Gpu *gpu, const MatrixKind *kind, unsigned d_dwords, MatrixLayout *layout)
{
    if (kind->is_mfma)
        return gpu->wave_size == LANES && mfma_layout(kind, d_dwords, layout);
    for (const WmmaLayout *row = wmma_layouts; row < wmma_layouts + G_N_ELEMENTS(wmma_layouts);
         row++)
        if (row->generation == gpu->generation && row->wave_size == gpu->wave_size &&
            row->sparse == kind->is_sparse && (!row->bits || row->bits == element_bits(kind->a)) &&
            (!row->k || row->k == kind->k)) {
            *layout = (MatrixLayout){row->a, row->b, row->d, 1, 1};
            return kind->m == WMMA_GROUP;
        }
    return false;
}

unsigned matrix_blgp_lane(unsigned blgp, unsigned lane)
{
    /* For each row of 16 lanes, the row that it reads. */
    static const uint8_t rows[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                       {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    return rows[blgp % 8][lane / 16] * 16 + lane % 16;
}
