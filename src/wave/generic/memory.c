/* Generic loads, stores and atomics, and the addresses that they take. */
#include "wave/generic/generic.h"

#include "function/occupancy.h"
#include "llvmir/attributes.h"
#include "llvmir/metadata.h"
#include "llvmir/signature.h"
#include "text/header.h"

enum { PIECE_BYTES = 128, MOST_UNROLLED_BYTES = 256 };

static uint32_t info_number(Generic *g, const char *key)
{
    const char *text = header_info(g->fn, key);
    return text ? g_ascii_strtoull(text, NULL, 0) : 0;
}

static Typed with_high_dword(Generic *g, Typed low, uint32_t high)
{
    Typed whole = build_temporary(g, 64);
    build_move(g, typed_dword(whole, 0), low);
    build_move(g, typed_dword(whole, 1), typed_constant(32, high));
    return whole;
}

static Access locate(Generic *g, Typed pointer, Ref in[ACCESS_INPUTS])
{
    Access access = {.scalar =
                         g->kind == REF_SCALAR && !instr_is(g->mi, IS_STORES) && g->has_banks};
    switch (pointer.space) {
    case ADDRSPACE_LOCAL:
    case ADDRSPACE_REGION:
    case ADDRSPACE_PRIVATE:
        access.space = pointer.space == ADDRSPACE_LOCAL    ? SPACE_LOCAL
                       : pointer.space == ADDRSPACE_REGION ? SPACE_GDS
                                                           : SPACE_PRIVATE;
        in[IN_INDEX] = pointer.ref;
        break;
    case ADDRSPACE_CONSTANT_32BIT:
        in[IN_BASE] = with_high_dword(g, pointer, info_number(g, "highBitsOf32BitAddress")).ref;
        break;
    default:
        if (pointer.bits != 64)
            generic_refuse(g, "is in an address space that is not supported");
        access.space = pointer.space == ADDRSPACE_FLAT ? SPACE_FLAT : SPACE_GLOBAL;
        in[IN_BASE] = pointer.ref;
    }
    return access;
}

static void transfer(Generic *g, StepRun *run, Typed pointer, Ref data, unsigned bytes)
{
    Ref in[ACCESS_INPUTS] = {0};
    Access access = locate(g, pointer, in);
    for (unsigned done = 0; done < bytes; done += PIECE_BYTES) {
        Ref piece = bytes <= PIECE_BYTES
                        ? data
                        : ref_dwords(data, done / DWORD_BYTES, PIECE_BYTES / DWORD_BYTES);
        access.offset = done;
        access.bytes = MIN(bytes - done, PIECE_BYTES);
        in[IN_DATA] = run == run_store ? piece : (Ref){0};
        compile_access(g->compiler, run, access, run == run_load ? piece : (Ref){0}, in);
    }
}

/* Inputs cannot always keep such a promise, so it is looked at only if the results differ. */
static void require_alignment(Generic *g, Typed pointer, uint64_t alignment)
{
    /* Tests keep a value alive by a volatile store through a poison pointer. */
    const Instr *def = generic_definition(g, &g->mi->operands[1]);
    if (def && def->opcode == OP_G_IMPLICIT_DEF && memory_operand_flags(g->mi) & MEM_VOLATILE)
        return;
    size_t opening = build_only(g, FOR_RERUNS);
    Typed excess =
        build_with(g, INTEGER_UREM, typed_dword(pointer, 0), MIN(MAX(alignment, 1), 1 << 30));
    build_fault_if(g, build_compare(g, RELATION_GREATER, excess, typed_constant(32, 0)),
                   "an address is poison, or less aligned than its access says");
    build_only_end(g, opening);
}

static MemOperand memory_operand(Generic *g, Typed value)
{
    MemOperand operand = {0};
    memory_operand_first(g->mi, &operand);
    operand.bits = operand.bits ? MIN(operand.bits, UINT16_MAX / 2) : typed_size(value);
    return operand;
}

