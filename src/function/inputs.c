/* The special inputs are where argumentInfo says. A log of llc's has no argumentInfo, so there they
 * are worked out as LLVM does, from the calling convention and the amdgpu-no-* attributes. The
 * arguments always follow from the signature. */
#include "function/inputs.h"

#include "function/version.h"
#include "ir/cache.h"
#include "ir/memory_operand.h"
#include "llvmir/attributes.h"
#include "text/header.h"

enum {
    DWORD = 4,
    LEGACY_KERNARG_START = 36,   /* on a target with no operating system */
    LARGEST_ARGUMENTS = 1 << 16, /* in bytes; what lies further on is plain memory */
    PIXEL_INPUTS = 16,
    ITEM_ID_BITS = 10,
    ITEM_ID_VGPR = 31,
    FIRST_LLVM_WITH_INREG = 18,    /* in ordinary functions */
    LAST_LLVM_WITHOUT_QUEUE = 19,  /* code object version 5 had no queue pointer */
    FIRST_LLVM_WITHOUT_QUEUE = 18, /* by default */
};

static const struct {
    const char *key;    /* in argumentInfo */
    const char *denial; /* the attribute which says that it is not needed */
    uint8_t dwords;
    int8_t sgpr; /* in a function that is called, or -1 */
} special_rows[SPECIAL_INPUT_COUNT] = {
    {"privateSegmentBuffer", NULL, 4, 0},
    {"dispatchPtr", "amdgpu-no-dispatch-ptr", 2, 4},
    {"queuePtr", "amdgpu-no-queue-ptr", 2, 6},
    {"kernargSegmentPtr", NULL, 2, -1},
    {"dispatchID", "amdgpu-no-dispatch-id", 2, 10},
    {"flatScratchInit", NULL, 2, -1},
    {"privateSegmentSize", NULL, 1, -1},
    {"LDSKernelId", "amdgpu-no-lds-kernel-id", 1, 15},
    {"workGroupIDX", "amdgpu-no-workgroup-id-x", 1, 12},
    {"workGroupIDY", "amdgpu-no-workgroup-id-y", 1, 13},
    {"workGroupIDZ", "amdgpu-no-workgroup-id-z", 1, 14},
    {"workGroupInfo", NULL, 1, -1},
    {"privateSegmentWaveByteOffset", NULL, 1, -1},
    {"implicitArgPtr", "amdgpu-no-implicitarg-ptr", 2, 8},
    {"implicitBufferPtr", NULL, 2, -1},
    {"workItemIDX", "amdgpu-no-workitem-id-x", 1, -1},
    {"workItemIDY", "amdgpu-no-workitem-id-y", 1, -1},
    {"workItemIDZ", "amdgpu-no-workitem-id-z", 1, -1},
    {"", NULL, 1, -1},
};

typedef struct InputLayout {
    Function *fn;
    IrFunction ir;
    CallingConv convention;
    FunctionInputs *inputs;
    GArray *parts; /* that are being laid out */

    /* The registers that arguments have yet to fill, by dword. */
    uint64_t taken[BITSET_WORDS(DWORD_TTMP0)];
    unsigned sgpr, sgpr_end, vgpr, vgpr_end;
    unsigned stack_bytes, ordinal;
} InputLayout;

static bool targets_system(const Function *fn, const char *system)
{
    Span triple = ir_triple(ir_module_of(fn));
    if (!span_length(triple) && fn->module && fn->module->flags.triple)
        triple = span_of(fn->module->flags.triple);
    return span_length(triple) ? span_find(triple, system) != NULL : g_str_equal(system, "amdhsa");
}

static bool is_wanted(const InputLayout *layout, SpecialInput input)
{
    const Gpu *gpu = &layout->fn->gpu;
    unsigned version = version_of(layout->fn);
    if (input == INPUT_SCRATCH_DESCRIPTOR)
        return !gpu_has(gpu, FEATURE_ARCHITECTED_FLAT_SCRATCH) &&
               !gpu_has(gpu, FEATURE_ENABLE_FLAT_SCRATCH);
    if (input == INPUT_QUEUE_POINTER && version >= FIRST_LLVM_WITHOUT_QUEUE &&
        version <= LAST_LLVM_WITHOUT_QUEUE)
        return false;
    return !special_rows[input].denial ||
           !ir_attribute(layout->ir, special_rows[input].denial, NULL);
}

