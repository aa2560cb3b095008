/* Memory instructions. Their names are lists of words, each of which says one thing. */
#include "wave/compile/compile.h"

enum {
    CACHE_SCALES_OFFSET = 1 << 11, /* in cpol, on gfx1250 */
    ST64_STRIDE = 64,
    CHANNELS = 4,
    TEXEL_BYTES = 64,
    AREA_SAMPLED = 0,
    AREA_STORED = 1,
    AREA_EXPORTED = 2,
};

static const struct {
    const char *words;
    uint8_t bytes;
} sizes[] = {
    {"BYTE UBYTE SBYTE B8 U8 I8", 1},
    {"SHORT USHORT SSHORT B16 U16 I16", 2},
    {"DWORD B32 X", 4},
    {"DWORDX2 B64 XY", 8},
    {"DWORDX3 B96 XYZ", 12},
    {"DWORDX4 B128 XYZW", 16},
    {"DWORDX8", 32},
    {"DWORDX16", 64},
};

static bool read_size(AccessKind *kind, Span word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (!kind->access.bytes && words_have(sizes[i].words, word)) {
            kind->access.bytes = sizes[i].bytes;
            kind->access.signed_result = words_have("SBYTE SSHORT I8 I16", word);
            return true;
        }
    return false;
}

static bool read_word(AccessKind *kind, Span word)
{
    if (words_have("LOAD READ READ2 READ2ST64 STORE WRITE WRITE2 WRITE2ST64", word)) {
        kind->run = *word.start == 'L' || *word.start == 'R' ? run_load : run_store;
        kind->pair_stride = span_find(word, "ST64") ? ST64_STRIDE : span_find(word, "2") != NULL;
        return true;
    }
    kind->half |= span_is(word, "D16");
    kind->high_half |= span_is(word, "HI");
    kind->by_index |= words_have("IDXEN BOTHEN", word);
    kind->by_offset |= words_have("OFFEN BOTHEN", word);
    kind->by_address |= span_is(word, "ADDR64");
    kind->by_lane |= span_is(word, "ADDTID");
    return words_have("S DS FLAT GLOBAL SCRATCH BUFFER TBUFFER VBUFFER ATOMIC FORMAT RTN D16 HI "
                      "SADDR ST SVS "
                      "IMM SGPR OFFSET OFFEN IDXEN BOTHEN ADDR64 ADDTID",
                      word) ||
           (kind->run && read_size(kind, word));
}

/* The name is such as "ADD_F32", or with no format "ADD", "SMIN" or "UMAX_X2". */
static const Operation *find_atomic(const char *name)
{
    Meaning meaning;
    if (meaning_find(span_of(name), &meaning))
        return meaning.value;
    bool wide = g_str_has_suffix(name, "_X2");
    int length = strlen(name) - (wide ? strlen("_X2") : 0);
    bool typed = length == 4 && name[1] == 'M';
    char letter = !typed ? 'U' : name[0] == 'S' ? 'I' : name[0];
    Label family = label_printf("%.*s_%c%d", length - typed, name + typed, letter, wide ? 64 : 32);
    return meaning_find(span_of(family.text), &meaning) ? meaning.value : NULL;
}

static bool read_name(AccessKind *kind, Span family)
{
    g_autoptr(GString) rest = g_string_new(NULL);
    for (const char *at = family.start; at < family.end;) {
        const char *gap = memchr(at, '_', family.end - at);
        Span word = {at, gap ? gap : family.end};
        if (!read_word(kind, word))
            g_string_append_printf(rest, "%s%.*s", rest->len ? "_" : "", SPAN_ARGS(word));
        at = word.end + 1;
    }
    if (kind->run)
        return !rest->len && kind->access.bytes && !(kind->half && kind->access.bytes > 2);
    kind->run = run_atomic;
    kind->access.atomic = find_atomic(rest->str);
    kind->access.bytes = kind->access.atomic ? format_bytes(kind->access.atomic->result) : 0;
    return kind->access.atomic;
}

static Ref first_named(Compiler *compiler, const OperandName *names)
{
    while (*names && !instr_operand(compiler->mi, *names))
        names++;
    return *names ? compile_named(compiler, *names) : (Ref){0};
}

