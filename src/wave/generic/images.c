/* The image intrinsics, before and after the legalizer has packed their coordinates. They are
 * compiled as the MIMG instruction that takes all of its address in one tuple. */
#include "wave/generic/generic.h"

enum { CHANNELS = 4, MOST_ADDRESS_DWORDS = 16 };

typedef struct ImageDimension {
    const char *name;
    unsigned gradients; /* in each direction */
} ImageDimension;

/* In the order of their encodings. */
static const ImageDimension dimensions[] = {{".1d", 1},     {".2d", 2},         {".3d", 3},
                                            {".cube", 2},   {".1darray", 1},    {".2darray", 2},
                                            {".2dmsaa", 2}, {".2darraymsaa", 2}};

static const ImageDimension *take_dimension(Span *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dimensions); i++)
        if (span_starts(*name, "image.") && span_take_suffix(name, dimensions[i].name))
            return &dimensions[i];
    return NULL;
}

static bool has_word(Span name, const char *word)
{
    Label dotted = label_printf("%.*s.", SPAN_ARGS(name));
    return strstr(dotted.text, label_printf(".%s.", word).text);
}

/* The stand-in takes data and addresses of any size, so any form of the operation will do. Only
 * those from gfx10 on have a field for the dimension. */
static Opcode find_opcode(Span name, const char *variant, bool has_dimension)
{
    static const char *const endings[] = {"", "_gfx10", "_gfx11", "_gfx12"};
    static const unsigned data_sizes[] = {CHANNELS, 2, 1};
    g_autoptr(GString) base = g_string_new(generic_capitals(name).text);
    g_string_replace(base, "GETRESINFO", "GET_RESINFO", 0);
    g_string_replace(base, "GETLOD", "GET_LOD", 0);
    for (size_t data = 0; data < G_N_ELEMENTS(data_sizes); data++)
        for (size_t ending = has_dimension; ending < G_N_ELEMENTS(endings); ending++)
            for (unsigned address = 1; address <= MOST_ADDRESS_DWORDS; address++) {
                Label text = label_printf("%s%s_V%u_V%u%s", base->str, variant, data_sizes[data],
                                          address, endings[ending]);
                Opcode opcode = opcode_find(span_of(text.text));
                if (opcode)
                    return opcode;
            }
    return NO_OPCODE;
}

typedef struct ImageAccess {
    Span name;
    const ImageDimension *dimension;
    Typed data[2], mask, resource, sampler, failure_control;
    const Typed *address;
    unsigned address_count;
    bool is_atomic, stores;
    bool short_coordinates, short_gradients;
} ImageAccess;

/* In the IR: [data [expected]] [dmask] address... rsrc [sampler unorm] texfailctrl cachepolicy.
 * The legalizer adds a word of flags, and leaves $noreg where it has joined addresses. */
static bool read_arguments(const Generic *g, ImageAccess *it, const Typed *in, const Typed *end)
{
    enum { SHORT_COORDINATES = 1, SHORT_GRADIENTS = 2 };
    bool samples = has_word(it->name, "sample") || has_word(it->name, "gather4") ||
                   has_word(it->name, "getlod");
    it->is_atomic = has_word(it->name, "atomic");
    it->stores = has_word(it->name, "store");
    if (g->is_legalized) {
        int64_t flags = (--end)->ref.constant;
        it->short_coordinates = flags & SHORT_COORDINATES;
        it->short_gradients = flags & SHORT_GRADIENTS;
    }
    for (int i = 0; i < (it->is_atomic || it->stores) + has_word(it->name, "cmpswap"); i++)
        it->data[i] = *in++;
    it->mask = it->is_atomic ? (Typed){0} : *in++;
    const Typed *resource = end - (samples ? 5 : 3);
    if (resource <= in)
        return false;
    it->address = in;
    it->address_count = resource - in;
    it->resource = resource[0];
    it->sampler = samples ? resource[1] : (Typed){0};
    it->failure_control = end[-2];
    return true;
}

/* An offset, a bias and a depth take a dword each. Halves share dwords within each direction's
 * gradients, and within the coordinates. */
