/* An input that has a meaning gets an address by that meaning, and a register only refers to it.
 * So two versions get the same value for it wherever they keep it. A live-in register that the
 * file says nothing of is an input in its own right. */
#include "wave/interface.h"

#include "function/inputs.h"
#include "function/mode.h"
#include "ir/memory_operand.h"
#include "llvmir/attributes.h"
#include "text/header.h"

/* The start of `passed` is for special inputs that hold no particular value. */
enum {
    PASSED_SCRATCH_DESCRIPTOR = 0,
    PASSED_DISPATCH_ID = 4,
    PASSED_IMPLICIT_BUFFER = 6,
    PASSED_ARGUMENTS = 8,
};

static void set_fixed(Interface *interface, Reg reg, uint64_t value)
{
    for (unsigned i = 0; i < MIN(phys_dwords(reg), 2); i++)
        interface->registers[phys_first_dword(reg) + i] =
            (InputRegister){CONTENT_FIXED, .value = value >> 32 * i};
}

static void define_parts(Interface *interface, Reg reg, PartMask parts)
{
    for (unsigned i = 0; i < phys_dwords(reg) && phys_first_dword(reg) + i < DWORD_COUNT; i++)
        if (parts >> 2 * i & 3) {
            unsigned dword = phys_first_dword(reg) + i;
            interface->registers[dword] = (InputRegister){CONTENT_ANY, .argument = dword};
        }
}

static void define_live_ins(Interface *interface, Function *fn)
{
    bool tracked = header_flag(fn, "tracksRegLiveness", false);
    /* No live-in list names the trap and special registers, of which m0 is the last that holds
     * anything. */
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        if (dword >= DWORD_TTMP0 && dword < DWORD_VGPR0
                ? dword <= SLOT_M0 && (!tracked || dword != SLOT_SCC)
                : !tracked)
            define_parts(interface, REG_OF_DWORDS(dword, 1), UINT64_MAX);
    define_parts(interface, header_info_reg(fn, "scratchRSrcReg"), UINT64_MAX);
    define_parts(interface, header_info_reg(fn, "frameOffsetReg"), UINT64_MAX);
    for (unsigned i = 0; fn->first && i < fn->first->head->live_in_count; i++) {
        const LiveIn *live_in = &fn->first->head->live_ins[i];
        if (reg_is_physical(live_in->reg))
            define_parts(interface, live_in->reg, live_in->parts);
    }
}

static void set_entry(GArray *entries, uint32_t index, InputRegister entry)
{
    g_array_set_size(entries, MAX(entries->len, index + 1));
    g_array_index(entries, InputRegister, index) = entry;
}

static void set_passed(Interface *interface, Reg reg, unsigned first)
{
    for (unsigned i = 0; i < phys_dwords(reg) && first + i < PASSED_ARGUMENTS; i++)
        interface->registers[phys_first_dword(reg) + i] =
            (InputRegister){CONTENT_PASSED, .value = first + i};
}

static void set_id(Interface *interface, InputField field, Content content, unsigned dimension)
{
    InputRegister *entry = &interface->registers[phys_first_dword(field.reg)];
    if (entry->content != content)
        *entry = (InputRegister){.content = content};
    entry->value |= (field.shift + 1) << 8 * dimension;
}

/* That a special input points to the start of; REGION_ORDINARY if it is no pointer. */
static Region region_of(SpecialInput input)
{
    switch (input) {
    case INPUT_DISPATCH_POINTER: return REGION_DISPATCH;
    case INPUT_QUEUE_POINTER: return REGION_QUEUE;
    case INPUT_KERNARG_POINTER: return REGION_KERNARG;
    case INPUT_IMPLICIT_ARGUMENT_POINTER: return REGION_IMPLICIT_ARGUMENTS;
    default: return REGION_ORDINARY;
    }
}

static void set_special(Interface *interface, SpecialInput input, InputField field)
{
    if (input >= INPUT_GROUP_ID_X && input <= INPUT_GROUP_ID_Z)
        set_id(interface, field, CONTENT_GROUP_IDS, input - INPUT_GROUP_ID_X);
    else if (input >= INPUT_ITEM_ID_X && input <= INPUT_ITEM_ID_Z)
        set_id(interface, field, CONTENT_ITEM_IDS, input - INPUT_ITEM_ID_X);
    else if (input == INPUT_WAVE_ID)
        set_id(interface, field, CONTENT_WAVE_ID, 0);
    else if (input == INPUT_SCRATCH_DESCRIPTOR)
        set_passed(interface, field.reg, PASSED_SCRATCH_DESCRIPTOR);
    else if (input == INPUT_DISPATCH_ID)
        set_passed(interface, field.reg, PASSED_DISPATCH_ID);
    else if (input == INPUT_IMPLICIT_BUFFER_POINTER)
        set_passed(interface, field.reg, PASSED_IMPLICIT_BUFFER);
    else /* the scratch offsets and the LDS kernel id are 0 */
        set_fixed(interface, field.reg, address_in(region_of(input), 0));
}