static bool reaches_stack(Compiler *compiler, const Ref *in)
{
    const Instr *mi = compiler->mi;
    const Operand *descriptor = instr_operand(mi, OPND_SRSRC);
    return in[IN_INDEX].kind == REF_OBJECT || (mi->memory && strstr(mi->memory, "addrspace 5")) ||
           (descriptor && operand_is_reg(descriptor) &&
            (descriptor->reg == compiler->scratch_descriptor ||
             descriptor->reg == REG_PRIVATE_RSRC_REG));
}

static void find_buffer_address(Compiler *compiler, Access *access, Ref *in)
{
    const AccessKind *kind = &compiler->decoded->memory;
    Ref vaddr = compile_named(compiler, OPND_VADDR);
    in[IN_BASE] = compile_named(compiler, OPND_SRSRC);
    in[IN_RECORD] = kind->by_index ? vaddr : (Ref){0};
    in[IN_INDEX] = kind->by_offset ? ref_dwords(vaddr, kind->by_index, 1) : (Ref){0};
    in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SOFFSET);
    if (kind->by_address) {
        Ref sum = compile_temporary(compiler, REF_VECTOR, 2);
        compile_operation(compiler, "V_ADD_U64", sum, REFS(in[IN_BASE], vaddr));
        in[IN_BASE] = sum;
    } else if (reaches_stack(compiler, in)) {
        access->space = SPACE_PRIVATE;
        access->scalar_shift = lanes_first(compiler->program->wave_size);
        in[IN_BASE] = (Ref){0};
        if (in[IN_INDEX].kind == REF_OBJECT)
            in[IN_SCALAR_OFFSET] = (Ref){0};
    }
}

static void find_address(Compiler *compiler, Access *access, Ref *in)
{
    const Gpu *gpu = &compiler->fn->gpu;
    bool has_saddr = instr_operand(compiler->mi, OPND_SADDR);
    access->offset = compile_field(compiler, OPND_OFFSET, 0);
    access->scale = compile_field(compiler, OPND_CPOL, 0) & CACHE_SCALES_OFFSET ? access->bytes : 1;
    if (access->scalar) {
        in[IN_BASE] = compile_named(compiler, OPND_SBASE);
        in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SOFFSET);
        access->offset = (uint32_t)access->offset * (gpu->generation < 8 ? DWORD_BYTES : 1);
    } else if (access->space == SPACE_BUFFER) {
        find_buffer_address(compiler, access, in);
    } else if (access->space == SPACE_LOCAL) {
        in[IN_INDEX] = compile_named(compiler, OPND_ADDR);
    } else if (access->space == SPACE_PRIVATE) {
        in[IN_INDEX] = compile_named(compiler, OPND_VADDR);
        in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SADDR);
    } else {
        in[IN_BASE] = compile_named(compiler, has_saddr ? OPND_SADDR : OPND_VADDR);
        in[IN_INDEX] = has_saddr ? compile_named(compiler, OPND_VADDR) : (Ref){0};
        access->signed_index = gpu_has(gpu, FEATURE_GFX1250_INSTS);
    }
}

static Ref lane_offsets(Compiler *compiler, Ref start)
{
    Ref offsets = compile_temporary(compiler, REF_VECTOR, 1);
    for (unsigned half = 0; half < 2; half++)
        compile_operation(compiler, "V_MBCNT_LO_U32_B32", offsets,
                          REFS(ref_constant(-1), half ? offsets : ref_constant(0),
                               (Ref){REF_LANES_BELOW, 1, .slot = half}));
    compile_operation(compiler, "V_MAD_U32", offsets,
                      REFS(offsets, ref_constant(DWORD_BYTES), start));
    return offsets;
}

static uint16_t metadata_after(const char *memory, const char *key)
{
    const char *at = strstr(memory, key);
    return at ? 1 + g_ascii_strtoull(at + strlen(key), NULL, 10) % UINT16_MAX : 0;
}

Step *compile_access(Compiler *compiler, StepRun *run, Access access, Ref out,
                     const Ref in[ACCESS_INPUTS])
{
    const char *memory = compiler->mi && compiler->mi->memory ? compiler->mi->memory : "";
    access.scale = MAX(access.scale, 1);
    access.alias_info =
        (AliasInfo){metadata_after(memory, "!tbaa !"), metadata_after(memory, "!alias.scope !"),
                    strstr(memory, "invariant")};
    access.is_atomic |= run == run_atomic;
    Step *step = compile_step(compiler, run, out, in, ACCESS_INPUTS);
    step->access = access;
    return step;
}

