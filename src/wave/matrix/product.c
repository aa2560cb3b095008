/* Multiplies matrices where they lie. A and B are first unpacked to doubles, in every lane whatever
 * exec is. One row of D is then one element of adjacent lanes, and so is one row of B, so the inner
 * loop runs along the lanes. Doubles hold every integer sum exactly. A float sum is rounded once,
 * which agrees with the hardware whenever neither has to round.
 *
 * An undefined element of A spoils its row of D, and one of B its column. */
#include "wave/matrix/product.h"

#include "wave/run/steps.h"

#include <math.h>

enum { MOST_ELEMENTS = 64, SCALED_TOGETHER = 32, WORK_IN_PRODUCTS = 128 };

typedef struct Unpacked {
    double values[MOST_ELEMENTS][LANES];
    LaneMask undefined[MOST_ELEMENTS];
} Unpacked;

typedef struct Factors {
    Unpacked a, b;
    Dealt a_places[MATRIX_LARGEST_K], b_places[MATRIX_LARGEST_K];
    const Lanes *index[2];
    unsigned group_width;
} Factors;

/* Each group of lanes gives the exponents for 32 consecutive values of k. Returns the lanes whose
 * exponent is undefined. */
static LaneMask scale(const Lanes *scales, Deal deal, unsigned element, double *values)
{
    unsigned width = LANES / deal.groups;
    LaneMask undefined = 0;
    for (unsigned lane = 0; lane < LANES; lane++) {
        unsigned k =
            (element / deal.run * deal.groups + lane / width) * deal.run + element % deal.run;
        unsigned from = (k / SCALED_TOGETHER * width + lane % width) % LANES;
        int exponent = scales->value[from] & 0xff;
        values[lane] = exponent == 0xff ? NAN : ldexp(values[lane], exponent - 127);
        undefined |= (scales->undefined[0] >> from & 1) << lane;
    }
    return undefined;
}

/* Returns how many elements each lane has. */
static unsigned unpack(Machine *machine, const Step *step, unsigned matrix, Unpacked *unpacked)
{
    const MatrixProduct *product = step->payload;
    const MatrixKind *kind = &product->kind;
    Element type = matrix == MATRIX_A ? kind->a : kind->b;
    Deal deal = matrix == MATRIX_A ? product->layout.a : product->layout.b;
    unsigned count = (kind->k >> (matrix == MATRIX_A && kind->is_sparse)) / deal.groups;
    const Ref *scale_ref = &step->in[MATRIX_SCALES + matrix];
    Lanes room;
    const Lanes *scales = scale_ref->kind ? machine_read(machine, scale_ref, 0, &room) : NULL;
    ElementTuple tuple;
    elements_load(&tuple, machine, &step->in[matrix], type, count);
    for (unsigned i = 0; i < count; i++) {
        double *values = unpacked->values[i];
        unpacked->undefined[i] = elements_get(&tuple, type, i, values);
        for (unsigned lane = 0; product->negated[matrix] >> i % 2 & 1 && lane < LANES; lane++)
            values[lane] = -values[lane];
        if (scales)
            unpacked->undefined[i] |= scale(scales, deal, i, values);
    }
    return count;
}

static void permute_lanes(Unpacked *unpacked, unsigned count, unsigned blgp)
{
    for (unsigned i = 0; i < count; i++) {
        double old[LANES];
        LaneMask undefined = 0;
        memcpy(old, unpacked->values[i], sizeof old);
        for (unsigned lane = 0; lane < LANES; lane++) {
            unsigned from = matrix_blgp_lane(blgp, lane);
            unpacked->values[i][lane] = old[from];
            undefined |= (unpacked->undefined[i] >> from & 1) << lane;
        }
        unpacked->undefined[i] = undefined;
    }
}

static void read_factors(Machine *machine, const Step *step, Factors *factors)
{
    const MatrixProduct *product = step->payload;
    const MatrixKind *kind = &product->kind;
    const MatrixLayout *layout = &product->layout;
    factors->group_width = kind->m * layout->blocks;
    for (unsigned k = 0; k < kind->k; k++) {
        factors->a_places[k] = deal_place(layout->a, k);
        factors->b_places[k] = deal_place(layout->b, k);
    }
    unpack(machine, step, MATRIX_A, &factors->a);
    unsigned count = unpack(machine, step, MATRIX_B, &factors->b);
    if (product->blgp)
        permute_lanes(&factors->b, count, product->blgp);
}

/* One row of A, and for each of its elements the row of B that it multiplies. */
typedef struct RowTerms {
    double a[MATRIX_LARGEST_K];
    const double *b[MATRIX_LARGEST_K];
    unsigned count;
} RowTerms;

/* Where every group holds all of A and B, a row of D is made from the copies in its own group.
 * Returns the undefined columns. */
static LaneMask gather_terms(const MatrixProduct *product, const Factors *factors, unsigned block,
                             unsigned row, unsigned d_group, RowTerms *terms)
{
    const MatrixKind *kind = &product->kind;
    unsigned own =
        product->layout.a.groups == 1 && !kind->is_mfma ? d_group * factors->group_width : 0;
    unsigned a_block = (block & ~product->block_mask) | product->block_bits;
    LaneMask columns = 0, whole_row = 0;
    terms->count = kind->k >> kind->is_sparse;
    for (unsigned i = 0; i < terms->count; i++) {
        Dealt a = factors->a_places[i];
        unsigned a_lane = own + a.group * factors->group_width + a_block * kind->m + row, k = i;
        if (kind->is_sparse) {
            unsigned bit = (product->index_shift + 2 * a.element) % 64;
            const Lanes *index = factors->index[bit / 32];
            k = i / 2 * 4 + (index->value[a_lane] >> bit % 32 & 3);
            whole_row |= index->undefined[bit % 32 / 8] >> a_lane;
        }
        Dealt b = factors->b_places[k];
        unsigned b_lane = own + b.group * factors->group_width + block * kind->n;
        terms->a[i] = factors->a.values[a.element][a_lane];
        terms->b[i] = &factors->b.values[b.element][b_lane];
        whole_row |= factors->a.undefined[a.element] >> a_lane;
        columns |= factors->b.undefined[b.element] >> b_lane;
    }
    return (columns | -(whole_row & 1)) & low_bits(kind->n);
}

