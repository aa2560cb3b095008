/* What the arithmetic opcodes compute. An operation is stated once, as a C expression, and serves
 * the scalar, vector, packed, dual, DPP, SDWA and atomic opcodes that share its name. */
#pragma once

#include "base/span.h"
#include "wave/lanes.h"

enum { MAX_SOURCES = 4 };

typedef enum __attribute__((packed)) Format {
    AS_NONE,
    AS_BIT, /* a lane's bit of a mask, or SCC */
    AS_U16,
    AS_I16,
    AS_U32,
    AS_I32,
    AS_U64,
    AS_I64,
    AS_F16,
    AS_BF16,
    AS_F32,
    AS_F64,
    FORMAT_COUNT
} Format;

static inline unsigned format_bytes(Format format)
{
    static const uint8_t bytes[FORMAT_COUNT] = {0, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return bytes[format];
}

static inline bool format_is_float(Format format)
{
    return format >= AS_F16;
}

static inline Format format_of_float(unsigned bytes)
{
    return bytes == 8 ? AS_F64 : bytes == 4 ? AS_F32 : AS_F16;
}

/* Operands for whole waves: the low and the high dword of each. */
typedef struct Batch {
    const Lanes *in[MAX_SOURCES][2];
    Lanes out[2];
} Batch;

/* How far undefined bits spread. They make the whole result undefined, unless their source is one
 * whose bits are only moved and masked, or one that can affect only higher bits, or one of two that
 * each make a half of the result; or unless they are in bytes that are never looked at. */
#define MIXES 0
#define ROUTES(sources) (sources)
#define RISES(sources) ((sources) << MAX_SOURCES)
#define PAIRS (1 << 2 * MAX_SOURCES)
#define IGNORES(source, bytes) ((uint32_t)(bytes) << (16 + DWORD_BYTES * (source)))
#define ONE_BYTE(source, byte) IGNORES(source, ALL_BYTES ^ 1 << (byte))

typedef struct Operation {
    uint64_t (*one)(const uint64_t *in);
    void (*half_wave)(Batch *batch, size_t first_lane); /* or NULL, for rare operations */
    Format result, sources[MAX_SOURCES];
    uint32_t spread;
} Operation;

enum {
    MEANING_TYPED = 1 << 0,    /* a row's operations are arrays, indexed by the name's suffix */
    MEANING_REVERSED = 1 << 1, /* the first two sources change places */
    MEANING_FLUSHES = 1 << 2,  /* denormals are zero, whatever the mode */
    MEANING_APPROXIMATE = 1 << 3,
    MEANING_COMPARES = 1 << 4,      /* its third source is `predicate` */
    MEANING_ROUNDS = 1 << 5,        /* as the mode register says */
    MEANING_KEEPS_INPUTS = 1 << 6,  /* denormal sources count, whatever the mode */
    MEANING_KEEPS_OUTPUTS = 1 << 7, /* and so do denormal results */
    MEANING_PICKS = 1 << 8, /* its result is one of its sources, which gfx8 does not flush */
};

/* A comparison's predicate is the set of these for which it holds. */
enum { RELATION_LESS = 1, RELATION_EQUAL = 2, RELATION_GREATER = 4, RELATION_UNORDERED = 8 };

static inline bool predicate_is_equality(unsigned predicate)
{
    return predicate == RELATION_EQUAL || predicate == (RELATION_LESS | RELATION_GREATER);
}

typedef struct Meaning {
    const char *names; /* words; one with no V_, V_PK_ or S_ in front stands for all of them */
    unsigned options;
    const Operation *value;
    const Operation *flag;    /* the carry or SCC; without it, whether the value is not zero */
    const Operation *clamped; /* an integer's value under the clamp bit */
    /* For a pseudo that assumes something of its sources: the dwords of the result that mean
     * nothing because they break the assumption. */
    const Operation *unspecified;
    const Operation *ieee; /* its value in IEEE mode, where a signalling NaN is not passed over */
    uint8_t predicate;
} Meaning;

/* A family is an opcode's name without its encoding: "V_ADD_F32". */
bool meaning_find(Span family, Meaning *meaning);
/* Whether a list of words with spaces between them has that one. */
bool words_have(const char *words, Span word);

void operation_run(const Operation *operation, Batch *batch, LaneMask lanes);
/* Which bits of the result are undefined, given those of the sources. */
uint64_t operation_undefined(const Operation *operation, const uint64_t *in,
                             const uint64_t *undefined);

/* Between the bits of a float of any format and its value. Every NaN becomes the same quiet one, so
 * that commuting an instruction cannot change its result. */
double float_value(Format format, uint64_t bits);
uint64_t float_bits(Format format, double value);