static bool read_specials(InputLayout *layout)
{
    const json_t *info = header_member(layout->fn, "machineFunctionInfo", "argumentInfo");
    for (unsigned i = 0; i < SPECIAL_INPUT_COUNT; i++) {
        const json_t *entry = json_object_get(info, special_rows[i].key);
        const char *text = json_string_value(json_object_get(entry, "mask"));
        uint32_t mask = text ? g_ascii_strtoull(text, NULL, 0) : 0;
        layout->inputs->specials[i] =
            (InputField){header_reg(json_object_get(entry, "reg")), mask ? __builtin_ctz(mask) : 0};
    }
    return info;
}

static void infer_item_ids(InputLayout *layout, unsigned vgpr, bool are_packed)
{
    /* A kernel gets each id up to the last that it wants. */
    unsigned count = layout->convention != CC_KERNEL || is_wanted(layout, INPUT_ITEM_ID_Z) ? 3
                     : is_wanted(layout, INPUT_ITEM_ID_Y)                                  ? 2
                                                                                           : 1;
    for (unsigned i = 0; i < count; i++)
        layout->inputs->specials[INPUT_ITEM_ID_X + i] =
            (InputField){REG_OF_DWORDS(DWORD_VGPR0 + vgpr + (are_packed ? 0 : i), 1),
                         are_packed ? i * ITEM_ID_BITS : 0};
}

static void infer_function_specials(InputLayout *layout)
{
    for (unsigned i = 0; i < SPECIAL_INPUT_COUNT; i++)
        if (special_rows[i].sgpr >= 0)
            layout->inputs->specials[i].reg =
                REG_OF_DWORDS(special_rows[i].sgpr, special_rows[i].dwords);
    infer_item_ids(layout, ITEM_ID_VGPR, true);
}

static bool preloads(const InputLayout *layout)
{
    const GArray *parameters = layout->inputs->parameters;
    return gpu_has(&layout->fn->gpu, FEATURE_KERNARG_PRELOAD) && parameters && parameters->len &&
           g_array_index(parameters, IrParameter, 0).in_scalars;
}

/* What lies between the pointers and the work-group's ids depends on the whole compile. But the ids
 * are the single SGPRs that come in after the pointers, and any of them may stand for another. */
static void infer_kernel_specials(InputLayout *layout)
{
    const Function *fn = layout->fn;
    FunctionInputs *inputs = layout->inputs;
    bool is_hsa = targets_system(fn, "amdhsa") || targets_system(fn, "mesa3d");
    bool has_kernarg =
        inputs->parameters->len || is_wanted(layout, INPUT_IMPLICIT_ARGUMENT_POINTER);
    unsigned sgpr = 0;
    for (unsigned i = 0; i <= INPUT_DISPATCH_ID; i++)
        if (is_wanted(layout, i) && (i != INPUT_SCRATCH_DESCRIPTOR || is_hsa) &&
            (i != INPUT_KERNARG_POINTER || has_kernarg)) {
            inputs->specials[i].reg = REG_OF_DWORDS(sgpr, special_rows[i].dwords);
            sgpr += special_rows[i].dwords;
        }
    unsigned id = INPUT_GROUP_ID_X;
    for (unsigned i = 0; fn->first && i < fn->first->head->live_in_count && !preloads(layout);
         i++) {
        Reg reg = fn->first->head->live_ins[i].reg;
        if (id <= INPUT_GROUP_ID_Z && reg_is_physical(reg) && phys_dwords(reg) == 1 &&
            phys_first_dword(reg) >= sgpr && phys_first_dword(reg) < DWORD_TTMP0)
            inputs->specials[id++].reg = reg;
    }
    infer_item_ids(layout, 0, gpu_has(&fn->gpu, FEATURE_PACKED_TID));
}

/* From gfx12 on the work-group's ids are in trap registers, whatever argumentInfo says. An entry
 * function that has no use for Z finds Y alone in its register. */
static void add_architected_ids(InputLayout *layout)
{
    enum { Z_SHIFT = 16, WAVE_SHIFT = 25 };
    InputField *specials = layout->inputs->specials;
    bool has_z = !calling_conv_is_entry(layout->convention) || is_wanted(layout, INPUT_GROUP_ID_Z);
    specials[INPUT_GROUP_ID_X] = (InputField){REG_OF_DWORDS(DWORD_TTMP0 + 9, 1), 0};
    specials[INPUT_GROUP_ID_Y] = (InputField){REG_OF_DWORDS(DWORD_TTMP0 + 7, 1), 0};
    specials[INPUT_GROUP_ID_Z] =
        (InputField){has_z ? specials[INPUT_GROUP_ID_Y].reg : NO_REG, Z_SHIFT};
    specials[INPUT_WAVE_ID] = (InputField){REG_OF_DWORDS(DWORD_TTMP0 + 8, 1), WAVE_SHIFT};
}

