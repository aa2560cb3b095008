/* The buffer intrinsics, and the G_AMDGPU_BUFFER_* opcodes that the legalizer makes of them. Both
 * are read into one description, which is compiled as the MUBUF or MTBUF instruction. */
#include "wave/generic/generic.h"

enum { CHANNELS = 4, AUX_SWIZZLES = 1 << 3, AUX_SWIZZLES_GFX12 = 1 << 6, AUX_CACHE_POLICY = 0x1f };

typedef struct BufferAccess {
    Typed data, result, status, expected;
    Typed resource, index, offset, scalar_offset, immediate, format, aux;
    bool stores, is_indexed, is_formatted, is_typed, has_halves;
    const char *size; /* such as "UBYTE", if the data's type does not say */
    Label atomic;     /* such as "SMAX" */
} BufferAccess;

static Typed joined(Generic *g, Typed low, Typed high)
{
    unsigned bits = 32 * dwords_for(typed_size(low));
    Typed both = build_temporary(g, bits + typed_size(high));
    build_insert(g, both, 0, typed_of(low.ref, bits));
    build_insert(g, both, bits, build_packed(g, high));
    return both;
}

static void address(Generic *g, StandIn *stand_in, const BufferAccess *it)
{
    bool is_gfx12 = g->fn->gpu.generation >= 12;
    stand_in_set(stand_in, OPND_VADDR,
                 it->is_indexed ? joined(g, it->index, it->offset).ref : it->offset.ref);
    stand_in_set(stand_in, OPND_SRSRC, it->resource.ref);
    stand_in_set(stand_in, OPND_SOFFSET, it->scalar_offset.ref);
    stand_in_set(stand_in, OPND_OFFSET, ref_constant(it->immediate.ref.constant));
    stand_in_set(stand_in, OPND_FORMAT, ref_constant(it->format.ref.constant));
    stand_in_set(
        stand_in, OPND_SWZ,
        ref_constant((it->aux.ref.constant & (is_gfx12 ? AUX_SWIZZLES_GFX12 : AUX_SWIZZLES)) != 0));
}

static const char *addressing(const BufferAccess *it)
{
    return it->is_indexed ? "BOTHEN" : "OFFEN";
}

static Label atomic_name(const Generic *g, const BufferAccess *it)
{
    const char *name = it->atomic.text;
    bool is_wide = typed_size(it->data) == 64;
    if (strcmp(name, "FADD") == 0 && it->data.count)
        return label_printf("PK_ADD_%sF16", g->halves_are_brain_floats ? "B" : "");
    if (strcmp(name, "FADD") == 0 || (*name == 'F' && is_wide))
        return label_printf("%s_F%u", name + 1, it->data.bits);
    return label_printf("%s%s", strcmp(name, "SUB_CLAMP_U32") == 0 ? "CSUB" : name,
                        is_wide ? "_X2" : "");
}

static void compile_buffer_atomic(Generic *g, const BufferAccess *it)
{
    StandIn stand_in;
    Typed data = it->expected.bits                      ? joined(g, it->data, it->expected)
                 : strcmp(it->atomic.text, "FADD") == 0 ? generic_summand(g, it->data)
                                                        : it->data;
    stand_in_init(g, &stand_in, "BUFFER_ATOMIC_%s_%s_RTN", atomic_name(g, it).text, addressing(it));
    address(g, &stand_in, it);
    stand_in_set_at(&stand_in, 0, it->result.ref);
    stand_in_set_at(&stand_in, 1, data.ref);
    stand_in_compile(g, &stand_in);
}

static Label size_name(const BufferAccess *it, unsigned channels, unsigned bytes, bool is_spread)
{
    if (it->is_formatted)
        return label_printf("FORMAT_%s%.*s%s", it->has_halves ? "D16_" : "", (int)channels, "XYZW",
                            is_spread ? "_gfx80" : "");
    if (it->size)
        return label_printf("%s", it->size);
    if (bytes < DWORD_BYTES)
        return label_printf("%s%s", it->stores ? "" : "U", bytes == 1 ? "BYTE" : "SHORT");
    return bytes == DWORD_BYTES ? label_printf("DWORD")
                                : label_printf("DWORDX%u", dwords_for(8 * bytes));
}