static Typed metadata_integer(Generic *g, Span node, unsigned index, unsigned bits)
{
    Span text = metadata_element(ir_module_of(g->fn), node, index);
    const char *number = span_length(text) ? span_find(text, " ") : NULL;
    return typed_constant(bits, number ? g_ascii_strtoll(number, NULL, 10) : 0);
}

/* Of several ranges it takes the one that spans them. */
static void poison_outside_range(Generic *g, Typed value, Span range)
{
    unsigned last = 1;
    while (span_length(metadata_element(ir_module_of(g->fn), range, last + 2)))
        last += 2;
    Typed low = metadata_integer(g, range, 0, value.bits);
    uint64_t size =
        metadata_integer(g, range, last, value.bits).ref.constant - (uint64_t)low.ref.constant;
    build_poison_if(g, value,
                    build_compare(g, RELATION_GREATER, build(g, INTEGER_SUB, value, low),
                                  typed_constant(value.bits, size - 1)));
}

enum { ANY_EXTENDS, ZERO_EXTENDS, SIGN_EXTENDS };

static void load(Generic *g, const Typed *v)
{
    MemOperand operand = memory_operand(g, v[0]);
    unsigned bytes = memory_operand_bytes(&operand), bits = MIN(operand.bits, typed_size(v[0]));
    bool is_direct = bits == typed_size(v[0]) && bits == 8 * bytes && bits % 32 == 0 &&
                     bits == 32 * typed_dwords(v[0]);
    Typed raw = is_direct ? v[0] : build_temporary(g, 8 * bytes);
    require_alignment(g, v[1], operand.alignment);
    transfer(g, run_load, v[1], raw.ref, bytes);
    if (!is_direct && (v[0].count || bits == v[0].bits)) {
        build_unpack(g, v[0], raw, 0);
    } else if (!is_direct) {
        Typed value = build_temporary(g, bits);
        build_move(g, value, typed_of(raw.ref, 32 * raw.ref.dwords));
        generic_apply(g, generic_row((Opcode[]){OP_G_ANYEXT, OP_G_ZEXT, OP_G_SEXT}[g->detail]),
                      (Typed[]){v[0], value}, 2);
    }
    size_t opening = build_only(g, FOR_RERUNS);
    /* What was not stored with this type gives an undefined value. */
    for (unsigned i = 0; bits % 8 && i < typed_elements(v[0]); i++)
        build_poison_if(g, typed_element(v[0], i),
                        build_compare(g, RELATION_GREATER,
                                      build_extension(g, build_with(g, INTEGER_LSHR, raw, bits),
                                                      8 - bits % 8, false),
                                      typed_constant(8, 0)));
    for (unsigned i = 0; span_length(operand.range) && v[0].bits <= 64 && i < typed_elements(v[0]);
         i++)
        poison_outside_range(g, typed_element(v[0], i), operand.range);
    build_only_end(g, opening);
}

enum { INTO_HIGH_HALF = 1, FROM_SIGNED_BYTE = 2 };

/* The other half is that of the last operand. */
static void load_half(Generic *g, const Typed *v)
{
    Typed loaded = build_temporary(g, memory_operand(g, v[0]).bits == 8 ? 8 : 16);
    transfer(g, run_load, v[1], loaded.ref, loaded.bits / 8);
    compile_copy(g->compiler, v[0].ref, v[2].ref);
    build_move(g, typed_of(ref_field(v[0].ref, g->detail & INTO_HIGH_HALF ? 2 : 0, 2), 16),
               build_extension(g, loaded, 16, g->detail & FROM_SIGNED_BYTE));
}

static void store(Generic *g, const Typed *v)
{
    MemOperand operand = memory_operand(g, v[0]);
    Typed data = build_packed(g, v[0]);
    unsigned bytes = memory_operand_bytes(&operand);
    if (operand.bits % 8) {
        Typed padded = build_temporary(g, 8 * bytes);
        build_move(g, padded, build_extension(g, data, operand.bits, false));
        if (v[0].count)
            build_padding(g, padded, operand.bits);
        data = padded;
    }
    require_alignment(g, v[1], operand.alignment);
    transfer(g, run_store, v[1], data.ref, bytes);
}