static void find_specials(InputLayout *layout)
{
    const Function *fn = layout->fn;
    FunctionInputs *inputs = layout->inputs;
    bool is_from_log = inputs->parameters && fn->module && !fn->module->keeps_text;
    inputs->knows_specials = read_specials(layout);
    if (!inputs->knows_specials && is_from_log && layout->convention == CC_KERNEL)
        infer_kernel_specials(layout);
    else if (!inputs->knows_specials && is_from_log && layout->convention == CC_C)
        infer_function_specials(layout);
    else if (!inputs->knows_specials && is_from_log && calling_conv_is_shader(layout->convention) &&
             targets_system(fn, "mesa3d"))
        inputs->specials[INPUT_IMPLICIT_BUFFER_POINTER].reg = REG_OF_DWORDS(DWORD_SGPR0, 2);
    inputs->knows_specials |= is_from_log || calling_conv_is_shader(layout->convention);
    if (span_length(layout->ir.definition) && gpu_has(&fn->gpu, FEATURE_ARCHITECTED_SGPRS))
        add_architected_ids(layout);
}

static void add_part(InputLayout *layout, ArgumentPart part)
{
    g_array_append_val(layout->parts, part);
}

/* For an argument that lies in memory as it is. */
static void add_image(InputLayout *layout, unsigned argument, ArgumentHome home, uint32_t start)
{
    const IrParameter *parameter =
        &g_array_index(layout->inputs->parameters, IrParameter, argument);
    for (unsigned i = 0; i < parameter->leaves->len; i++) {
        Leaf leaf = g_array_index(parameter->leaves, Leaf, i);
        for (unsigned byte = 0; byte < leaf.bytes && start + leaf.offset < LARGEST_ARGUMENTS;
             byte += DWORD)
            add_part(layout, (ArgumentPart){parameter, argument, leaf, byte, home,
                                            start + leaf.offset + byte, 0});
    }
}

static uint32_t align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static void find_preloads(InputLayout *layout)
{
    enum { MOST_USER_SGPRS = 32 };
    FunctionInputs *inputs = layout->inputs;
    unsigned first = 0, end = MOST_USER_SGPRS;
    for (unsigned i = 0; i < SPECIAL_INPUT_COUNT; i++) {
        Reg reg = inputs->specials[i].reg;
        if (reg && i <= INPUT_PRIVATE_SEGMENT_SIZE)
            first = MAX(first, phys_first_dword(reg) + phys_dwords(reg));
        else if (reg && phys_first_dword(reg) >= first)
            end = MIN(end, phys_first_dword(reg));
    }
    inputs->first_preloaded = first;
    inputs->preloaded_count = end - MIN(first, end);
}

static void lay_out_kernel(InputLayout *layout)
{
    FunctionInputs *inputs = layout->inputs;
    bool is_hsa = targets_system(layout->fn, "amdhsa");
    if (!is_hsa && !targets_system(layout->fn, "amdpal") && !targets_system(layout->fn, "mesa3d"))
        inputs->kernarg_start = LEGACY_KERNARG_START;
    uint32_t offset = 0;
    for (unsigned i = 0; i < inputs->parameters->len && offset < LARGEST_ARGUMENTS; i++) {
        const IrParameter *parameter = &g_array_index(inputs->parameters, IrParameter, i);
        if (parameter->is_hidden)
            break;
        offset = align_up(offset, parameter->alignment);
        add_image(layout, i, ARGUMENT_IN_KERNARG, inputs->kernarg_start + offset);
        offset += parameter->size;
    }
    inputs->implicit_start = inputs->kernarg_start + align_up(offset, is_hsa ? 8 : DWORD);
    if (inputs->knows_specials && preloads(layout))
        find_preloads(layout);
}

static void take_registers(InputLayout *layout, Reg reg)
{
    for (unsigned i = 0; i < phys_dwords(reg) && phys_first_dword(reg) + i < DWORD_TTMP0; i++)
        bitset_add(layout->taken, phys_first_dword(reg) + i);
}