/* Some GPUs keep each half of a formatted access in a dword of its own. The legalizer spreads them
 * likewise, and may round the data's type up, so that only the memory operand tells the size. */
static void compile_transfer(Generic *g, const BufferAccess *it)
{
    Typed value = it->stores ? it->data : it->result;
    bool has_status = it->status.bits, status_is_apart = has_status && it->status.ref.kind;
    unsigned bits = typed_size(value) - (has_status && !status_is_apart ? 32 : 0);
    bool is_spread = it->has_halves && value.bits == 32 && value.count;
    MemOperand operand;
    if (it->has_halves && memory_operand_first(g->mi, &operand) && operand.bits)
        bits = MIN(bits, is_spread ? 2 * operand.bits : operand.bits);
    unsigned channels = CLAMP(bits / (it->has_halves && !is_spread ? 16 : 32), 1, CHANNELS);
    Label size = size_name(it, channels, (bits + 7) / 8, is_spread);
    StandIn stand_in;
    stand_in_init(g, &stand_in, "%sBUFFER_%s_%s%s_%s", it->is_typed ? "T" : "",
                  it->stores ? "STORE" : "LOAD", size.text, has_status ? "_TFE" : "",
                  addressing(it));
    Typed data = it->stores ? build_packed(g, value)
                            : build_temporary(g, 32 * (dwords_for(bits) + has_status));
    /* A format takes a whole dword, and nothing says how a byte is extended to one. */
    if (it->stores && it->is_formatted && !it->has_halves && bits < 32) {
        data = build_temporary(g, 32);
        build_undefined(g, data);
        build_insert(g, data, 0, value);
    }
    address(g, &stand_in, it);
    stand_in_set_at(&stand_in, 0, data.ref);
    stand_in_compile(g, &stand_in);
    if (!it->stores)
        build_unpack(g, value, data, 0);
    if (status_is_apart)
        build_move(g, it->status, typed_dword(data, data.ref.dwords - 1));
}

static void compile_buffer_access(Generic *g, const BufferAccess *it)
{
    g->kind = REF_VECTOR;
    if (it->stores) {
        size_t opening = build_only(g, FOR_RERUNS);
        Typed base = typed_dword(typed_of(it->resource.ref, 32), 0);
        build_fault_if(g, build_compare(g, RELATION_LESS, base, base),
                       "a buffer's descriptor is poison");
        build_only_end(g, opening);
    }
    if (*it->atomic.text)
        compile_buffer_atomic(g, it);
    else
        compile_transfer(g, it);
}

static void scalar_load(Generic *g, Typed result, const Typed *in, const char *size)
{
    unsigned bits = typed_size(result);
    Typed data = build_temporary(g, 32 * dwords_for(bits));
    for (unsigned dword = 0; dword < data.ref.dwords; dword++) {
        StandIn stand_in;
        stand_in_init(g, &stand_in, "S_BUFFER_LOAD_%s_SGPR_IMM",
                      size         ? size
                      : bits >= 32 ? "DWORD"
                      : bits > 8   ? "U16"
                                   : "U8");
        stand_in_set_at(&stand_in, 0, typed_dword(data, dword).ref);
        stand_in_set(&stand_in, OPND_SBASE, in[0].ref);
        stand_in_set(&stand_in, OPND_SOFFSET, in[1].ref);
        stand_in_set(&stand_in, OPND_OFFSET, ref_constant((int64_t)DWORD_BYTES * dword));
        stand_in_compile(g, &stand_in);
    }
    build_unpack(g, result, data, 0);
}