static void run_while(Machine *machine, const Step *step)
{
    Lanes room;
    const Lanes *condition = machine_read(machine, &step->in[0], 0, &room);
    LaneMask lanes = step_lanes(machine, step);
    if (lanes & lanes_undefined(condition))
        machine_fault(machine, "a copy has an undefined length",
                      lanes & lanes_undefined(condition));
    machine->gate = lanes & lanes_to_mask(condition);
    machine->next += machine->gate ? 0 : step->tag;
}

static void run_again(Machine *machine, const Step *step)
{
    machine->next -= step->tag;
}

static Typed offset_pointer(Generic *g, Typed pointer, Typed offset)
{
    Typed sum = build(g, INTEGER_ADD, pointer, build_extension(g, offset, pointer.bits, false));
    sum.space = pointer.space;
    return sum;
}

/* Moves pieces of one size for as long as any lane has that much `left`. `data` is what G_MEMSET
 * stores, and room for what the others do. */
static void copy_pieces(Generic *g, const Typed *v, Typed data, Typed left, unsigned bytes)
{
    GArray *steps = g->compiler->program->steps;
    size_t first = steps->len;
    Typed has_more = build_compare(g, RELATION_GREATER, left, typed_constant(left.bits, bytes - 1));
    compile_step(g->compiler, run_while, (Ref){0}, REFS(has_more.ref));
    size_t body = steps->len;
    Typed offset = build(g, INTEGER_SUB, v[2], left);
    build_into(g, left, INTEGER_SUB, left, typed_constant(left.bits, bytes));
    if (g->mi->opcode == OP_G_MEMMOVE && v[0].bits == v[1].bits)
        build_select(g, offset, build_compare(g, RELATION_GREATER, v[0], v[1]), left, offset);
    if (g->mi->opcode != OP_G_MEMSET)
        transfer(g, run_load, offset_pointer(g, v[1], offset), data.ref, bytes);
    transfer(g, run_store, offset_pointer(g, v[0], offset), data.ref, bytes);
    for (size_t i = body; i < steps->len; i++)
        g_array_index(steps, Step, i).gated = true;
    size_t length = steps->len + 1 - first;
    compile_step(g->compiler, run_again, (Ref){0}, NULL, 0)->tag = length;
    g_array_index(steps, Step, body - 1).tag = steps->len - body;
}

/* A short copy reads all before it writes any, and a long G_MEMMOVE may go from the end. */
/* The compiler may fold the bytes of a constant into a copy, and make up those past its end. */
static bool reads_past_variable(const Generic *g, uint64_t bytes)
{
    const Instr *def = generic_definition(g, &g->mi->operands[1]);
    if (!def || def->opcode != OP_G_GLOBAL_VALUE || def->operands[1].kind != OPERAND_SYMBOL ||
        !def->operands[1].symbol->name)
        return false;
    g_autoptr(GByteArray) value =
        ir_initial_value(ir_module_of(g->fn), def->operands[1].symbol->name);
    return value && bytes > value->len;
}

static void copy_or_set(Generic *g, const Typed *v)
{
    enum { LOOP_BYTES = 64 };
    uint64_t bytes = v[2].ref.constant;
    bool loops = !typed_is_constant(v[2]) || bytes > MOST_UNROLLED_BYTES;
    g->kind = REF_VECTOR;
    Typed data = build_temporary(g, 32 * dwords_for(8 * (loops ? LOOP_BYTES : MAX(bytes, 1))));
    if (g->mi->opcode == OP_G_MEMSET) {
        Typed spread = build_with(g, INTEGER_MUL, build_extension(g, v[1], 32, false), 0x01010101);
        for (unsigned i = 0; i < data.ref.dwords; i++)
            build_move(g, typed_dword(data, i), spread);
    }
    if (loops) {
        Typed left = build_temporary(g, v[2].bits);
        build_move(g, left, v[2]);
        for (unsigned piece = LOOP_BYTES; piece; piece /= 8)
            copy_pieces(g, v, data, left, piece);
    } else {
        if (g->mi->opcode != OP_G_MEMSET)
            transfer(g, run_load, v[1], data.ref, bytes);
        transfer(g, run_store, v[0], data.ref, bytes);
    }
    if (typed_is_constant(v[2]) && reads_past_variable(g, bytes))
        build_fault_in_reruns(g, "a copy reads past the end of a variable");
    unsigned index = 0;
    FOR_MEMORY_OPERANDS (operand, g->mi)
        if (index < 2 && v[index].space != NOT_POINTER)
            require_alignment(g, v[index++], operand.alignment);
}

