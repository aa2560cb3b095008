/* Generic MIR on the wave: what the files of this folder share.
 *
 * A generic instruction is compiled to the steps that machine instructions use. A vector operation
 * is done element by element, and a narrow one at 32 or 64 bits. A register with no bank has a
 * value for each lane and is written under exec, so divergent control flow needs nothing but the
 * exec changes that llvm.amdgcn.if and its kin stand for. Once registers have banks they are the
 * scalars, vectors and lane masks that the hardware will have, and a wrong bank shows. */
#pragma once

#include "function/inputs.h"
#include "ir/memory_operand.h"
#include "wave/compile/compile.h"

enum { WIDEST_SCALAR = 1024, NOT_POINTER = -1 };

/* A place with a low-level type. A scalar is held extended by zeros. The elements of a vector lie
 * at a stride of 8 bits, 16 bits or whole dwords, each extended by zeros. */
typedef struct Typed {
    Ref ref;
    uint16_t bits;  /* of the scalar, or of each element; 0 if there is no value */
    uint16_t count; /* of elements; 0 for a scalar */
    int16_t space;  /* of a pointer */
} Typed;

typedef struct Generic {
    Compiler *compiler;
    Function *fn;
    Arena arena;
    bool is_legalized, has_banks, has_failed;
    bool halves_are_brain_floats;
    uint32_t float_flags; /* the fast-math flags that its attributes give every instruction */
    uint64_t *uniform;    /* the registers with no bank that are held as scalars, by index */
    const Span *origins;  /* see generic_origin */
    Ref inputs[SPECIAL_INPUT_COUNT]; /* as saved at entry; REF_NONE for one that is not given */
    Ref saved_exec, next_exec;
    bool changes_exec; /* at the block's next branch */

    Ref garbage; /* a scalar that is never written */
    Ref scratch[2];
    unsigned scratch_used[2];

    /* Of the instruction that is being compiled. */
    Instr *mi;
    unsigned count; /* of operands */
    int detail;     /* of its row */
    RefKind kind;   /* of its temporaries */
} Generic;

/* `v` is the operands, defs first, with a few empty ones after them. An immediate is a constant. */
typedef void CompileGeneric(Generic *g, const Typed *v);

/* A table of these ends with a row of zeros. */
typedef struct GenericRow {
    Opcode opcode;
    CompileGeneric *compile;
    int detail;
    enum { EACH_ELEMENT, AS_A_WHOLE } takes;
} GenericRow;

extern const GenericRow generic_integer_rows[], generic_float_rows[], generic_vector_rows[],
    generic_memory_rows[], generic_buffer_rows[], generic_control_rows[], generic_intrinsic_rows[];

/* part.c */

void generic_refuse(Generic *g, const char *why);
/* The row of an opcode, or NULL. */
const GenericRow *generic_row(Opcode opcode);
/* Compiles a row on other operands than the instruction's own. */
void generic_apply(Generic *g, const GenericRow *row, const Typed *v, unsigned count);
/* The IR instruction that one was translated from; empty if that is not known. */
Span generic_origin(Generic *g, const Instr *mi);

/* operands.c */

/* Gives slots to the registers that have a type and no class. */
void generic_place_registers(Generic *g);
Typed generic_operand(Generic *g, const Operand *operand);
/* Whether an s1 is held as a mask of lanes. */
bool generic_is_mask(const Generic *g, Reg reg);
/* The register's type with no place; all zeros if it has none, or one that is too large. */
Typed generic_type(const Function *fn, Reg reg);
/* The text between the parentheses of an operand such as intpred(eq); empty if it is another. */
Span generic_argument(const Instr *mi, int index, const char *kind);
/* Its name without "llvm." or "llvm.amdgcn."; empty if the instruction is not an intrinsic. */
Span generic_intrinsic(const Instr *mi);
/* The instruction that makes an operand's value, past any copies; NULL if there is no one such. */
const Instr *generic_definition(const Generic *g, const Operand *operand);
/* The bits of a G_CONSTANT or G_FCONSTANT, lowest dword first. */
bool generic_constant(const Generic *g, const Instr *mi, uint32_t dwords[WIDEST_SCALAR / 32]);

/* typed.c: places, and moving bits between them. */

