/* A compile takes the mode from the calling convention and the IR's attributes, and writes it under
 * machineFunctionInfo. When llc reads a .mir file it goes by that key alone: whatever the file
 * leaves out is true, even in a shader. So the IR decides only for a function that came from a
 * compile's dumps, which omit the key. */
#include "function/mode.h"

#include "llvmir/attributes.h"
#include "text/header.h"

enum { LAST_WITH_MODE_BITS = 11 };

static bool header_decides(Function *fn)
{
    return (fn->module && fn->module->keeps_text) ||
           header_member(fn, "machineFunctionInfo", "mode");
}

static bool header_mode_flag(Function *fn, const char *key)
{
    const json_t *mode = header_member(fn, "machineFunctionInfo", "mode");
    return g_strcmp0(json_string_value(json_object_get(mode, key)), "false") != 0;
}

static bool attribute_flag(const Function *fn, const char *name, bool fallback)
{
    Span value;
    bool is_given = ir_attribute(ir_function_of(fn), name, &value) && span_length(value);
    return is_given ? span_is(value, "true") : fallback;
}

static bool mode_bit(Function *fn, const char *key, const char *attribute, bool by_convention)
{
    if (fn->gpu.generation > LAST_WITH_MODE_BITS)
        return by_convention;
    return header_decides(fn) ? header_mode_flag(fn, key)
                              : attribute_flag(fn, attribute, by_convention);
}

bool mode_is_ieee(Function *fn)
{
    /* Nearly every function has llc's own line for it, which saves parsing the YAML. */
    const Section *info = header_section(fn, "machineFunctionInfo");
    if (info && fn->gpu.generation <= LAST_WITH_MODE_BITS &&
        span_find(info->text, "\n    ieee:            true\n"))
        return true;
    bool is_shader = calling_conv_is_shader(ir_calling_convention(ir_function_of(fn)));
    return mode_bit(fn, "ieee", "amdgpu-ieee", !is_shader);
}

static DenormalMode denormal_mode(Function *fn, bool of_singles)
{
    if (header_decides(fn))
        return (DenormalMode){
            header_mode_flag(fn, of_singles ? "fp32-input-denormals" : "fp64-fp16-input-denormals"),
            header_mode_flag(fn,
                             of_singles ? "fp32-output-denormals" : "fp64-fp16-output-denormals"),
        };
    Span text = span_of(""); /* "OUTPUTS,INPUTS", or one word for both */
    if (!of_singles || !ir_attribute(ir_function_of(fn), "denormal-fp-math-f32", &text))
        ir_attribute(ir_function_of(fn), "denormal-fp-math", &text);
    const char *comma = span_find(text, ",");
    return (DenormalMode){!span_starts(comma ? (Span){comma + 1, text.end} : text, "preserve-sign"),
                          !span_starts(text, "preserve-sign")};
}

bool mode_keeps_denormals(Function *fn, bool of_singles)
{
    return denormal_mode(fn, of_singles).outputs;
}

bool mode_ignores_signed_zeros(Function *fn)
{
    return header_decides(fn) ? g_strcmp0(header_info(fn, "noSignedZerosFPMath"), "true") == 0
                              : attribute_flag(fn, "no-signed-zeros-fp-math", false);
}

FloatMode mode_of(Function *fn)
{
    return (FloatMode){
        .ieee = mode_is_ieee(fn),
        .dx10_clamp = mode_bit(fn, "dx10-clamp", "amdgpu-dx10-clamp", true),
        .f32 = denormal_mode(fn, true),
        .f64_f16 = denormal_mode(fn, false),
        .no_signed_zeros = mode_ignores_signed_zeros(fn),
    };
}

uint32_t mode_register(Function *fn)
{
    FloatMode mode = mode_of(fn);
    return mode.f32.inputs << 4 | mode.f32.outputs << 5 | mode.f64_f16.inputs << 6 |
           mode.f64_f16.outputs << 7 | mode.dx10_clamp << 8 | mode.ieee << 9;
}