void generic_atomic(Generic *g, const char *family, Typed result, Typed pointer, Typed data,
                    Typed expected)
{
    const Meaning *meaning = compile_find_meaning(g->compiler, family);
    if (!meaning || !meaning->value) {
        generic_refuse(g, "is not supported on this type");
        return;
    }
    Ref in[ACCESS_INPUTS] = {[IN_DATA] = data.ref, [IN_DATA2] = expected.ref};
    Access access = locate(g, pointer, in);
    access.atomic = meaning->value;
    access.bytes = typed_size(data) / 8;
    require_alignment(g, pointer, access.bytes);
    compile_access(g->compiler, run_atomic, access, result.ref, in);
}

static const struct {
    Opcode opcode;
    const char *stem;
} atomics[] = {
    {OP_G_ATOMICRMW_XCHG, "SWAP_U"},        {OP_G_ATOMICRMW_ADD, "ADD_U"},
    {OP_G_ATOMICRMW_SUB, "SUB_U"},          {OP_G_ATOMICRMW_AND, "AND_U"},
    {OP_G_ATOMICRMW_NAND, "NAND_U"},        {OP_G_ATOMICRMW_OR, "OR_U"},
    {OP_G_ATOMICRMW_XOR, "XOR_U"},          {OP_G_ATOMICRMW_MAX, "MAX_I"},
    {OP_G_ATOMICRMW_MIN, "MIN_I"},          {OP_G_ATOMICRMW_UMAX, "MAX_U"},
    {OP_G_ATOMICRMW_UMIN, "MIN_U"},         {OP_G_ATOMICRMW_UINC_WRAP, "INC_U"},
    {OP_G_ATOMICRMW_UDEC_WRAP, "DEC_U"},    {OP_G_ATOMICRMW_USUB_COND, "COND_SUB_U"},
    {OP_G_ATOMICRMW_USUB_SAT, "CSUB_U"},    {OP_G_ATOMICRMW_FADD, "ADD_F"},
    {OP_G_ATOMICRMW_FSUB, "SUB_F"},         {OP_G_ATOMICRMW_FMAX, "MAX_F"},
    {OP_G_ATOMICRMW_FMIN, "MIN_F"},         {OP_G_ATOMICRMW_FMAXIMUM, "MAXIMUM_F"},
    {OP_G_ATOMICRMW_FMINIMUM, "MINIMUM_F"},
};

/* The lanes' terms may be added up in any order, so each is taken to be a little uncertain. */
Typed generic_summand(Generic *g, Typed term)
{
    enum { ULPS_OF_A_SUM = 256 };
    Typed copy = term;
    copy.ref = build_temporary(g, typed_size(term)).ref;
    FloatLeeway leeway = generic_leeway(g, term);
    leeway.error = ERROR_RELATIVE;
    leeway.ulps = term.bits > 16 ? ULPS_OF_A_SUM : 1;
    leeway.flags |= INSTR_REASSOC | INSTR_NSZ;
    leeway.needs_normals = true;
    for (unsigned i = 0; i < typed_elements(term); i++) {
        Typed element = typed_element(term, i);
        build_move(g, typed_element(copy, i), element);
        if (leeway.result)
            build_leeway(g, leeway, typed_element(copy, i), &element, 1);
    }
    return copy;
}