static Ref pack_address(Generic *g, ImageAccess *it)
{
    unsigned extras = has_word(it->name, "o") + has_word(it->name, "b") + has_word(it->name, "c");
    unsigned each =
        has_word(it->name, "d") || has_word(it->name, "cd") ? it->dimension->gradients : 0;
    Typed packed = build_temporary(g, 32 * MOST_ADDRESS_DWORDS);
    unsigned bits = 0;
    build_undefined(g, packed);
    for (unsigned i = 0; i < it->address_count; i++) {
        Typed part = it->address[i];
        if (!part.bits)
            continue;
        if (g->is_legalized || i <= extras || i == extras + each || i == extras + 2 * each)
            bits = 32 * dwords_for(bits);
        if (!g->is_legalized && part.bits == 16 && i >= extras)
            *(i < extras + 2 * each ? &it->short_gradients : &it->short_coordinates) = true;
        build_insert(g, packed, bits, build_packed(g, part));
        bits += typed_size(part);
    }

    it->short_gradients &= each && g->fn->gpu.generation >= 10;
    return ref_dwords(packed.ref, 0, dwords_for(bits));
}

static bool has_halves(const Generic *g, const ImageAccess *it, Typed value)
{
    if (g->is_legalized)
        return g->mi->opcode == OP_G_AMDGPU_INTRIN_IMAGE_LOAD_D16 ||
               g->mi->opcode == OP_G_AMDGPU_INTRIN_IMAGE_STORE_D16;
    return value.bits == 16 && !it->is_atomic;
}

static unsigned channel_count(const ImageAccess *it)
{
    bool gathers = has_word(it->name, "gather4") || span_ends(it->name, "msaa.load");
    return gathers ? CHANNELS
                   : MAX(__builtin_popcountll(it->mask.ref.constant & low_bits(CHANNELS)), 1);
}

/* What the instruction takes or gives as its data. Some GPUs give each half a dword of its own. */
static Typed data_registers(Generic *g, const ImageAccess *it, Typed value)
{
    bool is_spread = value.bits == 16 && !it->is_atomic && !g->is_legalized &&
                     gpu_has(&g->fn->gpu, FEATURE_UNPACKED_D16_VMEM);
    Typed registers = build_temporary(g, 32 * (CHANNELS + 1));
    build_undefined(g, registers);
    if (is_spread)
        registers = (Typed){registers.ref, 32, CHANNELS + 1, NOT_POINTER};
    for (unsigned i = 0; is_spread && it->stores && i < typed_elements(value); i++)
        build_move(g, typed_element(registers, i), typed_element(value, i));
    for (unsigned i = 0; !is_spread && i < 2 && it->data[i].bits; i++)
        build_insert(g, registers, i * typed_size(value), build_packed(g, it->data[i]));
    return registers;
}

static void take_results(Generic *g, const ImageAccess *it, const Typed *v, Typed registers,
                         bool has_status)
{
    for (unsigned i = 0; registers.count && i < typed_elements(v[0]); i++)
        build_move(g, typed_element(v[0], i), typed_element(registers, i));
    if (!registers.count)
        build_unpack(g, v[0], registers, 0);
    if (has_status)
        build_move(g, v[1],
                   typed_dword(typed_of(registers.ref, 32 * registers.ref.dwords),
                               dwords_for(channel_count(it) * (registers.count ? 32 : v[0].bits))));
    for (unsigned i = it->mask.ref.constant ? channel_count(it) : 0;
         !it->is_atomic && !g->is_legalized && i < typed_elements(v[0]); i++)
        build_undefined(g, typed_element(v[0], i));
}

static void intersect(Generic *g, Typed result, Typed address, Typed resource, bool has_halves)
{
    enum { DWORDS = 11, DWORDS_WITH_HALVES = 8 }; /* with a node pointer of 32 bits */
    unsigned dwords = dwords_for(address.bits);
    StandIn stand_in;
    stand_in_init(g, &stand_in, "IMAGE_BVH%s_INTERSECT_RAY%s_sa_gfx10",
                  dwords > (has_halves ? DWORDS_WITH_HALVES : DWORDS) ? "64" : "",
                  has_halves ? "_a16" : "");
    stand_in_set_at(&stand_in, 0, result.ref);
    stand_in_set_at(&stand_in, 1, ref_dwords(address.ref, 0, dwords));
    stand_in_set_at(&stand_in, 2, resource.ref);
    stand_in_compile(g, &stand_in);
}