static void open_registers(InputLayout *layout)
{
    typedef struct ArgumentRegisters {
        uint8_t sgpr, sgpr_end, vgpr, vgpr_end;
    } ArgumentRegisters;
    CallingConv convention = layout->convention;
    ArgumentRegisters open =
        convention == CC_C                    ? (ArgumentRegisters){0, 30, 0, 31}
        : !calling_conv_is_shader(convention) ? (ArgumentRegisters){4, 30, 0, 32}
        : calling_conv_is_entry(convention)   ? (ArgumentRegisters){0, 44, 0, 136}
                                              : (ArgumentRegisters){0, 105, 8, 255};
    bool has_inreg = convention != CC_C || version_of(layout->fn) >= FIRST_LLVM_WITH_INREG;
    layout->sgpr = open.sgpr;
    layout->sgpr_end = has_inreg ? open.sgpr_end : 0;
    layout->vgpr = open.vgpr;
    layout->vgpr_end = open.vgpr_end;
    /* argumentInfo lists every special input of an ordinary function, but LLVM gives the registers
     * of the unwanted ones to arguments. */
    for (unsigned i = 0; i < SPECIAL_INPUT_COUNT && convention == CC_C; i++)
        if (special_rows[i].sgpr >= 0 && is_wanted(layout, i))
            take_registers(layout, REG_OF_DWORDS(special_rows[i].sgpr, special_rows[i].dwords));
    take_registers(layout, layout->inputs->specials[INPUT_IMPLICIT_BUFFER_POINTER].reg);
}

static void pass_dword(InputLayout *layout, ArgumentPart *part, bool in_scalars)
{
    while (layout->sgpr < layout->sgpr_end && bitset_has(layout->taken, layout->sgpr))
        layout->sgpr++;
    part->home = ARGUMENT_IN_REGISTER;
    if (in_scalars && layout->sgpr < layout->sgpr_end) {
        part->at = DWORD * layout->sgpr++;
    } else if (layout->vgpr < layout->vgpr_end) {
        part->at = DWORD * (DWORD_VGPR0 + layout->vgpr++);
    } else {
        part->home = ARGUMENT_ON_STACK;
        part->at = layout->stack_bytes;
        layout->stack_bytes += DWORD;
    }
}

static bool packs_halves(const InputLayout *layout, Leaf leaf)
{
    enum { FIRST_WITH_16_BITS = 8 };
    return leaf.packed && leaf.bits == 16 && layout->fn->gpu.generation >= FIRST_WITH_16_BITS;
}

static void pass_by_value(InputLayout *layout, const IrParameter *parameter, unsigned argument,
                          bool is_passed)
{
    /* A shader returns its integers in SGPRs. */
    bool by_type =
        parameter == &layout->inputs->result && calling_conv_is_shader(layout->convention);
    ArgumentPart part = {.parameter = parameter, .argument = argument, .home = ARGUMENT_NOT_PASSED};
    for (unsigned i = 0; i < parameter->leaves->len && layout->ordinal < LARGEST_ARGUMENTS; i++) {
        part.leaf = g_array_index(parameter->leaves, Leaf, i);
        for (unsigned bit = 0; bit < part.leaf.bits; bit += 32) {
            part.is_high = bit;
            if (packs_halves(layout, part.leaf) && part.at % DWORD == 0) {
                part.at += 2;
            } else {
                part.at = 0;
                part.ordinal = layout->ordinal++;
                if (is_passed)
                    pass_dword(layout, &part,
                               by_type ? !part.leaf.is_float : parameter->in_scalars);
            }
            add_part(layout, part);
        }
    }
}

/* Returns whether the registers hold it. */
static bool lay_out_result(const InputLayout *function)
{
    enum { SGPRS = 44, VGPRS = 32, GRAPHICS_VGPRS = 136 };
    FunctionInputs *inputs = function->inputs;
    InputLayout layout = {function->fn,
                          function->ir,
                          function->convention,
                          inputs,
                          inputs->result_parts,
                          .sgpr_end = SGPRS,
                          .vgpr_end = function->convention == CC_C ? VGPRS : GRAPHICS_VGPRS};
    pass_by_value(&layout, &inputs->result, 0, true);
    if (layout.stack_bytes)
        g_array_set_size(inputs->result_parts, 0);
    return !layout.stack_bytes;
}