static void read_modify_write(Generic *g, const Typed *v)
{
    Opcode opcode = g->mi->opcode;
    size_t row = 0;
    while (atomics[row].opcode != opcode)
        row++;
    bool adds_floats = opcode == OP_G_ATOMICRMW_FADD || opcode == OP_G_ATOMICRMW_FSUB;
    Label family = label_printf("%s%u", atomics[row].stem, typed_size(v[2]));
    if (v[2].count && opcode == OP_G_ATOMICRMW_FADD)
        family = label_printf("PK_ADD_%sF16", g->halves_are_brain_floats ? "B" : "");
    g->kind = REF_VECTOR;
    generic_atomic(g, family.text, v[0], v[1], adds_floats ? generic_summand(g, v[2]) : v[2],
                   (Typed){0});
}

static void compare_and_swap(Generic *g, const Typed *v)
{
    bool tells_success = g->mi->opcode == OP_G_ATOMIC_CMPXCHG_WITH_SUCCESS;
    const Typed *in = &v[1 + tells_success];
    bool is_paired = g->mi->opcode == OP_G_AMDGPU_ATOMIC_CMPXCHG;
    Typed expected = is_paired ? typed_element(in[1], 1) : in[1];
    generic_atomic(g, label_printf("CMPSWAP_U%u", v[0].bits).text, v[0], in[0],
                   is_paired ? typed_element(in[1], 0) : in[2], expected);
    if (tells_success)
        build_compare_into(g, v[1], RELATION_EQUAL, v[0], expected);
}

static void fence(Generic *g, const Typed *v)
{
    StandIn stand_in;
    stand_in_init(g, &stand_in, "ATOMIC_FENCE");
    stand_in_set_at(&stand_in, 0, v[0].ref);
    stand_in_set_at(&stand_in, 1, v[1].ref);
    stand_in_compile(g, &stand_in);
}

static void frame_address(Generic *g, const Typed *v)
{
    compile_copy(g->compiler, v[0].ref, compile_operand(g->compiler, 1));
}

/* The stack pointer may count the bytes of the whole wave. */
static void stack_address(Generic *g, const Typed *v)
{
    build_into(g, v[0], INTEGER_LSHR,
               typed_of(compile_physical(REG_OF_DWORDS(SLOT_STACK_POINTER, 1)), 32),
               typed_constant(32, g->compiler->program->stack_shift));
}

static bool is_only_variable(const Generic *g, const char *name, int space)
{
    FOR_ALL_INSTRS (mi, g->fn)
        if (mi->opcode == OP_G_GLOBAL_VALUE && mi->count > 1 &&
            operand_is_virtual(&mi->operands[0]) && mi->operands[1].kind == OPERAND_SYMBOL &&
            generic_type(g->fn, mi->operands[0].reg).space == space &&
            g_strcmp0(mi->operands[1].symbol->name, name) != 0)
            return false;
    return true;
}

static bool is_dynamic(Span variable)
{
    return span_length(variable) && span_find(variable, "global [0 x ");
}

/* amdgpu-lower-module-lds gives each variable its address, at -O0 as at any level. One of no size
 * lies after the rest. */
static uint32_t local_address(Generic *g, const char *name, int space)
{
    IrModule *ir = ir_module_of(g->fn);
    Span text = ir_find_global(ir, name);
    const char *node = span_length(text) ? span_find(text, "!absolute_symbol ") : NULL;
    if (node) {
        node += strlen("!absolute_symbol ");
        return metadata_number(metadata_element(ir, (Span){node, node + strcspn(node, ", \n")}, 0));
    }
    if (is_dynamic(text)) {
        uint32_t size = occupancy_limits(g->fn)->lds;
        uint32_t alignment = info_number(g, "dynLDSAlign");
        return alignment ? size + -size % alignment : size;
    }
    unsigned reserved;
    bool follows_reserve =
        space == ADDRSPACE_REGION &&
        ir_attribute_numbers(ir_function_of(g->fn), "amdgpu-gds-size", &reserved, 1);
    if (follows_reserve || !is_only_variable(g, name, space))
        generic_refuse(g, "names an LDS variable that has no address yet");
    return 0;
}

