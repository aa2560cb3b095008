#include "function/mode.h"

#include "text/header.h"

static bool mode_flag(Function *fn, const char *key)
{
    const json_t *mode = header_member(fn, "machineFunctionInfo", "mode");
    return g_strcmp0(json_string_value(json_object_get(mode, key)), "false") != 0;
}

bool mode_is_ieee(Function *fn)
{
    /* Nearly every function has llc's own line for it, which saves parsing the YAML. */
    const Section *info = header_section(fn, "machineFunctionInfo");
    if (info)
        return span_find(info->text, "\n    ieee:            true\n") || mode_flag(fn, "ieee");
    g_autofree char *attribute = header_attribute(fn, "amdgpu-ieee");
    if (attribute)
        return g_str_equal(attribute, "true");
    Label convention = header_calling_convention(fn);
    return !g_str_has_prefix(convention.text, "amdgpu_") ||
           g_str_equal(convention.text, "amdgpu_kernel") ||
           g_str_equal(convention.text, "amdgpu_gfx");
}

bool mode_keeps_denormals(Function *fn, bool of_singles)
{
    if (header_section(fn, "machineFunctionInfo"))
        return mode_flag(fn, of_singles ? "fp32-output-denormals" : "fp64-fp16-output-denormals");
    g_autofree char *own = of_singles ? header_attribute(fn, "denormal-fp-math-f32") : NULL;
    g_autofree char *general = header_attribute(fn, "denormal-fp-math");
    const char *attribute = own ? own : general;
    return !attribute || !g_str_has_prefix(attribute, "preserve-sign");
}

bool mode_ignores_signed_zeros(Function *fn)
{
    if (header_section(fn, "machineFunctionInfo"))
        return g_strcmp0(header_info(fn, "noSignedZerosFPMath"), "true") == 0;
    g_autofree char *attribute = header_attribute(fn, "no-signed-zeros-fp-math");
    return g_strcmp0(attribute, "true") == 0;
}