static void set_specials(Interface *interface, const FunctionInputs *inputs)
{
    enum { CLUSTER_IDS = DWORD_TTMP0 + 6 };
    for (unsigned i = 0; i < PASSED_ARGUMENTS; i++)
        set_entry(interface->passed, i,
                  (InputRegister){CONTENT_ANY, .is_uniform = true, .argument = i});
    set_passed(interface, REG_PRIVATE_RSRC_REG, PASSED_SCRATCH_DESCRIPTOR);
    for (unsigned i = 0; i < SPECIAL_INPUT_COUNT; i++)
        if (reg_is_physical(inputs->specials[i].reg))
            set_special(interface, i, inputs->specials[i]);
    if (inputs->specials[INPUT_WAVE_ID].reg)
        set_fixed(interface, REG_OF_DWORDS(CLUSTER_IDS, 1), 0);
    for (unsigned i = 0; i < inputs->preloaded_count; i++)
        interface->registers[inputs->first_preloaded + i] =
            (InputRegister){CONTENT_PRELOADED, .value = inputs->kernarg_start + i * DWORD_BYTES};
}

static InputRegister describe_pointer(const Interface *interface, const ArgumentPart *part)
{
    enum { DESCRIPTOR_DWORDS = 4 };
    const Leaf *leaf = &part->leaf;
    uint32_t alignment = part->parameter ? part->parameter->pointee_alignment : 0;
    if (leaf->address_space >= ADDRSPACE_BUFFER_FAT_POINTER &&
        leaf->address_space <= ADDRSPACE_BUFFER_STRIDED_POINTER)
        return leaf->part < DESCRIPTOR_DWORDS
                   ? (InputRegister){CONTENT_DESCRIPTOR, .value = leaf->part}
                   : (InputRegister){.content = CONTENT_FIXED};
    if (leaf->address_space == ADDRSPACE_PRIVATE)
        return (InputRegister){CONTENT_PRIVATE_POINTER, .value = alignment};
    if (leaf->bytes == DWORD_BYTES)
        return (InputRegister){CONTENT_LOCAL_POINTER, .value = alignment};
    /* LLVM takes a kernel's flat pointers to be global ones. */
    bool is_flat = leaf->address_space == ADDRSPACE_FLAT && !interface->is_kernel;
    return (InputRegister){(is_flat ? CONTENT_FLAT_POINTER_LOW : CONTENT_POINTER_LOW) +
                               part->is_high,
                           .value = alignment};
}

/* Older intrinsics take a descriptor as a <4 x i32>. */
static bool may_be_descriptor(const ArgumentPart *part, bool uses_buffers)
{
    const GArray *leaves = part->parameter->leaves;
    return uses_buffers && leaves->len == 4 && g_array_index(leaves, Leaf, 3).packed &&
           part->leaf.bits == 32 && !part->leaf.is_float;
}

static InputRegister describe_number(const ArgumentPart *part, bool uses_buffers)
{
    const IrParameter *parameter = part->parameter;
    const Leaf *leaf = &part->leaf;
    if (leaf->is_float)
        return (InputRegister){leaf->bytes == 8   ? CONTENT_DOUBLE_LOW + part->is_high
                               : leaf->bytes == 4 ? CONTENT_FLOAT
                               : leaf->is_bfloat  ? CONTENT_BFLOATS
                                                  : CONTENT_HALVES,
                               .is_plain = parameter->excludes_float_classes};
    if (leaf->bytes == 8)
        return (InputRegister){.content = CONTENT_LONG_LOW + part->is_high};
    if (may_be_descriptor(part, uses_buffers))
        return (InputRegister){CONTENT_MAYBE_DESCRIPTOR, .value = leaf->offset / DWORD_BYTES};
    if (part->at % DWORD_BYTES)
        return (InputRegister){.content = leaf->bytes == 2 ? CONTENT_SHORTS : CONTENT_BYTES};
    return (InputRegister){CONTENT_INTEGER, .value = parameter->least, .span = parameter->span};
}

/* Returns the address of its first byte. */
static uint64_t place_part(Interface *interface, const ArgumentPart *part, InputRegister entry)
{
    if (part->home == ARGUMENT_IN_KERNARG) {
        set_entry(interface->kernarg, part->at / DWORD_BYTES, entry);
        return address_in(REGION_KERNARG, part->at);
    }
    if (part->home == ARGUMENT_ON_STACK) {
        set_entry(interface->stack, part->at / DWORD_BYTES, entry);
        return address_in(REGION_PRIVATE, STACK_AT_ENTRY + part->at);
    }
    unsigned index = PASSED_ARGUMENTS + part->ordinal;
    set_entry(interface->passed, index, entry);
    if (part->home == ARGUMENT_IN_REGISTER)
        interface->registers[part->at / DWORD_BYTES] =
            (InputRegister){CONTENT_PASSED, .value = index};
    return address_of_register(DWORD_COUNT + index, 0) + part->at % DWORD_BYTES;
}

