/* Memory instructions. The target's traits say what each moves and how it is addressed; here that
 * becomes an Access and the terms of its address. */
#include "ir/memory_operand.h"
#include "wave/compile/compile.h"

enum {
    CACHE_SCALES_OFFSET = 1 << 11, /* in cpol, on gfx1250 */
    ST64_STRIDE = 64,
    CHANNELS = 4,
    TEXEL_BYTES = 64,
};

static bool has(const Compiler *compiler, Trait trait)
{
    return opcode_has(compiler->mi->opcode, trait);
}

Ref compile_first_named(Compiler *compiler, const OperandName *names)
{
    while (*names && !instr_operand(compiler->mi, *names))
        names++;
    return *names ? compile_named(compiler, *names) : (Ref){0};
}

static const Operation *find_atomic(MemoryShape shape)
{
    static const char *const stems[] = {
        [ATOMIC_SWAP] = "SWAP",   [ATOMIC_CMPSWAP] = "CMPSWAP",   [ATOMIC_ADD] = "ADD",
        [ATOMIC_SUB] = "SUB",     [ATOMIC_RSUB] = "RSUB",         [ATOMIC_MIN] = "MIN",
        [ATOMIC_MAX] = "MAX",     [ATOMIC_AND] = "AND",           [ATOMIC_OR] = "OR",
        [ATOMIC_XOR] = "XOR",     [ATOMIC_INC] = "INC",           [ATOMIC_DEC] = "DEC",
        [ATOMIC_MSKOR] = "MSKOR", [ATOMIC_COND_SUB] = "COND_SUB", [ATOMIC_CLAMPED_SUB] = "CSUB",
        [ATOMIC_WRAP] = "WRAP"};
    bool is_packed = shape.type == TYPE_V2F16 || shape.type == TYPE_V2BF16;
    const char *type = shape.type == TYPE_V2F16    ? "F16"
                       : shape.type == TYPE_V2BF16 ? "BF16"
                       : shape.type == TYPE_F32    ? "F32"
                       : shape.type == TYPE_F64    ? "F64"
                       : shape.type == TYPE_I64    ? (shape.is_signed ? "I64" : "U64")
                                                   : (shape.is_signed ? "I32" : "U32");
    Label family = label_printf("%s%s_%s", is_packed ? "PK_" : "", stems[shape.atomic], type);
    Meaning meaning;
    return meaning_find(span_of(family.text), &meaning) ? meaning.value : NULL;
}

const Operation *compile_atomic(Compiler *compiler, MemoryShape shape)
{
    const Operation *atomic = find_atomic(shape);
    if (!atomic)
        compile_refuse(compiler, "is not supported");
    return atomic;
}

/* The terms of an address. */

static bool reaches_stack(Compiler *compiler, const Ref *in)
{
    const Operand *descriptor = instr_operand(compiler->mi, OPND_SRSRC);
    return in[IN_INDEX].kind == REF_OBJECT ||
           memory_operand_in_space(compiler->mi, ADDRSPACE_PRIVATE) ||
           (descriptor && operand_is_reg(descriptor) && descriptor->reg &&
            (descriptor->reg == compiler->scratch_descriptor ||
             descriptor->reg == REG_PRIVATE_RSRC_REG));
}

static void find_buffer_address(Compiler *compiler, Access *access, Ref *in)
{
    Ref vaddr = compile_named(compiler, OPND_VADDR);
    bool by_index = has(compiler, TRAIT_IDXEN);
    if (compile_field(compiler, OPND_SWZ, 0))
        compile_tag(compiler, span_of("a swizzled buffer"));
    in[IN_BASE] = compile_named(compiler, OPND_SRSRC);
    in[IN_RECORD] = by_index ? vaddr : (Ref){0};
    in[IN_INDEX] = has(compiler, TRAIT_OFFEN) ? ref_dwords(vaddr, by_index, 1) : (Ref){0};
    in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SOFFSET);
    if (has(compiler, TRAIT_ADDR64)) {
        Ref sum = compile_temporary(compiler, REF_VECTOR, 2);
        compile_operation(compiler, "V_ADD_U64", sum, REFS(in[IN_BASE], vaddr));
        in[IN_BASE] = sum;
        access->space = SPACE_GLOBAL;
    } else if (reaches_stack(compiler, in)) {
        access->space = SPACE_PRIVATE;
        access->scalar_shift = lanes_first(compiler->program->wave_size);
        in[IN_BASE] = (Ref){0};
        if (in[IN_INDEX].kind == REF_OBJECT)
            in[IN_SCALAR_OFFSET] = (Ref){0};
    } else if (compiler->fn->gpu.generation < 8 &&
               memory_operand_in_space(compiler->mi, ADDRSPACE_GLOBAL)) {
        access->space = SPACE_GLOBAL;
    }
}