static void append(Generic *g, Typed *address, Typed part)
{
    build_insert(g, typed_of(address->ref, 32 * address->ref.dwords), address->bits,
                 build_packed(g, part));
    address->bits += typed_size(part);
}

/* The arguments are the node, the extent, the origin, the direction and its inverse. From gfx11 on,
 * the halves of the last two alternate. */
static void intersect_ray(Generic *g, Typed result, const Typed *in)
{
    g->kind = REF_VECTOR;
    Typed address = typed_of(build_temporary(g, 32 * MOST_ADDRESS_DWORDS).ref, 0);
    bool has_halves = in[3].bits == 16, alternates = has_halves && g->fn->gpu.generation >= 11;
    for (unsigned i = 0; i < 3; i++)
        append(g, &address, in[i]);
    for (unsigned i = 0; i < 6; i++)
        append(g, &address,
               alternates ? typed_element(in[3 + i % 2], i / 2)
                          : typed_element(in[3 + i / 3], i % 3));
    intersect(g, result, address, in[5], has_halves);
}

/* Between LLVM's number for the opcode and the descriptor lies the address, in any pieces. */
void generic_intersect_packed(Generic *g, const Typed *v)
{
    g->kind = REF_VECTOR;
    Typed address = typed_of(build_temporary(g, 32 * MOST_ADDRESS_DWORDS).ref, 0);
    unsigned resource = MAX(g->count, 4) - 2;
    for (unsigned i = 2; i < resource; i++)
        append(g, &address, v[i]);
    intersect(g, v[0], address, v[resource], v[resource + 1].ref.constant);
}

bool generic_compile_image(Generic *g, Span name, const Typed *v, const Typed *in)
{
    enum { TFE = 1, LWE = 2 };
    if (span_is(name, "image.bvh.intersect.ray")) {
        intersect_ray(g, v[0], in);
        return true;
    }
    const ImageDimension *dimension = take_dimension(&name);
    ImageAccess it = {name, dimension, .address_count = 0};
    if (!dimension || !read_arguments(g, &it, in, v + g->count))
        return false;
    unsigned results = in - v - 1;
    if (it.stores && !it.mask.ref.constant)
        it.mask = typed_constant(32, 1);
    g->kind = REF_VECTOR;
    Ref address = pack_address(g, &it);
    Typed value = it.data[0].bits ? it.data[0] : results ? v[0] : (Typed){0};
    Typed registers = data_registers(g, &it, value);
    Opcode opcode =
        find_opcode(name, it.short_gradients ? "_G16" : "", g->fn->gpu.generation >= 10);
    uint64_t mask = it.is_atomic ? low_bits(dwords_for(typed_size(value) + typed_size(it.data[1])))
                                 : (uint64_t)it.mask.ref.constant;
    StandIn stand_in;
    stand_in_init(g, &stand_in, "%s", opcode ? opcode_name(opcode) : "");
    const OperandName names[] = {OPND_VDST, OPND_VDATA, OPND_VADDR, OPND_VADDR0, OPND_SRSRC,
                                 OPND_RSRC, OPND_SSAMP, OPND_SAMP,  OPND_DMASK,  OPND_DIM,
                                 OPND_A16,  OPND_D16,   OPND_TFE,   OPND_LWE};
    const Ref refs[] = {registers.ref,
                        registers.ref,
                        address,
                        address,
                        it.resource.ref,
                        it.resource.ref,
                        it.sampler.ref,
                        it.sampler.ref,
                        ref_constant(mask),
                        ref_constant(dimension - dimensions),
                        ref_constant(it.short_coordinates),
                        ref_constant(has_halves(g, &it, value)),
                        ref_constant(it.failure_control.ref.constant & TFE),
                        ref_constant(it.failure_control.ref.constant & LWE)};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        stand_in_set(&stand_in, names[i], refs[i]);
    /* gfx9 says so in the field after the cache policy, which meant something else before. */
    if (opcode && g->fn->gpu.generation == 9 && it.short_coordinates)
        stand_in_set_at(&stand_in, opcode_operand_index(opcode, OPND_CPOL) + 1, ref_constant(1));
    stand_in_compile(g, &stand_in);

    if (results)
        take_results(g, &it, v, registers, results > 1);
    return true;
}
