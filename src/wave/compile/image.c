/* Image instructions. An image is modelled as memory in which a hash of the operation, the
 * descriptors and the coordinates picks a texel. Loads do not see stores. */
#include "wave/compile/compile.h"

enum { CHANNELS = 4, TEXEL_BYTES = 64, AREA_SAMPLED = 0, AREA_STORED = 1 };

static Ref image_area(unsigned area)
{
    return ref_constant(address_in(REGION_IMAGES, (uint64_t)area << BUFFER_SHIFT));
}

/* The family ends in the sizes of the data and of the coordinates, which a compiler may change. */
static Span operation_of(Span family)
{
    for (const char *at = family.start; at + 2 < family.end; at++)
        if (at[0] == '_' && ((at[1] == 'V' && g_ascii_isdigit(at[2])) ||
                             span_starts((Span){at, family.end}, "_NORTN")))
            family.end = at;
    return family;
}

static bool is_data(OperandName name)
{
    return name == OPND_VDATA || name == OPND_VDST;
}

static bool is_descriptor(OperandName name)
{
    return name == OPND_SRSRC || name == OPND_RSRC || name == OPND_SSAMP || name == OPND_SAMP;
}

/* The field after the cache policy, which on gfx9 stands for a16. */
static bool has_r128(const Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    int index = opcode_operand_index(mi->opcode, OPND_CPOL) + 1;
    return index && index < mi->count && operand_is_imm(&mi->operands[index]) &&
           mi->operands[index].imm;
}

/* The dwords of an address that have a 16-bit value in the low half and nothing above it. In order,
 * an address has an offset, a bias, a depth, two sets of gradients, and then the coordinates with
 * the level of detail. gfx9 does not say how many coordinates there are. */
static uint32_t half_empty_dwords(const Compiler *compiler)
{
    static const uint8_t coordinates[] = {1, 2, 3, 3, 2, 3, 3, 4},
                         gradients[] = {1, 2, 3, 2, 1, 2, 2, 2};
    Opcode opcode = compiler->mi->opcode;
    bool is_a16 = compile_field(compiler, OPND_A16, 0),
         is_g16 = opcode_has(opcode, TRAIT_IMAGE_G16);
    unsigned dim = compile_field(compiler, OPND_DIM, 0) % G_N_ELEMENTS(coordinates);
    if (compiler->fn->gpu.generation == 9)
        return has_r128(compiler) ? UINT32_MAX : 0;
    if (!is_a16 && !is_g16)
        return 0;
    unsigned at = opcode_has(opcode, TRAIT_IMAGE_OFFSET);
    bool has_bias = opcode_has(opcode, TRAIT_IMAGE_BIAS);
    uint32_t empty = (is_a16 && has_bias) << at;
    at += has_bias + opcode_has(opcode, TRAIT_IMAGE_COMPARES);
    for (unsigned set = 0; set < 2 && opcode_has(opcode, TRAIT_IMAGE_GRADIENTS); set++) {
        at += is_g16 ? (gradients[dim] + 1) / 2 : gradients[dim];
        empty |= (is_g16 && gradients[dim] % 2) << (at - 1);
    }
    unsigned last = opcode_has(opcode, TRAIT_IMAGE_RESINFO)
                        ? 1
                        : coordinates[dim] + opcode_has(opcode, TRAIT_IMAGE_LEVEL);
    return empty | (is_a16 && last % 2) << (at + last / 2);
}

static void hash_operands(Compiler *compiler, Ref out)
{
    static const OperandName images[] = {OPND_SRSRC, OPND_RSRC, OPND_NONE},
                             samplers[] = {OPND_SSAMP, OPND_SAMP, OPND_NONE};
    const Instr *mi = compiler->mi;
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    g_array_append_vals(
        in, (Ref[]){compile_first_named(compiler, images), compile_first_named(compiler, samplers)},
        2);
    uint32_t halves = opcode_has(mi->opcode, TRAIT_BVH) ? 0 : half_empty_dwords(compiler);
    for (int i = opcode_def_count(mi->opcode);
         i < opcode_operand_count(mi->opcode) && i < mi->count; i++) {
        OperandName name = opcode_operand(mi->opcode, i)->name;
        if (!operand_is_reg(&mi->operands[i]) || is_data(name) || is_descriptor(name))
            continue;
        Ref address = compile_operand(compiler, i);
        /* A long address is padded to the size of a register class. */
        address.flags |= address.dwords > 4 && !compiler->program->is_generic ? REF_CLEARS : 0;
        for (unsigned dword = 0; dword < address.dwords; dword++, halves >>= 1) {
            Ref part = ref_dwords(address, dword, 1);
            part = halves & 1 ? ref_field(part, 0, 2) : part;
            g_array_append_val(in, part);
        }
    }
    uint64_t tag = compile_tag(compiler, operation_of(compiler->decoded->family));
    compile_step(compiler, run_texel, out, (Ref *)in->data, in->len)->tag =
        scramble(tag, compile_field(compiler, OPND_DIM, 0));
}