static Ref lane_offsets(Compiler *compiler, unsigned stride, Ref start)
{
    Ref offsets = compile_temporary(compiler, REF_VECTOR, 1);
    for (unsigned half = 0; half < 2; half++)
        compile_operation(compiler, "V_MBCNT_LO_U32_B32", offsets,
                          REFS(ref_constant(-1), half ? offsets : ref_constant(0),
                               (Ref){REF_LANES_BELOW, 1, .slot = half}));
    compile_operation(compiler, "V_MAD_U32", offsets, REFS(offsets, ref_constant(stride), start));
    return offsets;
}

/* Before gfx9, M0 limits LDS addresses. For GDS its high half is a base, which LLVM leaves zero. */
static void find_shared_address(Compiler *compiler, Access *access, Ref *in)
{
    Ref m0 = compile_physical(REG_M0);
    access->offset = (uint16_t)access->offset;
    in[IN_INDEX] = has(compiler, TRAIT_ADDTID)
                       ? lane_offsets(compiler, DWORD_BYTES, ref_field(m0, 0, 2))
                       : compile_named(compiler, OPND_ADDR);
    if (compile_field(compiler, OPND_GDS, 0))
        access->space = SPACE_GDS;
    else if (compiler->fn->gpu.generation < 9 && instr_reads(compiler->mi, REG_M0))
        in[IN_BASE] = m0;
}

static Space space_of(Opcode opcode)
{
    return opcode_has(opcode, TRAIT_BUFFER)         ? SPACE_BUFFER
           : opcode_is(opcode, IS_DS)               ? SPACE_LOCAL
           : opcode_is(opcode, IS_SCRATCH)          ? SPACE_PRIVATE
           : opcode_is(opcode, IS_GLOBAL | IS_SMEM) ? SPACE_GLOBAL
                                                    : SPACE_FLAT;
}

static Access find_address(Compiler *compiler, Ref *in)
{
    const Gpu *gpu = &compiler->fn->gpu;
    const Instr *mi = compiler->mi;
    Access access = {.offset = compile_field(compiler, OPND_OFFSET, 0),
                     .space = space_of(mi->opcode),
                     .bytes = compiler->decoded->memory.bytes,
                     .signed_result = has(compiler, TRAIT_SIGN_EXTENDS),
                     .scalar = instr_is(mi, IS_SMEM)};
    if (gpu_has(gpu, FEATURE_GFX1250_INSTS) &&
        compile_field(compiler, OPND_CPOL, 0) & CACHE_SCALES_OFFSET)
        access.scale = access.bytes;
    if (access.scalar) {
        in[IN_BASE] = compile_named(compiler, OPND_SBASE);
        in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SOFFSET);
        access.offset = (uint32_t)access.offset * (gpu->generation < 8 ? DWORD_BYTES : 1);
    } else if (access.space == SPACE_BUFFER) {
        find_buffer_address(compiler, &access, in);
    } else if (access.space == SPACE_LOCAL) {
        find_shared_address(compiler, &access, in);
    } else if (access.space == SPACE_PRIVATE) {
        in[IN_INDEX] = compile_named(compiler, OPND_VADDR);
        in[IN_SCALAR_OFFSET] = compile_named(compiler, OPND_SADDR);
    } else {
        bool has_saddr = instr_operand(mi, OPND_SADDR);
        in[IN_BASE] = compile_named(compiler, has_saddr ? OPND_SADDR : OPND_VADDR);
        in[IN_INDEX] = has(compiler, TRAIT_ADDTID) ? lane_offsets(compiler, DWORD_BYTES, (Ref){0})
                       : has_saddr                 ? compile_named(compiler, OPND_VADDR)
                                                   : (Ref){0};
        access.signed_index = gpu_has(gpu, FEATURE_GFX1250_INSTS);
    }
    return access;
}

/* What memory operands add. */

static uint16_t metadata_number(Span node)
{
    return span_length(node) ? 1 + scramble_text(node) % UINT16_MAX : 0;
}