/* raw.buffer.load.lds(rsrc, lds, size, [vindex], voffset, soffset, offset, aux) */
static void load_to_lds(Generic *g, BufferAccess *it, const Typed *in)
{
    const Typed *rest = &in[3 + it->is_indexed];
    *it = (BufferAccess){.resource = in[0],
                         .index = in[3],
                         .offset = rest[0],
                         .scalar_offset = rest[1],
                         .immediate = rest[2],
                         .aux = rest[3],
                         .is_indexed = it->is_indexed};
    StandIn stand_in;
    stand_in_init(g, &stand_in, "BUFFER_LOAD_%s_LDS_%s",
                  size_name(it, 0, in[2].ref.constant & 31, false).text, addressing(it));
    g->kind = REF_VECTOR;
    address(g, &stand_in, it);
    compile_copy(g->compiler, compile_physical(REG_M0), in[1].ref);
    stand_in_compile(g, &stand_in);
}

bool generic_compile_buffer(Generic *g, Span name, const Typed *v, const Typed *in)
{
    if (span_is(name, "s.buffer.load")) {
        scalar_load(g, v[0], in, NULL);
        return true;
    }
    BufferAccess it = {.is_indexed = span_take_prefix(&name, "struct.")};
    if (!it.is_indexed && !span_take_prefix(&name, "raw."))
        return false;
    span_take_prefix(&name, "ptr.");
    span_take_prefix(&name, "atomic.");
    it.is_typed = span_take_prefix(&name, "t");
    if (!span_take_prefix(&name, "buffer."))
        return false;
    if (span_is(name, "load.lds")) {
        load_to_lds(g, &it, in);
        return true;
    }
    it.is_formatted = span_take_suffix(&name, ".format") || it.is_typed;
    it.stores = span_is(name, "store");
    if (span_take_prefix(&name, "atomic."))
        it.atomic = generic_capitals(name);
    else if (!it.stores && !span_is(name, "load"))
        return false;
    it.result = it.stores ? (Typed){0} : v[0];
    it.status = in - v > 2 ? v[1] : (Typed){0};
    it.data = it.stores || *it.atomic.text ? *in++ : (Typed){0};
    it.expected = span_is(name, "cmpswap") ? *in++ : (Typed){0};
    it.resource = *in++;
    it.index = it.is_indexed ? *in++ : (Typed){0};
    it.offset = *in++;
    it.scalar_offset = *in++;
    it.format = it.is_typed ? *in++ : (Typed){0};
    it.aux = *in;
    it.has_halves = it.is_formatted && (it.stores ? it.data : it.result).bits == 16;
    compile_buffer_access(g, &it);
    return true;
}

enum {
    STORES = 1 << 0,
    FORMATTED = 1 << 1,
    TYPED = 1 << 2,
    HALVES = 1 << 3,
    WITH_STATUS = 1 << 4,
    SIZE_SHIFT = 5,
    UBYTE = 1 << SIZE_SHIFT,
    SBYTE = 2 << SIZE_SHIFT,
    USHORT = 3 << SIZE_SHIFT,
    SSHORT = 4 << SIZE_SHIFT,
};

/* After the data: rsrc, vindex, voffset, soffset, offset, [format], aux, idxen. */
static void read_address(BufferAccess *it, const Typed *in)
{
    it->resource = in[0];
    it->index = in[1];
    it->offset = in[2];
    it->scalar_offset = in[3];
    it->immediate = in[4];
    it->format = it->is_typed ? in[5] : (Typed){0};
    it->aux = in[5 + it->is_typed];
    it->is_indexed = in[6 + it->is_typed].ref.constant;
}

static void transfer(Generic *g, const Typed *v)
{
    static const char *const sizes[] = {NULL, "UBYTE", "SBYTE", "USHORT", "SSHORT"};
    BufferAccess it = {.data = v[0],
                       .result = v[0],
                       .status = typed_of((Ref){0}, g->detail & WITH_STATUS ? 32 : 0),
                       .stores = g->detail & STORES,
                       .is_formatted = g->detail & (FORMATTED | TYPED),
                       .is_typed = g->detail & TYPED,
                       .has_halves = g->detail & HALVES,
                       .size = sizes[g->detail >> SIZE_SHIFT]};
    if (it.size && it.stores)
        it.size += strlen("U");
    read_address(&it, &v[1]);
    compile_buffer_access(g, &it);
}