static inline unsigned dwords_for(unsigned bits)
{
    return (bits + 31) / 32;
}

static inline bool typed_is_constant(Typed value)
{
    return value.ref.kind == REF_CONSTANT;
}

static inline unsigned typed_elements(Typed value)
{
    return MAX(value.count, 1);
}

static inline unsigned typed_size(Typed value)
{
    return value.bits * typed_elements(value);
}

unsigned typed_dwords(Typed value);
Typed typed_constant(unsigned bits, uint64_t value);
Typed typed_of(Ref ref, unsigned bits);
/* A scalar is each of its own elements. */
Typed typed_element(Typed vector, unsigned index);
/* One dword of a scalar, which past its end is zero. */
Typed typed_dword(Typed value, unsigned index);
/* It lasts until the next element or instruction is compiled. */
Typed build_temporary(Generic *g, unsigned bits);
/* Truncates a scalar, or extends it by zeros. */
void build_move(Generic *g, Typed to, Typed from);
Typed build_extension(Generic *g, Typed value, unsigned bits, bool is_signed);
void build_undefined(Generic *g, Typed to);
/* A value of any type as one scalar with no gaps, and the reverse from some bit of one on. */
Typed build_packed(Generic *g, Typed value);
void build_unpack(Generic *g, Typed to, Typed packed, unsigned first_bit);
/* Puts a scalar into a wider one at some bit. */
void build_insert(Generic *g, Typed to, unsigned first_bit, Typed part);
/* An s1 as a scalar with a bit for each active lane. */
Ref build_mask(Generic *g, Typed condition);
/* One step of a family of wave/ops/, such as "ADD_F32". */
Step *build_step(Generic *g, const char *family, Ref out, const Ref *in, unsigned count);

/* arithmetic.c: integers of any width. */

typedef enum IntegerOp {
    INTEGER_ADD,
    INTEGER_SUB,
    INTEGER_MUL,
    INTEGER_AND,
    INTEGER_OR,
    INTEGER_XOR,
    INTEGER_SHL,
    INTEGER_LSHR,
    INTEGER_ASHR,
    INTEGER_UDIV,
    INTEGER_SDIV,
    INTEGER_UREM,
    INTEGER_SREM,
    INTEGER_UMIN,
    INTEGER_SMIN,
    INTEGER_UMAX,
    INTEGER_SMAX,
    INTEGER_UMULH,
    INTEGER_SMULH,
} IntegerOp;

enum { COMPARE_SIGNED = 16 }; /* with a set of RELATION_* */

void build_into(Generic *g, Typed to, IntegerOp op, Typed a, Typed b);
Typed build(Generic *g, IntegerOp op, Typed a, Typed b);
/* The second operand is a number, extended by its sign. */
Typed build_with(Generic *g, IntegerOp op, Typed a, int64_t b);
Typed build_number(Generic *g, unsigned bits, int64_t number);
void build_compare_into(Generic *g, Typed to, unsigned relations, Typed a, Typed b);
Typed build_compare(Generic *g, unsigned relations, Typed a, Typed b);
void build_select(Generic *g, Typed to, Typed condition, Typed if_true, Typed if_false);
/* Whether `result` is not the true result of an ADD, SUB, MUL or SHL. */
Typed build_overflow(Generic *g, IntegerOp op, bool is_signed, Typed a, Typed b, Typed result);

/* wide.c: an IntegerOp, which is its `tag`, on whole dwords past 64 bits. */
StepRun run_wide;

/* open.c: what the IR leaves open. */

typedef enum Audience {
    FOR_REFERENCE, /* the version that another is judged against */
    FOR_RERUNS,    /* and of its runs only those that look into a difference */
} Audience;

/* The steps between these two run only for that audience. */
size_t build_only(Generic *g, Audience audience);
void build_only_end(Generic *g, size_t opening);
/* Makes a scalar undefined in the lanes where the condition is true or undefined. */
void build_poison_if(Generic *g, Typed result, Typed condition);
/* And in those where any part of a source is undefined, until the legalizer has run. */
void build_poison_from(Generic *g, Typed result, const Typed *sources, unsigned count);
/* Stops the run as undefined behaviour if the condition is true or undefined in any lane. */
void build_fault_if(Generic *g, Typed condition, const char *why);
/* The same in reruns only, and whatever the values. */
void build_fault_in_reruns(Generic *g, const char *why);
/* In reruns, stops the run unless the active lanes have one value. */
void build_require_uniform(Generic *g, Ref value);
/* In reruns, gives the bits of a scalar from some bit to the end of its byte other values. */
void build_padding(Generic *g, Typed value, unsigned first_bit);