/* Only a product of two f64s is inexact, and the hardware fuses it with the sum. */
VECTORISED static void add_terms(double *restrict sums, unsigned columns, const RowTerms *terms,
                                 bool fuses)
{
    enum { STRIP = 16 };
    if (fuses || columns % STRIP) {
        for (unsigned i = 0; i < terms->count; i++)
            for (unsigned j = 0; j < columns; j++)
                sums[j] = fma(terms->a[i], terms->b[i][j], sums[j]);
        return;
    }
    for (size_t first = 0; first < columns; first += STRIP)
        for (unsigned i = 0; i < terms->count; i++) {
            const double *restrict b = terms->b[i] + first;
            for (size_t j = 0; j < STRIP; j++)
                sums[first + j] += terms->a[i] * b[j];
        }
}

static unsigned element_index(const MatrixProduct *product, unsigned element)
{
    return product->is_padded ? 2 * element + product->in_high_halves : element;
}

static void read_addend(Machine *machine, const Step *step, unsigned count, Unpacked *sums)
{
    const MatrixProduct *product = step->payload;
    const Ref *ref = &step->in[MATRIX_C];
    bool is_constant = ref->kind == REF_CONSTANT;
    ElementTuple tuple;
    elements_load(&tuple, machine, ref, product->kind.c,
                  is_constant ? 1 : count << product->is_padded);
    for (unsigned i = 0; i < count; i++) {
        double *values = sums->values[i];
        sums->undefined[i] = elements_get(&tuple, product->kind.c,
                                          is_constant ? 0 : element_index(product, i), values);
        for (unsigned lane = 0; product->takes_magnitude_of_c && lane < LANES; lane++)
            values[lane] = fabs(values[lane]);
        for (unsigned lane = 0; product->negates_c && lane < LANES; lane++)
            values[lane] = -values[lane];
    }
}

static void write_result(Machine *machine, const Step *step, unsigned count, Unpacked *sums)
{
    const MatrixProduct *product = step->payload;
    ElementTuple tuple;
    unsigned dwords = elements_clear(&tuple, product->kind.d, count << product->is_padded);
    for (unsigned i = 0; i < count; i++) {
        double *values = sums->values[i];
        for (unsigned lane = 0; product->clamps && lane < LANES; lane++)
            values[lane] = CLAMP(values[lane], INT32_MIN, INT32_MAX);
        elements_put(&tuple, product->kind.d, element_index(product, i), values,
                     sums->undefined[i]);
    }
    for (unsigned dword = 0; product->is_padded && dword < dwords; dword++) {
        Lanes room;
        const Ref *c = &step->in[MATRIX_C];
        unsigned other_half = product->in_high_halves ? 0x3 : 0xc;
        lanes_merge(&tuple.room[dword],
                    machine_read(machine, c, c->kind == REF_CONSTANT ? 0 : dword, &room),
                    UINT64_MAX, other_half);
        for (unsigned byte = 0; !product->kind.is_tied && byte < DWORD_BYTES; byte++)
            tuple.room[dword].undefined[byte] |= other_half >> byte & 1 ? UINT64_MAX : 0;
    }
    for (unsigned dword = 0; dword < dwords; dword++)
        machine_write(machine, &step->out, dword, &tuple.room[dword], step_lanes(machine, step));
}

void run_matrix_product(Machine *machine, const Step *step)
{
    const MatrixProduct *product = step->payload;
    const MatrixKind *kind = &product->kind;
    const MatrixLayout *layout = &product->layout;
    unsigned each_block = kind->m / layout->d.groups;
    unsigned count = each_block * layout->blocks / layout->blocks_abreast;
    if (!step_lanes(machine, step))
        return;
    Factors factors;
    Unpacked sums;
    Lanes room[2];
    memset(sums.undefined, 0, sizeof sums.undefined);
    read_factors(machine, step, &factors);
    for (unsigned dword = 0; kind->is_sparse && dword < 2; dword++)
        factors.index[dword] = machine_read(machine, &step->in[MATRIX_INDEX], dword, &room[dword]);
    read_addend(machine, step, count, &sums);
    for (unsigned block = 0; block < layout->blocks; block++)
        for (unsigned row = 0; row < kind->m; row++) {
            RowTerms terms;
            Dealt place = deal_place(layout->d, row);
            unsigned element = block / layout->blocks_abreast * each_block + place.element;
            unsigned lane =
                (place.group * layout->blocks_abreast + block % layout->blocks_abreast) * kind->n;
            sums.undefined[element] |=
                gather_terms(product, &factors, block, row, place.group, &terms) << lane;
            add_terms(&sums.values[element][lane], kind->n, &terms, kind->a == ELEMENT_F64);
        }
    write_result(machine, step, count, &sums);
    machine->work += layout->blocks * kind->m * kind->n * kind->k / WORK_IN_PRODUCTS;
}
