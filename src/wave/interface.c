#include "wave/interface.h"

#include "llvmir/signature.h"
#include "text/header.h"

enum {
    ARGUMENT_VGPRS = 31,
    ARGUMENT_SGPRS = 30,
    FIRST_ARGUMENT_SGPR = 16, /* after those that the ABI gives meanings to */
    FIRST_GRAPHICS_SGPR = 4,
    LEGACY_KERNARG_START = 36, /* on a target with no operating system */
    LARGEST_KERNARG = 1 << 16,
    MOST_WORK_ITEMS = 1024,
    SPACE_NUMBER_PRIVATE = 5,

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
    for (unsigned dword = 0; dword < DWORD_COUNT; dword++)
        if (!tracked || (dword >= DWORD_TTMP0 && dword < DWORD_VGPR0 && dword != SLOT_SCC))
            define_parts(interface, REG_OF_DWORDS(dword, 1), UINT64_MAX);
    define_parts(interface, header_info_reg(fn, "scratchRSrcReg"), UINT64_MAX);
    define_parts(interface, header_info_reg(fn, "frameOffsetReg"), UINT64_MAX);
    for (unsigned i = 0; fn->first && i < fn->first->head->live_in_count; i++) {
        const LiveIn *live_in = &fn->first->head->live_ins[i];
        if (reg_is_physical(live_in->reg))
            define_parts(interface, live_in->reg, live_in->parts);
    }
}

static bool is_false(const json_t *scalar)
{
    return g_strcmp0(json_string_value(scalar), "false") == 0;
}

static uint32_t initial_mode(const json_t *mode)
{
    static const char *const keys[] = {"fp32-input-denormals",
                                       "fp32-output-denormals",
                                       "fp64-fp16-input-denormals",
                                       "fp64-fp16-output-denormals",
                                       "dx10-clamp",
                                       "ieee"};
    uint32_t bits = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(keys); i++)
        bits |= !is_false(json_object_get(mode, keys[i])) << (MODE_DENORMALS + i);
    return bits;
}

static void set_work_item(Interface *interface, const json_t *info, unsigned dimension, Reg reg)
{
    const char *mask = json_string_value(json_object_get(info, "mask"));
    unsigned shift = mask ? lanes_first(g_ascii_strtoull(mask, NULL, 0)) % 32 : 0;
    InputRegister *port = &interface->registers[phys_first_dword(reg)];
    if (port->content != CONTENT_WORK_ITEM)
        *port = (InputRegister){.content = CONTENT_WORK_ITEM};
    port->value |= (shift + 1) << 8 * dimension;
}

static void set_special_inputs(Interface *interface, json_t *inputs)
{
    static const struct {
        const char *key;
        Region region;
    } pointers[] = {{"kernargSegmentPtr", REGION_KERNARG},
                    {"dispatchPtr", REGION_DISPATCH},
                    {"queuePtr", REGION_QUEUE},
                    {"implicitArgPtr", REGION_IMPLICIT_ARGUMENTS}};
    const char *key;
    json_t *info;
    json_object_foreach (inputs, key, info) {
        Reg reg = header_reg(json_object_get(info, "reg"));
        if (!reg || interface->registers[phys_first_dword(reg)].content == CONTENT_UNDEFINED)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++)
            if (strcmp(key, pointers[i].key) == 0)
                set_fixed(interface, reg, address_in(pointers[i].region, 0));
        if (g_str_has_prefix(key, "workGroupID"))
            interface->registers[phys_first_dword(reg)].content = CONTENT_GROUP_ID;
        if (words_have("workItemIDX workItemIDY workItemIDZ", span_of(key)))
            set_work_item(interface, info, key[strlen(key) - 1] - 'X', reg);
    }
}

static Content content_of(const Leaf *leaf, bool high)
{
    if (leaf->address_space == SPACE_NUMBER_PRIVATE)
        return CONTENT_PRIVATE_POINTER;
    if (leaf->address_space != NOT_A_POINTER)
        return leaf->bytes == 4 ? CONTENT_LOCAL_POINTER : CONTENT_POINTER_LOW + high;
    if (leaf->is_float)
        return leaf->bytes == 8   ? CONTENT_DOUBLE_LOW + high
               : leaf->bytes == 4 ? CONTENT_FLOAT
                                  : CONTENT_HALVES;
    return leaf->bytes == 8 ? CONTENT_LONG_LOW + high : CONTENT_INTEGER;
}