/* With no operating system, the linker places an LDS variable that other files can name. */
static bool is_left_to_linker(const Generic *g, const Symbol *symbol, int space)
{
    IrModule *ir = ir_module_of(g->fn);
    Span text = ir_find_global(ir, symbol->name);
    bool is_local =
        span_length(text) && (span_starts(text, "internal ") || span_starts(text, "private ") ||
                              span_find(text, "!absolute_symbol") || is_dynamic(text));
    return symbol->target_flags ||
           (space == ADDRSPACE_LOCAL && !is_local && !span_ends(ir_triple(ir), "amdhsa") &&
            !span_ends(ir_triple(ir), "amdpal"));
}

static void global_address(Generic *g, const Typed *v)
{
    const Operand *operand = &g->mi->operands[1];
    if (operand->kind != OPERAND_SYMBOL || !operand->symbol->name)
        generic_refuse(g, "has no symbol");
    else if ((v[0].space == ADDRSPACE_LOCAL || v[0].space == ADDRSPACE_REGION) &&
             !is_left_to_linker(g, operand->symbol, v[0].space))
        build_move(g, v[0],
                   typed_constant(32, local_address(g, operand->symbol->name, v[0].space) +
                                          operand->symbol->number));
    else
        build_move(g, v[0], typed_of(compile_ref(g->compiler, operand), 64));
}

static bool has_aperture(Typed pointer)
{
    return pointer.space == ADDRSPACE_LOCAL || pointer.space == ADDRSPACE_PRIVATE;
}

static uint32_t aperture_of(int space)
{
    return address_in(space == ADDRSPACE_LOCAL ? REGION_LOCAL : REGION_PRIVATE, 0) >> 32;
}

/* From gfx1250 on, a flat pointer to the stack has its lane's number in these bits of its top. */
enum { LANE_BITS_END = 25 };

static bool names_lane(const Generic *g, int space)
{
    return space == ADDRSPACE_PRIVATE && gpu_has(&g->fn->gpu, FEATURE_GLOBALLY_ADDRESSABLE_SCRATCH);
}

static void add_lane(Generic *g, Typed high)
{
    unsigned wave_size = g->compiler->program->wave_size;
    Typed lane = build_temporary(g, 32);
    for (unsigned half = 0; half * HALF_WAVE < wave_size; half++)
        build_step(g, "MBCNT_LO_U32_B32", lane.ref,
                   REFS(ref_constant(-1), half ? lane.ref : ref_constant(0),
                        (Ref){REF_LANES_BELOW, 1, .slot = half}));
    build_into(g, high, INTEGER_OR, high,
               build_with(g, INTEGER_SHL, lane, LANE_BITS_END - __builtin_ctz(wave_size)));
}

/* The null pointer of LDS and of the stack is all ones. */
static void cast_pointer(Generic *g, Typed to, Typed from, bool may_be_null)
{
    Typed value = from;
    if (has_aperture(from) && to.space == ADDRSPACE_FLAT) {
        value = with_high_dword(g, from, aperture_of(from.space));
        if (names_lane(g, from.space))
            add_lane(g, typed_dword(value, 1));
    } else if (from.space == ADDRSPACE_CONSTANT_32BIT && to.bits == 64) {
        value = with_high_dword(g, from, info_number(g, "highBitsOf32BitAddress"));
    } else if (has_aperture(from) || (has_aperture(to) && from.space != ADDRSPACE_FLAT)) {
        build_undefined(g, to);
        return;
    }
    if (!may_be_null || !(has_aperture(from) || has_aperture(to))) {
        build_move(g, to, value);
        if (to.bits > from.bits)
            build_poison_from(g, to, &from, 1);
        return;
    }
    Typed is_null =
        build_compare(g, RELATION_EQUAL, from, build_number(g, from.bits, -has_aperture(from)));
    build_select(g, to, is_null, build_number(g, to.bits, -has_aperture(to)), value);
    build_poison_from(g, to, &from, 1);
}

static void poison_if_null(Generic *g, Audience audience, Typed to, Typed from)
{
    size_t opening = build_only(g, audience);
    build_poison_if(
        g, to,
        build_compare(g, RELATION_EQUAL, from, build_number(g, from.bits, -has_aperture(from))));
    build_only_end(g, opening);
}