/* How far from the correctly rounded result another may lie. */
typedef enum __attribute__((packed)) ErrorKind {
    ERROR_NONE,
    ERROR_RELATIVE,
    ERROR_EXPONENTIAL,     /* relative, and growing with the result's exponent */
    ERROR_LOGARITHM,       /* relative, or absolute near zero */
    ERROR_PERIODIC,        /* absolute, and growing with the argument */
    ERROR_SUM,             /* relative to the largest term */
    ERROR_SUM_OF_PRODUCTS, /* a product that may be multiplied out */
    ERROR_PRODUCT,         /* the rounding of the product of the first two sources, if it has any */
} ErrorKind;

/* What is open about the result of one floating-point operation. */
typedef struct FloatLeeway {
    Format result, source; /* AS_NONE for what is not a float */
    ErrorKind error;
    float ulps;
    uint32_t flags;     /* INSTR_NNAN and the like */
    bool moves_bits;    /* so it keeps a NaN's payload, and denormals */
    bool picks_source;  /* as minnum does, which may take either zero, and either way of an sNaN */
    bool divides;       /* so the sign of a zero source reaches the result */
    bool needs_normals; /* it is rough enough to go wrong at the ends of the exponent's range */
    bool must_flush;
} FloatLeeway;

void build_leeway(Generic *g, FloatLeeway leeway, Typed result, const Typed *sources,
                  unsigned count);

/* floats.c */
Format generic_format(const Generic *g, unsigned bits);
/* The fast-math flags of the instruction and of its function. */
uint32_t generic_float_flags(const Generic *g);
/* For an instruction whose float operands have the result's format. */
FloatLeeway generic_leeway(const Generic *g, Typed result);
uint32_t generic_attribute_flags(const Function *fn);

/* control.c */
void generic_survey_control(Generic *g);
void generic_open_block(Generic *g, const Block *block);
CompileGeneric generic_if, generic_else, generic_if_break, generic_loop, generic_end_cf;

/* inputs.c: the intrinsics that read what the hardware or the caller passes. */
void generic_save_inputs(Generic *g);
bool generic_compile_input(Generic *g, Span name, Typed result);

/* memory.c */
CompileGeneric generic_cast_nonnull, generic_is_in_space;
/* A float that an atomic is to add to memory. */
Typed generic_summand(Generic *g, Typed term);
void generic_atomic(Generic *g, const char *family, Typed result, Typed pointer, Typed data,
                    Typed expected);

/* buffers.c and images.c. `v` is the results, and `in` the intrinsic's arguments. */
bool generic_compile_buffer(Generic *g, Span name, const Typed *v, const Typed *in);
bool generic_compile_image(Generic *g, Span name, const Typed *v, const Typed *in);

CompileGeneric generic_intersect_packed;

/* conversions.c and matrix.c */
bool generic_compile_conversion(Generic *g, Span name, Typed result, const Typed *in);
bool generic_compile_matrix(Generic *g, Span name, const Typed *v);

/* intrinsics.c */
/* "CVT_PK_U8" for cvt.pk.u8. */
Label generic_capitals(Span name);

/* stand_in.c */

enum { MOST_STAND_IN_OPERANDS = 32 };

/* A machine instruction that is made up for the moment, so that its meaning can be borrowed. */
typedef struct StandIn {
    Instr mi;
    const Gpu *gpu;
    Operand operands[MOST_STAND_IN_OPERANDS];
    Ref given[MOST_STAND_IN_OPERANDS];
} StandIn;

/* All operands start as zero, or as no modifier. It returns false if there is no such opcode. */
bool stand_in_init(const Generic *g, StandIn *stand_in, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void stand_in_set_at(StandIn *stand_in, int index, Ref ref);
/* It does nothing if the opcode has no such operand. */
void stand_in_set(StandIn *stand_in, OperandName name, Ref ref);
void stand_in_compile(Generic *g, StandIn *stand_in);