static void set_port(GArray *ports, uint32_t offset, InputRegister port)
{
    g_array_set_size(ports, MAX(ports->len, offset / DWORD_BYTES + 1));
    g_array_index(ports, InputRegister, offset / DWORD_BYTES) = port;
}

static void add_place(Interface *interface, const Leaf *leaf, unsigned argument, uint64_t address,
                      bool per_lane)
{
    ArgumentPlace place = {.argument = argument,
                           .bytes = leaf->bytes,
                           .is_float = leaf->is_float,
                           .is_pointer = leaf->address_space != NOT_A_POINTER,
                           .is_private = leaf->address_space == SPACE_NUMBER_PRIVATE,
                           .per_lane = per_lane,
                           .is_packed = leaf->packed && leaf->bytes == 2,
                           .address = address};
    g_array_append_val(interface->places, place);
}

#define FOR_LEAVES(leaf, parameter)                                                                \
    for (const Leaf *leaf = (const Leaf *)(parameter)->leaves->data;                               \
         (leaf) && (leaf) < &g_array_index((parameter)->leaves, Leaf, (parameter)->leaves->len);   \
         (leaf)++)

static void lay_out_kernarg(Interface *interface, const GArray *parameters, uint32_t start)
{
    uint32_t offset = 0;
    for (unsigned i = 0; i < parameters->len && offset < LARGEST_KERNARG; i++) {
        const IrParameter *parameter = &g_array_index(parameters, IrParameter, i);
        offset += -offset % parameter->alignment;
        FOR_LEAVES (leaf, parameter) {
            uint32_t at = start + offset + leaf->offset;
            add_place(interface, leaf, i, address_in(REGION_KERNARG, at), false);
            for (unsigned byte = 0; byte < leaf->bytes; byte += DWORD_BYTES)
                set_port(interface->kernarg, at + byte,
                         (InputRegister){content_of(leaf, byte), i, 0});
        }
        offset += parameter->size;
    }
    g_array_set_size(interface->kernarg, (start + offset + 7) / 8 * 2);
}

/* How far the arguments have filled each place that they are passed in. */
typedef struct Passing {
    unsigned sgpr, vgpr, stack_bytes;
} Passing;

static uint64_t pass_dword(Interface *interface, Passing *passing, bool in_scalars,
                           InputRegister port)
{
    bool scalar = in_scalars && passing->sgpr < ARGUMENT_SGPRS;
    if (!scalar && passing->vgpr == ARGUMENT_VGPRS) {
        set_port(interface->stack, passing->stack_bytes, port);
        passing->stack_bytes += DWORD_BYTES;
        return address_in(REGION_PRIVATE, STACK_AT_ENTRY + passing->stack_bytes - DWORD_BYTES);
    }
    unsigned dword = scalar ? passing->sgpr++ : DWORD_VGPR0 + passing->vgpr++;
    if (interface->registers[dword].content != CONTENT_UNDEFINED)
        interface->registers[dword] = port;
    return address_of_register(dword, 0);
}

static void lay_out_registers(Interface *interface, const GArray *parameters, unsigned first_sgpr)
{
    Passing passing = {.sgpr = first_sgpr};
    for (unsigned i = 0; i < parameters->len; i++) {
        const IrParameter *parameter = &g_array_index(parameters, IrParameter, i);
        uint64_t address = 0;
        if (parameter->in_memory) {
            passing.stack_bytes += parameter->size + -parameter->size % DWORD_BYTES;
            continue;
        }
        FOR_LEAVES (leaf, parameter) {
            bool shares = leaf->packed && leaf->bytes == 2 && address % DWORD_BYTES == 0;
            InputRegister port = {content_of(leaf, false), i, 0},
                          high = {content_of(leaf, true), i, 0};
            address =
                shares ? address + 2 : pass_dword(interface, &passing, parameter->in_scalars, port);
            if (leaf->bytes == 8)
                pass_dword(interface, &passing, parameter->in_scalars, high);
            add_place(interface, leaf, i, address, !parameter->in_scalars);
        }
    }
}