/* clang-format off */
#define BUFFER_ATOMICS(EACH)                                                                       \
    EACH(ADD) EACH(AND) EACH(CMPSWAP) EACH(COND_SUB_U32) EACH(DEC) EACH(FADD) EACH(FMAX)           \
    EACH(FMIN) EACH(INC) EACH(OR) EACH(SMAX) EACH(SMIN) EACH(SUB) EACH(SUB_CLAMP_U32) EACH(SWAP)   \
    EACH(UMAX) EACH(UMIN) EACH(XOR)
/* clang-format on */
#define NAME(name)                                                                                 \
    case OP_G_AMDGPU_BUFFER_ATOMIC_##name: it.atomic = (Label){#name}; break;
#define ROW(name) {OP_G_AMDGPU_BUFFER_ATOMIC_##name, atomic, 0, AS_A_WHOLE},

static void atomic(Generic *g, const Typed *v)
{
    bool compares = g->mi->opcode == OP_G_AMDGPU_BUFFER_ATOMIC_CMPSWAP;
    BufferAccess it = {.result = v[0], .data = v[1]};
    if (compares)
        it.expected = v[2];
    switch (g->mi->opcode) {
        BUFFER_ATOMICS(NAME)
    default: break;
    }
    read_address(&it, &v[2 + compares]);
    compile_buffer_access(g, &it);
}

static void legal_scalar_load(Generic *g, const Typed *v)
{
    static const char *const sizes[] = {NULL, "U8", "I8", "U16", "I16"};
    scalar_load(g, v[0], &v[1], sizes[g->detail >> SIZE_SHIFT]);
}

const GenericRow generic_buffer_rows[] = {
    {OP_G_AMDGPU_BUFFER_LOAD, transfer, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_TFE, transfer, WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_LOAD, legal_scalar_load, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_UBYTE, transfer, UBYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_UBYTE_TFE, transfer, UBYTE | WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_LOAD_UBYTE, legal_scalar_load, UBYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_SBYTE, transfer, SBYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_SBYTE_TFE, transfer, SBYTE | WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_LOAD_SBYTE, legal_scalar_load, SBYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_USHORT, transfer, USHORT, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_USHORT_TFE, transfer, USHORT | WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_LOAD_USHORT, legal_scalar_load, USHORT, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_SSHORT, transfer, SSHORT, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_SSHORT_TFE, transfer, SSHORT | WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_S_BUFFER_LOAD_SSHORT, legal_scalar_load, SSHORT, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_FORMAT, transfer, FORMATTED, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_FORMAT_D16, transfer, FORMATTED | HALVES, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_LOAD_FORMAT_TFE, transfer, FORMATTED | WITH_STATUS, AS_A_WHOLE},
    {OP_G_AMDGPU_TBUFFER_LOAD_FORMAT, transfer, TYPED, AS_A_WHOLE},
    {OP_G_AMDGPU_TBUFFER_LOAD_FORMAT_D16, transfer, TYPED | HALVES, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_STORE, transfer, STORES, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_STORE_BYTE, transfer, STORES | UBYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_STORE_SHORT, transfer, STORES | USHORT, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_STORE_FORMAT, transfer, STORES | FORMATTED, AS_A_WHOLE},
    {OP_G_AMDGPU_BUFFER_STORE_FORMAT_D16, transfer, STORES | FORMATTED | HALVES, AS_A_WHOLE},
    {OP_G_AMDGPU_TBUFFER_STORE_FORMAT, transfer, STORES | TYPED, AS_A_WHOLE},
    {OP_G_AMDGPU_TBUFFER_STORE_FORMAT_D16, transfer, STORES | TYPED | HALVES, AS_A_WHOLE},
    BUFFER_ATOMICS(ROW){0},
};