static bool is_through_poison(const MemOperand *operand)
{
    Span last_word = operand->name;
    const char *space =
        span_length(last_word) ? memrchr(last_word.start, ' ', span_length(last_word)) : NULL;
    last_word.start = space ? space + 1 : last_word.start;
    return operand->base == MEM_BASE_CONSTANT &&
           operand->address_space < ADDRSPACE_BUFFER_FAT_POINTER &&
           (span_is(last_word, "poison") || span_is(last_word, "undef"));
}

/* `skipped` bytes of what the memory operands describe belong to earlier steps. */
static Step *emit_access(Compiler *compiler, StepRun *run, Access access, Ref out, const Ref *given,
                         unsigned skipped)
{
    Ref in[ACCESS_INPUTS];
    memcpy(in, given, sizeof in);
    MemOperand operand = {0}, next;
    Span rest = compiler->mi ? memory_operands_text(compiler->mi) : span_of("");
    if (memory_operand_next(&rest, &operand) && skipped && memory_operand_next(&rest, &next)) {
        operand = next;
        skipped = 0;
    }
    if (access.bytes > MOST_ACCESS_DWORDS * DWORD_BYTES)
        compile_refuse(compiler, "moves too many bytes");
    access.scale = MAX(access.scale, 1);
    access.alias_info =
        (AliasInfo){metadata_number(operand.tbaa), metadata_number(operand.alias_scope),
                    operand.flags & MEM_INVARIANT};
    access.is_atomic |= run == run_atomic || operand.ordering > ORDERING_UNORDERED;
    access.is_volatile |= operand.flags & MEM_VOLATILE && run != run_atomic && !access.is_shared;
    if (is_through_poison(&operand) && !access.is_shared) {
        memset(in, 0, IN_DATA * sizeof *in);
        in[IN_BASE] = ref_constant(operand.address_space);
        access.space = SPACE_NOWHERE;
        access.offset = (uint32_t)operand.offset + skipped;
    }
    Step *step = compile_step(compiler, run, out, in, ACCESS_INPUTS);
    step->access = access;
    return step;
}

Step *compile_access(Compiler *compiler, StepRun *run, Access access, Ref out,
                     const Ref in[ACCESS_INPUTS])
{
    return emit_access(compiler, run, access, out, in, 0);
}

/* Each kind of instruction. */

static Ref data_operand(Compiler *compiler)
{
    static const OperandName names[] = {OPND_VDATA_IN, OPND_VDATA, OPND_SDATA, OPND_DATA0,
                                        OPND_NONE};
    Ref data = compile_first_named(compiler, names);
    return has(compiler, TRAIT_D16_HI) ? ref_field(data, 2, 2) : data;
}

static Ref result_operand(Compiler *compiler)
{
    return opcode_def_count(compiler->mi->opcode) ? compile_operand(compiler, 0) : (Ref){0};
}

/* With SRAM ECC on, a load of half a register clears the other half. */
static Ref half_result(Compiler *compiler, Ref out)
{
    if (out.bytes)
        return out;
    if (gpu_has(&compiler->fn->gpu, FEATURE_SRAMECC))
        return ref_with(ref_field(out, has(compiler, TRAIT_D16_HI) ? 2 : 0, 2), REF_CLEARS);
    compile_keep(compiler, out, compile_tied(compiler));
    return ref_field(out, has(compiler, TRAIT_D16_HI) ? 2 : 0, 2);
}

/* The memory is always resident. */
static void give_status(Compiler *compiler, Ref out, unsigned data_dwords)
{
    if (has(compiler, TRAIT_TFE))
        compile_copy(compiler, ref_dwords(out, data_dwords, 1), ref_constant(0));
}

static void compile_load(Compiler *compiler)
{
    Ref in[ACCESS_INPUTS] = {0}, out = result_operand(compiler);
    Access access = find_address(compiler, in);
    if (has(compiler, TRAIT_TRANSPOSES))
        compile_tag(compiler, compiler->decoded->family);
    compile_access(compiler, run_load, access,
                   has(compiler, TRAIT_D16) ? half_result(compiler, out) : out, in);
    give_status(compiler, out, (access.bytes + DWORD_BYTES - 1) / DWORD_BYTES);
}

static void compile_store(Compiler *compiler)
{
    Ref in[ACCESS_INPUTS] = {[IN_DATA] = data_operand(compiler)};
    Access access = find_address(compiler, in);
    compile_access(compiler, run_store, access, (Ref){0}, in);
}