static void set_arguments(Interface *interface, const Function *fn, const FunctionInputs *inputs)
{
    Span body = ir_function_body(ir_module_of(fn), ir_function_of(fn));
    bool uses_buffers = !span_length(body) || span_find(body, ".buffer.");
    for (unsigned i = 0; i < inputs->parts->len; i++) {
        const ArgumentPart *part = &g_array_index(inputs->parts, ArgumentPart, i);
        const Leaf *leaf = &part->leaf;
        bool is_pointer = leaf->address_space != NOT_A_POINTER;
        InputRegister entry =
            is_pointer ? describe_pointer(interface, part) : describe_number(part, uses_buffers);
        entry.argument = part->argument;
        entry.is_uniform = interface->is_kernel || (part->parameter && part->parameter->in_scalars);
        ArgumentPlace place = {.argument = part->argument,
                               .bytes = leaf->bytes,
                               .is_float = leaf->is_float,
                               .is_pointer = is_pointer,
                               .is_private = leaf->address_space == ADDRSPACE_PRIVATE,
                               .per_lane = !entry.is_uniform,
                               .is_packed = leaf->packed && leaf->bytes == 2,
                               .address = place_part(interface, part, entry)};
        if (!part->is_high)
            g_array_append_val(interface->places, place);
    }
}

static void set_group_counts(Interface *interface, const Function *fn)
{
    static const unsigned usual[] = {4, 5,
                                     3}; /* so that each dimension can be told from the rest */
    unsigned most[] = {UINT_MAX, UINT_MAX, UINT_MAX};
    ir_attribute_numbers(ir_function_of(fn), "amdgpu-max-num-workgroups", most, 3);
    for (unsigned i = 0; i < 3; i++)
        interface->group_counts[i] = most[i] ? MIN(most[i], usual[i]) : usual[i];
}

Interface *interface_new(const Program *program)
{
    Function *fn = program->fn;
    const FunctionInputs *inputs = function_inputs_of(fn);
    CallingConv convention = ir_calling_convention(ir_function_of(fn));
    /* A chain function too has the whole stack to itself. */
    bool is_entry = convention == CC_KERNEL || calling_conv_is_shader(convention) ||
                    g_strcmp0(header_info(fn, "isEntryFunction"), "true") == 0;
    Interface *interface = g_new(Interface, 1);
    *interface = (Interface){
        .kernarg = g_array_new(false, true, sizeof(InputRegister)),
        .stack = g_array_new(false, true, sizeof(InputRegister)),
        .passed = g_array_new(false, true, sizeof(InputRegister)),
        .places = g_array_new(false, false, sizeof(ArgumentPlace)),
        .constants = program->constants,
        .sentinels = program->sentinels,
        .stack_start = is_entry ? 0 : STACK_AT_ENTRY,
        .stack_argument_bytes = is_entry ? 0 : program->argument_bytes,
        .kernarg_start = inputs->kernarg_start,
        .implicit_start = inputs->implicit_start,
        .group_size = work_group_size_of(fn),
        .wave_size = program->wave_size,
        .generation = fn->gpu.generation,
        .argument_count = inputs->parameters ? inputs->parameters->len : 0,
        .knows_specials = inputs->knows_specials,
        .knows_arguments = inputs->parameters,
        .is_kernel = convention == CC_KERNEL,
        .has_work_group = convention == CC_KERNEL || convention == CC_CS,
        .synchronizes = program->synchronizes,
    };
    set_group_counts(interface, fn);
    define_live_ins(interface, fn);
    set_specials(interface, inputs);
    set_arguments(interface, fn, inputs);
    set_fixed(interface, REG_MODE, mode_register(fn));
    uint32_t stack_pointer = interface->stack_start << program->stack_shift;
    set_fixed(interface, REG_SP_REG, stack_pointer);
    if (interface->registers[SLOT_STACK_POINTER].content == CONTENT_UNDEFINED ||
        (!is_entry && (header_section(fn, "machineFunctionInfo") || program->objects->len)))
        set_fixed(interface, REG_OF_DWORDS(SLOT_STACK_POINTER, 1), stack_pointer);
    return interface;
}

static bool has_meaning(const InputRegister *entry)
{
    return entry->content != CONTENT_UNDEFINED && entry->content != CONTENT_ANY;
}

Interface *interface_match(const Interface *own, const Interface *reference)
{
    Interface *matched = g_memdup2(reference, sizeof *reference);
    g_array_ref(matched->kernarg);
    g_array_ref(matched->stack);
    g_array_ref(matched->passed);
    g_array_ref(matched->places);
    /* Unless both say what their registers mean, each must mean what the reference's does. */
    if (!own->knows_specials || !reference->knows_specials ||
        own->knows_arguments != reference->knows_arguments ||
        own->is_kernel != reference->is_kernel)
        return matched;
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        if (has_meaning(&own->registers[dword]) || has_meaning(&reference->registers[dword]))
            matched->registers[dword] = own->registers[dword];
    return matched;
}

void interface_free(Interface *interface)
{
    g_array_unref(interface->kernarg);
    g_array_unref(interface->stack);
    g_array_unref(interface->passed);
    g_array_unref(interface->places);
    g_free(interface);
}