static void compile_pair(Compiler *compiler, Access access, Ref out, Ref *in)
{
    const AccessKind *kind = &compiler->decoded->memory;
    unsigned dwords = access.bytes / DWORD_BYTES;
    Ref both = out.kind ? compile_temporary(compiler, REF_VECTOR, 2 * dwords) : out;
    for (unsigned i = 0; i < 2; i++) {
        access.offset = (uint8_t)compile_field(compiler, OPND_OFFSET0 + i, 0) * kind->pair_stride *
                        access.bytes;
        in[IN_DATA] = compile_named(compiler, OPND_DATA0 + i);
        compile_access(compiler, kind->run, access, ref_dwords(both, i * dwords, dwords), in);
    }
    if (out.kind)
        compile_copy(compiler, out, both);
}

static void compile_memory_instr(Compiler *compiler)
{
    static const OperandName data_names[] = {OPND_VDATA_IN, OPND_VDATA, OPND_SDATA, OPND_DATA0,
                                             OPND_NONE};
    const AccessKind *kind = &compiler->decoded->memory;
    Access access = kind->access;
    Ref in[ACCESS_INPUTS] = {0};
    Ref out = opcode_def_count(compiler->mi->opcode) ? compile_operand(compiler, 0) : (Ref){0};
    if (compile_field(compiler, OPND_GDS, 0))
        compile_refuse(compiler, "uses the global data share");
    find_address(compiler, &access, in);
    if (kind->by_lane)
        in[IN_INDEX] = lane_offsets(compiler, access.space == SPACE_LOCAL
                                                  ? ref_field(compile_physical(REG_M0), 0, 2)
                                                  : (Ref){0});
    if (kind->pair_stride) {
        compile_pair(compiler, access, out, in);
        return;
    }
    if (kind->run != run_load) {
        Ref data = first_named(compiler, data_names);
        in[IN_DATA] = kind->high_half ? ref_field(data, 2, 2) : data;
        in[IN_DATA2] = access.space == SPACE_LOCAL
                           ? compile_named(compiler, OPND_DATA1)
                           : ref_dwords(data, access.bytes / DWORD_BYTES, 2);
    } else if (kind->half && !out.bytes) {
        compile_keep(compiler, out, compile_tied(compiler));
        out = ref_field(out, kind->high_half ? 2 : 0, 2);
    }
    compile_access(compiler, kind->run, access, out, in);
}

void compile_spill(Compiler *compiler)
{
    const char *name = opcode_name(compiler->mi->opcode);
    bool scalar = g_str_has_prefix(name, "SI_SPILL_S"), saves = strstr(name, "_SAVE");
    Ref data = compile_operand(compiler, 0),
        in[ACCESS_INPUTS] = {[IN_INDEX] = compile_operand(compiler, 1)};
    Access access = {.offset = compile_field(compiler, OPND_OFFSET, 0),
                     .space = SPACE_PRIVATE,
                     .bytes = data.bytes ? data.bytes : data.dwords * DWORD_BYTES,
                     .scalar = scalar && !saves};
    compiler->whole_wave |= scalar || strstr(name, "_WWM_");
    if (!access.bytes)
        compile_refuse(compiler, "has no register");
    in[IN_DATA] = saves ? data : (Ref){0};
    compile_access(compiler, saves ? run_store : run_load, access, saves ? (Ref){0} : data, in);
}

static Ref image_area(unsigned area)
{
    return ref_constant(address_in(REGION_IMAGES, (uint64_t)area << BUFFER_SHIFT));
}

/* As stores, since a compiler may reorder exports to different targets. */
void compile_export(Compiler *compiler)
{
    for (unsigned channel = 0; channel < CHANNELS; channel++) {
        Ref in[ACCESS_INPUTS] = {image_area(AREA_EXPORTED),
                                 [IN_DATA] = compile_named(compiler, OPND_SRC0 + channel)};
        Access access = {.offset = (uint8_t)compile_field(compiler, OPND_TGT, 0) * TEXEL_BYTES +
                                   channel * DWORD_BYTES,
                         .bytes = DWORD_BYTES};
        compile_access(compiler, run_store, access, (Ref){0}, in);
    }
}