static void compile_atomic_instr(Compiler *compiler)
{
    Ref in[ACCESS_INPUTS] = {0}, data = data_operand(compiler);
    Access access = find_address(compiler, in);
    access.atomic = compiler->decoded->atomic;
    Ref other = instr_is(compiler->mi, IS_DS) ? compile_named(compiler, OPND_DATA1)
                                              : ref_dwords(data, access.bytes / DWORD_BYTES, 2);
    /* DS_CMPST, unlike the rest, has the value to compare with first. */
    bool is_reversed = opcode_has(compiler->mi->opcode, TRAIT_COMPARAND_FIRST);
    in[IN_DATA] = is_reversed ? other : data;
    in[IN_DATA2] = is_reversed ? data : other;
    compile_access(compiler, run_atomic, access, result_operand(compiler), in);
}

static void compile_pair(Compiler *compiler)
{
    Ref in[ACCESS_INPUTS] = {0}, out = result_operand(compiler);
    Access access = find_address(compiler, in);
    access.atomic = compiler->decoded->atomic;
    StepRun *run = access.atomic ? run_atomic : out.kind ? run_load : run_store;
    unsigned dwords = access.bytes / DWORD_BYTES;
    unsigned stride = access.bytes * (has(compiler, TRAIT_STRIDE64) ? ST64_STRIDE : 1);
    Ref both = out.kind ? compile_temporary(compiler, REF_VECTOR, 2 * dwords) : out;
    for (unsigned i = 0; i < 2; i++) {
        access.offset = (uint8_t)compile_field(compiler, OPND_OFFSET0 + i, 0) * stride;
        in[IN_DATA] = compile_named(compiler, OPND_DATA0 + i);
        emit_access(compiler, run, access, ref_dwords(both, i * dwords, dwords), in,
                    i * access.bytes);
    }
    if (out.kind)
        compile_copy(compiler, out, both);
}

/* Where a channel is in the registers. */
static Ref channel_of(Compiler *compiler, Ref data, unsigned channel)
{
    if (!has(compiler, TRAIT_D16) || data.bytes)
        return ref_dwords(data, channel, 1);
    bool is_packed = !opcode_has(compiler->mi->opcode, TRAIT_UNPACKED_D16);
    return ref_field(ref_dwords(data, channel >> is_packed, 1), is_packed ? channel % 2 * 2 : 0, 2);
}

static void compile_formatted(Compiler *compiler)
{
    unsigned count = compiler->decoded->memory.channels;
    Ref in[ACCESS_INPUTS] = {0}, out = result_operand(compiler);
    Ref channels = compile_temporary(compiler, REF_VECTOR, count);
    Access access = find_address(compiler, in);
    access.bytes = 0;
    access.format = compile_field(compiler, OPND_FORMAT, 0);
    access.has_format = instr_is(compiler->mi, IS_MTBUF);
    access.is_half = has(compiler, TRAIT_D16);
    if (!out.kind) {
        for (unsigned i = 0; i < count; i++)
            compile_step(compiler, run_move, ref_dwords(channels, i, 1),
                         REFS(channel_of(compiler, data_operand(compiler), i)));
        in[IN_DATA] = channels;
        compile_access(compiler, run_store_format, access, (Ref){0}, in);
        return;
    }
    compile_access(compiler, run_load_format, access, channels, in);
    /* A packed half keeps the other, for which the instruction has no operand. */
    unsigned rest = has(compiler, TRAIT_UNPACKED_D16) ? REF_CLEARS : REF_SPOILS;
    Ref last = out;
    for (unsigned i = 0; i < count; i++) {
        last =
            has(compiler, TRAIT_D16_HI) ? half_result(compiler, out) : channel_of(compiler, out, i);
        bool starts_dword = last.bytes && !last.first_byte && !out.bytes;
        compile_step(compiler, run_move, ref_with(last, starts_dword ? rest : 0),
                     REFS(ref_dwords(channels, i, 1)));
    }
    give_status(compiler, out, last.slot - out.slot + 1);
}

/* An asynchronous copy has each lane's LDS address in a register. The others put the lanes side by
 * side from M0 on, a dword or four apart. The instruction's offset applies at both ends. */