static void pass_result_pointer(InputLayout *layout)
{
    ArgumentPart part = {.argument = layout->inputs->parameters->len,
                         .leaf = {.bytes = DWORD, .bits = 32, .address_space = ADDRSPACE_PRIVATE},
                         .ordinal = layout->ordinal++};
    pass_dword(layout, &part, false);
    add_part(layout, part);
}

/* A pixel shader's first 16 vector inputs get registers only if they are used or asked for. The
 * hardware needs one of the first seven, so where there is none, two VGPRs go to a dummy. */
static unsigned enabled_pixel_inputs(InputLayout *layout)
{
    enum { PERSPECTIVE = 0xf, INTERPOLANTS = 0x7f, POSITION_W = 1 << 11 };
    const GArray *parameters = layout->inputs->parameters;
    unsigned enabled = 0;
    ir_attribute_numbers(layout->ir, "InitialPSInputAddr", &enabled, 1);
    for (unsigned i = 0, input = 0; i < parameters->len && input < PIXEL_INPUTS; i++) {
        const IrParameter *parameter = &g_array_index(parameters, IrParameter, i);
        if (!parameter->in_scalars)
            enabled |= ir_parameter_is_used(ir_module_of(layout->fn), layout->ir, parameter)
                       << input++;
    }
    /* llc knows best which are used, but counts the dummy too. */
    const char *listed = header_info(layout->fn, "psInputAddr");
    unsigned known = listed ? g_ascii_strtoull(listed, NULL, 10) : 0;
    enabled = known ? (known & ~1U) | (known & enabled & 1) : enabled;
    if (!(enabled & INTERPOLANTS) || (!(enabled & PERSPECTIVE) && enabled & POSITION_W))
        layout->vgpr = 2;
    return enabled;
}

static void lay_out_function(InputLayout *layout)
{
    const GArray *parameters = layout->inputs->parameters;
    open_registers(layout);
    if (!lay_out_result(layout))
        pass_result_pointer(layout);
    unsigned enabled = layout->convention == CC_PS ? enabled_pixel_inputs(layout) : UINT_MAX;
    for (unsigned i = 0, input = 0; i < parameters->len && layout->stack_bytes < LARGEST_ARGUMENTS;
         i++) {
        const IrParameter *parameter = &g_array_index(parameters, IrParameter, i);
        if (parameter->in_memory) {
            layout->stack_bytes = align_up(layout->stack_bytes, MAX(parameter->alignment, DWORD));
            add_image(layout, i, ARGUMENT_ON_STACK, layout->stack_bytes);
            layout->stack_bytes += align_up(parameter->size, DWORD);
        } else if (i || layout->convention != CC_GFX_WHOLE_WAVE) { /* its first is exec at entry */
            bool is_pixel_input = !parameter->in_scalars && input < PIXEL_INPUTS;
            pass_by_value(layout, parameter, i, !is_pixel_input || enabled >> input++ & 1);
        }
    }
}

static FunctionInputs *lay_out(Function *fn, IrFunction ir, bool is_own)
{
    FunctionInputs *inputs = g_new(FunctionInputs, 1);
    *inputs = (FunctionInputs){.parameters = ir_parameters(ir_module_of(fn), ir),
                               .parts = g_array_new(false, false, sizeof(ArgumentPart)),
                               .result = ir_result(ir_module_of(fn), ir),
                               .result_parts = g_array_new(false, false, sizeof(ArgumentPart))};
    InputLayout layout = {fn, ir, ir_calling_convention(ir), inputs, .parts = inputs->parts};
    if (is_own)
        find_specials(&layout);
    if (inputs->parameters && layout.convention == CC_KERNEL)
        lay_out_kernel(&layout);
    else if (inputs->parameters)
        lay_out_function(&layout);
    return inputs;
}

FunctionInputs *function_inputs_of_callee(Function *caller, IrFunction callee)
{
    return lay_out(caller, callee, false);
}

void function_inputs_free(FunctionInputs *inputs)
{
    g_clear_pointer(&inputs->parameters, g_array_unref);
    g_array_unref(inputs->parts);
    g_array_unref(inputs->result.leaves);
    g_array_unref(inputs->result_parts);
    g_free(inputs);
}

static void *make_inputs(Function *fn)
{
    return lay_out(fn, ir_function_of(fn), true);
}

static void free_inputs(void *inputs)
{
    function_inputs_free(inputs);
}

const FunctionInputs *function_inputs_of(Function *fn)
{
    static const CacheKind kind = {make_inputs, free_inputs, cache_holds_until_header};
    return cache_get(fn, &kind);
}