/* A hash of the descriptors and the coordinates picks a texel. The name ends in the sizes of the
 * data and of the coordinates: _V4_V2. */
static Ref find_texel(Compiler *compiler, uint64_t variant)
{
    static const OperandName images[] = {OPND_SRSRC, OPND_RSRC, OPND_NONE},
                             samplers[] = {OPND_SSAMP, OPND_SAMP, OPND_NONE};
    const Instr *mi = compiler->mi;
    Span family = compiler->decoded->family;
    const char *last = memrchr(family.start, '_', span_length(family));
    unsigned left = g_ascii_strtoull(last + strlen("_V"), NULL, 10);
    family.end = memrchr(family.start, '_', last - family.start);
    g_autoptr(GArray) in = g_array_new(false, false, sizeof(Ref));
    g_array_append_vals(in, (Ref[]){first_named(compiler, images), first_named(compiler, samplers)},
                        2);
    for (int i = 1; left && i < opcode_operand_count(mi->opcode); i++) {
        Ref coordinates = ref_dwords(compile_operand(compiler, i), 0, left);
        OperandName name = opcode_operand(mi->opcode, i)->name;
        if (name == OPND_SRSRC || name == OPND_RSRC)
            break;
        g_array_append_val(in, coordinates);
        left -= coordinates.dwords;
    }
    Ref texel = compile_temporary(compiler, REF_VECTOR, 1);
    uint64_t tag = compile_tag(compiler, family) + variant;
    compile_step(compiler, run_hash, texel, (Ref *)in->data, in->len)->tag = tag;
    return texel;
}

static void compile_image(Compiler *compiler)
{
    bool stores = instr_is(compiler->mi, IS_STORES);
    Ref data = compile_operand(compiler, 0);
    unsigned channels = compile_field(compiler, OPND_DMASK, 0) & low_bits(CHANNELS);
    bool by_channel = (unsigned)__builtin_popcount(channels) == data.dwords;
    Ref in[ACCESS_INPUTS] = {image_area(stores ? AREA_STORED : AREA_SAMPLED),
                             find_texel(compiler, by_channel ? 0 : channels)};
    for (unsigned dword = 0; dword < data.dwords; dword++, channels &= channels - 1) {
        Access access = {.offset = DWORD_BYTES * (by_channel ? lanes_first(channels) : dword),
                         .bytes = DWORD_BYTES,
                         .scale = TEXEL_BYTES};
        in[IN_DATA] = stores ? ref_dwords(data, dword, 1) : (Ref){0};
        compile_access(compiler, stores ? run_store : run_load, access,
                       stores ? (Ref){0} : ref_dwords(data, dword, 1), in);
    }
}

bool decode_memory(Decoded *decoded, Opcode opcode)
{
    Span family = decoded->family;
    AccessKind *kind = &decoded->memory;
    if (opcode_is(opcode, IS_IMAGE)) {
        decoded->support = SUPPORT_MODELLED;
        decoded->compile = compile_image;
        return !opcode_is(opcode, IS_ATOMIC) && !span_find(family, "BVH") &&
               !span_find(family, "nortn") && opcode_operand_index(opcode, OPND_VDATA) == 0;
    }
    if (!opcode_is(opcode, IS_FLAT | IS_DS | IS_MUBUF | IS_MTBUF | IS_SMEM) ||
        span_starts(family, "S_SCRATCH") || !read_name(kind, family))
        return false;
    kind->access.scalar = opcode_is(opcode, IS_SMEM);
    kind->access.space = span_find(family, "BUFFER")     ? SPACE_BUFFER
                         : opcode_is(opcode, IS_DS)      ? SPACE_LOCAL
                         : opcode_is(opcode, IS_SCRATCH) ? SPACE_PRIVATE
                         : span_starts(family, "FLAT")   ? SPACE_FLAT
                                                         : SPACE_GLOBAL;
    decoded->compile = compile_memory_instr;
    decoded->support = span_find(family, "FORMAT") ? SUPPORT_MODELLED : SUPPORT_EXACT;
    return true;
}