static void lay_out_arguments(Interface *interface, Function *fn, const char *convention)
{
    Span module = fn->module ? fn->module->ir : (Span){0};
    g_autoptr(GArray) parameters = irtext_parameters(module, fn->ir_definition);
    if (!parameters)
        return;
    const char *triple = fn->module ? fn->module->flags.triple : NULL;
    bool has_system = span_find(module, "-amdhsa\"") || !triple || strstr(triple, "amdhsa") ||
                      strstr(triple, "amdpal") || strstr(triple, "mesa3d");
    interface->argument_count = parameters->len;
    if (interface->is_kernel)
        lay_out_kernarg(interface, parameters, has_system ? 0 : LEGACY_KERNARG_START);
    else if (strcmp(convention, "amdgpu_gfx") == 0)
        lay_out_registers(interface, parameters, FIRST_GRAPHICS_SGPR);
    else
        lay_out_registers(interface, parameters, *convention ? 0 : FIRST_ARGUMENT_SGPR);
}

/* With interprocedural register allocation, LLVM lets a local function that does not recurse
 * overwrite what it likes, and tells its callers. */
static const RegMask *callee_saved(const Function *fn, const char *convention)
{
    Span definition = fn->ir_definition;
    bool local = span_length(definition) && (span_find(definition, "define internal ") ||
                                             span_find(definition, "define private "));
    if (local && span_length(fn->ir_attributes) && span_find(fn->ir_attributes, "norecurse"))
        return regmask_find(span_of("csr_amdgpu_noregs"));
    bool graphics = strcmp(convention, "amdgpu_gfx") == 0;
    if (*convention && !graphics)
        return NULL;
    bool has_agprs = gpu_has(&fn->gpu, FEATURE_GFX90A_INSTS);
    return regmask_find(span_of(
        label_printf("csr_amdgpu%s%s", graphics ? "_si_gfx" : "", has_agprs ? "_gfx90ainsts" : "")
            .text));
}

static unsigned most_work_items(const Function *fn)
{
    g_autofree char *range = header_attribute(fn, "amdgpu-flat-work-group-size");
    const char *comma = range ? strchr(range, ',') : NULL;
    return comma ? CLAMP(g_ascii_strtoull(comma + 1, NULL, 10), 1, MOST_WORK_ITEMS)
                 : MOST_WORK_ITEMS;
}

Interface *interface_new(const Program *program)
{
    Function *fn = program->fn;
    Label convention = header_calling_convention(fn);
    json_t *info = header_value(fn, "machineFunctionInfo");
    bool is_kernel = words_have("amdgpu_kernel spir_kernel", span_of(convention.text));
    bool is_entry = is_kernel || g_strcmp0(header_info(fn, "isEntryFunction"), "true") == 0;
    Interface *interface = g_new(Interface, 1);
    *interface = (Interface){
        .kernarg = g_array_new(false, true, sizeof(InputRegister)),
        .stack = g_array_new(false, true, sizeof(InputRegister)),
        .places = g_array_new(false, false, sizeof(ArgumentPlace)),
        .constants = program->constants,
        .sentinels = program->sentinels,
        .callee_saved = is_entry ? NULL : callee_saved(fn, convention.text),
        .stack_start = is_entry ? 0 : STACK_AT_ENTRY,
        .stack_argument_bytes = is_entry ? 0 : program->argument_bytes,
        .wave_size = program->wave_size,
        .most_work_items = most_work_items(fn),
        .is_kernel = is_kernel,
        .is_pixel_shader = strcmp(convention.text, "amdgpu_ps") == 0,
    };
    define_live_ins(interface, fn);
    for (unsigned dword = DWORD_TTMP0; dword < DWORD_SPECIAL0 && span_length(fn->ir_definition);
         dword++)
        interface->registers[dword].content = CONTENT_GROUP_ID;
    set_special_inputs(interface, json_object_get(info, "argumentInfo"));
    lay_out_arguments(interface, fn, convention.text);
    set_fixed(interface, REG_MODE, initial_mode(json_object_get(info, "mode")));
    uint32_t stack_pointer = interface->stack_start << program->stack_shift;
    set_fixed(interface, REG_SP_REG, stack_pointer);
    if (interface->registers[SLOT_STACK_POINTER].content == CONTENT_UNDEFINED ||
        (!is_entry && (info || program->objects->len)))
        set_fixed(interface, REG_OF_DWORDS(SLOT_STACK_POINTER, 1), stack_pointer);
    return interface;
}

void interface_free(Interface *interface)
{
    g_array_unref(interface->kernarg);
    g_array_unref(interface->stack);
    g_array_unref(interface->places);
    g_free(interface);
}
