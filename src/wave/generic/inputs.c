/* The intrinsics that read what the hardware or the caller passes. Until the legalizer has run,
 * nothing copies those registers and a call may overwrite them, so they are saved at entry. */
#include "wave/generic/generic.h"

#include "llvmir/attributes.h"
#include "text/header.h"

enum { ITEM_ID_BITS = 10, GROUP_ID_HALF = 16 };

static const struct {
    const char *name;
    SpecialInput input;
} readers[] = {
    {"dispatch.ptr", INPUT_DISPATCH_POINTER},
    {"queue.ptr", INPUT_QUEUE_POINTER},
    {"kernarg.segment.ptr", INPUT_KERNARG_POINTER},
    {"dispatch.id", INPUT_DISPATCH_ID},
    {"lds.kernel.id", INPUT_LDS_KERNEL_ID},
    {"workgroup.id.x", INPUT_GROUP_ID_X},
    {"workgroup.id.y", INPUT_GROUP_ID_Y},
    {"workgroup.id.z", INPUT_GROUP_ID_Z},
    {"implicitarg.ptr", INPUT_IMPLICIT_ARGUMENT_POINTER},
    {"implicit.buffer.ptr", INPUT_IMPLICIT_BUFFER_POINTER},
    {"workitem.id.x", INPUT_ITEM_ID_X},
    {"workitem.id.y", INPUT_ITEM_ID_Y},
    {"workitem.id.z", INPUT_ITEM_ID_Z},
    {"wave.id", INPUT_WAVE_ID},
};

static bool is_kernel(const Generic *g)
{
    return ir_calling_convention(ir_function_of(g->fn)) == CC_KERNEL;
}

static void save(Generic *g, SpecialInput input)
{
    Reg reg = function_inputs_of(g->fn)->specials[input].reg;
    if (!reg || g->inputs[input].kind)
        return;
    Ref from = compile_physical(reg);
    g->inputs[input] = compile_new_slots(g->compiler, from.kind, from.dwords, 0);
    compile_step(g->compiler, run_move, g->inputs[input], REFS(from))->whole_wave = true;
}

void generic_save_inputs(Generic *g)
{
    g->compiler->mi = NULL;
    FOR_ALL_INSTRS (mi, g->fn) {
        Span name = mi->opcode == OP_G_INTRINSIC ? generic_intrinsic(mi) : (Span){0};
        for (size_t i = 0; span_length(name) && i < G_N_ELEMENTS(readers); i++)
            if (span_is(name, readers[i].name))
                save(g, readers[i].input);
        if (span_length(name) && (span_is(name, "implicitarg.ptr") || span_starts(name, "r600.")))
            save(g, INPUT_KERNARG_POINTER);
    }
}

static unsigned bits_of(SpecialInput input, InputField field)
{
    enum { WAVE_ID_BITS = 5 };
    unsigned dword = phys_first_dword(field.reg);
    if (input >= INPUT_ITEM_ID_X && input <= INPUT_ITEM_ID_Z)
        return ITEM_ID_BITS;
    if (input == INPUT_WAVE_ID)
        return WAVE_ID_BITS;
    bool shares = (input == INPUT_GROUP_ID_Y || input == INPUT_GROUP_ID_Z) && dword >= DWORD_TTMP0;
    return shares ? GROUP_ID_HALF : 0;
}

static void read_input(Generic *g, SpecialInput input, Typed result)
{
    const FunctionInputs *inputs = function_inputs_of(g->fn);
    InputField field = inputs->specials[input];
    if (input == INPUT_IMPLICIT_ARGUMENT_POINTER && is_kernel(g))
        build_into(g, result, INTEGER_ADD, typed_of(g->inputs[INPUT_KERNARG_POINTER], 64),
                   typed_constant(64, inputs->implicit_start));
    else if (!g->inputs[input].kind && bits_of(input, field) == ITEM_ID_BITS && is_kernel(g))
        build_move(g, result, typed_constant(32, 0));
    else if (!g->inputs[input].kind)
        build_undefined(g, result);
    else if (bits_of(input, field))
        build_step(
            g, "V_BFE_U32", result.ref,
            REFS(g->inputs[input], ref_constant(field.shift), ref_constant(bits_of(input, field))));
    else
        build_move(g, result, typed_of(g->inputs[input], result.bits));
}

/* With no operating system, the sizes of the grid come before a kernel's arguments. */
static bool read_grid_size(Generic *g, Span name, Typed result)
{
    static const char *const kinds[] = {"r600.read.ngroups.", "r600.read.global.size.",
                                        "r600.read.local.size."};
    for (unsigned i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (span_starts(name, kinds[i])) {
            Access access = {.offset = DWORD_BYTES * (3 * i + (uint8_t)(name.end[-1] - 'x') % 3),
                             .bytes = DWORD_BYTES};
            compile_access(g->compiler, run_load, access, result.ref,
                           (Ref[ACCESS_INPUTS]){g->inputs[INPUT_KERNARG_POINTER]});
            return true;
        }
    return false;
}

bool generic_compile_input(Generic *g, Span name, Typed result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (span_is(name, readers[i].name)) {
            read_input(g, readers[i].input, result);
            return true;
        }
    return read_grid_size(g, name, result);
}