/* LLVM takes `nonnull` to rule out the address space's own null. Only the IR has that word. */
static bool may_be_called_nonnull(Generic *g)
{
    const Instr *def = generic_definition(g, &g->mi->operands[1]);
    Span origin = def ? generic_origin(g, def) : (Span){0};
    if (def && def->opcode == OP_G_LOAD && span_length(origin) &&
        !span_find(origin, ".kernarg.offset"))
        return span_find(origin, "!nonnull");
    return span_length(g->fn->ir_definition) && span_find(g->fn->ir_definition, " nonnull ");
}

static void cast(Generic *g, const Typed *v)
{
    cast_pointer(g, v[0], v[1], true);
    if (may_be_called_nonnull(g))
        poison_if_null(g, FOR_RERUNS, v[0], v[1]);
}

void generic_cast_nonnull(Generic *g, const Typed *v)
{
    cast_pointer(g, v[0], v[2], false);
    poison_if_null(g, FOR_REFERENCE, v[0], v[2]);
}

void generic_is_in_space(Generic *g, const Typed *v)
{
    Typed high = typed_dword(v[2], 1);
    if (names_lane(g, g->detail))
        high = build_with(g, INTEGER_AND, high, ~low_bits(LANE_BITS_END));
    build_compare_into(g, v[0], RELATION_EQUAL, high, typed_constant(32, aperture_of(g->detail)));
}

const GenericRow generic_memory_rows[] = {
    {OP_G_LOAD, load, ANY_EXTENDS, AS_A_WHOLE},
    {OP_G_ZEXTLOAD, load, ZERO_EXTENDS, AS_A_WHOLE},
    {OP_G_SEXTLOAD, load, SIGN_EXTENDS, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_LO, load_half, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_LO_U8, load_half, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_LO_I8, load_half, FROM_SIGNED_BYTE, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_HI, load_half, INTO_HIGH_HALF, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_HI_U8, load_half, INTO_HIGH_HALF, AS_A_WHOLE},
    {OP_G_AMDGPU_LOAD_D16_HI_I8, load_half, INTO_HIGH_HALF | FROM_SIGNED_BYTE, AS_A_WHOLE},
    {OP_G_STORE, store, 0, AS_A_WHOLE},
    {OP_G_MEMCPY, copy_or_set, 0, AS_A_WHOLE},
    {OP_G_MEMCPY_INLINE, copy_or_set, 0, AS_A_WHOLE},
    {OP_G_MEMMOVE, copy_or_set, 0, AS_A_WHOLE},
    {OP_G_MEMSET, copy_or_set, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_XCHG, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_ADD, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_SUB, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_AND, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_NAND, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_OR, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_XOR, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_MAX, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_MIN, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_UMAX, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_UMIN, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_UINC_WRAP, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_UDEC_WRAP, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_USUB_COND, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_USUB_SAT, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FADD, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FSUB, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FMAX, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FMIN, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FMAXIMUM, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMICRMW_FMINIMUM, read_modify_write, 0, AS_A_WHOLE},
    {OP_G_ATOMIC_CMPXCHG, compare_and_swap, 0, AS_A_WHOLE},
    {OP_G_ATOMIC_CMPXCHG_WITH_SUCCESS, compare_and_swap, 0, AS_A_WHOLE},
    {OP_G_AMDGPU_ATOMIC_CMPXCHG, compare_and_swap, 0, AS_A_WHOLE},
    {OP_G_FENCE, fence, 0, AS_A_WHOLE},
    {OP_G_FRAME_INDEX, frame_address, 0, EACH_ELEMENT},
    {OP_G_AMDGPU_WAVE_ADDRESS, stack_address, 0, EACH_ELEMENT},
    {OP_G_GLOBAL_VALUE, global_address, 0, EACH_ELEMENT},
    {OP_G_ADDRSPACE_CAST, cast, 0, EACH_ELEMENT},
    {0},
};