static void find_texel(Compiler *compiler, unsigned area, Ref in[ACCESS_INPUTS])
{
    in[IN_BASE] = image_area(area);
    in[IN_INDEX] = compile_temporary(compiler, REF_VECTOR, 1);
    hash_operands(compiler, in[IN_INDEX]);
}

/* Each channel has its place in the texel, so that a compiler may drop those that go unused. */
static void compile_texel_access(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    bool stores = instr_is(mi, IS_STORES) && !opcode_def_count(mi->opcode);
    bool is_half = compile_field(compiler, OPND_D16, 0);
    bool is_packed = is_half && !gpu_has(&compiler->fn->gpu, FEATURE_UNPACKED_D16_VMEM);
    unsigned mask = MAX(compile_field(compiler, OPND_DMASK, 0) & low_bits(CHANNELS), 1), first = 0;
    if (opcode_has(mi->opcode, TRAIT_GATHERS)) {
        first = CHANNELS * lanes_first(mask);
        mask = low_bits(CHANNELS);
    }
    Ref data = compile_operand(compiler, 0), in[ACCESS_INPUTS] = {0};
    find_texel(compiler, stores ? AREA_STORED : AREA_SAMPLED, in);
    unsigned count = 0;
    FOR_LANES (channel, mask) {
        Ref part = ref_dwords(data, count >> is_packed, 1);
        part = is_half ? ref_field(part, is_packed ? count % 2 * 2 : 0, 2) : part;
        if (!stores && is_half && !(is_packed && count % 2))
            part.flags |= REF_CLEARS;
        Access access = {.offset = DWORD_BYTES * (first + channel),
                         .bytes = is_half ? 2 : DWORD_BYTES,
                         .scale = TEXEL_BYTES};
        in[IN_DATA] = stores ? part : (Ref){0};
        compile_access(compiler, stores ? run_store : run_load, access, stores ? (Ref){0} : part,
                       in);
        count++;
    }
    /* The texel is always resident. */
    if (!stores && (compile_field(compiler, OPND_TFE, 0) || compile_field(compiler, OPND_LWE, 0)))
        compile_copy(compiler, ref_dwords(data, (count + is_packed) >> is_packed, 1),
                     ref_constant(0));
}

static void compile_image_atomic(Compiler *compiler)
{
    const Decoded *decoded = compiler->decoded;
    unsigned dwords =
        __builtin_popcount(compile_field(compiler, OPND_DMASK, 1) & low_bits(CHANNELS));
    MemoryShape shape = decoded->memory;
    if (dwords >> (shape.atomic == ATOMIC_CMPSWAP) > 1)
        shape.type = shape.type == TYPE_F32 ? TYPE_F64 : TYPE_I64;
    Access access = {compile_atomic(compiler, shape), .scale = TEXEL_BYTES};
    if (!access.atomic)
        return;
    access.bytes = format_bytes(access.atomic->result);
    Ref data = compile_named(compiler, OPND_VDATA);
    Ref in[ACCESS_INPUTS] = {[IN_DATA] = data,
                             [IN_DATA2] = ref_dwords(data, access.bytes / DWORD_BYTES, 2)};
    find_texel(compiler, AREA_STORED, in);
    compile_access(compiler, run_atomic, access, compile_named(compiler, OPND_VDST), in);
}

/* Any further results are the ray, which is taken to stay as it was. */
static void compile_intersection(Compiler *compiler)
{
    const Instr *mi = compiler->mi;
    hash_operands(compiler, compile_operand(compiler, 0));
    for (int i = 1; i < opcode_operand_count(mi->opcode); i++) {
        int def = instr_tied_def(mi, i);
        if (def > 0)
            compile_keep(compiler, compile_operand(compiler, def), compile_operand(compiler, i));
    }
}

bool decode_image(Decoded *decoded, Opcode opcode)
{
    decoded->support = SUPPORT_MODELLED;
    decoded->compile = opcode_has(opcode, TRAIT_BVH)               ? compile_intersection
                       : decoded->memory.atomic                    ? compile_image_atomic
                       : opcode_has(opcode, TRAIT_IMAGE_NO_RESULT) ? compile_nothing
                                                                   : compile_texel_access;
    return decoded->memory.atomic || !opcode_is(opcode, IS_ATOMIC);
}