static void compile_lds_copy(Compiler *compiler)
{
    static const OperandName names[] = {OPND_VDST, OPND_VDATA, OPND_NONE};
    Ref far[ACCESS_INPUTS] = {0}, near[ACCESS_INPUTS] = {0};
    Access memory = find_address(compiler, far);
    Access lds = {
        .offset = memory.offset, .space = SPACE_LOCAL, .bytes = memory.bytes, .is_shared = true};
    if (has(compiler, TRAIT_ASYNC)) {
        near[IN_INDEX] = compile_first_named(compiler, names);
    } else {
        lds.bytes = MAX(lds.bytes, DWORD_BYTES);
        near[IN_INDEX] =
            lane_offsets(compiler, lds.bytes > DWORD_BYTES ? 4 * DWORD_BYTES : DWORD_BYTES,
                         compile_physical(REG_M0));
    }
    Ref data = compile_temporary(compiler, REF_VECTOR, 4);
    bool loads = has(compiler, TRAIT_LOADS_TO_LDS);
    memory.is_shared = true;
    compile_access(compiler, run_load, loads ? memory : lds, data, loads ? far : near);
    near[IN_DATA] = far[IN_DATA] = data;
    compile_access(compiler, run_store, loads ? lds : memory, (Ref){0}, loads ? near : far);
}

/* Each active lane counts once, and all get what the first found. */
void compile_append(Compiler *compiler)
{
    bool is_gds = compile_field(compiler, OPND_GDS, 0);
    MemoryShape shape = {.atomic = compiler->mi->opcode == OP_DS_APPEND ? ATOMIC_ADD : ATOMIC_SUB,
                         .type = TYPE_I32};
    Access access = {compile_atomic(compiler, shape),
                     (uint16_t)compile_field(compiler, OPND_OFFSET, 0),
                     .space = is_gds ? SPACE_GDS : SPACE_LOCAL, .bytes = DWORD_BYTES};
    Ref in[ACCESS_INPUTS] = {[IN_INDEX] = compile_physical(REG_M0), [IN_DATA] = ref_constant(1)};
    Ref each = compile_temporary(compiler, REF_VECTOR, 1),
        first = compile_temporary(compiler, REF_SCALAR, 1);
    compile_access(compiler, run_atomic, access, each, in);
    compile_step(compiler, run_move, first, REFS(each));
    compile_copy(compiler, compile_operand(compiler, 0), first);
}

void compile_spill(Compiler *compiler)
{
    bool scalar = has(compiler, TRAIT_SGPR_SPILL), saves = has(compiler, TRAIT_SPILL_SAVE);
    Ref data = compile_operand(compiler, 0),
        in[ACCESS_INPUTS] = {[IN_INDEX] = compile_operand(compiler, 1)};
    Access access = {.offset = compile_field(compiler, OPND_OFFSET, 0),
                     .space = SPACE_PRIVATE,
                     .bytes = data.bytes ? data.bytes : data.dwords * DWORD_BYTES,
                     .scalar = scalar && !saves};
    compiler->whole_wave |= scalar || has(compiler, TRAIT_WWM_SPILL);
    if (!access.bytes || data.dwords > MOST_ACCESS_DWORDS)
        compile_refuse(compiler, "has no register");
    in[IN_DATA] = saves ? data : (Ref){0};
    compile_access(compiler, saves ? run_store : run_load, access, saves ? (Ref){0} : data, in);
}

bool decode_memory(Decoded *decoded, Opcode opcode)
{
    MemoryShape shape = decoded->memory = opcode_memory_shape(opcode);
    if (opcode_is(opcode, IS_IMAGE))
        return decode_image(decoded, opcode);
    if (!shape.bytes || opcode_has(opcode, TRAIT_SCALAR_SCRATCH) ||
        (shape.atomic && !(decoded->atomic = find_atomic(shape))))
        return false;
    bool copies =
        opcode_has(opcode, TRAIT_LOADS_TO_LDS) || opcode_has(opcode, TRAIT_STORES_FROM_LDS);
    decoded->compile = copies                           ? compile_lds_copy
                       : opcode_has(opcode, TRAIT_PAIR) ? compile_pair
                       : shape.atomic                   ? compile_atomic_instr
                       : shape.channels                 ? compile_formatted
                       : opcode_def_count(opcode)       ? compile_load
                                                        : compile_store;
    /* The manuals do not settle what float atomics do with NaNs and denormals. */
    bool is_float = shape.atomic && shape.type != TYPE_I32 && shape.type != TYPE_I64;
    bool is_rough = opcode_has(opcode, TRAIT_TRANSPOSES) || (copies && shape.channels) || is_float;
    decoded->support = is_rough ? SUPPORT_MODELLED : SUPPORT_EXACT;
    return true;
}
